"""What a stream is usually like. Each text is measured before it teaches the model, so all samples are held out."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, f8, record
from tracker.sentences.vectors import MEANING_SIZE
from tracker.topics.model.incidents import HABITS
from tracker.topics.model.meanings import UNKNOWN, blended, product
from tracker.topics.model.tables import Table
from tracker.topics.model.topics import RHYTHM

BINS = 200
_MEAN_TEXTS = 1000
_HISTOGRAM_TEXTS = 3000
_MEANING_TEXTS = 10_000  # long, or a big story would pass for the usual

NORMS = Table(
    "norms",
    record(
        samples=f8,
        random_pairs=f8,
        # Running means over texts:
        log_length=f8,  # of their numbers of words
        capitals=f8,  # the share of a vector that capitalised words hold
        company=f8,  # see the vocabulary
        nearest=f8,  # the cosine to the nearest earlier text,
        farthest=f8,  # and to the last of the neighbours
        chance=f8,  # the cosine to an earlier text taken at random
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
        # Of the texts that have a meaning:
        meanings=f8,  # their count, up to a limit
        meaning_square=f8,  # the mean square of their cosines by chance
        usual_meaning=(f4, MEANING_SIZE),
    ),
    defaults={"affinity": 0.5, "distance_threshold": 1.0, "meaning_square": 0.01},
)


@step
def sample_rate(norms: Record) -> float:
    """How far one more text moves a running mean."""
    return float(1 / min(norms.samples + 1, _MEAN_TEXTS))


@step
def add_meaning(norms: Record, given: Array) -> None:
    """The mean starts with a few texts' worth of nothing, so that a stream's first texts keep a direction."""
    square = product(given, given)
    if square:
        norms.meanings = min(norms.meanings + 1, _MEANING_TEXTS)
        rate, scale = np.float32(1 / (norms.meanings + 3)), np.float32(1 / math.sqrt(square))
        for i in range(MEANING_SIZE):
            # The last term keeps a part that is always 0 from becoming a denormal number, which is slow.
            norms.usual_meaning[i] += rate * (scale * np.float32(given[i]) - norms.usual_meaning[i] + np.float32(1e-20))


@step
def add_random_pair(norms: Record, by_words: float, by_meaning: float) -> None:
    norms.random_pairs = min(norms.random_pairs + 1, _HISTOGRAM_TEXTS)
    rate = 1 / (norms.random_pairs + 10)
    # Meanings are centred, so chance gives them nothing on average.
    norms.chance += rate * (blended(by_words, UNKNOWN if by_meaning == UNKNOWN else 0.0) + 1e-9 - norms.chance)
    if by_meaning != UNKNOWN:
        norms.meaning_square += rate * (by_meaning * by_meaning + 1e-4 - norms.meaning_square)


@step
def meaning_spread(norms: Record) -> float:
    """How near two meanings are by chance. It differs from model to model, and from feed to feed."""
    return math.sqrt(norms.meaning_square)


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
