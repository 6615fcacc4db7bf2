"""One stream's model: batches of word ids in, placements and notices out."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import typeof

from tracker.compiled import Array
from tracker.config.model import MAX_WINDOW, ModelConfig
from tracker.config.values import seconds
from tracker.text.words import ENTRY, TOKEN
from tracker.topics import inspection, loop, room, starting
from tracker.topics.calibration import apply_settings
from tracker.topics.ignoring import drop_words
from tracker.topics.scratch import MAX_TOKENS
from tracker.topics.state import COLLECTING, NONE, REHEARSING, RUNNING, SEATING, SETTINGS, State
from tracker.topics.vocabulary import find_words
from tracker.topics.window import Batch

_STRETCH_LIMIT = 30_000  # texts in a counted window that is stretched to its minimum span
_WINDOW_WITHOUT_TIMES = 600

NO_TEXTS = Batch(*(np.zeros(0, kind) for kind in (np.int64, np.int64, TOKEN, ENTRY, float, np.uint64, np.uint64)))


class Output(NamedTuple):
    """Views that hold until the engine goes on."""

    placements: Array
    notices: Array


class Engine:
    def __init__(self, config: ModelConfig, arrays: Mapping[str, Array] | None = None) -> None:
        self._state = room.restored_state(arrays) if arrays else room.new_state()
        self.config = config
        self.configure(config)

    @property
    def state(self) -> State:
        self._state = room.with_scratch(self._state)
        return self._state

    def configure(self, config: ModelConfig) -> None:
        if config.max_vocabulary < self.config.max_vocabulary:
            self._state = room.with_room_for_words(self.state, 0, config.max_vocabulary)
        self.config = config
        settings, before = self.state.settings, self.state.settings.tobytes()
        for name, value in _settings(config).items():
            settings[name] = value
        if settings.tobytes() != before:
            apply_settings(settings, self.state.stream)

    def __getitem__(self, counter: str) -> Any:
        return self._state.stream[counter].item()

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self.state, name) for name in room.SAVED}

    def feed(self, batch: Batch) -> Iterator[Output]:
        taken = 0
        self._drain()  # what an interrupted call may have left
        while True:
            state = self.state
            progress = state.work["taken"]
            progress[0] = taken
            reason = _advance_entry()(state, batch)
            taken = progress.item()
            yield self._drain()
            if reason == loop.DONE:
                return
            if reason == loop.NEEDS_ROOM:
                tokens = min(batch.ends[taken] - batch.starts[taken], MAX_TOKENS) if taken < len(batch.starts) else 0
                self._state = room.make_room(self.state, int(tokens), self.config.max_vocabulary)
            elif reason == loop.PHASE_ENDED:
                if self["phase"] != COLLECTING:
                    return
                yield from self.fit_starting_set()

    def fit_starting_set(self) -> Iterator[Output]:
        """Fit the texts collected so far, if they haven't been fitted and there are any."""
        if self["phase"] != COLLECTING or not self["collected"]:
            return
        collected = room.restored_state(self.arrays())
        try:
            yield from self._fit()
        except BaseException:
            self._state = collected  # so that the next call can start again
            raise

    def _fit(self) -> Iterator[Output]:
        first_topic_id = self["next_topic_id"]
        self.state.stream["phase"], self.state.stream["placed"] = REHEARSING, self["oldest"] - 1
        yield from self.feed(NO_TEXTS)
        topics = starting.fit_topics(self.state, self.config.starting_topics)
        starting.forget_rehearsal(self.state, first_topic_id)
        self.state.stream["phase"] = SEATING
        for topic in topics:
            if self["topics_used"] == len(self.state.topics):
                self._state = room.make_room(self.state, 0, self.config.max_vocabulary)
            terms = self.state.work["terms"][0, : len(topic.words)]
            terms["index"], terms["weight"] = topic.words, topic.weights
            starting.install_topic(self.state, len(terms), topic.length, topic.texts)
        yield from self.feed(NO_TEXTS)
        for slot in range(len(topics)):
            starting.announce_initial(self.state, slot)
            yield self._drain()
        self.state.stream["phase"] = RUNNING

    def weigh(self, batch: Batch) -> Array:
        """The placement that the batch's one text would get."""
        keys = np.unique(batch.lexicon["word"][batch.tokens["entry"][batch.starts[0] : batch.ends[0]][:MAX_TOKENS]])
        inspection.try_text(self.state, room.trial_state(self.state, keys, int(batch.ends[0] - batch.starts[0])), batch)
        return self.state.placements[:1]

    def ignore(self, keys: Array) -> None:
        """Keep words out of the topics."""
        if len(keys):
            slots = find_words(self.state.word_table, self.state.words, keys)
            drop_words(self.state, slots[slots != NONE])

    def _drain(self) -> Output:
        state = self._state
        placements, notices = state.work["placements"], state.work["notices"]
        output = Output(state.placements[: placements.item()], state.notices[: notices.item()])
        placements[0] = notices[0] = 0
        return output


@cache
def _advance_entry() -> Any:
    """The compiled loop itself. Numba would take longer to work out the arguments' types than a text takes."""
    return loop.advance.compile((typeof(room.new_state()), typeof(NO_TEXTS)))  # type: ignore[attr-defined]


def _settings(config: ModelConfig) -> dict[str, float]:
    if isinstance(config.window, int):
        window = config.window, config.window, config.min_span.seconds, max(config.window, _STRETCH_LIMIT)
    else:
        window = _WINDOW_WITHOUT_TIMES, 1, seconds(config.window), MAX_WINDOW
    derived = dict(zip(("window_texts", "window_least", "window_seconds", "window_limit"), window, strict=True))
    derived |= {"tfidf": config.weighting == "tfidf", "retire_seconds": config.retire_after.seconds}
    return {name: derived[name] if name in derived else getattr(config, name) for name in SETTINGS.names or ()}
