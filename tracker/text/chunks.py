"""Cutting UTF-8 into chunks at spaces, and looking each up among those analysed before."""

import string

import numpy as np

from tracker.compiled import Array, kernel, step
from tracker.text.hashing import SEED, finish, mix

MAX_CHUNKS = 50_000  # of one text; the rest of it is not analysed
SLOT_BITS = 20

# A known chunk. Its words are `count` consecutive entries of the lexicon.
SLOT = np.dtype([("hash", np.uint64), ("first", np.int32), ("count", np.int32)], align=True)
# One occurrence of a chunk.
SIGHTING = np.dtype([("slot", np.int32), ("opens", np.bool_), ("adjacent", np.bool_)], align=True)

_LETTER, _DIGIT, _WIDE, _STOP, _AT, _SLASH, _MARK = (1 << bit for bit in range(7))
_WORD = _LETTER | _DIGIT | _WIDE
_BLANK, _NEWLINE, _DOT, _HASH, _AMPERSAND, _APOSTROPHE, _PLUS, _QUOTE, _HYPHEN, _COLON, _S = b" \n.#&'+\"-:s"


def _byte_kinds() -> Array:
    kinds = np.full(256, _MARK, np.uint8)
    kinds[128:] = _WIDE
    named = {string.ascii_letters: _LETTER, string.digits: _DIGIT, ".!?:|": _STOP, "@": _AT, "/": _SLASH}
    for characters, kind in named.items():
        kinds[list(characters.encode())] = kind
    return kinds


_KINDS = _byte_kinds()


@kernel
def find_chunks(
    packed: Array, slots: Array, sightings: Array, ends: Array, new_slots: Array, new_bytes: Array
) -> tuple[int, int, int, int]:
    """Reads texts while `sightings` has room for another, and notes where each one's sightings end.

    A chunk not seen before gets a slot, listed in `new_slots`, and is packed into `new_bytes`.
    Returns the texts and the bytes read, and the count and bytes of the new chunks.
    """
    at = texts = seen = new = new_length = 0
    while at < len(packed) and seen + MAX_CHUNKS <= len(sightings):
        opens, adjacent, last = True, False, seen + MAX_CHUNKS
        while packed[at]:
            if packed[at] <= _BLANK:
                if packed[at] == _NEWLINE:
                    opens, adjacent = True, False
                at += 1
                continue
            start, kinds, state = at, 0, SEED
            while packed[np.uint64(at)] > _BLANK:
                kinds |= _KINDS[packed[np.uint64(at)]]
                state = mix(state, packed[np.uint64(at)])
                at += 1
            first, end, stops, usable = start, at, False, True
            if kinds != _LETTER:
                first, end, stops = _trim(packed, start, at)
                usable = _may_hold_words(packed, first, end, kinds)
                opens |= packed[start] == _QUOTE
                state = SEED
                for index in range(first, end):
                    state = mix(state, packed[index])
            if usable and seen < last:
                key = finish(state)
                slot = _slot_of(slots, key)
                if slots[slot].hash != key:
                    slots[slot].hash, new_slots[new] = key, slot
                    for index in range(first, end):
                        new_bytes[new_length + index - first] = packed[index]
                    new_bytes[new_length + end - first] = 0
                    new, new_length = new + 1, new_length + end - first + 1
                sighting = sightings[seen]
                sighting.slot, sighting.opens, sighting.adjacent = slot, opens, adjacent and first == start
                seen, opens = seen + 1, False
            opens, adjacent = opens or stops, usable and end == at
        ends[texts] = seen
        at, texts = at + 1, texts + 1
    return texts, at, new, new_length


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
    if last == first:
        return first, last, stops
    if last - first > 3 and packed[last - 1] == _S and packed[last - 2] == _APOSTROPHE:
        return first, last - 2, stops
    single = last - first == 1
    if single and (packed[last] == _HASH or packed[last] == _PLUS):
        return first, end, stops  # C++
    if packed[last] == _DOT and _KINDS[packed[last - 1]] == _LETTER:
        title = last - first == 2 and packed[first] < 96 < packed[last - 1]
        if single or title or packed[last - 2] == _DOT:
            return first, last + 1, False  # J., Mr., U.S.
    return first, last, stops


@step
def _may_hold_words(packed: Array, first: int, end: int, kinds: int) -> bool:
    """Most numbers and addresses are seen once, so they are not worth a place in the table."""
    if kinds & _WIDE:
        return True
    if kinds & _AT:
        return False
    dots = 0
    for index in range(first, end):
        dots += packed[index] == _DOT
        if packed[index] == _COLON and _KINDS[packed[index + 1]] == _SLASH:
            return False
    return kinds & _LETTER != 0 or dots >= 2


@step
def _slot_of(slots: Array, key: np.uint64) -> np.int64:
    slot = np.int64(key >> np.uint64(64 - SLOT_BITS))
    while slots[slot].hash != key and slots[slot].hash != 0:
        slot = (slot + 1) % (1 << SLOT_BITS)
    return slot
