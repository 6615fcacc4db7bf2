"""The live and the retired topics, but for their words."""

import numpy as np

from tracker.compiled import Array
from tracker.storage.format1.past import Past
from tracker.storage.format1.released import LIVE, NONE, RETIRED, Released, in_use, spelt
from tracker.topics.model.profile import PACE_TEXTS

_LIFETIME = ("id", "since", "texts", "first_position", "last_position", "first_time", "last_time")
_NEWS = ("news_time", "examples", "example_scores")


def topic_columns(old: Released, past: Past) -> dict[str, Array]:
    topics, standings = old.arrays["topics"][old.slots], old.arrays["standings"][old.slots]
    counts, arrived = np.maximum(topics["support"], 1), np.minimum(topics["arrived"], topics["arrivals"].shape[1])
    wordings = ["\n".join(past.public(spelt(each).split("\n"))).encode() for each in topics["wording"]]
    return {
        **{f"standings.{name}": standings[name] for name in ("state", "share", "relevant_at")},
        "standings.worth": topics["texts"] * (standings["state"] == RETIRED),
        **{f"topics.{name}": topics[name] for name in (*_LIFETIME, *_NEWS)},
        "topics.incident.level": topics["alarm_level"] * (topics["alarm_position"] > 0),
        "topics.incident.position": topics["alarm_position"],
        "topics.incident.elapsed": topics["alarm_time"],
        "topics.news_position": np.maximum(topics["news_position"], 1),  # all of them were announced
        "topics.reviewed_count": counts,
        "topics.rhythm.part": np.full(len(topics), old.stream["day_part"]),
        "topics.rhythm.counts": topics["rhythm"],
        "topics.told": np.where(topics["told"] < len(old.words), topics["told"], NONE),
        "topics.count_when_told": counts * topics["taught_when_told"] // np.maximum(topics["taught"], 1),
        "topics.wording.length": np.array(list(map(len, wordings)), np.int32),
        "topics.wording.letters": np.frombuffer(b"".join(wordings), np.uint8),
        "profiles.count": counts,
        "profiles.first": topics["first_position"],
        "profiles.paces": _paces(topics, standings, arrived, old.placed),
        "profiles.paced_at": np.full(len(topics), old.placed),
        "profiles.arrived": arrived,
        "profiles.arrivals": in_use(topics["arrivals"], arrived),
        "profiles.arrival_times": in_use(topics["arrival_times"], arrived),
    }


def _paces(topics: Array, standings: Array, arrived: Array, position: int) -> Array:
    """From the latest arrivals. Where those don't reach back far enough, from that version's own fading counts."""
    ages = np.where(np.arange(topics["arrivals"].shape[1]) < arrived[:, None], position - topics["arrivals"], np.inf)
    paces = np.exp(-np.maximum(ages, 0)[:, :, None] / PACE_TEXTS).sum(axis=1)
    is_cut_short = (standings["state"] == LIVE) & (topics["support"] > arrived)
    counted = np.stack([standings["lately"] * is_cut_short, standings["recent"] * is_cut_short, standings["usual"]], 1)
    return np.asarray(np.maximum(paces, counted))
