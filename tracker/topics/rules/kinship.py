"""The affinity between two groups of texts. It says when topics merge, when one splits, and which share a theme."""

import math
from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.linalg.network import rough_log
from tracker.linalg.sparse import mark, unmark
from tracker.topics.model import Model
from tracker.topics.model.profile import cohesion, meaning_cohesion, meanings_cosine, terms_of
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import THEME
from tracker.topics.model.window import Window, text_at, topic_at
from tracker.topics.rules.evidence import (
    affinity_by,
    describe_group,
    describe_meaning,
    describe_overlap,
    describe_stream,
    named_part,
)

_VOTING_TEXTS = 12


class Group(NamedTuple):
    profile: Record
    slot: int | np.int64  # of the topic or theme that its texts are in; NONE if they are just the profile's arrivals


@step
def holds(group: Group, position: int, topic: int, theme: int) -> bool:
    if group.slot != NONE:
        return topic == group.slot or theme == group.slot
    found = False
    for i in range(group.profile.arrived):
        found |= group.profile.arrivals[i] == position
    return found


@step
def _count_votes(window: Window, standings: Array, voters: Record, own: Group, other: Group) -> tuple[float, ...]:
    """The parts of the voters' neighbours that lie in each group, and the cosine to the nearest in each."""
    total, first, second, nearest_first, nearest_second = 0.02, 0.0, 0.0, 0.0, 0.0
    remembered = window.bounds[0].remembered
    for i in range(min(voters.arrived, _VOTING_TEXTS)):
        text = text_at(window, voters.arrivals[i])
        for j in range(text.neighbours if voters.arrivals[i] >= remembered else 0):
            position, cosine = voters.arrivals[i] + text.near[j].index, float(text.near[j].weight)
            if position >= remembered:
                topic, total = topic_at(window, position), total + cosine * cosine
                theme = NONE if topic == NONE else int(standings[topic].theme)
                if holds(own, position, topic, theme):
                    first, nearest_first = first + cosine * cosine, max(nearest_first, cosine)
                elif holds(other, position, topic, theme):
                    second, nearest_second = second + cosine * cosine, max(nearest_second, cosine)
    return first / total, second / total, nearest_first, nearest_second


@step
def mingling(first: Array, second: Array) -> float:
    """How often two falling lists of positions take turns, from 0 for one after the other to 1 for every time."""
    i = j = turns = 0
    was_first = len(first) > 0 and len(second) > 0 and first[0] > second[0]
    while i < len(first) and j < len(second):
        is_first = first[i] > second[j]
        i, j, turns, was_first = i + is_first, j + (not is_first), turns + (is_first != was_first), is_first
    return turns / (2 * min(i, j) + 2)


@step
def kinship(
    model: Model, networks: Record, own: Group, other: Group, rival_cosine: float, is_part: bool, evidence: Array
) -> float:
    """`evidence` has one row, which is filled in. Where `own` is a part, the other's profile must be without it.

    `rival_cosine` is that of `own` to the nearest third group.
    """
    judged, first, second, now = evidence[0], own.profile, other.profile, model.window.bounds[0].placed
    vocabulary, clock, norms, standings = model.vocabulary, model.clock[0], model.norms[0], model.topics.standings
    terms, square = terms_of(first), max(first.square, 1e-9)
    length = math.sqrt(first.meaning_square) / max(first.meaning_mass, 1.0)
    describe_meaning(judged.meaning, meanings_cosine(first, second), length, meaning_cohesion(first), second, norms)
    mark(vocabulary.places, terms)
    between = describe_overlap(judged, terms, square, max(first.mass, 1.0), second, vocabulary, norms)
    unmark(vocabulary.places, terms)
    describe_group(judged.own, first, now, clock, norms)
    describe_group(judged.other, second, now, clock, norms)
    describe_stream(judged.stream, clock, norms)

    judged.own_votes, votes, _, nearest = _count_votes(model.window, standings, first, own, other)
    votes_back, judged.other_votes, nearest_back, _ = _count_votes(model.window, standings, second, own, other)
    judged.votes, judged.votes_back = math.sqrt(votes), math.sqrt(votes_back)
    judged.nearest = max(nearest, nearest_back)
    judged.mingling = mingling(first.arrivals[: first.arrived], second.arrivals[: second.arrived])
    judged.names = named_part(terms, vocabulary.words) / square
    judged.likeness = rough_log((between + 0.005) / math.sqrt((cohesion(first) + 0.01) * (cohesion(second) + 0.01)))
    judged.against_rival = rough_log((judged.overlap.cosine + 0.02) / (rival_cosine + 0.02))
    judged.is_part, judged.is_theme = is_part, standings[other.slot].state == THEME
    return affinity_by(networks.kin, networks.kin_with_meaning, evidence) if judged.overlap.cosine > 0 else 0.0
