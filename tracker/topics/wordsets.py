"""Texts as plain sets of word keys, for what is done outside the compiled loop."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tracker.compiled import Array
from tracker.records import Text
from tracker.text.analyzer import Analyzer
from tracker.topics.batch import Batch


def word_sets(strings: Sequence[str], analyzer: Analyzer, selected: bool = False) -> list[frozenset[int]]:
    """With `selected`, they are keywords, which no tagger is to cut down. It ends the analyser's last batch."""
    words = analyzer.analyze([Text(string, selected=string if selected else None) for string in strings])
    keys, starts = words.lexicon["word"][words.tokens["entry"]].tolist(), words.starts.tolist()
    return [frozenset(keys[start:end]) for start, end in pairwise(starts)]


def tokens_by_text(batch: Batch) -> tuple[Array, Array]:
    """For each token of the batch, the row of its text and the key of its word."""
    lengths = batch.ends - batch.starts
    places = np.repeat(batch.starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
    return np.repeat(np.arange(len(lengths)), lengths), batch.lexicon["word"][batch.tokens["entry"][places]]
