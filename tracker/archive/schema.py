"""The archive's tables.

A stream's texts are numbered as they came, and a row's key is the stream's number above that number. So a stream, or
a period of it, is a range of keys, and a page is read in the table's own order.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text, true

FORMAT = 1
NUMBER_BITS = 40
SPAN_BITS = 10

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)

metadata = MetaData()


def _key(name: str = "key") -> Column[Any]:
    # SQLite orders a table by its key only if that is declared INTEGER.
    return Column(name, BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False)


settings = Table("archive_settings", metadata, Column("name", Text, primary_key=True), Column("value", Text))
marks = Table("archive_marks", metadata, Column("name", Text, primary_key=True), Column("value", BigInteger))

streams = Table(
    "archive_streams",
    metadata,
    _key("number"),
    Column("name", Text, unique=True),
    Column("last_text", BigInteger),  # its key
    Column("last_event", BigInteger),
    Column("origin", BigInteger),  # the key of position 0. It moves on when the stream's model starts anew
    Column("size", BigInteger),  # an estimate, in bytes
    Column("fields", Text),  # the kept ones' names, as JSON
)

texts = Table(
    "archive_texts",
    metadata,
    _key(),
    Column("id", Text),
    Column("time", BigInteger),  # in epoch microseconds
    Column("topic", BigInteger),  # as last assigned
    Column("author", BigInteger),  # a hash
    Column("archived", BigInteger),  # in epoch seconds
    Column("fields", Text),
    Column("text", Text),
    Index("archive_texts_by_id", "id", postgresql_using="hash"),  # an id may be too long for PostgreSQL's trees
)
Index("archive_texts_by_topic", texts.c.topic).ddl_if(dialect="sqlite")  # whose indexes end in the key anyway
Index("archive_texts_by_topic_and_key", texts.c.topic, texts.c.key).ddl_if(dialect="postgresql")

meanings = Table("archive_meanings", metadata, _key(), Column("meaning", LargeBinary))  # with a sentence model

# The times in each run of keys, which turn a period into a range of keys. Texts come roughly in time order.
spans = Table("archive_spans", metadata, _key("span"), Column("earliest", BigInteger), Column("latest", BigInteger))

topics = Table(
    "archive_topics",
    metadata,
    Column("stream", BigInteger, primary_key=True),
    Column("id", BigInteger, primary_key=True),
    Column("final", BigInteger),  # the topic that has its texts now: itself, unless it has merged
    Column("theme", BigInteger),
    Column("facts", Text),  # `catalogue.Facts`
    Index("archive_topics_by_final", "stream", "final"),
    Index("archive_topics_by_theme", "stream", "theme"),
)

events = Table(
    "archive_events",
    metadata,
    _key(),
    Column("id", Text),
    Column("kind", Text),
    Column("topic", BigInteger),
    Column("time", BigInteger),
    Column("last_text", BigInteger),  # the key of the text that had been read last
    Column("is_alarm", Boolean),
    Column("body", Text),
    Index("archive_events_by_id", "id"),
    Index("archive_events_by_text", "last_text"),
)
Index("archive_alarms", events.c.topic, sqlite_where=events.c.is_alarm == true(), postgresql_where=events.c.is_alarm)


def as_microseconds(time: datetime | None) -> int | None:
    return None if time is None else (time - _EPOCH) // _MICROSECOND


def as_time(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else _EPOCH + microseconds * _MICROSECOND


def storable(value: str) -> str:
    """PostgreSQL can't hold the character 0, and SQLite's JSON ends a string there."""
    return value.replace("\0", "\ufffd")
