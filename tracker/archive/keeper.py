"""The daemon's archive: where it lies, opening it when it can be opened, and keeping it within its bounds."""

import logging
import os
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread
from typing import Self
from urllib.parse import quote

from tracker.archive.messages import ArchiveUnavailableError
from tracker.archive.store import Archive
from tracker.config import Config
from tracker.errors import UserError
from tracker.files.results import ARCHIVE

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2.0
_PRUNE_SECONDS = 10.0
_TIDY_SECONDS = 86_400.0
_UNTIDY_SHARE = 0.2  # of the size. Deleting adds to SQLite's index until it is rewritten


class Keeper:
    """Making or entering one neither waits nor fails, whatever state the database is in."""

    def __init__(self, config: Config, name: str | None = None, temporary: bool = False) -> None:
        """`name` is that of the default file. A `temporary` archive goes at the end, and ignores `archive.url`."""
        self._config, self._name, self._is_temporary = config, name or config.kafka.group_id, temporary
        self._folders = ExitStack()
        self._archive: Archive | None = None
        self._opening, self._tried_at = Lock(), -_RETRY_SECONDS
        self._closing = Event()
        self._thread = Thread(target=self._keep, name="archive-upkeep", daemon=True)
        self.failure: str | None = None

    def __enter__(self) -> Self:
        if self._config.archive.enabled:
            self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(2)
        if self._archive and not self._thread.is_alive():
            self._archive.close()
        self._folders.close()

    def archive(self) -> Archive:
        """It may wait for the database, so the daemon's loop must not call it."""
        if not self._config.archive.enabled:
            raise ArchiveUnavailableError("This tracker keeps no texts: archive.enabled is false.")
        with self._opening:
            if not self._archive and time.monotonic() - self._tried_at >= _RETRY_SECONDS:
                try:
                    self._archive = Archive(self._where(), self._config.text)
                    self._note(None)
                except UserError as error:
                    self._note(str(error))
                self._tried_at = time.monotonic()
            if not self._archive:
                raise ArchiveUnavailableError(self.failure)
            return self._archive

    def _where(self) -> Path | str:
        if self._is_temporary:
            try:
                return Path(self._folders.enter_context(TemporaryDirectory(prefix="tracker-")), ARCHIVE)
            except OSError as error:
                raise ArchiveUnavailableError(f"The archive has no place: {error.strerror}") from None
        if self._config.archive.url:
            return self._config.archive.url.reveal()
        if of_service := os.environ.get("STATE_DIRECTORY", "").partition(":")[0]:
            folder = Path(of_service)
        else:
            try:
                folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "topic-tracker"
            except RuntimeError:
                raise ArchiveUnavailableError(
                    "The archive has no place, as the user has no home. Set archive.url."
                ) from None
        return folder / f"{quote(self._name, safe='')[:200]}.sqlite"

    def _note(self, failure: str | None) -> None:
        if failure and failure != self.failure:
            log.warning("%s. Tracking goes on without it", failure.rstrip("."))
        elif self.failure and not failure:
            log.info("The archive can be used again")
        self.failure = failure

    def _keep(self) -> None:
        bounds = self._config.archive
        max_bytes, max_age = bounds.max_megabytes * 10**6, bounds.max_age.seconds
        freed, tidied_at = 0, time.monotonic() - _TIDY_SECONDS
        while not self._closing.is_set():
            try:
                archive = self.archive()
                while not self._closing.is_set():
                    freed += (more := archive.prune(max_age, max_bytes))
                    is_due = not more and time.monotonic() - tidied_at >= min(_TIDY_SECONDS, max_age)
                    if freed and (is_due or freed >= _UNTIDY_SHARE * max_bytes):
                        archive.tidy()
                        freed, tidied_at = 0, time.monotonic()
                    if not more:
                        break
                    self._closing.wait(0.02)  # or a writer that waits for SQLite's lock would never get it
                self._note(None)
            except ArchiveUnavailableError as error:
                self._note(str(error))
            self._closing.wait(_PRUNE_SECONDS)
