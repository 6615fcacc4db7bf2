"""The texts that pass a filter, as the parts of a statement."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sql
from sqlalchemy import ColumnElement

from tracker.archive import catalogue
from tracker.archive.messages import Filter
from tracker.archive.periods import Range
from tracker.archive.rows import field_word
from tracker.archive.schema import events, storable, texts, topics
from tracker.archive.shelves import Shelf
from tracker.archive.writing import decode_event
from tracker.errors import UnknownError, UserError
from tracker.text.search import Phrase, Search


class Selection:
    """Order by `key`, and not by the table's own column: with a search, it is the index that is read in order."""

    def __init__(self, shelf: Shelf, query: Filter) -> None:
        self.shelf, self.range = shelf, Range.of(shelf, query)
        self._source: sql.FromClause = texts
        self.key: ColumnElement[int] = texts.c.key
        self._conditions: list[ColumnElement[bool]] = []
        self._low, self._high = shelf.start, shelf.end

        if query.topic == "none":
            self._conditions.append(texts.c.topic.is_(None))
        elif isinstance(query.topic, int):
            self._within(family_of(shelf, query.topic, query.own))
        if query.theme is not None:
            self._within(_members_of(shelf, query.theme))
        if query.alarm is not None:
            keys = _raisers_of(shelf, query.alarm)
            self._conditions.append(shelf.database.among(texts.c.key, keys))
            self._bound(min(keys, default=None), max(keys, default=None))

        search = Search(query.search) if query.search.strip() else None
        if needed := (search.needed if search else []) + _kept_values(shelf, query.where):
            database = shelf.database
            self._source, self.key = database.words.join(texts, database.joined(texts.c.key)), database.word_key
            self._conditions.append(database.matches(needed, search.unwanted if search else []))

    def select(self, *columns: Any, within: Range | None = None) -> sql.Select[Any]:
        period = (within or self.range).narrowed(self.shelf)
        keys = self.key.between(max(period.low, self._low), min(period.high, self._high))
        conditions = keys, *period.on_time(texts.c.time), *self._conditions
        return sql.select(*columns).select_from(self._source).where(*conditions)

    def _within(self, ids: list[int]) -> None:
        """Most topics are short-lived, so their first and last text spare a search most of the stream."""
        given = self.shelf.database.listed([texts.c.topic], [(id,) for id in ids])
        own = sql.select(texts.c.key).where(texts.c.topic == given.c.topic, self.shelf.holds(texts.c.key)).limit(1)
        first, last = (own.order_by(order).scalar_subquery() for order in (texts.c.key, texts.c.key.desc()))
        self._bound(*self.shelf.run(sql.select(sql.func.min(first), sql.func.max(last)).select_from(given)).one())
        self._conditions.append(texts.c.topic.in_(sql.bindparam(None, ids, expanding=True, literal_execute=True)))

    def _bound(self, low: int | None, high: int | None) -> None:
        self._low, self._high = max(self._low, low or 0), min(self._high, high or 0)


def family_of(shelf: Shelf, topic: int, own: bool = False) -> list[int]:
    """The ids that a topic's texts were assigned under."""
    if not (facts := catalogue.facts_of(shelf, [topic]).get(topic)):
        raise UnknownError(f"The archive has no topic {topic}.")
    family = catalogue.facts_where(shelf, topics.c.final == facts.final)
    if not own:
        return list(family)
    found = [topic]
    for heir in found:
        found += [each.id for each in family.values() if each.into == heir and each.id not in found]
    return found


def _members_of(shelf: Shelf, theme: int) -> list[int]:
    finals = sql.select(topics.c.id).where(topics.c.stream == shelf.number, topics.c.theme == theme)
    members = sql.select(topics.c.id).where(topics.c.stream == shelf.number, topics.c.final.in_(finals))
    if not (ids := list(shelf.run(members).scalars())):
        raise UnknownError(f"The archive has no theme {theme}.")
    return ids


def _raisers_of(shelf: Shelf, alarm: str) -> list[int]:
    """The keys of an event's examples, and of its topic's texts up to it: from the first example, or its birth."""
    row = shelf.run(events.select().where(events.c.id == storable(alarm), shelf.holds(events.c.key + 0))).first()
    if not row:
        raise UnknownError("The archive has no such alarm. Give the `id` of its event.")
    event = decode_event(row.body)
    named = shelf.database.among(texts.c.id, [storable(each.id) for each in event.data.examples])
    until_then = (texts.c.key + 0).between(shelf.start, row.last_text)
    keys = set(shelf.run(sql.select(sql.func.max(texts.c.key)).where(named, until_then).group_by(texts.c.id)).scalars())
    if event.is_about_topic and (keys or event.kind == "emerged"):
        first = shelf.start if event.kind == "emerged" else min(keys)
        family = shelf.database.among(
            texts.c.topic, family_of(shelf, row.topic, own=True) if first > shelf.start else [row.topic]
        )
        keys.update(
            shelf.run(sql.select(texts.c.key).where(family, texts.c.key.between(first, row.last_text))).scalars()
        )
    return sorted(keys)


def kept_field(shelf: Shelf, name: str) -> str:
    """As it is spelt in `input.keep`."""
    for known in sorted(shelf.fields, key=lambda known: known != name):
        if known.casefold() == name.casefold():
            return known
    kept = f"It has: {', '.join(shelf.fields)}." if shelf.fields else "It has none."
    raise UserError(
        f"The archive has no kept field {name!r}. {kept} Name a field in input.keep before its texts are read."
    )


def _kept_values(shelf: Shelf, where: list[str]) -> list[list[Phrase]]:
    choices = defaultdict(list)
    for condition in where:
        name, equals, value = condition.partition("=")
        if not equals or not value.strip():
            raise UserError("`where` takes FIELD=VALUE, such as version=115.10.")
        name = kept_field(shelf, name.strip())
        choices[name].append(Phrase((field_word(name, value.strip()),), False))
    return list(choices.values())
