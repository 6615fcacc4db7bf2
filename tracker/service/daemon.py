"""The daemon's loop: take a batch, feed it to its model, commit what came of it."""

from collections.abc import Iterable, Sequence
from threading import Event
from time import time
from typing import NamedTuple, Protocol

import numpy as np

from tracker.api import Tracker
from tracker.records import Text, Update
from tracker.web.metrics import Metrics


class Batch(NamedTuple):
    tracker: Tracker
    texts: list[Text]
    arrivals: Sequence[float]  # when each record came, in epoch seconds; the rejected ones too
    rejected: int = 0


class Source(Protocol):
    """Where texts come from and results go: Kafka, or the demo's feed."""

    def poll(self) -> Iterable[Batch]:
        """Wait a moment at most. Each batch is committed before the next is taken."""

    def commit(self, batch: Batch, update: Update) -> bool:
        """False if the update may not have been published. The source then replaces the batch's tracker."""


def run_daemon(source: Source, metrics: Metrics, stop: Event) -> None:
    while not stop.is_set():
        metrics.health.beat()
        for batch in source.poll():
            update = batch.tracker.feed_decoded(batch.texts)
            if source.commit(batch, update):
                metrics.published(update)
                metrics.settled(batch.tracker)
                metrics.committed(len(batch.arrivals), batch.rejected, time() - np.asarray(batch.arrivals))
