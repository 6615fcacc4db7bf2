"""A text's row of W: which topics explain it, and how well."""

import math

from tracker.compiled import Record, step
from tracker.linalg.nnls import solve_nnls
from tracker.topics.index import take_overlap, tally_topics
from tracker.topics.signatures import dot_tallies, spread_signature
from tracker.topics.state import LIVE, MIXED_TOPICS, NONE, State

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
                fit.gram[i, j] = fit.gram[j, i] = dot_tallies(state.word_tallies, row)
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
    work, main, score, rivals = state.work[0], NONE, 0.0, 0
    fit, near = work.fit, work.near_topics
    main_cosine = first = second = third = 0.0
    for i in range(tally_topics(state, size, LIVE)):
        slot = near[i].index
        cosine, peak = take_overlap(work, slot)
        likelihood = (cosine - LONE_WORD * peak) * state.standings[slot].prior
        if likelihood > score:
            main, main_cosine, score = slot, cosine, likelihood
        first, second, third = max(first, cosine), max(second, min(first, cosine)), max(third, min(second, cosine))
        near[rivals].index, near[rivals].weight = slot, cosine
        rivals += cosine > SECOND_COSINE
    fit.count, fit.score, fit.third_cosine = 0, score - RIVAL_WEIGHT * third, third
    fit.distance = math.sqrt(max(0.0, 1 - first * first))
    if fit.score < least_score or main == NONE:
        return fit

    fit.count, fit.topics[0], fit.cosines[0] = 1, main, main_cosine
    while fit.count < MIXED_TOPICS:
        best = NONE
        for i in range(rivals):
            # A nearer topic has lost to the prior, and must not take the text back through its weight.
            is_open = near[i].index != main and 0 < near[i].weight <= main_cosine
            if is_open and (best == NONE or near[i].weight > near[best].weight):
                best = i
        if best == NONE:
            break
        fit.topics[fit.count], fit.cosines[fit.count], near[best].weight = near[best].index, near[best].weight, 0
        fit.count += 1
    _solve(state, fit)
    return fit
