"""The words that tell one person from the others."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tracker.compiled import Array
from tracker.names.table import Table, tabulate
from tracker.names.words import DocumentWords

NO_LABEL = "(no words)"
_KEYWORDS = 8
_CANDIDATES = 24
_LABEL_KEYWORDS = 3


class WeightedTerms(NamedTuple):
    """Each row of the table has a weight, and the first and last token that spell its term, or -1."""

    table: Table
    weights: Array
    first: Array
    last: Array
    words: DocumentWords


def keywords(terms: WeightedTerms, clusters: Array) -> list[list[str]]:
    """For each cluster, numbered from 0: terms that weigh much in many of its documents and are rare in the others."""
    table, count = terms.table, int(clusters.max()) + 1
    rows = np.flatnonzero(terms.first >= 0)
    term = np.repeat(np.arange(len(table.sharers)), table.sharers)[rows]
    cluster = clusters[table.documents[rows]]
    _, cell, first = tabulate(cluster, term, len(table.sharers))  # a cell for each term of each cluster
    inside = np.bincount(cell)
    scores = np.bincount(cell, terms.weights[rows]) * inside / table.sharers[term[first]] * np.sqrt(inside)
    bounds = np.searchsorted(cluster[first], np.arange(count + 1))
    best = (start + _highest(scores[start:end]) for start, end in pairwise(bounds))
    return [_spelled(terms, rows[first[cells]], inside[cells].tolist()) for cells in best]


def _highest(scores: Array) -> Array:
    """The places of the best scores, in order. Of two equal ones, the earlier leads."""
    least = np.partition(scores, -_CANDIDATES)[-_CANDIDATES] if len(scores) > _CANDIDATES else 0
    able = np.flatnonzero(scores >= least)
    return able[np.argsort(-scores[able], kind="stable")[:_CANDIDATES]]


def _spelled(terms: WeightedTerms, rows: Array, documents: list[int]) -> list[str]:
    """No word twice. A word gives way to a phrase that it mostly stands in."""
    words = terms.words
    tokens = list(zip(terms.first[rows].tolist(), terms.last[rows].tolist(), strict=True))
    parts = list(zip(words.word[terms.first[rows]].tolist(), words.word[terms.last[rows]].tolist(), strict=True))
    phrase_of = {word: at for at in reversed(range(len(rows))) if len(set(parts[at])) > 1 for word in parts[at]}
    chosen: list[str] = []
    used: set[int] = set()
    for at, (word, other) in enumerate(parts):
        phrase = phrase_of.get(word, at)
        if word == other and 3 * documents[phrase] >= 2 * documents[at] and used.isdisjoint(parts[phrase]):
            at = phrase
        if len(chosen) < _KEYWORDS and used.isdisjoint(parts[at]):
            used.update(parts[at])
            chosen.append(" ".join(map(words.spelling, dict.fromkeys(tokens[at]))))
    return chosen


def labels(keywords_of: list[list[str]]) -> list[str]:
    """The first keywords of each cluster. Where two labels would be the same, they get more."""
    short = [", ".join(each[:_LABEL_KEYWORDS]) for each in keywords_of]
    uses = Counter(short)
    return [
        (label if uses[label] == 1 else ", ".join(each)) or NO_LABEL
        for label, each in zip(short, keywords_of, strict=True)
    ]
