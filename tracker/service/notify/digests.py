"""Posting each stream's digest daily or weekly. The last one's time is kept with an offset, so a successor knows it."""

import logging
import time
from datetime import UTC, datetime
from threading import Event as Flag

from tracker.archive.messages import DigestQuery
from tracker.archive.remote import Remote
from tracker.config import Config
from tracker.config.notify import NotifyConfig
from tracker.errors import UnknownError, UserError
from tracker.kafka.reading import KafkaRecord
from tracker.service.notify.bodies import digest_body
from tracker.service.notify.courier import Counters, Courier
from tracker.service.notify.routes import destinations, digest_routes
from tracker.service.workers.loop import Outcome, Start
from tracker.web.answers import ProcessStatus

log = logging.getLogger(__name__)

_DAY = 86_400
_PERIODS = {"daily": _DAY, "weekly": 7 * _DAY}
_FIRST_MONDAY = 4 * _DAY
_RETRY_SECONDS = 60.0
_TOPICS = 5  # under each heading; Slack takes 50 blocks


def last_due(config: NotifyConfig, now: float) -> int:
    """In epoch seconds."""
    return int(now) - (int(now) - _FIRST_MONDAY - 3600 * config.digest_hour) % _PERIODS[config.digest]


class DigestPoster:
    """A handler for a partition of the events. It reads none of them: who has the first partition posts."""

    def __init__(self, config: Config, counters: Counters, stop: Flag, start: Start) -> None:
        self._config, self._has_turn = config.notify, start.partition == 0
        self._daemon = Remote(config.notify.daemon_url or config.notify.dashboard_url, config.http.token.reveal())
        self._couriers = {
            name: Courier(name, each, counters, stop) for name, each in destinations(self._config).items()
        }
        self._posted = int(start.note) if start.note.isdecimal() else None
        self._done: set[tuple[int, str, str]] = set()  # of a digest that has reached only some of its webhooks
        self._retry_at = 0.0

    def __call__(self, records: list[KafkaRecord]) -> Outcome | None:
        due = last_due(self._config, time.time())
        if self._has_turn and (self._posted is None or (self._posted < due and self._post(due))):
            self._posted = due
            self._done.clear()
        elif not records:
            return None
        return Outcome(note=str(self._posted or ""))

    def _post(self, due: int) -> bool:
        if time.monotonic() < self._retry_at:
            return False
        try:
            status = self._daemon.get("status", {}, ProcessStatus)
            if status.state != "active":
                raise UserError(f"the daemon at {self._daemon.url} is not active")
            failures = [reason for stream in sorted(status.streams) for reason in self._post_stream(stream, due)]
        except UserError as error:
            failures = [str(error)]
        if failures:
            log.warning("The digest is not posted yet (%s). The next try is in %.0f s", failures[0], _RETRY_SECONDS)
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        return not failures

    def _post_stream(self, stream: str, due: int) -> list[str]:
        """Gives the reasons of the posts that failed."""
        routes = [route for route in digest_routes(stream, self._config) if (due, stream, route) not in self._done]
        since, until = (datetime.fromtimestamp(at, UTC) for at in (due - _PERIODS[self._config.digest], due))
        try:
            digest = self._daemon.digest(DigestQuery(stream=stream, since=since, until=until, top=_TOPICS))
        except UnknownError:
            return []  # no text of it is archived
        failures = []
        for route in routes if digest.texts or digest.texts_before else ():
            courier = self._couriers[route]
            body = digest_body(digest, due, courier.format, self._config.dashboard_url)
            if reason := courier.deliver(body, time.time() + _RETRY_SECONDS):
                failures.append(reason)
            else:
                log.info("Sent the digest of stream %s", stream)
                self._done.add((due, stream, route))
        return failures
