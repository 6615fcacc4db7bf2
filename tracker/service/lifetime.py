"""What the long-running commands share: stopping on a signal, and telling the probes how they are."""

import gc
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import NoReturn

from prometheus_client import Counter

from tracker.errors import UserError
from tracker.web.health import State
from tracker.web.metrics import WorkerMetrics

_GRACE_SECONDS = 20


@contextmanager
def stop_on_signals() -> Iterator[Event]:
    """SIGTERM or Ctrl-C sets the event. A second one, or a stop that hangs, ends the block by force."""
    stop = Event()

    def give_up(*_: object) -> NoReturn:
        raise UserError("Stopped without waiting any longer. What was committed is safe.")

    def ask_to_stop(*_: object) -> None:
        if stop.is_set():
            give_up()
        stop.set()
        signal.alarm(_GRACE_SECONDS)

    handlers = {signal.SIGTERM: ask_to_stop, signal.SIGINT: ask_to_stop, signal.SIGALRM: give_up}
    earlier = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield stop
    finally:
        signal.alarm(0)
        for number, handler in earlier.items():
            signal.signal(number, handler)


def settle_memory() -> None:
    """Keep Python's collector from going through the libraries' objects again for every few batches of records."""
    gc.freeze()
    gc.set_threshold(100_000)


class Monitor:
    """Carries a group member's news to the probes and metrics."""

    def __init__(self, metrics: WorkerMetrics) -> None:
        self._health = metrics.health
        self._lost = Counter(
            "tracker_records_lost", "Input records that retention removed unread.", registry=metrics.registry
        )

    def became(self, role: State) -> None:
        self._health.state = role

    def skipped(self, records: int) -> None:
        self._lost.inc(records)
