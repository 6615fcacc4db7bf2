"""The API's paths. One table gives both the routes and their OpenAPI description."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from tracker.errors import UserError
from tracker.records import Assignment
from tracker.web import answers, queries
from tracker.web.guard import problem
from tracker.web.health import Health
from tracker.web.live_events import LiveEvents
from tracker.web.pace import Pace
from tracker.web.queries import UnknownError
from tracker.web.streams import Streams

MAX_BODY_BYTES = 1 << 20


class Endpoint(NamedTuple):
    method: str
    path: str
    summary: str
    query: type[queries.Query]
    answer: type[msgspec.Struct] | None  # None for server-sent events
    handler: Callable[[Any], object]


class _Encoded(NamedTuple):
    """A large answer that many clients share."""

    plain: bytes
    gzipped: bytes


class Api:
    def __init__(self, streams: Streams, health: Health, stall_after: float) -> None:
        self._streams, self._health, self._stall_after = streams, health, stall_after
        self._pace = Pace()
        self._live = LiveEvents(streams, self._pace)
        rows: list[tuple[Any, ...]] = [
            ("GET", "status", "The process's health", queries.Query, answers.ProcessStatus, self._status),
            ("GET", "streams", "Each stream's gauges", queries.Query, answers.StreamList, self._list_streams),
            ("GET", "topics", "Search and list topics", queries.TopicsQuery, answers.TopicList, self._topics),
            ("GET", "topics/{id}", "One topic, with its events", queries.TopicQuery, answers.TopicDetail, self._topic),
            ("GET", "history", "Texts per topic over time", queries.HistoryQuery, answers.Counts, self._history),
            ("GET", "events", "A page of events", queries.EventsQuery, answers.EventPage, self._events),
            ("GET", "events/live", "Events as they come; resumes from Last-Event-ID", queries.EventFilter, None, None),
            ("POST", "weigh", "A text's topic weights, without learning", queries.TextQuery, Assignment, self._weigh),
            ("GET", "overview", "The dashboard's own data", queries.StreamQuery, answers.Overview, self._overview),
        ]
        self.endpoints = [Endpoint(method, f"/api/{path}", *rest) for method, path, *rest in rows]

    def route(self, endpoint: Endpoint) -> Route:
        async def respond(request: Request) -> Response:
            try:
                query = await _read_query(request, endpoint)
                if endpoint.answer is None:
                    return self._live.respond(query, request.app.state.closing)
                # The status takes no lock, so the page can tell of a loop that hangs with it.
                if endpoint.answer is answers.ProcessStatus:
                    await self._pace.turn()
                    answer = endpoint.handler(query)
                else:
                    answer = await self._pace.run(lambda: endpoint.handler(query))
            except UnknownError as error:
                return problem(404, str(error))
            except (UserError, msgspec.DecodeError, UnicodeError, RecursionError, ClientDisconnect) as error:
                return problem(400, str(error))
            return _json(answer, request)

        return Route(endpoint.path, respond, methods=[endpoint.method])

    def _status(self, query: queries.Query) -> answers.ProcessStatus:
        health = self._health
        read = {name: tracker.streams[name].position for name, tracker in self._streams.owners().items()}
        return answers.ProcessStatus(health.state if health.is_live(self._stall_after) else "stalled", health.lag, read)

    def _list_streams(self, query: queries.Query) -> answers.StreamList:
        statuses = []
        for tracker in list(self._streams.trackers()):
            with tracker.lock:
                statuses += [stream.status() for stream in tracker.streams.values()]
        return answers.StreamList(statuses)

    def _topics(self, query: queries.TopicsQuery) -> answers.TopicList:
        return query.answer(self._streams.snapshot(query.stream))

    def _topic(self, query: queries.TopicQuery) -> answers.TopicDetail:
        snapshot = self._streams.snapshot(query.stream, [query.id])
        queries.require_topics(snapshot, [query.id])
        return snapshot.detail(query.id)

    def _history(self, query: queries.HistoryQuery) -> answers.Counts:
        return query.answer(self._streams.snapshot(query.stream, query.topic))

    def _events(self, query: queries.EventsQuery) -> answers.EventPage:
        name, entries, committed = self._streams.events(query.stream)
        return query.answer(name, entries[:committed])

    def _weigh(self, query: queries.TextQuery) -> Assignment:
        name, tracker = self._streams.find(query.stream)
        return tracker.weigh(query.text, name)

    def _overview(self, query: queries.StreamQuery) -> _Encoded:
        snapshot = self._streams.snapshot(query.stream)
        return _Encoded(snapshot.overview, snapshot.gzipped_overview)


def _json(answer: object, request: Request) -> Response:
    if not isinstance(answer, _Encoded):
        return Response(msgspec.json.encode(answer), media_type="application/json")
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(answer.gzipped, media_type="application/json", headers={"content-encoding": "gzip"})
    return Response(answer.plain, media_type="application/json")


async def _read_query(request: Request, endpoint: Endpoint) -> Any:
    values: dict[str, Any] = {**request.query_params, **request.path_params}
    for field in msgspec.structs.fields(endpoint.query):
        if field.default_factory is list and field.name in values:
            values[field.name] = request.query_params.getlist(field.name)
    if endpoint.answer is None and (resumed := request.headers.get("last-event-id")):
        values["after"] = resumed
    if endpoint.method == "POST":
        values |= msgspec.json.decode(await _read_body(request), type=dict[str, Any])
    return msgspec.convert(values, endpoint.query, strict=False)


async def _read_body(request: Request) -> bytearray:
    # Other sites' pages can't send this type without asking first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, 'Send {"text": "..."} with Content-Type: application/json.')
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
    return body
