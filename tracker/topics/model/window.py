"""The latest texts, as vectors. They are numbered by position, from 1.

Those from `oldest` on are the window, and may get another assignment. Those before it, from `remembered` on, are only
evidence about the newer ones.
"""

from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, kernel, step
from tracker.compiled.layout import f4, f8, flag, i1, i4, i8, record, u4, u8
from tracker.linalg.sparse import TERM
from tracker.topics.model.forms import SAMPLE_TOKENS
from tracker.topics.model.meanings import MEANING, MEANINGS
from tracker.topics.model.tables import NONE, Columns, Table, ring_of, taken

MAX_TOKENS = 20_000  # of a text; the rest is not read
TEXT_WORDS = 64  # the heaviest, which its vector keeps
INDEXED_WORDS = 16  # the heaviest, by which it can be found
NEIGHBOURS = 12

# A text's status, in the order of records.Status.
MATCHED, EMERGING, ADOPTED, EMPTY = range(4)
# The starting set is collected, rehearsed in silence, and seated among the topics that NMF then finds.
COLLECTING, REHEARSING, SEATING, RUNNING = range(4)
# What an earlier text is looked up by.
BY_ID, BY_WORDS = range(2)

BOUNDS = Table(
    "window",
    record(
        phase=i8,
        remembered=i8,
        oldest=i8,
        placed=i8,  # the last text that was weighed and compared with the topics,
        read=i8,  # and the last that was taken in
        collected=i8,  # usable texts of the starting set
        looked=i8,  # the last of them that has had its second look in the rehearsal
        cells=i8,  # written so far
    ),
    defaults={"remembered": 1, "oldest": 1},
    derived=("cells",),
)

TEXTS = Table(
    "texts",
    record(
        first_cell=i8,
        length=i4,
        status=i1,
        is_copy=flag,  # of an earlier text: it gets a topic, but is evidence of nothing
        replaced=flag,  # its id came again, and the later text's assignment stands
        held=flag,  # only the quantile keeps it from a topic
        alarmed=flag,  # it is part of an incident that has had its alarm
        affinity=f4,  # to the topic that it was given
        taught=u8,  # a bit for each of its words that it added to that topic
        neighbours=i4,
        near=(TERM, NEIGHBOURS),  # how many texts later each one came, and its cosine, nearest first
        sampled=i1,
        sample=(u4, SAMPLE_TOKENS),  # see `forms`
        keys=(u8, 2),  # hashes of its id, and of its words with its author
        earlier=(i8, 2),  # for each, the last text before it in the same bucket
        author=u8,
        time=f8,  # the clock's, when it came
        elapsed=f8,
    ),
    lengths={"near": "neighbours", "sample": "sampled"},
    derived=("first_cell", "earlier"),
)

# A text's words, heaviest first. Until it is weighed, they are in order of appearance and their weights are counts.
CELLS = Table("cells", TERM)

# A cell as a link in the chain of the texts that have its word, newest first.
LINK = record(weight=f4, text=u4, back=u4)


class Window(NamedTuple):
    """The arrays by position and by cell are rings, whose length is a power of two."""

    bounds: Array
    texts: Array
    topics: Array  # each text's topic slot, or NONE
    meanings: Array  # beside the texts; or one blank row, until a text brings a meaning
    cells: Array
    links: Array  # beside the cells
    newest: Array  # by word: the number of its chain's first cell, plus 1
    buckets: Array  # by key: the position of the latest text
    tallies: Array  # by position: sums in the making, which are 0 between calls

    @classmethod
    def open(
        cls, bounds: Array, texts: Array, topics: Array, cells: Array, meanings: Array, words: int, tokens: int = 0
    ) -> "Window":
        """With room for as much again, and for a text of so many tokens."""
        first, room = int(bounds["remembered"][0]), 3 * len(texts) // 2 + 15
        texts["first_cell"], bounds["cells"] = np.cumsum(texts["length"]) - texts["length"], len(cells)
        cells = ring_of(cells, 0, 3 * len(cells) // 2 + 2 * tokens + 255)
        texts, topics = ring_of(texts, first, room), ring_of(topics, first, room)
        meanings = ring_of(meanings, first, room if len(meanings) else 0)
        window = cls(
            *(bounds, texts, topics, meanings, cells, np.zeros(len(cells), LINK), np.zeros(words, np.int64)),
            *(np.zeros((2 * len(texts), 2), np.int64), np.zeros(len(texts), np.float32)),
        )
        _index_texts(window)
        return window

    @classmethod
    def load(cls, columns: Columns, words: int) -> "Window":
        topics = np.array(columns.get("texts.topic", []), np.int32)
        return cls.open(
            BOUNDS.single(columns), TEXTS.rows(columns), topics, CELLS.rows(columns), MEANINGS.rows(columns), words
        )

    def columns(self) -> dict[str, Array]:
        texts, topics, cells = self.contents()
        columns = BOUNDS.columns(self.bounds) | TEXTS.columns(texts) | CELLS.columns(cells)
        return columns | MEANINGS.columns(self._meanings()) | {"texts.topic": topics}

    def contents(self) -> tuple[Array, Array, Array]:
        """Copies of the remembered texts, their topics and their cells, in order."""
        places = self._places()
        texts = taken(self.texts, places)
        firsts, lengths = texts["first_cell"], texts["length"]
        cells = np.repeat(firsts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
        return texts, self.topics[places], taken(self.cells, cells % len(self.cells))

    def grown(self, tokens: int) -> "Window":
        return self.open(self.bounds, *self.contents(), self._meanings(), len(self.newest), tokens)

    def with_meanings(self) -> "Window":
        return self if len(self.meanings) > 1 else self._replace(meanings=np.zeros(len(self.texts), MEANING))

    def with_words(self, capacity: int, new_slots: Array | None) -> "Window":
        """For a vocabulary of this capacity, whose words may have moved."""
        if new_slots is None:
            return self._replace(newest=np.pad(self.newest, (0, capacity - len(self.newest))))
        texts, topics, cells = self.contents()
        cells["index"] = new_slots[cells["index"]]
        return self.open(self.bounds, texts, topics, cells, self._meanings(), capacity)

    def move_topics(self, new_slots: Array) -> None:
        self.topics[:] = new_slots[np.minimum(self.topics, len(new_slots) - 1)]

    def _places(self) -> Array:
        return np.asarray(np.arange(self.bounds["remembered"][0], self.bounds["read"][0] + 1) % len(self.texts))

    def _meanings(self) -> Array:
        return taken(self.meanings, self._places()) if len(self.meanings) > 1 else self.meanings[:0]


@step
def text_at(window: Window, position: int) -> Record:
    return window.texts[position & (len(window.texts) - 1)]


@step
def meaning_at(window: Window, position: int) -> Record:
    return window.meanings[position & (len(window.meanings) - 1)]


@step
def topic_at(window: Window, position: int) -> int:
    return int(window.topics[position & (len(window.topics) - 1)])


@step
def set_topic(window: Window, position: int, slot: int) -> None:
    window.topics[position & (len(window.topics) - 1)] = slot


@step
def replace_topic(window: Window, slot: int, new_slot: int) -> None:
    topics, old, new = window.topics, np.int32(slot), np.int32(new_slot)
    for i in range(len(topics)):
        topics[i] = new if topics[i] == old else topics[i]


@step
def vector_of(window: Window, text: Record) -> Array:
    first = text.first_cell & (len(window.cells) - 1)
    return window.cells[first : first + text.length]


@step
def has_room(window: Window, tokens: int) -> bool:
    bounds = window.bounds[0]
    first_cell = text_at(window, bounds.remembered).first_cell if bounds.remembered <= bounds.read else bounds.cells
    has_cells = bounds.cells - first_cell + 2 * tokens <= len(window.cells)
    return bool(has_cells and bounds.read - bounds.remembered + 3 <= len(window.texts))


@step
def append_text(window: Window, tokens: int) -> Record:
    """A blank text with cells for so many tokens. `shorten` gives back those that it doesn't need."""
    bounds = window.bounds[0]
    to_end = len(window.cells) - (bounds.cells & (len(window.cells) - 1))
    bounds.cells += to_end if tokens > to_end else 0  # a text's cells never wrap round
    bounds.read += 1
    text = text_at(window, bounds.read)
    text.first_cell, text.length, text.status = bounds.cells, tokens, EMERGING if tokens else EMPTY
    text.is_copy, text.replaced, text.held, text.affinity, text.neighbours = False, False, False, 0, 0
    text.taught, text.alarmed = 0, False
    bounds.cells += tokens
    set_topic(window, bounds.read, NONE)
    return text


@step
def shorten(window: Window, text: Record, length: int) -> None:
    if text.first_cell == text_at(window, window.bounds[0].read).first_cell:  # it is the newest
        window.bounds[0].cells = text.first_cell + length
    text.length = length


@step
def file_by_key(window: Window, position: int, kind: int) -> int:
    """Enter a text under one of its keys. Returns the position of the last text in the window that had it, or 0."""
    text = text_at(window, position)
    bucket = int(text.keys[kind] >> np.uint64(32)) & (len(window.buckets) - 1)
    text.earlier[kind] = earlier = window.buckets[bucket, kind]
    window.buckets[bucket, kind] = position
    while earlier >= window.bounds[0].oldest:
        if text_at(window, earlier).keys[kind] == text.keys[kind]:
            return int(earlier)
        earlier = text_at(window, earlier).earlier[kind]
    return 0


@step
def index_words(window: Window, position: int) -> None:
    """Let later texts find a weighed text by its words."""
    text = text_at(window, position)
    terms = vector_of(window, text)
    for i in range(0 if text.is_copy else min(len(terms), INDEXED_WORDS)):
        number, word = text.first_cell + i, terms[i].index
        link = window.links[number & (len(window.links) - 1)]
        link.weight, link.text = terms[i].weight, position & 0x7FFFFFFF
        link.back = min(number + 1 - window.newest[word], 0x7FFFFFFF)
        window.newest[word] = number + 1


@kernel
def _index_texts(window: Window) -> None:
    bounds = window.bounds[0]
    for position in range(bounds.remembered, bounds.read + 1):
        file_by_key(window, position, BY_ID)
        file_by_key(window, position, BY_WORDS)
        if position <= bounds.placed:
            index_words(window, position)
