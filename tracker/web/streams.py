"""The streams of a process's trackers, as other threads see them."""

import time
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from threading import Lock, Thread
from typing import NamedTuple
from weakref import WeakValueDictionary

from tracker.api import Tracker
from tracker.compiled.progress import is_compiling
from tracker.errors import UnknownError, UserError
from tracker.records import DEFAULT_STREAM, StreamStatus
from tracker.topics.reporting.history import Entry, History
from tracker.topics.stream import Stream
from tracker.web.answers import ProcessStatus
from tracker.web.health import Health
from tracker.web.snapshot import Snapshot, version_of

Trackers = Callable[[], Iterable[Tracker]]

_NO_SUCH_STREAM = "This process has no such stream. /api/streams lists those it has."
_KEPT_SNAPSHOTS = 4
# A snapshot that costs more CPU time than this goes on serving, for so many times the excess.
_CHEAP_SECONDS, _REUSE_FACTOR = 0.02, 10
# Then it serves for so much longer while the next is taken, so that a client that keeps asking never waits for one.
_RENEWAL_SECONDS = 3.0


class _Kept(NamedTuple):
    snapshot: Snapshot
    source: History  # another one after a restore
    good_until: float  # for requests that came before then, however long they have waited

    def serves(self, stream: Stream, asked_at: float, topics: Sequence[int], themes: Sequence[int]) -> bool:
        if self.source is not stream.history:
            return False
        has_news = self.snapshot.last_number != stream.history.last_number
        if self.snapshot.status.position == stream.position:
            return not has_news  # of a command
        may_have_emerged = has_news and _missing(self.snapshot, topics, themes)
        is_costly = self.good_until > self.snapshot.taken_at
        return asked_at < self.good_until + is_costly * _RENEWAL_SECONDS and not may_have_emerged

    def is_due(self, stream: Stream, asked_at: float) -> bool:
        return asked_at > self.good_until and self.snapshot.status.position != stream.position


class Streams:
    def __init__(self, trackers: Trackers, health: Health, has_archive: bool = False) -> None:
        self._trackers, self._has_archive = trackers, has_archive
        self.health = health
        self._kept: dict[str, _Kept] = {}
        self._keeping = Lock()
        self._taking: WeakValueDictionary[str, Lock] = WeakValueDictionary()  # while a request holds or awaits it

    def _owners(self) -> dict[str, Tracker]:
        return {name: tracker for tracker in list(self._trackers()) for name in list(tracker.streams)}

    def status(self, stall_after: float) -> ProcessStatus:
        """It takes no lock, so the page can tell of a loop that hangs with the lock."""
        health = self.health
        streams = {name: stream for tracker in list(self._trackers()) for name, stream in tracker.streams.items()}
        return ProcessStatus(
            state=health.state if health.is_live(stall_after) else "stalled",
            lag=health.lag,
            streams={name: stream.position for name, stream in streams.items()},
            versions={name: version_of(stream) for name, stream in streams.items()},
            idle_seconds=health.idle_seconds(),
            compiling=is_compiling(),
            archive=self._has_archive,
            meanings=any(tracker.config.text.sentence_model for tracker in list(self._trackers())),
        )

    def statuses(self) -> list[StreamStatus]:
        statuses = []
        for tracker in list(self._trackers()):
            with tracker.lock.looking():
                statuses += [stream.status() for stream in tracker.streams.values()]
        return statuses

    def find(self, name: str | None) -> tuple[str, Tracker]:
        for tracker in list(self._trackers()):
            if (wanted := DEFAULT_STREAM if name is None else name) in tracker.streams:
                return wanted, tracker
        owners = self._owners()
        if not owners:
            raise UnknownError("This process has no stream: no text has come yet, or it is a standby.")
        if name is not None:
            raise UnknownError(_NO_SUCH_STREAM)
        if len(owners) > 1:
            raise UserError("There are several streams: choose one with `stream`. /api/streams lists them.")
        return owners.popitem()

    def events(self, name: str | None) -> tuple[str, list[Entry], int]:
        """A stream's name and events, and how many of them are committed.

        This needs no lock: the engine only appends to the list, or replaces it.
        """
        name, tracker = self.find(name)
        entries, committed = _stream(tracker, name).history.entries, self.health.committed
        if committed is None:
            return name, entries, len(entries)
        return name, entries, bisect_right(entries, committed.get(name, 0), key=attrgetter("number"))

    def snapshot(
        self, name: str | None, asked_at: float, topics: Sequence[int] = (), themes: Sequence[int] = ()
    ) -> Snapshot:
        """A snapshot that has these topics and themes. All requests that wait for one share it."""
        name, tracker = self.find(name)
        with self._keeping:
            taking = self._taking.setdefault(name, Lock())
        kept, stream = self._kept.get(name), _stream(tracker, name)
        if not kept or not kept.serves(stream, asked_at, topics, themes):
            with taking:
                kept = self._kept.get(name)
                if not kept or not kept.serves(stream, asked_at, topics, themes):
                    kept = self._renew(tracker, stream)
        elif kept.is_due(stream, asked_at) and taking.acquire(blocking=False):
            Thread(target=self._renew_ahead, args=(tracker, stream, kept, taking), name="renewal", daemon=True).start()
        if missing := _missing(kept.snapshot, topics, themes):
            raise UnknownError(f"This stream has no {missing[0]}, or has forgotten it.")
        return kept.snapshot

    def _renew_ahead(self, tracker: Tracker, stream: Stream, earlier: _Kept, taking: Lock) -> None:
        try:
            self._renew(tracker, stream, with_overview=earlier.snapshot.has_overview)
        finally:
            taking.release()

    def _renew(self, tracker: Tracker, stream: Stream, with_overview: bool = False) -> _Kept:
        source, started = stream.history, time.thread_time()
        snapshot = Snapshot(tracker, stream)
        if with_overview:
            _ = snapshot.gzipped_overview
        excess = max(time.thread_time() - started - _CHEAP_SECONDS, 0)
        kept = _Kept(snapshot, source, snapshot.taken_at + excess * _REUSE_FACTOR)
        with self._keeping:
            others = [each for each in self._kept.items() if each[0] != stream.name]
            self._kept = dict([*others, (stream.name, kept)][-_KEPT_SNAPSHOTS:])
        return kept


def _missing(snapshot: Snapshot, topics: Sequence[int], themes: Sequence[int]) -> list[str]:
    missing = [f"topic {topic}" for topic in topics if topic not in snapshot.topics]
    return missing + [f"theme {theme}" for theme in themes if theme not in snapshot.themes]


def _stream(tracker: Tracker, name: str) -> Stream:
    """It may have been dropped since it was found."""
    if (stream := tracker.streams.get(name)) is None:
        raise UnknownError(_NO_SUCH_STREAM)
    return stream
