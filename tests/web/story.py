"""Sixty days of a stream whose topics are scripted, so that the page's tests depend on no choice of the engine."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from tracker.api import Tracker
from tracker.records import EVENT_PREFIX, Assignment, Event, EventData, Example, Rates, Standout, Text, Theme, Update
from tracker.topics.reporting.history import NO_TOPIC, Placements

START = datetime(2025, 5, 1, tzinfo=UTC)
PRINTER, SCANNER, OUTAGE, YUKOS, RETURNING, NEWCOMER, RISING, DOUBLING, HEBREW, *SMALL = range(1, 41)
THEME = 1
FORMULA = '=HYPERLINK("x") <b>printer</b>'
LONG_HEBREW = "ראשון " + "מדפסת תקועה " * 20 + "אחרון"


def day(number):
    return START + timedelta(days=number)


def between(first, last):
    """A range of days, as an address gives it."""
    return f"from={day(first).timestamp() * 1000:.0f}&to={day(last).timestamp() * 1000:.0f}"


def _spread(first, last, texts):
    return np.linspace(first, last, texts, endpoint=False).tolist()


# Each topic's keywords, and the days of its texts.
_TOPICS = {
    PRINTER: ("printer, toner", [*_spread(0, 60, 600), 59.9999]),
    SCANNER: ("scanner, driver", _spread(0.01, 60, 300)),
    OUTAGE: ("add-ons, disabled, batteries", _spread(20.0625, 21, 120) + _spread(25.5, 26, 20) + _spread(50, 55, 10)),
    YUKOS: ("Yukos, court", _spread(30.25, 34.25, 12)),
    RETURNING: ("holiday, hours", _spread(0.2, 2, 5) + _spread(58, 59, 9)),
    NEWCOMER: ("login, loop", _spread(57, 59, 8)),
    RISING: ("refund, late", _spread(0.3, 48, 8) + _spread(48.5, 59, 100)),
    DOUBLING: ("invoice, VAT", _spread(0.4, 48, 40) + _spread(48.5, 59, 45)),
    HEBREW: (LONG_HEBREW, _spread(0.5, 60, 200)),
} | {topic: (f"small {topic}", _spread(topic / 10, 45, 6)) for topic in SMALL}

_SURGE = {"rate": Rates(0.5, 0.01)}
# Besides the births: the topic, how many of its texts have come, the kind, and the fields.
_EVENTS = [
    (OUTAGE, 5, "surged", {"severity": "medium", **_SURGE}),
    (OUTAGE, 15, "surged", {"severity": "high", "standout": Standout("version", "115.10", 12, 0.8, 0.1), **_SURGE}),
    (OUTAGE, 130, "surged", {"severity": "medium", "label": "certificate", **_SURGE}),
    (OUTAGE, 145, "changed", {"label": "extensions, store", "keywords": ["extensions", "store"]}),
    (YUKOS, 5, "surged", {"severity": "medium", **_SURGE}),
    (NEWCOMER, 5, "surged", {"severity": "medium", **_SURGE}),
]
_MERGE_DAY = 40


class Story(NamedTuple):
    texts: list[Text]
    topics: list[int]  # for each text
    events: list[Event]

    def texts_of(self, topic, first=0, last=60):
        pairs = zip(self.texts, self.topics, strict=True)
        return [text for text, own in pairs if own == topic and day(first) <= text.timestamp < day(last)]

    def alarms_of(self, topic):
        return [event for event in self.events if event.is_alarm and event.data.topic == topic]

    def update(self):
        pairs = zip(self.texts, self.topics, strict=True)
        placed = [Assignment(text.id, text.stream, "matched", topic, {topic: 1.0}, 0.5) for text, topic in pairs]
        return Update(self.events, placed)

    def tracker(self, tracker=None):
        """Its engine sees only the times, and its history gets the script."""
        tracker, name = tracker or Tracker(), self.texts[0].stream
        tracker.feed([replace(text, text="") for text in self.texts])
        stream, size = tracker.streams[name], len(self.texts)
        placed = Placements(
            np.arange(1, size + 1), np.full(size, np.nan), np.array(self.topics), np.full(size, NO_TOPIC)
        )
        stream.history.record(self.events, placed)
        stream.themes = lambda: [Theme(name, THEME, "live", "office machines", ["office", "machines"], [], 0, 0)]
        return tracker


@cache
def story(stream="default"):
    timed = sorted((when, topic) for topic, (_, days) in _TOPICS.items() for when in days)
    texts, events, own, numbers = [], [], {topic: [] for topic in _TOPICS}, count(1)

    def happen(topic, kind, **fields):
        label = _TOPICS[topic][0]
        examples = [Example(text.id, text.text, text.timestamp) for text in own[topic][-5:]]
        theme = THEME if topic in (PRINTER, SCANNER) else None
        data = EventData(stream, topic, len(texts), label, label.split(", "), examples, len(own[topic]), theme)
        names = {"id": f"{topic}-{next(numbers)}", "source": "test", "type": EVENT_PREFIX + kind}
        data = replace(data, headline=examples[0].text, **fields)
        events.append(Event(specversion="1.0", **names, time=texts[-1].timestamp, data=data))

    for when, topic in timed:
        number = len(own[topic]) + 1
        wording = FORMULA if (topic, number) == (PRINTER, 1) else f"{_TOPICS[topic][0]}: report {number}"
        version = "115.10" if (number % 5 > 0 if topic == OUTAGE else number % 10 == 0) else "114"
        time = day(when).replace(microsecond=0)
        texts.append(Text(wording, f"t{len(texts) + 1}", time, stream, fields={"version": version}))
        own[topic].append(texts[-1])
        if number == 1:
            happen(topic, "emerged", severity="low", parent=SCANNER if topic == OUTAGE else None)
        for _, _, kind, fields in (each for each in _EVENTS if each[:2] == (topic, number)):
            happen(topic, kind, **fields)
        if topic == PRINTER and number == 10 * _MERGE_DAY:
            happen(YUKOS, "merged", into=PRINTER)
    return Story(texts, [topic for _, topic in timed], events)
