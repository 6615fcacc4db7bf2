"""Keeps the archive up to date from what has been committed to Kafka. Rebuilding it is the same work from the start.

A round reads on from the marks that the archive holds: erasures, then the input, then events, then assignments. Each
step moves its marks in the database's own transaction, and only if no other daemon has moved them. So each text is
stored once, wherever a crash falls. The loop hands over nothing but how far it is, and never waits for this thread.
"""

import logging
import time
from contextlib import closing
from threading import Condition, Event, Thread
from typing import Self

from kafka.errors import KafkaError
from prometheus_client import CollectorRegistry, Gauge

from tracker.archive.keeper import Keeper
from tracker.config import Config
from tracker.errors import UserError
from tracker.kafka.failures import briefly
from tracker.service.daemon.deliveries import Loop, Reader

log = logging.getLogger(__name__)

_ROUND_SECONDS, _RETRY_SECONDS = 0.5, 2.0


class _InterruptedError(Exception):
    """The daemon stops, or another has stored the same."""


class Archivist:
    def __init__(self, config: Config, keeper: Keeper, loop: Loop, registry: CollectorRegistry) -> None:
        self._config, self._keeper, self._loop = config, keeper, loop
        self._closing, self._wanted, self._rounds = Event(), Event(), Condition()
        self._current_as_of = 0.0  # when the last whole round began
        self._failure: str | None = None
        self._thread = Thread(target=self._run, name="archivist", daemon=True)
        if config.archive.enabled:
            started = time.monotonic()
            age = Gauge(
                "tracker_archive_age_seconds", "Since the archive had all that was committed.", registry=registry
            )
            age.set_function(lambda: time.monotonic() - (self._current_as_of or started) if self._has_work else 0)

    def __enter__(self) -> Self:
        if self._config.archive.enabled:
            self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closing.set()
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join(2)

    def wait_until_current(self, seconds: float) -> bool:
        """Whether the archive has all that was committed before this call."""
        asked_at = time.monotonic()
        self._wanted.set()
        with self._rounds:
            return not self._thread.is_alive() or self._rounds.wait_for(lambda: self._current_as_of > asked_at, seconds)

    @property
    def _has_work(self) -> bool:
        """A standby keeps a file of its own up to date, but leaves a server's database to the active daemon."""
        return bool(self._loop.settled()) or not self._config.archive.url.reveal().startswith("postgres")

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._pause(0)
                with closing(Reader(self._config, self._loop, self._pause)) as reader:
                    self._follow(reader)
            except _InterruptedError:
                continue
            except (KafkaError, UserError) as error:
                self._note(briefly(error) if isinstance(error, KafkaError) else str(error))
            except Exception:
                log.exception("The archive's thread failed, and starts again")
            self._closing.wait(_RETRY_SECONDS)

    def _follow(self, reader: Reader) -> None:
        while not self._closing.is_set():
            self._wanted.clear()
            began = time.monotonic()
            if self._has_work and self._catch_up(reader):
                self._note(None)
                with self._rounds:
                    self._current_as_of = began
                    self._rounds.notify_all()
            self._wanted.wait(_ROUND_SECONDS)

    def _catch_up(self, reader: Reader) -> bool:
        """False if another daemon came first."""
        archive = self._keeper.archive()
        marks = archive.marks()
        for delivery in reader.deliveries(marks):
            if not archive.store(delivery, marks):
                return False
            marks |= delivery.marks
            self._pause(0)
        return True

    def _pause(self, seconds: float) -> None:
        """Also until the loop has nothing to do, since both threads share one interpreter."""
        self._closing.wait(seconds)
        while not self._closing.is_set():
            if self._loop.is_idle.wait(_ROUND_SECONDS):
                return
        raise _InterruptedError

    def _note(self, failure: str | None) -> None:
        if failure and failure not in (self._failure, self._keeper.failure):
            log.warning("The archive can't be brought up to date: %s. It will catch up", failure.rstrip("."))
        self._failure = failure
