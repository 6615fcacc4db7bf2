"""Merging two topics because a user says so, and parting two that were merged."""

import math
from typing import NamedTuple

import numpy as np

from tracker.compiled import Array, Record
from tracker.topics.model import Model
from tracker.topics.model.profile import PROFILE, pool, scale_meaning, terms_of
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import KEPT, LIVE, WHOLE, add_row, refresh
from tracker.topics.model.window import text_at, topic_at, vector_of
from tracker.topics.reporting.output import EMERGED, LOW, Output, add_notice
from tracker.topics.rules.fitting import FIT, fit_one
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.membership import assign, release
from tracker.topics.steps.states import absorb, announce_revival, keep_within_limit, retire, wake

_LEAST_BALANCE = 1.0  # the lighter topic's weight in a merged one, against the heavier's


class Sketch(NamedTuple):
    """A topic as it was before a merge."""

    weights: Array  # a unit vector, by word
    texts: int


def force_merge(model: Model, rules: Rules, output: Output, kept: int, gone: int) -> None:
    were_retired = [_revive(model, output, slot) for slot in (kept, gone)]
    # Texts find a topic by its heaviest words, so those of a small topic must not drown in a big one.
    lighter, heavier = sorted((model.topics.profiles[slot] for slot in (kept, gone)), key=lambda each: each.square)
    if lighter.square > 0:
        _scale(lighter, max(_LEAST_BALANCE * math.sqrt(heavier.square / lighter.square), 1.0))
    absorb(model, rules, output, kept, gone)
    model.topics.details[kept].pinned = WHOLE
    if all(were_retired):
        retire(model, output, kept)


def part(model: Model, rules: Rules, output: Output, host: int, leaving: Sketch, staying: Sketch) -> int:
    """Found a topic on what the host has of the leaving one: its remembered texts, and its words. Returns its slot."""
    topics, window, places = model.topics, model.window, model.vocabulary.places
    bounds, most_mass = window.bounds[0], rules.tuning[0].most_mass
    slot = add_row(topics, LIVE, bounds.placed, model.clock[0].elapsed)
    topics.details[slot].pinned = topics.details[host].pinned = KEPT

    lead, members = leaving.weights - staying.weights, {}
    for position in range(bounds.remembered, bounds.placed + 1):
        if topic_at(window, position) == host:
            terms = vector_of(window, text_at(window, position))
            if terms["weight"] @ lead[terms["index"]] > 0:
                members[position] = terms
    previous = [release(model, position) for position in members]
    share = _share_of(topics.profiles[host], leaving, staying, len(members))
    pool(topics.profiles[host], share, -1, places)
    if topics.standings[host].theme != NONE:
        pool(topics.profiles[topics.standings[host].theme], share, -1, places)
    pool(topics.profiles[slot], share, 1, places)
    fit = np.zeros(1, FIT)[0]
    for (position, terms), earlier in zip(members.items(), previous, strict=True):
        fit_one(fit, slot, min(max(float(terms["weight"] @ leaving.weights[terms["index"]]), 0.0), 1.0))
        assign(model, output, position, fit, earlier)
    for each in (host, slot):
        refresh(topics, each, most_mass)

    notice = add_notice(model, output, EMERGED, slot)
    notice.severity, notice.other = LOW, topics.details[host].id
    keep_within_limit(model, rules.settings[0], output, slot)
    return slot


def _revive(model: Model, output: Output, slot: int) -> bool:
    """Subscribers expect only live topics to merge."""
    if is_back := wake(model, slot):
        announce_revival(model, output, slot)
    return is_back


def _scale(profile: Record, factor: float) -> None:
    """As if each of its texts had come so many times."""
    terms_of(profile)["weight"] *= factor
    profile.mass, profile.own_square = profile.mass * factor, profile.own_square * factor
    profile.square *= factor * factor
    scale_meaning(profile, factor, factor)


def _share_of(host: Record, leaving: Sketch, staying: Sketch, moved: int) -> Record:
    """The part of the host's profile that came from texts of the leaving topic which are no longer remembered."""
    share, terms = np.zeros(1, PROFILE)[0], terms_of(host)
    claim, rival = (each.weights[terms["index"]] * each.texts for each in (leaving, staying))
    weights = terms["weight"] * claim / np.maximum(claim + rival, 1e-9)
    fraction = math.sqrt(float(weights @ weights) / max(host.square, 1e-9))
    share.length = len(terms)
    terms_of(share)["index"], terms_of(share)["weight"] = terms["index"], weights
    share.count = min(max(leaving.texts - moved, 0), max(host.count - 1, 0))
    share.mass, share.own_square = fraction * host.mass / (1 + fraction), fraction * host.own_square / (1 + fraction)
    share.paces[:], share.paced_at = host.paces * share.count / max(host.count, 1), host.paced_at
    share.first = host.first
    return share
