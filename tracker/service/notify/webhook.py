"""One attempt to post to the webhook. Its URL is a secret, so nothing that may quote it is passed on."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from tracker.config.notify import Destination
from tracker.errors import UserError

TIMEOUT = 10.0
_MEDIA_TYPES = {"slack": "application/json", "cloudevents": "application/cloudevents+json"}
_TRY_LATER = (408, 425, 429)
_BAD_MESSAGE = (400, 409, 413, 422)


class Failure(NamedTuple):
    reason: str
    passing: bool  # the same message may get through later
    retry_after: float | None = None
    needs_the_user: bool = False  # the webhook itself is wrong, so that no message gets through


class _NoRedirects(HTTPRedirectHandler):
    """A followed redirect would turn the POST into a GET, and count a lost message as delivered."""

    def redirect_request(self, *request: object) -> None:
        return None


class Webhook:
    def __init__(self, config: Destination) -> None:
        if not config.webhook:
            raise UserError("No webhook is set. Give its URL in TRACKER_NOTIFY__WEBHOOK, or as notify.webhook.")
        self._url = config.webhook
        self._opener = build_opener(_NoRedirects)
        self._headers = {"Content-Type": f"{_MEDIA_TYPES[config.format]}; charset=utf-8", "User-Agent": "topic-tracker"}
        if config.authorization:
            self._headers["Authorization"] = config.authorization.reveal()

    def post(self, body: bytes) -> Failure | None:
        try:
            self._opener.open(Request(self._url.reveal(), body, self._headers), timeout=TIMEOUT).close()
        except HTTPError as answer:
            with answer:
                return _refusal(answer)
        except (OSError, HTTPException) as error:
            cause = error if (reason := getattr(error, "reason", None)) is None else reason
            return Failure(getattr(cause, "strerror", None) or type(cause).__name__, passing=True)
        return None


def _refusal(answer: HTTPError) -> Failure:
    reason = f"HTTP {answer.code}{_error_code(answer)}"
    if answer.code in _TRY_LATER or answer.code >= 500:
        return Failure(reason, passing=True, retry_after=_seconds(answer.headers.get("Retry-After", "")))
    if answer.code in _BAD_MESSAGE:
        return Failure(reason, passing=False)
    return Failure(reason, passing=True, needs_the_user=True)


def _error_code(answer: HTTPError) -> str:
    """Slack answers with a code such as channel_is_archived. Any other body may echo the URL."""
    try:
        body = answer.read(100)
    except (OSError, HTTPException):
        return ""
    return f" ({body.decode()})" if re.fullmatch(rb"[a-z]+(_[a-z]+)+", body) else ""


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after.strip()):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date and date[0] <= 9999 else None
