"""The saved form of a model, the same in a file and in the state topic."""

import hashlib
import math
import struct
from io import BytesIO
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import zstandard
from msgspec import Struct
from numpy.typing import NDArray

from tracker.config.loading import Config, from_saved, to_plain
from tracker.config.model import ModelConfig
from tracker.config.text import TextConfig
from tracker.config.watches import WatchConfig
from tracker.errors import UserError
from tracker.sentences.source import Source, refusal
from tracker.storage.atomic import replacing
from tracker.text.versions import scheme_of
from tracker.topics.roster import Roster

FORMAT = 2
FILE_NAME = "checkpoint.bin"  # in a replay's output folder
_MAGIC = b"TOPICTRK"
_HEADER = struct.Struct("<8sIQ32s")  # magic, format, the body's length and its SHA-256
_MANIFEST_LENGTH = struct.Struct("<Q")
_FREE_TEXT_SETTINGS = ("ignore", "examples", "example_length", "sentence_model")  # they give no word another id

Streams = dict[str, dict[str, NDArray[Any]]]


class CheckpointError(UserError):
    """A saved model that can't be used."""


class _Column(Struct):
    name: str
    type: str
    shape: tuple[int, ...]  # of one row
    rows: list[int]  # for each stream


class _Manifest(Struct):
    model: dict[str, Any]
    text: dict[str, Any]
    analyzer: str
    extras: dict[str, Any]
    roster: Roster = msgspec.field(default_factory=Roster)
    streams: list[str] = []
    columns: list[_Column] = []
    watches: dict[str, str | WatchConfig] = {}
    phrases: dict[str, bytes] = {}


class Checkpoint(Struct, frozen=True):
    """The streams' columns, with the settings and the analyser that made them. All streams have the same columns."""

    model: ModelConfig
    text: TextConfig
    analyzer: str
    streams: Streams
    roster: Roster
    extras: dict[str, Any] = {}  # JSON of the writer's own, such as the number of records read
    watches: dict[str, str | WatchConfig] = {}  # those of the settings
    phrases: dict[str, bytes] = {}  # the meanings that those watches need

    def saved_config(self, config: Config) -> Config:
        """`config` with the settings of model, text, vectors and watches that the columns were made under."""
        replace, length = msgspec.structs.replace, Source.named_in(self.analyzer).vector_length
        reading = replace(config.input, vector_length=length) if length else config.input
        return replace(config, model=self.model, text=self.text, input=reading, watches=self.watches)

    def require_same_words(self, text: TextConfig, analyzer: str) -> None:
        require_same_words(self.text, self.analyzer, text, analyzer)

    def to_bytes(self, threads: int = 0) -> bytes:
        """Built in place, so that a large state needs little more memory. `threads` compress it, and do need more."""
        streams = list(self.streams.values())
        parts = {name: [stream[name] for stream in streams] for name in (streams[0] if streams else ())}
        columns = [
            _Column(name, _plain(each[0].dtype).str, each[0].shape[1:], list(map(len, each)))
            for name, each in parts.items()
        ]
        settings = to_plain(self.model), to_plain(self.text), self.analyzer
        manifest = msgspec.json.encode(
            _Manifest(*settings, self.extras, self.roster, list(self.streams), columns, self.watches, self.phrases)
        )
        data = BytesIO()
        data.seek(_HEADER.size)
        with zstandard.ZstdCompressor(level=1, threads=threads).stream_writer(data, closefd=False) as compressed:
            compressed.write(_MANIFEST_LENGTH.pack(len(manifest)) + manifest)
            for each in parts.values():
                compressed.write(np.concatenate(each, dtype=each[0].dtype).ravel().view(np.uint8).data)
        with data.getbuffer() as whole, whole[_HEADER.size :] as body:
            _HEADER.pack_into(whole, 0, _MAGIC, FORMAT, len(body), hashlib.sha256(body).digest())
        return data.getvalue()

    @classmethod
    def from_parts(cls, data: bytes, origin: str) -> Self:
        """Of checkpoints that follow one another, each with other streams. The last has all else."""
        streams: Streams = {}
        rest = memoryview(data)
        while True:
            end = _HEADER.size + (_HEADER.unpack_from(rest)[2] if len(rest) >= _HEADER.size else 0)
            part, rest = cls.from_bytes(rest[:end], origin), rest[end:]
            streams |= part.streams
            if not rest:
                return msgspec.structs.replace(part, streams=streams)

    @classmethod
    def from_bytes(cls, data: bytes | memoryview, origin: str = "The checkpoint") -> Self:
        """`origin` opens the sentence of a refusal."""
        version, body = _checked_body(data, origin)
        reader = zstandard.ZstdDecompressor().stream_reader(body)

        def read_array(element: np.dtype[Any], shape: tuple[int, ...]) -> NDArray[Any]:
            memory = np.empty(element.itemsize * math.prod(shape), np.uint8)
            if len(memory) and reader.readinto(memory.data) < len(memory):
                raise ValueError("an array is short")
            return memory.view(element).reshape(shape)

        try:
            (length,) = _MANIFEST_LENGTH.unpack(reader.read(_MANIFEST_LENGTH.size))
            manifest = msgspec.json.decode(written := reader.read(length), type=_Manifest)
            model, text = from_saved(manifest.model, ModelConfig), from_saved(manifest.text, TextConfig)
            streams: Streams = {name: {} for name in manifest.streams}
            for column in manifest.columns:
                whole = read_array(_plain(np.dtype(column.type)), (sum(column.rows), *column.shape))
                spans = pairwise(accumulate(column.rows, initial=0))
                for columns, (start, end) in zip(streams.values(), spans, strict=True):
                    columns[column.name] = whole[start:end]
            if version == 1:
                from tracker.storage.format1 import migrated

                streams, manifest.roster = migrated(written, read_array, model, text)
        except (UserError, ValueError, TypeError, LookupError, struct.error, zstandard.ZstdError) as error:
            raise CheckpointError(
                f"{origin} holds what this version can't read ({error}). "
                "Run the version that made it, or start a new model."
            ) from None
        rest = manifest.roster, manifest.extras, manifest.watches, manifest.phrases
        return cls(model, text, manifest.analyzer, streams, *rest)

    def save(self, path: Path) -> None:
        """Replace the file in one step, so that a crash leaves the old checkpoint or the new one."""
        with replacing(path) as file:
            file.write(self.to_bytes())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.from_bytes(path.read_bytes(), str(path))
        except OSError as error:
            raise CheckpointError(f"Can't read the checkpoint {path}: {error.strerror}") from None


def require_same_words(saved_text: TextConfig, saved_analyzer: str, text: TextConfig, analyzer: str) -> None:
    """Refuse an analyser that would give the model's words other ids, or its texts other meanings."""
    saved_source, source = Source.named_in(saved_analyzer), Source.named_in(analyzer)
    if not source.agrees_with(saved_source):
        raise CheckpointError(refusal(saved_source, saved_text.sentence_model, source, text.sentence_model))
    if scheme_of(analyzer) == scheme_of(saved_analyzer):
        return
    saved, wanted = to_plain(saved_text), to_plain(text)
    changed = [key for key in saved if key not in _FREE_TEXT_SETTINGS and saved[key] != wanted[key]]
    if changes := [f"text.{key} was {saved[key]!r}, not {wanted[key]!r}" for key in changed]:
        raise CheckpointError(
            f"The saved model was made with other text settings: {'; '.join(changes)}. "
            "Go back to those settings, or start a new model."
        )
    raise CheckpointError(
        f"The saved model was made by text analyser {scheme_of(saved_analyzer)}, and this is {scheme_of(analyzer)}. "
        "Run the version that made it, or start a new model."
    )


def _checked_body(data: bytes | memoryview, origin: str) -> tuple[int, memoryview]:
    """With its format."""
    way_out = "Use an earlier copy, or start a new model."
    if not _MAGIC.startswith(data[: len(_MAGIC)]):
        raise CheckpointError(f"{origin} is not a tracker checkpoint, or its start is damaged. {way_out}")
    if len(data) < _HEADER.size:
        raise CheckpointError(f"{origin} is truncated: it has only {len(data)} bytes. {way_out}")
    _, version, length, checksum = _HEADER.unpack_from(data)
    if version > FORMAT:
        raise CheckpointError(
            f"{origin} has format {version}, from a newer version; this one reads format {FORMAT}. "
            "Upgrade topic-tracker, or start a new model."
        )
    body = memoryview(data)[_HEADER.size :]
    if len(body) < length:
        raise CheckpointError(f"{origin} is truncated: {length - len(body):,} bytes are missing. {way_out}")
    if version < 1 or len(body) != length or hashlib.sha256(body).digest() != checksum:
        raise CheckpointError(f"{origin} is damaged: its checksum does not match. {way_out}")
    return version, body


def _plain(element: np.dtype[Any]) -> np.dtype[Any]:
    if element.kind not in "biuf":
        raise TypeError(f"a column holds numbers, not {element}")
    return element
