"""When a watch's texts come far faster than they usually do."""

import math
from typing import NamedTuple

from msgspec import Struct

from tracker.records import Rates, Severity
from tracker.topics.alarms.bursts import burst_surprise
from tracker.topics.model.clock import DAY

_ARRIVALS = 32
_LEAST_TEXTS = 4
_SURPRISE = 10.0  # a log-likelihood ratio
_HIGH_FACTOR = 3  # on both
_MEMORY = 20_000  # texts of the stream, over which the norm fades
_LEAST_NORM = 20  # texts of the stream before a burst
_LONGEST_BURST = 2 * DAY
_UNTIMED_CALM = 600  # texts that stand for a day


class Surge(NamedTuple):
    severity: Severity
    texts: int
    rate: Rates


class Pace(Struct):
    since: int  # the position at which the watch was set
    usual: float = 0.0  # its texts, fading, as of the last
    arrivals: list[tuple[int, float | None]] = []  # the positions and times of the latest, newest first
    level: Severity = "low"  # of the burst that was last seen,
    seen: tuple[int, float | None] = (0, None)  # and when

    def note(self, position: int, time: float | None, sensitivity: float) -> Surge | None:
        """Count a text. A burst is told once, and again if it grows more severe."""
        last = self.arrivals[0][0] if self.arrivals else position
        self.usual = self.usual * math.exp((last - position) / _MEMORY) + 1
        self.arrivals = [(position, time), *self.arrivals[: _ARRIVALS - 1]]
        if not (surge := self._burst(position, time, math.sqrt(sensitivity))):
            return None
        seen_at, seen_time = self.seen
        was_calm = position - seen_at > _UNTIMED_CALM if None in (time, seen_time) else _apart(time, seen_time) > DAY
        self.seen = position, time
        if not was_calm and self.level in (surge.severity, "high"):
            return None
        self.level = surge.severity
        return surge

    def _burst(self, position: int, time: float | None, ease: float) -> Surge | None:
        """The most surprising run of the latest texts."""
        stream = -_MEMORY * math.expm1((self.since - position) / _MEMORY)
        surge, needed, least = None, _SURPRISE / ease, max(math.ceil(_LEAST_TEXTS / ease), 2)
        for count, (first, first_time) in enumerate(self.arrivals[least - 1 :], least):
            span, earlier = position - first + 1, max(self.usual - count, 0.0)
            if stream - span < _LEAST_NORM or _apart(time, first_time) > _LONGEST_BURST:
                break
            # A norm drawn from a few texts is given the benefit of the doubt.
            expected = (earlier + 2 + math.sqrt(earlier)) / (stream - span)
            if (surprise := burst_surprise(count, span, expected)) >= needed:
                is_high = surprise >= _HIGH_FACTOR * _SURPRISE / ease and count >= _HIGH_FACTOR * least
                rate = Rates(round(count / span, 6), round(expected, 6))
                surge, needed = Surge("high" if is_high else "medium", count, rate), surprise
        return surge


def _apart(time: float | None, other: float | None) -> float:
    return 0.0 if time is None or other is None else abs(time - other)
