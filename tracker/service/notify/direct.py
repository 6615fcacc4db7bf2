"""Alarms to webhooks without Kafka, as from a replay or a pipe. Nothing is kept, so a kill loses those that wait."""

import logging
import math
import time
from collections import Counter
from collections.abc import Iterable
from queue import Queue
from threading import Event as Flag
from threading import Thread
from typing import Self

import msgspec

from tracker.config.notify import NotifyConfig
from tracker.records import Event
from tracker.service.notify.bodies import event_body
from tracker.service.notify.courier import Counters, Courier
from tracker.service.notify.filter import EventFilter
from tracker.service.notify.routes import destinations

log = logging.getLogger(__name__)

_WAITING = 10_000  # for one webhook
_PATIENCE = 15.0  # at the end, for a webhook that takes nothing


class Announcer:
    """With no webhook in the settings it does nothing. Leaving it waits for what is still to be posted."""

    def __init__(self, config: NotifyConfig) -> None:
        counters = Counters()
        couriers = (Courier(route, each, counters, Flag()) for route, each in destinations(config).items())
        self._lines = [_Line(config, courier) for courier in couriers]

    def offer(self, events: Iterable[Event]) -> None:
        """It never waits."""
        for event in events if self._lines else ():
            for line in self._lines:
                line.offer(event)

    @property
    def outcomes(self) -> Counter[str]:
        """How many posts were `sent`, `undelivered` or `too_old`."""
        outcomes = sum((line.outcomes for line in self._lines), Counter[str]())
        outcomes["undelivered"] = outcomes.pop("offered", 0) - outcomes["sent"]
        return outcomes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for line in self._lines:
            line.close(0 if failure else _PATIENCE)
        outcomes = self.outcomes
        if outcomes["undelivered"]:
            log.warning("%d alarm(s) did not reach the webhook", outcomes["undelivered"])
        if outcomes["too_old"]:
            log.warning(
                "%d alarm(s) were not posted, as their texts are older than notify.max_age. "
                "To post those of any age, add --set notify.max_age=0s",
                outcomes["too_old"],
            )


class _Line:
    """One webhook's queue and thread."""

    def __init__(self, config: NotifyConfig, courier: Courier) -> None:
        self._config, self._courier, self._filter = config, courier, EventFilter(config, route=courier.route)
        self._waiting: Queue[tuple[Event, float] | None] = Queue()
        self.outcomes = Counter(sent=0)
        self._thread = Thread(target=self._post, name="webhook", daemon=True)
        self._thread.start()

    def offer(self, event: Event) -> None:
        now = time.time()
        if skip := self._filter.reason_to_skip(event, now, now):
            self.outcomes[skip] += 1
            return
        self._filter.sent(event, now)
        self.outcomes["offered"] += 1
        if self._waiting.qsize() < _WAITING:
            self._waiting.put((event, self._filter.deadline(event, now)))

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
                self.outcomes["sent"] += 1
