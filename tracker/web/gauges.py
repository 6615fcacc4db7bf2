"""The metrics that are read from the models at each scrape. Only what is biggest gets series."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from tracker.api import Tracker
from tracker.records import StreamStatus, Theme
from tracker.topics.reporting.history import History
from tracker.web.counting import biggest_topics
from tracker.web.streams import Trackers

MAX_STREAMS = 20
MAX_TOPICS = 10  # and as many themes
RECENT_TEXTS = 1000
_LOCK_SECONDS = 3

_SIZES = {
    "live_topics": "Topics that are live.",
    "live_themes": "Themes that have a live topic.",
    "window_size": "Texts in the sliding window.",
    "emerging_size": "Texts in the emerging set.",
    "vocabulary_size": "Words in the vocabulary.",
    "starting_texts_needed": "Texts that the starting set still needs.",
}


class _Contents(NamedTuple):
    history: History
    themes: list[Theme]


class ModelGauges(Collector):
    def __init__(self, trackers: Trackers) -> None:
        self._trackers = trackers

    def collect(self) -> Iterator[Metric]:
        streams: list[tuple[StreamStatus, _Contents | None]] = []
        for tracker in list(self._trackers()):
            streams += _read(tracker)
        streams.sort(key=lambda stream: -stream[0].position)
        biggest, rest = streams[:MAX_STREAMS], streams[MAX_STREAMS:]
        yield GaugeMetricFamily("tracker_streams", "Streams that this process has.", len(streams))

        for name, description in _SIZES.items():
            sizes = GaugeMetricFamily(f"tracker_{name}", description, labels=["stream"])
            for status, _ in biggest:
                sizes.add_metric([status.stream], getattr(status, name))
            if rest:
                sizes.add_metric([""], sum(getattr(status, name) for status, _ in rest))
            yield sizes

        times = GaugeMetricFamily("tracker_stream_time_seconds", "The stream's own clock.", labels=["stream"])
        thresholds = GaugeMetricFamily("tracker_threshold", "Q0.75, T_E and T_Delta.", labels=["stream", "kind"])
        shares = [
            GaugeMetricFamily(
                f"tracker_{level}_share",
                f"Top {level}s' share of the last {RECENT_TEXTS} texts.",
                labels=["stream", level],
            )
            for level in ("topic", "theme")
        ]
        for status, contents in biggest:
            if status.time:
                times.add_metric([status.stream], status.time.timestamp())
            for kind in ("distance", "emergence", "separation"):
                thresholds.add_metric([status.stream, kind], getattr(status, f"{kind}_threshold"))
            for family, recent in (
                zip(shares, _recent_shares(contents, status.position), strict=True) if contents else ()
            ):
                for key, share in nlargest(MAX_TOPICS, recent.items(), key=itemgetter(1)):
                    family.add_metric([status.stream, str(key)], share)
        yield from (times, thresholds, *shares)


def _read(tracker: Tracker) -> list[tuple[StreamStatus, _Contents | None]]:
    # A loop that hangs with the lock must not take the other metrics with it.
    with suppress(TimeoutError), tracker.lock.looking(_LOCK_SECONDS):
        streams = sorted(tracker.streams.values(), key=lambda stream: -stream.position)
        return [
            (each.status(), _Contents(each.history.copy(), each.themes()) if rank < MAX_STREAMS else None)
            for rank, each in enumerate(streams)
        ]
    return []


def _recent_shares(contents: _Contents, end: int) -> tuple[dict[int, float], dict[int, float]]:
    """Of the topics and of the themes that have recent texts."""
    recent = min(end, RECENT_TEXTS)
    sizes = biggest_topics(contents.history.topic_tallies(), end - recent, end)
    topics = {topic: size / recent for topic, size in sizes.items()}
    themes = {theme.id: sum(topics.get(topic, 0) for topic in theme.topics) for theme in contents.themes}
    return topics, {theme: share for theme, share in themes.items() if share}
