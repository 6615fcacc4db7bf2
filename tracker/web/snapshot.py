"""One stream at one moment. It is copied under the tracker's lock, and worked out after the lock is free again."""

import gzip
import time
from collections import defaultdict
from collections.abc import Container
from functools import cached_property
from secrets import token_hex
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from tracker.api import Tracker
from tracker.records import Event, Lifetime, Theme
from tracker.topics.reporting.history import Entry, History
from tracker.topics.reporting.tallies import COUNT, FIRST, KEY, LAST, Tallies, no_tallies
from tracker.topics.stream import Stream
from tracker.web.answers import NEWS_KINDS, Notice, Overview, TopicDetail, TopicState, TopicSummary

_QUOTED_NOTICES = 200  # besides the alarms
_marks: WeakKeyDictionary[History, str] = WeakKeyDictionary()


def version_of(stream: Stream) -> str:
    """Another run may have come just as far with other topics, so each history has a mark of its own."""
    return f"{_marks.setdefault(stream.history, token_hex(4))}-{stream.position}-{stream.history.last_number}"


class Snapshot:
    def __init__(self, tracker: Tracker, stream: Stream) -> None:
        with tracker.lock:
            self.status, noted, history = stream.status(), stream.noted_topics(), stream.history.copy()
            themes = {theme.id: theme for theme in stream.themes()}
            self.version, self.taken_at = version_of(stream), time.monotonic()
        current = noted()
        self.last_number = history.last_number
        self._current = {topic.id: topic for topic in current}
        self._entries = history.entries
        self._entries_of: defaultdict[int, list[Entry]] = defaultdict(list)
        for entry in history.entries:
            self._entries_of[entry.topic].append(entry)

        self.clock = _whole_clock(history.clock_tallies(), self.status.position)
        tallies = history.topic_tallies()
        self.tallies = tallies[:, np.lexsort((tallies[FIRST], tallies[KEY]))]
        keys, starts, lengths = np.unique(self.tallies[KEY], return_index=True, return_counts=True)
        self._spans = dict(zip(keys.tolist(), map(slice, starts, starts + lengths), strict=True))
        self._sizes = dict(zip(keys.tolist(), np.add.reduceat(self.tallies[COUNT], starts).tolist(), strict=True))

        self.topics = {topic: self._summary(topic, themes) for topic in sorted({*self._entries_of, *self._current})}
        self._children, self._absorbed = defaultdict(list), defaultdict(list)
        for topic in self.topics.values():
            self._children[topic.parent].append(topic.id)
            self._absorbed[topic.into].append(topic.id)
        members = defaultdict(list)
        for topic in sorted(self.topics.values(), key=lambda topic: -topic.texts):
            members[topic.theme].append(topic)
        self.themes = {theme.id: _recounted(theme, members[theme.id]) for theme in themes.values()}

    def topics_of(self, theme: int | None) -> dict[int, TopicSummary]:
        """Without a theme, all."""
        return self.topics if theme is None else {topic: self.topics[topic] for topic in self.themes[theme].topics}

    def tallies_of(self, topic: int) -> Tallies:
        return self.tallies[:, self._spans.get(topic, slice(0))]

    def detail(self, topic: int) -> TopicDetail:
        events = [entry.event() for entry in self._entries_of.get(topic, [])]
        told = (event.data.examples for event in reversed(events))
        examples = self._current[topic].examples if topic in self._current else next(filter(None, told), [])
        relatives = self._children.get(topic, []), self._absorbed.get(topic, [])
        summary = self.topics[topic]
        theme_label = None if summary.theme is None else self.themes[summary.theme].label
        return TopicDetail(self.status.stream, summary, examples, *relatives, events, theme_label)

    @cached_property
    def overview(self) -> bytes:
        news = [entry for entry in self._entries if entry.kind in NEWS_KINDS]
        quoted_from = len(news) - _QUOTED_NOTICES
        notices = [
            _notice(event, entry.is_alarm or index >= quoted_from)
            for index, entry in enumerate(news)
            if not (event := entry.event()).data.initial
        ]
        threes = _threes(self.tallies)
        for span in self._spans.values():
            threes[span.start, 0] = self.tallies[FIRST, span.start]
        tallies = {topic: threes[span].ravel().tolist() for topic, span in self._spans.items() if topic in self.topics}
        clock = _threes(self.clock).ravel().tolist()
        topics = list(self.topics.values())
        return msgspec.json.encode(Overview(self.status, self.version, topics, notices, tallies, clock))

    @cached_property
    def gzipped_overview(self) -> bytes:
        return gzip.compress(self.overview, compresslevel=1)

    def _summary(self, topic: int, themes: Container[int | None]) -> TopicSummary:
        entries, current = self._entries_of.get(topic, []), self._current.get(topic)
        birth = entries[0].event().data if entries and entries[0].kind == "emerged" else None
        # A topic's theme may change after its end.
        own = [entry for entry in entries if entry.kind != "grouped"] or entries
        into = own[-1].into if own else None
        state: TopicState = "merged" if into is not None else current.state if current else "retired"
        latest = current or entries[-1].event().data
        life = current.lifetime if current else _told_lifetime(own[0].event(), own[-1].event())
        return TopicSummary(
            id=topic,
            state=state,
            label=latest.label,
            keywords=latest.keywords,
            texts=self._sizes.get(topic, 0),
            share=round(current.share, 6) if current and state == "live" else 0.0,
            first_position=life.first_position,
            first_time=life.first_time,
            last_time=life.last_time,
            initial=bool(birth and birth.initial),
            parent=birth.parent if birth else None,
            into=into,
            theme=latest.theme if into is None and latest.theme in themes else None,
        )


def _told_lifetime(first: Event, last: Event) -> Lifetime:
    return last.data.lifetime or Lifetime(0, first.data.position, 0, first.time, last.time)


def _recounted(theme: Theme, members: list[TopicSummary]) -> Theme:
    """The history also has the topics that the model has forgotten."""
    texts, share = sum(each.texts for each in members), round(min(sum(each.share for each in members), 1.0), 6)
    return msgspec.structs.replace(theme, topics=[each.id for each in members], texts=texts, share=share)


def _whole_clock(clock: Tallies, texts: int) -> Tallies:
    """Texts from before the clock began count at its start. If they are the most, the stream goes by position."""
    untimed = texts - clock[COUNT].sum()
    if 2 * untimed >= texts:
        return no_tallies()
    clock = clock[:, np.argsort(clock[FIRST], kind="stable")]
    clock[COUNT, 0] += untimed
    return clock


def _threes(tallies: Tallies) -> Tallies:
    """Steps and lengths are short numbers, where places are long ones."""
    return np.column_stack((np.diff(tallies[FIRST], prepend=0), tallies[LAST] + 1 - tallies[FIRST], tallies[COUNT]))


def _notice(event: Event, quoted: bool) -> Notice:
    data = event.data
    notice = Notice(event.kind, data.topic, data.position, event.time, data.severity or "low", data.label, data.support)
    if quoted and data.examples:
        notice.example = data.examples[0].text
    if data.rate:
        notice.observed, notice.expected = data.rate.observed, data.rate.expected
    return notice
