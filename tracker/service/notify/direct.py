"""Alarms to webhooks without Kafka, as from a replay or a pipe. Nothing is kept, so a kill loses those that wait."""

import logging
import math
import time
from collections.abc import Iterable
from queue import Queue
from threading import Event as Flag
from threading import Thread
from typing import Self

import msgspec
from msgspec.structs import replace

from tracker.config.notify import NotifyConfig
from tracker.config.values import Duration
from tracker.records import Event
from tracker.service.notify.bodies import event_body
from tracker.service.notify.courier import Counters, Courier
from tracker.service.notify.filter import EventFilter
from tracker.service.notify.routes import destinations

log = logging.getLogger(__name__)

_WAITING = 10_000  # for one webhook
_PATIENCE = 15.0  # at the end, for a webhook that takes nothing


class Announcer:
    """A file's texts are seldom fresh, so an alarm's age counts from when it is offered."""

    def __init__(self, config: NotifyConfig) -> None:
        counters, chosen = Counters(), destinations(config) or {"": config}
        self._lines = [_Line(config, Courier(route, each, counters, Flag())) for route, each in chosen.items()]

    def offer(self, events: Iterable[Event]) -> None:
        """It never waits."""
        for event in events:
            for line in self._lines:
                line.offer(event)

    def finish(self, patience: float | None = None) -> int:
        """Wait for what is still to be posted. Gives how many posts got through."""
        lines, self._lines = self._lines, []
        for line in lines:
            line.close(_PATIENCE if patience is None else patience)
        if lost := sum(line.offered - line.sent for line in lines):
            log.warning("%d alarm(s) did not reach the webhook", lost)
        return sum(line.sent for line in lines)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.finish(0 if failure else None)


class _Line:
    """One webhook's queue and thread."""

    def __init__(self, config: NotifyConfig, courier: Courier) -> None:
        self._config, self._courier = config, courier
        self._filter = EventFilter(replace(config, max_age=Duration("0s")), route=courier.route)
        self._waiting: Queue[tuple[Event, float] | None] = Queue()
        self.offered = self.sent = 0
        self._thread = Thread(target=self._post, name="webhook", daemon=True)
        self._thread.start()

    def offer(self, event: Event) -> None:
        now = time.time()
        if self._filter.reason_to_skip(event, now, now):
            return
        self._filter.sent(event, now)
        self.offered += 1
        if self._waiting.qsize() < _WAITING:
            self._waiting.put((event, now + (self._config.max_age.seconds or math.inf)))

    def close(self, patience: float) -> None:
        self._waiting.put(None)
        left = math.inf
        while self._waiting.qsize() < left:
            left = self._waiting.qsize()
            self._thread.join(patience)
        self._courier.stop.set()

    def _post(self) -> None:
        while (item := self._waiting.get()) and not self._courier.stop.is_set():
            event, deadline = item
            body = event_body(event, msgspec.json.encode(event), self._courier.format, self._config.dashboard_url)
            if reason := self._courier.deliver(body, deadline):
                log.log(logging.DEBUG if self._courier.stop.is_set() else logging.ERROR, "An alarm is lost: %s", reason)
            else:
                self.sent += 1
