"""Cutting UTF-8 into chunks at spaces, and looking each up among those analysed before."""

import string

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tracker.compiled import Array, kernel, step
from tracker.text.hashing import SEED, finish

MAX_CHUNKS = 50_000  # of one text; the rest of it is not analysed

# A known chunk. They are numbered as they come, so what belongs to the common ones lies close together.
SLOT = np.dtype([("hash", np.uint64), ("chunk", np.int32)])
# Its words are `count` consecutive entries of the lexicon.
CHUNK = np.dtype([("first", np.int32), ("count", np.int32)], align=True)
# One occurrence of a chunk.
SIGHTING = np.dtype([("chunk", np.int32), ("opens", np.bool_), ("adjacent", np.bool_)], align=True)

_LETTER, _DIGIT, _WIDE, _STOP, _AT, _MARK = (1 << bit for bit in range(6))
_WORD = _LETTER | _DIGIT | _WIDE
_BLANK, _NEWLINE, _DOT, _HASH, _AMPERSAND, _APOSTROPHE, _PLUS, _QUOTE, _HYPHEN, _COLON, _SLASH, _S = b" \n.#&'+\"-:/s"

_KINDS = np.full(256, _MARK, np.uint8)
_KINDS[list(string.ascii_letters.encode())], _KINDS[list(string.digits.encode())] = _LETTER, _DIGIT
_KINDS[128:], _KINDS[list(b".!?:|")], _KINDS[ord("@")] = _WIDE, _STOP, _AT

_ABOVE_BLANKS, _HIGH_BITS = np.uint64(0x2121212121212121), np.uint64(0x8080808080808080)
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


def as_octets(packed: Array) -> Array:
    """Element i is the eight bytes from i on. The spare bytes of `pack` make that safe to read."""
    return np.ndarray(len(packed) - 7, "<u8", packed, strides=(1,))


@kernel
def find_chunks(
    packed: Array, octets: Array, slots: Array, known: int, sightings: Array, ends: Array, new: Array
) -> tuple[int, int, int, int]:
    """Reads texts while there is room for another, and notes where each one's sightings end.

    A chunk not seen before takes a slot and the next number from `known` on, and is packed into `new`.
    Returns the texts and the bytes read, and the count and bytes of the new chunks.
    """
    at = texts = seen = new_count = new_length = 0
    room = len(slots) // 2 - known
    while texts < len(ends) and seen + MAX_CHUNKS <= len(sightings) and new_count + MAX_CHUNKS <= room:
        opens, adjacent, last, separator = True, False, seen + MAX_CHUNKS, _BLANK
        while separator:
            start, end = at, _next_blank(octets, at)
            at, separator = end + 1, packed[np.uint64(end)]
            if start < end and seen < last:
                first, stop, ends_sentence = start, end, False
                if not _is_bare(packed, start, end):
                    first, stop, ends_sentence = _trim(packed, start, end)
                    opens |= packed[start] == _QUOTE
                key = _hash(octets, first, stop)
                slot = _slot_of(slots, key)
                usable = slots[slot].hash == key
                if not usable and _may_hold_words(packed, first, stop):
                    slots[slot].hash, slots[slot].chunk, usable = key, known + new_count, True
                    for index in range(first, stop):
                        new[new_length + index - first] = packed[index]
                    new_count, new_length = new_count + 1, new_length + stop - first + 1
                    new[new_length - 1] = 0
                if usable:
                    sighting = sightings[np.uint64(seen)]
                    sighting.chunk, sighting.opens = slots[slot].chunk, opens
                    sighting.adjacent = adjacent & (first == start)
                    seen, opens = seen + 1, False
                opens, adjacent = opens | ends_sentence, usable & (stop == end)
            if separator == _NEWLINE:
                opens, adjacent = True, False
        ends[texts] = seen
        texts += 1
    return texts, at, new_count, new_length


@kernel
def move_slots(slots: Array, larger: Array) -> None:
    for slot in slots:
        if slot.hash:
            larger[_slot_of(larger, slot.hash)] = slot


@step
def _next_blank(octets: Array, at: int) -> int:
    """Eight bytes at a time: only a space or a control character borrows from its high bit."""
    while True:
        octet = octets[np.uint64(at)]
        blanks = (octet - _ABOVE_BLANKS) & ~octet & _HIGH_BITS
        if blanks:
            return at + int(np.int64(trailing_zeros(blanks))) // 8
        at += 8


@step
def _is_bare(packed: Array, start: int, end: int) -> bool:
    edges = _KINDS[packed[np.uint64(start)]] & _KINDS[packed[np.uint64(end - 1)]]
    return bool((edges == _LETTER) & (packed[np.uint64(max(end - 2, start))] != _APOSTROPHE))


@step
def _trim(packed: Array, start: int, end: int) -> tuple[int, int, bool]:
    """A chunk without the punctuation around it, and whether that ends a sentence."""
    first, last, stops = start, end, end - start <= 2 and packed[end - 1] == _HYPHEN
    while last > first and not _KINDS[packed[last - 1]] & _WORD:
        last -= 1
        stops |= _KINDS[packed[last]] == _STOP
    while first < last and not _KINDS[packed[first]] & (_WORD | _AT) and packed[first] != _AMPERSAND:
        if packed[first] == _HASH and _KINDS[packed[first + 1]] & _WORD:
            break
        first += 1
    if last - first > 3 and packed[last - 1] == _S and packed[last - 2] == _APOSTROPHE:
        return first, last - 2, stops
    if last > first and _KINDS[packed[last - 1]] == _LETTER:
        single = last - first == 1
        if single and (packed[last] == _HASH or packed[last] == _PLUS):
            return first, end, stops  # C++
        title = last - first == 2 and packed[first] < 96 < packed[last - 1]
        if packed[last] == _DOT and (single or title or packed[last - 2] == _DOT):
            return first, last + 1, False  # J., Mr., U.S.
    return first, last, stops


@step
def _may_hold_words(packed: Array, first: int, end: int) -> bool:
    """Most numbers and addresses are seen once, so they are not worth a slot."""
    kinds = dots = 0
    for index in range(first, end):
        kinds |= _AT if packed[index] == _COLON and packed[index + 1] == _SLASH else _KINDS[packed[index]]
        dots += packed[index] == _DOT
    return kinds & _WIDE != 0 or (kinds & _AT == 0 and (kinds & _LETTER != 0 or dots >= 2))


@step
def _hash(octets: Array, at: int, end: int) -> np.uint64:
    state = SEED
    while at + 8 < end:
        state = finish(state ^ octets[np.uint64(at)])
        at += 8
    return finish(state ^ (octets[np.uint64(at)] & _FIRST_BYTES[np.uint64(end - at)]))


@step
def _slot_of(slots: Array, key: np.uint64) -> np.uint64:
    last = np.uint64(len(slots) - 1)  # the length is a power of two
    slot = key & last
    while slots[slot].hash != key and slots[slot].hash != 0:
        slot = (slot + np.uint64(1)) & last
    return slot
