"""Topics in a period against the period before it, and the digest of that."""

import math
from collections import Counter
from typing import Any, NamedTuple, get_args

import sqlalchemy as sql
from msgspec.structs import asdict, replace

from tracker.archive import catalogue
from tracker.archive.listing import events_within
from tracker.archive.messages import Digest, DigestQuery, TopicTrend, Trend, Trends, TrendsQuery
from tracker.archive.periods import DAY, Range, bounded, time_limits
from tracker.archive.schema import as_time, events, texts
from tracker.archive.selection import Selection, ids_leading_to
from tracker.archive.shelves import Shelf
from tracker.archive.writing import decode_event
from tracker.records import Event, Severity
from tracker.text.search import Search

_WEEK = 7 * DAY
_LONG_STREAM = 200_000
_UNTIMED_PART = 5  # without times, the latest fifth of the texts stands for the last week
# A topic grows or fades if its rate changes by this factor, and by so many standard deviations of chance.
_FACTOR, _DEVIATIONS = 1.5, 2.0
_LEAST_TOLD = 3  # texts. A topic can be born of older ones
_LEAST_COVERED = 0.25  # of the period before. With less of it in the archive, nothing is compared


class _Count(NamedTuple):
    texts: int
    first: int  # key
    last: int


_NO_TEXTS = _Count(0, 0, 0)


class _Comparison:
    def __init__(self, shelf: Shelf, query: TrendsQuery) -> None:
        self._shelf, self._selection = shelf, Selection(shelf, query)
        self.period = self._selection.range
        earlier, self._covered = _period_before(shelf, self.period, query)
        self._now, self.texts = self._counts(self.period)
        self._before, self.texts_before = self._counts(earlier) if earlier else ({}, 0)
        self._is_compared = earlier is not None
        self._alarms = events_within(shelf, self.period, query).where(events.c.is_alarm).order_by(events.c.key)

    def alarms(self, *conditions: sql.ColumnElement[bool]) -> list[Event]:
        return [decode_event(row.body) for row in self._shelf.run(self._alarms.where(*conditions))]

    def ranked(self, sort: str) -> list[int]:
        """The topics, highest first, with those that had texts only in the period before."""
        ranks = {
            "texts": lambda id: (*self.sizes(id), -id),
            "change": lambda id: (abs(self.change(*self.sizes(id))), -id),
            "id": lambda id: (id,),
        }
        return sorted(self._before | self._now, key=ranks[sort], reverse=True)

    def sizes(self, id: int) -> tuple[int, int]:
        """In the period, and in the one before."""
        return self._now.get(id, _NO_TEXTS).texts, self._before.get(id, _NO_TEXTS).texts

    def topics(self, ids: list[int]) -> list[TopicTrend]:
        shelf, counts = self._shelf, {id: self._now.get(id) or self._before[id] for id in ids}
        about_topics = self.alarms(events.c.topic.in_(ids_leading_to(shelf, ids)))
        facts = catalogue.final_facts(shelf, [*counts, *(event.data.topic for event in about_topics)])
        alarms = Counter(facts[event.data.topic].id for event in about_topics)
        headlines = {facts[event.data.topic].id: event.data.headline for event in about_topics}
        ends = shelf.database.among(texts.c.key, [key for each in counts.values() for key in each[1:]])
        times = {key: as_time(at) for key, at in shelf.run(sql.select(texts.c.key, texts.c.time).where(ends))}
        theme_labels, listed = catalogue.theme_labels(shelf, (each.theme for each in facts.values())), []
        for id, count in counts.items():
            each, (now, before) = facts[id], self.sizes(id)
            topic = TopicTrend(
                id=id,
                label=each.label,
                keywords=each.keywords,
                headline=headlines.get(id) or (each.headline.text if each.headline else None),
                state="live" if each.is_live else "retired",
                muted=each.muted,
                theme=each.theme,
                theme_label=theme_labels.get(each.theme),
                texts=now,
                texts_before=before if self._is_compared else None,
                trend=self._trend(each, now, before),
                first_time=times.get(count.first),
                last_time=times.get(count.last),
                alarms=alarms[id],
            )
            listed.append(topic)
        return listed

    def change(self, now: int, before: int) -> float:
        """In standard deviations, if each text were as likely to fall anywhere in the two periods."""
        return (now * self._covered - before) / math.sqrt((now + before) * self._covered) if self._covered else now

    def _trend(self, facts: catalogue.Facts, now: int, before: int) -> Trend | None:
        if not self._is_compared:
            return None
        # Its first texts may lie just before the period. A starting set's topic is new only where the stream is.
        is_born = self.period.holds(facts.born_at, facts.born_time) and not (facts.initial and self._covered)
        if is_born and now > before:
            return "new"
        if self._covered < _LEAST_COVERED:
            return None
        change, expected = self.change(now, before), before / self._covered
        if change >= _DEVIATIONS and now >= _FACTOR * expected:
            return "growing"
        return "fading" if change <= -_DEVIATIONS and expected >= _FACTOR * now else "steady"

    def _counts(self, period: Range) -> tuple[dict[int, _Count], int]:
        """By final topic, and of all texts."""
        key, count = texts.c.key, sql.func.count()
        columns, shelf = (texts.c.topic, count, sql.func.min(key), sql.func.max(key)), self._shelf
        grouped: sql.Select[*tuple[Any, ...]] = self._selection.select(*columns, within=period)
        if period is self.period and self._selection.is_whole_stream and shelf.last_text - shelf.start > _LONG_STREAM:
            grouped = sql.select(*columns).where(
                shelf.holds(shelf.database.scanned(key))
            )  # reads the topics' index alone
        rows = list(shelf.run(grouped.group_by(texts.c.topic)))
        finals, counts = catalogue.finals_of(shelf, [row[0] for row in rows if row[0] is not None]), dict[int, _Count]()
        for topic, size, first, last in rows:
            if topic is not None:
                known = counts.get(final := finals[topic], _Count(0, first, last))
                counts[final] = _Count(known.texts + size, min(known.first, first), max(known.last, last))
        return counts, sum(row[1] for row in rows)


def trends(shelf: Shelf, query: TrendsQuery, has_texts: bool) -> Trends:
    """Without texts to search, a search goes through labels and keywords."""
    if query.trend or query.sort == "change":
        query = _by_default_last_week(shelf, query)
    search = Search(query.search) if query.search.strip() and not has_texts else None
    comparison = _Comparison(shelf, replace(query, search="") if search else query)
    ids = [id for id in comparison.ranked(query.sort) if query.trend or comparison.sizes(id)[0]]
    if query.trend or search:
        ids = [
            each.id
            for each in comparison.topics(ids)
            if query.trend in (None, each.trend)
            and (not search or search.matches(" ".join([each.label, *each.keywords])))
        ]
    since, until = as_time(comparison.period.since), as_time(comparison.period.until)
    return Trends(shelf.name, since, until, len(ids), comparison.topics(ids[query.offset : query.offset + query.limit]))


def digest(shelf: Shelf, query: DigestQuery) -> Digest:
    period = {name: value for name, value in asdict(query).items() if name != "top"}
    comparison = _Comparison(shelf, _by_default_last_week(shelf, TrendsQuery(**period)))
    ids = [id for id in comparison.ranked("id") if sum(comparison.sizes(id)) >= _LEAST_TOLD]
    topics = [each for each in comparison.topics(ids) if not each.muted]
    topics.sort(key=lambda each: (-abs(each.texts - (each.texts_before or 0)), each.id))
    new, growing, fading = (
        [each for each in topics if each.trend == trend][: query.top] for trend in get_args(Trend)[:3]
    )
    since, until = comparison.period.since, comparison.period.until
    if until is None and since is not None and (limits := time_limits(shelf)):
        until = max(limits[1] + 1, since)
    raised = comparison.alarms()
    finals = catalogue.final_facts(shelf, (event.data.topic for event in raised))
    alarms = _worst([event for event in raised if not finals[event.data.topic].muted], query.top)
    counts = comparison.texts, comparison.texts_before
    return Digest(shelf.name, as_time(since), as_time(until), *counts, new, growing, fading, alarms)


def _worst(alarms: list[Event], most: int) -> list[Event]:
    """Each topic's or watch's first of its highest severity, in their order."""
    ranked = sorted(alarms, key=lambda event: -get_args(Severity).index(event.data.severity))
    firsts = {(event.data.topic, event.data.watch): event for event in reversed(ranked)}
    worst = [event for event in ranked if firsts[event.data.topic, event.data.watch] is event][:most]
    return sorted(worst, key=lambda event: event.data.position)


def _by_default_last_week(shelf: Shelf, query: TrendsQuery) -> TrendsQuery:
    if query.since or query.after_position is not None:
        return query
    period = Range.of(shelf, query)
    if query.last_position is None and (limits := time_limits(shelf)):
        return replace(query, since=as_time(bounded((limits[1] + 1 if period.until is None else period.until) - _WEEK)))
    last = max(period.high - shelf.origin, 0)
    return replace(query, after_position=last - last // _UNTIMED_PART)


def _period_before(shelf: Shelf, period: Range, query: TrendsQuery) -> tuple[Range | None, float]:
    """It is equally long. With the share of it that the archive reaches back to."""
    oldest = shelf.run(
        sql.select(texts.c.key, texts.c.time).where(shelf.holds(texts.c.key)).order_by(texts.c.key).limit(1)
    ).first()
    if period.since is not None and (limits := time_limits(shelf)):
        length = max((limits[1] + 1 if period.until is None else min(period.until, limits[1] + 1)) - period.since, 1)
        earlier = Range(shelf.start + 1, shelf.last_text, bounded(period.since - length), period.since)
        reach = period.since - (limits[0] if not oldest or oldest.time is None else oldest.time)
    elif query.after_position is not None and oldest:
        length = max(period.high - period.low + 1, 1)
        earlier, reach = Range(max(period.low - length, shelf.start + 1), period.low - 1), period.low - oldest.key
    else:
        return None, 0.0
    return earlier, min(max(reach / length, 0.0), 1.0)
