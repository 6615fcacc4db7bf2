"""What a stream is usually like. Each text is measured before it teaches the model, so all samples are held out."""

import math

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, f8, record
from tracker.topics.model.incidents import HABITS
from tracker.topics.model.tables import Table
from tracker.topics.model.topics import RHYTHM

BINS = 200
_MEAN_TEXTS = 1000
_HISTOGRAM_TEXTS = 3000

NORMS = Table(
    "norms",
    record(
        samples=f8,
        # Running means over texts:
        log_length=f8,  # of their numbers of words
        capitals=f8,  # the share of a vector that capitalised words hold
        company=f8,  # see the vocabulary
        nearest=f8,  # the cosine to the nearest earlier text,
        farthest=f8,  # and to the last of the neighbours
        affinity=f8,  # the highest to any topic
        births=f8,  # that were sure by their surprise, fading
        alarms=HABITS,
        distances=(f4, BINS),  # a histogram of reconstruction distances
        # All texts, fading as the topics' counts of these names do.
        share=f8,
        usual=f8,
        usual_seconds=f8,  # the time that they took
        placed_elapsed=f8,  # the clock's elapsed seconds at the last of them
        rhythm=RHYTHM,
        # Worked out at each round.
        daily_texts=f8,
        distance_threshold=f8,  # Q0.75
    ),
    defaults={"affinity": 0.5, "distance_threshold": 1.0},
)


@step
def sample_rate(norms: Record) -> float:
    """How far one more text moves a running mean."""
    return float(1 / min(norms.samples + 1, _MEAN_TEXTS))


@step
def add_distance(norms: Record, distance: float) -> None:
    norms.distances[min(int(distance * BINS), BINS - 1)] += 1


@step
def quantile(histogram: Array, share: float) -> float:
    """Of values from 0 to 1. It is the top of its bin, so that a stream of equal distances matches."""
    wanted = 0.0
    for i in range(BINS):
        wanted += share * histogram[i]
    for i in range(BINS):
        if 0 < wanted <= histogram[i]:
            return (i + 1) / BINS
        wanted -= histogram[i]
    return 1.0


@step
def update_quantile(norms: Record, share: float, texts: int) -> None:
    """`texts` have come since the last time."""
    norms.distance_threshold = quantile(norms.distances, share)
    fade = math.exp(-texts / _HISTOGRAM_TEXTS)
    for i in range(BINS):
        # Samples that have all but faded go, before they become denormal numbers, which are slow.
        norms.distances[i] *= fade * (norms.distances[i] > 1e-3)
