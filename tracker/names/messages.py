"""What name disambiguation takes and gives, in files and on Kafka."""

from typing import Annotated

from msgspec import Meta, Struct

from tracker.config.names import Method, Ranking

Positive = Annotated[int, Meta(ge=1)]


class Document(Struct, omit_defaults=True, gc=False):
    """A page or paper that mentions the name. `html` is read when there is no `text`."""

    id: str | int = ""
    text: str | None = None
    html: str | None = None
    rank: Annotated[float, Meta(ge=0, le=1e15)] | None = None
    url: str | None = None
    title: str | None = None
    authors: list[str] | None = None
    continued: bool = False  # its text or html goes on the end of the document before, which was too big for a part


class NameRequest(Struct, omit_defaults=True):
    """One name's documents, or one part of them. All parts carry the same `id`, which is also their Kafka key."""

    name: str
    documents: list[Document]
    id: str = ""
    part: Positive = 1
    parts: Positive = 1
    method: Method | None = None
    k: Positive | None = None
    ranking: Ranking | None = None


class Cluster(Struct, frozen=True):
    """One person. Documents come best rank first, and a lower score ranks higher."""

    documents: list[str]
    score: float
    label: str
    keywords: list[str]


class NameResult(Struct, frozen=True, omit_defaults=True):
    """The people who bear a name, in ranked order. Each document is in exactly one cluster."""

    name: str
    method: Method
    ranking: Ranking
    clusters: list[Cluster]
    request: str | None = None  # the request's id, on Kafka
