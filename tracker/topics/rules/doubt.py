"""Reasons to doubt a network's verdict. Labels often make a story of a country, and the networks learn that too."""

import math

from tracker.compiled import Array, Record, step
from tracker.topics.model import Model
from tracker.topics.model.profile import terms_of
from tracker.topics.model.vocabulary import Vocabulary, capital_share
from tracker.topics.model.window import Window, text_at, vector_of

_NEAREST_TEXTS = 3
_LATEST_TEXTS = 6
_MATURE_STREAM = 1500  # texts. A younger one may just not have met its other subjects yet.
_ZERO, _NINE = b"09"


@step
def _usualness(rate: float, profile: Record, position: int) -> float:
    """How fast a word of this rate comes, against the group's texts near a position. It is far below 1 in a burst."""
    arrivals, count, first = profile.arrivals, min(int(profile.arrived), _NEAREST_TEXTS), 0
    while first + count < profile.arrived and arrivals[first] - position > position - arrivals[first + count]:
        first += 1
    if count == 0:
        return 1.0
    return float(rate * (max(arrivals[first], position) - min(arrivals[first + count - 1], position)) / count)


@step
def name_alone(evidence: Record, other: Record, position: int, tuning: Record) -> float:
    """How far all that ties a text or a group to the other is a standing name, such as a state's or a company's.

    An event's name comes in clumps, and a standing name is a story only while it comes faster than usual.
    """
    overlap = evidence.overlap
    unbacked = 2 - 2 * max(overlap.rest / tuning.depth, evidence.meaning.mean_cosine / tuning.backing)
    standing = overlap.phrase_named * min(tuning.clumping - overlap.phrase_clumping, 1.0)
    if unbacked <= 0 or standing <= 0:
        return 0.0
    usualness = _usualness(math.exp(-overlap.phrase_rarity), other, position) / tuning.usualness
    return float(tuning.lone_name * min(unbacked, 1.0) * standing * min(usualness, 1.0) ** 2)


@step
def vagueness(evidence: Record, norms: Record, tuning: Record) -> float:
    """How far their texts are only as alike as any two of the stream, as long tickets full of stock phrases are."""
    mean_cosine = math.exp(evidence.overlap.mean_cosine) * (norms.farthest + 0.05) - 0.005
    if mean_cosine >= tuning.lift * norms.chance or norms.random_pairs < _MATURE_STREAM:
        return 0.0
    is_loose = min(max((tuning.tight - mean_cosine / norms.nearest) / 0.1, 0.0), 1.0)
    return float(min((tuning.lift - mean_cosine / norms.chance) / (tuning.lift - 1.2), 1.0) * is_loose)


@step
def word_alone(evidence: Record, tuning: Record) -> float:
    """From 0 to 1: how far a match rests on one word or name, which is a small part of the text."""
    overlap = evidence.overlap
    unbacked = max(1 - max(evidence.meaning.mean_cosine, 0.0) / tuning.backing, 0.0)
    return float(overlap.phrase * overlap.phrase * (1 - overlap.covered) * unbacked)


@step
def most_affinity(evidence: Record, tuning: Record) -> float:
    """What plain evidence allows. On an unfamiliar feed the network may take any big topic for the feed's one story."""
    against_nearest = evidence.overlap.cosine / (evidence.nearest_of_all + 0.05)
    return float(tuning.trust * (against_nearest + 1.5 * math.exp(evidence.overlap.mean_cosine)))


@step
def _is_name_or_code(vocabulary: Vocabulary, word: int) -> bool:
    spelling = vocabulary.spellings[word]
    has_digit = False
    for i in range(spelling.length):
        has_digit |= _ZERO <= spelling.letters[i] <= _NINE
    return has_digit or capital_share(vocabulary.words[word]) > 0.6


@step
def _weight_in(terms: Array, word: int) -> float:
    for i in range(len(terms)):
        if terms[i].index == word:
            return float(terms[i].weight)
    return 0.0


@step
def _texts_with(window: Window, positions: Array, word: int) -> int:
    count = 0
    for i in range(len(positions)):
        count += _weight_in(vector_of(window, text_at(window, positions[i])), word) > 0
    return count


@step
def _has_own_name(model: Model, terms: Array, positions: Array, other: Array, other_positions: Array) -> bool:
    """Whether a heavy name or code is in all of these texts, and not on the other side."""
    for i in range(len(terms)):
        word, weight = int(terms[i].index), terms[i].weight / terms[0].weight
        if weight > 0.4 and _is_name_or_code(model.vocabulary, word):
            is_own = _weight_in(other, word) < 0.1 * weight * other[0].weight
            if len(other_positions) == _LATEST_TEXTS:  # a group goes by those: its older texts may have been mixed
                is_own = _texts_with(model.window, other_positions, word) == 0
            if is_own and _texts_with(model.window, positions, word) == len(positions):
                return True
    return False


@step
def _latest(window: Window, positions: Array) -> Array:
    count = 0
    while count < min(len(positions), _LATEST_TEXTS) and positions[count] >= window.bounds[0].remembered:
        count += 1
    return positions[:count]


@step
def names_differ(
    model: Model, evidence: Record, terms: Array, positions: Array, other: Record, tuning: Record
) -> float:
    """How far two sides say the same of different things: of Gaza and Libya, or of two error codes.

    A sentence model hardly tells those apart. `positions` are the own side's texts, newest first, or none for a text.
    """
    by_words = evidence.meaning.word_cosine if evidence.meaning.spread else evidence.overlap.cosine
    same_words, theirs = (by_words - tuning.same_words) / 0.15, terms_of(other)
    if same_words <= 0 or other.arrived < 2:
        return 0.0
    own_texts, their_texts = _latest(model.window, positions), _latest(model.window, other.arrivals[: other.arrived])
    if not _has_own_name(model, terms, own_texts, theirs, their_texts if len(own_texts) else own_texts):
        return 0.0
    return float(tuning.other_name * min(same_words, 1.0) * _has_own_name(model, theirs, their_texts, terms, own_texts))


@step
def doubt_of(
    model: Model, evidence: Record, terms: Array, positions: Array, position: int, other: Record, tuning: Record
) -> float:
    """From 0 to 1, that a text at a position, or a group of texts around it, is one story with the other."""
    differ = names_differ(model, evidence, terms, positions, other, tuning)
    return max(differ, name_alone(evidence, other, position, tuning), vagueness(evidence, model.norms[0], tuning))
