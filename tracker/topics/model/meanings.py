"""A text's meaning: its sentence vector less the stream's mean, at unit length. Most streams have none."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, i1, record, u8
from tracker.compiled.stack import local_array
from tracker.sentences.vectors import MEANING_SIZE
from tracker.topics.model.tables import Table

UNKNOWN = -2.0  # in place of a cosine by meaning, where either side has none
SHARE = 0.6  # of meaning in a cosine; words have the rest
_LANES = 32
_SIGN_WORDS = MEANING_SIZE // 64

MEANINGS = Table(
    "meanings",
    record(
        scale=f4,  # brings the parts to unit length. It is 0 for none, and until the mean is taken off.
        signs=(u8, _SIGN_WORDS),  # a bit for each part
        parts=(i1, MEANING_SIZE),
    ),
)
MEANING = MEANINGS.row


@step
def blended(by_words: float, by_meaning: float) -> float:
    """The cosine that every rule goes by."""
    return by_words if by_meaning == UNKNOWN else max((1 - SHARE) * by_words + SHARE * by_meaning, 0.0)


@step
def product(first: Array, second: Array) -> float:
    """Of two rows of parts, summed in an order that is the same on every processor."""
    sums, total = local_array(_LANES, np.float32), 0.0
    for lane in range(_LANES):
        sums[lane] = 0
    for start in range(0, MEANING_SIZE, _LANES):
        for lane in range(_LANES):
            sums[lane] += np.float32(first[start + lane]) * np.float32(second[start + lane])
    for lane in range(_LANES):
        total += sums[lane]
    return total


@step
def cosine_between(first: Record, second: Record) -> float:
    if first.scale == 0 or second.scale == 0:
        return UNKNOWN
    return product(first.parts, second.parts) * float(first.scale * second.scale)


@step
def _set_bits(bits: np.uint64) -> np.uint64:
    """LLVM knows this idiom, and makes it one instruction."""
    bits -= bits >> np.uint64(1) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + (bits >> np.uint64(2) & np.uint64(0x3333333333333333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return bits * np.uint64(0x0101010101010101) >> np.uint64(56)


@step
def same_signs(first: Record, second: Record) -> int:
    """How many parts point the same way. It ranks meanings much as their cosines do, and ten times as fast."""
    differing = np.uint64(0)
    for i in range(_SIGN_WORDS):
        differing += _set_bits(first.signs[i] ^ second.signs[i])
    return MEANING_SIZE - int(differing)


@step
def blank(meaning: Record) -> None:
    meaning.scale = 0
    for word in range(_SIGN_WORDS):
        meaning.signs[word] = 0
    for i in range(MEANING_SIZE):
        meaning.parts[i] = 0


@step
def point_along(meaning: Record, direction: Array) -> None:
    peak = np.float32(0)
    for i in range(MEANING_SIZE):
        peak = max(peak, abs(direction[i]))
    stretch = np.float32(127 / max(float(peak), 1e-9))
    for i in range(MEANING_SIZE):
        meaning.parts[i] = np.rint(direction[i] * stretch)
    for word in range(_SIGN_WORDS):
        bits = np.uint64(0)
        for bit in range(64):
            bits |= np.uint64(meaning.parts[64 * word + bit] > 0) << np.uint64(bit)
        meaning.signs[word] = bits
    square = product(meaning.parts, meaning.parts)
    meaning.scale = 1 / math.sqrt(square) if square else 0.0


@step
def centre(given: Array, mean: Array, meaning: Record) -> None:
    """Make a meaning of the parts that a text came with. All texts of a model share much, and those of a feed more."""
    direction, square = local_array(MEANING_SIZE, np.float32), product(given, given)
    scale, has_parts = np.float32(1 / math.sqrt(max(square, 1.0))), np.float32(square > 0)
    for i in range(MEANING_SIZE):
        direction[i] = scale * np.float32(given[i]) - has_parts * mean[i]
    point_along(meaning, direction)


@step
def centre_first(given: Array, mean: Array, meaning: Record) -> None:
    """From a batch's meanings, which may have no rows."""
    meaning.scale = 0
    if len(given):
        centre(given[0], mean, meaning)
