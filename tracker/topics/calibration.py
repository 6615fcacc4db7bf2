"""Thresholds that follow the stream. Each text is measured before it teaches the model, so all samples are held out.

Three measures set them. Crowding is how near a text comes to its third nearest topic, which is seldom its own: what
chance gives. Variety is the effective number of topics: among few, a weak likeness is telling. Tidiness is how much of
the median text the topics explain: where that is much, a weak likeness is a mixture and no match.
"""

import math

from tracker.compiled import Array, Record, kernel, step
from tracker.topics.state import BINS, LIVE, REVIEW_TEXTS, State

# Cosines at a crowding of 0.1 and full variety, and the powers of crowding and variety that scale them.
MATCH = 0.2459
MATCH_CROWDING = 0.5395
MATCH_VARIETY = 0.2385
KNOWN = 0.2709
KNOWN_CROWDING = 0.7076
KNOWN_VARIETY = 0.1319
MERGE = 0.4285
MERGE_CROWDING = 0.5242
FADE_MERGE = 0.2781
FADE_VARIETY = 0.071
COHESION = 0.2477
COHESION_CROWDING = 0.1371
# The least that they may be, against tidiness.
TIDY_MATCH = 0.55
TIDY_KNOWN = 0.75
TIDY_SLOPE = 2.0
TIDY_FROM = 0.2
UNMIX = 0.3
MIXED_TEXT = 300.0
TIDY_MERGE = 0.85

LEAST_CROWDING = 0.0698
LEAST_VARIETY = 4.235
FULL_VARIETY = 64.4361
VARIETY_CROWDING = 0.4633
BURSTY_LOW = 0.25
BURSTY_RANGE = 0.15
LONG_TEXT = 60.0
LEAST_SHARE_LIMIT = 0.022
REPEAT_POWER = 0.5345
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
    variety = min(max(stream.variety * crowding**VARIETY_CROWDING, LEAST_VARIETY) / FULL_VARIETY, 1.0)
    burstiness = stream.early_returns / (stream.returns + 100)
    length = stream.tokens / (stream.texts + 1)
    trust = min(max((burstiness - BURSTY_LOW) / BURSTY_RANGE, length / LONG_TEXT - 0.3, 0.0), 1.0)
    variety **= trust
    stream.share_limit = LEAST_SHARE_LIMIT ** (1 - trust)
    tidiness = 1 - _quantile(stream.distances, 0.5, 1.0) ** 2

    stream.match_score = min(max(MATCH * crowding**MATCH_CROWDING * variety**MATCH_VARIETY, TIDY_MATCH * tidiness), 0.7)
    known = min(max(KNOWN * crowding**KNOWN_CROWDING * variety**KNOWN_VARIETY, TIDY_KNOWN * tidiness), 0.8)
    stream.separation_threshold = settings.separation_threshold or 1 - known
    stream.emergence_threshold = settings.emergence_threshold or 1 - COHESION * crowding**COHESION_CROWDING
    stream.merge_cosine = max(MERGE * crowding**MERGE_CROWDING, TIDY_MERGE * tidiness)
    stream.fade_merge_cosine = stream.merge_cosine * FADE_MERGE / MERGE * variety**FADE_VARIETY
    stream.least_cosine = TIDY_SLOPE * (tidiness - TIDY_FROM)
    stream.unmixing = min(max(UNMIX, length / MIXED_TEXT), 1.0)
    stream.repeat_power = REPEAT_POWER * min(-math.log(variety), 1.0)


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
