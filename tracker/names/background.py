"""How rare words are at large. One name's documents can't say: the commonest words in them mark its main person."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import repeat

import numpy as np
import wordfreq

from tracker.compiled import Array
from tracker.names.mentions import Name

UNKNOWN = 18.0  # the rarity of a word in no list, and the most that any has
_WEB_WORDS = 6e11  # the sum of the counts in wordsegment's list


def rarity(words: list[str], languages: Sequence[str]) -> Array:
    """-log of each lower-case word's frequency: a row for prose, and a row for prose or the web, if commoner there."""
    lists = [_web(), *map(_prose, dict.fromkeys(("en", *languages)))]
    web, *others = (np.fromiter(map(each.get, words, repeat(1e-9)), np.float32, len(words)) for each in lists)
    prose = np.max(others, axis=0)
    return np.asarray(np.minimum(-np.log([prose, np.maximum(prose, web)]), UNKNOWN))


def commonness(name: Name) -> float:
    """From about -1 for a name that few people bear to 1 for John Smith. It is 0 where the lists can't tell."""
    if not (name.given and "".join(name.words).isascii()):
        return 0.0
    return float(np.clip((25 - rarity([name.given[0], name.surname], ())[0].sum()) / 6, -1.5, 1))


@cache
def _prose(language: str) -> dict[str, float]:
    return wordfreq.get_frequency_dict(language) if language in wordfreq.available_languages() else {}


@cache
def _web() -> dict[str, float]:
    """On web pages, words such as "login" and "copyright" say next to nothing."""
    cells = (files("wordsegment") / "unigrams.txt").read_text(encoding="utf-8").split()
    return dict(zip(cells[::2], (np.array(cells[1::2], float) / _WEB_WORDS).tolist(), strict=True))
