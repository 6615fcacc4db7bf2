"""A topic's example texts: typical, and unlike each other."""

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.topics.model import Model
from tracker.topics.model.topics import EXAMPLES
from tracker.topics.rules.fitting import cosine_at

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
def _imprint(terms: Array, words: Array) -> int:
    """A bit for each of a text's main words."""
    imprint = 0
    for i in range(len(terms)):
        if terms[i].weight * terms[i].weight * min(len(terms), 16) > 0.3:
            imprint |= 1 << int(words[terms[i].index].key >> np.uint64(32)) % 63
    return imprint


@step
def offer_example(detail: Record, position: int, terms: Array, words: Array, cosine: float) -> None:
    worst = 0
    for i in range(EXAMPLES):
        if detail.examples[i] == position:
            return
        detail.example_scores[i] *= _FADE if detail.example_scores[i] > 1e-6 else 1.0
        if detail.example_scores[i] < detail.example_scores[worst]:
            worst = i
    if cosine <= detail.example_scores[worst]:
        return
    imprint = _imprint(terms, words)
    for i in range(EXAMPLES):
        other = int(detail.example_prints[i])
        if detail.examples[i] and _bits(imprint & other) >= _SAME_WORDS * _bits(imprint | other):
            worst = i
    if cosine > detail.example_scores[worst]:
        detail.examples[worst], detail.example_scores[worst], detail.example_prints[worst] = position, cosine, imprint


@step
def rank_examples(model: Model, slot: int) -> None:
    """A text was scored as it came, and the topic may have become something else since."""
    detail, profile, window = model.topics.details[slot], model.topics.profiles[slot], model.window
    for i in range(EXAMPLES):
        if detail.examples[i] >= window.bounds[0].remembered and detail.example_scores[i] > 0:
            detail.example_scores[i] = cosine_at(model, detail.examples[i], profile)


@step
def withdraw_example(detail: Record, position: int) -> None:
    """The text has moved. A topic's only example stays until another is offered, since events must show one."""
    held = 0
    for i in range(EXAMPLES):
        held += detail.examples[i] != 0
    for i in range(EXAMPLES):
        if detail.examples[i] == position:
            detail.examples[i], detail.example_scores[i] = 0 if held > 1 else position, 0 if held > 1 else -1


@step
def let_examples_go(detail: Record) -> None:
    """When a topic comes back, its new texts are the ones to show."""
    for i in range(EXAMPLES):
        detail.example_scores[i] *= 0.01
