"""Which texts are like a few examples: a cosine between sets of words, in which rare words count for more."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Self

import numpy as np
from msgspec import Struct

from tracker.compiled import Array
from tracker.topics.batch import Batch
from tracker.topics.model.tables import NONE
from tracker.topics.model.vocabulary import Vocabulary
from tracker.topics.wordsets import tokens_by_text

LEAST_COSINE = 0.2
_WORDS = 500
_BLOCK = 128  # the weights change at multiples of this position, so that batching changes nothing
_MOST_TEXTS = 200_000  # then the counts are halved
_OTHER_WORD = 4.0  # the weight of a word that the examples lack


class Likeness(Struct):
    """It counts its own words in the stream, since the vocabulary's counts can be read only between batches."""

    keys: list[int]  # rising
    examples: list[int]  # how many have each word
    counts: list[float] = []  # of the stream's texts that have it,
    texts: float = 0.0  # among so many
    weights: list[float] = []

    @classmethod
    def of(cls, examples: Sequence[frozenset[int]]) -> Self:
        words = sorted(Counter(chain(*map(sorted, examples))).most_common(_WORDS))
        return cls([key for key, _ in words], [count for _, count in words])

    def started(self, vocabulary: Vocabulary) -> "Likeness":
        slots = vocabulary.slots(np.array(self.keys, np.uint64))
        counts = np.where(slots == NONE, 0.0, vocabulary.words["texts"][slots].astype(float))
        texts = float(vocabulary.totals["texts"][0])
        return Likeness(self.keys, self.examples, counts.tolist(), texts, _weights(counts, texts).tolist())

    def cosines(self, batch: Batch, read: int) -> Array:
        """For each of the texts after position `read`. It learns from them."""
        keys, size = np.array(self.keys, np.uint64), len(batch.starts)
        rows, tokens = tokens_by_text(batch)
        places = np.minimum(keys.searchsorted(tokens), len(keys) - 1)
        is_shared = keys[places] == tokens
        others = np.bincount(rows[~is_shared], minlength=size) * _OTHER_WORD**2
        rows, places = np.divmod(np.unique(rows[is_shared] * len(keys) + places[is_shared]), len(keys))

        counts, weights, examples = np.array(self.counts), np.array(self.weights), np.array(self.examples)
        cosines = np.zeros(size)
        for start, end in pairwise([0, *range(_BLOCK - read % _BLOCK, size, _BLOCK), size]):
            block = slice(*rows.searchsorted([start, end]))
            own, words, length = rows[block] - start, places[block], end - start
            products = np.bincount(own, (weights**2 * examples)[words], length)
            squares = np.bincount(own, weights[words] ** 2, length) + others[start:end]
            cosines[start:end] = products / np.maximum(np.sqrt(squares) * np.linalg.norm(weights * examples), 1e-9)
            counts += np.bincount(words, minlength=len(keys))
            self.texts += length
            if (read + end) % _BLOCK == 0:
                if self.texts > _MOST_TEXTS:
                    counts, self.texts = counts / 2, self.texts / 2
                weights = _weights(counts, self.texts)
        self.counts, self.weights = counts.tolist(), weights.tolist()
        return cosines


def _weights(counts: Array, texts: float) -> Array:
    # A word that the stream has hardly ever used says little about what else is wanted.
    return np.asarray(np.log((texts + 200) / (counts + 3 + texts / 1000)))
