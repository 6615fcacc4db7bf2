"""How rare words are at large. One name's documents can't say: the commonest words in them mark its main person."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain

import numpy as np
import Stemmer
import wordfreq

from tracker.compiled import Array, kernel
from tracker.names.mentions import Name
from tracker.text.hashing import hash_strings

UNKNOWN = 18.0  # the rarity of a word in no list, and the most that any has
_STEMMED = 30_000  # of the commonest words
_INITIAL = 9.0  # the rarity of a very common first name
_WEB_WORDS = 6e11  # about the sum of the counts in wordsegment's list


class _WordList:
    """A hash table of rarities. A word that is not listed leads to an empty slot, which holds UNKNOWN."""

    def __init__(self, words: list[str], frequencies: Array) -> None:
        """A word that is listed twice has the greater frequency."""
        self._hashes = np.zeros(2 * len(words), np.uint64)
        self._rarities = np.full(len(self._hashes), UNKNOWN, np.float32)
        slots = self._slots(hash_strings(words), add=True)
        np.minimum.at(self._rarities, slots, -np.log(frequencies).astype(np.float32))

    def rarities(self, hashes: Array) -> Array:
        return self._rarities[self._slots(hashes, add=False)]

    def _slots(self, hashes: Array, add: bool) -> Array:
        slots = np.empty(len(hashes), np.int64)
        _find_slots(self._hashes, hashes, add, slots)
        return slots


@kernel
def _find_slots(table: Array, hashes: Array, add: bool, slots: Array) -> None:
    for at, hashed in enumerate(hashes):
        slot = np.int64(hashed % np.uint64(len(table)))
        while table[slot] and table[slot] != hashed:
            slot = slot + 1 if slot + 1 < len(table) else np.int64(0)
        if add:
            table[slot] = hashed
        slots[at] = slot


def rarity(words: list[str], languages: Sequence[str] = ()) -> Array:
    """-log of each lower-case word's frequency: a row for prose, and a row for prose or the web, if commoner there."""
    hashes = hash_strings(words)
    lists = filter(None, map(_prose, dict.fromkeys(("en", *languages))))
    prose = np.min([each.rarities(hashes) for each in lists], axis=0)
    return np.array([prose, np.minimum(prose, _web().rarities(hashes))])


def commonness(name: Name) -> float:
    """From -1.5 for a name that few people bear to 1 for John Smith. It is 0 where the lists can't tell."""
    if not (name.given and "".join(name.words).isascii()):
        return 0.0
    first, surname = rarity([name.given[0], name.surname])[0]
    if len(name.given[0]) == 1:
        first = _INITIAL
    return float(np.clip((25 - first - surname) / 6, -1.5, 1))


@cache
def _prose(language: str) -> _WordList | None:
    if not (path := wordfreq.available_languages().get(language)):
        return None
    bands = wordfreq.read_cBpack(path)  # band i holds the words whose frequency is 10^(-i/100)
    frequencies = np.repeat(10 ** (-np.arange(len(bands)) / 100), list(map(len, bands)))
    return _WordList(list(chain.from_iterable(bands)), frequencies)


@cache
def _web() -> _WordList:
    """On web pages, words such as "login" and "copyright" say next to nothing."""
    cells = (files("wordsegment") / "unigrams.txt").read_text(encoding="utf-8").split()
    words, frequencies = cells[::2], np.fromiter(map(int, cells[1::2]), float) / _WEB_WORDS
    # In text that comes stemmed, "univers" is no rare word.
    stems = Stemmer.Stemmer("en", 0).stemWords(words[:_STEMMED])
    return _WordList(words + stems, np.concatenate([frequencies, frequencies[:_STEMMED]]))
