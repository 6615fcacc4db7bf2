"""A stream's past in bounded space: when each topic had its texts, and its events.

Topics are tallied by position in the stream, and the clock, where texts have times, says how many texts came when.
New rows wait in a buffer that is folded in each time it is exactly full, so nothing here depends on the batch size.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from tracker.config.text import TextConfig
from tracker.records import STATE_KINDS, WHOLE_STREAM, Event, Example, Text
from tracker.text.examples import example
from tracker.topics.model.tables import Columns
from tracker.topics.reporting.reports import headline_of
from tracker.topics.reporting.tallies import KEY, Tallies, coarsened, no_tallies, tallies_of

NO_TOPIC = -1
FIRST_ASSIGNMENT = -2
FORGOTTEN = -1  # the key of the tallies of topics whose events are all gone

BUFFER_ROWS = 8192
MAX_TOPIC_TALLIES = 64_000
MAX_CLOCK_TALLIES = 32_000
MAX_EVENTS = 8000
RECENT_EVENTS = 2000  # kept without a gap, for subscribers that resume

_ENDINGS = ("retired", "merged")
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Event).decode


class Placements(NamedTuple):
    """One row for each assignment of a batch, in order."""

    position: NDArray[np.int64]  # the text's place in its stream, from 1
    time: NDArray[np.float64]  # the stream's clock when the text came, in epoch seconds; NaN without times
    topic: NDArray[np.int64]  # or NO_TOPIC
    previous: NDArray[np.int64]  # the topic that it had, NO_TOPIC or FIRST_ASSIGNMENT


# The names of the saved columns.
_NUMBERS, _EVENTS = "history.events.number", "history.events.json"
_TABLES = (
    [f"history.topics.{row}" for row in ("key", "first", "last", "count")],
    [f"history.clock.{row}" for row in ("key", "first", "last", "count")],
    [f"history.buffer.{row}" for row in Placements._fields],
)
_NOTHING = np.empty(0)


class Entry(NamedTuple):
    """A remembered event. It stays encoded, at a third of the size."""

    number: int  # among its stream's events, from 1
    topic: int
    position: int
    kind: str
    is_alarm: bool
    texts: int
    into: int | None
    encoded: bytes

    @classmethod
    def of(cls, number: int, event: Event) -> Self:
        data = event.data
        texts = data.lifetime.texts if data.lifetime else data.support
        return cls(number, data.topic, data.position, event.kind, event.is_alarm, texts, data.into, _encode(event))

    def event(self) -> Event:
        return _decode(self.encoded)


class History:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        # Both tables are replaced, never changed, so copies share them.
        self._topics = no_tallies()
        self._clock = no_tallies()
        self._buffer = np.empty((len(Placements._fields), 0))
        self._buffered = 0

    @property
    def last_number(self) -> int:
        return self.entries[-1].number if self.entries else 0

    def add(self, events: Sequence[Event]) -> None:
        for event in events:
            self.entries.append(Entry.of(self.last_number + 1, event))

    def record(self, events: Sequence[Event], placed: Placements) -> None:
        self.add(events)
        done, rows = 0, len(placed.position)
        while done < rows:
            taken = min(rows - done, BUFFER_ROWS - self._buffered)
            columns = placed if taken == rows else [column[done : done + taken] for column in placed]
            if self._buffered + taken > self._buffer.shape[1]:
                self._widen(min(2 * (self._buffered + taken), BUFFER_ROWS))
            self._buffer[:, self._buffered : self._buffered + taken] = columns
            self._buffered += taken
            done += taken
            if self._buffered == BUFFER_ROWS:
                self._fold()

    def own_tallies(self) -> Tallies:
        """Each topic's texts by position, under the id that they were assigned to."""
        position, topic, previous = self._buffer[[0, 2, 3], : self._buffered].astype(np.int64)
        joined, left = np.flatnonzero(topic >= 0), np.flatnonzero(previous >= 0)
        changes = tallies_of(topic[joined], position[joined]), tallies_of(previous[left], position[left], -1)
        return np.hstack((self._topics, *changes))

    def topic_tallies(self) -> Tallies:
        """Each topic's texts by position. Those of a merged topic count for the one that it went into."""
        tallies = self.own_tallies()
        _rekey(tallies, self.heirs())
        return tallies

    def heirs(self) -> dict[int, int]:
        """For each merged topic, the one that has its texts now."""
        return _survivors(self.entries)

    def clock_tallies(self) -> Tallies:
        """All texts that came with a time, by epoch millisecond."""
        _, time, _, previous = self._buffer[:, : self._buffered]
        times = time[(previous == FIRST_ASSIGNMENT) & np.isfinite(time)]
        return np.hstack((self._clock, tallies_of(0, np.rint(times * 1000).astype(np.int64))))

    def redacted(self, config: TextConfig) -> Self:
        """A copy whose events' examples obey stricter settings."""

        def redact(event: Event) -> Event:
            examples = redacted_examples(event.data.examples, config)
            return replace(event, data=replace(event.data, examples=examples, headline=headline_of(examples)))

        return self.rewritten(redact)

    def rewritten(self, rewrite: Callable[[Event], Event]) -> Self:
        history = self.copy()
        history.entries = [Entry.of(entry.number, rewrite(entry.event())) for entry in self.entries]
        return history

    def shifted(self, by: int) -> Self:
        """A copy in which every topic's id is higher by so much."""

        def shift(entry: Entry) -> Entry:
            event = entry.event()
            ids = {name: getattr(event.data, name) for name in ("topic", "parent", "into", "theme", "earlier_topic")}
            data = replace(event.data, **{name: id + by for name, id in ids.items() if id})
            return Entry.of(entry.number, replace(event, id=f"{data.topic}-{entry.number}", data=data))

        topics, rows = self._topics.copy(), self._buffer[:, : self._buffered].copy()
        for ids in (topics[KEY], rows[2:]):
            ids[ids >= 0] += by
        return self._assembled(list(map(shift, self.entries)), topics, self._clock, rows)

    def copy(self) -> Self:
        """A copy that is quick to take, for another thread to read at leisure."""
        return self._assembled(self.entries.copy(), self._topics, self._clock, self._buffer[:, : self._buffered])

    def columns(self) -> dict[str, NDArray[Any]]:
        tables = self._topics, self._clock, self._buffer[:, : self._buffered]
        columns = dict(zip(chain(*_TABLES), chain(*tables), strict=True))
        columns[_NUMBERS] = np.array([entry.number for entry in self.entries], np.int64)
        columns[_EVENTS] = np.frombuffer(b"\n".join(entry.encoded for entry in self.entries), np.uint8)
        return columns

    @classmethod
    def load(cls, columns: Columns) -> Self:
        """With no columns, an empty history."""
        events = map(_decode, columns.get(_EVENTS, _NOTHING).tobytes().splitlines())
        entries = [Entry.of(*pair) for pair in zip(columns.get(_NUMBERS, _NOTHING).tolist(), events, strict=True)]
        topics, clock, rows = ([columns.get(name, _NOTHING) for name in names] for names in _TABLES)
        return cls._assembled(entries, np.array(topics, np.int64), np.array(clock, np.int64), np.array(rows, float))

    @classmethod
    def _assembled(cls, entries: list[Entry], topics: Tallies, clock: Tallies, rows: NDArray[np.float64]) -> Self:
        history = cls()
        history.entries, history._topics, history._clock, history._buffered = entries, topics, clock, rows.shape[1]
        history._buffer = rows.copy()
        return history

    def _widen(self, rows: int) -> None:
        """The buffer starts small, since most of a thousand streams may never fill it."""
        earlier, self._buffer = self._buffer, np.empty((len(self._buffer), rows))
        self._buffer[:, : self._buffered] = earlier[:, : self._buffered]

    def _fold(self) -> None:
        topics, clock = self.own_tallies(), self.clock_tallies()
        self._buffered = 0
        if len(self.entries) > MAX_EVENTS:
            self._forget(topics, before=int(self._buffer[0].max()))
        self._topics, self._clock = _bounded(topics, MAX_TOPIC_TALLIES), _bounded(clock, MAX_CLOCK_TALLIES)

    def _forget(self, topics: Tallies, before: int) -> None:
        # Whether later events are here yet depends on the batch size, so they have no say.
        settled = [entry for entry in self.entries if entry.position < before]
        if len(settled) <= MAX_EVENTS:
            return
        kept = _worth_keeping(settled)
        self.entries = kept + self.entries[len(settled) :]
        known, heirs = {entry.topic for entry in kept}, _survivors(settled)
        gone = {entry.topic for entry in settled} - known
        _rekey(topics, {topic: heirs[topic] if heirs.get(topic) in known else FORGOTTEN for topic in gone})


def redacted_examples(examples: list[Example], config: TextConfig) -> list[Example]:
    return [example(Text(each.text, each.id, each.time), config) if each.text else each for each in examples]


def _rekey(tallies: Tallies, new_keys: Mapping[int, int]) -> None:
    if new_keys:
        old, new = np.array(sorted(new_keys.items())).T
        moved = np.isin(tallies[KEY], old)
        tallies[KEY, moved] = new[old.searchsorted(tallies[KEY, moved])]


def _survivors(entries: Sequence[Entry]) -> dict[int, int]:
    """For each merged topic, the one that has its texts now."""
    heirs: dict[int, int] = {}
    for entry in reversed(entries):
        if entry.into is not None:
            heirs[entry.topic] = heirs.get(entry.into, entry.into)
    return heirs


def _bounded(tallies: Tallies, limit: int) -> Tallies:
    return tallies if tallies.shape[1] <= limit else coarsened(tallies, limit * 5 // 8)


def _worth_keeping(entries: list[Entry]) -> list[Entry]:
    """The recent events, the birth and last news of live topics, and then what is big, alarming and not too old."""
    latest = {entry.topic: entry for entry in entries}
    latest |= {entry.topic: entry for entry in entries if entry.kind in STATE_KINDS}
    weights: Counter[int] = Counter()
    for entry in entries:
        weights[entry.topic] = max(weights[entry.topic], entry.texts * (10 if entry.is_alarm else 1), 1)
    later: Counter[int] = Counter()
    worth = np.empty(len(entries))
    for index, entry in reversed(list(enumerate(entries))):
        last = latest[entry.topic]
        later[entry.topic] += 1
        # A topic's first and last event are worth the same, so they go together, and after the others.
        frames = entry is last or entry.kind == "emerged"
        age = entries[-1].number - (entry if entry.topic == WHOLE_STREAM else last).number
        if frames and (last.kind not in _ENDINGS or age < RECENT_EVENTS):
            worth[index] = np.inf
        else:
            worth[index] = weights[entry.topic] / (age + RECENT_EVENTS) / (1 if frames else later[entry.topic] ** 2)
    worth[-RECENT_EVENTS:] = np.inf
    least = np.sort(worth)[-MAX_EVENTS * 7 // 8]
    return [entry for entry, keep in zip(entries, (worth > least) | np.isinf(worth), strict=True) if keep]
