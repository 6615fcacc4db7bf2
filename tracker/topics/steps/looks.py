"""Comparing a text of the window with the topics, and looking again when more is known."""

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import mark, unmark
from tracker.topics.model import Model
from tracker.topics.model.profile import PROFILE, clear
from tracker.topics.model.tables import NONE
from tracker.topics.model.window import EMERGING, meaning_at, text_at, topic_at, vector_of
from tracker.topics.reporting.output import Output, add_placement
from tracker.topics.reporting.trace import Trace, trace_text
from tracker.topics.rules.evidence import TEXT_EVIDENCE
from tracker.topics.rules.fitting import FIT, cosine_at, fit_mixture, fit_one
from tracker.topics.rules.kinship import Group
from tracker.topics.rules.matching import CANDIDATE, CANDIDATES, CLUSTER, best_candidate, judge_topics, trusted
from tracker.topics.rules.thresholds import affinity_scale
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.membership import assign, teach, uncount
from tracker.topics.steps.states import announce_revival, keep_within_limit, wake

_LOYALTY = 1.1  # how much better another topic must be than a text's own


@step
def look(
    model: Model, rules: Rules, trace: Trace, position: int, cluster: Record, surprise: float, candidates: Array
) -> int:
    """Fill in the text's candidates. Returns how many."""
    text, places = text_at(model.window, position), model.vocabulary.places
    terms, near, evidence = (
        vector_of(model.window, text),
        text.near[: text.neighbours],
        local_array(CANDIDATES, TEXT_EVIDENCE),
    )
    mark(places, terms)
    meaning = meaning_at(model.window, position)
    count = judge_topics(model, rules, terms, meaning, near, position, cluster, surprise, candidates, evidence)
    unmark(places, terms)
    for i in range(count if len(trace.texts) else 0):
        slot = np.int64(candidates[i].slot)
        other = Group(cluster, NONE) if slot == CLUSTER else Group(model.topics.profiles[slot], slot)
        trace_text(trace, model, evidence[i : i + 1], position, other)
    return count


@step
def join_topic(model: Model, rules: Rules, output: Output, position: int, fit: Record, previous: int) -> None:
    """Assign a text, and revive its topic if need be."""
    slot = int(fit.slots[0])
    is_back = wake(model, slot)
    assign(model, output, position, fit, previous)
    if is_back:
        announce_revival(model, output, slot)
        keep_within_limit(model, rules.settings[0], output, slot)


@step
def look_again(model: Model, rules: Rules, output: Output, position: int, least_match: float, wanted: int) -> int:
    """Move a text to the best topic, or only if that is the `wanted` one. Returns its new slot, or NONE.

    With none wanted, a text that turns out not to belong to its topic, nor to another, goes back to the emerging set.
    """
    text, own = text_at(model.window, position), topic_at(model.window, position)
    if text.replaced or not text.length:
        return NONE
    if own != NONE:
        teach(model, position, own, -1)  # or it would be evidence for itself
    candidates, fit, no_cluster = local_array(CANDIDATES, CANDIDATE), local_array(1, FIT)[0], local_array(1, PROFILE)[0]
    clear(no_cluster)
    count = look(model, rules, output.trace, position, no_cluster, 0.0, candidates)
    at_home, tuning = 0.0, rules.tuning[0]
    for i in range(count):
        if candidates[i].slot == own:
            candidates[i].affinity *= _LOYALTY
            at_home = trusted(candidates[i])
    best = best_candidate(candidates[:count], model.topics.standings, least_match, tuning, model.norms[0])
    slot = NONE if best == NONE else int(candidates[best].slot)
    may_leave = own != NONE and wanted == NONE and model.topics.profiles[own].count >= rules.settings[0].min_support
    if best == NONE and may_leave and at_home < tuning.stay * affinity_scale(tuning, model.norms[0]):
        text.status = EMERGING
        fit_one(fit, NONE, cosine_at(model, position, model.topics.profiles[own]))
        add_placement(model, output, position, uncount(model, position), fit)
        return NONE
    if best == NONE or slot == own or (wanted != NONE and slot != wanted):
        if own != NONE:
            teach(model, position, own, 1)
        return NONE
    text.affinity = trusted(candidates[best])
    fit_mixture(fit, model.topics, model.vocabulary.places, candidates[:count], best)
    join_topic(model, rules, output, position, fit, uncount(model, position))
    return slot
