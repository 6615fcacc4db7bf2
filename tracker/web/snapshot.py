"""One stream at one moment. It is copied under the tracker's lock, and worked out after the lock is free again."""

import gzip
import time
from collections import defaultdict
from collections.abc import Container
from functools import cached_property
from itertools import chain
from secrets import token_hex
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from tracker.api import Tracker
from tracker.records import STATE_KINDS, WHOLE_STREAM, Event, Lifetime, Theme
from tracker.topics.reporting.history import Entry, History
from tracker.topics.reporting.tallies import FIRST, KEY, LAST, Tallies, no_tallies
from tracker.topics.stream import Stream
from tracker.web.answers import Overview, TopicDetail, TopicState, TopicSummary
from tracker.web.notices import notices_of, watch_summaries
from tracker.web.timelines import Timelines, threes_of, times_at, whole_clock
from tracker.web.wording import Wording

_marks: WeakKeyDictionary[History, str] = WeakKeyDictionary()


def version_of(stream: Stream) -> str:
    """Another run may have come just as far with other topics, so each history has a mark of its own."""
    return f"{_marks.setdefault(stream.history, token_hex(4))}-{stream.position}-{stream.history.last_number}"


class Snapshot:
    def __init__(self, tracker: Tracker, stream: Stream) -> None:
        with tracker.lock.looking():
            self.status, noted, history = stream.status(), stream.noted_topics(), stream.history.copy()
            themes = {theme.id: theme for theme in stream.themes()}
            self._watches, self._watch_tallies = stream.watches.listed(), stream.watches.tallies()
            self.version, self.taken_at = version_of(stream), time.monotonic()
        self._text_config = tracker.config.text
        self.last_number = history.last_number
        self._current = {topic.id: topic for topic in noted()}
        self._entries = history.entries
        self._entries_of: defaultdict[int, list[Entry]] = defaultdict(list)
        self._absorbed: defaultdict[int, list[int]] = defaultdict(list)
        for entry in history.entries:
            self._entries_of[entry.topic].append(entry)
            if entry.into is not None:
                self._absorbed[entry.into].append(entry.topic)

        self.clock = whole_clock(history.clock_tallies(), self.status.position)
        self.timelines = Timelines(history.topic_tallies())
        self._before_merging = self._own_timelines(history.own_tallies())

        known = sorted({*self._entries_of, *self._current} - {WHOLE_STREAM})
        self.topics = {topic: self._summary(topic, themes) for topic in known}
        self._date_the_merged()
        self._children, members = defaultdict(list), defaultdict(list)
        for topic in self.topics.values():
            self._children[topic.parent].append(topic.id)
        for topic in sorted(self.topics.values(), key=lambda topic: -topic.texts):
            members[topic.theme].append(topic)
        self.themes = {theme.id: _recounted(theme, members[theme.id]) for theme in themes.values()}

    def topics_of(self, theme: int | None) -> dict[int, TopicSummary]:
        """Without a theme, all."""
        return self.topics if theme is None else {topic: self.topics[topic] for topic in self.themes[theme].topics}

    def matches(self, listed: TopicSummary | Theme, search: str) -> bool:
        return not search or self._wording.matches(search, self._phrases(listed))

    def alarms(self) -> list[Event]:
        return [entry.event() for entry in self._entries if entry.is_alarm]

    def detail(self, topic: int) -> TopicDetail:
        events = [entry.event() for entry in self._entries_of.get(topic, [])]
        told = (event.data.examples for event in reversed(events))
        examples = self._current[topic].examples if topic in self._current else next(filter(None, told), [])
        relatives = self._children.get(topic, []), sorted(self._absorbed.get(topic, []))
        summary = self.topics[topic]
        theme_label = None if summary.theme is None else self.themes[summary.theme].label
        return TopicDetail(self.status.stream, summary, examples, *relatives, events, theme_label)

    @property
    def has_overview(self) -> bool:
        return "overview" in vars(self)

    @cached_property
    def overview(self) -> bytes:
        tallies = self.timelines.threes() | self._before_merging.threes()
        of_stream = [entry.event() for entry in self._entries_of.get(WHOLE_STREAM, [])]
        watches = watch_summaries(self._watches, Timelines(self._watch_tallies), of_stream)
        overview = Overview(
            status=self.status,
            version=self.version,
            topics=list(self.topics.values()),
            themes=list(self.themes.values()),
            watches=watches,
            notices=notices_of(self._events, watches, self.timelines, self.clock),
            starting_set=next((event.data.position for event in self._events if event.data.initial), 0),
            earlier_words=self._earlier_words,
            stems={word: stem for word, stem in self._wording.stems.items() if stem != word},
            tallies={topic: threes for topic, threes in tallies.items() if topic in self.topics},
            clock=threes_of(self.clock).ravel().tolist(),
        )
        return msgspec.json.encode(overview)

    @cached_property
    def gzipped_overview(self) -> bytes:
        return gzip.compress(self.overview, compresslevel=1)

    @cached_property
    def _events(self) -> list[Event]:
        return [entry.event() for entry in self._entries if entry.topic != WHOLE_STREAM]

    @cached_property
    def _earlier_words(self) -> dict[int, list[str]]:
        earlier: defaultdict[int, dict[str, None]] = defaultdict(dict)
        for event in self._events:
            then, now = event.data, self.topics[event.data.topic]
            if (then.label, then.keywords) != (now.label, now.keywords):
                current = {*now.label.split(", "), *now.keywords}
                words = *then.label.split(", "), *then.keywords
                earlier[then.topic] |= {word: None for word in words if word not in current}
        return {topic: list(words) for topic, words in earlier.items() if words}

    @cached_property
    def _wording(self) -> Wording:
        listed: list[TopicSummary | Theme] = [*self.topics.values(), *self.themes.values()]
        return Wording(self._text_config, {*chain(*map(self._phrases, listed))})

    def _phrases(self, listed: TopicSummary | Theme) -> list[str]:
        earlier = self._earlier_words.get(listed.id, []) if isinstance(listed, TopicSummary) else []
        return [listed.label, *listed.keywords, *earlier]

    def _own_timelines(self, tallies: Tallies) -> Timelines:
        """For each merged topic, the texts that it had when it merged."""
        merged = [*chain(*self._absorbed.values())]
        own, parts = Timelines(tallies[:, np.isin(tallies[KEY], merged)]), [no_tallies()]
        for topic in merged:
            family = [topic]
            for member in family:
                family += [each for each in self._absorbed.get(member, []) if each not in family]
            parts.append(np.hstack([own.of(member) for member in family]))
            parts[-1][KEY] = topic
        return Timelines(np.hstack(parts))

    def _date_the_merged(self) -> None:
        """No event gives a merged topic's lifetime, but its texts do."""
        merged = list(self._before_merging.sizes)
        ends = [(int(own[FIRST, 0]), int(own[LAST].max())) for own in map(self._before_merging.of, merged)]
        times = iter(times_at(self.clock, [*chain(*ends)]))
        for topic, (first, _) in zip(map(self.topics.__getitem__, merged), ends, strict=True):
            topic.first_position, topic.first_time, topic.last_time = first, next(times), next(times)

    def _summary(self, topic: int, themes: Container[int | None]) -> TopicSummary:
        entries, current = self._entries_of.get(topic, []), self._current.get(topic)
        birth = entries[0].event().data if entries and entries[0].kind == "emerged" else None
        own = [entry for entry in entries if entry.kind in STATE_KINDS] or entries
        into = own[-1].into if own else None
        state: TopicState = "merged" if into is not None else current.state if current else "retired"
        latest = current or entries[-1].event().data
        life = current.lifetime if current else _told_lifetime(own[0].event(), own[-1].event())
        return TopicSummary(
            id=topic,
            state=state,
            label=latest.label,
            keywords=latest.keywords,
            texts=self.timelines.sizes.get(topic, 0),
            share=round(current.share, 6) if current and state == "live" else 0.0,
            first_position=life.first_position,
            first_time=life.first_time,
            last_time=life.last_time,
            initial=bool(birth and birth.initial),
            parent=birth.parent if birth else None,
            into=into,
            theme=latest.theme if into is None and latest.theme in themes else None,
            name=latest.name,
            muted=latest.muted,
        )


def _told_lifetime(first: Event, last: Event) -> Lifetime:
    return last.data.lifetime or Lifetime(0, first.data.position, 0, first.time, last.time)


def _recounted(theme: Theme, members: list[TopicSummary]) -> Theme:
    """The history also has the topics that the model has forgotten."""
    texts, share = sum(each.texts for each in members), round(min(sum(each.share for each in members), 1.0), 6)
    return msgspec.structs.replace(theme, topics=[each.id for each in members], texts=texts, share=share)
