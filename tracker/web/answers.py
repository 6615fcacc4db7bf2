"""What the API answers with. The OpenAPI description is made from these types."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tracker.records import Event, Example, Severity, Standout, StreamStatus, Theme, Watch, Weighing
from tracker.web.health import State

TopicState = Literal["live", "retired", "merged"]


class Problem(Struct):
    error: str


class ProcessStatus(Struct):
    """The process's health, and how many texts each of its streams has had."""

    state: State | Literal["stalled"]
    lag: int | None
    streams: dict[str, int]
    versions: Annotated[
        dict[str, str], Meta(description="By stream, a string that changes whenever its answers do.")
    ] = {}
    idle_seconds: Annotated[
        dict[str, int], Meta(description="By stream, since this process last read a text of it.")
    ] = {}
    compiling: Annotated[bool, Meta(description="Whether code is being compiled, as on a first start.")] = False
    archive: Annotated[bool, Meta(description="Whether this process keeps its texts.")] = False
    meanings: Annotated[bool, Meta(description="Whether it has a sentence model, to search texts by meaning.")] = False
    changes: Annotated[
        Literal["open", "token", "off"], Meta(description="What a command needs: nothing, http.write_token, or more.")
    ] = "off"


class StreamList(Struct):
    streams: list[StreamStatus]


class TopicSummary(Struct, omit_defaults=True, gc=False):
    id: int
    state: TopicState
    label: str
    keywords: list[str]
    texts: Annotated[int, Meta(description="With those of the topics that merged into it; 0 once it has merged.")]
    share: float
    first_position: int
    first_time: datetime | None = None
    last_time: datetime | None = None
    initial: bool = False
    parent: int | None = None
    into: int | None = None
    theme: int | None = None
    name: Annotated[str | None, Meta(description="One that a user gave it. It is the label too.")] = None
    muted: bool = False


class WeighingList(Struct):
    weighings: list[Weighing]


class TopicList(Struct):
    stream: str
    total: Annotated[int, Meta(description="Topics that match, on all pages.")]
    topics: list[TopicSummary]


class TopicDetail(Struct):
    stream: str
    topic: TopicSummary
    examples: list[Example]
    children: Annotated[list[int], Meta(description="Topics that split off it.")]
    absorbed: Annotated[list[int], Meta(description="Topics that merged into it.")]
    events: list[Event]
    theme_label: str | None


class ThemeList(Struct):
    stream: str
    total: Annotated[int, Meta(description="Themes that match, on all pages.")]
    themes: list[Theme]


class ThemeDetail(Struct):
    stream: str
    theme: Theme
    topics: Annotated[list[TopicSummary], Meta(description="Biggest first.")]


class Series(Struct):
    id: int
    label: str
    counts: list[int]


class Counts(Struct):
    """Texts per bucket. Each list of edges is one longer than the lists of counts."""

    stream: str
    times: Annotated[list[datetime] | None, Meta(description="The buckets' edges, unless they go by position.")]
    positions: Annotated[list[int], Meta(description="The texts read before each edge.")]
    texts: list[int]
    topics: list[Series]


class EventPage(Struct):
    stream: str
    events: list[Event]
    cursor: Annotated[int, Meta(description="Pass it as `after` for the next page, or as `before` if newest first.")]
    more: bool


class Notice(Struct, omit_defaults=True, gc=False):
    """An emergence, surge or revival in brief. That of a watch has topic 0, and the watch's name as its label."""

    kind: str
    topic: int
    position: int
    time: datetime | None
    severity: Severity
    label: str
    support: int
    example: str | None = None
    initial: Annotated[bool, Meta(description="A topic of the starting set whose texts begin only here.")] = False
    observed: float | None = None
    expected: float | None = None
    standout: Standout | None = None


class WatchSummary(Struct):
    watch: Watch
    tallies: Annotated[list[int], Meta(description="Threes, as a topic's.")]
    events: Annotated[list[Event], Meta(description="Its latest surges and hits.")]


class Overview(Struct):
    """All that the dashboard's first view shows. It changes with the page: programs should use the other paths."""

    status: StreamStatus
    version: str
    topics: list[TopicSummary]
    themes: list[Theme]
    watches: list[WatchSummary]
    notices: list[Notice]
    starting_set: Annotated[int, Meta(description="Its texts; 0 if that is forgotten, or it is not fitted yet.")]
    earlier_words: Annotated[
        dict[int, list[str]], Meta(description="By topic, the labels' words and keywords that it no longer has.")
    ]
    stems: Annotated[dict[str, str], Meta(description="Of the topics' words, where they differ from the word.")]
    tallies: Annotated[
        dict[int, list[int]],
        Meta(description="By topic, threes: step to first position, length, count. A merged one has its own texts."),
    ]
    clock: Annotated[list[int], Meta(description="The same threes for all texts, in epoch milliseconds.")]
