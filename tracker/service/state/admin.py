"""Reading and changing the daemon's saved state from outside."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Self

import msgspec
from kafka.errors import GroupAuthorizationFailedError, KafkaError

from tracker.config import Config
from tracker.errors import UserError
from tracker.kafka.clients import Clients
from tracker.kafka.deadlines import Timed
from tracker.kafka.failures import raise_if_lasting
from tracker.kafka.state import FORMAT, Saved, StateReader, command_record
from tracker.kafka.topics import create_missing, describe
from tracker.kafka.writer import Transactions
from tracker.service.state import journal
from tracker.service.state.replacement import ERASED_AT, Replacement, provenance
from tracker.service.state.restore import Restored, pending_commands, restore
from tracker.storage.checkpoint import Checkpoint

_SUBMIT_TRIES = 3


class StateAdmin:
    def __init__(self, config: Config, clients: Clients, admin: Timed, reader: StateReader) -> None:
        self._config, self._clients, self._admin, self._reader = config, clients, admin, reader
        self._group, self._topics = config.kafka.group_id, config.kafka.topics

    @classmethod
    @contextmanager
    def open(cls, config: Config) -> Iterator[Self]:
        clients = Clients(config.kafka)
        with clients.explained(), clients.admin() as admin, closing(StateReader(clients)) as reader:
            yield cls(config, clients, admin, reader)

    def live_daemons(self, group: str | None = None) -> int:
        (described,) = self._admin.describe_groups([group or self._group]).values()
        if GroupAuthorizationFailedError.__name__ in (described["error"] or ""):
            raise GroupAuthorizationFailedError(group or self._group)
        return len(described["members"])

    def require_no_daemon(self, group: str | None = None) -> None:
        if count := self.live_daemons(group):
            raise UserError(
                f"{count} daemon(s) of the group {group or self._group} are running. Stop them first. "
                "One that was killed counts until its session times out."
            )

    def parts(self) -> dict[int, Saved]:
        return {number: saved for number in self._partitions() if (saved := self._reader.read(number))}

    def restore(self, number: int, saved: Saved) -> Restored:
        """As the daemon would have it, with the commands that wait for it."""
        restored = restore(saved, self._config, self._reader.origin(number))
        for command in pending_commands(saved, self._reader.origin(number)).values():
            journal.apply(restored.tracker, command)
        return restored

    def export(self) -> Checkpoint:
        states = self.parts()
        parts = [self.restore(number, saved) for number, saved in states.items() if saved.snapshot]
        if not parts:
            raise UserError(f"{self._topics.state} holds no model.")
        whole, *others = (part.tracker for part in parts)
        for other in others:
            other.reconfigure(whole.config)
            whole.adopt(other, other.streams)
        # A model that has diverged has topics that were never announced, under ids that the daemon may yet give others.
        is_announced = not any(part.divergence for part in parts)
        extras = provenance(self._admin, self._topics.events) if is_announced else {}
        return whole.checkpoint(extras | {ERASED_AT: max(saved.head.erased_at for saved in states.values())})

    def replace(self, checkpoint: Checkpoint | None, *, announce: bool, rewind: bool) -> dict[str, int]:
        """With None, the daemon starts a new model. Gives by how much each stream's topic ids were raised."""
        replacement = Replacement(self._config, self._clients, self._admin, self._reader, checkpoint)
        heads = [head for number in self._partitions() if (head := self._reader.salvage(number).head)]
        for group in {self._group, *(head.group for head in heads)}:
            self.require_no_daemon(group)
        return replacement.write(self._partitions(), announce=announce, rewind=rewind)

    def home_of(self, stream: str) -> int:
        """The partition that has the stream's model."""
        for number, saved in self.parts().items():
            if saved.snapshot and stream in self.restore(number, saved).tracker.streams:
                if saved.head.format != FORMAT:
                    raise UserError("An earlier version saved this state. Run this version's daemon on it first.")
                return number
        raise UserError(f"There is no stream {stream!r}. `tracker state show` lists them.")

    def submit(self, number: int, command: journal.Command) -> None:
        """Leave a command behind a partition's head. That fences a running daemon, which restores and finds it."""
        topic, value = self._topics.state, msgspec.json.encode(command)
        record, limit = command_record(topic, number, value), create_missing(self._clients, [topic]).record_limit
        for tries_left in reversed(range(_SUBMIT_TRIES)):
            try:
                with closing(Transactions(self._clients, limit, f"{topic}-{number}")) as writer:
                    writer.commit([[record]], {}, None)
                return
            except KafkaError as error:  # the daemon has fenced us in its turn
                raise_if_lasting(error, transactional_id=f"{topic}-{number}")
                if not tries_left:
                    raise

    def wait_until_carried_out(self, number: int) -> bool:
        deadline = time.monotonic() + 2 * self._clients.timeout
        while self._reader.has_commands(number):
            if time.monotonic() > deadline or not self.live_daemons():
                return False
            time.sleep(0.2)
        return True

    def _partitions(self) -> range:
        topic = describe(self._admin, self._topics.state)
        return range(topic.partitions if topic else 0)
