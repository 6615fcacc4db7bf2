"""Bursts: when a topic's latest texts came far faster than its norm, and how much that should worry anyone."""

import math

from tracker.compiled import Record, step
from tracker.topics.clock import DAY
from tracker.topics.keywords import write_keywords
from tracker.topics.output import HIGH, LOW, MEDIUM, SURGED, add_notice
from tracker.topics.signatures import add_term, collect_terms
from tracker.topics.state import ARRIVALS, DAY_PARTS, EXAMPLES, RHYTHM_PARTS, State
from tracker.topics.window import cells_of, text_at

USUAL_TEXTS = 20000.0
SURGE_ODDS = 4.0
SURGE_SURPRISE = 16.0
ALARM_SIZE = 1.8
MIN_ALARM_SIZE = 6.0
HIGH_FACTOR = 2.5


@step
def note_arrival(stream: Record, topic: Record, position: int, elapsed: float) -> None:
    """Keep the topic's latest texts, newest first."""
    topic.usual += 1
    topic.rhythm[stream.day_part % RHYTHM_PARTS] += 1
    place = min(topic.arrived, ARRIVALS - 1)
    if topic.arrived == ARRIVALS and position < topic.arrivals[place]:
        return
    while place > 0 and topic.arrivals[place - 1] < position:
        topic.arrivals[place], topic.arrival_times[place] = topic.arrivals[place - 1], topic.arrival_times[place - 1]
        place -= 1
    topic.arrivals[place], topic.arrival_times[place] = position, elapsed
    topic.arrived = min(topic.arrived + 1, ARRIVALS)


@step
def _share_at_this_hour(stream: Record, topic: Record) -> float:
    """The topic's highest share at about this time on each of the last seven days."""
    highest = 0.0
    for day in range(1, RHYTHM_PARTS // DAY_PARTS):
        for part in range(stream.day_part - day * DAY_PARTS - 1, stream.day_part - day * DAY_PARTS + 2):
            texts = stream.rhythm[part % RHYTHM_PARTS]
            highest = max(highest, (topic.rhythm[part % RHYTHM_PARTS] - 1) / (texts + 10))
    return highest


@step
def _surprise(count: int, span: int, expected: float) -> float:
    """The log-likelihood ratio of `count` texts in `span`, against a share of `expected`; 0 unless far above it."""
    observed = count / (span + 1)
    if observed * (1 - expected) < SURGE_ODDS * expected * (1 - observed):
        return 0.0
    return count * math.log(observed / expected) + (span - count) * math.log((1 - observed) / (1 - expected))


@step
def measure_burst(state: State, slot: int) -> tuple[int, int, float, float]:
    """The severity of the topic's most alarming run of latest texts, its length, its share and the expected share."""
    topic, stream, settings = state.topics[slot], state.stream[0], state.settings[0]
    needed_size = max(MIN_ALARM_SIZE, ALARM_SIZE * math.sqrt(math.sqrt(stream.daily_texts))) / math.sqrt(
        settings.sensitivity
    )
    needed_size = min(needed_size, ARRIVALS)
    needed_surprise = SURGE_SURPRISE / math.sqrt(settings.sensitivity)
    horizon = USUAL_TEXTS * -math.expm1(-stream.placed / USUAL_TEXTS)
    severity, length, share, norm, best, habit = LOW, 0, 0.0, 0.0, 0.0, -1.0
    for count in range(math.ceil(needed_size), topic.arrived + 1):
        span = stream.placed - topic.arrivals[count - 1] + 1
        if span > settings.window_texts and topic.arrivals[count - 1] < stream.oldest:
            break
        if stream.elapsed - topic.arrival_times[count - 1] > 2 * DAY and count * 10 < span:
            break
        expected = min((max(topic.usual - count, 0.0) + 0.5) / max(horizon - span, 1.0), 0.99)
        if _surprise(count, span, expected) < needed_surprise:
            continue
        if habit < 0:
            habit = _share_at_this_hour(stream, topic)
        expected = min(max(expected, habit), 0.99)
        surprise = _surprise(count, span, expected)
        if surprise >= max(needed_surprise, best):
            is_high = surprise >= HIGH_FACTOR * needed_surprise and count >= min(HIGH_FACTOR * needed_size, ARRIVALS)
            severity, length, share, norm, best = HIGH if is_high else MEDIUM, count, count / span, expected, surprise
    return severity, length, share, norm


@step
def note_alarm(stream: Record, topic: Record, severity: int) -> None:
    topic.alarm_level = max(topic.alarm_level, severity)
    if severity > LOW:
        topic.alarm_position, topic.alarm_time = stream.placed, stream.elapsed


@step
def _describe_burst(state: State, topic: Record, length: int, notice: Record) -> None:
    """People want to know what the burst is about, which may not be what the topic is usually about."""
    terms, count, examples = state.work[0].terms, 0, 0
    for i in range(length):
        if topic.arrivals[i] >= state.stream[0].oldest:
            cells = cells_of(state.cells, text_at(state.texts, topic.arrivals[i]))
            for j in range(len(cells)):
                count = add_term(state.words, terms, count, cells[j].word, cells[j].weight)
            if examples < EXAMPLES:
                notice.examples[examples], notice.example_scores[examples] = topic.arrivals[i], 2.0
                examples += 1
    collect_terms(state.words, terms, count)
    if count:
        write_keywords(state, count, notice.wording)


@step
def watch_for_surge(state: State, slot: int) -> None:
    """Raise `surged` once for a burst, and again only if it grows more severe."""
    topic, stream = state.topics[slot], state.stream[0]
    severity, length, share, norm = measure_burst(state, slot)
    if severity == LOW:
        return
    calm_since = (
        stream.elapsed - topic.alarm_time > DAY if stream.readings_taken else topic.alarm_position < stream.oldest
    )
    if calm_since:
        topic.alarm_level = LOW
    if severity > topic.alarm_level:
        notice = add_notice(state, SURGED, slot)
        notice.severity, notice.figures[0], notice.figures[1] = severity, share, norm
        _describe_burst(state, topic, length, notice)
    note_alarm(stream, topic, severity)
