"""64-bit hashes of strings that are the same in every process, and never 0."""

from collections.abc import Sequence

import numpy as np

from tracker.compiled import Array, kernel, step

SEED = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x9E3779B97F4A7C15)
_FOLD = np.uint64(32)


def pack(strings: Sequence[str]) -> Array:
    """The strings' UTF-8 bytes, each closed by a zero byte, and eight spare bytes: the form that kernels take."""
    packed = np.frombuffer("\0".join([*strings, " " * 8]).encode(errors="surrogatepass"), np.uint8)
    if len(packed) - np.count_nonzero(packed) > len(strings):
        return pack([string.replace("\0", "\1") for string in strings])
    return packed


def hash_strings(strings: Sequence[str]) -> Array:
    return hash_packed(pack(strings), len(strings))


def hash_packed(packed: Array, count: int) -> Array:
    hashes = np.empty(count, np.uint64)
    _hash_packed(packed, hashes)
    return hashes


@step
def finish(state: np.uint64) -> np.uint64:
    """Stirs the high bits into the low ones, which have seen little of the string."""
    state = (state ^ (state >> _FOLD)) * _PRIME
    return max(state ^ (state >> _FOLD), np.uint64(1))


@step
def first_place(table: Array, key: np.uint64) -> int:
    """Where the search for a hash starts, in a table whose length is a power of two."""
    return int(np.int64(key) & (len(table) - 1))


@kernel
def _hash_packed(packed: Array, hashes: Array) -> None:
    state, done = SEED, 0
    for byte in packed:
        if byte:
            state = (state ^ np.uint64(byte)) * _PRIME
        else:
            hashes[done] = finish(state)
            state, done = SEED, done + 1
