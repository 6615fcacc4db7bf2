"""What the archive is given, what it can be asked, and what it answers. HTTP, Python and the commands share these."""

from collections.abc import Container, Mapping
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, ValidationError, convert, field, json

from tracker.errors import UnavailableError, UserError
from tracker.records import Event, EventKind, StreamEventKind, Text, Theme, Topic, Update

Number = Annotated[int, Meta(ge=0, le=2**53)]
PageSize = Annotated[int, Meta(ge=1, le=1000)]
Order = Literal["newest", "oldest"]
Trend = Literal["new", "growing", "fading", "steady"]
Format = Literal["jsonl", "csv"]
Bookmark = dict[str, tuple[int, int, int]]  # how far each stream has got
Query = TypeVar("Query")
_STRING = {"type": ["string", "null"]}


class ArchiveUnavailableError(UnavailableError):
    """There is no archive, or its database does not answer."""


class Erasure(Struct, frozen=True):
    stream: str | None  # None for all
    ids: list[str] = []
    authors: list[str] = []  # as in `Text.author`
    keywords: Container[str] = ()  # that only they had. The archive finds those itself, where it holds the texts
    doubts: bool = False  # with authors: examples go too whose texts are no longer there to tell who wrote them


class Delivery(Struct, kw_only=True):
    """What was committed, to be stored whole or not at all. Storing it again changes nothing."""

    texts: list[Text] = []
    update: Update = field(default_factory=lambda: Update([], []))
    positions: dict[str, int] = {}  # the streams' after these texts. Without one, texts are numbered on
    topics: list[Topic] = []  # to refresh labels, which drift between events
    themes: list[Theme] = []  # the same, for the themes of `topics`
    erasure: Erasure | None = None
    doubted: Container[str] = ()  # ids of events that keep only the examples whose texts are in the archive
    marks: dict[str, int] = {}  # the sender's notes of how far it has got


class Period(Struct, forbid_unknown_fields=True, kw_only=True):
    stream: Annotated[str | None, Meta(description="May be left out for `default`, or for the only stream.")] = None
    since: Annotated[
        Any, Meta(description="A time, a date, or a duration back from the latest text.", extra_json_schema=_STRING)
    ] = None
    until: Annotated[Any, Meta(description="The same, and itself left out.", extra_json_schema=_STRING)] = None
    after_position: Number | None = None
    last_position: Number | None = None


class Filter(Period):
    topic: Annotated[int | str | None, Meta(description="An id, or `none` for texts without a topic.")] = None
    own: Annotated[bool, Meta(description="Of a merged topic, its own texts, not all of its heir's.")] = False
    theme: Number | None = None
    alarm: Annotated[str | None, Meta(description="An event's id, for the texts that raised it.")] = None
    search: Annotated[str, Meta(description='Words, "a phrase", prefix*, -word, this OR that.')] = ""
    about: Annotated[str, Meta(description="A phrase, for the texts of like meaning.", max_length=2000)] = ""
    where: Annotated[list[str], Meta(description="FIELD=VALUE. Repeat it for several.", max_length=100)] = []

    def __post_init__(self) -> None:
        if self.topic not in (None, "none"):
            if not (str(self.topic).isdecimal() and len(str(self.topic)) < 16):
                raise UserError("A topic is given by its id, or as `none` for the texts that have none.")
            self.topic = int(self.topic or 0)


class TextsQuery(Filter):
    order: Annotated[Order | Literal["closest"], Meta(description="`closest` goes with `about`.")] = "newest"
    limit: PageSize = 100
    cursor: Annotated[Number | None, Meta(description="That of the page before.")] = None
    count: Annotated[bool, Meta(description="Without it, `total` is this page's alone, which is quicker.")] = True


class ExportQuery(Filter):
    format: Format = "jsonl"


class BreakdownQuery(Filter):
    field: Annotated[list[str], Meta(description="Repeat it for several. Without it, all kept fields.")] = []
    top: PageSize = 10


class TimelineQuery(Filter):
    buckets: Annotated[PageSize, Meta(description="Equal parts of the period, which needs both its ends.")] = 100


class TrendsQuery(Filter):
    trend: Trend | None = None
    sort: Literal["texts", "change", "id"] = "texts"
    offset: Number = 0
    limit: Annotated[int, Meta(ge=1, le=2**31)] = 100


class PastEventsQuery(Period):
    topic: Number | None = None
    type: list[Literal[EventKind, StreamEventKind]] = []
    alarms: Annotated[bool, Meta(description="Only events of medium or high severity.")] = False
    order: Order = "oldest"
    limit: PageSize = 100
    cursor: Number | None = None


class DigestQuery(Period):
    top: Annotated[PageSize, Meta(description="The most topics under each heading.")] = 10


class ArchivedText(Struct, gc=False):
    id: str
    timestamp: datetime | None
    text: Annotated[str | None, Meta(description="Null with `text.examples: ids`.")]
    topic: Annotated[int | None, Meta(description="The final one, with merges followed.")]
    assigned: Annotated[int | None, Meta(description="The topic of its last assignment.")]
    theme: int | None
    label: str | None
    position: Annotated[int | None, Meta(description="Null if the stream has started anew since.")]
    fields: dict[str, str]


class TextPage(Struct):
    stream: str
    texts: list[ArchivedText]
    cursor: Annotated[int | None, Meta(description="Pass it for the next page. Null on the last.")]
    total: int
    total_is_exact: Annotated[bool, Meta(description="False if counting stopped at `total`.")]
    fields: Annotated[list[str], Meta(description="The stream's kept fields.")]


class ValueShare(Struct):
    value: Annotated[str | None, Meta(description="Null for texts that lack the field.")]
    texts: int
    share: float
    stream_share: Annotated[float, Meta(description="Among all of the stream's texts of the same period.")]
    stands_out: bool


class FieldShares(Struct):
    field: str
    values: list[ValueShare]
    other_texts: int


class Breakdown(Struct):
    stream: str
    texts: int
    stream_texts: int
    fields: list[FieldShares]


class Timeline(Struct):
    stream: str
    counts: list[int]


class TopicTrend(Struct):
    id: int
    label: str
    keywords: list[str]
    headline: str | None
    state: Literal["live", "retired"]
    muted: bool
    theme: int | None
    theme_label: str | None
    texts: Annotated[int, Meta(description="Those that pass the filter.")]
    texts_before: Annotated[int | None, Meta(description="The same in an equally long period before.")]
    trend: Trend | None
    first_time: datetime | None
    last_time: datetime | None
    alarms: int


class Trends(Struct):
    stream: str
    since: datetime | None
    until: datetime | None
    total: Annotated[int, Meta(description="Topics that match, on all pages.")]
    topics: list[TopicTrend]


class PastEvents(Struct):
    stream: str
    events: list[Event]
    cursor: int | None


class Digest(Struct):
    stream: str
    since: Annotated[datetime | None, Meta(description="Null where the texts have no times.")]
    until: datetime | None
    texts: int
    texts_before: int
    new: list[TopicTrend]
    growing: list[TopicTrend]
    fading: list[TopicTrend]
    alarms: list[Event]


def checked(kind: type[Query], values: Mapping[str, Any]) -> Query:
    """A query from a user's values."""
    try:
        json.encode(values, enc_hook=str)
        return convert(values, kind, strict=False)
    except UnicodeError:
        raise UserError("A value is not valid UTF-8.") from None
    except ValidationError as error:
        raise UserError(str(error).replace("`$.", "`")) from None
