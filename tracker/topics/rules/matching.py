"""A text's affinity to the topics near it: how likely it is to tell the same story."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, i4, record
from tracker.compiled.prefetching import prefetch
from tracker.compiled.stack import local_array
from tracker.linalg.network import rough_log
from tracker.linalg.sparse import TERM
from tracker.topics.model import Model
from tracker.topics.model.profile import meaning_cosine
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import RETIRED, Topics
from tracker.topics.model.window import NEIGHBOURS, Window, topic_at
from tracker.topics.rules.doubt import doubt_of, most_affinity, word_alone
from tracker.topics.rules.evidence import (
    affinity_by,
    describe_group,
    describe_meaning,
    describe_overlap,
    describe_stream,
    named_part,
)
from tracker.topics.rules.neighbours import find_topics
from tracker.topics.rules.thresholds import affinity_scale
from tracker.topics.rules.tuning import Rules

CANDIDATES = 8
_BY_WORDS = 4  # of them; the others are its neighbours' topics
_FAINTEST = 0.3  # of the best product or cosine, for a topic to be worth judging

CLUSTER = -2  # in place of a slot: the text's cluster in the emerging set
_FORGOTTEN = -3

CANDIDATE = record(slot=i4, cosine=f4, affinity=f4, doubt=f4)


@step
def trusted(candidate: Record) -> float:
    """Its affinity as one story. The thresholds follow the stream's plain affinities, or they would undo the doubt."""
    return float(candidate.affinity * (1 - candidate.doubt))


@step
def _add_candidate(candidates: Array, count: int, slot: int) -> int:
    for i in range(count):
        if candidates[i].slot == slot:
            return count
    candidates[count].slot = slot
    return count + 1


@step
def _neighbours_topics(window: Window, near: Array, position: int, slots: Array) -> None:
    for i in range(len(near)):
        other = position + near[i].index
        slots[i] = topic_at(window, other) if other >= window.bounds[0].remembered else _FORGOTTEN


@step
def _list_candidates(topics: Topics, terms: Array, near: Array, slots: Array, candidates: Array) -> int:
    ranked, count = local_array(_BY_WORDS, TERM), 0
    for i in range(find_topics(topics, terms, ranked)):
        if ranked[i].weight >= _FAINTEST * ranked[0].weight:
            count = _add_candidate(candidates, count, int(ranked[i].index))
    for i in range(len(near)):
        if slots[i] >= 0 and count < CANDIDATES - 1 and near[i].weight >= _FAINTEST * near[0].weight:
            count = _add_candidate(candidates, count, int(slots[i]))
    return count


@step
def _count_votes(evidence: Record, near: Array, slots: Array, slot: int) -> None:
    total, votes, free, voters, nearest, nearest_free, gap = 0.02, 0.0, 0.0, 0, 0.0, 0.0, 0
    for i in range(len(near) - 1, -1, -1):
        cosine = float(near[i].weight)
        total += cosine * cosine
        if slots[i] == slot:
            votes, voters, nearest, gap = votes + cosine * cosine, voters + 1, cosine, abs(int(near[i].index))
        elif slots[i] == NONE or slots[i] == CLUSTER:
            free, nearest_free = free + cosine * cosine, cosine
    evidence.votes, evidence.voters, evidence.nearest = math.sqrt(votes / total), voters / NEIGHBOURS, nearest
    evidence.nearest_gap, evidence.nearest_of_all = rough_log(gap + 3.0), near[0].weight if len(near) else 0
    evidence.nearest_free, evidence.free_votes = nearest_free, free / total


@step
def _describe_rivals(evidence: Array, own: int) -> None:
    cosine = by_meaning = likelihood = rivals = 0.0
    for i in range(len(evidence)):
        if i != own:
            other = evidence[i]
            cosine, by_meaning = max(cosine, other.overlap.cosine), max(by_meaning, other.meaning.cosine)
            likelihood = max(likelihood, other.overlap.likelihood)
            rivals += min(other.overlap.cosine / (evidence[own].overlap.cosine + 0.01), 1.0) ** 2
    judged = evidence[own]
    judged.rival_cosine, judged.rivals = cosine, rivals
    judged.meaning.lead = judged.meaning.cosine - by_meaning if judged.meaning.spread else 0.0
    judged.against_rival = rough_log((judged.overlap.cosine + 0.02) / (cosine + 0.02))
    judged.rival_likelihood = likelihood - judged.overlap.likelihood


@step
def judge_topics(
    model: Model,
    rules: Rules,
    terms: Array,
    meaning: Record,
    near: Array,
    position: int,
    cluster: Record,
    surprise: float,
    candidates: Array,
    evidence: Array,
) -> int:
    """Fill in the candidates for a marked vector with these neighbours, and the evidence on each. Returns how many.

    `cluster` is a profile of texts in the emerging set, which competes with the topics unless it is empty.
    """
    words, clock, norms = model.vocabulary.words, model.clock[0], model.norms[0]
    now, slots = max(model.window.bounds[0].placed, position), local_array(NEIGHBOURS, np.int32)
    _neighbours_topics(model.window, near, position, slots)
    count = _list_candidates(model.topics, terms, near, slots, candidates)
    for i in range(count):
        prefetch(model.topics.profiles[candidates[i].slot].paces, 0)
        for first in range(0, 32, 8):
            prefetch(model.topics.profiles[candidates[i].slot].terms, first)
    for i in range(len(near)):
        for j in range(cluster.arrived):
            slots[i] = CLUSTER if cluster.arrivals[j] == position + near[i].index else slots[i]
    count = _add_candidate(candidates, count, CLUSTER) if cluster.count else count
    names, networks, tuning = named_part(terms, words), rules.networks[0], rules.tuning[0]

    for i in range(count):
        judged, slot = evidence[i], int(candidates[i].slot)
        profile = cluster if slot == CLUSTER else model.topics.profiles[slot]
        describe_meaning(judged.meaning, meaning_cosine(profile, meaning), 1.0, 0.0, profile, norms)
        describe_overlap(judged, terms, 1.0, 1.0, profile, model.vocabulary, norms)
        describe_group(judged.group, profile, now, clock, norms)
        describe_stream(judged.stream, clock, norms)
        _count_votes(judged, near, slots, slot)
        judged.length, judged.names = rough_log(len(terms) + 1.0), names
        judged.waited = rough_log(min(now - position, 2000) / 30 + 1)
        judged.head_start = rough_log(min(max(profile.first - position, 0), 2000) / 30 + 1)
        judged.is_cluster, judged.surprise = slot == CLUSTER, rough_log(max(surprise, 0.0) / 4 + 1) * (slot == CLUSTER)
    for i in range(count):
        _describe_rivals(evidence[:count], i)
        candidates[i].cosine = evidence[i].overlap.cosine
        affinity = affinity_by(networks.text, networks.text_with_meaning, evidence[i : i + 1])
        affinity *= 1 - tuning.lone_word * word_alone(evidence[i], tuning)
        candidates[i].affinity = min(affinity, most_affinity(evidence[i], tuning))
        profile = cluster if candidates[i].slot == CLUSTER else model.topics.profiles[candidates[i].slot]
        candidates[i].doubt = doubt_of(model, evidence[i], terms, profile.arrivals[:0], position, profile, tuning)
    return count


@step
def best_candidate(candidates: Array, standings: Array, least_match: float, tuning: Record, norms: Record) -> int:
    """The place of the likeliest of those that clear their thresholds, or NONE."""
    best, highest, scale = NONE, 0.0, affinity_scale(tuning, norms)
    for i in range(len(candidates)):
        slot, affinity = candidates[i].slot, trusted(candidates[i])
        least = scale * (tuning.found if slot == CLUSTER else least_match)
        if slot != CLUSTER and standings[slot].state == RETIRED:
            least = min(scale * tuning.revive, tuning.most_revive)
        if candidates[i].cosine > 0 and affinity > max(least, highest):
            best, highest = i, affinity
    return best
