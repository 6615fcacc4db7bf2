"""A text's row of W: which topics explain it, and how well."""

import math

from tracker.compiled import Record, step
from tracker.linalg.nnls import solve_nnls
from tracker.topics.signatures import dot_tallies, find_near_topics, spread_signature
from tracker.topics.state import LIVE, MIXED_TOPICS, State

PRIOR_POWER = 0.25
PRIOR_FLOOR = 0.001
PRIOR_CAP = 1.0
RECENT_TEXTS = 2900.0
LATELY_TEXTS = 200.0
LATELY_PART = 0.0
SECOND_TOPIC = 0.8
RIVAL_WEIGHT = 0.0
CHOICE_POWER = 1.0
_NEGLIGIBLE_WEIGHT = 0.01


@step
def set_prior(standing: Record, position: int) -> None:
    """A busy topic is likelier than a quiet one."""
    share = (1 - LATELY_PART) * standing.recent / min(position + 50.0, RECENT_TEXTS)
    share += LATELY_PART * standing.lately / LATELY_TEXTS
    standing.prior = (min(share + PRIOR_FLOOR, PRIOR_CAP) / 0.01) ** PRIOR_POWER


@step
def _solve(state: State, fit: Record) -> None:
    for i in range(fit.count):
        fit.gram[i, i] = 1
        if i + 1 < fit.count:
            spread_signature(state, fit.topics[i], 1.0)
            for j in range(i + 1, fit.count):
                row = state.signatures[fit.topics[j], : state.topics[fit.topics[j]].size]
                fit.gram[i, j] = fit.gram[j, i] = dot_tallies(state.words, row)
            spread_signature(state, fit.topics[i], 0.0)
    fit.distance = math.sqrt(max(0.0, 1 - solve_nnls(fit.gram, fit.cosines, fit.count, fit.weights)))
    kept = 0
    for i in range(fit.count):
        topic, weight = fit.topics[i], fit.weights[i]
        if weight > _NEGLIGIBLE_WEIGHT * fit.cosines[0]:
            place = kept
            while place > 0 and fit.weights[place - 1] < weight:
                fit.topics[place], fit.weights[place] = fit.topics[place - 1], fit.weights[place - 1]
                place -= 1
            fit.topics[place], fit.weights[place] = topic, weight
            kept += 1
    fit.count = kept


@step
def explain(state: State, size: int, least_score: float) -> Record:
    """Fit the unit vector in `terms` by NNLS over the few topics that it is near. No topic is fitted below `least_score`."""
    fit, near = state.work[0].fit, state.work[0].near_topics
    count = find_near_topics(state, size, LIVE)
    best, score, first, second, third = 0, 0.0, 0.0, 0.0, 0.0
    for i in range(count):
        cosine = near[i].weight
        likely = cosine * state.standings[near[i].index].prior ** CHOICE_POWER
        if likely > score:
            best, score = i, likely
        first, second, third = max(first, cosine), max(second, min(first, cosine)), max(third, min(second, cosine))
    if count:
        score = near[best].weight * state.standings[near[best].index].prior - RIVAL_WEIGHT * third
    fit.count, fit.score, fit.crowding = 0, score, third
    fit.distance = math.sqrt(max(0.0, 1 - first * first))
    if count == 0 or score < least_score:
        return fit

    fit.count, fit.topics[0], fit.cosines[0] = 1, near[best].index, near[best].weight
    near[best].weight = 0
    while fit.count < MIXED_TOPICS:
        best, cosine = -1, SECOND_TOPIC * least_score
        for i in range(count):
            # A nearer topic has lost to the prior, and must not take the text back through its weight.
            if cosine < near[i].weight <= fit.cosines[0]:
                best, cosine = i, near[i].weight
        if best < 0:
            break
        fit.topics[fit.count], fit.cosines[fit.count] = near[best].index, cosine
        near[best].weight = 0
        fit.count += 1
    _solve(state, fit)
    return fit
