"""The streams of a process's trackers, as other threads see them."""

import time
from bisect import bisect_right
from collections.abc import Callable, Iterable
from operator import attrgetter
from threading import Lock
from typing import NamedTuple

from tracker.api import Tracker
from tracker.records import DEFAULT_STREAM
from tracker.topics.history import Entry, History
from tracker.web.health import Health
from tracker.web.queries import UnknownError
from tracker.web.snapshot import Snapshot

Trackers = Callable[[], Iterable[Tracker]]

_KEPT_SNAPSHOTS = 4
_CHEAP_SECONDS = 0.02
_REUSE_FACTOR = 20


class _Kept(NamedTuple):
    snapshot: Snapshot
    source: History  # another one after a restore
    good_until: float


class Streams:
    def __init__(self, trackers: Trackers, health: Health) -> None:
        self.trackers = trackers
        self.health = health
        self._kept: dict[str, _Kept] = {}
        self._taking = Lock()

    def owners(self) -> dict[str, Tracker]:
        return {name: tracker for tracker in list(self.trackers()) for name in list(tracker.streams)}

    def find(self, name: str | None) -> tuple[str, Tracker]:
        for tracker in list(self.trackers()):
            if (wanted := DEFAULT_STREAM if name is None else name) in tracker.streams:
                return wanted, tracker
        owners = self.owners()
        if not owners:
            raise UnknownError("This process has no stream: no text has come yet, or it is a standby.")
        if name is not None:
            raise UnknownError("This process has no such stream. /api/streams lists those it has.")
        if len(owners) > 1:
            raise UnknownError("There are several streams: choose one with `stream`. /api/streams lists them.")
        return owners.popitem()

    def events(self, name: str | None) -> tuple[str, list[Entry], int]:
        """A stream's name and events, and how many of them are committed.

        This needs no lock: the engine only appends to the list, or replaces it.
        """
        name, tracker = self.find(name)
        entries, committed = tracker.streams[name].history.entries, self.health.committed
        if committed is None:
            return name, entries, len(entries)
        return name, entries, bisect_right(entries, committed.get(name, 0), key=attrgetter("position"))

    def snapshot(self, name: str | None, with_topics: Iterable[int] = ()) -> Snapshot:
        """A costly snapshot serves all clients for a while, unless it lacks a topic that may have emerged since."""
        name, tracker = self.find(name)
        with self._taking:
            stream, kept = tracker.streams[name], self._kept.pop(name, None)
            if kept and kept.source is stream.history:
                no_news = kept.snapshot.last_number == stream.history.last_number
                unchanged = no_news and kept.snapshot.status.position == stream.position
                will_do = no_news or all(topic in kept.snapshot.topics for topic in with_topics)
                if unchanged or (will_do and time.monotonic() < kept.good_until):
                    self._kept[name] = kept
                    return kept.snapshot
            started = time.thread_time()
            snapshot = Snapshot(tracker, name)
            cost = time.thread_time() - started
            good_until = time.monotonic() + max(cost - _CHEAP_SECONDS, 0) * _REUSE_FACTOR
            self._kept[name] = _Kept(snapshot, stream.history, good_until)
            if len(self._kept) > _KEPT_SNAPSHOTS:
                del self._kept[next(iter(self._kept))]
            return snapshot
