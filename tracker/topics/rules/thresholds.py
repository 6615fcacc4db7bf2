"""The thresholds that follow the stream, since no fixed one serves all feeds."""

import math

from tracker.compiled import Record, step

_LEAST_AFFINITY = 0.15  # where nothing belongs together, the best of a bad lot is still bad
_LEAST_COHESION, _MOST_COHESION = 0.12, 0.2


@step
def affinity_scale(tuning: Record, norms: Record) -> float:
    """Of a text's thresholds. Where even the best affinities are low, the network is unsure of everything."""
    return math.exp(tuning.adaptation * math.log(max(norms.affinity, _LEAST_AFFINITY) / tuning.usual_affinity))


@step
def least_surprise(tuning: Record, norms: Record) -> float:
    """For a birth. Where sure births are frequent, few of the others can be false."""
    return float(max(tuning.surprise - tuning.ease * math.log(1 + norms.births / 3), tuning.least_surprise))


@step
def emergence_threshold(settings: Record, tuning: Record, norms: Record) -> float:
    """T_E: the largest mean cosine distance among a new topic's texts."""
    if settings.emergence_threshold:
        return float(settings.emergence_threshold)
    return float(1 - min(max(tuning.cohesion * norms.farthest, _LEAST_COHESION), _MOST_COHESION))


@step
def own_cosine(texts: float, cohesion: float) -> float:
    """The cosine that its noise leaves a sample of a story to the whole story."""
    return math.sqrt(texts * cohesion / (1 + max(texts - 1, 0.0) * cohesion))


@step
def least_separation(settings: Record, tuning: Record, texts: float, cohesion: float) -> float:
    """T_Δ: the least cosine distance from any mixture of the topics, for so many texts with this mean cosine.

    A few loose texts are far from every topic by their noise alone, so they must be farther.
    """
    if settings.separation_threshold:
        return float(settings.separation_threshold)
    return float(1 - min(tuning.known * own_cosine(texts, cohesion), tuning.most_known))


@step
def separation_threshold(settings: Record, tuning: Record, norms: Record) -> float:
    """T_Δ for the smallest cluster of texts that are as near as neighbours usually are."""
    return least_separation(settings, tuning, float(settings.min_support), norms.nearest)
