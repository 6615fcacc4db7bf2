"""What good results on the benchmark's streams are."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from tracker.records import Event

MAX_TOPICS_PER_STORY = 2
MAX_DELAY = 6
MAX_STEADY_EVENTS = 2


class Goal(NamedTuple):
    floor: float  # B-cubed F1 of the best of five peers, some of them tuned on the set's own labels
    target: float
    found_share: float


class Incident(NamedTuple):
    """Something that happened, and the time in which an alarm should name it among its first five keywords."""

    name: str
    keyword: str
    earliest: str
    latest: str

    def alarm(self, events: Iterable[Event]) -> Event | None:
        start, end = (datetime.fromisoformat(f"{time}Z") for time in (self.earliest, self.latest))
        for event in events:
            named = re.search(self.keyword, " ".join(event.data.keywords[:5]), re.IGNORECASE)
            if event.is_alarm and named and event.time and start <= event.time <= end:
                return event
        return None


class Feed(NamedTuple):
    alarms_per_day: float
    incidents: list[Incident]


LABELLED = {
    "tdt2-q1": Goal(0.88, 0.93, 0.9),
    "news-titles": Goal(0.77, 0.84, 0.9),
    "news-titles-t": Goal(0.81, 0.86, 0.9),
    "crisis-tweets": Goal(0.73, 0.86, 0.9),
    "reuters-2014": Goal(0.38, 0.48, 0.4),
    "reuters-articles": Goal(0.51, 0.61, 0.4),
    "world-events": Goal(0.31, 0.48, 0.4),
}

FEEDS = {
    "reuters-2014": Feed(
        5,
        [
            Incident("Yanukovich", r"\byanukov[iy]ch", "2014-01-01 00:00", "2014-02-24 23:59"),
            Incident("Crimea", r"\bcrimea", "2014-02-24 00:00", "2014-03-04 23:59"),
            Incident("sanctions", r"\bsanction", "2014-03-03 00:00", "2014-03-22 23:59"),
            Incident("MH17", r"\b(malaysia|airliner|mh17)", "2014-07-17 15:42", "2014-07-17 20:00"),
        ],
    ),
    "firefox-support": Feed(0.5, [Incident("add-ons", r"\badd.?ons?\b", "2019-05-04 01:30", "2019-05-04 02:30")]),
    "reuters-wire": Feed(15, [Incident("MH370", r"\bmalaysia", "2014-03-08 01:00", "2014-03-08 06:00")]),
}
