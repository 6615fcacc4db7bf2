"""A batch of texts as word ids: what text analysis hands to the engine."""

from typing import NamedTuple

import numpy as np

from tracker.compiled import Array
from tracker.compiled.layout import flag, i4, record, u1, u8

SPELLING_BYTES = 62

# One written form. `word` and `form` are hashes that are never 0, and the same in every process.
ENTRY = record(
    word=u8,  # shared by all forms of one word: the stem
    form=u8,  # this spelling
    capitalised=flag,  # it has a capital letter, or is a hashtag
    length=u1,
    spelling=(u1, SPELLING_BYTES),  # UTF-8, as people wrote it
)

# One occurrence of a form.
TOKEN = record(
    entry=i4,
    opens=flag,  # it starts a sentence, so a capital letter says nothing
    joined=flag,  # only a space or a hyphen parts it from the token before, so they may be a phrase
)


class Words(NamedTuple):
    """Text i's usable words are `tokens[starts[i]:starts[i + 1]]`, in order. Valid until the next analysis."""

    starts: Array  # int64
    tokens: Array  # TOKEN
    lexicon: Array  # ENTRY


def spelled(letters: Array, lengths: Array) -> list[str]:
    """Rows of UTF-8, of which so many bytes count."""
    rows = (letters * (np.arange(SPELLING_BYTES) < lengths[:, None])).view(f"S{SPELLING_BYTES}")
    return list(map(bytes.decode, rows.ravel().tolist()))
