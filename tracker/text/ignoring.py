"""The words that `text.ignore` leaves out."""

import numpy as np

from tracker.compiled import Array
from tracker.config.text import TextConfig, pattern_of
from tracker.text.hashing import hash_strings
from tracker.text.languages import Stems
from tracker.text.spelling import keys_of, spellings_in


class Ignored:
    """A listed word goes in all its forms. A pattern goes by the spelling."""

    def __init__(self, config: TextConfig, stems: Stems) -> None:
        patterns = {entry: pattern_of(entry) for entry in config.ignore}
        chunks = [chunk for entry, pattern in patterns.items() if not pattern for chunk in entry.split()]
        self._patterns = [pattern for pattern in patterns.values() if pattern]
        self._keys = keys_of([word for chunk in chunks for word in spellings_in(chunk) if word])
        self._stems, self._languages = stems, config.languages

    def listed(self, language: str | None = None) -> Array:
        codes = [language] if language else self._languages
        return hash_strings([stem for code in codes for stem in self._stems.of(self._keys, code)])

    def among(self, words: Array, spellings: list[str], language: str | None = None) -> Array:
        """Which of these words go. They were stemmed by `language`, or by one of the configured ones."""
        found = np.isin(words, self.listed(language))
        if self._patterns:
            found |= np.fromiter(map(self._matches, spellings), bool, len(spellings))
        return found

    def _matches(self, spelling: str) -> bool:
        # A version's word has lost its v.
        other = "v" + spelling if "." in spelling and spelling[0].isdecimal() else spelling.lstrip("#")
        return any(pattern.fullmatch(spelling) or pattern.fullmatch(other) for pattern in self._patterns)
