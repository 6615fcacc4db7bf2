"""Ways to look at a model and leave it as it is."""

import numpy as np

from tracker.compiled import Array, kernel
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM, mark, unmark
from tracker.text.ignoring import Ignored
from tracker.text.words import spelled
from tracker.topics.model import Model
from tracker.topics.model.meanings import MEANING, centre_first
from tracker.topics.model.profile import PROFILE, clear
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE, TOLD_WORDS
from tracker.topics.model.vocabulary import count_word
from tracker.topics.model.window import EMERGING, EMPTY, MATCHED, NEIGHBOURS
from tracker.topics.reporting.output import Output, describe, write_fit
from tracker.topics.rules.evidence import TEXT_EVIDENCE
from tracker.topics.rules.fitting import FIT, fit_mixture, fit_one
from tracker.topics.rules.matching import CANDIDATE, CANDIDATES, best_candidate, judge_topics
from tracker.topics.rules.neighbours import find_texts
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.intake import weigh_words


def newly_ignored(model: Model, before: Ignored, now: Ignored) -> Array:
    """The keys of the model's words that only the later settings leave out."""
    size = model.vocabulary.size
    keys, spellings = model.vocabulary.words["key"][:size], model.vocabulary.spellings[:size]
    written = spelled(spellings["letters"], spellings["length"])
    return np.asarray(keys[now.among(keys, written) & ~before.among(keys, written)])


@kernel
def describe_rows(model: Model, slots: Array, notices: Array) -> None:
    told = local_array(TOLD_WORDS, np.int32)
    for i in range(len(slots)):
        describe(model, slots[i], notices[i], told)


@kernel
def try_text(model: Model, rules: Rules, slots: Array, words: Array, bag: Array, given: Array, output: Output) -> None:
    """Write the placement that a text would get. Its `bag` counts copies of its words, whose `slots` may be NONE."""
    position, places, known = model.window.bounds[0].read + 1, model.vocabulary.places, 0
    for i in range(len(bag)):
        count_word(words[i], float(bag[i].weight), position, 0.0)
    for i in range(weigh_words(model, rules, words, bag, output.trace, position)):
        bag[known].index, bag[known].weight = slots[bag[i].index], bag[i].weight
        known += bag[known].index != NONE
    terms, near, no_cluster = bag[:known], local_array(NEIGHBOURS, TERM), local_array(1, PROFILE)[0]
    candidates, evidence = local_array(CANDIDATES, CANDIDATE), local_array(CANDIDATES, TEXT_EVIDENCE)
    clear(no_cluster)
    meaning = local_array(1, MEANING)[0]
    centre_first(given, model.norms[0].usual_meaning, meaning)
    mark(places, terms)
    near = near[: find_texts(model.window, terms, meaning, places, position, near, local_array(1, np.float32)[:0])]
    count = judge_topics(model, rules, terms, meaning, near, position, no_cluster, 0.0, candidates, evidence)
    unmark(places, terms)

    fit, standings, nearest = local_array(1, FIT)[0], model.topics.standings, 0.0
    for i in range(count):
        candidates[i].cosine *= standings[candidates[i].slot].state == LIVE
        nearest = max(nearest, candidates[i].cosine)
    best = best_candidate(candidates[:count], standings, rules.tuning[0].match, rules.tuning[0], model.norms[0])
    if best == NONE:
        fit_one(fit, NONE, nearest)
    else:
        fit_mixture(fit, model.topics, places, candidates[:count], best)
    write_fit(
        output.placements[0], MATCHED if fit.count else EMERGING if len(bag) else EMPTY, fit, model.topics.details
    )
