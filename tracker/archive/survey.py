"""One quick pass over a stream's events, so that an erasure need rewrite only the runs of them that it touches."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import msgspec
import sqlalchemy as sql
from msgspec import Struct

from tracker.archive import catalogue
from tracker.archive.schema import SPAN_BITS, as_time, events, spans
from tracker.archive.shelves import Shelf
from tracker.records import Example, Standout

_RUN = 1000


class _Told(Struct, gc=False):
    label: str
    keywords: list[str]
    examples: list[Example]
    earlier_keywords: list[str] | None = None
    theme_label: str | None = None
    standout: Standout | None = None


class _Event(Struct, gc=False):
    data: _Told


_decode = msgspec.json.Decoder(_Event).decode_lines


class Run(NamedTuple):
    first: int  # key
    last: int
    ids: set[str]  # of the examples that are wanted or old
    keywords: set[str]
    standouts: set[Standout]


class Survey:
    def __init__(self, shelf: Shelf, wanted: set[str]) -> None:
        self.runs: list[Run] = []
        self.quotes: set[str | None] = set()  # of the wanted texts
        self.old_ids: set[str] = set()  # of examples that may have outlasted their texts
        self._wanted, self._whole_from = wanted, _whole_from(shelf)
        self._note(filter(None, (facts.headline for facts in catalogue.facts_where(shelf).values())))
        oldest = shelf.run(sql.select(sql.func.min(events.c.key)).where(shelf.holds(events.c.key))).scalar()
        for first in range(oldest, shelf.last_event + 1, _RUN) if oldest else ():
            last = first + _RUN - 1
            bodies = sql.select(sql.func.aggregate_strings(events.c.body, "\n")).where(
                events.c.key.between(first, last)
            )
            told = [event.data for event in _decode(shelf.run(bodies).scalar() or "")]
            ids = self._note(each for data in told for each in data.examples)
            labels = {label for data in told for label in (data.label, data.theme_label) if label}
            keywords = {keyword for data in told for keyword in data.keywords + (data.earlier_keywords or [])}
            keywords.update(*(label.split(", ") for label in labels))
            self.runs.append(Run(first, last, ids, keywords, {data.standout for data in told if data.standout}))

    def _note(self, examples: Iterable[Example]) -> set[str]:
        noted, whole_from = set(), self._whole_from
        for each in examples:
            if each.id in self._wanted:
                self.quotes.add(each.text)
                noted.add(each.id)
            elif not (whole_from and each.time and each.time > whole_from):
                self.old_ids.add(each.id)
                noted.add(each.id)
        return noted


def _whole_from(shelf: Shelf) -> datetime | None:
    """Texts later than this have not been pruned."""
    own = spans.c.span.between(shelf.start >> SPAN_BITS, shelf.end >> SPAN_BITS)
    return as_time(shelf.run(sql.select(spans.c.latest).where(own).order_by(spans.c.span).limit(1)).scalar())
