"""The texts' meanings, and searching by them. A search reads all that are in its range, at 384 bytes each."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sql
from sqlalchemy import Connection

from tracker.archive.databases import Database
from tracker.archive.schema import meanings, settings
from tracker.archive.shelves import Shelf
from tracker.config import Config
from tracker.config.text import TextConfig
from tracker.errors import UserError
from tracker.records import Text
from tracker.sentences.embedder import Embedder
from tracker.sentences.nearness import Nearness, near

_ROW_BYTES = 420
_SAMPLE = 4096  # texts that give the stream's centre
_RUN = 8192  # keys that are read at once
_KEPT_SECONDS = 60  # a search's hits serve its later pages


class Maker(NamedTuple):
    """The sentence model of the stored meanings. Its fields are rows of `settings`."""

    sentence_model: str = ""
    fingerprint: str = ""

    @classmethod
    def stored(cls, connection: Connection) -> "Maker":
        rows = connection.execute(settings.select().where(settings.c.name.in_(cls._fields)))
        return cls(**{row.name: row.value for row in rows})


class MeaningKeeper:
    """With `text.examples: ids` it keeps none, since much of a text can be told from its meaning."""

    def __init__(self, config: TextConfig) -> None:
        self._name = config.sentence_model if config.examples != "ids" else None
        self._embedder = Embedder(Config(text=config))

    def of(self, texts: Sequence[Text]) -> list[bytes]:
        """One for each, or none. Those that the tracker has just read have theirs, or the model remembers them."""
        if not self._name:
            return []
        self._embedder.fill(texts)
        return [text.meaning or b"" for text in texts]

    def note_maker(self, database: Database, connection: Connection) -> None:
        """Before texts are stored. The meanings of another sentence model go: they can't be compared with the new."""
        maker, stored = Maker(), Maker.stored(connection)
        if self._name:
            maker = Maker(self._name, self._embedder.source.fingerprint)
        if maker.fingerprint != stored.fingerprint:
            for shelf in Shelf.all(database, connection):
                delete(shelf)
                shelf.save()
        if maker != stored:
            connection.execute(database.upsert(settings, list(maker._asdict().items())))


def add(shelf: Shelf, rows: Sequence[tuple[int, bytes]]) -> None:
    if rows:
        shelf.connection.execute(meanings.insert(), [{"key": key, "meaning": meaning} for key, meaning in rows])
        shelf.size += _ROW_BYTES * len(rows)


def delete(shelf: Shelf, keys: Sequence[int] | None = None) -> None:
    """Without keys, all of the stream's."""
    chosen = shelf.holds(meanings.c.key) if keys is None else shelf.database.among(meanings.c.key, keys)
    shelf.size -= _ROW_BYTES * shelf.run(meanings.delete().where(chosen)).rowcount


@dataclass
class _Progress:
    nearness: Nearness | None = None
    hits: dict[int, dict[int, float]] = field(default_factory=dict)  # by the first key of a run that is complete


@lru_cache(16)
def _progress(*_search: object) -> _Progress:
    return _Progress()


@lru_cache(1)
def _embedder(maker: Maker) -> Embedder:
    return Embedder(Config(text=TextConfig(sentence_model=maker.sentence_model)), maker.fingerprint)


def cosines_by_key(shelf: Shelf, about: str, low: int, high: int) -> dict[int, float]:
    """Of the texts that mean something like `about`: those between two keys, and perhaps some beside them."""
    maker = Maker.stored(shelf.connection)
    oldest = shelf.run(sql.select(sql.func.min(meanings.c.key)).where(shelf.holds(meanings.c.key))).scalar()
    if oldest is None:
        raise UserError(
            "The archive has no meanings to search. It keeps them for the texts that are read with "
            "text.sentence_model, unless text.examples is ids."
        )
    progress = _progress(shelf.database, shelf.number, maker, about, time.monotonic() // _KEPT_SECONDS)
    if not progress.nearness:
        nearness = _embedder(maker).nearness([about])
        assert nearness
        spread = range(oldest, shelf.last_text + 1, 1 + (shelf.last_text - oldest) // _SAMPLE)
        near([nearness], _read(shelf, shelf.database.among(meanings.c.key, list(spread)))[1])
        progress.nearness = nearness
    found: dict[int, float] = {}
    for first in range(max(low, oldest) // _RUN * _RUN, min(high, shelf.last_text) + 1, _RUN):
        if (hits := progress.hits.get(first)) is None:
            keys, stored = _read(shelf, meanings.c.key.between(first, first + _RUN - 1))
            hits = {keys[row]: cosine for row, cosine in progress.nearness.hits(stored).items()}
            if first + _RUN <= shelf.last_text:
                progress.hits[first] = hits
        found |= hits
    return found


def _read(shelf: Shelf, condition: sql.ColumnElement[bool]) -> tuple[list[int], list[bytes]]:
    rows = shelf.run(meanings.select().where(condition).order_by(meanings.c.key)).all()
    return [row[0] for row in rows], [row[1] for row in rows]
