"""Which texts belong with each of many alarms. Asking for each through a filter would take milliseconds apiece."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sql

from tracker.archive.schema import storable, texts
from tracker.archive.shelves import Shelf
from tracker.records import Event

_BEFORE, _AFTER = 10, 25

_key = texts.c.key
_OWN = sql.select(_key).where(
    texts.c.topic == sql.bindparam("topic"), _key.between(sql.bindparam("low"), sql.bindparam("high"))
)
_LAST, _FIRST = _OWN.order_by(_key.desc()).limit(_BEFORE), _OWN.order_by(_key).limit(_AFTER)


class AlarmPositions(NamedTuple):
    """Both are in the order of the alarms."""

    examples: list[int]
    around: list[int]  # the last texts of each alarm's topic before it, and the first after it


def alarm_positions(shelf: Shelf, alarms: Sequence[Event]) -> AlarmPositions:
    ids = [storable(example.id) for alarm in alarms for example in alarm.data.examples]
    named = shelf.database.among(texts.c.id, ids), shelf.holds(_key + 0)
    keys = dict(shelf.run(sql.select(texts.c.id, sql.func.max(_key)).where(*named).group_by(texts.c.id)).all())
    around: list[int] = []
    for data in (alarm.data for alarm in alarms if alarm.is_about_topic):
        at = shelf.origin + data.position
        for statement, low, high in ((_LAST, shelf.origin + 1, at), (_FIRST, at + 1, shelf.last_text)):
            around += shelf.connection.scalars(statement, {"topic": data.topic, "low": low, "high": high})
    return AlarmPositions([keys[id] - shelf.origin for id in ids if id in keys], [key - shelf.origin for key in around])
