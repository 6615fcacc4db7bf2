"""Raising the alarm for a burst that ends with a text, in a topic that holds the burst."""

import numpy as np

from tracker.compiled import Record, step
from tracker.compiled.stack import local_array
from tracker.topics.alarms.bursts import BURST, Outlook, find_topic_burst, find_word_burst, outlook_of
from tracker.topics.alarms.incidents import (
    begin_incident,
    is_fresh,
    is_routine,
    level_of,
    move_high_bar,
    needed_strength,
    share_with_theme,
    told_before,
)
from tracker.topics.alarms.likeness import LIKENESS, compare_texts, novelty_of, weigh_shared_words
from tracker.topics.alarms.strength import (
    Arrival,
    arrival_of,
    habit_of_batches,
    strength_of_arrival,
    strength_of_likeness,
    strength_of_novelty,
    voice_of,
)
from tracker.topics.alarms.subjects import Spread, is_departure, is_faster, is_inside, is_tag, is_usual_now, spread_of
from tracker.topics.model import Model
from tracker.topics.model.incidents import LONGEST_BURST
from tracker.topics.model.profile import ARRIVALS, PROFILE
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import EXAMPLES, LIVE, TOLD_WORDS, WHOLE
from tracker.topics.model.window import Window, text_at, topic_at, vector_of
from tracker.topics.reporting.keywords import write_keywords
from tracker.topics.reporting.output import EMERGED, HIGH, LOW, REVIVED, SURGED, Output, add_notice
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.gathering import found_on_burst, may_join, move_text, sum_burst, twin_of

_LEAST_SHOWN = 3  # of a burst's texts must still be in the window
_BATCH_VOICE = 0.75  # the mean of its texts', below which a burst is from a template
_HABIT_TEXTS = 3000  # over which a feed's batches are forgotten
_MOST_NOVELTY = 2.0  # times a burst's surprise


@step
def _notice_for(model: Model, output: Output, slot: int) -> Record:
    """The event that has just announced the topic, or else a new one."""
    number = output.progress[0].notices - 1
    while number >= 0 and output.notices[number].position == model.window.bounds[0].read:
        notice = output.notices[number]
        is_news = notice.kind in (EMERGED, REVIVED) and notice.severity == LOW and not notice.initial
        if is_news and notice.topic == model.topics.details[slot].id:
            return notice
        number -= 1
    return add_notice(model, output, SURGED, slot)


@step
def _tell(model: Model, rules: Rules, output: Output, slot: int, burst: Record) -> None:
    """The examples and the keywords are those of the burst's texts in the topic."""
    window, shown, count = model.window, local_array(ARRIVALS, np.int64), 0
    for i in range(burst.count):
        shown[count] = burst.positions[i]
        count += shown[count] >= window.bounds[0].oldest and topic_at(window, shown[count]) == slot
    notice, level = _notice_for(model, output, slot), model.topics.details[slot].incident.level
    move_high_bar(model.norms[0].alarms, rules.alarms[0], level == HIGH)
    notice.severity, model.norms[0].alarms.last_elapsed = level, model.clock[0].elapsed
    if notice.kind == SURGED:
        notice.figures[0], notice.figures[1] = burst.count / burst.span, burst.expected
    if count < 2:
        return
    likeness, summed = local_array(1, LIKENESS)[0], local_array(1, PROFILE)[0]
    compare_texts(model, shown[:count], likeness)
    for i in range(EXAMPLES):
        best = 0
        for j in range(count):
            best = j if likeness.fits[j] > likeness.fits[best] else best
        notice.examples[i], notice.example_scores[i] = shown[best] if i < count else 0, EXAMPLES - i
        likeness.fits[best] = -1
    if notice.kind == SURGED:
        sum_burst(model, shown[:count], summed)
        write_keywords(model, summed, notice.wording, local_array(TOLD_WORDS, np.int32))


@step
def _count_texts(model: Model, tuning: Record, burst: Record, slot: int) -> None:
    """Mark a burst's texts as an incident's, but for those of other topics. Those beyond the norm add to its size."""
    members, excess = burst.positions[: burst.count], max(1 - burst.expected * burst.span / burst.count, 0.0)
    for i in range(len(members)):
        text = text_at(model.window, members[i])
        if not text.alarmed and topic_at(model.window, members[i]) in (slot, NONE):
            text.alarmed = True
            if slot != NONE:
                voice = voice_of(model, tuning, members, i)
                voice *= 1 - habit_of_batches(model.norms[0]) * (voice < 1)
                model.topics.details[slot].incident.texts += excess * voice
    if slot != NONE:
        share_with_theme(model, slot)


@step
def _is_strong(
    model: Model, outlook: Outlook, tuning: Record, burst: Record, likeness: Record, margin: float, spread: Spread
) -> bool:
    """`margin` is by how much its arrival alone is stronger than it need be. It fills in `likeness`."""
    if margin + tuning.hope < 0:
        return False
    compare_texts(model, burst.positions[: burst.count], likeness)
    weigh_shared_words(model, outlook, burst, likeness)
    margin += strength_of_likeness(tuning, likeness)
    if likeness.lead == NONE or margin + strength_of_novelty(tuning, _MOST_NOVELTY * burst.surprise) < 0:
        return False
    if likeness.risen < tuning.risen * outlook.surprise or is_tag(model, outlook, tuning, burst, likeness, spread):
        return False
    return margin + strength_of_novelty(tuning, novelty_of(model, burst, likeness)) >= 0


@step
def _find_home(
    model: Model, rules: Rules, output: Output, outlook: Outlook, burst: Record, lead: int, spread: Spread
) -> int:
    """The topic that is rising as a whole, or else one that is made of the burst. NONE if it is no incident at all."""
    tuning, members, summed = rules.alarms[0], burst.positions[: burst.count], local_array(1, PROFILE)[0]
    slot = spread.main if spread.held >= tuning.home * len(members) else NONE
    is_whole = slot != NONE and not is_inside(model, outlook, burst, slot)
    if is_whole and burst.word != NONE and burst.surprise < outlook.surprise + tuning.fluke:
        return NONE
    sum_burst(model, members, summed)
    is_whole = is_whole and not is_departure(model, tuning, summed, slot)
    if not (is_whole or (slot != NONE and model.topics.details[slot].pinned == WHOLE)):
        slot = twin_of(model, tuning, summed, lead)
    if slot != NONE and is_usual_now(model, outlook, burst, slot):
        return NONE
    chosen, count, held = local_array(ARRIVALS, np.int64), 0, 0
    for i in range(len(members)):
        chosen[count], held_by = members[i], topic_at(model.window, members[i])
        if slot != NONE and held_by == slot:
            held += 1
        elif not is_whole or (held_by == NONE and spread.held < EXAMPLES):
            count += may_join(model, tuning, members[i], summed, True)
    if held + count < max(min(_LEAST_SHOWN, len(members)), tuning.home * len(members)):
        return NONE
    if slot != NONE:
        for i in range(count):
            move_text(model, output, chosen[i], slot)
    elif chosen[0] >= model.window.bounds[0].oldest:
        slot = found_on_burst(model, rules, output, chosen[:count], summed, burst.surprise)
        model.topics.details[slot].incident.word = model.vocabulary.words[lead].key
    return slot


@step
def _begin(model: Model, slot: int, burst: Record, arrival: Arrival) -> None:
    if not is_fresh(model, model.topics.details[slot].incident):
        begin_incident(model, slot, LOW, float(burst.count), arrival.voices < _BATCH_VOICE * burst.count)


@step
def _judge(model: Model, rules: Rules, output: Output, outlook: Outlook, burst: Record) -> bool:
    """Returns whether the burst is an incident, old or new. It is told once, and once more if it grows to high."""
    window, tuning, members = model.window, rules.alarms[0], burst.positions[: burst.count]
    is_told, slot = told_before(model, tuning, members)
    if not is_told:
        arrival, spread, norms = arrival_of(model, tuning, members), spread_of(model, members), model.norms[0]
        norms.alarms.batches += arrival.batched / _HABIT_TEXTS
        if members[min(_LEAST_SHOWN, burst.count) - 1] < window.bounds[0].oldest:
            return False
        if arrival.voices < outlook.size - 0.5 or not is_faster(norms, outlook, burst, arrival.seconds):
            return False
        likeness, margin = (
            local_array(1, LIKENESS)[0],
            strength_of_arrival(model, outlook, tuning, burst, arrival, spread),
        )
        margin -= needed_strength(model, outlook, rules.settings[0], tuning, members)
        if not _is_strong(model, outlook, tuning, burst, likeness, margin, spread):
            return False
        slot = _find_home(model, rules, output, outlook, burst, int(likeness.lead), spread)
        if slot == NONE:
            return False
        _begin(model, slot, burst, arrival)
    is_going_on = slot != NONE and is_fresh(model, model.topics.details[slot].incident)
    if is_going_on and burst.word != NONE and topic_at(window, members[0]) != slot:
        is_its_word = model.vocabulary.words[burst.word].key == model.topics.details[slot].incident.word
        if is_its_word and may_join(model, tuning, members[0], model.topics.profiles[slot], False):
            move_text(model, output, members[0], slot)
    _count_texts(model, tuning, burst, slot)
    if is_going_on and (not is_told or topic_at(window, members[0]) == slot):
        incident = model.topics.details[slot].incident
        level = level_of(model.norms[0].alarms, outlook, tuning, incident)
        if level > incident.level and not is_routine(tuning, incident):
            incident.level = level
            _tell(model, rules, output, slot, burst)
    return True


@step
def _move_on(habits: Record, window: Window, now: float) -> None:
    habits.batches *= (1 - 1 / _HABIT_TEXTS) * (habits.batches > 1e-6)
    habits.earliest = max(habits.earliest, window.bounds[0].remembered)
    while habits.earliest < window.bounds[0].placed and text_at(window, habits.earliest).elapsed < now - LONGEST_BURST:
        habits.earliest += 1


@step
def watch_text(model: Model, rules: Rules, output: Output, position: int) -> None:
    """Look for a burst of the text's topic and, if the text is the newest, of its words."""
    window, text = model.window, text_at(model.window, position)
    if (
        output.progress[0].is_silent
        or text.is_copy
        or text.replaced
        or not (text.length and rules.alarms[0].least_texts)
    ):
        return
    _move_on(model.norms[0].alarms, window, model.clock[0].elapsed)
    outlook, burst = outlook_of(model, rules.settings[0], rules.alarms[0]), local_array(1, BURST)[0]
    slot = topic_at(window, position)
    is_live = slot != NONE and model.topics.standings[slot].state == LIVE
    find_topic_burst(model, outlook, slot if is_live else NONE, burst)
    if not (burst.count and _judge(model, rules, output, outlook, burst)) and position == outlook.now:
        find_word_burst(model, outlook, vector_of(window, text), burst)
        if burst.count:
            _judge(model, rules, output, outlook, burst)
