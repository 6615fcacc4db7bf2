"""The feeds that the networks are fitted on: labelled streams, variations of them, and generated ones."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tracker.compiled import Array
from tracker.config.text import TextConfig
from tracker.evaluation.simulation import START, Simulation, simulate
from tracker.evaluation.tickets import tickets
from tracker.evaluation.truth import Labelled
from tracker.records import Text
from tracker.text.analyzer import Analyzer
from tracker.topics.batch import Batch, batch_of

NO_LABEL = -1
GENERATED = "generated"
_SYLLABLES = ["".join(each) for each in product("bdgkmnprtvz", "aiou", "bdgkmnprtvz", "aiou", "bkpvz")]


class Feed(NamedTuple):
    name: str
    batch: Batch
    labels: Array

    @classmethod
    def of(cls, name: str, stream: Iterable[Labelled]) -> "Feed":
        stream, numbers = list(stream), {None: NO_LABEL}
        labels = np.array([numbers.setdefault(each.label, len(numbers) - 1) for each in stream])
        batch = batch_of([each.text for each in stream], Analyzer(TextConfig()))
        lexicon = batch.lexicon[: batch.tokens["entry"].max() + 1].copy()
        return cls(name, batch._replace(tokens=batch.tokens.copy(), lexicon=lexicon), labels)

    def select(self, rows: Array) -> "Feed":
        return self._replace(batch=self.batch.select(rows), labels=self.labels[rows])

    def changed(self, **fields: Array) -> "Feed":
        return self._replace(batch=self.batch._replace(**fields))


def _thinned(feed: Feed, random: Generator) -> Feed:
    """Some of the stories, each at a share of its texts, among more or fewer texts that belong to none."""
    sizes = np.bincount(feed.labels + 1)
    stories = np.flatnonzero(sizes[1:] >= 10) + 1
    shares = np.full(len(sizes), random.choice([0, 0.1, 0.5]))
    shares[stories] = 0
    wanted = min(int(np.exp(random.uniform(np.log(8), np.log(200)))), len(stories))
    chances = sizes[stories] ** random.uniform(0, 1)
    chosen = random.choice(stories, wanted, replace=False, p=chances / chances.sum())
    shares[chosen] = np.exp(random.uniform(-1.5, 0, wanted))
    return feed.select(np.flatnonzero(random.random(len(feed.labels)) < shares[feed.labels + 1]))


def _reordered(feed: Feed, random: Generator) -> Feed:
    """At random, in bursts, or one story after another. The times stay in order."""
    starts, spread = random.random(feed.labels.max() + 2), random.choice([1e-9, 0.01, 0.05, 0.2, 100, 100])
    places = np.where(feed.labels == NO_LABEL, random.random(len(feed.labels)), starts[feed.labels])
    order = np.argsort(places + spread * random.exponential(size=len(places)))
    return feed.select(order).changed(times=feed.batch.times)


def _lower_cased(feed: Feed) -> Feed:
    lexicon = feed.batch.lexicon.copy()
    lexicon["capitalised"] = False
    return feed.changed(lexicon=lexicon)


def variation(feed: Feed, random: Generator, most_texts: int) -> Feed:
    """Another feed that might have been: thinned, reordered, truncated, lower-cased, without times or authors."""
    if random.random() < 0.6:
        feed = _thinned(feed, random)
    most_texts = int(most_texts / max(np.mean(feed.batch.ends - feed.batch.starts) / 30, 1) ** 0.4)
    first = random.integers(max(len(feed.labels) - most_texts, 0) + 1)
    feed = feed.select(np.arange(first, min(first + most_texts, len(feed.labels))))
    if random.random() < 0.3:
        feed = _reordered(feed, random)
    batch = feed.batch
    if random.random() < 0.3:
        kept = max(4, int(np.median(batch.ends - batch.starts) ** random.uniform(0.5, 0.95)))
        feed = feed.changed(ends=np.minimum(batch.ends, batch.starts + kept))
    if random.random() < 0.25:
        feed = _lower_cased(feed)
    if random.random() < 0.3:
        feed = feed.changed(authors=random.integers(1, 2**63, len(feed.labels)).astype(np.uint64))
    if random.random() < 0.3:
        return feed.changed(times=np.full(len(feed.labels), np.nan))
    return feed.changed(times=1e9 + (batch.times - batch.times[0]) * np.exp(random.uniform(-1.5, 1)))


def _schedule(random: Generator, count: int, texts: int) -> Array:
    """Each text's subject. Some are steady, and some come in spells, large or small. Or they take turns."""
    clock = np.linspace(0, 1, texts)[:, None]
    if random.random() < 0.25:
        turns = random.integers(count, size=int(count * random.uniform(1, 2)))
        return turns[(clock[:, 0] * 0.999 * len(turns)).astype(int)]
    starts, lengths = random.random((2, count)), np.exp(random.uniform(np.log(0.02), np.log(0.4), count))
    in_spell = ((starts[:, None] <= clock) & (clock <= starts[:, None] + lengths)).any(axis=0)
    is_steady = (random.random(count) < random.choice([0.3, 0.6, 1])) | (np.arange(count) == 0)
    chances = random.gamma(3, size=count) * np.where(is_steady, 1, in_spell * np.exp(random.uniform(-2, 1, count)))
    return (chances * (1 / random.exponential(size=chances.shape))).argmax(axis=1)


def _subjects(random: Generator) -> Iterator[Labelled]:
    """Subjects with words of their own, among their trade's words, a background, and perhaps a tag on the texts.

    Some borrow words from another, as a new turn in a story does.
    """
    words, count = random.permutation(_SYLLABLES), int(np.exp(random.uniform(np.log(2), np.log(60))))
    texts = random.choice([2500, 2500, 2500, 15_000])
    size = random.choice([1, 4, 6, 8, 8, 8, 12, 12, 20])
    own, trade, tag = min(random.integers(3, 7), size), random.choice([0, 0, 2]), random.choice([0, 0, 0, 1, 1, 3])
    background, strays, tagged = random.choice([0, 1, 2, 4, 4, 8]), random.choice([0, 0, 0.3]), random.choice([0.5, 1])
    if size == 1:
        trade = tag = background = strays = 0
    subjects, is_stray = _schedule(random, count, texts), random.random(texts) < strays
    lenders = np.where(random.random(count) < random.choice([0, 0.3]), 0, np.arange(count))
    sources = np.where(np.arange(own) < own // 2, lenders[subjects, None], subjects[:, None])
    own_words = 3000 + 20 * sources + random.random((texts, size)).argsort()[:, :own]
    chosen = np.hstack(
        [
            np.where(is_stray[:, None], random.integers(3000, size=(texts, own)), own_words),
            random.integers(-8, 0, (texts, trade)),
            random.integers(3000, size=(texts, background)),
        ]
    )
    tags = [random.choice([word, word.title()]) for word in words[-12:][:tag]]
    has_authors = size == 1 or random.random() < 0.3
    gap = timedelta(days=10 ** random.uniform(-5, -2)) if random.random() < 0.5 else None
    for number, row in enumerate(words[random.permuted(chosen, axis=1)].tolist()):
        written = " ".join([*row, *tags[: tag * (random.random() < tagged)]])
        text = Text(written, str(number), gap and START + number * gap, author=str(number) if has_authors else None)
        yield Labelled(text, f"stray-{number}" if is_stray[number] else str(subjects[number]))


def generated(random: Generator) -> Feed:
    """A stream that is tidier than any real one, such as logs and forms give."""
    kind, seed = random.random(), int(random.integers(1000, 2**31))
    if kind < 0.06:
        return Feed.of(GENERATED, tickets(seed, days=15))
    if kind > 0.33:
        return Feed.of(GENERATED, _subjects(random))
    shape = {"words": int(random.choice([12, 12, 30, 200, 500, 1000])), "zipf": random.choice([0, 0, 1])}
    shape |= {"topics": int(random.integers(4, 15)), "keyword_share": random.choice([0.2, 0.2, 0.4])}
    shape |= {"texts_per_day": 100 if shape["words"] > 200 else 500 if shape["words"] > 30 else 2000}
    return Feed.of(GENERATED, simulate(Simulation(days=15, steady=random.random() < 0.5, **shape), seed))
