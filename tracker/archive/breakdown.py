"""The kept fields' values among some texts, against the whole stream."""

import random
from collections import Counter
from typing import Any

import sqlalchemy as sql

from tracker.archive.messages import Breakdown, BreakdownQuery, FieldShares, Filter, ValueShare
from tracker.archive.rows import decode_fields
from tracker.archive.schema import texts
from tracker.archive.selection import Selection, kept_field
from tracker.archive.shelves import Shelf
from tracker.topics.reporting.standouts import surprise

# In a longer period, the stream's shares come from a sample, and are right to about half a percentage point.
MOST_COUNTED, SAMPLE = 200_000, 40_000

Tally = dict[str, Counter[str | None]]


def breakdown(shelf: Shelf, query: BreakdownQuery) -> Breakdown:
    names = [kept_field(shelf, name) for name in query.field] or shelf.fields
    selection = Selection(shelf, query)
    size, own = _tally(shelf, selection.select(), names)
    period = selection.range.narrowed(shelf)
    stream, scale = Selection(shelf, Filter()).select(within=period), 1.0
    first = shelf.run(sql.select(sql.func.min(texts.c.key)).where(texts.c.key >= period.low)).scalar() or period.low
    if len(keys := range(first, period.high + 1)) > MOST_COUNTED:
        sampled = shelf.database.among(texts.c.key, sorted(random.Random(0).sample(keys, SAMPLE)))
        stream, scale = (
            sql.select().select_from(texts).where(sampled, *period.on_time(texts.c.time)),
            len(keys) / SAMPLE,
        )
    counted, usual = _tally(shelf, stream, names)
    stream_size, tests = max(round(counted * scale), size), sum(map(len, usual.values()))

    def shares(name: str) -> FieldShares:
        values = []
        for value, hits in sorted(own[name].items(), key=lambda each: (-each[1], each[0] or ""))[: query.top]:
            expected = min(max(usual[name][value] * scale, hits) / stream_size, 1)
            stands_out = value is not None and surprise(hits, size, expected, tests) > 0
            values.append(ValueShare(value, hits, round(hits / size, 6), round(expected, 6), stands_out))
        return FieldShares(name, values, size - sum(each.texts for each in values))

    return Breakdown(shelf.name, size, stream_size, list(map(shares, names)))


def _tally(shelf: Shelf, chosen: sql.Select[Any], names: list[str]) -> tuple[int, Tally]:
    size, tally = 0, Tally({name: Counter() for name in names})
    for encoded, count in shelf.run(chosen.add_columns(texts.c.fields, sql.func.count()).group_by(texts.c.fields)):
        fields = decode_fields(encoded) if encoded else {}
        size += count
        for name in names:
            tally[name][fields.get(name)] += count
    return size, tally
