"""Giving a text its topic, and taking it away again."""

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM
from tracker.topics.alarms.rhythm import add_to_rhythm, day_part_at
from tracker.topics.model import Model
from tracker.topics.model.profile import clear, count_text
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import widen_lifetime
from tracker.topics.model.window import (
    ADOPTED,
    EMERGING,
    TEXT_WORDS,
    meaning_at,
    set_topic,
    text_at,
    topic_at,
    vector_of,
)
from tracker.topics.reporting.examples import offer_example, withdraw_example
from tracker.topics.reporting.output import Output, add_placement
from tracker.topics.rules.splitting import strained


@step
def _teachable(terms: Array, words: Array, needs_lift: bool) -> np.uint64:
    bits = np.uint64(0)
    for i in range(len(terms)):
        word = words[terms[i].index]
        bits |= np.uint64((word.admitted or not needs_lift) and not word.ignored) << np.uint64(i)
    return bits


@step
def _count_in(model: Model, profile: Record, position: int, bits: np.uint64, sign: int) -> None:
    text, chosen, count = text_at(model.window, position), local_array(TEXT_WORDS, TERM), 0
    terms = vector_of(model.window, text)
    for i in range(len(terms)):
        chosen[count].index, chosen[count].weight = terms[i].index, terms[i].weight
        count += int(bits >> np.uint64(i) & np.uint64(1))
    meaning = meaning_at(model.window, position)
    count_text(profile, chosen[:count], meaning, position, text.elapsed, sign, model.vocabulary.places)


@step
def sum_texts(model: Model, positions: Array, profile: Record) -> None:
    """Make a profile of some remembered texts."""
    clear(profile)
    for i in range(len(positions)):
        terms = vector_of(model.window, text_at(model.window, positions[i]))
        _count_in(model, profile, int(positions[i]), _teachable(terms, model.vocabulary.words, False), 1)


@step
def teach(model: Model, position: int, slot: int, sign: int) -> None:
    """Add a text to its topic's profile and theme or, with a sign of -1, take it out. A copy teaches nothing."""
    text, topics = text_at(model.window, position), model.topics
    if not text.is_copy:
        if sign > 0:
            text.taught = _teachable(vector_of(model.window, text), model.vocabulary.words, True)
        _count_in(model, topics.profiles[slot], position, text.taught, sign)
        if topics.standings[slot].theme != NONE:
            _count_in(model, topics.profiles[topics.standings[slot].theme], position, text.taught, sign)
        add_to_rhythm(topics.details[slot].rhythm, day_part_at(text.elapsed), float(sign))


@step
def uncount(model: Model, position: int) -> int:
    """Take a text that teaches nothing now from its topic. Returns that topic's id, or NONE."""
    slot = topic_at(model.window, position)
    if slot == NONE:
        return NONE
    detail, standing = model.topics.details[slot], model.topics.standings[slot]
    set_topic(model.window, position, NONE)
    if position >= model.window.bounds[0].oldest:
        detail.texts, standing.share = max(detail.texts - 1, 0), max(standing.share - 1, 0.0)
        withdraw_example(detail, position)
    return int(detail.id)


@step
def release(model: Model, position: int) -> int:
    """Take a text from its topic, if it has one. Returns that topic's id, or NONE."""
    if topic_at(model.window, position) != NONE:
        teach(model, position, topic_at(model.window, position), -1)
    return uncount(model, position)


@step
def count(model: Model, position: int, slot: int, cosine: float) -> None:
    """Put a text that has no topic into one. Only those of the window are told so, and count among its texts."""
    text, detail = text_at(model.window, position), model.topics.details[slot]
    detail.strain = strained(detail.strain, cosine, model.topics.profiles[slot])
    set_topic(model.window, position, slot)
    teach(model, position, slot, 1)
    text.held = False
    if position >= model.window.bounds[0].oldest:
        detail.texts += 1
        model.topics.standings[slot].share += 1
        widen_lifetime(detail, position, text.time)
        if not text.is_copy or detail.texts == 1:
            offer_example(detail, position, vector_of(model.window, text), model.vocabulary.words, cosine)


@step
def assign(model: Model, output: Output, position: int, fit: Record, previous: int) -> None:
    """Put a text that has no topic into the main one of `fit`, and say so."""
    text = text_at(model.window, position)
    count(model, position, int(fit.slots[0]), fit.weights[0])
    if position >= model.window.bounds[0].oldest:
        text.status = ADOPTED if text.status == EMERGING else text.status
        add_placement(model, output, position, previous, fit)
