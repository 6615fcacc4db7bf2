"""A stream's place in the archive."""

import unicodedata
from dataclasses import dataclass
from typing import Any, Self

import msgspec
import sqlalchemy as sql
from sqlalchemy import ColumnElement, Connection

from tracker.archive.databases import Database
from tracker.archive.schema import NUMBER_BITS, storable, streams
from tracker.errors import UnknownError, UserError
from tracker.records import DEFAULT_STREAM

_NAMED_STREAMS = 10


@dataclass
class Shelf:
    """A row of `streams`, within one transaction."""

    database: Database
    connection: Connection
    number: int
    name: str
    last_text: int
    last_event: int
    origin: int
    size: int
    fields: list[str]

    @classmethod
    def all(cls, database: Database, connection: Connection, name: str | None = None) -> list[Self]:
        """With a name, that one or none."""
        rows = connection.execute(
            streams.select().where(sql.true() if name is None else streams.c.name == storable(name))
        )
        return [
            cls(database, connection, **row._asdict() | {"fields": msgspec.json.decode(row.fields)}) for row in rows
        ]

    @classmethod
    def opened(cls, database: Database, connection: Connection, name: str) -> Self:
        for shelf in cls.all(database, connection, name):
            return shelf
        number = connection.execute(sql.select(sql.func.coalesce(sql.func.max(streams.c.number) + 1, 0))).scalar_one()
        start = number << NUMBER_BITS
        connection.execute(streams.insert().values(number=number, name=name))
        return cls(database, connection, number, name, start, start, start, 0, [])

    @classmethod
    def asked_for(cls, database: Database, connection: Connection, name: str | None) -> Self:
        for spelling in (DEFAULT_STREAM,) if name is None else (name, unicodedata.normalize("NFC", name)):
            for shelf in cls.all(database, connection, spelling):
                return shelf
        if not (shelves := cls.all(database, connection)):
            raise UnknownError("The archive holds no text yet.")
        names = ", ".join(sorted(shelf.name for shelf in shelves)[:_NAMED_STREAMS]) + ", …" * (
            len(shelves) > _NAMED_STREAMS
        )
        if name is not None:
            raise UnknownError(f"The archive has no such stream. It has: {names}")
        if len(shelves) > 1:
            raise UserError(f"There are several streams, so choose one: {names}")
        return shelves[0]

    @property
    def start(self) -> int:
        """Below its first key."""
        return self.number << NUMBER_BITS

    @property
    def end(self) -> int:
        return self.start + (1 << NUMBER_BITS) - 1

    def holds(self, key: ColumnElement[int]) -> ColumnElement[bool]:
        return key.between(self.start, self.end)

    def run(self, statement: sql.Executable) -> "sql.CursorResult[*tuple[Any, ...]]":
        return self.connection.execute(statement)

    def save(self) -> None:
        values = {name: getattr(self, name) for name in ("last_text", "last_event", "origin", "size")}
        fields = msgspec.json.encode(self.fields).decode()
        self.run(streams.update().where(streams.c.number == self.number).values(**values, fields=fields))
