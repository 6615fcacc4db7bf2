"""A text's first assignment, and its later ones."""

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.topics.model import Model
from tracker.topics.model.norms import add_distance, sample_rate
from tracker.topics.model.profile import PROFILE
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE
from tracker.topics.model.window import MATCHED, text_at, topic_at
from tracker.topics.reporting.history import FIRST_ASSIGNMENT
from tracker.topics.reporting.output import Output, add_placement
from tracker.topics.rules.emerging import CLUSTER_TEXTS, find_cluster, surprise_of
from tracker.topics.rules.fitting import FIT, fit_mixture, fit_one
from tracker.topics.rules.matching import CANDIDATE, CANDIDATES, CLUSTER, best_candidate, trusted
from tracker.topics.rules.thresholds import emergence_threshold, least_surprise
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.births import adopt_neighbours, settle_cluster
from tracker.topics.steps.looks import join_topic, look, look_again
from tracker.topics.steps.membership import sum_texts
from tracker.topics.steps.review import is_due, review


@step
def _note_norms(norms: Record, candidates: Array) -> float:
    """Returns the cosine to the nearest topic."""
    nearest = affinity = 0.0
    for i in range(len(candidates)):
        nearest = max(nearest, candidates[i].cosine if candidates[i].slot != CLUSTER else 0.0)
        affinity = max(affinity, candidates[i].affinity)
    norms.affinity += min(sample_rate(norms), 0.005) * (affinity + 1e-9 - norms.affinity)
    norms.samples += 1
    return nearest


@step
def _follow_growth(model: Model, rules: Rules, output: Output, slot: int) -> int:
    topics = model.topics
    if slot != NONE and is_due(topics.profiles[slot], topics.details[slot], rules.settings[0], rules.tuning[0]):
        return review(model, rules, output, slot)
    return slot


@step
def place(model: Model, rules: Rules, output: Output, position: int) -> None:
    """Give a text that has been located its first assignment, and follow what comes of that."""
    window, settings, tuning, norms = model.window, rules.settings[0], rules.tuning[0], model.norms[0]
    text, members, cluster = text_at(window, position), local_array(CLUSTER_TEXTS, np.int64), local_array(1, PROFILE)[0]
    size, spread, surprise = 0, 1.0, 0.0
    if not text.is_copy:
        most_spread = emergence_threshold(settings, tuning, norms)
        size, spread = find_cluster(
            window, model.vocabulary.places, position, settings.min_support, most_spread, members
        )
    if size:
        surprise = surprise_of(model, members[:size])
    needed = tuning.starting_surprise if output.progress[0].is_silent else least_surprise(tuning, norms)
    may_found = size > 0 and surprise >= needed
    sum_texts(model, members[1 : size if may_found else 1], cluster)

    candidates, fit = local_array(CANDIDATES, CANDIDATE), local_array(1, FIT)[0]
    count = look(model, rules, output.trace, position, cluster, surprise, candidates)
    for i in range(count if output.progress[0].is_silent else 0):
        # The first topic has no rivals yet, and would pass for the subject of the whole stream.
        candidates[i].affinity *= candidates[i].cosine >= tuning.starting_cosine * norms.nearest
    best = best_candidate(candidates[:count], model.topics.standings, tuning.match, tuning, norms)
    slot, nearest = NONE if best == NONE else int(candidates[best].slot), _note_norms(norms, candidates[:count])
    text.affinity = 0 if best == NONE else trusted(candidates[best])
    if slot >= 0:
        fit_mixture(fit, model.topics, model.vocabulary.places, candidates[:count], best)
    else:
        fit_one(fit, NONE, nearest)
    if not text.is_copy:
        add_distance(norms, fit.distance)

    is_back = slot >= 0 and model.topics.standings[slot].state != LIVE  # that is news, and doesn't wait
    if slot >= 0 and (fit.distance <= norms.distance_threshold or is_back or output.progress[0].is_silent):
        text.status = MATCHED
        join_topic(model, rules, output, position, fit, FIRST_ASSIGNMENT)
        if is_back:
            adopt_neighbours(model, rules, output, slot)
    else:
        text.held = slot >= 0
        add_placement(model, output, position, FIRST_ASSIGNMENT, fit)
        if slot == CLUSTER:
            settle_cluster(model, rules, output, members[:size], NONE, spread, surprise)
    _follow_growth(model, rules, output, topic_at(window, position))


@step
def end_wait(model: Model, rules: Rules, output: Output, position: int) -> None:
    """A text that only the quantile held back has founded no topic meanwhile, so it goes to the best one."""
    if text_at(model.window, position).held:
        slot = look_again(model, rules, output, position, rules.tuning[0].match, NONE)
        _follow_growth(model, rules, output, slot)


@step
def take_last_look(model: Model, rules: Rules, output: Output, position: int) -> None:
    """Before a text leaves the window, with all that has come since."""
    if topic_at(model.window, position) == NONE or text_at(model.window, position).affinity < rules.tuning[0].sure:
        slot = look_again(model, rules, output, position, rules.tuning[0].second_chance, NONE)
        _follow_growth(model, rules, output, slot)
