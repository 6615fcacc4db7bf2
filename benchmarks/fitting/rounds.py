"""Fitting in rounds. Each runs the last networks, so the next learn from the groups and mistakes that they make."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from benchmarks.fitting.feeds import NO_LABEL, Feed, generated, variation
from benchmarks.fitting.meanings import in_languages, with_made_up_meanings
from benchmarks.fitting.training import Cases, WordCases, train_affinity, train_weights
from tracker.compiled import Array
from tracker.compiled.layout import paths
from tracker.config.model import ModelConfig
from tracker.evaluation.scores import STORY_SIZE
from tracker.topics.engine import Engine
from tracker.topics.reporting.trace import Trace
from tracker.topics.rules.tuning import NETWORK_SHAPES, NETWORKS, Fitted, Tuning

_VARIATION_TEXTS = 5000
_VARIATIONS = 3  # of each stream in a round
_GENERATED = 30
_CASES = 4000  # of each kind from a feed
_WORD_ROWS = 150_000
_EXPLORATION = 0.15  # the spread of the logarithms of the thresholds
_BALANCE = 0.3
_KEPT_ROUNDS = 4
_WORD_ROUNDS = 3
_STEPS, _LAST_STEPS = 2500, 16_000


class Harvest(NamedTuple):
    words: WordCases
    texts: Cases
    kin: Cases


def first_networks() -> Array:
    """They go by rarity and by the cosine."""
    networks = np.zeros(1, NETWORKS)
    guesses = {
        "word": {"capitals": 0.7},
        "text": {"overlap.cosine": 12},
        "kin": {"overlap.cosine": 10},
    }
    for name, guess in guesses.items():
        networks[name]["direct"][0] = [guess.get(path, 0) for path in NETWORK_SHAPES[name][0]]
        networks[name]["bias"] = -4 * (name != "word")
    return networks


def _inputs(cases: Array) -> Array:
    return (
        np.ascontiguousarray(cases["evidence"])
        .view(np.float32)
        .reshape(len(cases), len(paths(cases.dtype["evidence"])))
    )


def _label_counts(labels: Array, width: int) -> csr_array:
    rows, places = np.nonzero(labels != NO_LABEL)
    return csr_array((np.ones(len(rows), np.float32), (rows, labels[rows, places])), shape=(len(labels), width))


def _cases(cases: Array, own: Array, other: Array, by_share: Array | bool = False) -> Cases:
    """The target is the cosine of two groups' counts of labels or, for a text `by_share`, its label's share."""
    width = max(own.max(initial=0), other.max(initial=0)) + 1
    first, second = _label_counts(own, width), _label_counts(other, width)
    squares = (first**2).sum(axis=1) * np.where(by_share, second.sum(axis=1) ** 2, (second**2).sum(axis=1))
    known = squares > 0
    return Cases(_inputs(cases)[known], (first * second).sum(axis=1)[known] / np.sqrt(squares[known]))


def harvest(feed: Feed, fitted: Fitted, cases: int, random: Generator) -> Harvest:
    engine, size = Engine(ModelConfig(sensitivity=0.1), fitted=fitted), len(feed.labels)
    stride = max(1, 2 * size // cases)
    engine.trace = trace = Trace.open(_WORD_ROWS, 16 * size // stride + 100, 8 * size, stride)
    for _ in engine.feed(feed.batch):
        pass
    for _ in engine.fit_starting_set():
        pass
    labels, counts = np.append(NO_LABEL, feed.labels), trace.counts[0]
    texts, kin = trace.texts[: counts["texts"]], trace.kin[random.permutation(counts["kin"])[:cases]]
    # A small story counts as much as a big one, so its texts are drawn more often.
    sizes = np.maximum(np.bincount(labels + 1), STORY_SIZE)[labels[texts["position"]] + 1]
    texts = texts[np.argsort(random.exponential(size=len(texts)) * sizes**_BALANCE)[:cases]]
    texts["other"][texts["other"] == texts["position"][:, None]] = 0
    words = trace.words[: counts["words"]]
    words = words[labels[words["position"]] != NO_LABEL]
    positions, starts = np.unique(words["position"], return_index=True)
    return Harvest(
        WordCases(
            _inputs(words),
            words["evidence"]["plain"].copy(),
            words["word"].copy(),
            np.append(starts, len(words)),
            labels[positions],
        ),
        _cases(texts, labels[texts["position"], None], labels[texts["other"]], texts["evidence"]["is_cluster"] > 0),
        _cases(kin, labels[kin["own"]], labels[kin["other"]]),
    )


def _explored(tuning: Tuning, random: Generator) -> Tuning:
    names = "match", "found", "revive", "merge", "hand_over", "split", "theme", "theme_merge"
    return tuning._replace(**{name: getattr(tuning, name) * np.exp(random.normal(0, _EXPLORATION)) for name in names})


def _trained(networks: Array, name: str, cases: Sequence[Cases], steps: int, random: Generator) -> Array:
    inputs = NETWORK_SHAPES[name][0]
    cases = [Cases(each.inputs[:, : len(inputs)], each.targets) for each in cases]
    return train_affinity(NETWORKS[name], cases, np.char.startswith(inputs, "stream."), steps, random)


def _rounds(
    feeds_of: Callable[[int], list[tuple[Feed, int]]], tuning: Tuning, networks: Array, rounds: int, random: Generator
) -> Iterator[tuple[int, int, list[Harvest]]]:
    """Each round's number, its steps of training, and its cases. The caller improves `networks` in place."""
    kept = []
    for done in range(rounds):
        found = [harvest(feed, Fitted(_explored(tuning, random), networks), n, random) for feed, n in feeds_of(done)]
        kept = [*kept[-_KEPT_ROUNDS + 1 :], found]
        yield done, _LAST_STEPS if done == rounds - 1 else _STEPS, [each for found in kept for each in found]
        print(".", end="", flush=True)


def fit_words(streams: Sequence[Feed], tuning: Tuning, rounds: int, random: Generator) -> Array:
    """The words' weights are settled in the first rounds, since all other evidence depends on them."""
    networks, made_up = first_networks(), [generated(random) for _ in range(3 * _GENERATED)]

    def feeds_of(done: int) -> list[tuple[Feed, int]]:
        feeds = [(variation(each, random, _VARIATION_TEXTS), _CASES) for each in streams for _ in range(_VARIATIONS)]
        feeds += [(each, 3 * _CASES) for each in streams if done > _WORD_ROUNDS]
        return feeds + [(made_up[each], _CASES // 2) for each in random.permutation(len(made_up))[:_GENERATED]]

    for done, steps, found in _rounds(feeds_of, tuning, networks, rounds, random):
        if done < _WORD_ROUNDS:
            usable = [each.words for each in found if len(each.words.labels) > 50]
            networks["word"] = train_weights(
                NETWORKS["word"], usable, 6000 if done == _WORD_ROUNDS - 1 else 700, random
            )
        networks["text"] = _trained(networks, "text", [each.texts for each in found], steps, random)
        networks["kin"] = _trained(networks, "kin", [each.kin for each in found], steps, random)
    return networks


def fit_meaning(streams: Sequence[Feed], tuning: Tuning, by_words: Array, rounds: int, random: Generator) -> Array:
    """Add the networks for texts that have meanings. They start as those for words."""
    networks = by_words.copy()
    for name in ("text", "kin"):
        first, second = networks[name][0], networks[f"{name}_with_meaning"]
        second[:] = np.zeros(1, second.dtype)
        for part in first.dtype.names:
            second[part][0, *map(slice, np.shape(first[part]))] = first[part]

    def feeds_of(done: int) -> list[tuple[Feed, int]]:
        varied = [variation(each, random, _VARIATION_TEXTS) for each in streams for _ in range(2)]
        feeds = [(in_languages(each, random) if random.random() < 0.3 else each, _CASES) for each in varied]
        feeds += [(each, 3 * _CASES) for each in streams if done]
        return feeds + [(with_made_up_meanings(generated(random), random), _CASES // 2) for _ in range(_GENERATED // 3)]

    for _, steps, found in _rounds(feeds_of, tuning, networks, rounds, random):
        for name, cases in (("text", [each.texts for each in found]), ("kin", [each.kin for each in found])):
            networks[f"{name}_with_meaning"] = _trained(networks, f"{name}_with_meaning", cases, steps, random)
    return networks
