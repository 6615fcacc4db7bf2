"""The texts that pass a filter, as the parts of a statement."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sql
from sqlalchemy import ColumnElement

from tracker.archive import catalogue
from tracker.archive.meanings import cosines_by_key
from tracker.archive.messages import Filter
from tracker.archive.periods import Range
from tracker.archive.rows import field_word
from tracker.archive.schema import events, storable, texts, topics
from tracker.archive.shelves import Shelf
from tracker.archive.writing import decode_event
from tracker.errors import UnknownError, UserError
from tracker.text.search import Phrase, Search

_FEW_TEXTS = 150_000


class Selection:
    """Order by `key`, and not by the table's own column: with a search, it is the index that is read in order."""

    def __init__(self, shelf: Shelf, query: Filter) -> None:
        self.shelf, self.range = shelf, Range.of(shelf, query)
        self._source: sql.FromClause = texts
        self.key: ColumnElement[int] = texts.c.key
        self._conditions: list[ColumnElement[bool]] = []
        self._low, self._high, self._about = shelf.start, shelf.end, query.about.strip()
        self.cosines: dict[int, float] = {}  # to `about`, of the keys that were last selected

        database, search = shelf.database, Search(query.search) if query.search.strip() else None
        self._listed_key: ColumnElement[int] = self.key  # the one to look up in a list of keys
        if needed := (search.needed if search else []) + _kept_values(shelf, query.where):
            self.key, self._listed_key = database.word_key, database.scanned(database.word_key)
            self._source = database.words.join(texts, texts.c.key == self._listed_key)
            self._conditions.append(database.matches(needed, search.unwanted if search else []))

        if query.topic == "none":
            self._conditions.append(texts.c.topic.is_(None))
        elif isinstance(query.topic, int):
            self._within(family_of(shelf, query.topic, query.own))
        if query.theme is not None:
            self._within(_members_of(shelf, query.theme))
        if query.alarm is not None:
            keys = _raisers_of(shelf, query.alarm)
            self._conditions.append(database.among(texts.c.key, keys))
            self._bound(min(keys, default=None), max(keys, default=None))

    @property
    def is_whole_stream(self) -> bool:
        is_filtered = self._conditions or self._about
        return not is_filtered and self.range[:] == (self.shelf.start + 1, self.shelf.last_text, None, None)

    def select(self, *columns: Any, within: Range | None = None) -> sql.Select[Any]:
        period = (within or self.range).narrowed(self.shelf)
        low, high = max(period.low, self._low), min(period.high, self._high)
        conditions = [self.key.between(low, high), *period.on_time(texts.c.time), *self._conditions]
        if self._about:
            self.cosines = cosines_by_key(self.shelf, self._about, low, high)
            hits = self.shelf.database.listed([texts.c.key], [(key,) for key in self.cosines])
            conditions.append(self._listed_key.in_(sql.select(hits)))
        return sql.select(*columns).select_from(self._source).where(*conditions)

    def _within(self, ids: list[int]) -> None:
        """Few texts are listed by their keys, which bound a search too. Many are soon met by reading on."""
        shelf, own = self.shelf, texts.alias()
        keys = sql.select(own.c.key).where(shelf.database.among(own.c.topic, ids), shelf.holds(own.c.key))
        some = keys.limit(_FEW_TEXTS).subquery().c.key
        count, first, last = shelf.run(sql.select(sql.func.count(), sql.func.min(some), sql.func.max(some))).one()
        if count < _FEW_TEXTS:
            self._bound(first, last)
            self._conditions.append(self._listed_key.in_(keys))
        else:
            self._conditions.append(shelf.database.among(shelf.database.scanned(texts.c.topic), ids))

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


def ids_leading_to(shelf: Shelf, finals: list[int]) -> sql.Select[Any]:
    """These topics, and those that merged into them."""
    return sql.select(topics.c.id).where(topics.c.stream == shelf.number, shelf.database.among(topics.c.final, finals))


def _members_of(shelf: Shelf, theme: int) -> list[int]:
    finals = sql.select(topics.c.id).where(topics.c.stream == shelf.number, topics.c.theme == theme)
    if not (ids := list(shelf.run(ids_leading_to(shelf, list(shelf.run(finals).scalars()))).scalars())):
        raise UnknownError(f"The archive has no theme {theme}.")
    return ids


def _raisers_of(shelf: Shelf, alarm: str) -> list[int]:
    """The keys of an event's examples, and of its topic's texts between the first of them and the event."""
    found = shelf.run(events.select().where(events.c.id == storable(alarm), shelf.holds(events.c.key + 0)))
    row = max(found, key=lambda each: each.key, default=None)
    if not row:
        raise UnknownError("The archive has no such alarm. Give the `id` of its event.")
    event = decode_event(row.body)
    named = shelf.database.among(texts.c.id, [storable(each.id) for each in event.data.examples])
    until_then = (texts.c.key + 0).between(shelf.start, row.last_text)
    keys = set(shelf.run(sql.select(sql.func.max(texts.c.key)).where(named, until_then).group_by(texts.c.id)).scalars())
    if event.is_about_topic and keys:
        # A new topic may also take in texts from weeks before, which raised nothing.
        between = texts.c.topic == row.topic, texts.c.key.between(min(keys), row.last_text)
        keys.update(shelf.run(sql.select(texts.c.key).where(*between)).scalars())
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
