"""Feeds whose texts have meanings: from several sentence models, so that the networks depend on none, or made up."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from benchmarks.fitting.feeds import Feed
from benchmarks.quality_runs import read
from tracker.compiled import Array
from tracker.sentences.vectors import MEANING_SIZE, meanings_of

_CACHE = Path(".cache/meanings")
# The first so many texts of each set, or all.
_MODELS = {
    "sentence-transformers/all-MiniLM-L6-v2": {
        **dict.fromkeys(["banking", "news-titles", "news-titles-t", "aggregator", "reuters-2014"]),
        "crisis-tweets": None,
        "world-events": None,
        "reuters-articles": 1200,
    },
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": {
        "banking": None,
        "news-titles": None,
        "aggregator": 10_000,
        "reuters-2014": 10_000,
    },
    "intfloat/e5-small-v2": {"banking": None, "aggregator": 4000},
}


def embedded(data: Path, feeds: list[Feed]) -> Iterator[Feed]:
    for model, sizes in _MODELS.items():
        for feed in (each for each in feeds if each.name in sizes):
            meanings = _meanings(data, model, feed.name, sizes[feed.name])
            yield feed.select(np.arange(len(meanings))).changed(meanings=meanings)


def _meanings(data: Path, model: str, name: str, size: int | None) -> Array:
    from tracker.sentences.model import SentenceModel

    path = _CACHE / model / f"{name}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        texts = [each.text.text for each in islice(read(data, name), size)]
        np.save(path, SentenceModel(model).embed(texts))
    return np.load(path)


def in_languages(feed: Feed, random: Generator) -> Feed:
    """As if the texts were in a few languages, which share only some of the names."""
    batch, languages = feed.batch, random.integers(2, 6)
    lexicon = np.tile(batch.lexicon, languages)
    is_shared = lexicon["capitalised"] & (lexicon["word"] % np.uint64(3) > 0)
    lexicon["word"] ^= random.integers(2**63, size=languages).astype(np.uint64).repeat(len(batch.lexicon)) * ~is_shared
    tokens = batch.tokens.copy()
    for start, end in zip(batch.starts, batch.ends, strict=True):
        tokens["entry"][start:end] += random.integers(languages) * len(batch.lexicon)
    return feed.changed(tokens=tokens, lexicon=lexicon)


def with_made_up_meanings(feed: Feed, random: Generator) -> Feed:
    """Some subjects mean nearly the same, as two error codes do, and only their words tell them apart."""
    batch, subjects = feed.batch, feed.labels.max() + 2
    uses = np.ones(len(batch.tokens), np.float32), batch.tokens["entry"], np.append(batch.starts, batch.ends[-1])
    families = random.integers(max(subjects // random.choice([1, 3, 8]), 1), size=subjects)

    def directions(count: int) -> Array:
        return random.standard_normal((count, MEANING_SIZE), np.float32)

    by_words = csr_array(uses, shape=(len(batch.starts), len(batch.lexicon))) @ directions(len(batch.lexicon))
    vectors = by_words / np.sqrt(np.maximum(batch.ends - batch.starts, 1))[:, None]
    vectors += random.uniform(0, 1.5) * directions(subjects)[families[feed.labels]]
    vectors += random.choice([0, 0.3, 0.7]) * directions(subjects)[feed.labels]
    return feed.changed(meanings=meanings_of(vectors + random.uniform(0, 0.5) * directions(len(vectors))))
