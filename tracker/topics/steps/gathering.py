"""Bringing a burst's texts into one topic, so that its alarm, its counts and its texts agree."""

import math

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.topics.alarms.subjects import is_departure
from tracker.topics.model import Model
from tracker.topics.model.profile import cohesion, tidy
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE, WHOLE
from tracker.topics.model.window import text_at, topic_at
from tracker.topics.reporting.output import Output
from tracker.topics.rules.fitting import FIT, cosine_at, fit_one
from tracker.topics.rules.kinship import Group
from tracker.topics.rules.matching import CANDIDATE
from tracker.topics.rules.thresholds import least_separation
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.births import found_topic
from tracker.topics.steps.kin import KIN, find_kin
from tracker.topics.steps.membership import assign, release, sum_texts, teach

_LEADS = 0.3  # the weight of a word that a topic is known by
_LED_COSINE = 0.6  # of the usual, which such a topic, or one that a user merged, needs to be a burst's twin


@step
def _cosine_to_others(model: Model, profile: Record, position: int, is_member: bool) -> float:
    cosine = cosine_at(model, position, profile)
    product = cosine * math.sqrt(profile.square)
    return max(product - 1, 0.0) / math.sqrt(max(profile.square - 2 * product + 1, 1.0)) if is_member else cosine


@step
def may_join(model: Model, tuning: Record, position: int, profile: Record, is_member: bool) -> bool:
    """Whether a text as a whole is near a group, and hardly nearer to the topic that it has. One word is not enough."""
    slot, least = topic_at(model.window, position), tuning.near * model.norms[0].nearest
    if text_at(model.window, position).replaced or (slot != NONE and model.topics.details[slot].pinned == WHOLE):
        return False
    if slot != NONE:
        least = max(least, tuning.loyalty * _cosine_to_others(model, model.topics.profiles[slot], position, True))
    return bool(_cosine_to_others(model, profile, position, is_member) >= least)


@step
def move_text(model: Model, output: Output, position: int, slot: int) -> None:
    text, fit = text_at(model.window, position), local_array(1, FIT)[0]
    fit_one(fit, slot, cosine_at(model, position, model.topics.profiles[slot]))
    assign(model, output, position, fit, release(model, position))
    text.affinity = 1  # it needs no last look


@step
def sum_burst(model: Model, members: Array, summed: Record) -> None:
    sum_texts(model, members, summed)
    tidy(summed, math.inf)


@step
def twin_of(model: Model, tuning: Record, summed: Record, lead: int) -> int:
    """The live topic that one made of a burst would repeat, or NONE. `lead` is the word that has risen most."""
    kin = local_array(KIN, CANDIDATE)
    for i in range(find_kin(model, Group(summed, NONE), False, kin)):
        slot = int(kin[i].slot)
        detail = model.topics.details[slot]
        is_led = detail.pinned == WHOLE
        for k in range(detail.indexed):
            is_led |= detail.leading[k].index == lead and detail.leading[k].weight >= _LEADS
        least = tuning.same * (_LED_COSINE if is_led else 1.0)
        if model.topics.standings[slot].state == LIVE and kin[i].cosine >= least:
            return NONE if is_departure(model, tuning, summed, slot) else slot
    return NONE


@step
def found_on_burst(model: Model, rules: Rules, output: Output, chosen: Array, summed: Record, surprise: float) -> int:
    """Make texts a topic, however near it is to others, and return its slot. `summed` is room for their profile."""
    kin, slot = local_array(KIN, CANDIDATE), int(model.topics.counts[0].rows)
    parent, most = NONE, len(chosen) // 2
    for i in range(len(chosen)):
        held_by, held = topic_at(model.window, chosen[i]), 0
        if held_by != NONE:
            teach(model, chosen[i], held_by, -1)
            for j in range(len(chosen)):
                held += topic_at(model.window, chosen[j]) == held_by
            parent, most = (held_by, held) if held > most else (parent, most)
    sum_burst(model, chosen, summed)
    separation = 1 - float(kin[0].cosine) if find_kin(model, Group(summed, NONE), False, kin) else 1.0
    threshold = least_separation(rules.settings[0], rules.tuning[0], summed.mass, cohesion(summed))
    evidence = max(1 - cohesion(summed), 0.0), separation, threshold, surprise
    found_topic(model, rules, output, chosen, summed, parent, evidence)
    for i in range(len(chosen)):
        text_at(model.window, chosen[i]).affinity = 1
    return slot
