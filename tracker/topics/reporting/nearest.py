"""The topics nearest to a text, also where it belongs to none of them."""

import math

import numpy as np

from tracker.compiled import Array, Record, kernel, step
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM, offer
from tracker.topics.model import Model
from tracker.topics.model.meanings import MEANING, centre_first
from tracker.topics.model.profile import cosine_to
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE, RETIRED

_NEAREST = 5
_WORDS = 128  # of a text, the first
_TERMS = 2 * _WORDS  # with their variants
_LEAST_LETTERS = 4
_VARIANT = 0.7  # what a word counts that only begins like the text's
_CASE_BIT = 32


@step
def _begins_alike(entry: Record, spelling: Record) -> bool:
    """Whether one is the start of the other, as with OAuth and OAuth2."""
    shorter = min(int(entry.length), int(spelling.length))
    for i in range(shorter):
        if entry.spelling[i] | _CASE_BIT != spelling.letters[i] | _CASE_BIT:
            return False
    return shorter >= _LEAST_LETTERS


@step
def _add_term(terms: Array, count: int, word: int, weight: float) -> int:
    for i in range(count):
        if terms[i].index == word:
            return count
    if count < len(terms):
        terms[count].index, terms[count].weight = word, weight
    return min(count + 1, len(terms))


@step
def _add_variants(model: Model, entry: Record, weight: float, terms: Array, count: int) -> int:
    for slot in range(model.topics.counts[0].rows):
        detail = model.topics.details[slot]
        for k in range(detail.indexed):
            if _begins_alike(entry, model.vocabulary.spellings[detail.leading[k].index]):
                count = _add_term(terms, count, int(detail.leading[k].index), weight)
    return count


@kernel
def _rank(model: Model, entries: Array, words: Array, given: Array, nearest: Array) -> int:
    terms, count, square, found = local_array(_TERMS, TERM), 0, 0.0, 0
    vocabulary, topics, meaning = model.vocabulary, model.topics, local_array(1, MEANING)[0]
    centre_first(given, model.norms[0].usual_meaning, meaning)
    for i in range(len(entries)):
        texts = 0.0 if words[i] == NONE else float(vocabulary.words[words[i]].texts)
        rarity = math.log(1 + vocabulary.totals[0].texts / (texts + 2))
        square += rarity * rarity
        if words[i] != NONE:
            count = _add_term(terms, count, int(words[i]), rarity)
        if words[i] == NONE or not topics.heads[words[i]].postings:
            count = _add_variants(model, entries[i], _VARIANT * rarity, terms, count)
    for i in range(count):
        terms[i].weight /= math.sqrt(square)
    for slot in range(topics.counts[0].rows):
        if topics.standings[slot].state in (LIVE, RETIRED):
            cosine = cosine_to(topics.profiles[slot], terms[:count], meaning, vocabulary.places)
            found = offer(nearest, found, slot, cosine) if cosine > 0 else found
    return found


def nearest_topics(model: Model, entries: Array, meanings: Array) -> Array:
    """Slots with their cosines, nearest first, for a text with these entries of the lexicon, and any meaning."""
    entries = entries[np.sort(np.unique(entries["word"], return_index=True)[1])[:_WORDS]]
    nearest = np.zeros(_NEAREST, TERM)
    return nearest[: _rank(model, entries, model.vocabulary.slots(entries["word"].copy()), meanings, nearest)]
