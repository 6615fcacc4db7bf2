"""The process of a long-running command. It imports little, so that a signal during the start is handled too."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Timer

from tracker.errors import UserError

_GRACE_SECONDS = 20


@contextmanager
def stop_on_signals() -> Iterator[Event]:
    """SIGTERM or Ctrl-C sets the event. A second one, or a stop that hangs, ends the block by force."""
    stop = Event()
    # Windows has no alarm signal, so a timer sends the second signal. There it ends the process outright.
    deadline = Timer(_GRACE_SECONDS, os.kill, (os.getpid(), signal.SIGTERM))
    deadline.daemon = True

    def ask_to_stop(*_: object) -> None:
        if stop.is_set():
            raise UserError("Stopped without waiting any longer. What was committed is safe.")
        stop.set()
        deadline.start()

    earlier = {number: signal.signal(number, ask_to_stop) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield stop
    finally:
        deadline.cancel()
        for number, handler in earlier.items():
            signal.signal(number, handler)


def tune_interpreter() -> None:
    # Imports and batches make thousands of objects with no garbage among them, which the collector would sift in vain.
    gc.set_threshold(100_000)
    # The engine's thread needs the interpreter for a moment between two kernels, and would wait 5 ms for it.
    sys.setswitchinterval(0.001)


def settle_memory() -> None:
    """Keep Python's collector from going through the libraries' objects again for every few batches of records."""
    gc.freeze()
