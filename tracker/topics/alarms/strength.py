"""How much a burst speaks for an incident: a sum of evidence, in which an ordinary burst's terms are about 0.

It has three parts, each dearer than the one before: how its texts came, what they are like, and whether such texts
are new.
"""

import math
from typing import NamedTuple

from tracker.compiled import Array, Record, step
from tracker.topics.alarms.bursts import Outlook
from tracker.topics.alarms.subjects import Spread
from tracker.topics.model import Model
from tracker.topics.model.clock import DAY
from tracker.topics.model.tables import NONE
from tracker.topics.model.window import text_at

_BATCH_GAP = 90.0  # seconds
_FULL_OF_BATCHES = 0.03  # the share of a feed's texts that end one, from which they are its habit
# An ordinary burst's:
_SIZE, _SURPRISE, _DENSITY, _WORD_SURPRISE, _NOVELTY = 1.35, 16.0, 0.06, 13.5, 12.0
_COHESION, _NAMES, _SAMENESS, _OWN_NAMES = 0.3, 0.4, 0.2, 0.1
_OLDEST, _FASTEST = 30.0, 2.5  # beyond these, no more counts


class Arrival(NamedTuple):
    seconds: float  # that a burst took; NaN without times
    voices: float  # its texts, where those of one author or one batch count for less
    batched: float  # the share of them that came in a batch


@step
def _has_author(model: Model, text: Record) -> bool:
    return bool(text.author != 0 and model.vocabulary.totals[0].has_authors)


@step
def voice_of(model: Model, tuning: Record, members: Array, i: int) -> float:
    """What a text counts beside the older ones, which follow it in `members`."""
    text, voice = text_at(model.window, members[i]), 1.0
    if _has_author(model, text):
        for j in range(i + 1, len(members)):
            voice = tuning.same_author if text_at(model.window, members[j]).author == text.author else voice
    elif i + 1 < len(members) and model.clock[0].has_times:
        gap, norms = text.elapsed - text_at(model.window, members[i + 1]).elapsed, model.norms[0]
        # Where all texts come that fast, or times are only dates, there is no telling a batch.
        before = text_at(model.window, max(members[i] - 64, model.window.bounds[0].remembered))
        can_tell = norms.usual_seconds * 20 > _BATCH_GAP * norms.usual and before.elapsed < text.elapsed
        voice = tuning.in_batch if gap < _BATCH_GAP and can_tell else voice
    return voice


@step
def habit_of_batches(norms: Record) -> float:
    """From 0 to 1."""
    return float(min(norms.alarms.batches / _FULL_OF_BATCHES, 1.0))


@step
def arrival_of(model: Model, tuning: Record, members: Array) -> Arrival:
    clock, voices, batched = model.clock[0], 0.0, 0
    for i in range(len(members)):
        voice = voice_of(model, tuning, members, i)
        voices += voice
        batched += voice < 1 and not _has_author(model, text_at(model.window, members[i]))
    seconds = clock.elapsed - text_at(model.window, members[len(members) - 1]).elapsed if clock.has_times else math.nan
    return Arrival(seconds, voices, batched / (len(members) - 1))


@step
def strength_of_arrival(
    model: Model, outlook: Outlook, tuning: Record, burst: Record, arrival: Arrival, spread: Spread
) -> float:
    """For it: many texts and voices, far above their norm, in a feed that has sped up.

    Against it: a topic far older than the burst, and a batch where those are a habit.
    """
    norms, pace = model.norms[0], 1.0
    if norms.daily_texts and not math.isnan(arrival.seconds):
        pace = min(max(burst.span * DAY / max(arrival.seconds, 60.0) / norms.daily_texts, tuning.slowest), _FASTEST)
    age = 1.0 if spread.main == NONE else model.topics.profiles[spread.main].count / burst.count
    return float(
        tuning.texts * math.log(min(burst.count / outlook.size, tuning.most_texts) / _SIZE)
        + tuning.voices * math.log(arrival.voices / burst.count)
        + tuning.surprise * math.log(burst.surprise / _SURPRISE)
        + tuning.density * math.log(burst.count / burst.span / _DENSITY)
        + tuning.pace * math.log(pace)
        - tuning.age * math.log(min(max(age, 1.0), _OLDEST))
        - tuning.batches * max(arrival.batched - tuning.repeats, 0.0) * habit_of_batches(norms)
    )


@step
def strength_of_likeness(tuning: Record, likeness: Record) -> float:
    """For it: a word that has risen, and texts that are alike and share names.

    Against it: the marks of a template, which are the same words and the same opening around different names.
    """
    return float(
        tuning.risen_word * math.log((likeness.word_surprise + 1) / _WORD_SURPRISE)
        + tuning.cohesion * math.log((likeness.cohesion + 0.02) / _COHESION)
        + tuning.names * (likeness.names - _NAMES)
        - tuning.sameness * (likeness.sameness - _SAMENESS)
        - tuning.own_names * (likeness.own_names - _OWN_NAMES)
        - tuning.template * likeness.same_opening * min(4 * likeness.own_names, 1.0)
    )


@step
def strength_of_novelty(tuning: Record, novelty: float) -> float:
    return float(tuning.novelty * math.log((novelty + 2) / _NOVELTY))
