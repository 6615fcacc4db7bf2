"""Thresholds that follow the stream. Each text is measured before it teaches the model, so all samples are held out.

Four measures set them:
- Crowding, how near a text comes to its third nearest topic. That is seldom its own, so it is what chance gives.
- Variety, the effective number of topics. Among few, a weak likeness is telling.
- Burstiness, how much the words come in spells. Only then is a huge topic believed: on a stream that never changes,
  it is a vague one that has fed on its own size. The model has no say in this measure, so it can't run away.
- Tidiness, how much of the median text the topics explain. Where that is much, a weak likeness is a mixture.
"""

import math

from tracker.compiled import Array, Record, kernel, step
from tracker.topics.state import BINS, LIVE, REVIEW_TEXTS, State

# Cosines at a crowding of 0.1 and full variety, and the powers of crowding and variety that scale them.
MATCH = 0.22
MATCH_CROWDING = 0.76
MATCH_VARIETY = 0.34
KNOWN = 0.26
KNOWN_CROWDING = 0.85
KNOWN_VARIETY = 0.06
MERGE = 0.43
MERGE_CROWDING = 0.77
FADE_MERGE = 0.28
FADE_VARIETY = 0.09
COHESION = 0.24
COHESION_CROWDING = 0.18
# The least that they may be, against tidiness.
TIDY_MATCH = 0.55
TIDY_KNOWN = 0.75
TIDY_MERGE = 0.85
TIDY_FROM = 0.2  # above this tidiness, no prior may lower them far

LEAST_CROWDING = 0.059
LEAST_VARIETY = 3.5
FULL_VARIETY = 68.0
STEADY_BURSTINESS = 0.25  # chance alone gives 0.22
FULL_BURSTINESS = 0.4
STEADY_SHARE_LIMIT = 0.021  # the most of a topic's share that its prior may count without bursts
REPEAT_POWER = 0.55
# The part of the NMF step that takes other topics' words out of a topic. All of it would drive the halves of one story
# apart, and only long texts show enough of two topics to be true mixtures.
LEAST_UNMIXING = 0.3
MIXED_TEXT_WORDS = 300.0
_MEMORY_TEXTS = 3000
_UNSEEN_TEXTS = 20  # counted as topics of their own, so that the first texts don't look like a narrow stream


@step
def add_sample(histogram: Array, value: float) -> None:
    histogram[min(int(value * BINS), BINS - 1)] += 1


@step
def _quantile(histogram: Array, share: float, without_samples: float) -> float:
    """Of values from 0 to 1."""
    wanted = 0.0
    for i in range(BINS):
        wanted += share * histogram[i]
    for i in range(BINS):
        if 0 < wanted <= histogram[i]:
            return float(i + wanted / histogram[i]) / BINS
        wanted -= histogram[i]
    return without_samples


@step
def _variety(standings: Array) -> float:
    """The exponential of the entropy of the live topics' shares."""
    total, weighted_logs = float(_UNSEEN_TEXTS), 0.0
    for slot in range(len(standings)):
        standing = standings[slot]
        if standing.state == LIVE and standing.recent > 0:
            total += standing.recent
            weighted_logs += standing.recent * math.log(standing.recent)
    return total / math.exp(weighted_logs / total)


@step
def set_thresholds(settings: Record, stream: Record) -> None:
    # The top of the quantile's bin, so that a stream of equal distances matches.
    stream.distance_threshold = math.ceil(_quantile(stream.distances, settings.quantile, 1.0) * BINS) / BINS
    crowding = max(_quantile(stream.third_cosines, 0.75, 0.0), LEAST_CROWDING) / 0.1
    variety = min(max(stream.variety, LEAST_VARIETY) / FULL_VARIETY, 1.0)
    burstiness = stream.early_returns / (stream.returns + 100)
    trust = min(max((burstiness - STEADY_BURSTINESS) / (FULL_BURSTINESS - STEADY_BURSTINESS), 0.0), 1.0)
    tidiness = 1 - _quantile(stream.distances, 0.5, 1.0) ** 2

    match = MATCH * crowding**MATCH_CROWDING * variety ** (trust * MATCH_VARIETY)
    known = KNOWN * crowding**KNOWN_CROWDING * variety ** (trust * KNOWN_VARIETY)
    stream.match_score = min(max(match, TIDY_MATCH * tidiness), 0.7)
    stream.separation_threshold = settings.separation_threshold or 1 - min(max(known, TIDY_KNOWN * tidiness), 0.8)
    stream.emergence_threshold = settings.emergence_threshold or 1 - COHESION * crowding**COHESION_CROWDING
    stream.merge_cosine = max(MERGE * crowding**MERGE_CROWDING, TIDY_MERGE * tidiness)
    stream.fade_merge_cosine = stream.merge_cosine * FADE_MERGE / MERGE * variety ** (trust * FADE_VARIETY)
    stream.least_cosine = 2 * (tidiness - TIDY_FROM)
    stream.share_limit = STEADY_SHARE_LIMIT ** (1 - trust)
    stream.repeat_power = REPEAT_POWER * min(-math.log(variety), 1.0)
    stream.unmixing = min(max(stream.tokens / (stream.texts + 1) / MIXED_TEXT_WORDS, LEAST_UNMIXING), 1.0)


@step
def calibrate(state: State) -> None:
    stream = state.stream[0]
    if stream.placed % (4 * REVIEW_TEXTS) == 0 or stream.placed < _MEMORY_TEXTS:
        stream.variety = _variety(state.standings[: stream.topics_used])
        set_thresholds(state.settings[0], stream)
    fade = math.exp(-REVIEW_TEXTS / _MEMORY_TEXTS)
    stream.returns, stream.early_returns = stream.returns * fade, stream.early_returns * fade
    for i in range(BINS):
        # Samples that have all but faded go, before they become denormal numbers, which are slow.
        stream.distances[i] *= fade * (stream.distances[i] > 1e-3)
        stream.third_cosines[i] *= fade * (stream.third_cosines[i] > 1e-3)


@kernel
def apply_settings(settings: Array, stream: Array) -> None:
    set_thresholds(settings[0], stream[0])
