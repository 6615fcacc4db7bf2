"""64-bit hashes of strings that are the same in every process, and never 0."""

from collections.abc import Sequence

import numpy as np

from tracker.compiled import Array, kernel, step

SEED = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x9E3779B97F4A7C15)
_FOLD = np.uint64(32)


def pack(strings: Sequence[str]) -> Array:
    """The strings' UTF-8 bytes, each closed by a zero byte: the form in which kernels take them."""
    joined = "\0".join([*strings, ""])
    if joined.count("\0") != len(strings):
        joined = "\0".join([*(string.replace("\0", "\1") for string in strings), ""])
    return np.frombuffer(joined.encode(errors="surrogatepass"), np.uint8)


def hash_strings(strings: Sequence[str]) -> Array:
    hashes = np.empty(len(strings), np.uint64)
    _hash_packed(pack(strings), hashes)
    return hashes


@step
def mix(state: np.uint64, byte: np.uint8) -> np.uint64:
    return (state ^ np.uint64(byte)) * _PRIME


@step
def finish(state: np.uint64) -> np.uint64:
    """Stirs the high bits into the low ones, which have seen little of the string."""
    state = (state ^ (state >> _FOLD)) * _PRIME
    return max(state ^ (state >> _FOLD), np.uint64(1))


@kernel
def _hash_packed(packed: Array, hashes: Array) -> None:
    state, done = SEED, 0
    for byte in packed:
        if byte:
            state = mix(state, byte)
        else:
            hashes[done] = finish(state)
            state, done = SEED, done + 1
