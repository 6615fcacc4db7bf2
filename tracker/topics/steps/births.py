"""What becomes of a cluster of texts: a new topic, or texts for a known one."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM, copy_terms, dot_marked, mark, normalise, unmark
from tracker.topics.model import Model
from tracker.topics.model.meanings import MEANING, point_along
from tracker.topics.model.profile import PROFILE, PROFILE_WORDS, terms_of, tidy
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE, WHOLE, add_row, refresh
from tracker.topics.model.window import NEIGHBOURS, text_at, topic_at
from tracker.topics.reporting.output import EMERGED, LOW, Output, add_notice
from tracker.topics.rules.fitting import FIT, cosine_at, fit_mixture, fit_one
from tracker.topics.rules.kinship import Group
from tracker.topics.rules.matching import CANDIDATE
from tracker.topics.rules.neighbours import find_texts
from tracker.topics.rules.thresholds import emergence_threshold, least_separation
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.kin import KIN, closest_kin, find_kin, is_one_story
from tracker.topics.steps.looks import look_again
from tracker.topics.steps.membership import assign, sum_texts, teach, uncount
from tracker.topics.steps.states import announce_revival, keep_within_limit, wake
from tracker.topics.steps.themes import regroup

_TELLING_WORDS = 5


@step
def _move_texts(model: Model, output: Output, members: Array, like: Record, slot: int) -> None:
    """They teach no topic now. Their distances are taken from the profile `like`."""
    fit = local_array(1, FIT)[0]
    for i in range(len(members) - 1, -1, -1):
        if topic_at(model.window, members[i]) == slot:
            teach(model, members[i], slot, 1)
        else:
            fit_one(fit, slot, cosine_at(model, members[i], like))
            assign(model, output, members[i], fit, uncount(model, members[i]))


@step
def adopt_neighbours(model: Model, rules: Rules, output: Output, slot: int) -> None:
    """Offer a new or revived topic to the texts of the window that are nearest to it."""
    window, places, profile = model.window, model.vocabulary.places, model.topics.profiles[slot]
    terms, meaning = local_array(PROFILE_WORDS, TERM)[: profile.length], local_array(1, MEANING)[0]
    copy_terms(terms_of(profile), terms)
    normalise(terms)
    meaning.scale = 0
    if profile.meaning_length:
        point_along(meaning, profile.meaning)
    near, now = local_array(NEIGHBOURS, TERM), window.bounds[0].placed
    mark(places, terms)
    count = find_texts(window, terms, meaning, places, now, near, local_array(1, np.float32)[:0])
    unmark(places, terms)
    for i in range(count):
        position = now + near[i].index
        if position >= window.bounds[0].oldest and topic_at(window, position) != slot:
            look_again(model, rules, output, position, rules.tuning[0].match, slot)


@step
def found_topic(
    model: Model, rules: Rules, output: Output, members: Array, summed: Record, parent: int, evidence: tuple[float, ...]
) -> None:
    """Make texts, whose profile is `summed`, a topic. `evidence` is d_γ, δ_γ, T_Δ and their surprise."""
    topics, settings, tuning, window = model.topics, rules.settings[0], rules.tuning[0], model.window
    slot = add_row(topics, LIVE, window.bounds[0].placed, model.clock[0].elapsed)
    for i in range(summed.length):
        model.vocabulary.words[summed.terms[i].index].admitted = True
    _move_texts(model, output, members, summed, slot)
    refresh(topics, slot, tuning.most_mass)
    adopt_neighbours(model, rules, output, slot)
    refresh(topics, slot, tuning.most_mass)
    regroup(model, rules, output, slot)

    notice = add_notice(model, output, EMERGED, slot)
    notice.severity = LOW
    notice.other = NONE if parent == NONE else topics.details[parent].id
    notice.figures[0], notice.figures[2], notice.figures[3], notice.figures[4] = evidence
    notice.figures[1] = emergence_threshold(settings, tuning, model.norms[0])
    keep_within_limit(model, settings, output, slot)


@step
def _was_held_back(model: Model, members: Array) -> bool:
    held = 0
    for i in range(len(members)):
        held += text_at(model.window, members[i]).held
    return 2 * held > len(members)


@step
def _was_merged_into(model: Model, summed: Record, slot: int) -> bool:
    """Whether a user has made this topic of several subjects, and a tidy cluster is on one of them."""
    leading, places = terms_of(summed)[:_TELLING_WORDS], model.vocabulary.places
    mark(places, leading)
    shared = dot_marked(places, leading, terms_of(model.topics.profiles[slot]))[1]
    unmark(places, leading)
    return bool(model.topics.details[slot].pinned == WHOLE and shared >= 0.8 * len(leading))


@step
def settle_cluster(
    model: Model, rules: Rules, output: Output, members: Array, parent: int, spread: float, surprise: float
) -> None:
    """Give a cluster to its close kin, or make it a topic if it passes T_Δ. One that does neither may stay as it is.

    Its texts teach no topic now. They are of the emerging set, or were parted from a `parent`.
    """
    settings, tuning, norms = rules.settings[0], rules.tuning[0], model.norms[0]
    summed, kin, fit = local_array(1, PROFILE)[0], local_array(KIN, CANDIDATE), local_array(1, FIT)[0]
    sum_texts(model, members, summed)
    tidy(summed, math.inf)
    count = find_kin(model, Group(summed, NONE), False, kin)
    best = closest_kin(model, rules, output.trace, Group(summed, NONE), kin[:count])
    separation = 1.0
    if count:
        fit_mixture(fit, model.topics, model.vocabulary.places, kin[:count], 0)
        separation = 1 - math.sqrt(1 - fit.distance * fit.distance) * (1 - kin[0].doubt)
    threshold = least_separation(settings, tuning, summed.mass, 1 - spread)
    if count and _was_merged_into(model, summed, int(kin[0].slot)):
        best = 0
    elif best == NONE or not is_one_story(model, rules, summed, kin[best], tuning.hand_over):
        if best == NONE or separation > threshold:
            parent = kin[0].slot if count and _was_held_back(model, members) else parent
            found_topic(model, rules, output, members, summed, parent, (spread, separation, threshold, surprise))
            norms.births += surprise > tuning.surprise
            return
        if parent == NONE and not is_one_story(model, rules, summed, kin[best], tuning.close_hand_over):
            return  # near in its words alone, as two stories from one city are: that is how a topic becomes a bucket
    slot = int(kin[best].slot)
    is_back = wake(model, slot)
    _move_texts(model, output, members, model.topics.profiles[slot], slot)
    if is_back:
        announce_revival(model, output, slot)
        keep_within_limit(model, settings, output, slot)
