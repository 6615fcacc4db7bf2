"""One stream's model and the loop that drives it: batches of word ids in, placements and notices out."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from tracker.compiled import Array, entry_point
from tracker.config.model import ModelConfig
from tracker.linalg.sparse import TERM
from tracker.text.words import ENTRY, TOKEN
from tracker.topics import inspection, loop
from tracker.topics.batch import NO_MEANINGS, Batch
from tracker.topics.model import Model
from tracker.topics.model.tables import NONE, Columns, taken
from tracker.topics.model.topics import refresh_words
from tracker.topics.model.vocabulary import WORDS
from tracker.topics.model.window import COLLECTING, MAX_TOKENS, REHEARSING, RUNNING, SEATING
from tracker.topics.reporting.output import Output
from tracker.topics.reporting.trace import Trace
from tracker.topics.rules.starting import starting_topics
from tracker.topics.rules.tuning import NETWORKS, Fitted, Tuning, shipped

NO_TEXTS = Batch._make(
    [*(np.zeros(0, kind) for kind in (np.int64, np.int64, TOKEN, ENTRY, float, np.uint64, np.uint64)), NO_MEANINGS]
)
_NO_SEATS = np.zeros(0, np.int32)
_PLACEMENTS, _NOTICES = 8192, 1024


class Rows(NamedTuple):
    """Views that hold until the thread's next call to any engine."""

    placements: Array
    notices: Array


class _Buffers(threading.local):
    """All the engines of a thread write to one output, since a thousand streams can't each have their own."""

    def __init__(self) -> None:
        self.output = Output.open(_PLACEMENTS, _NOTICES, Trace.open())

    def emptied(self, placements: int, notices: int) -> Output:
        if len(self.output.placements) < placements or len(self.output.notices) < notices:
            self.output = Output.open(max(placements, _PLACEMENTS), notices + _NOTICES, self.output.trace)
        return self.output


_buffers = _Buffers()


class Engine:
    def __init__(self, config: ModelConfig, columns: Columns | None = None, fitted: Fitted | None = None) -> None:
        self.model, self._fitted = Model.load(columns or {}), fitted or shipped()
        self.trace: Trace | None = None
        self.configure(config)

    def configure(self, config: ModelConfig) -> None:
        self.config, self.rules = config, self._fitted.rules(config)

    @property
    def bounds(self) -> Any:
        return self.model.window.bounds[0]

    def feed(self, batch: Batch) -> Iterator[Rows]:
        taken = 0
        while True:
            reason, taken, rows = self._advance(batch, taken)
            yield rows
            if reason == loop.DONE:
                return
            if reason == loop.PHASE_ENDED:
                yield from self.fit_starting_set()

    def fit_starting_set(self) -> Iterator[Rows]:
        """Fit the texts collected so far, if they haven't been fitted and there are any."""
        if self.bounds["phase"] != COLLECTING or not self.bounds["collected"]:
            return
        collected = {name: column.copy() for name, column in self.model.columns().items()}
        try:
            self.bounds["phase"] = REHEARSING
            while self._advance(NO_TEXTS, 0)[0] != loop.PHASE_ENDED:
                pass
            texts, rehearsed, cells = self.model.window.contents()
            sweeps = int(self._fitted.tuning.starting_sweeps)
            seats = starting_topics(texts, cells, rehearsed, self.config.starting_topics, sweeps)
            self.model = self.model.without_topics(collected, 3 * (seats.max() + 1))
            self.bounds["phase"] = SEATING
            rows = self._advance(NO_TEXTS, 0, seats)[2]
            self.bounds["phase"] = RUNNING
        except BaseException:
            self.model = Model.load(collected)  # so that the next call can start again
            raise
        yield rows

    def weigh(self, batch: Batch) -> Array:
        """The placement that the batch's one text would get."""
        keys = batch.lexicon["word"][batch.tokens["entry"][batch.starts[0] : batch.ends[0]][:MAX_TOKENS]]
        keys, firsts, uses = np.unique(keys, return_index=True, return_counts=True)
        slots, bag = self.model.vocabulary.slots(keys[firsts.argsort()]), np.zeros(len(keys), TERM)
        bag["index"], bag["weight"] = np.arange(len(keys)), uses[firsts.argsort()]
        words = taken(self.model.vocabulary.words, slots)
        words[slots == NONE] = WORDS.blank(1)
        inspection.try_text(self.model, self.rules, slots, words, bag, batch.meanings, _buffers.output)
        return _buffers.output.placements[:1]

    def ignore(self, keys: Array) -> None:
        """Keep words out of the topics."""
        if len(keys):
            slots = self.model.vocabulary.slots(keys)
            self.model.vocabulary.words["ignored"][slots[slots != NONE]] = True
            refresh_words(self.model.topics, self.model.vocabulary.words)

    def _advance(self, batch: Batch, taken: int, seats: Array = _NO_SEATS) -> tuple[int, int, Rows]:
        """Run the loop, and make the room that it asks for. Returns why it stopped, and the texts taken by then."""
        if len(batch.meanings):
            self.model = self.model._replace(window=self.model.window.with_meanings())
        model, notices = self.model, loop.NOTICES_PER_TURN + 2 * len(self.model.topics.standings)
        output = _buffers.emptied(len(seats) + loop.PLACEMENTS_PER_TURN, notices)
        output.progress[0] = taken, 0, 0, self.bounds["phase"] == REHEARSING
        reason = compiled_loop()(
            model, self.rules, batch, seats, output._replace(trace=self.trace) if self.trace else output
        )
        taken, placed, noticed, _ = output.progress.item()
        if reason == loop.NEEDS_ROWS:
            self.model = model.with_room_for_topics(loop.rows_needed(self.bounds))
        elif reason in (loop.NEEDS_TEXTS, loop.NEEDS_WORDS):
            tokens = min(int(batch.ends[taken] - batch.starts[taken]), MAX_TOKENS)
            if reason == loop.NEEDS_TEXTS:
                self.model = model._replace(window=model.window.grown(tokens))
            else:
                self.model = model.with_room_for_words(tokens, self.config.max_vocabulary)
        return reason, taken, Rows(output.placements[:placed], output.notices[:noticed])


@cache
def compiled_loop() -> Any:
    rules = Fitted(Tuning(), np.zeros(1, NETWORKS)).rules(ModelConfig())
    return entry_point(loop.advance, Model.load({}), rules, NO_TEXTS, _NO_SEATS, _buffers.output)
