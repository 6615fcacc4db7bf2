"""The daemon's loop: take a batch, feed it to its model, commit what came of it."""

from collections.abc import Callable, Iterable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import time
from typing import NamedTuple, Protocol

import numpy as np

from tracker.api import Tracker
from tracker.errors import RecordError
from tracker.records import Text, Update
from tracker.web.metrics import Metrics


class Turn(NamedTuple):
    """One batch of texts for one model."""

    tracker: Tracker
    texts: list[Text]
    arrivals: Sequence[float]  # when each record came, in epoch seconds; the rejected ones too
    rejected: Sized = ()  # the records that are set aside
    refuse: Callable[[int, RecordError], None] | None = None  # adds to those a text whose stream has no place
    meanwhile: Callable[[], None] | None = None  # work for the loop, while another thread feeds the model


class Source(Protocol):
    """Where texts come from and results go: Kafka, or the demo's feed."""

    def poll(self) -> Iterable[Turn]:
        """Wait a moment at most. Each batch is committed before the next is taken."""

    def commit(self, turn: Turn, update: Update) -> bool:
        """False if the update may not have been published. The source then replaces the batch's tracker."""


def run_daemon(source: Source, metrics: Metrics, stop: Event) -> None:
    while not stop.is_set():
        metrics.health.beat()
        for turn in source.poll():
            update = _feed(turn)
            if source.commit(turn, update):
                metrics.published(update)
                metrics.settled(turn.tracker)
                metrics.committed(len(turn.arrivals), len(turn.rejected), time() - np.asarray(turn.arrivals))


def _feed(turn: Turn) -> Update:
    if not turn.meanwhile:
        return turn.tracker.feed_decoded(turn.texts, turn.refuse)
    with ThreadPoolExecutor(1, "feed") as thread:
        feeding = thread.submit(turn.tracker.feed_decoded, turn.texts, turn.refuse)
        turn.meanwhile()
        return feeding.result()
