"""What the API can be asked, and the answers that need no more than a snapshot or a list of events."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from operator import attrgetter
from typing import Annotated, Literal, TypeVar

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from tracker.errors import UserError
from tracker.records import EventKind, Theme
from tracker.topics.reporting.history import Entry
from tracker.topics.reporting.tallies import FIRST, LAST
from tracker.web.answers import (
    Counts,
    EventPage,
    Series,
    ThemeDetail,
    ThemeList,
    TopicDetail,
    TopicList,
    TopicState,
    TopicSummary,
)
from tracker.web.counting import biggest_topics, texts_before
from tracker.web.snapshot import Snapshot

MAX_SERIES = 100
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)

Number = Annotated[int, Meta(ge=0, le=2**53)]
PageSize = Annotated[int, Meta(ge=1, le=1000)]
Time = Annotated[datetime, Meta(tz=True)]
ThemeFilter = Annotated[Number | None, Meta(description="Only the topics of this theme.")]
Listed = TypeVar("Listed", TopicSummary, Theme)


class Query(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class StreamQuery(Query):
    stream: Annotated[str | None, Meta(description="May be left out for `default`, or for the only stream.")] = None

    def named_topics(self) -> list[int]:
        """Those that the stream must have."""
        return []

    def named_themes(self) -> list[int]:
        return []


class TextQuery(StreamQuery, kw_only=True):
    text: str | Annotated[list[str], Meta(max_length=100)]


class TopicQuery(StreamQuery, kw_only=True):
    id: Number

    def named_topics(self) -> list[int]:
        return [self.id]

    def answer(self, snapshot: Snapshot) -> TopicDetail:
        return snapshot.detail(self.id)


class ThemeQuery(StreamQuery, kw_only=True):
    id: Number

    def named_themes(self) -> list[int]:
        return [self.id]

    def answer(self, snapshot: Snapshot) -> ThemeDetail:
        theme = snapshot.themes[self.id]
        return ThemeDetail(theme.stream, theme, [snapshot.topics[topic] for topic in theme.topics])


class _ListQuery(StreamQuery):
    search: Annotated[
        str, Meta(description="Words that its labels or keywords, past or present, must hold, by stem.", max_length=200)
    ] = ""
    sort: Annotated[Literal["texts", "share", "id"], Meta(description="Highest first.")] = "texts"
    offset: Number = 0
    limit: PageSize = 100

    def _page(self, snapshot: Snapshot, among: Iterable[Listed], state: str | None) -> tuple[int, list[Listed]]:
        """How many match, and those on the page."""
        found = [each for each in among if state in (None, each.state) and snapshot.matches(each, self.search)]
        found.sort(key=attrgetter(self.sort), reverse=True)
        return len(found), found[self.offset : self.offset + self.limit]


class TopicsQuery(_ListQuery):
    state: TopicState | None = None
    theme: ThemeFilter = None

    def named_themes(self) -> list[int]:
        return [] if self.theme is None else [self.theme]

    def answer(self, snapshot: Snapshot) -> TopicList:
        among = snapshot.topics_of(self.theme).values()
        return TopicList(snapshot.status.stream, *self._page(snapshot, among, self.state))


class ThemesQuery(_ListQuery):
    state: Literal["live", "retired"] | None = None

    def answer(self, snapshot: Snapshot) -> ThemeList:
        return ThemeList(snapshot.status.stream, *self._page(snapshot, snapshot.themes.values(), self.state))


class HistoryQuery(StreamQuery):
    topic: Annotated[
        list[Number], Meta(description="Repeat it for several. Without it, the biggest.", max_length=MAX_SERIES)
    ] = []
    theme: ThemeFilter = None
    top: Annotated[int, Meta(description="How many of the range's biggest topics.", ge=0, le=MAX_SERIES)] = 10
    buckets: PageSize = 100
    since: Time | None = None
    until: Time | None = None
    after_position: Annotated[Number | None, Meta(description="Buckets go by position, as without times.")] = None
    last_position: Number | None = None

    def named_topics(self) -> list[int]:
        return self.topic

    def named_themes(self) -> list[int]:
        return [] if self.theme is None else [self.theme]

    def answer(self, snapshot: Snapshot) -> Counts:
        times, positions = self._edges(snapshot)
        among, series = snapshot.topics_of(self.theme), []
        wanted = self.topic or biggest_topics(snapshot.timelines.all, positions[0], positions[-1])
        for topic in [each for each in wanted if each in among][: len(self.topic) or self.top]:
            counts = np.diff(texts_before(snapshot.timelines.of(topic), positions + 1))
            series.append(Series(topic, snapshot.topics[topic].label, counts.tolist()))
        return Counts(snapshot.status.stream, times, positions.tolist(), np.diff(positions).tolist(), series)

    def _edges(self, snapshot: Snapshot) -> tuple[list[datetime] | None, NDArray[np.int64]]:
        clock, read = snapshot.clock, snapshot.status.position
        if self.after_position is not None or self.last_position is not None or not clock.size:
            if self.since or self.until:
                raise UserError("`since` and `until` need texts with times, and don't go with positions.")
            ends = _range(self.after_position, self.last_position, 0, read)
            return None, self._spaced(*(min(each, read) for each in ends))
        since, until = (None if time is None else (time - _EPOCH) // _MILLISECOND for time in (self.since, self.until))
        edges = self._spaced(*_range(since, until, int(clock[FIRST].min()), int(clock[LAST].max()) + 1))
        try:
            return [_EPOCH + edge * _MILLISECOND for edge in edges.tolist()], texts_before(clock, edges)
        except OverflowError:
            raise UserError("`since` and `until` must lie within the years 1 to 9999.") from None

    def _spaced(self, start: int, end: int) -> NDArray[np.int64]:
        return np.rint(np.linspace(start, end, self.buckets + 1)).astype(np.int64)


SnapshotQuery = TopicQuery | TopicsQuery | ThemeQuery | ThemesQuery | HistoryQuery


def _range(start: int | None, end: int | None, first: int, last: int) -> tuple[int, int]:
    """An end that is left out is the stream's own, unless the other lies beyond that."""
    if start is None:
        start = first if end is None else min(first, end)
    if end is None:
        end = max(last, start)
    if end < start:
        raise UserError("The range ends before it starts.")
    return start, end


class EventFilter(StreamQuery):
    after: Annotated[Number | None, Meta(description="An event's number in its stream; 0 for the start.")] = None
    type: Annotated[list[EventKind], Meta(description="Repeat it for several.")] = []
    topic: Number | None = None
    alarms: Annotated[bool, Meta(description="Only events of medium or high severity.")] = False

    def passes(self, entry: Entry) -> bool:
        of_type = not self.type or entry.kind in self.type
        return of_type and self.topic in (None, entry.topic) and (entry.is_alarm or not self.alarms)


class EventsQuery(EventFilter):
    before: Number | None = None
    order: Literal["oldest", "newest"] = "oldest"
    limit: PageSize = 100

    def answer(self, stream: str, entries: Sequence[Entry]) -> EventPage:
        end = len(entries) if self.before is None else index_of(entries, self.before)
        between = entries[index_of(entries, (self.after or 0) + 1) : end]
        ordered, cursor = (between, self.after) if self.order == "oldest" else (between[::-1], self.before)
        found = list(islice(filter(self.passes, ordered), self.limit + 1))
        page = found[: self.limit]
        cursor = page[-1].number if page else cursor or 0
        return EventPage(stream, [entry.event() for entry in page], cursor, len(found) > self.limit)


def index_of(entries: Sequence[Entry], number: int) -> int:
    """Where the entries from `number` on begin."""
    return bisect_left(entries, number, key=attrgetter("number"))
