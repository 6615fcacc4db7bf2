"""The dynamic NMF paper's rule for scoring learned topics against true ones (section 5)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tracker.records import Event

COMPARED, NEEDED = 5, 3


class Matches(NamedTuple):
    matched: int
    learned: int
    true: int

    @property
    def precision(self) -> float:
        return self.matched / max(self.learned, 1)

    @property
    def recall(self) -> float:
        return self.matched / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(self.learned + self.true, 1)


def match_topics(learned: Iterable[Sequence[str]], true: Iterable[Sequence[str]]) -> Matches:
    """A learned topic matches the most similar true one if 3 of their 5 first words agree. A repeat is a mistake."""
    learned_words, true_words = [_first_words(each) for each in learned], [_first_words(each) for each in true]
    found = set()
    for words in learned_words:
        shared = [len(words & other) for other in true_words]
        if max(shared, default=0) >= NEEDED:
            found.add(shared.index(max(shared)))
    return Matches(len(found), len(learned_words), len(true_words))


def learned_keywords(events: Iterable[Event]) -> list[list[str]]:
    """The latest keywords of every topic that was ever announced, those later merged or retired included."""
    return list({(event.data.stream, event.data.topic): event.data.keywords for event in events}.values())


def _first_words(keywords: Sequence[str]) -> set[str]:
    # A phrase counts as its words, so that it buys no room beyond the five.
    words = dict.fromkeys(" ".join(keywords).casefold().split())
    return set(list(words)[:COMPARED])
