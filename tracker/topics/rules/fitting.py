"""A vector's row of W: how much each topic explains, by non-negative least squares, and the distance that is left."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f8, i4, i8, record
from tracker.compiled.stack import local_array
from tracker.linalg.nnls import solve_nnls
from tracker.linalg.sparse import mark, unmark
from tracker.topics.model import Model
from tracker.topics.model.profile import cosine_to, profiles_cosine, terms_of
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE, Topics
from tracker.topics.model.window import meaning_at, text_at, vector_of

MIXED_TOPICS = 4
_LEAST_COSINE = 0.15  # for a further topic,
_LEAST_PART = 0.25  # and against the main one's
_NEGLIGIBLE = 0.02  # a weight, against the main one

FIT = record(count=i8, slots=(i4, MIXED_TOPICS), weights=(f8, MIXED_TOPICS), distance=f8)
_SYSTEM = record(cosines=(f8, MIXED_TOPICS), gram=(f8, (MIXED_TOPICS, MIXED_TOPICS)))


@step
def cosine_at(model: Model, position: int, profile: Record) -> float:
    """Of a remembered text."""
    terms = vector_of(model.window, text_at(model.window, position))
    return cosine_to(profile, terms, meaning_at(model.window, position), model.vocabulary.places)


@step
def fit_one(fit: Record, slot: int, cosine: float) -> None:
    """With one topic or, for a slot of NONE, with none and the distance to a topic at this cosine."""
    fit.count, fit.slots[0], fit.weights[0] = slot != NONE, slot, max(cosine, 1e-6)
    fit.distance = math.sqrt(max(0.0, 1 - cosine * cosine))


@step
def _next_topic(candidates: Array, standings: Array, fit: Record, cosines: Array) -> int:
    """The nearest live one that the fit lacks. One nearer than the main topic has lost to it, and stays out."""
    best, highest = NONE, max(_LEAST_COSINE, _LEAST_PART * cosines[0])
    for i in range(len(candidates)):
        slot, cosine = candidates[i].slot, candidates[i].cosine
        is_open = slot >= 0 and highest < cosine <= cosines[0] and standings[slot].state == LIVE
        for j in range(fit.count):
            is_open &= fit.slots[j] != slot
        best, highest = (i, float(cosine)) if is_open else (best, highest)
    return best


@step
def fit_mixture(fit: Record, topics: Topics, places: Array, candidates: Array, main: int) -> None:
    """With the candidate at the place `main`, which keeps the greatest weight, and a few of the others."""
    system = local_array(1, _SYSTEM)[0]
    fit_one(fit, int(candidates[main].slot), float(candidates[main].cosine))
    system.cosines[0], system.gram[0, 0] = fit.weights[0], 1
    while fit.count < MIXED_TOPICS:
        best, k = _next_topic(candidates, topics.standings, fit, system.cosines), fit.count
        if best == NONE:
            break
        fit.slots[k], system.cosines[k], system.gram[k, k] = candidates[best].slot, candidates[best].cosine, 1
        profile = topics.profiles[fit.slots[k]]
        mark(places, terms_of(profile))
        for j in range(k):
            system.gram[j, k] = system.gram[k, j] = profiles_cosine(profile, topics.profiles[fit.slots[j]], places)
        unmark(places, terms_of(profile))
        fit.count += 1
    weights = local_array(MIXED_TOPICS, np.float64)
    for count in range(fit.count, 1, -1):
        explained, is_main = solve_nnls(system.gram, system.cosines, count, weights), True
        for k in range(1, count):
            is_main &= weights[k] <= weights[0]
        if is_main:
            fit.count, fit.distance = 0, math.sqrt(max(0.0, 1 - explained))
            for k in range(count):
                fit.slots[fit.count], fit.weights[fit.count] = fit.slots[k], weights[k]
                fit.count += weights[k] > _NEGLIGIBLE * weights[0]
            return
    fit.count = 1
