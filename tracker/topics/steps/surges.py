"""Raising the alarm for a burst that ends with a text, in a topic that holds the burst."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.topics.alarms.bursts import BURST, Outlook, find_topic_burst, find_word_burst, outlook_of
from tracker.topics.alarms.incidents import (
    begin_incident,
    is_fresh,
    is_high,
    is_routine,
    move_high_bar,
    needed_strength,
    share_with_theme,
    told_before,
)
from tracker.topics.alarms.strength import LIKENESS, compare_texts, strength_of, voice_of, weigh_shared_words
from tracker.topics.alarms.subjects import is_faster, is_inside, is_tag, is_usual_now, spread_of
from tracker.topics.model import Model
from tracker.topics.model.profile import ARRIVALS, PROFILE
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import EXAMPLES, LIVE, TOLD_WORDS, WHOLE
from tracker.topics.model.window import text_at, topic_at, vector_of
from tracker.topics.reporting.keywords import write_keywords
from tracker.topics.reporting.output import EMERGED, HIGH, LOW, MEDIUM, REVIVED, SURGED, Output, add_notice
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.gathering import found_on_burst, gather, may_move, move_text, twin_of
from tracker.topics.steps.membership import sum_texts

_LEAST_SHOWN = 3  # of a burst's texts must still be in the window
_BATCH_VOICE = 0.75  # the mean of its texts', below which a burst is from a template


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
    move_high_bar(model.norms[0], rules.alarms[0], level == HIGH)
    notice.severity = level
    if notice.kind == SURGED:
        notice.figures[0], notice.figures[1] = burst.count / burst.span, burst.expected
    if count < 2:
        return
    likeness, summed = local_array(1, LIKENESS)[0], local_array(1, PROFILE)[0]
    compare_texts(window, model.vocabulary.places, shown[:count], likeness)
    for i in range(EXAMPLES):
        best = 0
        for j in range(count):
            best = j if likeness.fits[j] > likeness.fits[best] else best
        notice.examples[i], notice.example_scores[i] = shown[best] if i < count else 0, EXAMPLES - i
        likeness.fits[best] = -1
    if notice.kind == SURGED:
        sum_texts(model, shown[:count], summed)
        write_keywords(model, summed, notice.wording, local_array(TOLD_WORDS, np.int32))


@step
def _count_texts(model: Model, tuning: Record, members: Array, slot: int, only: bool) -> None:
    """Mark them as an incident's, which is that of the topic unless it is NONE."""
    for i in range(len(members)):
        text = text_at(model.window, members[i])
        if only and topic_at(model.window, members[i]) != slot and topic_at(model.window, members[i]) != NONE:
            continue
        if not text.alarmed and slot != NONE:
            model.topics.details[slot].incident.texts += voice_of(model, tuning, members, i)
        text.alarmed = True
    if slot != NONE:
        share_with_theme(model, slot)


@step
def _follow(model: Model, rules: Rules, output: Output, outlook: Outlook, burst: Record, slot: int) -> None:
    """An incident goes on. It is told once more if it grows to high, or out of its routine."""
    members, tuning = burst.positions[: burst.count], rules.alarms[0]
    _count_texts(model, tuning, members, slot, True)
    if slot == NONE or not is_fresh(model, model.topics.details[slot].incident):
        return
    incident = model.topics.details[slot].incident
    is_its_word = burst.word != NONE and model.vocabulary.words[burst.word].key == incident.word
    if is_its_word and topic_at(model.window, members[0]) != slot and may_move(model, members[0]):
        move_text(model, output, members[0], slot)
    level = HIGH if is_high(model.norms[0], outlook, tuning, incident) else MEDIUM
    if level > incident.level and not is_routine(tuning, incident) and topic_at(model.window, members[0]) == slot:
        incident.level = level
        _tell(model, rules, output, slot, burst)


@step
def _judge(model: Model, rules: Rules, output: Output, outlook: Outlook, burst: Record) -> bool:
    """Returns whether the burst is an incident, old or new."""
    window, tuning, members = model.window, rules.alarms[0], burst.positions[: burst.count]
    is_told, owner = told_before(model, tuning, members)
    if is_told:
        _follow(model, rules, output, outlook, burst, owner)
        return True
    began = text_at(window, members[burst.count - 1]).elapsed
    seconds = model.clock[0].elapsed - began if model.clock[0].has_times else math.nan
    if members[min(_LEAST_SHOWN, burst.count) - 1] < window.bounds[0].oldest:
        return False
    voices, likeness = 0.0, local_array(1, LIKENESS)[0]
    for i in range(len(members)):
        voices += voice_of(model, tuning, members, i)
    if voices < outlook.size - 0.5 or not is_faster(model.norms[0], outlook, burst, seconds):
        return False
    compare_texts(window, model.vocabulary.places, members, likeness)
    weigh_shared_words(model, outlook, burst, likeness)
    needed = needed_strength(model, outlook, rules.settings[0], tuning, members)
    needed *= (min(max(model.norms[0].daily_texts or 200.0, 30.0), 200.0) / 200) ** tuning.volume
    needed *= (7 / min(voices, 11.0)) ** tuning.bulk
    if text_at(window, members[0]).author and model.vocabulary.totals[0].has_authors:
        needed /= 1 + tuning.authors
    if likeness.word_surprise + min(likeness.company, 25.0) * tuning.hard < tuning.risen * outlook.surprise:
        return False
    if strength_of(tuning, burst, likeness, seconds) * voices < needed * len(members):
        return False
    spread = spread_of(model, members)
    if is_tag(model, outlook, tuning, burst, likeness, spread):
        return False

    slot = spread.main if spread.held >= tuning.home * len(members) else NONE
    is_whole = slot != NONE and not is_inside(model, outlook, burst, slot)
    twin = NONE if is_whole else twin_of(model, tuning, members, likeness.lead)
    if twin != NONE:
        slot = twin
    elif is_whole and burst.word != NONE and burst.surprise < outlook.surprise + tuning.fluke:
        return False
    is_whole |= twin != NONE
    if is_whole and is_usual_now(model, outlook, burst, slot):
        return False
    if is_whole and is_fresh(model, model.topics.details[slot].incident):
        _follow(model, rules, output, outlook, burst, slot)
        return True
    is_founded = not is_whole and (slot == NONE or model.topics.details[slot].pinned != WHOLE)
    if is_founded:
        slot = found_on_burst(model, rules, output, burst, likeness, slot)
        if slot == NONE:
            return False
    else:
        gather(model, output, members, likeness.fits, slot, twin != NONE)
    begin_incident(model, slot, LOW, float(len(members)), voices < _BATCH_VOICE * len(members))
    incident = model.topics.details[slot].incident
    if is_founded and burst.word != NONE:
        incident.word = model.vocabulary.words[burst.word].key
    _count_texts(model, tuning, members, slot, False)
    if not is_routine(tuning, incident):
        incident.level = MEDIUM
        _tell(model, rules, output, slot, burst)
    return True


@step
def watch_text(model: Model, rules: Rules, output: Output, position: int) -> None:
    """Look for a burst of the text's topic and, if the text is the newest, of its words."""
    window, text = model.window, text_at(model.window, position)
    if output.progress[0].is_silent or text.is_copy or text.replaced or not text.length:
        return
    outlook, burst = outlook_of(model, rules.settings[0], rules.alarms[0]), local_array(1, BURST)[0]
    slot = topic_at(window, position)
    find_topic_burst(
        model, outlook, slot if slot != NONE and model.topics.standings[slot].state == LIVE else NONE, burst
    )
    if not (burst.count and _judge(model, rules, output, outlook, burst)) and position == outlook.now:
        find_word_burst(model, outlook, vector_of(window, text), burst)
        if burst.count:
            _judge(model, rules, output, outlook, burst)
