"""One name's documents as numbered words, whatever was analysed before them."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from tracker.compiled import Array, kernel
from tracker.config.text import TextConfig
from tracker.records import Text
from tracker.text.analyzer import Analyzer
from tracker.text.hashing import hash_strings, pack
from tracker.text.words import SPELLING_BYTES

_BLANK, _BAR, _AT, _ZERO, _NINE = b" |@09"


class DocumentWords(NamedTuple):
    """Document i's tokens run from `starts[i]` to `starts[i + 1]`. The next five arrays have an entry per token."""

    starts: Array
    document: Array
    word: Array  # -1 for the name's own words and for markers
    marker: Array  # its index among the markers, or -1
    joined: Array
    form: Array
    forms: Array  # as written, in UTF-8
    hashes: Array  # of each word, ascending

    def lower_forms(self) -> list[str]:
        return b"\0".join(self.forms.tolist()).decode().lower().split("\0")


class WordReader:
    def __init__(self, config: TextConfig) -> None:
        self.languages = config.languages
        self._analyzer = Analyzer(msgspec.structs.replace(config, features="words"), keeps_common=False)

    def read(self, texts: Sequence[str], own_words: Sequence[str], markers: Sequence[str] = ()) -> DocumentWords:
        found = self._analyzer.analyze(list(map(Text, _prepared([*texts, " ".join(own_words)]))))
        starts, entries = found.starts[:-1].copy(), found.tokens["entry"].astype(np.int64)
        is_used = np.zeros(entries.max(initial=0) + 1, bool)
        is_used[entries] = True
        used = np.flatnonzero(is_used)
        place = np.empty(len(is_used), np.int64)
        place[used] = np.arange(len(used))
        form, own_forms = np.split(place[entries], starts[-1:])

        # Words are numbered in the order of their hashes, so the analyser's caches leave no trace.
        stems, word = np.unique(found.lexicon["word"][used], return_inverse=True)
        marker, hashes = np.full(len(used), -1, np.int8), found.lexicon["form"][used]
        for index, hashed in enumerate(hash_strings(markers)):
            marker[hashes == hashed] = index
        # A document in another language has other stems, but the same spellings.
        spellings = hash_strings([case(each) for each in own_words for case in (str.lower, str.title, str.upper)])
        is_own = np.zeros(len(used) + 1, bool)
        is_own[word[own_forms]] = is_own[word[np.isin(hashes, spellings)]] = True
        word[is_own[word] | (marker >= 0)] = -1
        return DocumentWords(
            starts,
            np.repeat(np.arange(len(texts)), np.diff(starts)),
            word[form],
            marker[form],
            found.tokens["joined"][: len(form)].copy(),
            form,
            found.lexicon["spelling"].view(f"S{SPELLING_BYTES}")[used, 0],
            stems,
        )


def _prepared(texts: list[str]) -> list[str]:
    """On one line, a text isn't taken for mail, and keeps the signatures that tell who a person is."""
    packed = pack([text.replace("\n", " | ") for text in texts]).copy()
    _blank_numbers(packed)
    return packed.tobytes().decode(errors="replace").split("\0")[: len(texts)]


@kernel
def _blank_numbers(packed: Array) -> None:
    """Strikes out addresses, numbers and the likes of tel5550123. None may be a keyword, and all are slow to read."""
    start = digits = letters = 0
    is_address, is_ascii = False, True
    for at, byte in enumerate(packed):
        if byte > _BLANK:
            digits += int(_ZERO <= byte <= _NINE)
            letters += int(byte > _AT)
            is_address |= byte == _AT
            is_ascii &= byte < 128  # in scripts without spaces, this would be a whole sentence
            continue
        if is_ascii and (is_address or digits > 3 or not letters):
            for struck in range(start, at):
                packed[struck] = _BAR if struck == start else _BLANK
        start, digits, letters, is_address, is_ascii = at + 1, 0, 0, False, True
