"""The journal: what a model was given since its snapshot, and a digest of what it answered.

An erasure is never in it: a snapshot follows that at once, and the journal's texts go.
"""

import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from operator import attrgetter

import msgspec
import zstandard
from msgspec import Struct

from tracker import commands
from tracker.api import Tracker
from tracker.errors import UserError
from tracker.kafka.state import Digest
from tracker.records import Text, Update

_REPLAY_BYTES = 8 << 20  # of texts that a restore feeds at once

_encoder = msgspec.json.Encoder()
# What gives an id its meaning. Naming the fields keeps the digest the same when a message gains one.
_OF_EVENT = attrgetter("data.stream", "data.topic", "type", "data.position", "data.into")
_OF_ASSIGNMENT = attrgetter("stream", "id", "status", "topic")


class Texts(Struct, tag="texts"):
    """With those whose stream has no place: they too make other streams idle."""

    texts: list[Text]


class Arrears(Struct, tag="arrears"):
    """Texts that came while the snapshot was taken, for the streams that it had copied by then."""

    texts: list[Text]


class DropStream(Struct, tag="drop-stream"):
    stream: str


class Given(Struct, tag="given", omit_defaults=True):
    """A user's command."""

    command: commands.Command
    phrases: dict[str, bytes] = {}  # the meanings that a watch needs


Command = DropStream  # what an operator can leave in the state topic
Input = Texts | Arrears | Given | Command


def apply(tracker: Tracker, given: Input) -> Update:
    match given:
        case Texts(texts):
            return tracker.feed_decoded(texts, refuse=lambda *_: None)
        case Arrears(texts):
            return tracker.catch_up(texts)
        case Given(command, phrases):
            tracker.embedder.recall(phrases)
            with suppress(UserError):  # a model that has diverged lacks the topics that were born since the snapshot
                return tracker.apply(command)
            return Update([], [])
        case DropStream(stream):
            return tracker.drop_stream(stream) if stream in tracker.streams else Update([], [])


def digest(update: Update, so_far: Digest) -> Digest:
    """It is the same however the texts were batched."""
    events = _encoder.encode_lines(map(_OF_EVENT, update.events))
    assignments = _encoder.encode_lines(map(_OF_ASSIGNMENT, update.assignments))
    return zlib.crc32(events, so_far[0]), zlib.crc32(assignments, so_far[1])


def entry(given: Input) -> tuple[bytes, int]:
    """One line in one Zstandard frame, and its unpacked size."""
    line = _encoder.encode_lines([given])
    return zstandard.compress(line, 1), len(line)


class Unwritten:
    """The start of a journal."""

    def __init__(self) -> None:
        self.entries: list[bytes] = []
        self.digest: Digest = (0, 0)
        self.size, self.seconds = 0, 0.0  # unpacked, and to replay

    def add(self, given: Input, update: Update, seconds: float) -> None:
        packed, size = entry(given)
        self.entries.append(packed)
        self.digest, self.size, self.seconds = digest(update, self.digest), self.size + size, self.seconds + seconds


def inputs(journal: bytes, state_format: int) -> Iterator[tuple[Input, int]]:
    """Each with its unpacked size. Runs of texts come in large batches, and never all at once."""
    decode = _bare_text if state_format == 1 else msgspec.json.Decoder(Input).decode
    run: Texts | Arrears | None = None
    size = 0
    for line in BufferedReader(zstandard.ZstdDecompressor().stream_reader(journal, read_across_frames=True)):
        given = decode(line)
        if run and (size > _REPLAY_BYTES or type(given) is not type(run)):
            yield run, size
            run, size = None, 0
        if isinstance(given, Texts | Arrears):
            run = run or type(given)([])
            run.texts += given.texts
            size += len(line)
        else:
            yield given, len(line)
    if run:
        yield run, size


def _bare_text(line: bytes) -> Input:
    """Format 1 had one text on each line, and kept a stream's name as it was written."""
    text = msgspec.json.decode(line, type=Text)
    text.stream = unicodedata.normalize("NFC", text.stream)
    return Texts([text])
