"""Whether Numba is compiling. Loading from its cache doesn't count."""

from numba.core import event


class _Compilations(event.Listener):  # type: ignore[misc]
    under_way = 0

    def on_start(self, _: event.Event) -> None:
        self.under_way += 1

    def on_end(self, _: event.Event) -> None:
        self.under_way -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)


def is_compiling() -> bool:
    return _compilations.under_way > 0
