"""Searches as people type them, in any script. The archive's indexes and the watches split words by these rules."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

from tracker.errors import UserError

MAX_QUERY_LENGTH = 500

_BEYOND_ASCII = re.compile("[^\x00-\x7f]+")
_WORD = re.compile("[a-z0-9\x80-\U0010ffff]+")
_SYMBOL = regex.compile(r"\p{So}")
# Accents, the vowel signs of Hebrew and Arabic, and what has no width.
_LEFT_OUT = regex.compile(
    r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670\p{DI}--\u200b]", regex.V1
)
_SEPARATOR = regex.compile(r"[^\p{L}\p{M}\p{N}\p{So}]")
# Where words or their endings are not set apart, each character counts as a word, and a word as a phrase.
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=SA}ー]")
_TERM = re.compile(r'(-?)(?:["“„«]([^"“”»]*)["“”»]?(\*?)|(\S+))')


def searchable(text: str) -> str:
    """The text with all but ASCII folded. Its words are then the runs of ASCII letters, digits and other scripts."""
    return text if text.isascii() else _BEYOND_ASCII.sub(lambda run: _folded(run[0]), text)


def words_of(text: str) -> list[str]:
    return split(searchable(text))


def split(folded: str) -> list[str]:
    return _WORD.findall(folded.lower())


@lru_cache(8192)
def _folded(run: str) -> str:
    bare = unicodedata.normalize("NFKD", _SYMBOL.sub(r" \g<0> ", run)).casefold().lower().replace("ı", "i")
    letters = _SEPARATOR.sub(" ", unicodedata.normalize("NFC", _LEFT_OUT.sub("", bare)))
    return str(_UNSPACED.sub(r" \g<0> ", letters))


class Phrase(NamedTuple):
    """Words that follow each other."""

    words: tuple[str, ...]
    is_prefix: bool  # the last word may go on

    def is_in(self, spaced: str) -> bool:
        return f" {' '.join(self.words)}{'' if self.is_prefix else ' '}" in spaced


class Search:
    """All its words, in any case and with any accents. It may have `"a phrase"`, `prefix*`, `-word` and `a OR b`."""

    def __init__(self, query: str) -> None:
        if len(query) > MAX_QUERY_LENGTH:
            raise UserError(f"A search may have {MAX_QUERY_LENGTH} characters at most.")
        self.needed: list[list[Phrase]] = []  # one of each list
        self.unwanted: list[Phrase] = []
        is_alternative = False
        for minus, quoted, star, bare in _TERM.findall(query):
            if bare == "OR" and self.needed and not minus:
                is_alternative = True
            elif words := words_of(quoted or bare):
                phrase = Phrase(tuple(words), bool(star) or bare.endswith("*"))
                if minus:
                    self.unwanted.append(phrase)
                elif is_alternative:
                    self.needed[-1].append(phrase)
                else:
                    self.needed.append([phrase])
                is_alternative = False
        if not self.needed:
            raise UserError("A search needs a word to look for.")

    def matches(self, text: str) -> bool:
        spaced = f" {' '.join(words_of(text))} "
        has_all = all(any(phrase.is_in(spaced) for phrase in choice) for choice in self.needed)
        return has_all and not any(phrase.is_in(spaced) for phrase in self.unwanted)
