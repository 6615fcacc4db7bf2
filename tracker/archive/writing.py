"""Storing one stream's part of a delivery."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import repeat

import msgspec
import sqlalchemy as sql

from tracker.archive import catalogue, meanings
from tracker.archive.rows import Part, size_of
from tracker.archive.schema import SPAN_BITS, as_microseconds, events, spans, storable, texts
from tracker.archive.shelves import Shelf
from tracker.records import Event

encode_event = msgspec.json.Encoder().encode
decode_event = msgspec.json.Decoder(Event).decode


def store_part(shelf: Shelf, part: Part, may_repeat: bool) -> None:
    new: Sequence[int] = range(len(part.ids))
    moves = dict(part.moves)
    if may_repeat and part.ids:
        new = _unseen(shelf, part)
        repeated = set(range(len(part.ids))).difference(new)
        moves |= {part.ids[row]: part.topics[row] for row in sorted(repeated) if part.topics[row] is not None}
    _move(shelf, moves)
    if new:
        _add_texts(shelf, part, new)
    elif part.position is not None and not part.ids:  # that of the last stored text
        shelf.origin = shelf.last_text - part.position
    catalogue.learn(shelf, _add_events(shelf, _vouched(shelf, part)))
    catalogue.refresh(shelf, part.current, part.theme_labels)
    shelf.save()


def missing(shelf: Shelf, ids: Collection[str]) -> set[str]:
    """Those that no stored text has."""
    named = shelf.database.among(texts.c.id, list(map(storable, ids))), shelf.holds(texts.c.key + 0)
    stored = set(shelf.run(sql.select(texts.c.id).where(*named)).scalars()) if ids else set()
    return {id for id in ids if storable(id) not in stored}


def _vouched(shelf: Shelf, part: Part) -> list[Event]:
    doubted = [event for event in part.events if event.id in part.doubted]
    if not (gone := missing(shelf, {each.id for event in doubted for each in event.data.examples})):
        return part.events
    from tracker.topics.curation.scrubbing import scrubbed  # it loads Numba, which readers don't wait for

    return [
        scrubbed(event, gone.__contains__, lambda _: False) if event.id in part.doubted else event
        for event in part.events
    ]


def _unseen(shelf: Shelf, part: Part) -> list[int]:
    """Those that share an id with another, but not the time or the text, are texts of their own."""
    stored = sql.select(texts.c.id, texts.c.time, texts.c.text)
    seen = set(
        map(tuple, shelf.run(stored.where(shelf.database.among(texts.c.id, part.ids), shelf.holds(texts.c.key + 0))))
    )
    new = []
    for row, identity in enumerate(zip(part.ids, part.times, part.texts, strict=True)):
        if identity not in seen:
            seen.add(identity)
            new.append(row)
    return new


def _move(shelf: Shelf, moves: dict[str, int | None]) -> None:
    if not moves:
        return
    given, named = shelf.database.listed([texts.c.id, texts.c.topic], list(moves.items())), texts.alias()
    # The sum keeps the planner from going through the stream backwards in search of the id.
    latest = sql.select(sql.func.max(named.c.key + 0)).where(named.c.id == given.c.id, shelf.holds(named.c.key + 0))
    found = sql.select(latest.scalar_subquery().label("key"), given.c.topic).cte().prefix_with("MATERIALIZED")
    shelf.run(texts.update().where(texts.c.key == found.c.key).values(topic=found.c.topic))


def _add_texts(shelf: Shelf, part: Part, new: Sequence[int]) -> None:
    first = shelf.last_text + 1 - new[0]  # the key of the part's first text, be it new or not
    if part.position is not None:
        position = part.position - len(part.ids) + 1
        shelf.origin = max(shelf.origin, first - position)
        first = shelf.origin + position
    keys, now = range(first, first + len(part.ids)), repeat(int(time.time()))
    rows = list(zip(keys, part.ids, part.times, part.topics, part.authors, now, part.fields, part.texts, strict=False))
    words = list(zip(keys, part.words, strict=True))
    if len(new) < len(rows):
        rows, words = [rows[row] for row in new], [words[row] for row in new]
    shelf.run(texts.insert().from_select(list(texts.c), shelf.database.listed(list(texts.c), rows)))
    shelf.database.index(shelf.connection, words)
    widen_spans(shelf, [(row[0], row[2]) for row in rows])
    meanings.add(shelf, [(keys[row], part.meanings[row]) for row in new] if part.meanings else [])
    shelf.last_text = keys[new[-1]]
    shelf.size += size_of(*([column[row] for row in new] for column in (part.ids, part.fields, part.texts)))
    shelf.fields += [name for name in part.field_names if name not in shelf.fields]


def widen_spans(shelf: Shelf, timed: list[tuple[int, int | None]]) -> None:
    times = defaultdict(list)
    for key, at in timed:
        if at is not None:
            times[key >> SPAN_BITS].append(at)
    if times:
        widened = shelf.database.upsert(
            spans,
            [(span, min(own), max(own)) for span, own in times.items()],
            earliest=lambda old, new: sql.case((new < old, new), else_=old),
            latest=lambda old, new: sql.case((new > old, new), else_=old),
        )
        shelf.run(widened)


def _add_events(shelf: Shelf, given: list[Event]) -> list[tuple[Event, int]]:
    """The new ones, each with the key of the text that had been read last."""
    if not given:
        return []
    # A model that was taken back to a backup gives some ids again.
    by_id = {(event.id, event.kind, as_microseconds(event.time)): event for event in given}
    named = shelf.database.among(events.c.id, [event.id for event in given]), shelf.holds(events.c.key + 0)
    for row in shelf.run(sql.select(events.c.id, events.c.kind, events.c.time).where(*named)):
        by_id.pop((row.id, row.kind, row.time), None)
    new = [(event, min(shelf.origin + event.data.position, shelf.last_text)) for event in by_id.values()]
    bodies = [encode_event(event).decode() for event, _ in new]
    rows = [
        (key, event.id, event.kind, event.data.topic, as_microseconds(event.time), last_text, event.is_alarm, body)
        for key, ((event, last_text), body) in enumerate(zip(new, bodies, strict=True), shelf.last_event + 1)
    ]
    shelf.run(events.insert().from_select(list(events.c), shelf.database.listed(list(events.c), rows)))
    shelf.last_event += len(rows)
    shelf.size += size_of(bodies)
    return new
