"""The news that the page's cards and markers tell."""

from collections import defaultdict, deque
from collections.abc import Iterator
from operator import attrgetter

import numpy as np
from scipy.special import bdtr

from tracker.records import ALARM_KINDS, Event, Watch
from tracker.topics.reporting.tallies import COUNT, FIRST, Tallies
from tracker.web.answers import Notice, WatchSummary
from tracker.web.timelines import Timelines, times_at

_QUOTED = 200  # besides the alarms
_WATCH_ALARMS = ("watch.hit", "watch.surged")
_WATCH_EVENTS = 50  # of each kind, since every hit may be one
_STRAY_SHARE = 0.1  # of a topic's texts, which may come before it begins
_CHANCE = 0.002  # that a steady topic's texts begin so late


def watch_summaries(watches: list[Watch], timelines: Timelines, events: list[Event]) -> list[WatchSummary]:
    """`events` are those that are about no topic."""
    latest: defaultdict[tuple[str | None, str], deque[Event]] = defaultdict(lambda: deque(maxlen=_WATCH_EVENTS))
    for event in events:
        if event.kind == "watch.removed":  # another watch may take its name
            for kind in _WATCH_ALARMS:
                latest.pop((event.data.watch, kind), None)
        latest[event.data.watch, event.kind].append(event)
    tallies, summaries = timelines.threes(), []
    for key, watch in enumerate(watches):
        own = sorted(
            (each for kind in _WATCH_ALARMS for each in latest[watch.name, kind]), key=attrgetter("data.position")
        )
        summaries.append(WatchSummary(watch, tallies.get(key, []), own))
    return summaries


def notices_of(events: list[Event], watches: list[WatchSummary], timelines: Timelines, clock: Tallies) -> list[Notice]:
    """`events` are those of topics."""
    news = [event for event in events if event.kind in ALARM_KINDS and not event.data.initial]
    quoted_from = len(news) - _QUOTED
    notices = [_notice(event, event.is_alarm or index >= quoted_from) for index, event in enumerate(news)]
    notices += [_notice(event, quoted=True) for watch in watches for event in watch.events]
    return sorted([*_late_starters(events, timelines, clock), *notices], key=attrgetter("position"))


def _notice(event: Event, quoted: bool) -> Notice:
    data = event.data
    notice = Notice(event.kind, data.topic, data.position, event.time, data.severity or "low", data.label, data.support)
    if quoted and data.examples:
        notice.example = data.headline or data.examples[0].text
    notice.standout = data.standout
    if data.rate:
        notice.observed, notice.expected = data.rate.observed, data.rate.expected
    return notice


def _late_starters(events: list[Event], timelines: Timelines, clock: Tallies) -> Iterator[Notice]:
    """The starting set's topics that began part of the way through it. In a short file they are all the news."""
    for event in events:
        if event.data.initial and (position := _late_start(timelines.of(event.data.topic), event.data.position)):
            notice = _notice(event, quoted=True)
            notice.position, notice.severity, notice.initial = position, "low", True
            (notice.time,) = times_at(clock, [position])
            yield notice


def _late_start(tallies: Tallies, starting_set: int) -> int | None:
    tallies = tallies[:, tallies[FIRST] <= starting_set]
    if (texts := int(tallies[COUNT].sum())) <= 0:
        return None
    strays = int(texts * _STRAY_SHARE)
    start = int(tallies[FIRST, np.argmax(tallies[COUNT].cumsum() > strays)])
    return start if bdtr(strays, texts, (start - 1) / starting_set) < _CHANCE else None
