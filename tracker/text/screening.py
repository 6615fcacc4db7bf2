"""Masking a batch of texts. A compiled scan finds the few that may hold something private."""

import string

import numpy as np

from tracker.compiled import Array, kernel, step
from tracker.text.chunks import as_octets
from tracker.text.examples import SEPARATORS, mask
from tracker.text.hashing import pack

# What each byte does to the count of digits in a row. The wide digits that `mask` knows start with the last four.
_ADDS, _KEEPS = np.zeros(256, np.int64), np.zeros(256, np.int64)
_ADDS[[*string.digits.encode(), 0xD9, 0xDB, 0xE0, 0xEF]] = 1
_KEEPS[[*string.digits.encode(), *SEPARATORS.encode(), *range(128, 256)]] = -1
_AT, _BLANK = b"@ "
_ONES, _HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)


def masked(texts: list[str]) -> list[str]:
    suspects = np.empty(len(texts), np.int64)
    texts, packed = texts.copy(), pack(texts)
    for index in suspects[: _find_suspects(packed, as_octets(packed), suspects)].tolist():
        texts[index] = mask(texts[index])
    return texts


@kernel
def _find_suspects(packed: Array, octets: Array, suspects: Array) -> int:
    """Lists the texts with seven digits in a row, or an @ inside a word."""
    text = found = digits = 0
    for start in range(0, len(octets), 8):
        if _is_prose(octets[start]):
            digits = 0
            continue
        for at in range(start, start + 8):
            byte = packed[np.uint64(at)]
            digits = (digits + _ADDS[byte]) & _KEEPS[byte]
            text += byte == 0
            suspect = digits == 7 or (byte == _AT and packed[at - 1] > _BLANK)
            if suspect and (not found or suspects[found - 1] < text):
                suspects[found] = text
                found += 1
    return found


@step
def _is_prose(octet: np.uint64) -> bool:
    """Whether all eight bytes are ASCII, not zero, and outside the range from 0 to @."""
    from_digits, above_at = octet + np.uint64(0x80 - 0x30) * _ONES, octet + np.uint64(0x7F - _AT) * _ONES
    return not (octet | (octet - _ONES) | (from_digits & ~above_at)) & _HIGH_BITS
