"""What can be asked of an archive, be it open in this process or behind a tracker's URL."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Self

from msgspec.structs import asdict, replace

from tracker.archive.messages import (
    ArchivedText,
    Breakdown,
    BreakdownQuery,
    Digest,
    DigestQuery,
    Filter,
    PastEvents,
    PastEventsQuery,
    TextPage,
    TextsQuery,
    Timeline,
    TimelineQuery,
    TopicTrend,
    Trends,
    TrendsQuery,
)
from tracker.records import Event

_PAGE = 1000


class Questions(ABC):
    @abstractmethod
    def texts(self, query: TextsQuery) -> TextPage: ...

    @abstractmethod
    def topics(self, query: TrendsQuery) -> Trends: ...

    @abstractmethod
    def events(self, query: PastEventsQuery) -> PastEvents: ...

    @abstractmethod
    def breakdown(self, query: BreakdownQuery) -> Breakdown: ...

    @abstractmethod
    def timeline(self, query: TimelineQuery) -> Timeline: ...

    @abstractmethod
    def digest(self, query: DigestQuery) -> Digest: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def pages(self, query: Filter) -> Iterator[TextPage]:
        """All of them, oldest first unless the query has an order. No transaction lasts from one to the next."""
        given = {name: value for name, value in asdict(query).items() if name in TextsQuery.__struct_fields__}
        asked = replace(TextsQuery(order="oldest"), **given | {"limit": _PAGE, "count": False})
        while True:
            yield (page := self.texts(asked))
            if page.cursor is None:
                return
            asked = replace(asked, cursor=page.cursor)

    def all_texts(self, query: Filter) -> Iterator[ArchivedText]:
        return (text for page in self.pages(query) for text in page.texts)

    def all_topics(self, query: TrendsQuery) -> list[TopicTrend]:
        return self.topics(replace(query, offset=0, limit=2**31)).topics

    def all_events(self, query: PastEventsQuery) -> Iterator[Event]:
        while True:
            page = self.events(replace(query, limit=_PAGE))
            yield from page.events
            if page.cursor is None:
                return
            query = replace(query, cursor=page.cursor)
