"""The process of a long-running command. It imports little, so that a signal during the start is handled too."""

import gc
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import NoReturn

from tracker.errors import UserError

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
