"""The engine over a file.

Outputs are written before the checkpoint that counts them, and a signal waits for the batch at hand. So a run that was
stopped, or killed, can be resumed to give what the unbroken run gives.
"""

import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from tracker.api import Tracker
from tracker.commands import Command, Receipt
from tracker.config import Config
from tracker.errors import RecordError, UserError
from tracker.files.fields import whole
from tracker.files.order.ordered import Ordered
from tracker.files.reader import Batch, Reader, Rejection
from tracker.files.results import Results
from tracker.records import Update
from tracker.service.changes import change_folder
from tracker.service.folder import Folder, Place

CHECKPOINT_SECONDS = 60


@dataclass
class Tally:
    """What this run has done."""

    texts: int = 0
    skipped: int = 0  # records that an earlier, unfinished run had read
    rejected: int = 0
    first_rejections: list[Rejection] = field(default_factory=list)
    events: Counter[str] = field(default_factory=Counter)
    alarms: int = 0
    interrupted: bool = False
    unseen_fields: list[str] = field(default_factory=list)  # of `input.keep`


Observer = Callable[[Update, Batch], None]


class Replay:
    def __init__(self, reader: Reader, results: Results, config: Config, resume: bool) -> None:
        self._reader, self._signals, self.tally = reader, _Signals(), Tally(unseen_fields=list(config.input.keep))
        keeps_texts = config.archive.enabled
        if resume:
            self.folder = Folder.resumed(results, config, keeps_texts)
        else:
            self.folder = Folder(results, Tracker(config), Place(), keeps_texts)
        self.tracker = self.folder.tracker
        self._place = place = self.folder.place
        if not reader.fingerprint or reader.fingerprint != place.unfinished:
            if place.unfinished:
                reader.tell(f"The earlier run stopped within other input, so {reader.name} is read from its start.")
            place.unfinished, place.records_before, place.sorting = reader.fingerprint, place.records, None
        if keeps_texts and place.records and not results.archive.exists():
            reader.tell("The earlier run kept no texts, so the archive begins with this one's.")
        place.title = whole(Path(reader.name).name)
        self.ordered = Ordered(reader, place.sorting)
        self.tally.skipped = place.records - place.records_before

    def run(self, observe: Observer) -> None:
        """Ends with a checkpoint, also when it is interrupted or the file turns out damaged."""
        with self._signals.installed():
            try:
                self._read(observe)
            except KeyboardInterrupt:
                self.tally.interrupted = True
            except UserError as error:
                if not self.tally.texts:
                    raise
                self._save()
                raise UserError(
                    f"{error}\nThe results of the {self.tally.texts:,} texts before that are kept. "
                    "Mend the cause, then go on with --resume or start again with --overwrite."
                ) from None
            else:
                with self.folder.lock:
                    self._publish(self.tracker.finish(), Batch([], [], [], []), observe)
                    self._place.unfinished = None
            self._save()

    def submit(self, command: Command) -> Receipt:
        """From another thread. It is carried out between two batches, and saved."""
        with self.folder.lock:
            if self.tally.texts:
                self._place.sorting = self.ordered.sorting
            return change_folder(self.folder, command)

    def _read(self, observe: Observer) -> None:
        batches = self.ordered.batches(self._place.records_before + 1, self._place.records)
        saved = time.monotonic()
        while batch := self._signals.wait_for(lambda: next(batches, None)):
            with self.folder.lock:
                self._publish(*self._feed(batch), observe)
            if self.tally.texts and time.monotonic() - saved > CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()

    def _feed(self, batch: Batch) -> tuple[Update, Batch]:
        """Rejects the texts of streams that have no place."""
        refused: dict[int, RecordError] = {}
        update = self.tracker.feed_decoded(batch.texts, refused.__setitem__)
        if not refused:
            return update, batch
        rejections = batch.rejections + [
            self._reader.rejection(
                batch.numbers[row], batch.lines[row], error, msgspec.json.encode(batch.texts[row]).decode()
            )
            for row, error in refused.items()
        ]
        texts = [text for row, text in enumerate(batch.texts) if row not in refused]
        return update, Batch(texts, sorted(rejections, key=lambda each: each.record), [], [])

    def _publish(self, update: Update, batch: Batch, observe: Observer) -> None:
        self.folder.write(update, batch.texts, batch.rejections)
        self._place.records += len(batch.texts) + len(batch.rejections)
        tally = self.tally
        tally.texts += len(batch.texts)
        tally.rejected += len(batch.rejections)
        tally.first_rejections += batch.rejections[: 3 - len(tally.first_rejections)]
        tally.events.update(event.kind for event in update.events)
        tally.alarms += sum(event.is_alarm for event in update.events)
        tally.unseen_fields = [
            name for name in tally.unseen_fields if not any(name in (text.fields or ()) for text in batch.texts)
        ]
        observe(update, batch)

    def _save(self) -> None:
        with self.folder.lock:
            self._place.sorting = self.ordered.sorting
            self.folder.save()


class _Signals:
    """Ctrl-C and SIGTERM interrupt only the wait for input. At other times they are held until then."""

    def __init__(self) -> None:
        self._waiting = self._received = False

    @contextmanager
    def installed(self) -> Iterator[None]:
        earlier = {number: signal.signal(number, self._receive) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def wait_for(self, read: Callable[[], Batch | None]) -> Batch | None:
        try:
            self._waiting = True
            if self._received:
                raise KeyboardInterrupt
            return read()
        finally:
            self._waiting = False

    def _receive(self, *_: object) -> None:
        self._received = True
        if self._waiting:
            self._waiting = False
            raise KeyboardInterrupt
