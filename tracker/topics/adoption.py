"""Giving the window's texts to a topic that has just been born, revived or recognised."""

import math

from tracker.compiled import Record, step
from tracker.linalg.sparse import sort_largest
from tracker.topics.emerging import leave_emerging_set, member, tally_texts
from tracker.topics.learning import teach
from tracker.topics.membership import assign, reconsider, topic_of
from tracker.topics.signatures import dot_tallies, load_signature, load_terms, spread_signature
from tracker.topics.state import EMERGING, State
from tracker.topics.window import cells_of, text_at

_SEARCH_WORDS = 8
_SEARCH_STEPS = 256


@step
def _give_member(state: State, i: int, slot: int) -> Record:
    """Assign the cluster's member i to a topic, however near it is."""
    text, fit = member(state, i), state.work[0].fit
    spread_signature(state, slot, 1.0)
    cosine = min(max(dot_tallies(state.word_tallies, cells_of(state.cells, text)), 0.01), 1.0)
    spread_signature(state, slot, 0.0)
    fit.count, fit.topics[0], fit.weights[0] = 1, slot, cosine
    fit.score, fit.distance = cosine * state.standings[slot].prior, math.sqrt(1 - cosine * cosine)
    if topic_of(state, text) != slot:
        assign(state, state.stream[0].placed - state.work[0].cluster.members[i], fit, False)
    return fit


@step
def hand_cluster_over(state: State, slot: int) -> None:
    """A cluster that fails T_Δ belongs to the topic that it is near, which learns from its unassigned texts."""
    for i in range(state.work[0].cluster.support):
        if member(state, i).status == EMERGING:
            fit = _give_member(state, i, slot)
            teach(state, load_terms(cells_of(state.cells, member(state, i)), state.work[0].terms), fit)


@step
def adopt_cluster(state: State, slot: int) -> None:
    """Give a topic the cluster that it came from, and the window's other texts that it explains best."""
    for i in range(state.work[0].cluster.support):
        _give_member(state, i, slot)
        leave_emerging_set(state, member(state, i))

    terms, near, stream = state.work[0].terms, state.work[0].near_texts, state.stream[0]
    count, kept, least_score = 0, 0, stream.match_score
    for i in range(sort_largest(terms, load_signature(state, slot), _SEARCH_WORDS)):
        count = tally_texts(state, terms[i].index, terms[i].weight, count, _SEARCH_STEPS)
    spread_signature(state, slot, 1.0)
    for i in range(count):
        age = near[i].index
        text = text_at(state.texts, stream.placed - age)
        if state.text_tallies[age] > 0 and text.topic != slot:
            score = dot_tallies(state.word_tallies, cells_of(state.cells, text)) * state.standings[slot].prior
            near[kept].index = age
            kept += score > max(least_score, text.score)
        state.text_tallies[age] = 0
    spread_signature(state, slot, 0.0)
    for i in range(kept):
        reconsider(state, stream.placed - near[i].index, least_score)
        text = text_at(state.texts, stream.placed - near[i].index)
        if text.topic == slot:
            leave_emerging_set(state, text)
