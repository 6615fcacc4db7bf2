"""A text's row of W: which topics explain it, and how well."""

import math

from tracker.compiled import Record, step
from tracker.linalg.nnls import solve_nnls
from tracker.topics.index import find_near_topics
from tracker.topics.signatures import dot_tallies, spread_signature
from tracker.topics.state import LIVE, MIXED_TOPICS, State

RECENT_TEXTS = 2500.0  # the memory of the share behind a prior
LATELY_TEXTS = 170.0  # and of what counts as now
PRIOR_FLOOR = 0.007  # a share that quiet topics are credited with
LONE_WORD = 0.12  # discounts the word that gives most of a cosine
RIVAL_WEIGHT = 0.57  # discounts what the third nearest topic reaches too
SECOND_COSINE = 0.15  # the least for a further topic in the fit
_NEGLIGIBLE_WEIGHT = 0.01


@step
def set_prior(standing: Record, stream: Record) -> None:
    """A busy topic is likelier than a quiet one: the fourth root of its share in per cent."""
    share = standing.recent / (stream.recent + 50)
    standing.prior = math.sqrt(math.sqrt(100 * min(share + PRIOR_FLOOR, stream.share_limit)))


@step
def _solve(state: State, fit: Record) -> None:
    """NNLS over the fit's topics. Those that get weight stay, heaviest first."""
    for i in range(fit.count):
        fit.gram[i, i] = 1
        if i + 1 < fit.count:
            spread_signature(state, fit.topics[i], 1.0)
            for j in range(i + 1, fit.count):
                row = state.signatures[fit.topics[j]][: state.topics[fit.topics[j]].size]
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
    """Fit the unit vector in `terms` with the few topics near it, or with none if the best is below `least_score`."""
    fit, near, peaks = state.work[0].fit, state.work[0].near_topics, state.work[0].near_peaks
    count = find_near_topics(state, size, LIVE)
    best, score, first, second, third = 0, 0.0, 0.0, 0.0, 0.0
    for i in range(count):
        cosine = near[i].weight
        likelihood = (cosine - LONE_WORD * peaks[i]) * state.standings[near[i].index].prior
        if likelihood > score:
            best, score = i, likelihood
        if cosine > third:
            first, second, third = max(first, cosine), max(second, min(first, cosine)), min(second, cosine)
    fit.count, fit.score, fit.third_cosine = 0, score - RIVAL_WEIGHT * third, third
    fit.distance = math.sqrt(max(0.0, 1 - first * first))
    if fit.score < least_score or count == 0:
        return fit

    while best >= 0 and fit.count < MIXED_TOPICS:
        fit.topics[fit.count], fit.cosines[fit.count] = near[best].index, near[best].weight
        fit.count += 1
        near[best].weight, best, cosine = 0, -1, SECOND_COSINE
        for i in range(count if second > SECOND_COSINE else 0):
            # A nearer topic has lost to the prior, and must not take the text back through its weight.
            if cosine < near[i].weight <= fit.cosines[0]:
                best, cosine = i, near[i].weight
    _solve(state, fit)
    return fit
