"""Server-sent events. Each client reads the history at its own pace, so the loop never waits or queues for one."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from threading import Event

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from tracker.errors import UnknownError, UserError
from tracker.topics.reporting.history import Entry
from tracker.web.guard import problem
from tracker.web.pace import Pace
from tracker.web.queries import EventFilter, index_of
from tracker.web.streams import Streams

MAX_SUBSCRIBERS = 500
_RETRY_SECONDS = 10  # for a client that found no place
_POLL_SECONDS = 0.2
_POLLS_PER_HEARTBEAT = 50
_EVENTS_PER_WRITE = 100


class _Subscription(StreamingResponse):
    """Gives its place back however it ends, also when the client has gone before the first message."""

    def __init__(self, messages: AsyncIterator[bytes], leave: Callable[[], None]) -> None:
        super().__init__(messages, media_type="text/event-stream", headers={"x-accel-buffering": "no"})
        self._leave = leave

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._leave()


class LiveEvents:
    def __init__(self, streams: Streams, pace: Pace) -> None:
        self._streams, self._pace = streams, pace
        self._subscribers = 0

    async def respond(self, query: EventFilter, request: Request) -> Response:
        now = self._now(query)
        cursor = now if query.after is None else query.after
        # Nothing is awaited between the check and the count, so clients that come together can't all pass.
        if self._subscribers >= MAX_SUBSCRIBERS:
            return _no_place(request, cursor)
        self._subscribers += 1
        return _Subscription(self._messages(query, cursor, request.app.state.closing), self._leave)

    def _leave(self) -> None:
        self._subscribers -= 1

    def _now(self, query: EventFilter) -> int | None:
        """The last event's number. A process that has yet to load its state doesn't know it."""
        entries, committed = self._events(query)
        if committed:
            return entries[committed - 1].number
        return 0 if self._streams.health.state == "active" else None

    def _events(self, query: EventFilter) -> tuple[list[Entry], int]:
        """A subscriber may come before its stream's first text, and then waits."""
        try:
            query.stream, entries, committed = self._streams.events(query.stream)
        except UnknownError:
            return [], 0
        return entries, committed

    async def _messages(self, query: EventFilter, cursor: int | None, closing: Event) -> AsyncIterator[bytes]:
        try:
            yield b"retry: 2000\n\n" + _bookmark(cursor)
            idle = 0
            while not closing.is_set():
                if cursor is None and (cursor := self._now(query)) is not None:
                    yield _bookmark(cursor)
                entries, committed = self._events(query)
                if cursor is not None and committed and entries[committed - 1].number != cursor:
                    cursor, messages = _next_messages(entries, committed, cursor, query)
                    yield messages
                    await asyncio.sleep(0)
                    await self._pace.turn()
                    continue
                # All subscribers wake together.
                await asyncio.sleep(_POLL_SECONDS - time.monotonic() % _POLL_SECONDS)
                if (idle := idle + 1) % _POLLS_PER_HEARTBEAT == 0:
                    yield b": still here\n\n"
        except UserError:
            # Several streams have come, and the client chose none. It hears so when it reconnects.
            return


def _no_place(request: Request, cursor: int | None) -> Response:
    """An EventSource gives up for good on any status but 200, so it is told when to come back, and from where."""
    reason, headers = f"There are {MAX_SUBSCRIBERS} subscribers already.", {"retry-after": str(_RETRY_SECONDS)}
    if "text/event-stream" not in request.headers.get("accept", ""):
        return problem(503, reason, headers)
    busy = b'event: busy\ndata: {"error":"%s"}\n\n' % reason.encode()
    retry = b"retry: %d\n\n" % (1000 * _RETRY_SECONDS)
    return Response(retry + _bookmark(cursor) + busy, media_type="text/event-stream", headers=headers)


def _bookmark(cursor: int | None) -> bytes:
    """A message without data, which only moves the place that the client would resume from."""
    return b"" if cursor is None else b"id: %d\n\n" % cursor


def _next_messages(entries: list[Entry], committed: int, cursor: int, query: EventFilter) -> tuple[int, bytes]:
    start = index_of(entries, cursor + 1)
    due = entries[start : min(start + _EVENTS_PER_WRITE, committed)]
    if not due:
        last = entries[committed - 1].number
        return last, b'event: reset\nid: %d\ndata: {"cursor":%d}\n\n' % (last, last)
    messages = [b"id: %d\ndata: %s\n\n" % (entry.number, entry.encoded) for entry in due if query.passes(entry)]
    if forgotten := due[-1].number - cursor - len(due):
        messages.insert(0, b'event: gap\ndata: {"forgotten":%d}\n\n' % forgotten)
    if not query.passes(due[-1]):
        messages.append(_bookmark(due[-1].number))
    return due[-1].number, b"".join(messages)
