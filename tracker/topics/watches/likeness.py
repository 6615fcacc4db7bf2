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

_LEAST_COSINE = 0.2
_WORDS = 500
_BLOCK = 128  # the weights change at multiples of this position, so that batching changes nothing
_MOST_TEXTS = 200_000  # then the counts are halved
_OTHER_WORD = 4.0  # the weight of a word that the examples lack
# How many of the examples have the word, and how many of the stream's texts.
_WORD = np.dtype([("key", "<u8"), ("examples", "<f8"), ("texts", "<f8"), ("weight", "<f8")])


class Likeness(Struct):
    """It counts its own words in the stream, since the vocabulary's counts can be read only between batches."""

    words: bytes  # rows of `_WORD`
    texts: float = 0.0  # among which they were counted

    @classmethod
    def of(cls, examples: Sequence[frozenset[int]]) -> Self:
        words = sorted(Counter(chain(*map(sorted, examples))).most_common(_WORDS))
        return cls(np.array([(key, count, 0, 0) for key, count in words], _WORD).tobytes())

    def started(self, vocabulary: Vocabulary) -> "Likeness":
        words, texts = np.frombuffer(self.words, _WORD).copy(), float(vocabulary.totals["texts"][0])
        slots = vocabulary.slots(words["key"].copy())
        words["texts"] = np.where(slots == NONE, 0, vocabulary.words["texts"][slots])
        words["weight"] = _weights(words["texts"], texts)
        return Likeness(words.tobytes(), texts)


def alike(likenesses: Sequence[Likeness], batch: Batch, read: int) -> Array:
    """Whether each of the texts after position `read` (rows) fits each likeness (columns). These learn from them."""
    words = np.frombuffer(bytearray().join(each.words for each in likenesses), _WORD)
    owners = np.repeat(np.arange(len(likenesses)), [len(each.words) // _WORD.itemsize for each in likenesses])
    texts, size = np.array([each.texts for each in likenesses]), len(batch.starts)
    found = np.zeros((size, len(likenesses)), np.bool_)
    for start, end in pairwise([0, *range(_BLOCK - read % _BLOCK, size, _BLOCK), size]):
        found[start:end] = _cosines(words, owners, batch.select(np.arange(start, end))) >= _LEAST_COSINE
        texts += end - start
        if end > start and (read + end) % _BLOCK == 0:
            kept = np.where(texts > _MOST_TEXTS, 0.5, 1.0)
            texts *= kept
            words["texts"] *= kept[owners]
            words["weight"] = _weights(words["texts"], texts[owners])
    learnt, start = words.tobytes(), 0
    for each, count in zip(likenesses, texts.tolist(), strict=True):
        each.words, each.texts, start = learnt[start : start + len(each.words)], count, start + len(each.words)
    return found


def _cosines(words: Array, owners: Array, batch: Batch) -> Array:
    """A row for each text and a column for each owner of words. It adds the texts to the words' counts."""
    places, rows, repeats = _occurrences(words["key"], batch)
    words["texts"] += np.bincount(places, minlength=len(words))
    wanted, weights = words["weight"] * words["examples"], words["weight"][places]
    wanted_squares = np.bincount(owners, wanted**2)
    shape = len(batch.starts), len(wanted_squares)
    cells = rows * shape[1] + owners[places]

    def sums(values: Array) -> Array:
        return np.bincount(cells, values, shape[0] * shape[1]).reshape(shape)

    others = (batch.ends - batch.starts)[:, None] - sums(repeats)
    squares = sums(weights**2) + others * _OTHER_WORD**2
    return np.asarray(sums(weights * wanted[places]) / np.maximum(np.sqrt(squares * wanted_squares), 1e-9))


def _occurrences(keys: Array, batch: Batch) -> tuple[Array, Array, Array]:
    """For each of the keys and each text that has it: the key's place, the text's row, and how often."""
    rows, tokens = tokens_by_text(batch)
    (distinct, numbers), size = np.unique(tokens, return_inverse=True), len(batch.starts)
    pairs, repeats = np.unique(numbers * size + rows, return_counts=True)
    ordered = distinct[pairs // size]
    ends = ordered.searchsorted(keys, "right")
    counts = ends - ordered.searchsorted(keys)
    chosen = np.repeat(ends - counts.cumsum(), counts) + np.arange(counts.sum())
    return np.repeat(np.arange(len(keys)), counts), pairs[chosen] % size, repeats[chosen]


def _weights(counts: Array, texts: Array | float) -> Array:
    # A word that the stream has hardly ever used says little about what else is wanted.
    return np.asarray(np.log((texts + 200) / (counts + 3 + texts / 1000)))
