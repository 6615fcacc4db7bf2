"""A running tracker, asked over HTTP."""

from datetime import date
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import Request, urlopen

import msgspec
from msgspec import Struct

from tracker.archive import messages
from tracker.archive.messages import ArchiveUnavailableError
from tracker.archive.questions import Questions
from tracker.errors import UnknownError, UserError

Answer = TypeVar("Answer")

_TIMEOUT = 120


class _Problem(Struct):
    error: str


class Remote(Questions):
    def __init__(self, url: str, token: str = "") -> None:
        """`url` may be any address of its dashboard."""
        try:
            parts = urlsplit(url)
        except ValueError:
            raise UserError("The address is not a URL such as http://localhost:8080") from None
        if "@" in parts.netloc:
            raise UserError("Give the token in TRACKER_HTTP__TOKEN or as http.token, not in the URL.")
        self.url, self._token = parts._replace(path=parts.path.rstrip("/"), query="", fragment="").geturl(), token

    def texts(self, query: messages.TextsQuery) -> messages.TextPage:
        return self._ask("texts", query, messages.TextPage)

    def topics(self, query: messages.TrendsQuery) -> messages.Trends:
        return self._ask("archive/topics", query, messages.Trends)

    def events(self, query: messages.PastEventsQuery) -> messages.PastEvents:
        return self._ask("archive/events", query, messages.PastEvents)

    def breakdown(self, query: messages.BreakdownQuery) -> messages.Breakdown:
        return self._ask("breakdown", query, messages.Breakdown)

    def timeline(self, query: messages.TimelineQuery) -> messages.Timeline:
        return self._ask("texts/timeline", query, messages.Timeline)

    def digest(self, query: messages.DigestQuery) -> messages.Digest:
        return self._ask("digest", query, messages.Digest)

    def close(self) -> None:
        """No connection is kept."""

    def get(self, path: str, values: dict[str, Any], answer: type[Answer]) -> Answer:
        given = {name: _written(value) for name, value in values.items() if value is not None}
        return self._send(Request(f"{self.url}/api/{path}?{urlencode(given, doseq=True)}"), answer)

    def post(self, path: str, body: object, answer: type[Answer]) -> Answer:
        headers = {"Content-Type": "application/json"}
        return self._send(Request(f"{self.url}/api/{path}", msgspec.json.encode(body), headers), answer)

    def _ask(self, path: str, query: Struct, answer: type[Answer]) -> Answer:
        return self.get(path, msgspec.structs.asdict(query), answer)

    def _send(self, request: Request, answer: type[Answer]) -> Answer:
        if self._token:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=_TIMEOUT) as response:
                return msgspec.json.decode(response.read(), type=answer)
        except HTTPError as refusal:
            with refusal:
                raise self._explained(refusal) from None
        except msgspec.DecodeError:
            raise UserError(f"{self.url} does not answer as a tracker of this version does.") from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            reason = getattr(cause, "strerror", None) or type(cause).__name__
            raise ArchiveUnavailableError(f"Can't reach a tracker at {self.url}: {reason}") from None

    def _explained(self, refusal: HTTPError) -> UserError:
        if refusal.code == 401:
            return UserError(f"{self.url} needs its token: set TRACKER_HTTP__TOKEN, or TRACKER_HTTP__WRITE_TOKEN.")
        try:
            reason = msgspec.json.decode(refusal.read(), type=_Problem).error
        except (msgspec.DecodeError, OSError, HTTPException):
            reason = f"{self.url} answered with HTTP {refusal.code}, and not as a tracker does."
        return {404: UnknownError, 503: ArchiveUnavailableError}.get(refusal.code, UserError)(reason)


def _written(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else str(value).lower() if isinstance(value, bool) else value
