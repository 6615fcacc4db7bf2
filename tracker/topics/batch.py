"""Texts in the form that the engine reads."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, step
from tracker.records import Text
from tracker.sentences.vectors import MEANING_SIZE, NO_MEANING
from tracker.text.analyzer import Analyzer
from tracker.text.hashing import hash_strings
from tracker.topics.model.window import MAX_TOKENS

NO_MEANINGS = np.zeros((0, MEANING_SIZE), np.int8)


class Batch(NamedTuple):
    """Texts for one engine. Text i has `tokens[starts[i]:ends[i]]`; the fields are those of `Words`."""

    starts: Array
    ends: Array
    tokens: Array
    lexicon: Array
    times: Array  # epoch seconds, or NaN
    ids: Array  # hashes
    authors: Array
    meanings: Array  # a row for each text, of zeros where it has none; or no rows

    def select(self, rows: Array) -> "Batch":
        starts, ends, tokens, lexicon, times, ids, authors, meanings = self
        meanings = meanings[rows] if len(meanings) else meanings
        return Batch(starts[rows], ends[rows], tokens, lexicon, times[rows], ids[rows], authors[rows], meanings)


@step
def tokens_of(batch: Batch, i: int) -> Array:
    return batch.tokens[batch.starts[i] : min(batch.ends[i], batch.starts[i] + MAX_TOKENS)]


def batch_of(texts: Sequence[Text], analyzer: Analyzer) -> Batch:
    """It holds until the analyser's next call."""
    words, authors = analyzer.analyze(texts), [text.author or "" for text in texts]
    return Batch(
        starts=words.starts[:-1],
        ends=words.starts[1:],
        tokens=words.tokens,
        lexicon=words.lexicon,
        times=np.array([text.timestamp.timestamp() if text.timestamp else math.nan for text in texts]),
        ids=hash_strings([text.id for text in texts]),
        authors=hash_strings(authors) - hash_strings([""]) if any(authors) else np.zeros(len(texts), np.uint64),
        meanings=_meanings(texts),
    )


def _meanings(texts: Sequence[Text]) -> Array:
    meanings = [text.meaning for text in texts]
    if not any(meanings):
        return NO_MEANINGS
    return np.frombuffer(bytearray().join(each or NO_MEANING for each in meanings), np.int8).reshape(-1, MEANING_SIZE)
