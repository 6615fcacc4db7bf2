"""A meaning: the direction of a vector of any length, as a fixed number of signed bytes."""

import re
from functools import cache
from hashlib import shake_128

import msgspec
import numpy as np
from numpy.typing import NDArray

from tracker.errors import RecordError
from tracker.records import Text

MEANING_SIZE = 384
NO_MEANING = bytes(MEANING_SIZE)

_WRITTEN_NUMBER = re.compile(r"[^][(){},;\s]+")


def meaning_of(vector: object, length: int) -> bytes | None:
    """A record's own vector: a list, an array, or a table's cell such as `[0.1, -0.2]`. Raises `RecordError`."""
    if vector is None or (isinstance(vector, str) and not vector.strip()):
        return None
    try:
        if isinstance(vector, str):
            vector = [float(number) for number in _WRITTEN_NUMBER.findall(vector)]
        numbers = np.asarray(vector)
    except (ValueError, TypeError):
        raise RecordError("the vector is not a list of numbers") from None
    if numbers.ndim != 1:
        raise RecordError("the vector is not a list of numbers")
    if len(numbers) != length:
        raise RecordError(f"the vector has {len(numbers):,} numbers, and input.vector_length is {length:,}")
    has_flags = isinstance(vector, list) and bool in set(map(type, vector))  # among numbers, NumPy counts them
    if numbers.dtype.kind not in "iuf" or has_flags or not np.isfinite(numbers).all():
        raise RecordError("the vector holds something other than finite numbers")
    return meanings_of(numbers[None]).tobytes()


def checked_meaning(meaning: object) -> bytes | None:
    """What a Python program has put in a `Text`."""
    if meaning is None or (isinstance(meaning, bytes) and len(meaning) == MEANING_SIZE):
        return meaning
    raise RecordError(f'a Text\'s meaning is {MEANING_SIZE} bytes. Give a vector as {{"text": ..., "vector": ...}}')


def as_record(text: Text, length: int) -> object:
    """To send on. In place of its meaning it has a vector of the original's length, which gives the same meaning."""
    if text.meaning is None:
        return text
    vector = np.frombuffer(text.meaning, np.int8)[:length].tolist() + [0] * (length - MEANING_SIZE)
    return msgspec.to_builtins(msgspec.structs.replace(text, meaning=None)) | {"vector": vector}


def meanings_of(vectors: NDArray[np.floating]) -> NDArray[np.int8]:
    """A meaning for each row of finite numbers. A row of zeros stays so."""
    folded = _folded(_unit_peak(vectors.astype(np.float64)))
    return np.rint(127 * _unit_peak(folded)).astype(np.int8)


def _unit_peak(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    return np.asarray(rows / np.where(peaks > 0, peaks, 1))


def _folded(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Pads short rows. Further stretches of long ones are added to the first with fixed signs, which keeps cosines."""
    folded = np.zeros((len(rows), MEANING_SIZE))
    for stretch, start in enumerate(range(0, rows.shape[1], MEANING_SIZE)):
        part = rows[:, start : start + MEANING_SIZE]
        folded[:, : part.shape[1]] += part * _signs(stretch)[: part.shape[1]]
    return folded


@cache
def _signs(stretch: int) -> NDArray[np.float64]:
    """Saved models depend on these, so they come from a hash: a random generator may change between versions."""
    if stretch == 0:
        return np.ones(MEANING_SIZE)
    bits = np.unpackbits(np.frombuffer(shake_128(b"stretch %d" % stretch).digest(MEANING_SIZE // 8), np.uint8))
    return 1.0 - 2.0 * bits
