"""The lock by which threads share a tracker."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, RLock


class SharedLock:
    """Held in a `with` block, it keeps all other threads out, but for those that only look while it gives way."""

    def __init__(self) -> None:
        self._changing, self._looking = RLock(), Condition()
        self._lookers: set[object] = set()  # one ticket for each that waits or looks

    def __enter__(self) -> None:
        self._changing.acquire()
        try:
            self._looking.acquire()
        except BaseException:
            self._changing.release()
            raise

    def __exit__(self, *error: object) -> None:
        self._looking.release()
        self._changing.release()

    @contextmanager
    def looking(self, timeout: float = -1) -> Iterator[None]:
        """For reading streams, of which some may have had more of a batch than others. Raises `TimeoutError`."""
        self._lookers.add(ticket := object())
        is_in = False
        try:
            if not (is_in := self._looking.acquire(timeout=timeout)):
                raise TimeoutError
            yield
        finally:
            self._lookers.remove(ticket)
            if is_in:
                self._looking.notify_all()
                self._looking.release()

    @property
    def is_wanted(self) -> bool:
        return bool(self._lookers)

    def give_way(self) -> None:
        """To those that wait now, so that later ones can't keep the holder out."""
        waiting = self._lookers.copy()
        while waiting & self._lookers:
            self._looking.wait(0.05)  # one that times out can't notify
