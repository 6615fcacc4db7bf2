"""A period of a stream, by time or by position, as conditions on its rows."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

import sqlalchemy as sql
from sqlalchemy import ColumnElement

from tracker.archive.messages import Period
from tracker.archive.schema import SPAN_BITS, as_microseconds, spans, texts
from tracker.archive.shelves import Shelf
from tracker.config.values import seconds
from tracker.errors import UserError

SECOND = 1_000_000
DAY = 86_400 * SECOND
_EARLIEST, _LATEST = -62_135_596_800 * SECOND, 253_402_300_799 * SECOND  # the years 1 and 9999
_RECENT_TEXTS = 1000


class Range(NamedTuple):
    """Keys from `low` to `high`, and times in microseconds from `since` to before `until`."""

    low: int
    high: int
    since: int | None = None
    until: int | None = None

    @classmethod
    def of(cls, shelf: Shelf, period: Period) -> Self:
        since, until = _moment(shelf, "since", period.since), _moment(shelf, "until", period.until)
        if since is not None and until is not None and until <= since:
            raise UserError("`until` must come after `since`. A date means its start, so a day ends at the next date.")
        if (since, until) != (None, None) and time_limits(shelf) is None:
            raise UserError("This stream's texts have no times, so `since` and `until` can't be used.")
        low = shelf.start if period.after_position is None else shelf.origin + period.after_position
        high = shelf.last_text if period.last_position is None else shelf.origin + period.last_position
        return cls(low + 1, min(high, shelf.last_text), since, until)

    def narrowed(self, shelf: Shelf) -> Self:
        """To the keys that may have its times."""
        if self.since is None and self.until is None:
            return self
        touched: list[ColumnElement[bool]] = [spans.c.span.between(self.low >> SPAN_BITS, self.high >> SPAN_BITS)]
        touched += self.on_time(spans.c.latest, spans.c.earliest)
        first, last = shelf.run(
            sql.select(sql.func.min(spans.c.span), sql.func.max(spans.c.span)).where(*touched)
        ).one()
        if first is None:
            return self._replace(high=self.low - 1)
        return self._replace(low=max(self.low, first << SPAN_BITS), high=min(self.high, (last + 1 << SPAN_BITS) - 1))

    def on_time(
        self, latest: ColumnElement[int], earliest: ColumnElement[int] | None = None
    ) -> list[ColumnElement[bool]]:
        conditions = [] if self.since is None else [latest >= self.since]
        return conditions + ([] if self.until is None else [(latest if earliest is None else earliest) < self.until])

    def holds(self, key: int, at: int | None) -> bool:
        is_late_enough = self.since is None or (at is not None and at >= self.since)
        return self.low <= key <= self.high and is_late_enough and (self.until is None or (at or 0) < self.until)


def time_limits(shelf: Shelf) -> tuple[int, int] | None:
    """The times of the stream's earliest and latest text. A wrong time in the future is passed over."""
    own = spans.c.span.between(shelf.start >> SPAN_BITS, shelf.end >> SPAN_BITS)
    first, last = shelf.run(sql.select(sql.func.min(spans.c.earliest), sql.func.max(spans.c.latest)).where(own)).one()
    if first is None:
        return None
    if last > (tomorrow := int(time.time() * SECOND) + DAY):
        recent = texts.c.key.between(max(shelf.start, shelf.last_text - _RECENT_TEXTS), shelf.last_text)
        last = (
            shelf.run(sql.select(sql.func.max(texts.c.time)).where(recent, texts.c.time <= tomorrow)).scalar() or last
        )
    return first, last


def _moment(shelf: Shelf, name: str, given: Any) -> int | None:
    if given is None or given == "":
        return None
    written = str(given).strip()
    with suppress(ValueError, OverflowError):
        back = round(seconds(written) * SECOND)
        return bounded((time_limits(shelf) or (0, 0))[1] + 1 - back)
    try:
        # In a URL, the plus of a time zone has become a space.
        moment = datetime.fromisoformat(re.sub(r"(?<=:\d\d) (?=\d\d:?\d\d$)", "+", written))
    except ValueError:
        raise UserError(
            f"`{name}` must be a date or a time, such as 2024-05-14 or 2024-05-14T09:30Z, or as 7d."
        ) from None
    return bounded(as_microseconds(moment if moment.tzinfo else moment.replace(tzinfo=UTC)) or 0)


def bounded(microseconds: int) -> int:
    return min(max(microseconds, _EARLIEST), _LATEST)
