"""The API's paths. One table gives both the routes and their OpenAPI description."""

import time
from collections.abc import Awaitable, Callable
from types import UnionType
from typing import Any, NamedTuple

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from tracker.errors import UnavailableError, UnknownError, UserError
from tracker.records import Weighing
from tracker.web import answers, queries
from tracker.web.archive_paths import ArchivePaths, OpenArchive
from tracker.web.changes import Changes, Submit
from tracker.web.guard import problem
from tracker.web.live_events import LiveEvents
from tracker.web.pace import Pace, Result
from tracker.web.snapshot import Snapshot
from tracker.web.streams import Streams

MAX_BODY_BYTES = 1 << 20
_WEIGHED = Weighing | answers.WeighingList
_LIVE = ("text/event-stream",)


class Endpoint(NamedTuple):
    method: str
    path: str
    summary: str
    query: Any  # a struct, or for a POST a union of them
    answer: type[msgspec.Struct] | UnionType | tuple[str, ...]  # or the media types of one that isn't JSON
    handler: Callable[[Any, Request], Awaitable[Response]]

    def route(self) -> Route:
        return Route(self.path, self._respond, methods=[self.method])

    async def _respond(self, request: Request) -> Response:
        try:
            return await self.handler(await _read_query(request, self), request)
        except UnknownError as error:
            return problem(404, str(error))
        except UnavailableError as error:
            return problem(503, str(error))
        except (UserError, msgspec.DecodeError, UnicodeError, RecursionError, ClientDisconnect) as error:
            return problem(400, str(error))


class Api:
    def __init__(
        self, streams: Streams, stall_after: float, archive: OpenArchive | None = None, submit: Submit | None = None
    ) -> None:
        self._streams, self._stall_after = streams, stall_after
        self._pace = Pace()
        live, look_up = LiveEvents(streams, self._pace).respond, self._from_snapshot
        rows: list[tuple[Any, ...]] = [
            ("GET", "status", "The process's health", queries.Query, answers.ProcessStatus, self._status),
            ("GET", "streams", "Each stream's gauges", queries.Query, answers.StreamList, self._list_streams),
            ("GET", "topics", "Search and list topics", queries.TopicsQuery, answers.TopicList, look_up),
            ("GET", "topics/{id}", "One topic, with its events", queries.TopicQuery, answers.TopicDetail, look_up),
            ("GET", "themes", "Search and list themes", queries.ThemesQuery, answers.ThemeList, look_up),
            ("GET", "themes/{id}", "One theme, with its topics", queries.ThemeQuery, answers.ThemeDetail, look_up),
            ("GET", "history", "Texts per topic over time", queries.HistoryQuery, answers.Counts, look_up),
            ("GET", "events", "A page of events", queries.EventsQuery, answers.EventPage, self._events),
            ("GET", "events/live", "Events as they come; resumes from Last-Event-ID", queries.EventFilter, _LIVE, live),
            ("POST", "weigh", "Texts' nearest topics, without learning", queries.TextQuery, _WEIGHED, self._weigh),
            ("GET", "overview", "The dashboard's own data", queries.StreamQuery, answers.Overview, self._overview),
            *ArchivePaths(archive, self._pace).rows(),
            *Changes(streams, submit, self._pace).rows(),
        ]
        self.endpoints = [Endpoint(method, f"/api/{path}", *rest) for method, path, *rest in rows]

    async def _status(self, query: queries.Query, request: Request) -> Response:
        """It takes no lock and no worker, so the page can tell of a loop that hangs with the lock."""
        await self._pace.turn()
        return _json(msgspec.structs.replace(self._streams.status(self._stall_after), changes=request.scope["changes"]))

    async def _list_streams(self, query: queries.Query, request: Request) -> Response:
        return _json(answers.StreamList(await self._pace.run(self._streams.statuses)))

    async def _from_snapshot(self, query: queries.SnapshotQuery, request: Request) -> Response:
        return _json(await self._with_snapshot(query, query.answer))

    async def _events(self, query: queries.EventsQuery, request: Request) -> Response:
        await self._pace.turn()
        name, entries, committed = self._streams.events(query.stream)
        return _json(query.answer(name, entries[:committed]))

    async def _weigh(self, query: queries.TextQuery, request: Request) -> Response:
        name, tracker = self._streams.find(query.stream)
        weighed = await self._pace.run(lambda: tracker.weigh(query.text, name))
        return _json(answers.WeighingList(weighed) if isinstance(weighed, list) else weighed)

    async def _overview(self, query: queries.StreamQuery, request: Request) -> Response:
        gzipped = "gzip" in request.headers.get("accept-encoding", "")
        body = await self._with_snapshot(query, lambda each: each.gzipped_overview if gzipped else each.overview)
        return Response(body, media_type="application/json", headers={"content-encoding": "gzip"} if gzipped else None)

    async def _with_snapshot(self, query: queries.StreamQuery, read: Callable[[Snapshot], Result]) -> Result:
        asked_at = time.monotonic()
        named = query.named_topics(), query.named_themes()
        return await self._pace.run(lambda: read(self._streams.snapshot(query.stream, asked_at, *named)))


def _json(answer: object) -> Response:
    return Response(msgspec.json.encode(answer), media_type="application/json")


async def _read_query(request: Request, endpoint: Endpoint) -> Any:
    values: dict[str, Any] = {**request.query_params, **request.path_params}
    for field in msgspec.structs.fields(endpoint.query) if endpoint.method == "GET" else ():
        if field.default_factory is list and field.name in values:
            values[field.name] = request.query_params.getlist(field.name)
    if endpoint.answer == _LIVE and (resumed := request.headers.get("last-event-id")):
        values["after"] = resumed
    if endpoint.method == "POST":
        values |= msgspec.json.decode(await _read_body(request), type=dict[str, Any])
    return msgspec.convert(values, endpoint.query, strict=False)


async def _read_body(request: Request) -> bytearray:
    # Other sites' pages can't send this type without asking first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send a JSON object, with Content-Type: application/json.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
    return body
