"""A batch of texts as word ids: what text analysis hands to the engine."""

from typing import NamedTuple

import numpy as np

from tracker.compiled import Array

SPELLING_BYTES = 62

# One written form. `word` and `form` are hashes that are never 0, and the same in every process.
ENTRY = np.dtype(
    [
        ("word", np.uint64),  # shared by all forms of one word: the stem
        ("form", np.uint64),  # this spelling
        ("capitalised", np.bool_),  # it has a capital letter, or is a hashtag
        ("length", np.uint8),
        ("spelling", np.uint8, SPELLING_BYTES),  # UTF-8, as people wrote it
    ],
    align=True,
)

# One occurrence of a form.
TOKEN = np.dtype(
    [
        ("entry", np.int32),
        ("opens", np.bool_),  # it starts a sentence, so a capital letter says nothing
        ("joined", np.bool_),  # only a space or a hyphen parts it from the token before, so they may be a phrase
    ],
    align=True,
)


class Words(NamedTuple):
    """Text i's usable words are `tokens[starts[i]:starts[i + 1]]`, in order. Valid until the next analysis."""

    starts: Array  # int64
    tokens: Array  # TOKEN
    lexicon: Array  # ENTRY
