"""The Prometheus metrics that loops count. They are open to all, so no label holds a word of a text."""

from collections import Counter as Tally
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import attrgetter, or_
from typing import TYPE_CHECKING, get_args
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from tracker.records import ALARM_KINDS, EVENT_KINDS, Severity, Status, Update
from tracker.web.health import Health, State

if TYPE_CHECKING:
    from tracker.api import Tracker

_LATENCY_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600)
_DISTANCE_BOUNDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99, 1)


class BatchHistogram:
    """A histogram that takes a whole batch at once. The library's own costs microseconds a value."""

    def __init__(self, name: str, description: str, bounds: Sequence[float]) -> None:
        self._name, self._description = name, description
        self._bounds = np.array([*bounds, np.inf])
        # One tuple, so that a scrape sees counts and sum of the same moment.
        self._totals = np.zeros(len(self._bounds), np.int64), 0.0

    def observe(self, values: ArrayLike) -> None:
        batch = np.maximum(np.atleast_1d(values), 0.0)
        batch = batch[np.isfinite(batch)]
        counts, total = self._totals
        self._totals = (
            counts + np.bincount(self._bounds.searchsorted(batch), minlength=len(counts)),
            total + batch.sum(),
        )

    def family(self) -> Metric:
        counts, total = self._totals
        buckets = list(zip(map(floatToGoString, self._bounds), counts.cumsum().tolist(), strict=True))
        return HistogramMetricFamily(self._name, self._description, buckets, total)


class WorkerMetrics(Collector):
    """What every read-process-write loop counts. Metrics of one kind of worker can join `registry`."""

    def __init__(self, health: Health) -> None:
        self.health = health
        self.records = 0
        self.dead_letters = 0
        self.latency = BatchHistogram(
            "tracker_latency_seconds", "From a record's time in Kafka to the commit of its output.", _LATENCY_BOUNDS
        )
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(namespace="tracker", registry=self.registry)

    def committed(self, records: int, dead_letters: int = 0, latencies: ArrayLike = ()) -> None:
        """`records` includes the dead letters. `latencies` are seconds, one for each record."""
        self.records += records
        self.dead_letters += dead_letters
        self.latency.observe(latencies)

    def collect(self) -> Iterator[Metric]:
        states = GaugeMetricFamily("tracker_state", "1 for the state that this process is in.", labels=["state"])
        for state in get_args(State):
            states.add_metric([state], state == self.health.state)
        yield states
        yield GaugeMetricFamily("tracker_consumer_lag", "Records that wait in the input.", self.health.lag or 0)
        yield CounterMetricFamily("tracker_records", "Records read and committed.", self.records)
        yield CounterMetricFamily("tracker_dead_letters", "Records set aside as unusable.", self.dead_letters)
        yield self.latency.family()


class Metrics(WorkerMetrics):
    """The daemon's counters. Every series starts at 0, so that alerts see its first step."""

    def __init__(self, health: Health) -> None:
        self._settled: WeakKeyDictionary[Tracker, dict[str, tuple[int, int]]] = WeakKeyDictionary()
        self._texts = dict.fromkeys(get_args(Status), 0)
        self._events = {
            (kind, severity): 0
            for kind in EVENT_KINDS
            for severity in (get_args(Severity) if kind in ALARM_KINDS else ["none"])
        }
        self._distance = BatchHistogram(
            "tracker_distance", "Reconstruction distance of matched and emerging texts.", _DISTANCE_BOUNDS
        )
        super().__init__(health)

    def settled(self, tracker: "Tracker") -> None:
        """Note that all which the tracker has read is committed: after a commit, and after a restore."""
        self._settled[tracker] = {
            name: (stream.position, stream.history.last_number) for name, stream in tracker.streams.items()
        }
        # A stream that was dropped leaves nothing behind. One whose model was replaced has its newest model's place.
        streams = reduce(or_, self._settled.values()).items()
        self.health.settle({name: at for name, (at, _) in streams}, {name: number for name, (_, number) in streams})

    def published(self, update: Update) -> None:
        for status, count in Tally(map(attrgetter("status"), update.assignments)).items():
            self._texts[status] += count
        for event in update.events:
            key = event.kind, event.data.severity or "none"
            self._events[key] = self._events.get(key, 0) + 1
        self._distance.observe([each.distance for each in update.assignments if each.status in ("matched", "emerging")])

    def collect(self) -> Iterator[Metric]:
        yield from super().collect()
        texts = CounterMetricFamily("tracker_texts", "Assignments published, by status.", labels=["status"])
        for status, count in self._texts.items():
            texts.add_metric([status], count)
        events = CounterMetricFamily("tracker_events", "Topic events published.", labels=["type", "severity"])
        for labels, count in list(self._events.items()):
            events.add_metric(labels, count)
        yield from (texts, events, self._distance.family())
