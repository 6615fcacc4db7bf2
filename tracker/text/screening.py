"""Cleaning a batch of texts. A compiled scan finds the few that may hold something private, or boilerplate."""

import string

import numpy as np

from tracker.compiled import Array, kernel
from tracker.text.boilerplate import OPENERS, SIGNS, content
from tracker.text.examples import SEPARATORS, mask
from tracker.text.hashing import pack

MAX_ANALYSED = 300_000  # characters of a text

_UNTIDY, _PRIVATE = 1, 2
_AT, _BLANK = b"@ "
_PHONE_DIGITS = 7
_LETTER_BITS = 31  # the same in both cases

_SIGNS = np.zeros(256, np.uint8)
_SIGNS[[*SIGNS.encode(), *range(128, 256)]] = _UNTIDY
# What each byte does to the count of digits in a row. The wide digits that `mask` knows start with the last four.
_ADDS, _KEEPS = np.zeros(256, np.int64), np.zeros(256, np.int64)
_ADDS[[*string.digits.encode(), 0xD9, 0xDB, 0xE0, 0xEF]] = 1
_KEEPS[[*string.digits.encode(), *SEPARATORS.encode(), *range(128, 256)]] = -1
# By a text's first three letters.
_OPENERS = np.zeros(3 * [_LETTER_BITS + 1], np.bool_)
for _opener in OPENERS:
    _OPENERS[tuple(letter & _LETTER_BITS for letter in _opener[:3].encode())] = True


def cleaned(texts: list[str]) -> list[str]:
    """Masked first: no part of a private number becomes a keyword, and a stored, masked text gives the same words."""
    texts, findings = texts.copy(), np.empty(len(texts), np.uint8)
    _scan(pack(texts), findings)
    (flagged,) = findings.nonzero()
    for index, found in zip(flagged.tolist(), findings[flagged].tolist(), strict=True):
        text = mask(texts[index]) if found & _PRIVATE else texts[index]
        texts[index] = content(text[:MAX_ANALYSED])
    return texts


@kernel
def _scan(packed: Array, findings: Array) -> None:
    """A text may be private if it has seven digits in a row, or an @ inside a word."""
    at = 0
    for text in range(len(findings)):
        start, found, digits = at, 0, 0
        while packed[at]:
            byte = packed[at]
            digits = (digits + _ADDS[byte]) & _KEEPS[byte]
            found |= _SIGNS[byte]
            if digits == _PHONE_DIGITS or (byte == _AT and at > start and packed[at - 1] > _BLANK):
                found |= _PRIVATE
            at += 1
        first, second, third = packed[start], packed[start + 1], packed[start + 2]
        may_open = first <= _BLANK or _OPENERS[first & _LETTER_BITS, second & _LETTER_BITS, third & _LETTER_BITS]
        findings[text] = found | _UNTIDY * (may_open or at - start > MAX_ANALYSED)
        at += 1
