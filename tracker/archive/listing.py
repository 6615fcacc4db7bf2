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

MOST_COUNTED = 10_000


def text_page(shelf: Shelf, query: TextsQuery) -> TextPage:
    selection = Selection(shelf, query)
    within = _beyond_cursor(shelf, selection.range, query)
    rows, cursor = _page(shelf, selection.select(texts, within=within), selection.key, query)
    total, is_whole = len(rows), cursor is None and query.cursor is None
    if query.count and not is_whole:
        hits = selection.select(selection.key).limit(MOST_COUNTED + 1).subquery()
        total = shelf.run(sql.select(sql.func.count()).select_from(hits)).scalar_one()
        total, is_whole = min(total, MOST_COUNTED), total <= MOST_COUNTED
    finals = catalogue.final_facts(shelf, (row.topic for row in rows))
    listed = []
    for key, id, time, topic, _, _, fields, text in rows:
        final = finals.get(topic)
        record = ArchivedText(
            id=id,
            timestamp=as_time(time),
            text=text,
            topic=final.id if final else None,
            assigned=topic,
            theme=final.theme if final else None,
            label=final.label if final else None,
            position=key - shelf.origin if key > shelf.origin else None,
            fields=decode_fields(fields) if fields else {},
        )
        listed.append(record)
    return TextPage(shelf.name, listed, cursor, total, is_whole, shelf.fields)


def event_page(shelf: Shelf, query: PastEventsQuery) -> PastEvents:
    keys = _beyond_cursor(shelf, Range(shelf.start, shelf.end), query)
    found = events_within(shelf, Range.of(shelf, query), query).where(events.c.key.between(keys.low, keys.high))
    if query.topic is not None:
        found = found.where(shelf.database.among(events.c.topic, family_of(shelf, query.topic, own=True)))
    if query.type:
        found = found.where(events.c.kind.in_(query.type))
    if query.alarms:
        found = found.where(events.c.is_alarm)
    rows, cursor = _page(shelf, found, events.c.key, query)
    return PastEvents(shelf.name, [decode_event(row.body) for row in rows], cursor)


def events_within(shelf: Shelf, period: Range, query: Period) -> sql.Select[Any]:
    """An event may be older than the archive's first text, so only a stated position bounds it."""
    low = shelf.start if query.after_position is None else period.low
    found = sql.select(events.c.key, events.c.topic, events.c.body).where(events.c.last_text.between(low, period.high))
    return found.where(*period.on_time(events.c.time))


def _beyond_cursor(shelf: Shelf, period: Range, query: TextsQuery | PastEventsQuery) -> Range:
    if query.cursor is None:
        return period
    if query.order == "newest":
        return period._replace(high=min(period.high, shelf.start + query.cursor - 1))
    return period._replace(low=max(period.low, shelf.start + query.cursor + 1))


def _page(
    shelf: Shelf, found: sql.Select[Any], key: ColumnElement[int], query: TextsQuery | PastEventsQuery
) -> tuple[list[Any], int | None]:
    rows = list(shelf.run(found.order_by(key.desc() if query.order == "newest" else key).limit(query.limit + 1)))
    return rows[: query.limit], rows[query.limit - 1].key - shelf.start if len(rows) > query.limit else None
