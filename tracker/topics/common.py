"""Starting topics that the rehearsal misses, because their words are too common to surprise."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tracker.compiled import Array, kernel, step

_SEEDS, _ROUNDS = 60, 3
_LEAST_TEXTS, _LEAST_SHARE = 6, 0.025  # of such a topic
_MOST_WEIGHT = 0.75  # of one word in it
_MOST_LIKENESS = 0.4  # its cosine to another


class Rows(NamedTuple):
    """Text i has the words and weights from `starts[i]` up to `starts[i + 1]`."""

    starts: Array
    words: Array
    weights: Array


def common_topics(texts: Any, left: Array, known: Array, least_cosine: float) -> Iterator[tuple[Array, Array]]:
    """Each with its texts. It grows from one of the heaviest words of those that are `left` of a sparse matrix."""
    least_texts, by_word = max(_LEAST_TEXTS, _LEAST_SHARE * len(left)), texts.T.tocsr()
    rows = Rows(texts.indptr.astype(np.int64), texts.indices.astype(np.int64), texts.data)
    counts = np.empty(texts.shape[1])
    for seed in np.argsort(-(by_word @ left), kind="stable")[:_SEEDS].tolist():
        topic, members = np.empty(texts.shape[1]), np.zeros(len(left), bool)
        members[by_word.indices[by_word.indptr[seed] : by_word.indptr[seed + 1]]] = True
        members &= left
        if not _grow(rows, left, float(least_texts), least_cosine, members, topic, counts):
            continue
        if topic.max() < _MOST_WEIGHT and (known * topic).sum(axis=1).max(initial=0) < _MOST_LIKENESS:
            left, known = left & ~members, np.vstack([known, topic])
            yield topic, members


@kernel
def _grow(
    rows: Rows, left: Array, least_texts: float, least_cosine: float, members: Array, topic: Array, counts: Array
) -> bool:
    """Make a topic of its members, and members of the texts near it, in turns. Returns whether enough remain."""
    size = 0
    for text in range(len(members)):
        size += members[text]
    for _ in range(_ROUNDS):
        if size < least_texts / 2:
            return False
        peak, size = _sum_shared_words(rows, members, max(3.0, size / 10), topic, counts), 0
        for text in range(len(members)):
            cosine = 0.0
            for cell in range(rows.starts[text], rows.starts[text + 1] if left[text] else 0):
                weight = topic[rows.words[cell]]
                # Its heaviest word counts half, so that one word alone makes no topic.
                cosine += rows.weights[cell] * (weight / 2 if weight == peak else weight)
            members[text] = cosine >= least_cosine
            size += members[text]
    return size >= least_texts


@step
def _sum_shared_words(rows: Rows, members: Array, least_count: float, topic: Array, counts: Array) -> float:
    """Write the unit sum of the words that enough members have to `topic`. Returns its largest weight."""
    for word in range(len(topic)):
        topic[word] = counts[word] = 0
    for text in range(len(members)):
        for cell in range(rows.starts[text], rows.starts[text + 1] if members[text] else 0):
            topic[rows.words[cell]] += rows.weights[cell]
            counts[rows.words[cell]] += 1
    squares = peak = 0.0
    for word in range(len(topic)):
        topic[word] *= counts[word] >= least_count
        squares += topic[word] * topic[word]
    for word in range(len(topic)):
        if topic[word]:
            topic[word] /= math.sqrt(squares)
            peak = max(peak, topic[word])
    return peak
