"""The API's paths for commands and watches."""

import asyncio
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from tracker.commands import Command, Receipt, checked
from tracker.records import Watch
from tracker.web.pace import Pace
from tracker.web.queries import StreamQuery
from tracker.web.streams import Streams

Submit = Callable[[Command], Receipt]  # it waits until the command is committed

_WORKERS = 4  # of the server's, so that the other paths go on answering


class WatchList(Struct):
    stream: str
    watches: list[Watch]


class Changes:
    def __init__(self, streams: Streams, submit: Submit | None, pace: Pace) -> None:
        self._streams, self._submit, self._pace = streams, submit, pace
        self._workers = asyncio.Semaphore(_WORKERS)

    def rows(self) -> list[tuple[Any, ...]]:
        """As in the table of `endpoints`."""
        return [
            ("GET", "watches", "The watches, with their counts", StreamQuery, WatchList, self._watches),
            ("POST", "commands", "Curate a topic, erase texts, or set a watch", Command, Receipt, self._command),
        ]

    async def _watches(self, query: StreamQuery, request: Request) -> Response:
        name, tracker = self._streams.find(query.stream)
        return _json(WatchList(name, await self._pace.run(lambda: tracker.watches(name))))

    async def _command(self, command: Command, request: Request) -> Response:
        assert self._submit, "else the guard lets no command through"
        async with self._workers:
            return _json(await run_in_threadpool(self._submit, checked(command)))


def _json(answer: object) -> Response:
    return Response(msgspec.json.encode(answer), media_type="application/json")
