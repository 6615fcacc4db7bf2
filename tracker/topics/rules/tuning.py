"""The numbers that the rules go by: the user's settings, the tuned thresholds and the fitted networks.

Compiled code reads them from arrays, so a benchmark can vary any of them without compiling.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from tracker.compiled import Array
from tracker.compiled.layout import f8, flag, i8, paths, record
from tracker.config.model import MAX_WINDOW, ModelConfig
from tracker.config.values import seconds
from tracker.linalg.network import network_type
from tracker.topics.alarms.tuning import ALARM_TUNING, AlarmTuning
from tracker.topics.rules.evidence import KIN_EVIDENCE, TEXT_EVIDENCE
from tracker.topics.rules.weighing import WORD_EVIDENCE

NETWORKS_FILE = Path(__file__).with_name("networks.json")
_STRETCH_LIMIT = 30_000  # texts in a counted window that is stretched to its minimum span
_WINDOW_WITHOUT_TIMES = 600


class Tuning(NamedTuple):
    """A text's thresholds are for a stream whose mean best affinity is `usual_affinity`, and follow that mean."""

    usual_affinity: float = 0.6
    adaptation: float = 0.55  # the power with which they follow it
    match: float = 0.52  # of a text to a live topic
    revive: float = 0.62  # to a retired one
    most_revive: float = 0.7  # however high that mean is
    found: float = 0.3  # to a cluster of the emerging set
    second_chance: float = 0.27  # to a topic, as it leaves the window
    stay: float = 0.23  # in its own topic then
    lone_word: float = 0.55  # the discount on a match that rests on one word,
    lone_name: float = 0.92  # and on one that rests on a standing name:
    clumping: float = 1.25  # one whose texts clump less than this,
    usualness: float = 0.28  # and that comes at this share of the topic's pace or more,
    depth: float = 0.54  # where the other words' cosine has a root below this
    backing: float = 0.6  # the mean cosine of meanings that lifts both discounts
    other_name: float = 0.8  # the discount where each side has a name of its own,
    same_words: float = 0.4  # and their words have a cosine above this
    lift: float = 1.6  # the mean cosine, against that by chance, below which a match is vague
    tight: float = 0.45  # unless it is this part of the cosine to a nearest neighbour, as with few subjects
    trust: float = 1.0  # scales the most affinity that a text's plain cosines allow
    sure: float = 0.85  # above this, it needs no second look
    merge: float = 0.96  # between two topics
    likeness: float = 0.6  # their cosine, against that of two samples of one story; a cluster needs it too
    picked: float = 2.0  # texts, by which a small group is held to less
    hand_over: float = 0.73  # of a new cluster to a topic,
    close_hand_over: float = 0.3  # and of one that lies within T_Δ
    split: float = 0.4  # below this, two parts of a topic are two stories
    theme: float = 0.37  # of a topic to a theme, or to another topic
    theme_merge: float = 0.35
    leave_theme: float = 0.22
    cohesion: float = 1.0  # 1 - T_E, against the cosine of a text's farthest neighbour
    surprise: float = 11.0  # that a birth needs where nothing happens,
    ease: float = 6.0  # less this for each factor of e in the count of recent births,
    least_surprise: float = 2.0  # but at least this
    starting_surprise: float = 1.0  # the starting set's topics are no news, so they need little
    starting_cosine: float = 0.9  # of a match in its rehearsal, against that to a text's nearest neighbour
    known: float = 0.97  # 1 - T_Δ, against the cosine that a cluster's noise leaves it to its own story,
    most_known: float = 0.87  # and at most
    growth: float = 0.2  # of a topic, between two reviews
    strain: float = 0.5  # that brings a review on early
    most_mass: float = 500.0  # texts in a profile
    memory: float = 8.0  # windows
    wait: float = 16.0  # texts, for one that the quantile held back
    starting_sweeps: float = 5.0  # of NMF


TUNING = record(**dict.fromkeys(Tuning._fields, f8))

SETTINGS = record(
    window_texts=i8,  # the window's size where texts have no times
    window_least=i8,  # where they have, it holds at least this many,
    window_seconds=f8,  # and all of this span,
    window_limit=i8,  # but never more than this many
    memory_texts=i8,
    starting_set=i8,
    tfidf=flag,
    quantile=f8,
    min_support=i8,
    min_lift=f8,
    update_every=i8,
    emergence_threshold=f8,  # 0: calibrated
    separation_threshold=f8,
    epsilon=f8,
    retire_seconds=f8,
    sensitivity=f8,
    max_topics=i8,
    max_vocabulary=i8,
)


def _by_words(evidence: np.dtype[Any]) -> list[str]:
    return [path for path in paths(evidence) if not path.startswith("meaning.")]


# What each network is given, and the widths of its hidden layers.
NETWORK_SHAPES = {
    "word": (paths(WORD_EVIDENCE), 16, 8),
    "text": (_by_words(TEXT_EVIDENCE), 32, 16),
    "kin": (_by_words(KIN_EVIDENCE), 48, 16),
    "text_with_meaning": (paths(TEXT_EVIDENCE), 48, 16),
    "kin_with_meaning": (paths(KIN_EVIDENCE), 48, 16),
}
NETWORKS = record(**{name: network_type(len(inputs), *widths) for name, (inputs, *widths) in NETWORK_SHAPES.items()})


class Rules(NamedTuple):
    """Each has one row."""

    settings: Array
    tuning: Array
    networks: Array
    alarms: Array


class Fitted(NamedTuple):
    """What users don't set."""

    tuning: Tuning
    networks: Array
    alarms: AlarmTuning = AlarmTuning()

    def rules(self, config: ModelConfig) -> Rules:
        if isinstance(config.window, int):
            window = config.window, config.window, config.min_span.seconds, max(config.window, _STRETCH_LIMIT)
        else:
            window = _WINDOW_WITHOUT_TIMES, 1, seconds(config.window), MAX_WINDOW
        derived = dict(zip(("window_texts", "window_least", "window_seconds", "window_limit"), window, strict=True))
        derived["memory_texts"] = min(self.tuning.memory * window[0], _STRETCH_LIMIT)
        derived |= {"tfidf": config.weighting == "tfidf", "retire_seconds": config.retire_after.seconds}
        settings = tuple(derived[name] if name in derived else getattr(config, name) for name in paths(SETTINGS))
        tuning, alarms = np.array([tuple(self.tuning)], TUNING), np.array([tuple(self.alarms)], ALARM_TUNING)
        return Rules(np.array([settings], SETTINGS), tuning, self.networks, alarms)


@cache
def shipped() -> Fitted:
    return Fitted(Tuning(), read_networks(NETWORKS_FILE))


def read_networks(path: Path) -> Array:
    """The file names each input, so one that it lacks has no weight until the networks are fitted again."""
    networks, saved = np.zeros(1, NETWORKS), msgspec.json.decode(path.read_bytes())
    for name, (names, *_) in NETWORK_SHAPES.items():
        network, inputs = networks[name], saved[name].pop("inputs")
        for row, path_of_input in enumerate(names):
            if path_of_input in inputs:
                network["direct"][0, row], *network["first"][0, row] = inputs[path_of_input]
        for part, values in saved[name].items():
            network[part] = values
    return networks


def write_networks(networks: Array, path: Path) -> None:
    def short(values: Array) -> Any:
        return values.astype(float).round(4).tolist()

    saved = {}
    for name, (names, *_) in NETWORK_SHAPES.items():
        network = networks[name][0]
        rows = short(np.column_stack([network["direct"], network["first"]]))
        parts = {part: short(network[part]) for part in network.dtype.names if part not in ("direct", "first")}
        saved[name] = {"inputs": dict(zip(names, rows, strict=True))} | parts
    path.write_bytes(msgspec.json.encode(saved).replace(b'],"', b'],\n"').replace(b"],[", b"],\n[") + b"\n")
