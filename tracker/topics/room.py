"""Making the engine's arrays, growing them, and evicting words so that they stay bounded."""

import threading
from collections.abc import Mapping

import numpy as np

from tracker.compiled import Array
from tracker.linalg.sparse import TERM
from tracker.topics import state as layout
from tracker.topics.loop import NOTICES_PER_TEXT
from tracker.topics.output import NOTICE, PLACEMENT
from tracker.topics.scratch import MAX_TOKENS, WORK
from tracker.topics.state import NONE, RETIRED, State
from tracker.topics.vocabulary import find_words, rebuild_table
from tracker.topics.window import SEEN_WAYS

SAVED = State._fields[: State._fields.index("word_tallies")]
_OWN = State._fields.index("work")  # the arrays before this one are not shared with other engines
_SPARE_PLACEMENTS = 8192
_FIRST_VARIETY = 30
_KEPT_WORDS = 0.75  # of the limit, after an eviction


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.arrays = (
            np.zeros(1, WORK),
            np.zeros(2 * _SPARE_PLACEMENTS, PLACEMENT),
            np.zeros(4 * NOTICES_PER_TEXT, NOTICE),
        )


_scratch = _Scratch()


def new_state() -> State:
    texts, words, topics = 16, 128, 2
    stream = np.zeros(1, layout.STREAM)
    stream["oldest"] = stream["cells_used"] = stream["next_topic_id"] = 1
    stream["free_topic"], stream["time"] = NONE, np.nan
    stream["variety"] = _FIRST_VARIETY
    return restored_state(
        {
            "settings": np.zeros(1, layout.SETTINGS),
            "stream": stream,
            "words": np.zeros(words, layout.WORD),
            "spellings": np.zeros(words, layout.SPELLING),
            "word_table": np.full(_table_size(words), NONE, np.int32),
            "texts": np.zeros(texts, layout.TEXT),
            "cells": np.zeros(256, layout.CELL),
            "seen": np.zeros(2 * texts * SEEN_WAYS, layout.SEEN),
            "topics": np.zeros(topics, layout.TOPIC),
            "standings": np.zeros(topics, layout.STANDING),
            "signatures": np.zeros((topics, layout.SIGNATURE_WORDS), layout.SIGNATURE_TERM),
            "postings": np.zeros(topics * layout.POSTINGS_PER_TOPIC, layout.POSTING),
            "totals": np.zeros((topics, layout.TOTAL_WORDS), TERM),
        }
    )


def restored_state(arrays: Mapping[str, Array]) -> State:
    tallies = (np.zeros(len(arrays[name]), np.float32) for name in ("words", "texts"))
    return State._make([*(resized(arrays[name], len(arrays[name])) for name in SAVED), *tallies, *_scratch.arrays])


def has_our_layout(arrays: Mapping[str, Array]) -> bool:
    """Compiled code would misread any other."""
    ours = new_state()._asdict()
    return all(
        name in arrays and (arrays[name].dtype, arrays[name].shape[1:]) == (ours[name].dtype, ours[name].shape[1:])
        for name in SAVED
    )


def with_scratch(state: State) -> State:
    """The state with this thread's scratch space, which all its engines share."""
    if len(_scratch.arrays[1]) < (needed := 2 * len(state.texts) + _SPARE_PLACEMENTS):
        _scratch.arrays = _scratch.arrays[0], np.zeros(2 * needed, PLACEMENT), _scratch.arrays[2]
    return state if state.placements is _scratch.arrays[1] else State._make(state[:_OWN] + _scratch.arrays)


def trial_state(state: State, keys: Array, tokens: int) -> State:
    """A state that one text can be read into, with copies of those of its words that are known."""
    slots = find_words(state.word_table, state.words, keys)
    known, room = slots[slots != NONE], 1 << min(tokens, MAX_TOKENS).bit_length()
    trial = state._replace(
        stream=resized(state.stream, 1),
        words=resized(state.words[known], len(keys) + 1),
        spellings=np.zeros(len(keys) + 1, layout.SPELLING),
        word_tallies=np.zeros(len(keys) + 1, np.float32),
        word_table=np.full(_table_size(len(keys) + 1), NONE, np.int32),
        texts=np.zeros(1, layout.TEXT),
        cells=np.zeros(room, layout.CELL),
        seen=np.zeros(SEEN_WAYS, layout.SEEN),
    )
    trial.stream["words_used"], trial.stream["cells_used"] = len(known), 0
    rebuild_table(trial.word_table, trial.words, len(known))
    return trial


def _table_size(words: int) -> int:
    return 2 << (words - 1).bit_length()


def _as_bytes(array: Array) -> Array:
    # NumPy copies records field by field, which is slow and leaves the padding between them to chance.
    return array.view(np.uint8).reshape(len(array), array.strides[0] or array.itemsize)


def resized(array: Array, length: int) -> Array:
    result = np.zeros((length, *array.shape[1:]), array.dtype)
    _as_bytes(result)[: len(array)] = _as_bytes(array)
    return result


def _doubled(ring: Array) -> Array:
    """With two copies end to end, every number still finds its element."""
    return np.tile(ring.view(np.uint8), 2).view(ring.dtype)


def make_room(state: State, tokens: int, max_vocabulary: int) -> State:
    """Make room for a text of so many tokens, and for a topic."""
    stream = state.stream[0]
    if stream["read"] - stream["oldest"] + 2 > len(state.texts):
        return state._replace(**{name: _doubled(getattr(state, name)) for name in ("texts", "seen", "text_tallies")})
    if stream["topics_used"] == len(state.topics):
        names = "topics", "standings", "signatures", "postings", "totals"
        return state._replace(**{name: resized(getattr(state, name), 2 * len(getattr(state, name))) for name in names})
    if stream["words_used"] + tokens > len(state.words):
        return with_room_for_words(state, tokens, max_vocabulary)
    return state._replace(cells=_doubled(state.cells))


def with_room_for_words(state: State, tokens: int, max_vocabulary: int) -> State:
    stream = state.stream[0]
    if stream["words_used"] + tokens > max_vocabulary:
        evict_words(state, int(_KEPT_WORDS * max_vocabulary))
    used = stream["words_used"]
    size = max(int((used + tokens) * 1.2), min(2 * len(state.words), max_vocabulary))
    words, table = resized(state.words[:used], size), np.full(_table_size(size), NONE, np.int32)
    rebuild_table(table, words, used)
    spellings, tallies = resized(state.spellings[:used], size), np.zeros(size, np.float32)
    return state._replace(words=words, spellings=spellings, word_table=table, word_tallies=tallies)


def window_cells(state: State) -> tuple[Array, Array]:
    """The places in the ring of the window's cells, text by text, and how many each text has."""
    stream = state.stream[0]
    places = np.arange(stream["oldest"], stream["read"] + 1) % len(state.texts)
    firsts, sizes = state.texts["first_cell"][places], state.texts["size"][places]
    return (np.repeat(firsts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())) % len(state.cells), sizes


def _in_use(state: State, rows: Array, size: str) -> Array:
    """Which elements of H or WᵀX hold a word of a live or retired topic."""
    sizes = np.where(state.standings["state"] <= RETIRED, state.topics[size], 0)
    return np.asarray(np.arange(rows.shape[1]) < sizes[:, None])


def evict_words(state: State, kept: int) -> None:
    """Forget the words least likely to come again. Those that the window or a topic holds always stay."""
    stream = state.stream[0]
    words = state.words[: stream["words_used"]]
    holders = [
        (state.cells["word"], window_cells(state)[0]),
        (state.signatures["word"], _in_use(state, state.signatures, "size")),
        (state.totals["index"], _in_use(state, state.totals, "total_size")),
    ]
    worth = words["texts"] / (stream["read"] - words["last_seen"] + 1.0)
    for slots, where in holders:
        worth[slots[where]] = np.inf
    kept = max(kept, int(np.isinf(worth).sum()))
    survivors = np.sort(np.argsort(-worth, kind="stable")[:kept])

    # One more element, so that NONE maps to itself.
    new_slot = np.full(len(words) + 1, NONE, np.int32)
    new_slot[survivors] = np.arange(len(survivors))
    for slots, where in holders:
        slots[where] = new_slot[slots[where]]
    for slots in (words["follower"], words["leader"], state.topics["told"], state.topics["told_in_surge"]):
        slots[:] = new_slot[slots]
    for array in map(_as_bytes, (state.words, state.spellings)):
        array[: len(survivors)] = array[survivors]
        array[len(survivors) :] = 0
    stream["words_used"] = len(survivors)
