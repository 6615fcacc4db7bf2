"""Bursts: when a topic's latest texts came far faster than its norm, and how much that should worry anyone."""

import math
from typing import NamedTuple

from tracker.compiled import Record, step
from tracker.topics.clock import DAY
from tracker.topics.keywords import remember_words, write_keywords
from tracker.topics.matching import LATELY_TEXTS
from tracker.topics.output import HIGH, LOW, MEDIUM, SURGED, add_notice
from tracker.topics.rhythm import share_at_this_hour
from tracker.topics.signatures import add_term, collect_terms
from tracker.topics.state import ARRIVALS, EXAMPLES, NONE, TOLD_WORDS, State
from tracker.topics.weights import PROMINENT, WORD_MEMORY
from tracker.topics.window import cells_of, text_at

USUAL_TEXTS = 20000.0  # the memory of a topic's norm
SURGE_ODDS = 4.0  # how many times its usual odds a burst must reach,
SURGE_SURPRISE = 12.0  # and by what log-likelihood ratio
SURGE_PACE = 2.0  # against its usual texts per second
LEAST_ALARM_SIZE = 5.0  # texts in a burst; more on a busy feed, the fourth root of its texts in a day
TURN_SURPRISE = 8.0
_NORM_WORDS = 3
HIGH_FACTOR = 3.0  # on both size and surprise
_TURN_GAP = DAY / 2  # after a topic's last alarm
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
def _alarm_size(settings: Record, stream: Record) -> float:
    size = max(LEAST_ALARM_SIZE, math.sqrt(math.sqrt(stream.daily_texts)))
    return min(size / math.sqrt(settings.sensitivity), ARRIVALS)


@step
def _rarest_keyword(state: State, topic: Record) -> float:
    """Its count of texts. A young topic has no norm yet, but where all its words are common, so are its texts."""
    texts = math.inf
    for i in range(_NORM_WORDS):
        texts = min(texts, state.words[topic.told[i]].prominent if topic.told[i] != NONE else 0.0)
    return texts


@step
def measure_burst(state: State, slot: int) -> Burst:
    """The most surprising run of the topic's latest texts that is worth an alarm; of low severity if there is none."""
    topic, stream, settings = state.topics[slot], state.stream[0], state.settings[0]
    ease, size = math.sqrt(settings.sensitivity), _alarm_size(settings, stream)
    burst, needed = Burst(LOW, 0, 0.0, 0.0), SURGE_SURPRISE / ease
    rarest = _rarest_keyword(state, topic)
    for count in range(math.ceil(size), topic.arrived + 1):
        span = stream.placed - topic.arrivals[count - 1] + 1
        if span > settings.window_texts and topic.arrivals[count - 1] < stream.oldest:
            break
        seconds = stream.elapsed - topic.arrival_times[count - 1]
        earlier = max(state.standings[slot].usual - count, 0.0)
        if seconds > _LONGEST_BURST and count < _DENSE_SHARE * span:
            break
        # A norm drawn from a few texts is given the benefit of the doubt.
        expected = (earlier + 3 + 2 * math.sqrt(earlier)) / max(stream.usual - span, 1.0)
        expected = max(expected, (rarest - count) / stream.weighed_texts)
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
def _is_past(stream: Record, position: int, elapsed: float, seconds: float) -> bool:
    """Whether a moment lies so many seconds back or, without times, before the window."""
    if stream.has_times:
        return bool(stream.elapsed - elapsed > seconds)
    return bool(position < stream.oldest)


@step
def note_alarm(stream: Record, topic: Record, severity: int) -> None:
    topic.alarm_level = max(topic.alarm_level, severity)
    if severity > LOW:
        topic.alarm_position, topic.alarm_time = stream.placed, stream.elapsed


@step
def _sum_arrivals(state: State, topic: Record, texts: int, word: int, notice: Record) -> tuple[int, int]:
    """Add up the topic's latest texts in `terms`, and make them the examples. With a `word`, only those that have it.

    Returns the number of terms and of texts.
    """
    terms, size, taken = state.work[0].terms, 0, 0
    for i in range(texts):
        if topic.arrivals[i] < state.stream[0].oldest:
            break
        cells, is_wanted = cells_of(state.cells, text_at(state.texts, topic.arrivals[i])), word == NONE
        for j in range(len(cells)):
            is_wanted |= cells[j].word == word
        for j in range(len(cells) if is_wanted else 0):
            if not state.words[cells[j].word].ignored:
                size = add_term(state.word_tallies, terms, size, cells[j].word, cells[j].weight)
        if is_wanted and taken < EXAMPLES:
            notice.examples[taken], notice.example_scores[taken] = topic.arrivals[i], math.inf
        taken += is_wanted
    collect_terms(state.word_tallies, terms, size)
    return size, taken


@step
def _is_told(topic: Record, word: int) -> bool:
    is_told = False
    for i in range(TOLD_WORDS):
        is_told |= topic.told[i] == word or topic.told_in_surge[i] == word
    return is_told


@step
def _find_new_turn(state: State, slot: int) -> tuple[Burst, int]:
    """A word of the newest text that has jumped far more than its topic has, and that the topic isn't known by."""
    topic, standing, stream, settings = state.topics[slot], state.standings[slot], state.stream[0], state.settings[0]
    lift = max(standing.lately / LATELY_TEXTS * stream.usual / max(standing.usual, 1.0), 1.0)
    turn, needed, size = NONE, TURN_SURPRISE / math.sqrt(settings.sensitivity), _alarm_size(settings, stream)
    burst, cells = Burst(LOW, 0, 0.0, 0.0), cells_of(state.cells, text_at(state.texts, stream.placed))
    for i in range(len(cells)):
        word = state.words[cells[i].word]
        if word.lately >= size and cells[i].weight > PROMINENT:
            rate = (max(word.prominent - word.lately, 0.0) + 0.5) / stream.weighed_texts
            surprise = _surprise(int(word.lately), WORD_MEMORY, rate * lift)
            if surprise > needed and not _is_told(topic, cells[i].word):
                burst = Burst(MEDIUM, topic.arrived, min(word.lately / WORD_MEMORY, 1.0), rate)
                turn, needed = cells[i].word, surprise
    # The word may be surging in another topic.
    unused_notice = state.notices[state.work[0].notices]
    if turn != NONE and _sum_arrivals(state, topic, topic.arrived, turn, unused_notice)[1] < size:
        turn = NONE
    return burst, turn


@step
def watch_for_surge(state: State, slot: int) -> None:
    """Raise `surged` once for a burst, again if it grows more severe, and later for each new turn in it."""
    topic, stream, burst, turn = state.topics[slot], state.stream[0], measure_burst(state, slot), NONE
    if _is_past(stream, topic.alarm_position, topic.alarm_time, DAY):
        topic.alarm_level = LOW
    is_raised = burst.severity > max(topic.alarm_level, LOW)
    note_alarm(stream, topic, burst.severity)
    is_established = topic.arrived == ARRIVALS
    if is_established and not is_raised and _is_past(stream, topic.news_position, topic.news_time, _TURN_GAP):
        burst, turn = _find_new_turn(state, slot)
    if is_raised or turn != NONE:
        notice = add_notice(state, SURGED, slot)
        notice.severity, notice.figures[0], notice.figures[1] = burst.severity, burst.share, burst.expected
        # People want to know what the burst is about, which may not be what the topic is usually about.
        size = _sum_arrivals(state, topic, burst.texts, turn, notice)[0]
        if size:
            write_keywords(state, size, notice.wording)
            remember_words(state, size, topic.told_in_surge)
