"""A replay's folder with its tracker: the result files, the archive and the checkpoint, kept in step.

The files and the archive are written first. The checkpoint notes how far each had got, so what a crash left after that
can go.
"""

from collections.abc import Sequence
from threading import RLock
from typing import TYPE_CHECKING, Self

import msgspec
from msgspec import Struct

from tracker.api import Tracker
from tracker.archive.messages import ArchiveUnavailableError, Bookmark, Delivery, Erasure, Filter
from tracker.config import Config
from tracker.files.order.ordered import Sorting
from tracker.files.reader import Rejection
from tracker.files.results import ASSIGNMENTS, Results
from tracker.records import Assignment, Text, Update

if TYPE_CHECKING:
    from tracker.archive.scribe import Scribe
    from tracker.archive.store import Archive


class Place(Struct):
    """Where a checkpoint stands."""

    records: int = 0  # read in all runs
    sizes: dict[str, int] = {}  # of the output files
    unfinished: str | None = None  # the fingerprint of a file that was not read to its end
    records_before: int = 0  # that file
    sorting: Sorting | None = None  # of that file
    archived: Bookmark = {}
    title: str = "Topic report"


class Folder:
    """An archive that is there follows the topics even where no more texts are to be kept."""

    def __init__(self, results: Results, tracker: Tracker, place: Place, keeps_texts: bool) -> None:
        self.results, self.tracker, self.place, self._keeps_texts = results, tracker, place, keeps_texts
        self._scribe: Scribe | None = None
        self._is_open = False
        self.lock = RLock()  # held while the tracker is ahead of the files, as commands come from other threads

    @classmethod
    def resumed(cls, results: Results, config: Config | None, keeps_texts: bool) -> Self:
        """Without `config`, under the settings that it had."""
        checkpoint = results.earlier()
        tracker = Tracker.from_checkpoint(checkpoint, config or Config())
        if config:
            tracker.reconfigure(config)
        place = msgspec.convert(checkpoint.extras, Place)
        results.keep(place.sizes)
        return cls(results, tracker, place, keeps_texts)

    def close(self) -> None:
        if self._scribe:
            self._scribe.close()

    def open(self) -> None:
        """Nothing in the folder changes before this."""
        if self._is_open:
            return
        self.results.sync()  # which opens the files
        if self._keeps_texts or self.results.archive.exists():
            from tracker.archive.scribe import Scribe
            from tracker.archive.store import Archive

            try:
                self._scribe = Scribe(archive := Archive(self.results.archive, self.tracker.config.text))
            except ArchiveUnavailableError as error:
                raise ArchiveUnavailableError(f"{error}\nTo go on without its texts, move it away.") from None
            if not self.place.archived or archive.bookmark() != self.place.archived:
                self._realign(archive)
        self._is_open = True

    @property
    def archive(self) -> "Archive | None":
        return self._scribe.archive if self._scribe else None

    def served_archive(self) -> "Archive":
        if not self.archive:
            raise ArchiveUnavailableError("This replay has read no text yet.")
        return self.archive

    def write(
        self,
        update: Update,
        texts: Sequence[Text] = (),
        rejections: Sequence[Rejection] = (),
        erasure: Erasure | None = None,
    ) -> None:
        self.open()
        self.results.write(update, rejections)
        if self._scribe:
            kept, streams = list(texts) if self._keeps_texts else [], self.tracker.streams
            positions = {name: streams[name].position for name in {text.stream for text in kept} if name in streams}
            if not self._keeps_texts:  # or an earlier text with the same id would get a later one's topic
                unkept = {text.id for text in texts}
                update = Update(update.events, [each for each in update.assignments if each.id not in unkept])
            self._scribe.write(Delivery(texts=kept, update=update, positions=positions, erasure=erasure))

    def save(self) -> None:
        self.open()
        if self._scribe:
            self._scribe.write(Delivery(topics=self.tracker.topics(), themes=self.tracker.themes()))
            self._scribe.flush()
            self._scribe.archive.sync()
            self.place.archived = self._scribe.archive.bookmark()
        self.place.sizes = self.results.sync()
        self.save_checkpoint()

    def save_checkpoint(self) -> None:
        self.tracker.checkpoint(msgspec.to_builtins(self.place)).save(self.results.checkpoint)

    def write_report(self) -> None:
        from tracker.web.page import write_report

        with self.lock:
            write_report(self.tracker, self.results.report, self.place.title, self.archive)

    def _realign(self, archive: "Archive") -> None:
        """With the checkpoint, where the archive is new, or ahead after a crash."""
        from tracker.archive.from_results import records_in, store_events

        archive.rewind(self.place.archived)
        store_events(archive, self.results.folder)
        # Only the texts in the window can have been assigned again since.
        in_window = set()
        for name in archive.bookmark().keys() & self.tracker.streams.keys():
            status = self.tracker.streams[name].status()
            latest = Filter(stream=name, after_position=max(status.position - status.window_size, 0))
            in_window |= {(name, text.id) for text in archive.all_texts(latest)}
        for assignments in records_in(self.results.folder / ASSIGNMENTS, Assignment) if in_window else ():
            if theirs := [each for each in assignments if (each.stream, each.id) in in_window]:
                archive.store(Delivery(update=Update([], theirs)))
