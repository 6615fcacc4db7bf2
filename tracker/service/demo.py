"""Generated support tickets, played through the daemon's loop with no broker."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from random import Random
from threading import Event as Flag
from typing import NamedTuple

from msgspec.structs import replace

from tracker.api import Outcome, Tracker
from tracker.archive.keeper import Keeper
from tracker.archive.messages import ArchiveUnavailableError, Delivery, Erasure
from tracker.commands import Erase
from tracker.config import Config
from tracker.evaluation.helpdesk import fields_of
from tracker.evaluation.tickets import tickets
from tracker.records import Event, Update
from tracker.service.daemon.desk import Desk, Order
from tracker.service.daemon.loop import Turn, run_daemon
from tracker.service.first_run import get_ready
from tracker.web.health import Health
from tracker.web.metrics import Metrics
from tracker.web.site import serve

_TEXTS_PER_SECOND = 25
# The first week rushes by, so that there is soon something to look at.
_RUSHED_TEXTS = 2000
_RUSH_SECONDS = 2
_POLL_SECONDS = 0.2
_MAX_BATCH = 5000


class Playback(NamedTuple):
    seed: int
    speed: float
    duration: float | None  # seconds


class TicketSource:
    def __init__(
        self,
        tracker: Tracker,
        keeper: Keeper,
        desk: Desk,
        metrics: Metrics,
        playback: Playback,
        stop: Flag,
        tell: Callable[[Event], None],
    ) -> None:
        self._keeper, self._random, self._desk, self._metrics = keeper, Random(playback.seed), desk, metrics
        self._tracker, self._playback, self._stop, self._tell = tracker, playback, stop, tell
        self._tickets = tickets(playback.seed, days=None)
        self._started = time.monotonic()
        self._played = 0

    def poll(self) -> Iterable[Turn]:
        self._stop.wait(_POLL_SECONDS)
        for order in self._desk.due():
            with order.refusable():
                order.outcome.set_result(self._carry_out(order))
        elapsed = time.monotonic() - self._started
        if self._playback.duration is not None and elapsed >= self._playback.duration:
            self._stop.set()
        seconds = elapsed * self._playback.speed
        due = int(_TEXTS_PER_SECOND * seconds - _RUSHED_TEXTS * math.expm1(-seconds / _RUSH_SECONDS))
        played = islice(self._tickets, min(due - self._played, _MAX_BATCH))
        texts = [replace(ticket.text, fields=fields_of(ticket.label, self._random)) for ticket in played]
        self._played += len(texts)
        return [Turn(self._tracker, texts, [time.time()] * len(texts))] if texts else []

    def commit(self, turn: Turn, update: Update) -> bool:
        self._publish(Delivery(texts=turn.texts, update=update))
        return True

    def _carry_out(self, order: Order) -> Outcome:
        command, erasure = order.command, None
        outcome = self._tracker.apply(command, order.archived)
        if isinstance(command, Erase):
            keywords = {keyword for each in outcome.erased for keyword in each.keywords}
            erasure = Erasure(command.stream, command.ids, command.authors, keywords)
        self._publish(Delivery(update=outcome, erasure=erasure))
        self._metrics.published(outcome)
        self._metrics.settled(self._tracker)
        return outcome

    def _publish(self, delivery: Delivery) -> None:
        for event in delivery.update.events:
            self._tell(event)
        with suppress(ArchiveUnavailableError):  # which the keeper tells of
            self._keeper.archive().store(delivery)


def run_demo(config: Config, playback: Playback, stop: Flag, tell: Callable[[Event], None]) -> Tracker:
    tracker, metrics = Tracker(config), Metrics(Health())
    with (
        Keeper(config, temporary=True) as keeper,
        serve(
            config.http,
            metrics,
            lambda: [tracker],
            keeper.archive if config.archive.enabled else None,
            (desk := Desk(keeper)).submit,
        ),
    ):
        get_ready(weighing=False)
        metrics.health.state = "active"
        run_daemon(TicketSource(tracker, keeper, desk, metrics, playback, stop, tell), metrics, stop)
    return tracker
