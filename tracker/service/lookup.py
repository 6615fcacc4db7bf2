"""The archive's questions as Python calls."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

from msgspec.structs import asdict

from tracker.archive import messages
from tracker.archive.export import text_columns, text_records
from tracker.archive.frames import Library, frame_of
from tracker.archive.markdown import Link, digest_markdown
from tracker.archive.messages import ArchivedText, Breakdown, Query, TopicTrend
from tracker.archive.questions import Questions
from tracker.archive.remote import Remote
from tracker.archive.sources import is_url, open_source
from tracker.commands import Command, Receipt
from tracker.errors import UserError
from tracker.files.results import REPORT
from tracker.records import Event, Watch
from tracker.service.changes import send_command, watches_of
from tracker.web.links import topic_link

TOPIC_COLUMNS = ["topic", *TopicTrend.__struct_fields__[1:]]


class Markdown(str):
    """A notebook shows it rendered."""

    def _repr_markdown_(self) -> str:
        return str(self)


class Lookup:
    """Asks a replay's folder, or a running tracker by its URL.

    The filters are `stream`, `topic`, `theme`, `alarm`, `search`, `about`, `where` (a mapping), `since` and `until`.
    """

    def __init__(self, source: str | os.PathLike[str] | Questions, token: str = "") -> None:
        if isinstance(source, Questions):
            self._archive, self._link, self._source = source, None, None
        else:
            self._source = os.fspath(source), token
            self._archive, self._link = open_source(os.fspath(source), token), links_into(os.fspath(source))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._archive.close()

    def texts(self, **filters: Any) -> Iterator[ArchivedText]:
        """All that pass, oldest first unless `order` is "newest"."""
        return self._archive.all_texts(_query(messages.TextsQuery, {"order": "oldest"} | filters))

    def topics(self, **filters: Any) -> list[TopicTrend]:
        """Also takes `trend` and `sort`."""
        return self._archive.all_topics(_query(messages.TrendsQuery, filters))[: filters.get("limit")]

    def events(self, **filters: Any) -> Iterator[Event]:
        """By `stream`, `topic`, `since`, `until`, `type` and `alarms`."""
        return self._archive.all_events(_query(messages.PastEventsQuery, filters))

    def breakdown(self, *fields: str, **filters: Any) -> Breakdown:
        return self._archive.breakdown(_query(messages.BreakdownQuery, filters | {"field": list(fields)}))

    def digest(self, **period: Any) -> Markdown:
        return Markdown(digest_markdown(self._archive.digest(_query(messages.DigestQuery, period)), self._link))

    def apply(self, command: Command) -> Receipt:
        """Change the folder or the running tracker. For the second, `token` must be its `http.write_token`."""
        source, token = self._named_source()
        self._archive.close()
        try:
            return send_command(source, command, token)
        finally:
            self._archive = open_source(source, token)

    def watches(self, stream: str | None = None) -> list[Watch]:
        source, token = self._named_source()
        return watches_of(source, stream, token)

    def _named_source(self) -> tuple[str, str]:
        if not self._source:
            raise UserError("The archive alone can't do that. Ask the tracker itself.")
        return self._source

    def texts_frame(self, library: Library | None = None, **filters: Any) -> Any:
        """A row for each text, with its final topic."""
        return frame_of(*self.text_rows(**filters), library)

    def topics_frame(self, library: Library | None = None, **filters: Any) -> Any:
        """A row for each topic, with its theme."""
        return frame_of(TOPIC_COLUMNS, map(topic_row, self.topics(**filters)), library)

    def text_rows(self, **filters: Any) -> tuple[list[str], list[dict[str, Any]]]:
        """The columns and the records of an export."""
        pages = list(self._archive.pages(_query(messages.Filter, filters)))
        fields = pages[-1].fields
        return text_columns(fields), [record for page in pages for record in text_records(page, fields)]


def topic_row(topic: TopicTrend) -> dict[str, Any]:
    return asdict(topic) | {"topic": topic.id}


def links_into(source: str) -> Link | None:
    """Into the dashboard, or the folder's report."""
    if is_url(source):
        return partial(topic_link, Remote(source).url)
    if not (report := Path(source, REPORT)).exists():
        return None
    return lambda stream, topic: report.resolve().as_uri() + topic_link("", stream, topic).lstrip("/")


def _query(kind: type[Query], filters: dict[str, Any]) -> Query:
    from tracker.files.decoder import kept_fields
    from tracker.files.fields import plain

    values = {name: value if name in ("since", "until") else plain(value) for name, value in filters.items()}
    if isinstance(where := values.get("where"), Mapping):
        listed = ((name, each) for name, own in where.items() for each in (own if isinstance(own, list) else [own]))
        values["where"] = [f"{name}={kept_fields([name], [plain(each)]).get(name, '')}" for name, each in listed]
    return messages.checked(
        kind, values | {name: [values[name]] for name in ("where", "type") if isinstance(values.get(name), str)}
    )
