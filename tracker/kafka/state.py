"""One share's model in its partition of the state topic: a head, a snapshot and a journal. See docs/state.md."""

import time
import unicodedata
import uuid
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import msgspec
from kafka import TopicPartition
from msgspec import Struct

from tracker.kafka.clients import Clients
from tracker.kafka.reading import records_between
from tracker.kafka.writer import Message
from tracker.storage.checkpoint import CheckpointError

FORMAT = 2
WAY_OUT = "Load a backup with `tracker state import`, or start a new model with `tracker state reset`."
# The note on the daemon's offsets. It shows that there should be a state.
OFFSET_NOTE = "tracker state"

_HEAD, _TOPIC_IDS = b"head", b"topic-ids"
_SNAPSHOT, _OTHER_SNAPSHOT, _TOMBSTONES = "snapshot", "snapshot-b", "tombstones"
_COMMAND = b"command/"


# CRC-32 of the events, and of the assignments, that were published since the snapshot.
Digest = tuple[int, int]


class Place(Struct):
    """How far a topic has been read."""

    topic_id: str = ""  # empty where it is not known
    offsets: dict[int, int] = {}


class Head(Struct, kw_only=True):
    """Ends every transaction that changes the state, and says which records make up the state."""

    format: int = FORMAT
    group: str
    shares: int  # how many models the streams are spread over
    input: str
    input_id: str = ""
    analyzer: str = ""  # the snapshot's, so that a standby can check it without loading that
    offsets: dict[int, int] = {}  # a copy of the group's, which expire
    began: dict[int, int] = {}  # where kafka.start had the group begin, if that is not at the start
    texts: Place | None = None  # in the texts topic, where the input is the analyze-workers' topic
    snapshot_chunks: int = 0  # none after a reset
    snapshot_keys: str = _SNAPSHOT  # a draft of the next one goes under the other name
    draft_chunks: int = 0  # at most; they are no part of the state
    journal_chunks: int = 0
    journal_checksum: int = 0
    tombstone_chunks: int = 0
    erased_at: int = 0  # the last tombstone's time
    digest: Digest = (0, 0)
    snapshot_at: float = 0.0  # epoch seconds
    saved_at: float = 0.0

    def record_keys(self) -> list[bytes]:
        return [*chain(*self.chunk_keys()), _TOPIC_IDS]

    def chunk_keys(self) -> list[list[bytes]]:
        counts = self.snapshot_chunks, self.journal_chunks, self.tombstone_chunks
        kinds = self.snapshot_keys, "journal", _TOMBSTONES
        return [_keys(kind, 0, count) for kind, count in zip(kinds, counts, strict=True)]

    @property
    def draft_keys(self) -> str:
        return _OTHER_SNAPSHOT if self.snapshot_keys == _SNAPSHOT else _SNAPSHOT


class Saved(NamedTuple):
    head: Head
    snapshot: bytes
    journal: bytes
    next_topic_ids: dict[str, int]  # by stream: above all that were ever published
    commands: dict[bytes, bytes]  # that operators have left behind the head, by key, in order
    tombstones: bytes = b""


class Remains(NamedTuple):
    """What can be told of a state in any condition."""

    keys: set[bytes]  # that have a value
    next_topic_ids: dict[str, int]
    head: Head | None
    tombstones: bytes = b""


class StateWriter:
    """Makes the records that move a state on. `head` is ahead of the topic until they are committed."""

    def __init__(self, topic: str, partition: int, head: Head, record_limit: int) -> None:
        self.head = head
        self._topic, self._partition, self._chunk_size = topic, partition, record_limit

    def snapshot(self, last_part: bytes) -> list[Message]:
        """The draft, if any, and this replace the snapshot, and the journal is empty. Compaction bounds the topic."""
        head = self.head
        earlier, stale = head.snapshot_chunks, _keys("journal", 0, head.journal_chunks)
        if head.draft_chunks:
            stale += _keys(head.snapshot_keys, 0, earlier)
            head.snapshot_keys, earlier = head.draft_keys, 0
        chunks = self._chunks(head.snapshot_keys, head.draft_chunks, last_part)
        head.snapshot_chunks, head.draft_chunks = head.draft_chunks + len(chunks), 0
        stale += _keys(head.snapshot_keys, head.snapshot_chunks, earlier)
        head.journal_chunks, head.journal_checksum, head.digest = 0, 0, (0, 0)
        return [*map(self.record, stale), *chunks]

    def draft(self, part: bytes) -> list[Message]:
        """They may be written in later transactions, but not before a head that counts them."""
        chunks = self._chunks(self.head.draft_keys, self.head.draft_chunks, part)
        self.head.draft_chunks += len(chunks)
        return chunks

    def without_draft(self) -> list[Message]:
        stale, self.head.draft_chunks = _keys(self.head.draft_keys, 0, self.head.draft_chunks), 0
        return list(map(self.record, stale))

    def journal(self, entry: bytes) -> list[Message]:
        chunks = self._chunks("journal", self.head.journal_chunks, entry)
        self.head.journal_chunks += len(chunks)
        self.head.journal_checksum = zlib.crc32(entry, self.head.journal_checksum)
        return chunks

    def tombstones(self, saved: bytes, erased_at: int) -> list[Message]:
        """They only grow. Written with each snapshot, they spare a reader the search."""
        chunks = self._chunks(_TOMBSTONES, 0, saved)
        self.head.tombstone_chunks, self.head.erased_at = len(chunks), erased_at
        return chunks

    def topic_ids(self, next_topic_ids: dict[str, int]) -> Message:
        return self.record(_TOPIC_IDS, msgspec.json.encode(next_topic_ids))

    def ending(self) -> Message:
        self.head.saved_at = time.time()
        return self.record(_HEAD, msgspec.json.encode(self.head))

    def record(self, key: bytes, value: bytes | None = None) -> Message:
        return Message(self._topic, key, value, self._partition)

    def _chunks(self, kind: str, first: int, data: bytes) -> list[Message]:
        parts = [data[start : start + self._chunk_size] for start in range(0, len(data), self._chunk_size)]
        return list(map(self.record, _keys(kind, first, first + len(parts)), parts))


def command_record(topic: str, partition: int, command: bytes) -> Message:
    """Whoever carries it out deletes it in that transaction, so a command that waits is always behind the head."""
    return Message(topic, b"%b%020d-%b" % (_COMMAND, time.time_ns(), uuid.uuid4().hex.encode()), command, partition)


class StateReader:
    """Reads backwards from the end, so that replaced snapshots that await compaction cost nothing."""

    def __init__(self, clients: Clients) -> None:
        self._topic = clients.config.topics.state
        self._consumer = clients.consumer(fetch_max_wait_ms=10)

    def close(self) -> None:
        self._consumer.close()

    def origin(self, partition: int) -> str:
        return f"The state in {self._topic} [{partition}]"

    def head(self, partition: int) -> Head | None:
        for values in self._backwards(partition):
            if _HEAD in values:
                return self._parse_head(partition, values)
        return None

    def has_commands(self, partition: int) -> bool:
        return bool(_commands(next((values for values in self._backwards(partition) if _HEAD in values), {})))

    def read(self, partition: int) -> Saved | None:
        """None where no state was ever saved."""
        head = None
        values: dict[bytes, bytes | None] = {}
        for values in self._backwards(partition):
            head = head or self._parse_head(partition, values)
            if head and all(key in values for key in head.record_keys()):
                break
        if not head:
            if any(values.values()):
                raise self._damaged(partition, "it has records but no head")
            return None
        parts = [values.get(key) or b"" for key in head.record_keys()]
        if not all(parts):
            raise self._damaged(partition, f"the record {head.record_keys()[parts.index(b'')].decode()} is missing")
        snapshot, journal, tombstones = (_joined(values, keys) for keys in head.chunk_keys())
        if zlib.crc32(journal) != head.journal_checksum:
            raise self._damaged(partition, "the journal's checksum does not match")
        if (next_topic_ids := _parse_topic_ids(parts[-1])) is None:
            raise self._damaged(partition, "its list of topic ids can't be read")
        return Saved(head, snapshot, journal, next_topic_ids, _commands(values), tombstones)

    def salvage(self, partition: int) -> Remains:
        keys: set[bytes] = set()
        kept: dict[bytes, bytes | None] = {}
        for record in records_between(self._consumer, *self._extent(partition)):
            (keys.add if record.value else keys.discard)(record.key)
            if record.key in (_HEAD, _TOPIC_IDS) or (record.key or b"").startswith(_TOMBSTONES.encode()):
                kept[record.key] = record.value
        try:
            head = self._parse_head(partition, kept)
        except CheckpointError:
            head = None
        tombstones = _joined(kept, _keys(_TOMBSTONES, 0, len(kept)))
        return Remains(keys, _parse_topic_ids(kept.get(_TOPIC_IDS)) or {}, head, tombstones)

    def _parse_head(self, partition: int, values: dict[bytes, bytes | None]) -> Head | None:
        if not (value := values.get(_HEAD)):
            return None
        try:
            if (version := msgspec.json.decode(value)["format"]) > FORMAT:
                raise CheckpointError(
                    f"{self.origin(partition)} has format {version}, from a newer version; this one reads "
                    f"format {FORMAT}. Upgrade topic-tracker, or start a new model with `tracker state reset`."
                )
            return msgspec.json.decode(value, type=Head)
        except (msgspec.DecodeError, UnicodeError, KeyError, TypeError):
            raise self._damaged(partition, "its head can't be read") from None

    def _damaged(self, partition: int, cause: str) -> CheckpointError:
        return CheckpointError(f"{self.origin(partition)} is damaged: {cause}. {WAY_OUT}")

    def _backwards(self, number: int) -> Iterator[dict[bytes, bytes | None]]:
        """Each key's last value, in an ever longer tail of the partition."""
        partition, first, end = self._extent(number)
        values: dict[bytes, bytes | None] = {}
        step = 4
        while end > first:
            start = max(first, end - step)
            records = records_between(self._consumer, partition, start, end)
            values = {record.key: record.value for record in records} | values
            yield values
            end, step = start, step + step // 2

    def _extent(self, number: int) -> tuple[TopicPartition, int, int]:
        partition = TopicPartition(self._topic, number)
        self._consumer.assign([partition])
        first = self._consumer.beginning_offsets([partition])[partition]
        return partition, first, self._consumer.end_offsets([partition])[partition]


def _commands(values: dict[bytes, bytes | None]) -> dict[bytes, bytes]:
    return dict(sorted((key, value) for key, value in values.items() if value and key and key.startswith(_COMMAND)))


def _joined(values: dict[bytes, bytes | None], keys: list[bytes]) -> bytes:
    return b"".join(values.get(key) or b"" for key in keys)


def _keys(kind: str, start: int, end: int) -> list[bytes]:
    return [f"{kind}/{index}".encode() for index in range(start, end)]


def _parse_topic_ids(value: bytes | None) -> dict[str, int] | None:
    try:
        written = msgspec.json.decode(value or b"", type=dict[str, int])
    except (msgspec.DecodeError, UnicodeError):
        return None
    # Format 1 kept a stream's name as it was written. Of two spellings, the higher id counts.
    return {unicodedata.normalize("NFC", name): written[name] for name in sorted(written, key=written.__getitem__)}
