"""The compiled scan that finds the few texts, and the places in them, that are worth a regular expression."""

import math
import string
from collections.abc import Iterable
from random import Random

import numpy as np

from tracker.compiled import Array, brief_kernel, step
from tracker.text.boilerplate import SIGNS
from tracker.text.credentials import RULES, around_at_sign, in_long_run

# What a text may hold, as bits. Those from CREDENTIAL on stand for the rules, in their order.
BOILERPLATE, ADDRESS, NUMBER, CARD, CREDENTIAL = 1, 2, 4, 8, 16
_BITS = {rule.find: CREDENTIAL << index for index, rule in enumerate(RULES)}
_AT_SIGN, _LONG_RUN = _BITS[around_at_sign] | ADDRESS, _BITS[in_long_run]
_BLANK = ord(" ")
NO_PLACES = np.zeros(0, np.int32)

NUMBER_SEPARATORS = " .()/-\u00a0\u202f‐‑–"

# One number holds four counters, so that a byte costs one addition and one mask: it adds to some and clears others.
# The first three are fields whose top bit says "look closer". The last counts the signs of boilerplate.
_DIGITS, _RUN, _AT_SIGNS, _BOILERPLATE_SIGN = 0xFF, 0xFFF << 8, 1 << 20, 1 << 21
_MANY_DIGITS, _LONG = 0x80, 0x800 << 8
_ALERTS = _MANY_DIGITS | _LONG | _AT_SIGNS
_ADDS, _KEEPS = np.zeros(256, np.int64), np.full(256, -_BOILERPLATE_SIGN, np.int64)
_WIDE = range(128, 256)


def _count(members: Iterable[int], needed: int, top_bit: int, unit: int = 1) -> None:
    """So many of these bytes set the bit."""
    _ADDS[list(members)] += math.ceil(top_bit / unit / needed) * unit


_count([*string.digits.encode(), 0xD9, 0xDB, 0xE0, 0xEF], 7, _MANY_DIGITS)  # the wide digits start with the last four
_KEEPS[[*string.digits.encode(), *NUMBER_SEPARATORS.encode(), *_WIDE]] |= _DIGITS
_count(string.ascii_lowercase.encode(), 25, _LONG, 1 << 8)
_count(f"{string.ascii_uppercase}{string.digits}_".encode(), 17, _LONG, 1 << 8)
_KEEPS[list(f"{string.ascii_letters}{string.digits}_-+/.~".encode())] |= _RUN
_count(b"@", 1, _AT_SIGNS)
_KEEPS[ord("@")] |= _AT_SIGNS
_count([*SIGNS.encode(), *_WIDE], 1, _BOILERPLATE_SIGN)

# Bytes with one code are the same to a cue. The bytes of wide characters share theirs: the rules look closer.
_CODE_BITS, _GAP = 6, 0
_CODES = np.full(256, _GAP, np.int64)
for _code, _same in enumerate([*(each + each.upper() for each in string.ascii_lowercase), string.digits, ":=", *"%$/"]):
    _CODES[list(_same.encode())] = _code + 1
_CODES[128:] = 32 + np.arange(128) % 32
# A rolling hash, whose low bits depend on the latest four codes alone.
_HASH_SHIFT, _HASH_MASK = 4, 2**16 - 1
_CODE_HASHES = [Random(code).getrandbits(12) << 4 | code % 15 + 1 for code in range(1 << _CODE_BITS)]
_CODE_HASHES[_GAP] &= ~15  # only four bits of the oldest code count, and " in " must not pass for "pin "
_HASHES = np.array(_CODE_HASHES, np.int64)[_CODES]


def _tables() -> tuple[Array, Array, Array]:
    """Which four bytes may start a cue; the trie of all cues, with its root at 1; and the bits found at each node."""
    cues = {
        ADDRESS: ["%00"],  # %40 is an @
        CARD: ["00 0000 0000 0", "00 000000 0000", "00 000 000 000 0"],  # a card, whatever parts its groups
    } | {_BITS[rule.find]: rule.cues for rule in RULES}
    codes, starts = _CODES.astype(np.uint8).tobytes(), np.zeros(_HASH_MASK + 1, np.bool_)
    edges: dict[tuple[int, int], int] = {}
    bits = [0, 0]
    for bit, listed in cues.items():
        spellings = (each for cue in listed for each in (cue, cue.capitalize(), cue.upper()))
        for cue in sorted({each.encode().translate(codes) for each in spellings}):
            first, second, third = (_CODE_HASHES[code] for code in cue[:3])
            opening = ((first << _HASH_SHIFT ^ second) << _HASH_SHIFT ^ third) << _HASH_SHIFT
            for fourth in cue[3:4] + bytes([_GAP] if cue[2] == _GAP else []) if cue[3:] else range(1 << _CODE_BITS):
                starts[(opening ^ _CODE_HASHES[fourth]) & _HASH_MASK] = True
            node = 1
            for code in cue:
                node = edges.setdefault((node, code), len(bits))
                if node == len(bits):
                    bits.append(0)
                if code == _GAP:
                    edges[node, code] = node
            bits[node] |= bit
    trie = np.zeros((len(bits), 1 << _CODE_BITS), np.int16)
    trie[tuple(np.array(list(edges)).T)] = list(edges.values())
    return starts, trie, np.array(bits, np.int64)


_STARTS, _TRIE, _NODE_BITS = _tables()


def findings(text: str) -> int:
    return _scan_one(text.encode(errors="surrogatepass"), NO_PLACES)


def places(text: str) -> list[tuple[int, int]]:
    """The characters at which the scan finds something: the index of each, with its bits."""
    data = text.encode(errors="surrogatepass")
    bits = np.zeros(len(data), np.int32)
    _scan_one(data, bits)
    (at,) = (bits != 0).nonzero()
    if len(data) == len(text):
        return list(zip(at.tolist(), bits[at].tolist(), strict=True))
    opens_character = np.frombuffer(data, np.uint8) & 0xC0 != 0x80
    return list(zip((opens_character.cumsum()[at] - 1).tolist(), bits[at].tolist(), strict=True))


@brief_kernel
def _scan_one(data: bytes, places: Array) -> int:
    return scan(data, 0, len(data), places)


@step
def scan(data: Array | bytes, start: int, stop: int, places: Array) -> int:
    """The bits of all that the text may hold. Unless `places` is empty, it gets them by byte."""
    found, counters, latest, run_end = 0, 0, 0, start
    at, counters, latest = _next_alert(data, start, stop, counters, latest)
    while at < stop:
        if _STARTS[latest & _HASH_MASK] and at - 3 >= start:
            found |= _noted(places, at - 3, _cues_at(data, at - 3, stop))
        if counters & _MANY_DIGITS:
            found |= _noted(places, at, NUMBER)
            counters &= ~_DIGITS
        if counters & _LONG:
            counters &= ~_RUN
            if at >= run_end:
                found |= _noted(places, _run_edge(data, at, start - 1, -1) + 1, _LONG_RUN)
                run_end = _run_edge(data, at, stop, 1)
        if counters & _AT_SIGNS:
            counters -= _AT_SIGNS
            if at > start and data[at - 1] > _BLANK:
                found |= _noted(places, at, _AT_SIGN)
        at, counters, latest = _next_alert(data, at + 1, stop, counters, latest)
    return int(found | BOILERPLATE * (counters >= _BOILERPLATE_SIGN))


@step
def _next_alert(data: Array | bytes, at: int, stop: int, counters: int, latest: int) -> tuple[int, int, int]:
    """Nearly all bytes pass here alone. As a loop of its own, it keeps its values in registers."""
    while at < stop:
        byte = data[at]
        counters = (counters + _ADDS[byte]) & _KEEPS[byte]
        latest = latest << _HASH_SHIFT ^ _HASHES[byte]
        if _STARTS[latest & _HASH_MASK] or counters & _ALERTS:
            break
        at += 1
    return at, counters, latest


@step
def _cues_at(data: Array | bytes, at: int, stop: int) -> int:
    node, found = 1, 0
    while node and at < stop:
        node = _TRIE[node, _CODES[data[at]]]
        found |= _NODE_BITS[node]
        at += 1
    return found


@step
def _run_edge(data: Array | bytes, at: int, limit: int, direction: int) -> int:
    """The first place outside the run."""
    while at != limit and _KEEPS[data[at]] & _RUN:
        at += direction
    return at


@step
def _noted(places: Array, at: int, bits: int) -> int:
    if len(places):
        places[at] |= bits
    return bits
