"""Pages of texts and of events."""

from typing import Any

import sqlalchemy as sql
from sqlalchemy import ColumnElement

from tracker.archive import catalogue
from tracker.archive.messages import ArchivedText, PastEvents, PastEventsQuery, Period, TextPage, TextsQuery
from tracker.archive.periods import Range
from tracker.archive.rows import decode_fields
from tracker.archive.schema import as_time, events, texts
from tracker.archive.selection import Selection, family_of
from tracker.archive.shelves import Shelf
from tracker.archive.writing import decode_event
from tracker.errors import UserError

MOST_COUNTED = 10_000

Paged = TextsQuery | PastEventsQuery
_Page = tuple[list[int], int | None, int, bool]  # its keys, the cursor, the total, and whether that is exact


def text_page(shelf: Shelf, query: TextsQuery) -> TextPage:
    selection = Selection(shelf, query)
    keys, cursor, total, is_whole = (_closest if query.order == "closest" else _as_read)(shelf, selection, query)
    return TextPage(shelf.name, texts_by_key(shelf, keys), cursor, total, is_whole, shelf.fields)


def texts_by_key(shelf: Shelf, keys: list[int]) -> list[ArchivedText]:
    rows = {row.key: row for row in shelf.run(texts.select().where(shelf.database.among(texts.c.key, keys)))}
    return _listed(shelf, [rows[key] for key in keys if key in rows])


def _closest(shelf: Shelf, selection: Selection, query: TextsQuery) -> _Page:
    """Its cursor counts the texts before the page."""
    if not query.about.strip():
        raise UserError("The order `closest` needs a phrase in `about`.")
    keys = _keys(shelf, selection.select(selection.key.label("key")))
    keys.sort(key=lambda key: (-selection.cosines[key], key))
    start, end = query.cursor or 0, (query.cursor or 0) + query.limit
    return keys[start:end], end if end < len(keys) else None, len(keys), True


def _as_read(shelf: Shelf, selection: Selection, query: TextsQuery) -> _Page:
    key, is_first_page = selection.key, query.cursor is None
    hits = selection.select(key.label("key"), within=_beyond_cursor(shelf, selection.range, query))
    # The first page's keys are the start of those that are counted, so one search gives both.
    keys = _keys(
        shelf,
        _ordered(hits, key, query).limit(1 + (MOST_COUNTED if query.count and is_first_page else 0) + query.limit),
    )
    keys.sort(reverse=query.order == "newest")
    found = (
        len(_keys(shelf, selection.select(key.label("key")).limit(MOST_COUNTED + 1)))
        if query.count and not is_first_page
        else len(keys)
    )
    cursor = _cursor(shelf, keys, query)
    total = min(found, MOST_COUNTED if query.count else query.limit)
    is_whole = found <= MOST_COUNTED if query.count else is_first_page and cursor is None
    return keys[: query.limit], cursor, total, is_whole


def _listed(shelf: Shelf, rows: list[Any]) -> list[ArchivedText]:
    finals = catalogue.final_facts(shelf, (row.topic for row in rows))
    listed = []
    for at, id, time, topic, _, _, fields, text in rows:
        final = finals.get(topic)
        record = ArchivedText(
            id=id,
            timestamp=as_time(time),
            text=text,
            topic=final.id if final else None,
            assigned=topic,
            theme=final.theme if final else None,
            label=final.label if final else None,
            position=at - shelf.origin if at > shelf.origin else None,
            fields=decode_fields(fields) if fields else {},
        )
        listed.append(record)
    return listed


def event_page(shelf: Shelf, query: PastEventsQuery) -> PastEvents:
    keys = _beyond_cursor(shelf, Range(shelf.start, shelf.end), query)
    found = events_within(shelf, Range.of(shelf, query), query).where(events.c.key.between(keys.low, keys.high))
    if query.topic is not None:
        found = found.where(shelf.database.among(events.c.topic, family_of(shelf, query.topic, own=True)))
    if query.type:
        found = found.where(events.c.kind.in_(query.type))
    if query.alarms:
        found = found.where(events.c.is_alarm)
    rows = list(shelf.run(_ordered(found, events.c.key, query).limit(query.limit + 1)))
    cursor = _cursor(shelf, [row.key for row in rows], query)
    return PastEvents(shelf.name, [decode_event(row.body) for row in rows[: query.limit]], cursor)


def events_within(shelf: Shelf, period: Range, query: Period) -> sql.Select[Any]:
    """An event may be older than the archive's first text, so only a stated position bounds it."""
    low = shelf.start if query.after_position is None else period.low
    found = sql.select(events.c.key, events.c.topic, events.c.body).where(events.c.last_text.between(low, period.high))
    return found.where(*period.on_time(events.c.time))


def _beyond_cursor(shelf: Shelf, period: Range, query: Paged) -> Range:
    if query.cursor is None:
        return period
    if query.order == "newest":
        return period._replace(high=min(period.high, shelf.start + query.cursor - 1))
    return period._replace(low=max(period.low, shelf.start + query.cursor + 1))


def _ordered(found: sql.Select[Any], key: ColumnElement[int], query: Paged) -> sql.Select[Any]:
    return found.order_by(key.desc() if query.order == "newest" else key)


def _keys(shelf: Shelf, found: sql.Select[Any]) -> list[int]:
    """In no order. They come as one row, since the driver would wait for Python's lock after each."""
    joined = sql.func.aggregate_strings(sql.cast(found.subquery().c.key, sql.Text), " ")
    return list(map(int, (shelf.run(sql.select(joined)).scalar() or "").split()))


def _cursor(shelf: Shelf, keys: list[int], query: Paged) -> int | None:
    return keys[query.limit - 1] - shelf.start if len(keys) > query.limit else None
