"""A topic's example texts: typical, and unlike each other."""

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.topics.state import EXAMPLES

_SAME_WORDS = 0.6
_FADE = 0.996  # at each offer, so that the founding texts, which match their own words, give way


@step
def _bits(value: int) -> int:
    count = 0
    while value:
        value &= value - 1
        count += 1
    return count


@step
def offer_example(topic: Record, position: int, cells: Array, words: Array, cosine: float) -> None:
    worst = 0
    for i in range(EXAMPLES):
        if topic.examples[i] == position:
            return
        topic.example_scores[i] *= _FADE
        if topic.example_scores[i] < topic.example_scores[worst]:
            worst = i
    if cosine <= topic.example_scores[worst]:
        return
    imprint = 0
    for i in range(len(cells)):
        if cells[i].weight * cells[i].weight * min(len(cells), 16) > 0.3:
            imprint |= 1 << int(np.int64(words[cells[i].word].key) >> 32 & 63)
    for i in range(EXAMPLES):
        other = topic.example_prints[i]
        if topic.examples[i] and _bits(imprint & other) >= _SAME_WORDS * _bits(imprint | other):
            worst = i
    if cosine > topic.example_scores[worst]:
        topic.examples[worst], topic.example_scores[worst], topic.example_prints[worst] = position, cosine, imprint


@step
def let_examples_go(topic: Record) -> None:
    """When a topic comes back, its new texts are the ones to show."""
    for i in range(EXAMPLES):
        topic.example_scores[i] *= 0.01
