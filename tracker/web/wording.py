"""Finding a topic by any words that it has gone by. static/search.js does the same in the page, with these stems."""

import unicodedata
from collections.abc import Iterable

import regex

from tracker.config.text import TextConfig
from tracker.text.languages import Stems

# "Add-ons" is "addons", and "café" is "cafe".
_IGNORED = regex.compile(r"[\p{Pd}\u0300-\u036f]")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def folded(text: str) -> str:
    if text.isascii():  # much quicker
        return text.lower().replace("-", "")
    return str(_IGNORED.sub("", unicodedata.normalize("NFKD", text).lower()))


class Wording:
    def __init__(self, config: TextConfig, phrases: Iterable[str]) -> None:
        self._stemmer, self._language = Stems(config.languages, enabled=True), config.languages[0]
        words = sorted(set(_WORD.findall(" ".join(phrases).lower())))
        self.stems = dict(zip(map(folded, words), self._stems_of(words), strict=True))

    def matches(self, search: str, phrases: Iterable[str]) -> bool:
        """Whether each word of the search is within a phrase, or has the stem of one of their words."""
        text = folded("\n".join(phrases))
        stems = {self.stems.get(word) for word in _WORD.findall(text)}
        closed_up = text.replace(" ", "").split("\n")
        words = search.lower().split()
        pairs = zip(map(folded, words), self._stems_of(words), strict=True)
        return all(word in text or word in closed_up or stem in stems for word, stem in pairs)

    def _stems_of(self, words: list[str]) -> list[str]:
        return list(map(folded, self._stemmer.of(words, self._language)))
