"""The texts that a report carries: all if they fit, or else those of alarms, and then a sample of the whole stream."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from tracker.archive.messages import ArchivedText, DigestQuery, Filter, TextPage, TextsQuery
from tracker.records import Event, Severity

if TYPE_CHECKING:
    from tracker.archive.store import Archive

MAX_BYTES = 8_000_000  # of all streams' texts
_AROUND_SHARE = 0.7  # of the room, up to which the texts around alarms are taken
_BATCH = 5000


def safe_json(value: object) -> bytes:
    """Without "<", no text can end the block of the page that holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


class _Load:
    """Rows of texts, up to a size."""

    def __init__(self, fields: list[str], room: int) -> None:
        self._fields, self.room = fields, room
        self.rows: dict[tuple[int, str], bytes] = {}
        self.size = 0

    def take(self, texts: Iterable[ArchivedText], share: float = 1) -> bool:
        """Whether all of them fit within that share of the room."""
        for text in texts:
            if (key := (text.position or 0, text.id)) not in self.rows:
                own = text.id, text.timestamp, text.text, text.topic, text.assigned, text.position
                row = safe_json((*own, *map(text.fields.get, self._fields)))
                if self.size + len(row) + 1 > share * self.room:
                    return False
                self.rows[key] = row
                self.size += len(row) + 1
        return True


def archive_blocks(archive: "Archive", sizes: Mapping[str, int], stream: str, alarms: list[Event]) -> dict[str, Any]:
    """`sizes` are the archive's numbers of texts, by stream."""
    if not (archived := sizes.get(stream, 0)):
        return {"texts": {"fields": [], "archived": 0, "rows": []}, "digest": None}
    latest = archive.texts(TextsQuery(stream=stream, limit=200, count=False))
    load = _loaded(archive, latest, archived, alarms, MAX_BYTES * archived // sum(sizes.values()))
    rows = [msgspec.Raw(load.rows[key]) for key in sorted(load.rows)]
    texts = {"fields": latest.fields, "archived": archived, "rows": rows}
    return {"texts": texts, "digest": archive.digest(DigestQuery(stream=stream))}


def _loaded(archive: "Archive", latest: TextPage, archived: int, alarms: list[Event], room: int) -> _Load:
    trial = _Load(latest.fields, MAX_BYTES)
    trial.take(latest.texts)
    row_size = trial.size / len(trial.rows) if trial.rows else MAX_BYTES
    whole = _Load(latest.fields, room)
    if row_size * archived < 1.2 * room and whole.take(archive.all_texts(Filter(stream=latest.stream))):
        return whole
    load = _Load(latest.fields, room)
    ranked = sorted(alarms, key=lambda each: (-get_args(Severity).index(each.data.severity), -each.data.position))
    examples, around = archive.alarm_positions(latest.stream, ranked)
    load.take(_texts_at(archive, latest.stream, examples))
    load.take(_texts_at(archive, latest.stream, around), _AROUND_SHARE)
    last = latest.texts[0].position or 0
    others = np.setdiff1d(np.arange(last - archived, last) + 1, [position for position, _ in load.rows])
    # In no order, so that the sample is even wherever the room ends.
    load.take(_texts_at(archive, latest.stream, np.random.default_rng(0).permutation(others)))
    return load


def _texts_at(archive: "Archive", stream: str, positions: Sequence[int] | NDArray[np.int64]) -> Iterator[ArchivedText]:
    for start in range(0, len(positions), _BATCH):
        yield from archive.texts_at(stream, list(map(int, positions[start : start + _BATCH])))
