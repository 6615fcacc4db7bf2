"""Cutting UTF-8 into chunks at spaces, and looking each up among those analysed before."""

import string

import numpy as np

from tracker.compiled import Array, kernel, step
from tracker.compiled.layout import flag, i4, i8, record, u8
from tracker.compiled.prefetching import prefetch
from tracker.text.hashing import SEED, finish, first_place
from tracker.text.spelling import LONGEST_CODE

MAX_CHUNKS = 50_000  # of one text; the rest of it is not analysed

# A known chunk. They are numbered as they come, so what belongs to the common ones lies close together.
SLOT = np.dtype((np.record, [("hash", u8), ("chunk", i4)]))  # unpadded, so that more fit the processor's cache
# Its words are `count` consecutive entries of the lexicon.
CHUNK = record(first=i4, count=i4)
# A chunk's place among the bytes, without the signs around it, and whether those open or close a sentence.
CUT = record(hash=u8, first=i8, stop=i8, opens=flag, closes=flag, bare_start=flag, bare_end=flag)
# One occurrence of a chunk.
SIGHTING = record(chunk=i4, opens=flag, adjacent=flag)

_LETTER, _DIGIT, _WIDE, _STOP, _AT, _MARK = (1 << bit for bit in range(6))
_WORD = _LETTER | _DIGIT | _WIDE
_DOLLAR, _PERCENT = b"$%"
_BLANK, _NEWLINE, _DOT, _HASH, _AMPERSAND, _APOSTROPHE, _PLUS, _QUOTE, _HYPHEN, _COLON, _SLASH, _S = b" \n.#&'+\"-:/s"

_KINDS = np.full(256, _MARK, np.uint8)
_KINDS[list(string.ascii_letters.encode())], _KINDS[list(string.digits.encode())] = _LETTER, _DIGIT
_KINDS[128:], _KINDS[list(b".!?:|")], _KINDS[ord("@")] = _WIDE, _STOP, _AT

_ABOVE_BLANKS, _HIGH_BITS = np.uint64(0x2121212121212121), np.uint64(0x8080808080808080)
_BYTE_NUMBERS = np.uint64(0x0001020304050607)  # shifted up by n bytes, its top byte is n
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


def as_octets(packed: Array) -> Array:
    """Element i is the eight bytes from i on. The spare bytes of `pack` make that safe to read."""
    return np.ndarray(len(packed) - 7, "<u8", packed, strides=(1,))


@kernel
def find_chunks(
    packed: Array, octets: Array, slots: Array, known: int, cuts: Array, sightings: Array, ends: Array, new: Array
) -> tuple[int, int, int, int]:
    """Reads texts while there is room for another, and notes where each one's sightings end.

    A chunk not seen before takes a slot and the next number from `known` on, and is packed into `new`.
    Returns the texts and the bytes read, and the count and bytes of the new chunks.
    """
    at = texts = seen = new_count = new_length = 0
    room = len(slots) // 2 - known
    while texts < len(ends) and seen + MAX_CHUNKS <= len(sightings) and new_count + MAX_CHUNKS <= room:
        opens, adjacent, last, goes_on = True, False, seen + MAX_CHUNKS, True
        while goes_on:
            count, at = _cut(packed, octets, at, cuts, slots)
            goes_on = packed[at - 1] != 0
            for i in range(count):
                cut = cuts[i]
                slot = slots[_slot_of(slots, cut.hash)]
                if slot.hash == 0 and seen < last and _may_hold_words(packed, cut.first, cut.stop):
                    slot.hash, slot.chunk = cut.hash, known + new_count
                    new_count, new_length = new_count + 1, _append(new, new_length, packed[cut.first : cut.stop])
                is_usable, opens = slot.hash != 0 and seen < last, opens | cut.opens
                if is_usable:
                    sighting = sightings[seen]
                    sighting.chunk, sighting.opens, sighting.adjacent = slot.chunk, opens, adjacent & cut.bare_start
                    seen, opens = seen + 1, False
                opens, adjacent = opens | cut.closes, is_usable & cut.bare_end
        ends[texts] = seen
        texts += 1
    return texts, at, new_count, new_length


@step
def _cut(packed: Array, octets: Array, at: int, cuts: Array, slots: Array) -> tuple[int, int]:
    """Cuts chunks up to the end of the text or of `cuts`, and has their slots fetched. Returns their count and end."""
    count, separator = 0, _BLANK
    while separator and count < len(cuts):
        cut, start, end = cuts[count], at, _next_blank(octets, at)
        at, separator = end + 1, packed[end]
        first, stop, ends_sentence = start, end, False
        if start < end and not _is_bare(packed, start, end):
            first, stop, ends_sentence = _trim(packed, start, end)
        cut.hash, cut.first, cut.stop = _hash(octets, first, stop), first, stop
        cut.opens, cut.closes = packed[start] == _QUOTE, ends_sentence | (separator == _NEWLINE)
        cut.bare_start, cut.bare_end = first == start, (stop == end) & (separator != _NEWLINE)
        prefetch(slots, first_place(slots, cut.hash))
        count += (start < end) | (separator == _NEWLINE)
    return count, at


@step
def _append(packed: Array, length: int, chunk: Array) -> int:
    for i in range(len(chunk)):
        packed[length + i] = chunk[i]
    packed[length + len(chunk)] = 0
    return length + len(chunk) + 1


@kernel
def number_chunks(chunks: Array, counts: Array, first_entry: int) -> None:
    for i in range(len(counts)):
        chunks[i].first, chunks[i].count = first_entry, counts[i]
        first_entry += counts[i]


@kernel
def move_slots(slots: Array, larger: Array) -> None:
    for slot in slots:
        if slot.hash:
            larger[_slot_of(larger, slot.hash)] = slot


@step
def _next_blank(octets: Array, at: int) -> int:
    """Eight bytes at a time: only a space or a control character borrows from its high bit."""
    while True:
        octet = octets[at]
        blanks = (octet - _ABOVE_BLANKS) & ~octet & _HIGH_BITS
        if blanks:
            lowest = (blanks & (np.uint64(0) - blanks)) >> np.uint64(7)
            return at + int(np.int64(lowest * _BYTE_NUMBERS >> np.uint64(56)))
        at += 8


@step
def _is_bare(packed: Array, start: int, end: int) -> bool:
    edges = _KINDS[packed[start]] & _KINDS[packed[end - 1]]
    return bool((edges == _LETTER) & (packed[max(end - 2, start)] != _APOSTROPHE))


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
    # An amount keeps its sign, and so is no bare number.
    if first < last and _KINDS[packed[first]] == _KINDS[packed[last - 1]] == _DIGIT:
        return first - int(first > start and packed[first - 1] == _DOLLAR), last + int(packed[last] == _PERCENT), stops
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
    may_be_code = kinds == _DIGIT and 2 <= end - first <= LONGEST_CODE
    return kinds & _WIDE != 0 or (kinds & _AT == 0 and (kinds & _LETTER != 0 or dots >= 2 or may_be_code))


@step
def _hash(octets: Array, at: int, end: int) -> np.uint64:
    state = SEED
    while at + 8 < end:
        state = finish(state ^ octets[at])
        at += 8
    return finish(state ^ (octets[at] & _FIRST_BYTES[end - at]))


@step
def _slot_of(slots: Array, key: np.uint64) -> int:
    slot = first_place(slots, key)
    while slots[slot].hash != key and slots[slot].hash != 0:
        slot = (slot + 1) & (len(slots) - 1)
    return slot
