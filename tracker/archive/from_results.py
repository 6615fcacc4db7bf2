"""What a replay's result files can give an archive: events and assignments, but no text."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import msgspec
import numpy as np

from tracker.archive.messages import ArchiveUnavailableError, Breakdown, BreakdownQuery, Delivery, TextPage, TextsQuery
from tracker.archive.schema import as_time
from tracker.archive.store import Archive
from tracker.config.text import TextConfig
from tracker.errors import UserError
from tracker.files.results import ARCHIVE, ASSIGNMENTS, EVENTS
from tracker.records import Assignment, Event, Text, Update
from tracker.storage.checkpoint import FILE_NAME, Checkpoint
from tracker.topics.model.tables import Columns
from tracker.topics.reporting.history import History
from tracker.topics.reporting.tallies import COUNT, FIRST, LAST

Record = TypeVar("Record")

_CHUNK_BYTES = 4 << 20


def records_in(path: Path, kind: type[Record]) -> Iterator[list[Record]]:
    """In chunks. A file that has been moved away has none, and a line that a crash has cut is left out."""
    decode = msgspec.json.Decoder(kind).decode
    if path.exists():
        with path.open("rb") as file:
            while lines := file.readlines(_CHUNK_BYTES):
                try:
                    yield [decode(line) for line in lines if line.endswith(b"\n")]
                except msgspec.DecodeError as error:
                    raise UserError(f"{path} is not as a replay wrote it: {error}") from None


def store_events(archive: Archive, folder: Path) -> None:
    for events in records_in(folder / EVENTS, Event):
        archive.store(Delivery(update=Update(events, [])))


class StandIn(Archive):
    """For a folder with no archive, a temporary one that knows the topics, the events and the counts."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._temporary = folder, TemporaryDirectory(prefix="tracker-")
        super().__init__(Path(self._temporary.name, ARCHIVE), TextConfig(examples="ids"))
        last: dict[str, dict[str, Assignment]] = defaultdict(dict)
        for assignments in records_in(folder / ASSIGNMENTS, Assignment):
            for each in assignments:
                last[each.stream][each.id] = each
        saved = Checkpoint.load(folder / FILE_NAME).streams if (folder / FILE_NAME).exists() else {}
        for stream, by_id in last.items():
            times = _times(saved.get(stream, {}), len(by_id))
            texts = [Text("", id, time, stream) for id, time in zip(by_id, times, strict=True)]
            self.store(Delivery(texts=texts, update=Update([], list(by_id.values()))))
        store_events(self, folder)

    def texts(self, query: TextsQuery) -> TextPage:
        raise self._no_texts()

    def breakdown(self, query: BreakdownQuery) -> Breakdown:
        raise self._no_texts()

    def close(self) -> None:
        super().close()
        self._temporary.cleanup()

    def _no_texts(self) -> UserError:
        return ArchiveUnavailableError(
            f"{self._folder} holds no texts: it was written with --no-archive, or by version 0.1.0. "
            "Replay the input again to list them."
        )


def _times(columns: Columns, texts: int) -> list[datetime | None]:
    """From the history's clock, which is coarse far back in a long stream. Texts before its first time have none."""
    clock = History.load(columns).clock_tallies()
    clock = clock[:, clock[FIRST].argsort(kind="stable")]
    if not clock.size:
        return [None] * texts
    ends = clock[COUNT].cumsum() + max(texts - clock[COUNT].sum(), 0)
    places = np.column_stack((ends - clock[COUNT] + 1, ends)).ravel()
    times = np.interp(np.arange(1, texts + 1), places, clock[[FIRST, LAST]].T.ravel(), left=np.nan)
    return [None if np.isnan(time) else as_time(int(time * 1000)) for time in times]
