"""Giving a text its topic, and what the topic learns from it."""

from tracker.compiled import Record, step
from tracker.topics.examples import offer_example
from tracker.topics.history import FIRST_ASSIGNMENT
from tracker.topics.matching import explain, set_prior
from tracker.topics.output import add_placement
from tracker.topics.signatures import add_overlap, add_to_totals
from tracker.topics.state import ADOPTED, EMERGING, GONE, NONE, State
from tracker.topics.surges import note_arrival
from tracker.topics.window import cells_of, load_terms, text_at

TEACH_POWER = 1.0


@step
def topic_of(state: State, text: Record) -> int:
    """The slot of the text's topic, with merges followed."""
    slot = text.topic
    while slot != NONE and state.topics[slot].state == GONE:
        slot = state.topics[slot].into
    return int(slot)


@step
def assign(state: State, position: int, fit: Record, is_first: bool) -> None:
    """Give a text the main topic of `fit`, in place of any that it had."""
    text, slot = text_at(state.texts, position), fit.topics[0]
    topic, standing, previous = state.topics[slot], state.standings[slot], FIRST_ASSIGNMENT if is_first else NONE
    before = topic_of(state, text)
    if before != NONE:
        loser = state.topics[before]
        previous = loser.id
        loser.texts -= 1
        loser.support = max(1, loser.support - (not text.repeat))
    is_news = not text.repeat and (before != NONE or not text.counted)
    text.topic, text.score, text.counted = slot, fit.score, True
    add_placement(state, position, text, previous, fit)

    topic.texts += 1
    if position < topic.first_position:
        topic.first_position, topic.first_time = position, text.time
    if position > topic.last_position:
        topic.last_position, topic.last_time = position, text.time
    topic.share += 1
    standing.recent += 1
    standing.lately += state.stream[0].placed - position < 100
    set_prior(standing, state.stream[0].placed)
    if is_news:
        topic.support += 1
        note_arrival(state.stream[0], topic, position, text.elapsed)
    if is_news or topic.examples[0] == 0:
        offer_example(topic, position, cells_of(state.cells, text), state.words, fit.weights[0])


@step
def teach(state: State, size: int, fit: Record) -> None:
    """Add the text in `terms` to WᵀX and WᵀW, in the rows of its main topic."""
    topic, weight = state.topics[fit.topics[0]], fit.weights[0] ** TEACH_POWER
    add_to_totals(state, fit.topics[0], state.work[0].terms, size, weight)
    topic.mass += weight * fit.weights[0]
    topic.taught += 1
    for i in range(1, fit.count):
        add_overlap(topic, fit.topics[i], weight * fit.weights[i])


@step
def reconsider(state: State, position: int, least_score: float) -> None:
    """Fit a text of the window again, and move it if it now belongs elsewhere."""
    text = text_at(state.texts, position)
    if text.replaced:
        return
    fit = explain(state, load_terms(cells_of(state.cells, text), state.work[0].terms), least_score)
    if fit.count and fit.topics[0] != topic_of(state, text):
        if text.status == EMERGING:
            text.status = ADOPTED
        assign(state, position, fit, False)
