"""The journal: which texts a model was fed since its snapshot, and a digest of what it answered."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
import zstandard
from msgspec import Struct

from tracker.api import Tracker
from tracker.config import Config
from tracker.errors import RecordError
from tracker.files.checkpoint import Checkpoint, CheckpointError
from tracker.kafka.state import WAY_OUT, Saved
from tracker.records import Event, Text, Update

log = logging.getLogger(__name__)

_encoder = msgspec.json.Encoder()


class Published(NamedTuple):
    """An update as subscribers get it, one record a line."""

    events: bytes
    assignments: bytes

    @classmethod
    def of(cls, update: Update) -> "Published":
        return cls(_encoder.encode_lines(update.events), _encoder.encode_lines(update.assignments))

    @property
    def digest(self) -> int:
        return zlib.crc32(self.assignments, zlib.crc32(self.events))


class _Entry(Struct):
    texts: list[Text]
    digest: int


class Rebuilt(NamedTuple):
    tracker: Tracker
    texts: int  # in the journal
    diverged: bool
    unannounced: list[Event]  # of the topics that a diverged model has in place of the published ones


def journal_entry(texts: Sequence[Text], published: Published) -> bytes:
    return zstandard.compress(_encoder.encode_lines([_Entry(list(texts), published.digest)]), 1)


def rebuild(saved: Saved, config: Config, origin: str, analyzer: str | None = None) -> Rebuilt:
    """The model as of the last commit, under its saved settings. With `analyzer`, refuse one made by another."""

    def from_snapshot() -> Tracker:
        try:
            checkpoint = Checkpoint.from_bytes(saved.snapshot, origin)
            if analyzer is not None:
                checkpoint.require_same_words(config.text, analyzer)
            return Tracker.from_checkpoint(checkpoint, config)
        except CheckpointError as error:
            raise CheckpointError(f"{error}\n{WAY_OUT}") from None

    tracker, texts = from_snapshot(), 0
    for entry in _entries(saved.journal):
        texts += len(entry.texts)
        if Published.of(tracker.feed(entry.texts)).digest != entry.digest:
            break
    else:
        return Rebuilt(tracker, texts, False, [])

    log.error(
        "MODEL DIVERGED: this version rebuilds another model from the journal than the one that was published. "
        "It goes on with that model. Topics born since the last snapshot get new ids, and are announced again"
    )
    # Once more, so that no rebuilt topic takes an id that subscribers know as another.
    tracker = from_snapshot()
    reserve_topic_ids(tracker, saved.next_topic_ids)
    journalled = [text for entry in _entries(saved.journal) for text in entry.texts]
    events = tracker.feed(journalled).events
    unannounced = [event for event in events if event.data.topic >= saved.next_topic_ids.get(event.data.stream, 0)]
    return Rebuilt(tracker, len(journalled), True, unannounced)


def reserve_topic_ids(tracker: Tracker, next_topic_ids: dict[str, int]) -> None:
    for name, next_id in next_topic_ids.items():
        with suppress(RecordError):  # past the limit, the stream gets no topics at all
            tracker.admit(name)
            tracker.streams[name].next_topic_id = max(tracker.streams[name].next_topic_id, next_id)


def _entries(journal: bytes) -> Iterator[_Entry]:
    lines = zstandard.ZstdDecompressor().stream_reader(journal, read_across_frames=True).readall()
    return map(msgspec.json.Decoder(_Entry).decode, lines.splitlines())
