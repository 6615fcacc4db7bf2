"""Fitting the starting set.

The engine first rehearses it in silence, as if it were the stream. That tells K, gives NMF its first H, and
calibrates the thresholds on held-out texts. NMF then fits H, and the texts are seated among its topics.
"""

import numpy as np

from tracker.compiled import Array, kernel
from tracker.linalg.nmf import factorise
from tracker.topics.output import EMERGED, LOW, add_notice
from tracker.topics.room import window_cells
from tracker.topics.signatures import add_to_totals, update_signature
from tracker.topics.slots import open_topic
from tracker.topics.state import EMERGING, EMPTY, GONE, LIVE, NONE, SIGNATURE_WORDS, State

SWEEPS = 5.0
START_WEIGHT = 0.3
_SWEEPS_FROM_SCRATCH = 30


def fit_topics(state: State, wanted: int) -> list[tuple[Array, Array, int]]:
    """NMF of the rehearsed window. For each topic: its words, their totals in WᵀX, and its number of texts."""
    from scipy.sparse import csr_array

    stream = state.stream[0]
    places, sizes = window_cells(state)
    words, columns = np.unique(state.cells["word"][places], return_inverse=True)
    texts = csr_array((state.cells["weight"][places].astype(float), columns, np.append(0, np.cumsum(sizes))))
    window = state.texts[np.arange(stream["oldest"], stream["read"] + 1) % len(state.texts)]
    distinct = (sizes > 0) & ~window["repeat"] & ~window["replaced"]

    live = np.flatnonzero(state.topics["state"][: stream["topics_used"]] == LIVE)
    live = live[np.argsort(-state.topics["texts"][live], kind="stable")][: wanted or None]
    first_guess = np.zeros((len(live), len(words)))
    for row, slot in zip(first_guess, live, strict=True):
        postings = state.signatures[slot, : state.topics["size"][slot]]
        row[np.searchsorted(words, postings["word"])] = postings["weight"]
    if wanted:
        texts, first_guess = texts[distinct], _filled_up(texts[distinct], first_guess, wanted)
    else:
        # Most of a real feed belongs to no story, and would only blur the topics.
        texts = texts[distinct & (window["topic"] != NONE)]
    if not len(first_guess):
        return []
    w, h = factorise(texts, first_guess, _SWEEPS_FROM_SCRATCH if wanted else int(SWEEPS))
    members = np.bincount(w.argmax(axis=1), minlength=len(h))
    topics = []
    for k in np.argsort(-members, kind="stable"):
        if members[k] and h[k].any():
            heaviest = np.argsort(-h[k], kind="stable")[: min(SIGNATURE_WORDS, np.count_nonzero(h[k]))]
            topics.append((words[heaviest], START_WEIGHT * h[k, heaviest] * (w[:, k] ** 2).sum(), int(members[k])))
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
    stream = state.stream[0]
    stream["topics_used"] = stream["live_topics"] = stream["retired_topics"] = 0
    stream["free_topic"], stream["next_topic_id"], stream["placed"] = NONE, first_topic_id, stream["oldest"] - 1
    stream["rhythm"] = 0
    state.topics["state"] = GONE
    state.words["postings"], state.words["last_cell"], state.words["spread"] = NONE, 0, 0
    state.words["admitted"] |= state.words["texts"] > 1
    state.texts["topic"], state.texts["score"], state.texts["counted"] = NONE, 0, False
    state.texts["status"] = np.where(state.texts["size"] > 0, EMERGING, EMPTY)


@kernel
def install_topic(state: State, terms: Array, texts: int) -> None:
    slot = open_topic(state)
    for i in range(len(terms)):
        state.words[terms[i].index].admitted = True
    add_to_totals(state, slot, terms, len(terms), 1.0)
    update_signature(state, slot)
    state.topics[slot].mass = state.topics[slot].length
    state.topics[slot].since = state.stream[0].read
    state.standings[slot].prior = (texts / state.stream[0].collected / 0.01) ** 0.25


@kernel
def announce_initial(state: State, slot: int) -> None:
    notice = add_notice(state, EMERGED, slot)
    notice.initial, notice.severity = True, LOW
