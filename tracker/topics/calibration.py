"""Thresholds that follow the stream. Each text is measured before it teaches the model, so all samples are held out."""

import math

from tracker.compiled import Array, Record, step
from tracker.topics.state import BINS

MIN_CROWDING = 0.04
CROWDING_POWER = 0.75
CROWDING_QUANTILE = 0.75
MATCH = 0.24
KNOWN = 0.22
MERGE = 0.26
COHESION = 0.2
COHESION_POWER = 0.0
CALIBRATION_MEMORY = 3000.0


@step
def add_sample(histogram: Array, value: float) -> None:
    histogram[min(int(value * BINS), BINS - 1)] += 1


@step
def _quantile(histogram: Array, share: float, fade: float) -> float:
    """The quantile of values from 0 to 1, or NaN without any. The samples then fade."""
    total, below, result = 0.0, 0.0, math.nan
    for i in range(BINS):
        total += histogram[i]
    for i in range(BINS):
        if below < share * total <= below + histogram[i]:
            result = (i + (share * total - below) / histogram[i]) / BINS
        below += histogram[i]
        histogram[i] *= fade
    return result


@step
def calibrate(settings: Record, stream: Record) -> None:
    fade = math.exp(-settings.review_every / CALIBRATION_MEMORY)
    distance = _quantile(stream.distances, settings.quantile, fade)
    # The top of the quantile's bin, so that a stream of equal distances matches.
    stream.distance_threshold = 1.0 if math.isnan(distance) else math.ceil(distance * BINS) / BINS
    crowding = _quantile(stream.crowding, CROWDING_QUANTILE, fade)
    stream.crowding_factor = ((crowding if crowding > MIN_CROWDING else MIN_CROWDING) / 0.1) ** CROWDING_POWER


@step
def match_score(stream: Record) -> float:
    """The score above which a topic explains a text better than chance."""
    return float(min(MATCH * stream.crowding_factor, 0.7))


@step
def merge_cosine(stream: Record) -> float:
    return float(min(MERGE * stream.crowding_factor, 0.9))


@step
def emergence_threshold(settings: Record, stream: Record) -> float:
    """T_E: the largest average-linkage distance of a cluster that may become a topic."""
    if math.isnan(settings.emergence_threshold):
        return float(1 - COHESION * stream.crowding_factor**COHESION_POWER)
    return float(settings.emergence_threshold)


@step
def separation_threshold(settings: Record, stream: Record) -> float:
    """T_Δ: the cosine distance that a new topic must keep from the known ones."""
    if math.isnan(settings.separation_threshold):
        return float(1 - min(KNOWN * stream.crowding_factor, 0.8))
    return float(settings.separation_threshold)
