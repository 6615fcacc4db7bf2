"""When a stream's texts came: each topic's by position, and the clock that turns a position into a time."""

from datetime import datetime

import numpy as np

from tracker.topics.reporting.reports import as_time
from tracker.topics.reporting.tallies import COUNT, FIRST, KEY, LAST, Tallies, no_tallies


class Timelines:
    """Tallies in order of key, and then of position."""

    def __init__(self, tallies: Tallies) -> None:
        self.all = tallies[:, np.lexsort((tallies[FIRST], tallies[KEY]))]
        keys, starts, lengths = np.unique(self.all[KEY], return_index=True, return_counts=True)
        self._spans = dict(zip(keys.tolist(), map(slice, starts, starts + lengths), strict=True))
        self.sizes = dict(zip(keys.tolist(), np.add.reduceat(self.all[COUNT], starts).tolist(), strict=True))

    def of(self, key: int) -> Tallies:
        return self.all[:, self._spans.get(key, slice(0))]

    def threes(self) -> dict[int, list[int]]:
        table = threes_of(self.all)
        for span in self._spans.values():
            table[span.start, 0] = self.all[FIRST, span.start]
        return {key: table[span].ravel().tolist() for key, span in self._spans.items()}


def threes_of(tallies: Tallies) -> Tallies:
    """Steps and lengths are short numbers, where places are long ones."""
    return np.column_stack((np.diff(tallies[FIRST], prepend=0), tallies[LAST] + 1 - tallies[FIRST], tallies[COUNT]))


def whole_clock(clock: Tallies, texts: int) -> Tallies:
    """Texts from before the clock began count at its start. If they are the most, the stream goes by position."""
    untimed = texts - clock[COUNT].sum()
    if 2 * untimed >= texts:
        return no_tallies()
    clock = clock[:, np.argsort(clock[FIRST], kind="stable")]
    clock[COUNT, 0] += untimed
    return clock


def times_at(clock: Tallies, positions: list[int]) -> list[datetime | None]:
    """The stream's time when these texts came. A tally's texts are taken as spread evenly."""
    if not clock.size:
        return [None] * len(positions)
    read = clock[COUNT].cumsum()
    ends = np.column_stack((read - clock[COUNT] + 1, read)).ravel()
    return [as_time(round(each / 1000)) for each in np.interp(positions, ends, clock[[FIRST, LAST]].T.ravel())]
