"""Finding a group's kin among the topics and themes."""

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM, mark, offer, unmark
from tracker.topics.model import Model
from tracker.topics.model.profile import LEADING_WORDS, cohesion, profiles_cosine, terms_of
from tracker.topics.model.tables import NONE
from tracker.topics.reporting.trace import Trace, trace_kin
from tracker.topics.rules.doubt import doubt_of
from tracker.topics.rules.evidence import KIN_EVIDENCE
from tracker.topics.rules.kinship import Group, kinship
from tracker.topics.rules.matching import trusted
from tracker.topics.rules.neighbours import find_topics, find_topics_by_meaning
from tracker.topics.rules.thresholds import own_cosine
from tracker.topics.rules.tuning import Rules

KIN = 5
_BY_WORDS, _LOOKED_AT = 10, 16  # the others are found by meaning
_LEAST_COSINE = 0.06
_FAINTEST = 0.3  # of the nearest's cosine, for another to be worth judging


@step
def judge_kin(
    model: Model, rules: Rules, trace: Trace, own: Group, other: Group, rival: float, is_part: bool
) -> tuple[float, float]:
    """Their affinity, and the doubt that they are one story."""
    evidence, tuning = local_array(1, KIN_EVIDENCE), rules.tuning[0]
    affinity = kinship(model, rules.networks[0], own, other, rival, is_part, evidence)
    trace_kin(trace, model, evidence, own, other)
    arrivals = own.profile.arrivals[: own.profile.arrived]
    middle = arrivals[len(arrivals) // 2] if len(arrivals) else model.window.bounds[0].placed
    return affinity, doubt_of(model, evidence[0], terms_of(own.profile), arrivals, middle, other.profile, tuning)


@step
def find_kin(model: Model, own: Group, as_themes: bool, kin: Array) -> int:
    """List the other topics nearest to a tidy group, with their cosines. With `as_themes`, themes stand in."""
    topics, places, terms = model.topics, model.vocabulary.places, terms_of(own.profile)
    near, nearest, count = local_array(_LOOKED_AT, TERM), local_array(KIN, TERM), 0
    own_theme = NONE if own.slot == NONE or not as_themes else topics.standings[own.slot].theme
    mark(places, terms)
    by_words = find_topics(topics, terms[:LEADING_WORDS], near[:_BY_WORDS])
    for i in range(by_words + find_topics_by_meaning(topics, own.profile, near[by_words:])):
        theme = topics.standings[near[i].index].theme
        slot = near[i].index = theme if as_themes and theme != NONE else near[i].index
        is_new = slot != own.slot and slot != own_theme
        for j in range(i):
            is_new &= near[j].index != slot
        if is_new:
            count = offer(nearest, count, int(slot), profiles_cosine(own.profile, topics.profiles[slot], places))
    unmark(places, terms)
    for i in range(count):
        if nearest[i].weight < max(_LEAST_COSINE, _FAINTEST * nearest[0].weight):
            return i
        kin[i].slot, kin[i].cosine, kin[i].affinity = nearest[i].index, nearest[i].weight, 0
    return count


@step
def closest_kin(model: Model, rules: Rules, trace: Trace, own: Group, kin: Array) -> int:
    """Fill in the affinities. Returns the place of the highest, or NONE."""
    best = NONE
    for i in range(len(kin)):
        rival = kin[0].cosine if i else kin[1].cosine if len(kin) > 1 else 0.0
        other = Group(model.topics.profiles[kin[i].slot], np.int64(kin[i].slot))
        kin[i].affinity, kin[i].doubt = judge_kin(model, rules, trace, own, other, float(rival), False)
        best = i if best == NONE or kin[i].affinity > kin[best].affinity else best
    return best


@step
def is_one_story(model: Model, rules: Rules, own: Record, candidate: Record, least_affinity: float) -> bool:
    """Whatever the network says, they must be nearly as alike as two samples of one story. A user's T_Δ decides."""
    if rules.settings[0].separation_threshold:
        return bool(1 - candidate.cosine <= rules.settings[0].separation_threshold)
    other = model.topics.profiles[candidate.slot]
    alike = own_cosine(own.mass, cohesion(own)) * own_cosine(other.mass, cohesion(other))
    # A few texts that were picked for being near each other seem tighter than their story is.
    alike *= max(1 - rules.tuning[0].picked / max(min(own.mass, other.mass), 1.0), 0.0)
    return bool(trusted(candidate) > least_affinity and candidate.cosine >= rules.tuning[0].likeness * alike)
