"""All that an engine knows. Each part owns its arrays: its file says how they open, grow and are saved."""

from typing import Any, NamedTuple

import numpy as np

from tracker.compiled import Array
from tracker.topics.model.clock import CLOCK
from tracker.topics.model.norms import NORMS
from tracker.topics.model.tables import NONE, Columns, copied
from tracker.topics.model.topics import Topics
from tracker.topics.model.vocabulary import Vocabulary
from tracker.topics.model.window import EMERGING, EMPTY, Window


class Model(NamedTuple):
    """The methods that return a model leave this one unfit for use."""

    vocabulary: Vocabulary
    window: Window
    topics: Topics
    clock: Array
    norms: Array

    @classmethod
    def load(cls, columns: Columns) -> "Model":
        """With no columns, a model that has read nothing."""
        vocabulary = Vocabulary.load(columns)
        window, topics = Window.load(columns, len(vocabulary.words)), Topics.load(columns, len(vocabulary.words))
        return cls(vocabulary, window, topics, CLOCK.single(columns), NORMS.single(columns))

    def columns(self) -> dict[str, Array]:
        """Some are views, which hold until the next text."""
        window, (topics, new_slots) = self.window.columns(), self.topics.columns()
        window["texts.topic"] = new_slots[window["texts.topic"]]
        return self.vocabulary.columns() | window | topics | CLOCK.columns(self.clock) | NORMS.columns(self.norms)

    def copy(self) -> "Model":
        """Much quicker than `columns`."""
        return Model(*map(_copy_of, self))

    def without_topics(self, before: Columns, rows: int) -> "Model":
        """With the topics of an earlier model that had none, and so with its next ids. The texts are emerging again."""
        self.window.topics[:], self.window.texts["held"] = NONE, False
        self.window.texts["status"] = np.where(self.window.texts["length"] > 0, EMERGING, EMPTY)
        return self._replace(topics=Topics.load(before, len(self.vocabulary.words)).packed(rows)[0])

    def with_room_for_topics(self, rows: int) -> "Model":
        topics, new_slots = self.topics.packed(rows)
        self.window.move_topics(new_slots)
        return self._replace(topics=topics)

    def with_room_for_words(self, words: int, limit: int) -> "Model":
        """Past the limit, words are evicted. Those that a remembered text or topic holds always stay."""
        vocabulary, new_slots = self.vocabulary, None
        most = limit + int(vocabulary.totals["overflow"][0])
        if vocabulary.size + words > most:
            needed = np.concatenate([self.window.contents()[2]["index"], self.topics.words()])
            vocabulary, new_slots = vocabulary.thinned(limit, needed, int(self.window.bounds["read"][0]), words)
        else:
            vocabulary = vocabulary.grown(min(2 * len(vocabulary.words) + words, most))
        capacity = len(vocabulary.words)
        window, topics = self.window.with_words(capacity, new_slots), self.topics.with_words(capacity, new_slots)
        return self._replace(vocabulary=vocabulary, window=window, topics=topics)


def _copy_of(part: Any) -> Any:
    return type(part)(*map(_copy_of, part)) if isinstance(part, tuple) else copied(part)
