"""Bursts: when a topic's latest texts came far faster than its norm, and how much that should worry anyone."""

import math
from typing import NamedTuple

from tracker.compiled import Record, step
from tracker.topics.clock import DAY
from tracker.topics.keywords import write_keywords
from tracker.topics.output import HIGH, LOW, MEDIUM, SURGED, add_notice
from tracker.topics.rhythm import share_at_this_hour
from tracker.topics.signatures import add_term, collect_terms
from tracker.topics.state import ARRIVALS, EXAMPLES, State
from tracker.topics.window import cells_of, text_at

USUAL_TEXTS = 20000.0  # the memory of a topic's norm
SURGE_ODDS = 4.0  # how many times its usual odds a burst must reach,
SURGE_SURPRISE = 12.0  # and by what log-likelihood ratio
SURGE_PACE = 2.0  # against its usual texts per second
ALARM_SIZE = 1.0  # texts in a burst, times the fourth root of the texts in a day
LEAST_ALARM_SIZE = 5.0
HIGH_FACTOR = 3.0  # on both size and surprise
_LONGEST_BURST = 2 * DAY
_DENSE_SHARE = 0.1  # a burst this dense may take longer, as on a feed of a few texts a day


class Burst(NamedTuple):
    severity: int
    texts: int
    share: float
    expected: float


@step
def note_arrival(topic: Record, position: int, elapsed: float) -> None:
    place = min(topic.arrived, ARRIVALS - 1)
    if topic.arrived == ARRIVALS and position < topic.arrivals[place]:
        return
    while place > 0 and topic.arrivals[place - 1] < position:
        topic.arrivals[place], topic.arrival_times[place] = topic.arrivals[place - 1], topic.arrival_times[place - 1]
        place -= 1
    topic.arrivals[place], topic.arrival_times[place] = position, elapsed
    topic.arrived = min(topic.arrived + 1, ARRIVALS)


@step
def _surprise(count: int, span: int, expected: float) -> float:
    """The log-likelihood ratio of `count` texts in `span`, against a share of `expected`; 0 unless far above it."""
    if count * (1 - expected) <= SURGE_ODDS * expected * (span + 1 - count) or expected >= 1 or count > span:
        return 0.0
    observed = count / (span + 1)
    ratio = count * math.log(observed / expected) + (span - count) * math.log((1 - observed) / (1 - expected))
    # A busy topic is tested more often, so it has more flukes.
    return ratio - math.log(1 + 100 * expected)


@step
def measure_burst(state: State, slot: int) -> Burst:
    """The most surprising run of the topic's latest texts that is worth an alarm; of low severity if there is none."""
    topic, stream, settings = state.topics[slot], state.stream[0], state.settings[0]
    ease = math.sqrt(settings.sensitivity)
    size = min(max(LEAST_ALARM_SIZE, ALARM_SIZE * math.sqrt(math.sqrt(stream.daily_texts))) / ease, ARRIVALS)
    burst, needed = Burst(LOW, 0, 0.0, 0.0), SURGE_SURPRISE / ease
    for count in range(math.ceil(size), topic.arrived + 1):
        span = stream.placed - topic.arrivals[count - 1] + 1
        if span > settings.window_texts and topic.arrivals[count - 1] < stream.oldest:
            break
        seconds, earlier = (
            stream.elapsed - topic.arrival_times[count - 1],
            max(state.standings[slot].usual - count, 0.0),
        )
        if seconds > _LONGEST_BURST and count < _DENSE_SHARE * span:
            break
        expected = (earlier + 0.5) / max(stream.usual - span, 1.0)
        # A share also rises when the other topics go quiet for the night.
        is_faster = count * stream.usual_seconds >= SURGE_PACE * earlier * seconds
        if not is_faster or _surprise(count, span, expected) < needed:
            continue
        habit = share_at_this_hour(stream, topic, topic.arrival_times[count - 1])
        surprise = _surprise(count, span, max(expected, habit))
        if surprise >= needed:
            is_high = surprise >= HIGH_FACTOR * SURGE_SURPRISE / ease and count >= min(HIGH_FACTOR * size, ARRIVALS)
            burst, needed = Burst(HIGH if is_high else MEDIUM, count, count / span, max(expected, habit)), surprise
    return burst


@step
def note_alarm(stream: Record, topic: Record, severity: int) -> None:
    topic.alarm_level = max(topic.alarm_level, severity)
    if severity > LOW:
        topic.alarm_position, topic.alarm_time = stream.placed, stream.elapsed


@step
def _describe_burst(state: State, topic: Record, texts: int, notice: Record) -> None:
    """People want to know what the burst is about, which may not be what the topic is usually about."""
    terms, count = state.work[0].terms, 0
    for i in range(texts):
        if topic.arrivals[i] >= state.stream[0].oldest:
            cells = cells_of(state.cells, text_at(state.texts, topic.arrivals[i]))
            for j in range(len(cells)):
                count = add_term(state.words, terms, count, cells[j].word, cells[j].weight)
            if i < EXAMPLES:
                notice.examples[i], notice.example_scores[i] = topic.arrivals[i], math.inf
    collect_terms(state.words, terms, count)
    if count:
        write_keywords(state, count, notice.wording)


@step
def watch_for_surge(state: State, slot: int) -> None:
    """Raise `surged` once for a burst, and again only if it grows more severe."""
    topic, stream, burst = state.topics[slot], state.stream[0], measure_burst(state, slot)
    if burst.severity == LOW:
        return
    if stream.elapsed - topic.alarm_time > DAY if stream.readings_taken else topic.alarm_position < stream.oldest:
        topic.alarm_level = LOW
    if burst.severity > topic.alarm_level:
        notice = add_notice(state, SURGED, slot)
        notice.severity, notice.figures[0], notice.figures[1] = burst.severity, burst.share, burst.expected
        _describe_burst(state, topic, burst.texts, notice)
    note_alarm(stream, topic, burst.severity)
