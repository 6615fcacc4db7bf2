"""What is remembered of each erasure, so that reading Kafka again brings nothing back."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import msgspec
import zstandard
from msgspec import Struct

from tracker.archive.messages import Erasure
from tracker.commands import Erase, author_key
from tracker.kafka.offsets import is_another_topic
from tracker.kafka.reading import KafkaRecord
from tracker.kafka.state import WAY_OUT, Head
from tracker.records import Event, Text
from tracker.storage.checkpoint import CheckpointError
from tracker.topics.curation.scrubbing import Erased, scrubbed

_COMMAND_KEYS = 10_000


class Tombstone(Struct, frozen=True):
    at: int  # epoch milliseconds, rising
    stream: str | None
    ids: frozenset[str]  # also those that were found by their author
    authors: frozenset[str]  # hashes, as in the daemon's texts
    keywords: frozenset[str]  # hashes
    input: str
    input_id: str
    offsets: dict[int, int]  # how far the input had been read

    def erasure(self) -> Erasure:
        return Erasure(self.stream, sorted(self.ids), sorted(self.authors), _Hashed(self.keywords), True)

    def came_after(self, record: KafkaRecord, topic_id: str) -> bool:
        if record.topic != self.input or is_another_topic(self.input_id, topic_id):
            return bool(record.timestamp <= self.at)
        return bool(record.offset < self.offsets.get(record.partition, 0))


class _Hashed(Struct):
    hashes: frozenset[str]

    def __contains__(self, keyword: object) -> bool:
        return bool(self.hashes) and _hash(str(keyword)) in self.hashes


class Tombstones:
    """It is replaced, never changed, so that other threads may read it."""

    def __init__(self, listed: Iterable[Tombstone] = ()) -> None:
        self.listed = sorted(listed, key=lambda each: each.at)
        self._by_id: dict[str, list[Tombstone]] = defaultdict(list)
        self._by_author: dict[str | None, list[Tombstone]] = defaultdict(list)
        self._by_keyword: dict[str, list[Tombstone]] = defaultdict(list)
        self._last_of_author = {each.stream: each.at for each in self.listed if each.authors}
        for each in self.listed:
            for id in each.ids:
                self._by_id[id].append(each)
            for author in each.authors:
                self._by_author[author].append(each)
            for keyword in each.keywords:
                self._by_keyword[keyword].append(each)

    @classmethod
    def from_bytes(cls, *saved: bytes) -> "Tombstones":
        try:
            lists = [msgspec.json.decode(zstandard.decompress(each), type=list[Tombstone]) for each in saved if each]
        except (msgspec.DecodeError, zstandard.ZstdError):
            raise CheckpointError(f"The state's list of erasures can't be read. {WAY_OUT}") from None
        return cls({(each.at, *each.offsets): each for listed in lists for each in listed}.values())

    def to_bytes(self) -> bytes:
        return zstandard.compress(msgspec.json.encode(self.listed), 1) if self.listed else b""

    @property
    def last_at(self) -> int:
        return self.listed[-1].at if self.listed else 0

    def after(self, command: Erase, erased: Sequence[Erased], head: Head) -> "Tombstones":
        """With one for an erasure that has just been made."""
        at, authors = max(int(time.time() * 1000), self.last_at + 1), frozenset(map(author_key, command.authors))
        place = head.input, head.input_id, dict(head.offsets)
        new = [Tombstone(at, command.stream, frozenset(command.ids), authors, frozenset(), *place)]
        for each in erased:  # an id that was found by its author may be another's in another stream
            keywords = frozenset(map(_hash, each.keywords))
            new.append(Tombstone(at + len(new), each.stream, frozenset(each.ids), authors, keywords, *place))
        return Tombstones(self.listed + (new[1:] if erased and command.stream else new))

    def commands_since(self, at: int, stream: str) -> Iterator[Erase]:
        """For a model that was saved at that time, and so may still hold the texts."""
        later = [each for each in self.listed if each.at > at and each.stream in (None, stream)]
        ids, authors = (sorted({key for each in later for key in getattr(each, name)}) for name in ("ids", "authors"))
        for start in range(0, max(len(ids), len(authors)), _COMMAND_KEYS):
            yield Erase(ids[start : start + _COMMAND_KEYS], authors[start : start + _COMMAND_KEYS], stream=stream)

    def may_have_author_in(self, event: Event, record: KafkaRecord) -> bool:
        """An event names no authors, so only the input can tell."""
        return any(record.timestamp <= self._last_of_author.get(stream, -1) for stream in (None, event.data.stream))

    def covers(self, text: Text, record: KafkaRecord, topic_id: str) -> bool:
        """A later text with the same id or author is a new one."""
        if text.id not in self._by_id and text.author not in self._by_author:
            return False
        named = *self._by_id.get(text.id, ()), *self._by_author.get(text.author, ())
        return any(each.stream in (None, text.stream) and each.came_after(record, topic_id) for each in named)

    def scrub(self, event: Event, record: KafkaRecord) -> Event:
        def is_in(index: dict[str, list[Tombstone]], key: str) -> bool:
            named = index.get(key, ())
            return any(each.stream in (None, event.data.stream) and record.timestamp <= each.at for each in named)

        if record.timestamp > self.last_at:
            return event
        return scrubbed(event, lambda id: is_in(self._by_id, id), lambda word: is_in(self._by_keyword, _hash(word)))


def _hash(keyword: str) -> str:
    return blake2b(keyword.encode(), digest_size=6).hexdigest()
