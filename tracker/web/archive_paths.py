"""The API's paths that the archive answers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from tracker.archive import messages
from tracker.archive.export import MEDIA_TYPES, exported_texts, for_spreadsheets
from tracker.archive.markdown import digest_markdown
from tracker.archive.messages import ArchiveUnavailableError
from tracker.archive.questions import Questions
from tracker.web.links import topic_link
from tracker.web.pace import Pace, Result

OpenArchive = Callable[[], Questions]  # it may wait, or raise `ArchiveUnavailableError`

# A database that hangs gets only so many of the server's workers, so the other paths go on answering.
_WORKERS, _WAIT_SECONDS = 3, 15
_MARKDOWN = "text/markdown"


class ArchivePaths:
    def __init__(self, archive: OpenArchive | None, pace: Pace) -> None:
        self._open, self._pace = archive, pace
        self._workers = asyncio.Semaphore(_WORKERS)

    def rows(self) -> list[tuple[Any, ...]]:
        """As in the table of `endpoints`."""
        ask, files = self._asking, tuple(MEDIA_TYPES.values())
        rows = [
            ("texts", "A page of texts", messages.TextsQuery, messages.TextPage, ask("texts")),
            ("texts/export", "All texts that pass, as a file", messages.ExportQuery, files, self._export),
            ("texts/timeline", "Texts over time", messages.TimelineQuery, messages.Timeline, ask("timeline")),
            ("breakdown", "Texts by kept field", messages.BreakdownQuery, messages.Breakdown, ask("breakdown")),
            ("archive/topics", "Topics by period and trend", messages.TrendsQuery, messages.Trends, ask("topics")),
            ("archive/events", "Events by period", messages.PastEventsQuery, messages.PastEvents, ask("events")),
            ("digest", "What is new, growing and fading", messages.DigestQuery, messages.Digest, ask("digest")),
            ("digest.md", "The digest as Markdown", messages.DigestQuery, (_MARKDOWN,), self._markdown),
        ]
        return [("GET", *row) for row in rows]

    def _asking(self, question: str) -> Callable[[Any, Request], Awaitable[Response]]:
        async def respond(query: Any, request: Request) -> Response:
            answer = await self._run(lambda: msgspec.json.encode(getattr(self._archive(), question)(query)))
            return Response(answer, media_type="application/json")

        return respond

    async def _markdown(self, query: messages.DigestQuery, request: Request) -> Response:
        digest = await self._run(lambda: self._archive().digest(query))
        return Response(digest_markdown(digest, partial(topic_link, str(request.base_url))), media_type=_MARKDOWN)

    async def _export(self, query: messages.ExportQuery, request: Request) -> Response:
        pieces = await self._run(lambda: exported_texts(self._archive().pages(query), query.format))
        start = await self._run(lambda: next(pieces))  # before the status is sent, as it may be a refusal

        async def body() -> AsyncIterator[str]:
            yield for_spreadsheets(start, query.format)
            while piece := await self._run(lambda: next(pieces, "")):
                yield piece

        headers = {"content-disposition": f'attachment; filename="texts.{query.format}"'}
        return StreamingResponse(body(), media_type=MEDIA_TYPES[query.format], headers=headers)

    def _archive(self) -> Questions:
        if not self._open:
            raise ArchiveUnavailableError("This tracker keeps no texts.")
        return self._open()

    async def _run(self, work: Callable[[], Result]) -> Result:
        try:
            await asyncio.wait_for(self._workers.acquire(), _WAIT_SECONDS)
        except TimeoutError:
            raise ArchiveUnavailableError("The archive is busy with other questions. Try again.") from None
        try:
            return await self._pace.run(work)
        finally:
            self._workers.release()
