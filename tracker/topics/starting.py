"""Fitting the starting set.

The engine first rehearses it in silence, as if it were the stream. That tells K, gives NMF its first H, and
calibrates the thresholds on held-out texts. NMF then fits H, and the texts are seated among its topics.
"""

from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, kernel
from tracker.linalg.nmf import factorise
from tracker.topics.common import common_topics
from tracker.topics.learning import found
from tracker.topics.matching import LATELY_TEXTS, set_prior
from tracker.topics.output import EMERGED, LOW, add_notice
from tracker.topics.room import window_cells
from tracker.topics.slots import open_topic
from tracker.topics.state import EMERGING, EMPTY, FREE, LIVE, NONE, SIGNATURE_WORDS, State

START_WEIGHT = 0.3  # of the fitted texts, which teach their topics again as they are seated
_SWEEPS, _SWEEPS_FROM_SCRATCH = 5, 30


class Fitted(NamedTuple):
    """A row of H, and the texts whose main topic it is."""

    words: Array
    weights: Array
    length: float  # the sum of their weights
    texts: int


def fit_topics(state: State, wanted: int) -> list[Fitted]:
    """NMF of the rehearsed window, biggest topic first. It has `wanted` topics, or if that is 0, those rehearsed."""
    from scipy.sparse import csr_array

    stream = state.stream[0]
    places, sizes = window_cells(state)
    words, columns = np.unique(state.cells["word"][places], return_inverse=True)
    texts = csr_array((state.cells["weight"][places].astype(float), columns, np.append(0, np.cumsum(sizes))))
    window = state.texts[np.arange(stream["oldest"], stream["read"] + 1) % len(state.texts)]
    distinct = (sizes > 0) & ~window["repeat"] & ~window["replaced"]

    live = np.flatnonzero(state.standings["state"][: stream["topics_used"]] == LIVE)
    live = live[np.argsort(-state.topics["texts"][live], kind="stable")][: wanted or None]
    first_guess = np.zeros((len(live), len(words)))
    for row, slot in zip(first_guess, live, strict=True):
        postings = state.signatures[slot, : state.topics["size"][slot]]
        row[np.searchsorted(words, postings["word"])] = postings["weight"]
    has_topic = distinct & (window["topic"] != NONE)
    for topic, members in common_topics(texts, distinct & ~has_topic, first_guess, stream["match_score"]):
        first_guess, has_topic = np.vstack([first_guess, topic]), has_topic | members
    if wanted:
        texts, first_guess = texts[distinct], _filled_up(texts[distinct], first_guess[:wanted], wanted)
    else:
        # Most of a real feed belongs to no story, and would only blur the topics.
        texts = texts[has_topic]
    if not len(first_guess):
        return []
    w, h = factorise(texts, first_guess, _SWEEPS_FROM_SCRATCH if wanted else _SWEEPS)
    main = w.argmax(axis=1)
    members = np.bincount(main, minlength=len(h))
    topics = []
    for k in np.argsort(-members, kind="stable"):
        if members[k] and h[k].any():
            heaviest = np.argsort(-h[k], kind="stable")[: min(SIGNATURE_WORDS, np.count_nonzero(h[k]))]
            topics.append(Fitted(words[heaviest], h[k, heaviest], w[main == k, k].sum(), int(members[k])))
    return topics


def _filled_up(texts: Array, topics: Array, wanted: int) -> Array:
    """Add the texts that are farthest from every topic as further topics."""
    nearness = (texts @ topics.T).max(axis=1, initial=0)
    rows = list(topics)
    while len(rows) < wanted and len(nearness) and nearness.min() < 0.99:
        rows.append(texts[[nearness.argmin()]].toarray()[0])  # type: ignore[attr-defined]
        nearness = np.maximum(nearness, texts @ rows[-1])
    return np.array(rows)


def forget_rehearsal(state: State, first_topic_id: int) -> None:
    """Keep the words' counts and the thresholds, and nothing else."""
    stream = state.stream[0]
    stream["topics_used"] = stream["live_topics"] = stream["retired_topics"] = stream["share"] = stream["usual"] = 0
    stream["rhythm"] = stream["day_part"] = stream["usual_seconds"] = stream["placed_elapsed"] = 0
    stream["free_topic"], stream["next_topic_id"], stream["placed"] = NONE, first_topic_id, stream["oldest"] - 1
    state.standings["state"] = FREE
    state.words["blocks"] = state.words["last_cell"] = state.words["spread"] = stream["postings_used"] = 0
    state.words["admitted"] |= state.words["texts"] > 1
    state.texts["topic"], state.texts["score"], state.texts["counted"] = NONE, 0, False
    state.texts["status"] = np.where(state.texts["size"] > 0, EMERGING, EMPTY)


@kernel
def install_topic(state: State, size: int, length: float, texts: int) -> None:
    """Open a topic with the row of H in `terms`."""
    slot, stream = open_topic(state), state.stream[0]
    found(state, slot, size, length, texts, START_WEIGHT)
    standing, share = state.standings[slot], texts / stream.collected
    standing.recent, standing.lately = share * stream.recent, share * min(stream.recent, LATELY_TEXTS)
    set_prior(standing, stream)


@kernel
def announce_initial(state: State, slot: int) -> None:
    notice = add_notice(state, EMERGED, slot)
    notice.initial, notice.severity = True, LOW
