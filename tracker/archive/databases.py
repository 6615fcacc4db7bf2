"""All that differs between SQLite and PostgreSQL: connecting, locking, passing rows in bulk, and the index of words."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sql
from sqlalchemy import Column, ColumnElement, Connection, Engine, Subquery, Table, func
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as NoConnectionError

from tracker.archive.messages import ArchiveUnavailableError
from tracker.errors import UserError
from tracker.text.search import Phrase, split

Rows = Sequence[Sequence[Any]]
Choices = list[list[Phrase]]

_WAIT_SECONDS = 30
_encode = msgspec.json.Encoder().encode


class Database(ABC):
    """An index of another kind, such as one of vectors, would be one more table like `words`, with the texts' keys."""

    name: str  # for messages
    bulk = 1.0  # its size on disk for each byte of `rows.size_of`
    engine: Engine
    words: sql.TableClause
    word_key: ColumnElement[int]

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            # Its first line only: the rest may quote users' texts.
            reason = str(error.orig).partition("\n")[0]
            raise ArchiveUnavailableError(f"The archive in {self.name} can't be used: {reason}") from None
        except NoConnectionError:
            raise ArchiveUnavailableError(f"The archive in {self.name} is busy with other questions.") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, and one writer at a time."""
        with self.reading() as connection:
            self._lock(connection)
            yield connection

    def listed(self, columns: Sequence[Column[Any]], rows: Rows) -> Subquery:
        """Rows as a table. They travel as one parameter, or the driver would wait for Python's lock after each."""
        elements, cell = self._elements(_encode(rows))
        cells = (cell(index, column).label(column.name) for index, column in enumerate(columns))
        return sql.select(*cells).select_from(elements).subquery()

    def among(self, column: ColumnElement[Any], values: Sequence[Any]) -> ColumnElement[bool]:
        """`IN`, for any number of values."""
        return column.in_(sql.select(self.listed([Column("value", column.type)], [(value,) for value in values])))

    def upsert(self, table: Table, rows: Rows, **merged: Callable[[Any, Any], Any]) -> sql.Executable:
        """A row that is there gets the new values, or what `merged` makes of the old and the new."""
        given = sql.select(self.listed(list(table.c), rows)).where(sql.true())  # SQLite needs a WHERE to parse this
        statement = self._insert(table).from_select(list(table.c), given)
        values = {
            column.name: merged.get(column.name, lambda _, new: new)(column, statement.excluded[column.name])
            for column in table.c
            if not column.primary_key
        }
        return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values)

    def close(self) -> None:
        self.engine.dispose()

    @abstractmethod
    def _lock(self, connection: Connection) -> None: ...

    @abstractmethod
    def _insert(self, table: Table) -> sqlite.Insert | postgresql.Insert: ...

    @abstractmethod
    def _elements(self, rows: bytes) -> tuple[sql.FromClause, Callable[[int, Column[Any]], ColumnElement[Any]]]: ...

    @abstractmethod
    def create_index(self, connection: Connection) -> None: ...

    @abstractmethod
    def index(self, connection: Connection, rows: Rows) -> None:
        """Each row is a text's key and its `searchable` form."""

    @abstractmethod
    def unindex(self, connection: Connection, rows: Rows) -> None: ...

    @abstractmethod
    def matches(self, needed: Choices, unwanted: list[Phrase]) -> ColumnElement[bool]:
        """The rows of `words` that pass a `Search`."""

    @abstractmethod
    def scanned(self, key: ColumnElement[int]) -> ColumnElement[int]:
        """A key in a condition that must not decide the order in which rows are read."""

    @abstractmethod
    def wipe(self) -> None:
        """Leave as little as can be of what was deleted."""

    @abstractmethod
    def sync(self) -> None:
        """Returns when what was committed would survive a power cut."""


class Sqlite(Database):
    words = sql.table(
        "archive_words", sql.column("rowid", sql.Integer), sql.column("words"), sql.column("archive_words")
    )
    word_key = words.c.rowid
    _INDEXED = Column("key", sql.Integer), Column("words", sql.Text)

    def __init__(self, path: Path, writable: bool = True) -> None:
        self.name, self._writable = str(path), writable
        if writable:
            try:
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
                if not path.exists():
                    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # SQLite's other files take this mode
            except OSError as error:
                raise ArchiveUnavailableError(f"The archive in {path} can't be used: {error.strerror}") from None
        url = sql.URL.create("sqlite", database=path.resolve().as_uri(), query={"mode": "rw", "uri": "true"})
        self.engine = sql.create_engine(url, connect_args={"timeout": _WAIT_SECONDS}, hide_parameters=True)
        sql.event.listen(self.engine, "connect", self._set_up)

    def _set_up(self, connection: Any, _: object) -> None:
        # Temporary files would put texts outside the private one, and need a disk that can be written.
        pragmas = ["cache_size = -16000", "temp_store = MEMORY"]
        if self._writable:
            pragmas += ["page_size = 16384", "journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"]
            pragmas += ["wal_autocheckpoint = 2000", f"journal_size_limit = {32 << 20}"]
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")

    def close(self) -> None:
        self.engine.dispose()
        if self._writable:
            # As a single file it opens on a read-only disk too. While another process reads it, it stays as it is.
            with suppress(ArchiveUnavailableError, OperationalError), self.reading() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout = 0")
                connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
            self.engine.dispose()

    def _lock(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _insert(self, table: Table) -> sqlite.Insert:
        return sqlite.insert(table)

    def _elements(self, rows: bytes) -> tuple[sql.FromClause, Callable[[int, Column[Any]], ColumnElement[Any]]]:
        elements = func.json_each(sql.cast(sql.literal(rows), sql.Text)).table_valued("value")
        return elements, lambda index, _: func.json_extract(elements.c.value, sql.literal_column(f"'$[{index}]'"))

    def create_index(self, connection: Connection) -> None:
        connection.exec_driver_sql(
            "CREATE VIRTUAL TABLE archive_words USING fts5(words, content='', columnsize=0, tokenize='ascii')"
        )
        # With fewer, larger merges, indexing takes a quarter less time.
        connection.exec_driver_sql("INSERT INTO archive_words(archive_words, rank) VALUES ('automerge', 16)")
        connection.exec_driver_sql("INSERT INTO archive_words(archive_words, rank) VALUES ('crisismerge', 32)")

    def index(self, connection: Connection, rows: Rows) -> None:
        connection.execute(self.words.insert().from_select(["rowid", "words"], self.listed(self._INDEXED, rows)))

    def unindex(self, connection: Connection, rows: Rows) -> None:
        deletions = sql.select(sql.literal("delete"), self.listed(self._INDEXED, rows))
        connection.execute(self.words.insert().from_select(["archive_words", "rowid", "words"], deletions))

    def matches(self, needed: Choices, unwanted: list[Phrase]) -> ColumnElement[bool]:
        def written(phrase: Phrase) -> str:
            return f'"{" ".join(phrase.words)}"' + "*" * phrase.is_prefix

        choices = " AND ".join(f"({' OR '.join(map(written, choice))})" for choice in needed)
        return self.words.c.archive_words.match(" NOT ".join([f"({choices})", *map(written, unwanted)]))

    def scanned(self, key: ColumnElement[int]) -> ColumnElement[int]:
        return key + 0  # SQLite has no statistics here, and would run a search anew for each text

    def wipe(self) -> None:
        with self.writing() as connection:
            connection.execute(self.words.insert().values(archive_words="optimize"))  # deleted words stay until then
        self.sync()

    def sync(self) -> None:
        with self.reading() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


class Postgres(Database):
    words = Table(
        "archive_words",
        sql.MetaData(),
        Column("key", sql.BigInteger, primary_key=True, autoincrement=False),
        Column("words", postgresql.TSVECTOR),
        sql.Index("archive_words_by_word", "words", postgresql_using="gin"),
    )
    word_key = words.c.key
    bulk = 1.6
    _LOCK = 0x747261636B6572  # "tracker"
    # Within a tsvector's limits, in UTF-8 too.
    _WORD_LENGTH, _LAST_PLACE, _VECTOR_BYTES = 500, 16_383, 1_000_000

    def __init__(self, url: str) -> None:
        try:
            address = sql.make_url(url).set(drivername="postgresql+psycopg")
        except (ArgumentError, ValueError):
            raise UserError("archive.url is not a URL such as postgresql://USER:PASSWORD@HOST:5432/NAME") from None
        self.name = f"the PostgreSQL database {address.database}"
        patience = {"connect_timeout": "5", "tcp_user_timeout": f"{_WAIT_SECONDS}000", "keepalives_idle": "10"}
        address = address.update_query_dict(patience | {"client_encoding": "utf8"} | dict(address.query))
        try:
            # Prepared statements would be planned without their values, and don't pass through every pooler.
            self.engine = sql.create_engine(
                address, pool_pre_ping=True, hide_parameters=True, connect_args={"prepare_threshold": None}
            )
        except ImportError:
            raise UserError('An archive in PostgreSQL needs a driver: pip install ".[postgres]"') from None

    def _lock(self, connection: Connection) -> None:
        # A daemon that hangs must not keep its successor out.
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{_WAIT_SECONDS}s'")
        connection.execute(sql.select(func.pg_advisory_xact_lock(self._LOCK)))

    def _insert(self, table: Table) -> postgresql.Insert:
        return postgresql.insert(table)

    def _elements(self, rows: bytes) -> tuple[sql.FromClause, Callable[[int, Column[Any]], ColumnElement[Any]]]:
        elements = func.jsonb_array_elements(sql.cast(sql.literal(rows.decode()), postgresql.JSONB)).table_valued(
            "value"
        )
        return elements, lambda index, column: sql.cast(elements.c.value.op("->>")(index), column.type)

    def create_index(self, connection: Connection) -> None:
        self.words.create(connection)

    def index(self, connection: Connection, rows: Rows) -> None:
        vectors = [(key, self._vector(folded)) for key, folded in rows]
        connection.execute(self.words.insert().from_select(["key", "words"], self.listed(list(self.words.c), vectors)))

    def _vector(self, folded: str) -> str:
        """Written out, since PostgreSQL's own parser would split words by other rules."""
        places = defaultdict(list)
        for place, word in enumerate(split(folded), 1):
            places[word[: self._WORD_LENGTH]].append(str(min(place, self._LAST_PLACE)))
        vector = " ".join(f"'{word}':{','.join(at[:255])}" for word, at in places.items())
        if len(encoded := vector.encode()) > self._VECTOR_BYTES:
            return encoded[: self._VECTOR_BYTES].rpartition(b" ")[0].decode()
        return vector

    def unindex(self, connection: Connection, rows: Rows) -> None:
        connection.execute(self.words.delete().where(self.among(self.words.c.key, [key for key, _ in rows])))

    def matches(self, needed: Choices, unwanted: list[Phrase]) -> ColumnElement[bool]:
        def written(phrase: Phrase) -> str:
            words = " <-> ".join(f"'{word[: self._WORD_LENGTH]}'" for word in phrase.words)
            return f"({words}{':*' * phrase.is_prefix})"

        choices = [f"({' | '.join(map(written, choice))})" for choice in needed]
        query = " & ".join([*choices, *(f"!{written(phrase)}" for phrase in unwanted)])
        return self.words.c.words.bool_op("@@")(sql.cast(query, postgresql.TSQUERY))

    def scanned(self, key: ColumnElement[int]) -> ColumnElement[int]:
        return key

    def wipe(self) -> None:
        """The server's vacuum does that."""

    def sync(self) -> None:
        """A commit does that."""


def database_at(location: Path | str, writable: bool = True) -> Database:
    """A file's path, or `archive.url`."""
    if isinstance(location, Path) or location.startswith("sqlite:"):
        return Sqlite(Path(str(location).removeprefix("sqlite:///")), writable)
    return Postgres(location)
