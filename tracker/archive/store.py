"""The archive: each call is one transaction, and any thread may make it."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy import Connection

from tracker.archive import breakdown, excerpts, listing, removal, schema, timeline, trends, writing
from tracker.archive.databases import database_at
from tracker.archive.meanings import MeaningKeeper
from tracker.archive.messages import (
    ArchivedText,
    ArchiveUnavailableError,
    Bookmark,
    Breakdown,
    BreakdownQuery,
    Delivery,
    Digest,
    DigestQuery,
    Erasure,
    Filter,
    PastEvents,
    PastEventsQuery,
    Period,
    TextPage,
    TextsQuery,
    Timeline,
    TimelineQuery,
    Trends,
    TrendsQuery,
)
from tracker.archive.questions import Questions
from tracker.archive.rows import Part, decode_fields, parts_of
from tracker.archive.schema import as_time, marks, settings, streams, texts
from tracker.archive.shelves import Shelf
from tracker.config.text import TextConfig
from tracker.errors import UserError
from tracker.records import Event, Text

_STRICTNESS = ["plain", "masked", "ids"]


class Archive(Questions):
    """`location` is a file's path or a database's URL. With `config` it is opened to write, and made if need be."""

    def __init__(self, location: Path | str, config: TextConfig | None = None) -> None:
        self._database, self._config = database_at(location, writable=config is not None), config or TextConfig()
        try:
            self._open(writable=config is not None)
            if config:
                self.configure(config)
        except BaseException:
            self._database.engine.dispose()
            raise

    def _open(self, writable: bool) -> None:
        database = self._database
        with database.writing() if writable else database.reading() as connection:
            if writable and not sql.inspect(connection).has_table(settings.name):
                schema.metadata.create_all(connection)
                database.create_index(connection)
                first = [("format", str(schema.FORMAT)), ("examples", self._config.examples)]
                connection.execute(database.upsert(settings, first))
            stored = {row.name: row.value for row in connection.execute(settings.select())}
        if stored["format"] != str(schema.FORMAT):
            raise ArchiveUnavailableError(f"A later version wrote the archive in {database.name}. Upgrade this one.")
        self._examples: str = stored["examples"]

    def configure(self, config: TextConfig) -> None:
        """A stricter `text.examples` holds for what is stored already too."""
        database, is_stricter = self._database, _STRICTNESS.index(config.examples) > _STRICTNESS.index(self._examples)
        if config.examples != self._examples:
            with database.writing() as connection:
                connection.execute(database.upsert(settings, [("examples", config.examples)]))
                for shelf in Shelf.all(database, connection) if is_stricter else ():
                    removal.redact(shelf, config)
        self._config, self._examples, self._meanings = config, config.examples, MeaningKeeper(config)
        if is_stricter:
            database.wipe()

    @property
    def has_texts(self) -> bool:
        return self._examples != "ids"

    def close(self) -> None:
        self._database.close()

    def store(self, delivery: Delivery, expected: Mapping[str, int] | None = None) -> bool:
        """With `expected`, only if the marks that either names are still so. False if another writer came first."""
        return self.store_parts(self.prepare(delivery), delivery, expected, may_repeat=True)

    def prepare(self, delivery: Delivery) -> dict[str, Part]:
        return parts_of(delivery, self._config, self._meanings)

    def store_parts(
        self, parts: dict[str, Part], delivery: Delivery, expected: Mapping[str, int] | None = None, *, may_repeat: bool
    ) -> bool:
        """The second half of `store`. Without `may_repeat`, a text that is there already is stored again."""
        database = self._database
        with database.writing() as connection:
            if expected is not None:
                stored = _marks(connection)
                if any(stored.get(name) != expected.get(name) for name in {*expected, *delivery.marks}):
                    return False
            if delivery.texts:
                self._meanings.note_maker(database, connection)
            for name, part in parts.items():
                writing.store_part(Shelf.opened(database, connection, name), part, may_repeat)
            if erasure := delivery.erasure:
                for shelf in Shelf.all(database, connection, erasure.stream):
                    removal.erase(shelf, erasure)
            if delivery.marks:
                connection.execute(database.upsert(marks, list(delivery.marks.items())))
        if delivery.erasure:
            database.wipe()
        return True

    def marks(self) -> dict[str, int]:
        with self._database.reading() as connection:
            return _marks(connection)

    def sync(self) -> None:
        self._database.sync()

    def bookmark(self) -> Bookmark:
        with self._database.reading() as connection:
            shelves = Shelf.all(self._database, connection)
        return {shelf.name: (shelf.last_text, shelf.last_event, shelf.origin) for shelf in shelves}

    def rewind(self, bookmark: Bookmark) -> None:
        """Forget the texts and events that came after it. Earlier texts keep the topics that they were given since."""
        with self._database.writing() as connection:
            for shelf in Shelf.all(self._database, connection):
                keys = bookmark.get(shelf.name)
                is_known = keys is not None and shelf.start <= keys[0] <= shelf.end
                removal.rewind(shelf, *keys if keys and is_known else (shelf.start,) * 3)
                if not is_known:
                    connection.execute(streams.delete().where(streams.c.number == shelf.number))

    def prune(self, max_age: float, max_bytes: int) -> int:
        """Delete some of the oldest texts, if they are beyond a limit. Call it until it has freed no byte."""
        database, cutoff = self._database, int(time.time() - max_age)
        start = streams.c.number * (1 << schema.NUMBER_BITS)
        oldest = sql.select(texts.c.archived).where(texts.c.key.between(start, streams.c.last_text))
        archived = oldest.order_by(texts.c.key).limit(1).scalar_subquery().label("archived")
        with database.writing() as connection:
            rows = list(connection.execute(sql.select(streams.c.name, streams.c.size, archived)))
            excess = sum(row.size for row in rows) - round(max_bytes / database.bulk)
            first = min((row for row in rows if row.archived), key=lambda row: (row.archived, -row.size), default=None)
            if not first or (first.archived >= cutoff and excess <= 0):
                return 0
            removal.delete_oldest(shelf := Shelf.opened(database, connection, first.name), cutoff, excess)
        return int((first.size - shelf.size) * database.bulk)

    def tidy(self) -> None:
        """After pruning, let go of topics without texts, and of the deleted words. It rewrites the whole index."""
        with self._database.writing() as connection:
            for shelf in Shelf.all(self._database, connection):
                removal.delete_spent_topics(shelf)
        self._database.wipe()

    def streams(self) -> dict[str, int]:
        """How many texts each has."""
        with self._database.reading() as connection:
            counted = sql.select(sql.func.count()).select_from(texts)
            shelves = Shelf.all(self._database, connection)
            return {each.name: each.run(counted.where(each.holds(texts.c.key))).scalar_one() for each in shelves}

    def texts_of(self, stream: str | None, ids: Sequence[str] = (), authors: Sequence[str] = ()) -> list[Text]:
        """Those that an erasure would take."""
        with self._database.reading() as connection:
            return [
                Text(
                    row.text or "",
                    row.id,
                    as_time(row.time),
                    shelf.name,
                    fields=row.fields and decode_fields(row.fields),
                )
                for shelf in Shelf.all(self._database, connection, stream)
                for row in removal.named_by(shelf, Erasure(stream, list(ids), list(authors)))
            ]

    def texts(self, query: TextsQuery) -> TextPage:
        self._require_texts(query)
        with self._shelf(query) as shelf:
            return listing.text_page(shelf, query)

    def topics(self, query: TrendsQuery) -> Trends:
        with self._shelf(query) as shelf:
            return trends.trends(shelf, query, self.has_texts)

    def events(self, query: PastEventsQuery) -> PastEvents:
        with self._shelf(query) as shelf:
            return listing.event_page(shelf, query)

    def breakdown(self, query: BreakdownQuery) -> Breakdown:
        self._require_texts(query)
        with self._shelf(query) as shelf:
            return breakdown.breakdown(shelf, query)

    def timeline(self, query: TimelineQuery) -> Timeline:
        self._require_texts(query)
        with self._shelf(query) as shelf:
            return timeline.timeline(shelf, query)

    def digest(self, query: DigestQuery) -> Digest:
        with self._shelf(query) as shelf:
            return trends.digest(shelf, query)

    def alarm_positions(self, stream: str, alarms: Sequence[Event]) -> excerpts.AlarmPositions:
        with self._shelf(Period(stream=stream)) as shelf:
            return excerpts.alarm_positions(shelf, alarms)

    def texts_at(self, stream: str, positions: Sequence[int]) -> list[ArchivedText]:
        """In that order, less those that it doesn't hold."""
        with self._shelf(Period(stream=stream)) as shelf:
            keys = (shelf.origin + position for position in positions)
            return listing.texts_by_key(shelf, [key for key in keys if key > shelf.start])

    def _require_texts(self, query: Filter) -> None:
        if (query.search + query.about).strip() and not self.has_texts:
            raise UserError("There is nothing to search: with `text.examples: ids`, the archive holds no text.")

    @contextmanager
    def _shelf(self, query: Period) -> Iterator[Shelf]:
        with self._database.reading() as connection:
            yield Shelf.asked_for(self._database, connection, query.stream)


def _marks(connection: Connection) -> dict[str, int]:
    return {row.name: row.value for row in connection.execute(marks.select())}
