"""What a burst's texts have in common, and whether that is new."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, f8, i8, record
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM, dot_marked, mark, normalise, sort_largest, unmark
from tracker.topics.alarms.bursts import Outlook, contrast, is_version, list_texts, log_ratio, word_in_span
from tracker.topics.model import Model
from tracker.topics.model.forms import marks_in
from tracker.topics.model.profile import ARRIVALS
from tracker.topics.model.tables import NONE
from tracker.topics.model.vocabulary import capital_share
from tracker.topics.model.window import INDEXED_WORDS, Window, text_at, vector_of

_SHARED_WORDS = 6
_MOST_WORDS = ARRIVALS * INDEXED_WORDS
_MANY, _NEARLY_ALL = 0.25, 0.8  # of its texts
_RAREST = 1 / 5000
_SOUGHT_WORDS, _FOUND_BY_WORD = 2, 128
_FOUND = _SOUGHT_WORDS * _FOUND_BY_WORD
_ALIKE = 0.6  # of the mean fit of a burst's own texts

LIKENESS = record(
    cohesion=f8,  # the mean cosine between two of its texts, but for versions
    sameness=f8,  # the share of their words that nearly all have
    words=i8,
    shared=(TERM, _SHARED_WORDS),  # the heaviest of those that several have, but versions, at unit length,
    uses=(i8, _SHARED_WORDS),  # and how many have each
    fits=(f4, ARRIVALS),  # each text's product with them
    names=f8,  # the share of those that capitalised words hold,
    own_names=f8,  # and the share of a text that other such words do
    same_opening=f8,  # the share of its texts that begin with one word
    lead=i8,  # the shared word that has risen most,
    word_surprise=f8,  # and by how much
    risen=f8,  # the same for them all, where those that have risen in other texts too count little
    company=f8,  # how unlikely it is that the texts share the others by chance
)


@step
def _heaviest(window: Window, position: int) -> Array:
    return vector_of(window, text_at(window, position))[:INDEXED_WORDS]


@step
def _same_opening(window: Window, members: Array) -> float:
    openings, most = local_array(ARRIVALS, np.int64), 0
    for i in range(len(members)):
        openings[i], same = marks_in(int(text_at(window, members[i]).sample[0]))[0], 0
        for j in range(i + 1):
            same += openings[j] == openings[i]
        most = max(most, same)
    return most / len(members)


@step
def compare_texts(model: Model, members: Array, likeness: Record) -> None:
    window, places, words = model.window, model.vocabulary.places, model.vocabulary.words
    summed, uses, length = local_array(_MOST_WORDS, TERM), local_array(_MOST_WORDS, np.int32), 0
    own_square = square = all_uses = common_uses = 0.0
    for i in range(len(members)):
        terms = _heaviest(window, members[i])
        for j in range(len(terms)):
            if not places[terms[j].index]:
                summed[length].index, summed[length].weight, uses[length] = terms[j].index, 0, 0
                places[terms[j].index] = length = length + 1
            place = places[terms[j].index] - 1
            summed[place].weight += terms[j].weight
            uses[place] += 1
            own_square += terms[j].weight * terms[j].weight
    repeated, count = local_array(_MOST_WORDS, TERM), 0
    for i in range(length):
        square, all_uses = square + summed[i].weight * summed[i].weight, all_uses + uses[i]
        common_uses += uses[i] * (uses[i] >= _NEARLY_ALL * len(members))
        repeated[count].index, repeated[count].weight = i, summed[i].weight * (uses[i] - 1) / uses[i]
        if uses[i] > 1 and is_version(model.vocabulary.spellings[summed[i].index]):
            square -= repeated[count].weight * summed[i].weight
        else:
            count += uses[i] > 1
    unmark(places, summed[:length])
    likeness.cohesion = max(square - own_square, 0.0) / (len(members) * (len(members) - 1))
    likeness.sameness, likeness.words = common_uses / all_uses, sort_largest(repeated, count, _SHARED_WORDS)
    shared = likeness.shared[: likeness.words]
    for i in range(len(shared)):
        shared[i].index, shared[i].weight = summed[repeated[i].index].index, repeated[i].weight
        likeness.uses[i] = uses[repeated[i].index]
    normalise(shared)
    mark(places, shared)
    likeness.names, likeness.own_names, likeness.same_opening = 0.0, 0.0, _same_opening(window, members)
    for i in range(len(shared)):
        likeness.names += shared[i].weight * shared[i].weight * capital_share(words[shared[i].index])
    for i in range(len(members)):
        terms = _heaviest(window, members[i])
        likeness.fits[i] = dot_marked(places, shared, terms)[0]
        for j in range(len(terms)):
            if not places[terms[j].index]:
                square = terms[j].weight * terms[j].weight
                likeness.own_names += square * capital_share(words[terms[j].index]) / len(members)
    unmark(places, shared)


@step
def weigh_shared_words(model: Model, outlook: Outlook, burst: Record, likeness: Record) -> None:
    """A young topic's texts were chosen for being alike, so only its words can tell whether anything has risen."""
    likeness.lead, likeness.word_surprise, likeness.risen, total, own = NONE, 0.0, 0.0, 0.0, 0.0
    for i in range(likeness.words):
        word, uses = int(likeness.shared[i].index), int(likeness.uses[i])
        count, expected = word_in_span(model, outlook, word, burst.span)
        surprise = log_ratio(count, burst.span, expected) * uses / max(count, uses)
        likeness.risen += surprise * uses / max(count, uses)
        chance = max(expected / outlook.originals, _RAREST)
        company = max(log_ratio(uses, burst.count, chance) + math.log(chance), 0.0)
        company *= uses >= _MANY * burst.count
        total += company
        if surprise > likeness.word_surprise:
            likeness.lead, likeness.word_surprise, own = word, surprise, company
    likeness.company = total - own


@step
def novelty_of(model: Model, burst: Record, likeness: Record) -> float:
    """The surprise of the remembered texts that are like the burst's, whatever their topics.

    A young topic may have only just gathered a subject that was always there.
    """
    window, places, shared = model.window, model.vocabulary.places, likeness.shared[: likeness.words]
    found, count, horizon, least = local_array(_FOUND, np.int64), 0, window.bounds[0].remembered, 0.0
    for i in range(min(len(shared), _SOUGHT_WORDS)):
        listed = list_texts(window, int(shared[i].index), found[count : count + _FOUND_BY_WORD])
        count += listed
        horizon = max(horizon, found[count - 1]) if listed == _FOUND_BY_WORD else horizon
    for i in range(burst.count):
        least += _ALIKE * likeness.fits[i] / burst.count
    start, during, before, ages = burst.positions[burst.count - 1], 0, 0, len(window.tallies) - 1
    mark(places, shared)
    for i in range(count):
        if found[i] >= horizon and not window.tallies[found[i] & ages]:
            window.tallies[found[i] & ages] = 1
            is_alike = dot_marked(places, shared, _heaviest(window, found[i]))[0] >= least
            during, before = during + (is_alike and found[i] >= start), before + (is_alike and found[i] < start)
    unmark(places, shared)
    for i in range(count):
        window.tallies[found[i] & ages] = 0
    return contrast(during, burst.span, float(before), max(float(start - horizon), 1.0))
