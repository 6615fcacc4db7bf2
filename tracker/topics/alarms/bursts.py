"""Bursts: runs of the latest texts, of one topic or with one word, that came far faster than their norm."""

import math
from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f8, i8, record
from tracker.compiled.stack import local_array
from tracker.topics.model import Model
from tracker.topics.model.profile import ARRIVALS, PACE_TEXTS, USUAL, pace_at
from tracker.topics.model.tables import NONE
from tracker.topics.model.window import INDEXED_WORDS, Window, text_at

SURGE_ODDS = 4.0  # how many times its usual odds a burst must reach
_LEAST_REACH = 64  # texts, however long they took
DAILY_TEXTS = 200.0  # are assumed where texts have no times
_FEWEST_DAILY = 30.0
_BEFORE_SPANS, _BEFORE_TEXTS = 3, 600  # the stretch before a run that is a norm for it too
_LISTED = 2 * ARRIVALS
_DOT, _ZERO, _NINE = b".09"

BURST = record(
    count=i8,  # 0 if there is none
    span=i8,  # the texts of the stream that it took
    expected=f8,  # the share of them that its norm gives it
    surprise=f8,
    word=i8,  # a slot; NONE for a topic's
    positions=(i8, ARRIVALS),  # newest first
)


class Outlook(NamedTuple):
    """What any burst that ends with the newest text is measured by."""

    now: int  # positions
    earliest: int
    size: int  # the least
    surprise: float  # the least
    originals: float  # the share of the stream's texts that are no copies
    daily_texts: float


@step
def burst_surprise(count: int, span: int, expected: float) -> float:
    """The log-likelihood ratio of `count` texts in `span`, against a share of `expected`; 0 unless far above it."""
    if count * (1 - expected) <= SURGE_ODDS * expected * (span + 1 - count) or expected >= 1 or count > span:
        return 0.0
    # A busy topic is tested more often, so it has more flukes.
    return log_ratio(count, span, expected) - math.log(1 + 100 * expected)


@step
def log_ratio(count: int, span: int, expected: float) -> float:
    observed = count / (span + 1)
    if observed <= expected or count > span:
        return 0.0
    return count * math.log(observed / expected) + (span - count) * math.log((1 - observed) / (1 - expected))


@step
def outlook_of(model: Model, settings: Record, tuning: Record) -> Outlook:
    bounds, clock, norms, ease = model.window.bounds[0], model.clock[0], model.norms[0], math.sqrt(settings.sensitivity)
    earliest = norms.alarms.earliest if clock.has_times else bounds.oldest
    size = max(tuning.least_texts, math.sqrt(math.sqrt(norms.daily_texts))) / ease
    all_texts = PACE_TEXTS[USUAL] * (1 - math.exp(-bounds.placed / PACE_TEXTS[USUAL]))
    daily_texts = max(norms.daily_texts or DAILY_TEXTS, _FEWEST_DAILY)
    return Outlook(
        bounds.placed,
        max(min(earliest, bounds.placed - _LEAST_REACH), bounds.remembered),
        max(min(round(size), ARRIVALS), 2),
        # The more texts, the more flukes in a day.
        (tuning.chance + math.log(daily_texts)) / ease,
        min(max(norms.usual / all_texts, 1e-4), 1.0),
        daily_texts,
    )


@step
def _norm(outlook: Outlook, positions: Array, is_cut: bool, count: int, span: int, texts: float, of: float) -> float:
    """The higher of two shares: in the long run, and just before the first `count` of the listed texts."""
    earlier, start = max(texts - count, 0.0), outlook.now - span
    stretch, before = max(_BEFORE_SPANS * span, _BEFORE_TEXTS), count
    while before < len(positions) and positions[before] > start - stretch:
        before += 1
    if is_cut and before == len(positions):
        stretch = max(start - positions[before - 1], 1)
    lately = (before - count - math.sqrt(before - count)) / stretch
    return max((earlier + 1 + math.sqrt(earlier) / 2) / max(of / outlook.originals - span, 1.0), lately)


@step
def contrast(count: int, span: int, earlier: float, before: float) -> float:
    """The log-likelihood ratio of two rates against one. A short past makes a poor norm, and this allows for that."""
    both, share = count + earlier, span / (span + before)
    if count <= both * share:
        return 0.0
    return count * math.log(count / both / share) + earlier * math.log(max(earlier, 1e-9) / both / (1 - share))


@step
def _offer_runs(outlook: Outlook, positions: Array, is_cut: bool, texts: float, of: float, burst: Record) -> bool:
    """Make a run of the listed texts the burst, if it is more surprising. They are the latest of `texts` in `of`."""
    count, best = outlook.size, 0
    while count <= min(len(positions), ARRIVALS) and positions[count - 1] >= outlook.earliest:
        span = outlook.now - positions[count - 1] + 1
        expected = _norm(outlook, positions, is_cut, count, span, texts, of)
        surprise = burst_surprise(count, span, expected)
        earlier, before = max(texts - count, 0.0), max(of / outlook.originals - span, 1.0)
        if surprise > burst.surprise and contrast(count, span, earlier, before) > outlook.surprise:
            best, burst.count, burst.span, burst.expected, burst.surprise = count, count, span, expected, surprise
        count += 1 + count // 8
    for i in range(best):
        burst.positions[i] = positions[i]
    return best > 0


@step
def find_topic_burst(model: Model, outlook: Outlook, slot: int, burst: Record) -> None:
    burst.count, burst.word, burst.surprise = 0, NONE, outlook.surprise
    if slot != NONE:
        profile = model.topics.profiles[slot]
        if profile.arrived >= outlook.size and profile.arrivals[outlook.size - 1] >= outlook.earliest:
            arrivals, usual = profile.arrivals[: profile.arrived], pace_at(profile, USUAL, outlook.now)
            _offer_runs(outlook, arrivals, profile.arrived == ARRIVALS, usual, model.norms[0].usual, burst)


@step
def list_texts(window: Window, word: int, positions: Array) -> int:
    """The latest remembered texts that can be found by the word. Returns how many."""
    now, first = window.bounds[0].placed, text_at(window, window.bounds[0].remembered).first_cell
    number, count = window.newest[word] - 1, 0
    while number >= first and count < len(positions):
        link = window.links[number & (len(window.links) - 1)]
        positions[count] = now - ((now - int(link.text)) & 0x7FFFFFFF)
        number, count = number - int(link.back), count + 1
    return count


@step
def _findable(window: Window, positions: Array, texts: float, of: float) -> float:
    """Of a word's texts, those that it is heavy enough in to be listed, going by the remembered ones."""
    bounds = window.bounds[0]
    reach = bounds.placed + 1 - (positions[len(positions) - 1] if len(positions) == _LISTED else bounds.remembered)
    return min(texts, (len(positions) + math.sqrt(len(positions))) * of / reach)


@step
def is_version(spelling: Record) -> bool:
    """A new one is in many texts at once, whatever they are about."""
    has_dot = False
    for i in range(spelling.length if _ZERO <= spelling.letters[0] <= _NINE else 0):
        has_dot |= spelling.letters[i] == _DOT
    return has_dot


@step
def find_word_burst(model: Model, outlook: Outlook, terms: Array, burst: Record) -> None:
    """The most surprising among the words of a vector."""
    window, vocabulary, positions = model.window, model.vocabulary, local_array(_LISTED, np.int64)
    burst.count, burst.word, burst.surprise = 0, NONE, outlook.surprise
    size, all_texts = outlook.size, vocabulary.totals[0].texts
    for i in range(min(len(terms), INDEXED_WORDS)):
        slot = int(terms[i].index)
        texts = float(vocabulary.words[slot].texts)
        if texts < size or list_texts(window, slot, positions[:size]) < size or positions[size - 1] < outlook.earliest:
            continue
        # Most words are plainly at their usual rate.
        usual = max(texts - ARRIVALS, texts / 8) * outlook.originals / all_texts
        if size > (SURGE_ODDS - 1) * usual * (outlook.now - positions[size - 1]):
            count = list_texts(window, slot, positions)
            if not is_version(vocabulary.spellings[slot]):
                if model.norms[0].log_length > math.log(INDEXED_WORDS):
                    texts = _findable(window, positions[:count], texts, all_texts / outlook.originals)
                is_better = _offer_runs(outlook, positions[:count], count == _LISTED, texts, all_texts, burst)
                burst.word = slot if is_better else burst.word


@step
def word_in_span(model: Model, outlook: Outlook, word: int, span: int) -> tuple[int, float]:
    """How many of the latest `span` texts have the word, and the share that its norm gives it."""
    positions, count = local_array(_LISTED, np.int64), 0
    listed, texts = list_texts(model.window, word, positions), float(model.vocabulary.words[word].texts)
    while count < listed and positions[count] > outlook.now - span:
        count += 1
    is_cut, all_texts = count < listed == _LISTED, model.vocabulary.totals[0].texts
    if model.norms[0].log_length > math.log(INDEXED_WORDS):
        texts = _findable(model.window, positions[:listed], texts, all_texts / outlook.originals)
    return count, _norm(outlook, positions[:listed], is_cut, count, span, texts, all_texts)
