"""Whether Numba is compiling, and how far it is. Loading from its cache doesn't count."""

from collections.abc import Callable

from numba.core import event

from tracker.compiled import declared

EVENT = "numba:compile"
_TRANSLATING = 0.75  # of the time; the rest is the optimiser's, which tells of no progress


class Compilations(event.Listener):  # type: ignore[misc]
    """`tell` gets the share that is done, of about all the code that has been imported."""

    def __init__(self, tell: Callable[[float], object] = lambda _: None) -> None:
        self.under_way, self._done, self._tell = 0, set[object](), tell

    def on_start(self, _: event.Event) -> None:
        self.under_way += 1
        self._tell(_TRANSLATING * len(self._done) / len(declared))

    def on_end(self, ended: event.Event) -> None:
        self.under_way -= 1
        self._done |= declared & {ended.data["dispatcher"].py_func}


_all = Compilations()
event.register(EVENT, _all)


def is_compiling() -> bool:
    return _all.under_way > 0
