"""The texts that a report carries: all if they fit, or else those of alarms, and then samples of the whole stream."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any, get_args

import msgspec
import numpy as np

from tracker.archive.messages import ArchivedText, DigestQuery, Filter, TextPage, TextsQuery
from tracker.archive.questions import Questions
from tracker.errors import UnknownError
from tracker.records import Event, Severity

MAX_BYTES = 8_000_000  # of all streams' texts
_FOLLOWING = 25  # texts of an alarm's topic, after those that raised it
_FOLLOWING_SHARE = 0.7  # of the room, up to which they are taken
_SAMPLES = 400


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


def archive_blocks(archive: Questions, sizes: Mapping[str, int], stream: str, alarms: list[Event]) -> dict[str, Any]:
    """`sizes` are the archive's numbers of texts, by stream."""
    if not (archived := sizes.get(stream, 0)):
        return {"texts": {"fields": [], "archived": 0, "rows": []}, "digest": None}
    latest = archive.texts(TextsQuery(stream=stream, limit=200, count=False))
    load = _loaded(archive, latest, archived, alarms, MAX_BYTES * archived // sum(sizes.values()))
    rows = [msgspec.Raw(load.rows[key]) for key in sorted(load.rows)]
    texts = {"fields": latest.fields, "archived": archived, "rows": rows}
    return {"texts": texts, "digest": archive.digest(DigestQuery(stream=stream))}


def _loaded(archive: Questions, latest: TextPage, archived: int, alarms: list[Event], room: int) -> _Load:
    trial = _Load(latest.fields, MAX_BYTES)
    trial.take(latest.texts)
    row_size = trial.size / len(trial.rows) if trial.rows else MAX_BYTES
    whole = _Load(latest.fields, room)
    if row_size * archived < 1.2 * room and whole.take(archive.all_texts(Filter(stream=latest.stream))):
        return whole
    load = _Load(latest.fields, room)
    ranked = sorted(alarms, key=lambda each: (-get_args(Severity).index(each.data.severity), -each.data.position))
    load.take(text for alarm in ranked for text in _raisers(archive, alarm))
    load.take(
        (text for alarm in ranked if alarm.is_about_topic for text in _followers(archive, alarm)), _FOLLOWING_SHARE
    )
    load.take(_samples(archive, latest.stream, latest.texts[0].position or 0, int((room - load.size) / row_size)))
    return load


def _raisers(archive: Questions, alarm: Event) -> Iterator[ArchivedText]:
    # The archive may have begun later than the history.
    with suppress(UnknownError):
        yield from archive.all_texts(Filter(stream=alarm.data.stream, alarm=alarm.id))


def _followers(archive: Questions, alarm: Event) -> Iterator[ArchivedText]:
    data = alarm.data
    query = TextsQuery(
        stream=data.stream,
        topic=data.topic,
        after_position=data.position,
        order="oldest",
        limit=_FOLLOWING,
        count=False,
    )
    with suppress(UnknownError):
        yield from archive.texts(query).texts


def _samples(archive: Questions, stream: str, last: int, texts: int) -> Iterator[ArchivedText]:
    """About so many texts, in runs that are spread evenly over the stream. The newest come first."""
    runs = min(_SAMPLES, texts)
    for end, start in pairwise(np.linspace(last, 0, runs + 1).astype(int).tolist()):
        period = {"after_position": max(start, end - texts // runs), "last_position": end}
        yield from archive.all_texts(Filter(stream=stream, **period))
