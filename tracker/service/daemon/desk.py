"""Where commands from other threads wait for the daemon's loop, which carries them out between two batches."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from tracker.api import Outcome
from tracker.archive.keeper import Keeper
from tracker.archive.messages import ArchiveUnavailableError
from tracker.commands import Command, Erase, Receipt
from tracker.errors import UnavailableError, UserError
from tracker.records import Text

WAIT_SECONDS = 20.0
_COMMIT_SECONDS = 90.0


class Order(NamedTuple):
    command: Command
    archived: Sequence[Text]
    is_due: Callable[[], bool]  # the loop asks whether the texts before it have been read
    outcome: Future[Outcome]

    @contextmanager
    def refusable(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.outcome.set_exception(error)


class Desk:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._orders: SimpleQueue[Order] = SimpleQueue()
        self._waiting: list[Order] = []

    def submit(self, command: Command, is_due: Callable[[], bool] = lambda: True) -> Receipt:
        """Returns once it is committed. One that the loop has not begun in time is never carried out."""
        order = Order(command, self._archived(command), is_due, Future())
        self._orders.put(order)
        if not wait([order.outcome], WAIT_SECONDS).done and order.outcome.cancel():
            raise UnavailableError("The tracker has yet to read the texts that came before this. Nothing was changed.")
        if not wait([order.outcome], _COMMIT_SECONDS).done:
            raise unconfirmed()
        outcome = order.outcome.result()
        return Receipt(outcome.events, sum(each.texts for each in outcome.erased))

    def due(self) -> Iterator[Order]:
        """For the loop, which must give each its outcome. They keep their order."""
        with suppress(Empty):
            while True:
                self._waiting.append(self._orders.get_nowait())
        while self._waiting and (self._waiting[0].outcome.cancelled() or self._waiting[0].is_due()):
            if (order := self._waiting.pop(0)).outcome.set_running_or_notify_cancel():
                yield order

    def _archived(self, command: Command) -> Sequence[Text]:
        if isinstance(command, Erase):
            with suppress(ArchiveUnavailableError):
                return self._keeper.archive().texts_of(command.stream, command.ids, command.author_forms)
        return ()


def unconfirmed() -> UnavailableError:
    return UnavailableError("Kafka did not confirm the change. Send it again: it takes effect only once.")
