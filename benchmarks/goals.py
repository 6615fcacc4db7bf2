"""What good results on the benchmark's streams are."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from tracker.records import Event

MAX_FALL = 0.02  # of a set's scores, below those of version 0.1.0
MAX_DELAY = 6
MAX_STEADY_EVENTS = 2


class Released(NamedTuple):
    """The scores of version 0.1.0."""

    story_f1: float
    b3_f1: float


class Goal(NamedTuple):
    must: float
    target: float


class AlarmGoal(NamedTuple):
    released: float
    baseline: float  # a Poisson test of words or tight clusters, tuned on the set's own labels
    target: float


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
    "tdt2-q1": Released(0.946, 0.934),
    "news-titles": Released(0.761, 0.779),
    "news-titles-t": Released(0.842, 0.837),
    "crisis-tweets": Released(0.879, 0.876),
    "reuters-2014": Released(0.260, 0.419),
    "reuters-articles": Released(0.348, 0.514),
    "world-events": Released(0.424, 0.434),
    "aggregator": Released(0.528, 0.580),
    "banking": Released(0.323, 0.431),
}
# Over all of those: story F1, B-cubed F1, and the B-cubed precision of topics.
MEANS = Goal(0.68, 0.72), Goal(0.69, 0.72), Goal(0.75, 0.78)

ALARMS = {
    "banking": AlarmGoal(0.37, 0.56, 0.70),
    "aggregator": AlarmGoal(0.53, 0.60, 0.70),
    "reuters-2014": AlarmGoal(0.18, 0.31, 0.38),
}
MAX_ALARMS = {"crisis-tweets": 40}

# Small made-up streams, with the numbers of topics that are right.
CASES = {"waves": range(18, 23), "giant": [4], "oneword": [5]}
CASE_STORY_F1 = 0.9
# One subject after another, without times.
SORTED, SORTED_FROM, SORTED_STORY_F1 = "banking-sorted", "banking", 0.7

# The changes of `Tuning` that turn a rule off.
ABLATIONS = {
    "no-splits": {"split": 0},
    "no-merges": {"merge": 9, "hand_over": 9},
    "no-last-look": {"sure": 0, "second_chance": 9, "stay": 0},
    "no-themes": {"theme": 9},
    "no-starting-nmf": {"starting_sweeps": 0},
    "no-guards": {"trust": 99, "likeness": 0},
    "no-memory": {"memory": 1},
    "no-adaptation": {"adaptation": 0},
    "no-separation": {"known": 9, "most_known": 9},
    "no-surprise": {"surprise": -99, "least_surprise": -99},
    "no-lone-word": {"lone_word": 0},
    "no-lone-name": {"lone_name": 0},
    "no-other-name": {"other_name": 0},
    "no-vagueness": {"lift": -9},
    "no-leaving": {"stay": 0},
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
