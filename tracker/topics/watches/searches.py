"""Many searches in one pass: a text is put only to those whose key word it has."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tracker.text.search import Phrase, Search, words_of

_TEXTS_AT_ONCE = 1024


class Searches:
    def __init__(self, queries: Sequence[str]) -> None:
        self._searches = list(map(Search, queries))
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_prefix: dict[str, list[int]] = defaultdict(list)
        for number, search in enumerate(self._searches):
            # A long word is likely to be rare.
            for phrase in max(search.needed, key=lambda choice: min(len(_key_word(each)) for each in choice)):
                word = _key_word(phrase)
                is_prefix = phrase.is_prefix and word == phrase.words[-1]
                (self._by_prefix if is_prefix else self._by_word)[word].append(number)
        self._prefixes = tuple(self._by_prefix)

    def hits(self, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The row of each text that matches, with the search's number."""
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            words = [set(words_of(text)) for text in texts[start : start + _TEXTS_AT_ONCE]]
            woken = self._woken(set().union(*words))
            key_words = set(woken)
            for row, own in enumerate(words, start):
                for number in {number for word in own & key_words for number in woken[word]}:
                    if self._searches[number].matches(texts[row]):
                        yield row, number

    def _woken(self, words: set[str]) -> dict[str, list[int]]:
        """The searches for each of these words that has any."""
        woken = {word: self._by_word[word] for word in words if word in self._by_word}
        for word in (word for word in words if word.startswith(self._prefixes)):
            found = [number for prefix in filter(word.startswith, self._prefixes) for number in self._by_prefix[prefix]]
            woken[word] = woken.get(word, []) + found
        return woken


@lru_cache(128)
def searches_for(queries: tuple[str, ...]) -> Searches:
    """Streams with the same watches share one."""
    return Searches(queries)


def _key_word(phrase: Phrase) -> str:
    return max(phrase.words, key=len)
