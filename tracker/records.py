"""What goes in and what comes out: texts, assignments, topic events and topics."""

from datetime import datetime
from typing import Literal, get_args
from urllib.parse import quote

from msgspec import Struct, field

DEFAULT_STREAM = "default"
EVENT_PREFIX = "tracker.topic."
WHOLE_STREAM = 0  # the topic of an event that is about none

Status = Literal["matched", "emerging", "adopted", "empty"]
Severity = Literal["low", "medium", "high"]
EventKind = Literal[
    "emerged", "surged", "changed", "merged", "retired", "revived", "grouped", "renamed", "muted", "unmuted", "unmerged"
]
StreamEventKind = Literal["watch.added", "watch.removed", "watch.surged", "watch.hit", "texts.erased"]
EVENT_KINDS: tuple[str, ...] = (*get_args(EventKind), *get_args(StreamEventKind))
# Those that tell whether a topic is live. A retired one can get the others, and stays retired.
STATE_KINDS = ("emerged", "surged", "changed", "merged", "retired", "revived")
ALARM_KINDS = ("emerged", "surged", "revived", "watch.surged", "watch.hit")  # they have a severity


class Text(Struct, omit_defaults=True, gc=False):
    """One text of a stream."""

    text: str
    id: str = ""
    timestamp: datetime | None = None
    stream: str = DEFAULT_STREAM
    author: str | None = None
    language: str | None = None
    selected: str | None = None  # the words that an analyze-worker chose; never read from users' input
    fields: dict[str, str] | None = None  # those that input.keep names
    meaning: bytes | None = None  # 384 signed bytes in the direction of its vector


class Assignment(Struct, gc=False):
    """A text's place among the topics. A later one for the same text replaces it."""

    id: str
    stream: str
    status: Status
    topic: int | None
    weights: dict[int, float]
    distance: float


class NearTopic(Struct, frozen=True):
    """A topic that has words in common with a text."""

    topic: int
    label: str
    state: Literal["live", "retired"]
    score: float  # the cosine of their words


class Weighing(Assignment, gc=False):
    """The assignment that a text would get, and the nearest topics, whether or not it matches one."""

    nearest: list[NearTopic]


class Example(Struct, frozen=True, omit_defaults=True):
    """A typical text of a topic: short, masked, or its id alone."""

    id: str
    text: str | None = None
    time: datetime | None = None


class Evidence(Struct, frozen=True):
    """Why a group of texts became a topic."""

    spread: float  # d_γ, at most the emergence threshold
    emergence_threshold: float  # T_E
    separation: float  # δ_γ, above the separation threshold
    separation_threshold: float  # T_Δ
    surprise: float  # log of the odds against the texts sharing their words by chance


class Rates(Struct, frozen=True):
    """A topic's share of the stream's texts during a surge, and its norm."""

    observed: float
    expected: float


class Standout(Struct, frozen=True):
    """A kept field's value that is far more common among an alarm's texts than in the stream."""

    field: str
    value: str
    texts: int
    share: float
    stream_share: float

    def __str__(self) -> str:
        usual = f"{self.stream_share:.0%}" if self.stream_share >= 0.01 else "under 1%"
        return f"{self.share:.0%} on {self.field} {self.value}, against {usual} of all texts"


class Lifetime(Struct, frozen=True, omit_defaults=True):
    """What a topic amounted to."""

    texts: int
    first_position: int
    last_position: int
    first_time: datetime | None = None
    last_time: datetime | None = None


class EventData(Struct, frozen=True, omit_defaults=True):
    """An event's topic as it stood then. The fields with defaults belong to some kinds only."""

    stream: str
    topic: int
    position: int
    label: str
    keywords: list[str]
    examples: list[Example]
    support: int
    # A factory has these written even when they are null. Events of version 0.1.0 lack them.
    theme: int | None = field(default_factory=lambda: None)
    headline: str | None = field(default_factory=lambda: None)
    name: str | None = None  # that a user gave the topic; it is the label too
    muted: bool = False
    severity: Severity | None = None  # emerged, surged, revived, watch.surged, watch.hit
    standout: Standout | None = None  # emerged, surged, revived
    initial: bool | None = None  # emerged
    evidence: Evidence | None = None  # emerged
    parent: int | None = None  # emerged by a split, unmerged
    rate: Rates | None = None  # surged, watch.surged
    earlier_keywords: list[str] | None = None  # changed
    into: int | None = None  # merged
    lifetime: Lifetime | None = None  # retired
    theme_label: str | None = None  # grouped
    earlier_topic: int | None = None  # unmerged
    watch: str | None = None  # a watch's events: its name


class Event(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A change in a topic's life, as a CloudEvent."""

    specversion: Literal["1.0"]
    id: str
    source: str
    type: str
    time: datetime | None = None
    data: EventData

    @property
    def kind(self) -> str:
        return self.type.removeprefix("tracker.").removeprefix("topic.")

    @property
    def is_about_topic(self) -> bool:
        return self.data.topic != WHOLE_STREAM

    @property
    def is_alarm(self) -> bool:
        return self.data.severity in ("medium", "high")


def event_type(kind: str) -> str:
    return f"tracker.{kind}" if "." in kind else EVENT_PREFIX + kind


def event_source(stream: str) -> str:
    return f"/tracker/{quote(stream, safe='')}"


class Update(Struct):
    """What a batch of texts gave. Publish the events first: they announce the topics that the assignments name."""

    events: list[Event]
    assignments: list[Assignment]


class Topic(Struct, frozen=True):
    """A topic as it stands now."""

    stream: str
    id: int
    state: Literal["live", "retired"]
    label: str
    keywords: list[str]
    examples: list[Example]
    share: float
    lifetime: Lifetime
    theme: int | None = None
    name: str | None = None  # that a user gave it; it is the label too
    muted: bool = False


class Watch(Struct, frozen=True):
    """A named search, or some example texts, and how many texts have matched."""

    stream: str
    name: str
    search: str
    examples: list[str]
    every_hit: bool
    configured: bool  # it comes from the settings, not from a command
    texts: int
    last_position: int | None
    last_time: datetime | None


class Theme(Struct, frozen=True):
    """Two or more topics that belong together. It is live while one of them is."""

    stream: str
    id: int
    state: Literal["live", "retired"]
    label: str
    keywords: list[str]
    topics: list[int]  # those that are live or remembered, biggest first
    texts: int
    share: float


class StreamStatus(Struct, frozen=True):
    """The gauges of one stream's model."""

    stream: str
    position: int
    time: datetime | None
    starting_texts_needed: int  # 0 once the starting set has been fitted
    live_topics: int
    window_size: int
    emerging_size: int
    vocabulary_size: int
    distance_threshold: float  # Q0.75
    emergence_threshold: float
    separation_threshold: float
    live_themes: int = 0
