"""The generative model of the dynamic NMF paper (sections 3 and 5).

A topic's row of H gives `keyword_share` to its 5 keywords, and the rest to all other words of the vocabulary, the
keywords of other topics among them. A text's row of W is a Dirichlet draw around the topics' shares at its time.
Its words are a multinomial draw from W·H. The paper gives the text length and the number of keywords; the other
defaults are ours.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tracker.evaluation.truth import Labelled
from tracker.records import Text

KEYWORDS = 5
START = datetime(2025, 3, 3, tzinfo=UTC)
_WORDS_AT_ONCE = 500_000
# Words of this shape are no stop words, and no English suffix rule shortens them.
_LETTERS = ("bdfgklmnprtvz", "aeiou") * 3 + ("bkpvz", " ")


@dataclass(frozen=True, kw_only=True)
class Simulation:
    days: int = 30
    texts_per_day: int = 100
    words: int = 1000  # the mean length of a text
    topics: int = 10
    vocabulary: int = 2000
    keyword_share: float = 0.2
    mixing: float = 0.5  # the Dirichlet's concentration: 0 gives each text one topic, more gives more even mixtures
    zipf: float = 0.0  # the exponent of the background's word frequencies: 0 makes all words equally likely
    steady: bool = False  # every topic is there from the first text to the last, at an equal share


def simulate(model: Simulation, seed: int = 0) -> Iterator[Labelled]:
    """The texts of one stream, in order of time."""
    random = np.random.default_rng(seed)
    spellings = _made_up_words(random, model.vocabulary)
    keywords = np.array([random.choice(model.vocabulary, KEYWORDS, replace=False) for _ in range(model.topics)])
    written = [tuple(spellings[row].tobytes().decode().split()) for row in keywords]
    lives = _lives(random, model)
    numbers = count(1)

    for batch in _arrivals(random, model):
        mixtures = _mixtures(random, _shares(lives, batch), model.mixing)
        lengths = np.maximum(random.poisson(model.words, len(batch)), 1)
        letters = spellings[_draw_words(random, model, keywords, mixtures, lengths)].tobytes().decode()
        ends = np.cumsum(lengths) * len(_LETTERS)
        rows = zip(batch.tolist(), mixtures.argmax(axis=1).tolist(), [0, *ends.tolist()], ends.tolist(), strict=False)
        for day, topic, start, end in rows:
            text = Text(letters[start : end - 1], f"s-{next(numbers)}", START + timedelta(seconds=int(day * 86400)))
            yield Labelled(text, f"topic-{topic + 1}", written[topic])


def _arrivals(random: Generator, model: Simulation) -> Iterator[NDArray[np.float64]]:
    """The texts' times in days, in batches of bounded size."""
    step = max(_WORDS_AT_ONCE // max(model.words, model.topics), 1)
    for day in range(model.days):
        times = day + np.sort(random.random(model.texts_per_day))
        yield from np.split(times, range(step, len(times), step))


def _made_up_words(random: Generator, size: int) -> NDArray[np.bytes_]:
    """Distinct words of one width, each ending in a space, so that indexing alone writes a text."""
    shape = [len(letters) for letters in _LETTERS]
    choices = np.unravel_index(random.choice(int(np.prod(shape)), size, replace=False), shape)
    columns = [np.array(list(letters), "S1")[choice] for letters, choice in zip(_LETTERS, choices, strict=True)]
    return np.stack(columns, axis=1).view(f"S{len(_LETTERS)}").ravel()


def _lives(random: Generator, model: Simulation) -> NDArray[np.float64]:
    """Rows of first day, last day and size. Four topics in ten are there from the start, and the first never ends."""
    topics = model.topics
    if model.steady:
        return np.repeat([[-np.inf], [np.inf], [1.0]], topics, axis=1)
    first = random.uniform(0.2, 0.85, topics) * model.days
    last = first + random.uniform(0.15, 0.6, topics) * model.days
    first[: max(round(0.4 * topics), 1)] = -np.inf
    last[0] = np.inf
    return np.array([first, last, random.uniform(0.5, 1.5, topics)])


def _shares(lives: NDArray[np.float64], days: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each topic's expected share at each time. A topic takes a day to rise and a day to fade."""
    first, last, size = lives
    activity = size * np.clip(np.minimum(days[:, None] - first, last - days[:, None]), 0, 1)
    return np.asarray(activity / activity.sum(axis=1, keepdims=True))


def _mixtures(random: Generator, shares: NDArray[np.float64], mixing: float) -> NDArray[np.float64]:
    """Rows of W."""
    draws = random.gamma(mixing * shares)
    # A concentration at or near 0 leaves no mass at all; its limit is a text of one topic.
    pure = draws.sum(axis=1) == 0
    draws[pure] = random.multinomial(1, shares[pure])
    return np.asarray(draws / draws.sum(axis=1, keepdims=True))


def _draw_words(
    random: Generator,
    model: Simulation,
    keywords: NDArray[np.int64],
    mixtures: NDArray[np.float64],
    lengths: NDArray[np.int64],
) -> NDArray[np.int64]:
    """The words of all texts, end to end, each text in random order."""
    counts = random.multinomial(lengths, mixtures)
    topics = np.repeat(np.tile(np.arange(model.topics), len(lengths)), counts.ravel())
    for text in np.split(topics, np.cumsum(lengths)[:-1]):
        random.shuffle(text)

    words = _background(random, model, len(topics))
    # A topic's background is every word but its own keywords.
    own = np.zeros((model.topics, model.vocabulary), bool)
    np.put_along_axis(own, keywords, True, axis=1)
    again = np.flatnonzero(own[topics, words])
    while len(again):
        words[again] = _background(random, model, len(again))
        again = again[own[topics[again], words[again]]]

    topical = np.flatnonzero(random.random(len(words)) < model.keyword_share)
    words[topical] = keywords[topics[topical], random.integers(KEYWORDS, size=len(topical))]
    return words


def _background(random: Generator, model: Simulation, size: int) -> NDArray[np.int64]:
    if not model.zipf:
        return random.integers(model.vocabulary, size=size)
    frequencies = np.arange(1.0, model.vocabulary + 1) ** -model.zipf
    return random.choice(model.vocabulary, size, p=frequencies / frequencies.sum())
