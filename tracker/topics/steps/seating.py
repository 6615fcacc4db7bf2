"""Opening the topics that NMF found in the starting set."""

from tracker.compiled import Array, step
from tracker.compiled.stack import local_array
from tracker.topics.model import Model
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE, add_row, refresh
from tracker.topics.model.window import ADOPTED, text_at, topic_at, vector_of
from tracker.topics.reporting.examples import offer_example
from tracker.topics.reporting.output import EMERGED, LOW, Output, add_notice, add_placement
from tracker.topics.rules.fitting import FIT, cosine_at, fit_one
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.looks import look_again
from tracker.topics.steps.membership import count
from tracker.topics.steps.themes import regroup


@step
def _tell_seated(model: Model, output: Output, position: int, slot: int) -> None:
    text = text_at(model.window, position)
    terms, fit = vector_of(model.window, text), local_array(1, FIT)[0]
    fit_one(fit, slot, cosine_at(model, position, model.topics.profiles[slot]))
    text.status = ADOPTED
    offer_example(model.topics.details[slot], position, terms, model.vocabulary.words, fit.weights[0])
    add_placement(model, output, position, NONE, fit)


@step
def seat(model: Model, rules: Rules, output: Output, seats: Array) -> None:
    """`seats` has each text's topic or NONE, numbered from 0. The table of topics is empty."""
    window, topics, bounds = model.window, model.topics, model.window.bounds[0]
    # The clock may have needed some texts to find the right time.
    for position in range(bounds.read - 1, bounds.oldest - 1, -1):
        text, later = text_at(window, position), text_at(window, position + 1)
        text.time = text.time if text.time <= later.time else later.time
    for i in range(len(seats)):
        while topics.counts[0].rows <= seats[i]:
            add_row(topics, LIVE, bounds.placed, model.clock[0].elapsed)
        if seats[i] != NONE:
            terms = vector_of(window, text_at(window, bounds.oldest + i))
            for j in range(len(terms)):
                model.vocabulary.words[terms[j].index].admitted = True
            count(model, bounds.oldest + i, int(seats[i]), 0.0)
    opened = topics.counts[0].rows
    for slot in range(opened):
        refresh(topics, slot, rules.tuning[0].most_mass)
    for position in range(bounds.oldest, bounds.read + 1):
        if topic_at(window, position) != NONE:
            _tell_seated(model, output, position, topic_at(window, position))
        else:
            look_again(model, rules, output, position, rules.tuning[0].match, NONE)
    for slot in range(opened):
        regroup(model, rules, output, slot)
    for slot in range(opened):
        notice = add_notice(model, output, EMERGED, slot)
        notice.initial, notice.severity = True, LOW
