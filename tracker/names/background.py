"""How rare words are at large. One name's documents can't say: the commonest words in them mark its main person."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import Stemmer
import wordfreq

from tracker.compiled import Array
from tracker.names.mentions import Name
from tracker.text.hashing import hash_strings

UNKNOWN = 18.0  # the rarity of a word in no list, and the most that any has
_STEMMED = 30_000  # of the commonest words
_INITIAL = 9.0  # the rarity of a very common first name
_WEB_WORDS = 6e11  # about the sum of the counts in wordsegment's list


class _WordList:
    def __init__(self, words: list[str], frequencies: Array) -> None:
        """A word that is listed twice has the greater frequency."""
        self._hashes, place = np.unique(hash_strings(words), return_inverse=True)
        self._rarities = np.full(len(self._hashes), UNKNOWN, np.float32)
        np.minimum.at(self._rarities, place, -np.log(frequencies).astype(np.float32))

    def rarities(self, hashes: Array) -> Array:
        at = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        return np.where(self._hashes[at] == hashes, self._rarities[at], np.float32(UNKNOWN))


def rarity(words: list[str], languages: Sequence[str] = ()) -> Array:
    """-log of each lower-case word's frequency: a row for prose, and a row for prose or the web, if commoner there."""
    hashes, place = np.unique(hash_strings(words), return_inverse=True)  # in order, they are found sooner
    lists = filter(None, map(_prose, dict.fromkeys(("en", *languages))))
    prose = np.min([each.rarities(hashes) for each in lists], axis=0)
    return np.array([prose[place], np.minimum(prose, _web().rarities(hashes))[place]])


def commonness(name: Name) -> float:
    """From -1.5 for a name that few people bear to 1 for John Smith. It is 0 where the lists can't tell."""
    if not (name.given and "".join(name.words).isascii()):
        return 0.0
    first, surname = rarity([name.given[0], name.surname])[0]
    return float(np.clip((25 - (first if len(name.given[0]) > 1 else _INITIAL) - surname) / 6, -1.5, 1))


@cache
def _prose(language: str) -> _WordList | None:
    if not (path := wordfreq.available_languages().get(language)):
        return None
    bands = wordfreq.read_cBpack(path)  # band i holds the words whose frequency is 10^(-i/100)
    frequencies = np.repeat(10 ** (-np.arange(len(bands)) / 100), list(map(len, bands)))
    return _WordList([word for band in bands for word in band], frequencies)


@cache
def _web() -> _WordList:
    """On web pages, words such as "login" and "copyright" say next to nothing."""
    cells = (files("wordsegment") / "unigrams.txt").read_text(encoding="utf-8").split()
    words, frequencies = cells[::2], np.array(cells[1::2], float) / _WEB_WORDS
    # In text that comes stemmed, "univers" is no rare word.
    stems = Stemmer.Stemmer("en", 0).stemWords(words[:_STEMMED])
    return _WordList(words + stems, np.concatenate([frequencies, frequencies[:_STEMMED]]))
