"""A command's way through the daemon on Kafka: after the texts that were sent before it, in one transaction."""

import time
import unicodedata
from collections.abc import Callable, Mapping

from kafka import TopicPartition
from kafka.errors import KafkaError
from msgspec.structs import replace

from tracker.commands import AddWatch, Command, Erase, Receipt
from tracker.errors import UnavailableError, UnknownError, UserError
from tracker.kafka.clients import Clients
from tracker.kafka.membership import Share
from tracker.records import DEFAULT_STREAM
from tracker.service.daemon.archivist import Archivist
from tracker.service.daemon.desk import Desk
from tracker.service.state.stored_model import StoredModel

Models = Mapping[Share, StoredModel]

# A mute must not wait for a long backlog. An erasure must, or it would miss the texts in it.
_PATIENCE = 5.0
_ARCHIVE_SECONDS, _ERASURE_SECONDS = 2.0, 20.0


class Orders:
    """The side of the threads that send commands."""

    def __init__(
        self,
        clients: Clients,
        desk: Desk,
        archivist: Archivist,
        models: Callable[[], Models],
        has_read: Callable[[Mapping[TopicPartition, int]], bool],
    ) -> None:
        self._clients, self._desk, self._archivist = clients, desk, archivist
        self._models, self._has_read = models, has_read

    def submit(self, command: Command) -> Receipt:
        if not (partitions := [partition for share in self._models() for partition in share.partitions]):
            raise _not_active()
        is_erasure, patient_until = isinstance(command, Erase), time.monotonic() + _PATIENCE
        try:
            with self._clients.consumer() as consumer:
                ends = consumer.end_offsets(partitions)
        except KafkaError:
            raise UnavailableError("Kafka does not answer. Nothing was changed.") from None
        receipt = self._desk.submit(
            command, lambda: self._has_read(ends) or (not is_erasure and time.monotonic() > patient_until)
        )
        is_archived = self._archivist.wait_until_current(_ERASURE_SECONDS if is_erasure else _ARCHIVE_SECONDS)
        return replace(receipt, archive_pending=not is_archived)


def shares_for(command: Command, models: Models, shares: int) -> list[Share]:
    """Those that the command is for. `shares` is how many all daemons have together."""
    if not models:
        raise _not_active()
    if shares == 1:
        return list(models)
    homes = {name: share for share, model in models.items() for name in model.tracker.streams}
    if command.stream is None and isinstance(command, Erase):
        if len(models) < shares:
            raise UserError("Other daemons have some of the streams. Name the stream, and ask the daemon that has it.")
        return list(models)
    if command.stream is None and DEFAULT_STREAM not in homes and len(homes) > 1:
        raise UserError("There are several streams: name one.")
    name = command.stream or (DEFAULT_STREAM if DEFAULT_STREAM in homes else next(iter(homes), DEFAULT_STREAM))
    if not (share := homes.get(unicodedata.normalize("NFC", name))):
        later = " A watch needs a stream that has had a text." * isinstance(command, AddWatch)
        raise UnknownError(f"This daemon has no stream {name!r}. /api/streams lists those it has.{later}")
    return [share]


def _not_active() -> UnavailableError:
    return UnavailableError("This daemon is a standby, or is starting. Nothing was changed: ask the active one.")
