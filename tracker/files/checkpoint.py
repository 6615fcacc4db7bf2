"""The saved form of a model, the same in a file and in the state topic. docs/state.md describes the format."""

import hashlib
import struct
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import zstandard
from msgspec import Struct
from numpy.typing import NDArray

from tracker.config.loading import Config, from_plain, to_plain
from tracker.config.model import ModelConfig
from tracker.config.text import TextConfig
from tracker.errors import UserError
from tracker.files.atomic import replacing

FORMAT = 1
FILE_NAME = "checkpoint.bin"  # in a replay's output folder
_MAGIC = b"TOPICTRK"
_HEADER = struct.Struct("<8sIQ32s")  # magic, format, the body's length and its SHA-256
_MANIFEST_LENGTH = struct.Struct("<Q")
_FREE_TEXT_SETTINGS = ("ignore", "examples", "example_length")  # they give no word another id


class CheckpointError(UserError):
    """A saved model that can't be used."""


class _Manifest(Struct):
    model: dict[str, Any]
    text: dict[str, Any]
    analyzer: str
    extras: dict[str, Any]
    arrays: list[tuple[str, Any, tuple[int, ...]]]  # name, element type, shape


class Checkpoint(Struct, frozen=True):
    """A model's arrays, with the settings and the analyser that made them."""

    model: ModelConfig
    text: TextConfig
    analyzer: str
    arrays: dict[str, NDArray[Any]]
    extras: dict[str, Any] = {}  # JSON of the writer's own, such as the number of records read

    def saved_config(self, config: Config) -> Config:
        """`config` with the model and text settings that the arrays were made under."""
        return msgspec.structs.replace(config, model=self.model, text=self.text)

    def require_same_words(self, text: TextConfig, analyzer: str) -> None:
        require_same_words(self.text, self.analyzer, text, analyzer)

    def to_bytes(self, threads: int = 0) -> bytes:
        """Built in place, so that a large state needs little more memory. `threads` compress it, and do need more."""
        layouts = [(name, _describe(array.dtype), array.shape) for name, array in self.arrays.items()]
        manifest = msgspec.json.encode(
            _Manifest(to_plain(self.model), to_plain(self.text), self.analyzer, self.extras, layouts)
        )
        parts = chain([_MANIFEST_LENGTH.pack(len(manifest)), manifest], map(_memory, self.arrays.values()))
        data = BytesIO()
        data.seek(_HEADER.size)
        with zstandard.ZstdCompressor(level=1, threads=threads).stream_writer(data, closefd=False) as compressed:
            for part in parts:
                compressed.write(part)
        with data.getbuffer() as whole, whole[_HEADER.size :] as body:
            _HEADER.pack_into(whole, 0, _MAGIC, FORMAT, len(body), hashlib.sha256(body).digest())
        return data.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, origin: str = "The checkpoint") -> Self:
        """`origin` opens the sentence of a refusal."""
        reader = zstandard.ZstdDecompressor().stream_reader(_checked_body(data, origin))
        try:
            (length,) = _MANIFEST_LENGTH.unpack(reader.read(_MANIFEST_LENGTH.size))
            manifest = msgspec.json.decode(reader.read(length), type=_Manifest)
            arrays = {}
            for name, description, shape in manifest.arrays:
                arrays[name] = np.empty(shape, _element_type(description))
                if arrays[name].nbytes and reader.readinto(_memory(arrays[name])) < arrays[name].nbytes:
                    raise ValueError(f"the array {name} is short")
            model, text = from_plain(manifest.model, ModelConfig), from_plain(manifest.text, TextConfig)
        except (UserError, ValueError, TypeError, struct.error, zstandard.ZstdError, msgspec.DecodeError) as error:
            raise CheckpointError(
                f"{origin} holds what this version can't read ({error}). "
                "Run the version that made it, or start a new model."
            ) from None
        return cls(model, text, manifest.analyzer, arrays, manifest.extras)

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
    """Refuse an analyser that would give the model's words other ids."""
    if analyzer == saved_analyzer:
        return
    saved, wanted = to_plain(saved_text), to_plain(text)
    changed = [key for key in saved if key not in _FREE_TEXT_SETTINGS and saved[key] != wanted[key]]
    if changes := [f"text.{key} was {saved[key]!r}, not {wanted[key]!r}" for key in changed]:
        raise CheckpointError(
            f"The saved model was made with other text settings: {'; '.join(changes)}. "
            "Go back to those settings, or start a new model."
        )
    raise CheckpointError(
        f"The saved model was made by text analyser {saved_analyzer}, and this is {analyzer}. "
        "Run the version that made it, or start a new model."
    )


def _checked_body(data: bytes, origin: str) -> memoryview:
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
    if version != FORMAT or len(body) != length or hashlib.sha256(body).digest() != checksum:
        raise CheckpointError(f"{origin} is damaged: its checksum does not match. {way_out}")
    return body


def _memory(array: NDArray[Any]) -> Any:
    """The bytes of an array, not copied if they lie in order."""
    return array.ravel().view(np.uint8).data


def _describe(element: np.dtype[Any]) -> Any:
    """An element type as JSON. NumPy's own description forgets alignment, which compiled code is typed by."""
    if element.subdtype:
        return [_describe(element.base), element.shape]
    if element.names is None or element.fields is None:
        if element.hasobject:
            raise TypeError("a checkpoint holds no Python objects")
        return element.str
    return {
        "names": element.names,
        "formats": [_describe(element.fields[name][0]) for name in element.names],
        "offsets": [element.fields[name][1] for name in element.names],
        "itemsize": element.itemsize,
        "aligned": element.isalignedstruct,
    }


def _element_type(description: Any) -> np.dtype[Any]:
    if isinstance(description, list):
        base, shape = description
        description = _element_type(base), tuple(shape)
    elif isinstance(description, dict):
        description = description | {"formats": [_element_type(each) for each in description["formats"]]}
    element: np.dtype[Any] = np.dtype(description)
    return element
