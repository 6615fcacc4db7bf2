"""Bringing a burst's texts into one topic, so that its alarm, its counts and its texts agree."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.topics.model import Model
from tracker.topics.model.profile import ARRIVALS, PROFILE, cohesion, cosine_to, tidy
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE, WHOLE
from tracker.topics.model.window import text_at, topic_at, vector_of
from tracker.topics.reporting.output import Output
from tracker.topics.rules.fitting import FIT, fit_one
from tracker.topics.rules.kinship import Group
from tracker.topics.rules.matching import CANDIDATE
from tracker.topics.rules.thresholds import least_separation
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.births import found_topic
from tracker.topics.steps.kin import KIN, find_kin
from tracker.topics.steps.membership import assign, release, sum_texts, teach

_STRAY = 0.6  # of the mean fit, below which a text is in the burst by chance
_LEADS = 0.3  # the weight of a word that a topic is known by


@step
def _belongs(model: Model, members: Array, fits: Array, i: int) -> bool:
    total = 0.0
    for j in range(len(members)):
        total += fits[j]
    return bool(fits[i] * len(members) >= _STRAY * total) and may_move(model, members[i])


@step
def may_move(model: Model, position: int) -> bool:
    slot = topic_at(model.window, position)
    return not text_at(model.window, position).replaced and (slot == NONE or model.topics.details[slot].pinned != WHOLE)


@step
def move_text(model: Model, output: Output, position: int, slot: int) -> None:
    text, fit = text_at(model.window, position), local_array(1, FIT)[0]
    fit_one(fit, slot, cosine_to(model.topics.profiles[slot], vector_of(model.window, text), model.vocabulary.places))
    assign(model, output, position, fit, release(model, position))
    text.affinity = 1  # it needs no last look


@step
def gather(model: Model, output: Output, members: Array, fits: Array, slot: int, takes_all: bool) -> None:
    """Give a topic those of its burst's texts that have none, or all of them."""
    for i in range(len(members)):
        held_by = topic_at(model.window, members[i])
        if held_by != slot and (takes_all or held_by == NONE) and _belongs(model, members, fits, i):
            move_text(model, output, members[i], slot)


@step
def twin_of(model: Model, tuning: Record, members: Array, lead: int) -> int:
    """The live topic that a topic made of these texts would repeat, or NONE. `lead` is the word that has risen most."""
    summed, kin = local_array(1, PROFILE)[0], local_array(KIN, CANDIDATE)
    sum_texts(model, members, summed)
    tidy(summed, math.inf)
    for i in range(find_kin(model, Group(summed, NONE), False, kin)):
        slot, is_led = int(kin[i].slot), False
        detail = model.topics.details[slot]
        for k in range(detail.indexed):
            is_led |= detail.leading[k].index == lead and detail.leading[k].weight >= _LEADS
        if model.topics.standings[slot].state == LIVE and kin[i].cosine >= tuning.same * (0.6 if is_led else 1.0):
            return slot
    return NONE


@step
def found_on_burst(model: Model, rules: Rules, output: Output, burst: Record, likeness: Record, parent: int) -> int:
    """Make a burst a topic, however near it is to others. Returns its slot, or NONE if its texts may not move."""
    members, chosen, count = burst.positions[: burst.count], local_array(ARRIVALS, np.int64), 0
    for i in range(len(members)):
        chosen[count] = members[i]
        count += _belongs(model, members, likeness.fits, i)
    if count < 2 or chosen[0] < model.window.bounds[0].oldest:
        return NONE
    for i in range(count):
        if topic_at(model.window, chosen[i]) != NONE:
            teach(model, chosen[i], topic_at(model.window, chosen[i]), -1)
    summed, kin, slot = local_array(1, PROFILE)[0], local_array(KIN, CANDIDATE), int(model.topics.counts[0].rows)
    sum_texts(model, chosen[:count], summed)
    tidy(summed, math.inf)
    separation = 1 - float(kin[0].cosine) if find_kin(model, Group(summed, NONE), False, kin) else 1.0
    threshold = least_separation(rules.settings[0], rules.tuning[0], summed.mass, cohesion(summed))
    evidence = max(1 - cohesion(summed), 0.0), separation, threshold, burst.surprise
    found_topic(model, rules, output, chosen[:count], summed, parent, evidence)
    for i in range(count):
        text_at(model.window, chosen[i]).affinity = 1
    return slot
