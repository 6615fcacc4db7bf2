"""Giving a text its topic."""

from tracker.compiled import Record, step
from tracker.topics.examples import offer_example
from tracker.topics.history import FIRST_ASSIGNMENT
from tracker.topics.matching import LATELY_TEXTS, explain, set_prior
from tracker.topics.output import add_placement
from tracker.topics.rhythm import count_in_rhythm
from tracker.topics.signatures import load_terms
from tracker.topics.state import ADOPTED, EMERGING, GONE, NONE, SEATING, State
from tracker.topics.surges import note_arrival
from tracker.topics.window import cells_of, text_at


@step
def topic_of(state: State, text: Record) -> int:
    """The slot of the text's topic, with merges followed."""
    slot = text.topic
    while slot != NONE and state.standings[slot].state == GONE:
        slot = state.topics[slot].into
    return int(slot)


@step
def widen_lifetime(topic: Record, position: int, time: float) -> None:
    if position <= topic.first_position:
        topic.first_position, topic.first_time = position, time
    if position > topic.last_position:
        topic.last_position, topic.last_time = position, time


@step
def usual_gap(topic: Record) -> float:
    """Texts of the stream from one of the topic's to the next."""
    return float((topic.last_position - topic.first_position) / max(topic.texts - 1, 1))


@step
def assign(state: State, position: int, fit: Record, is_first: bool) -> None:
    """Give a text the main topic of `fit`, in place of any that it had."""
    stream, text, slot = state.stream[0], text_at(state.texts, position), fit.topics[0]
    topic, standing, previous = state.topics[slot], state.standings[slot], FIRST_ASSIGNMENT if is_first else NONE
    before = topic_of(state, text)
    if before != NONE:
        loser = state.topics[before]
        previous = loser.id
        loser.texts = max(0, loser.texts - 1)
        loser.support = max(1, loser.support - (not text.repeat))
    if text.status == EMERGING:
        text.status = ADOPTED
    is_counted = before != NONE or not text.counted
    is_news = is_counted and not text.repeat
    text.topic, text.score, text.counted = slot, fit.score, True
    add_placement(state, position, text, previous, fit)

    topic.texts += is_counted or topic.texts == 0
    widen_lifetime(topic, position, text.time)
    standing.share += 1
    if stream.phase != SEATING:
        standing.recent += 1
        standing.lately += stream.placed - position < LATELY_TEXTS / 2
        set_prior(standing, stream)
    if is_news or topic.support == 0:
        topic.support += 1
        standing.usual += 1
        note_arrival(topic, position, text.elapsed)
        count_in_rhythm(stream, topic.rhythm, text.elapsed)
        offer_example(topic, position, cells_of(state.cells, text), state.words, fit.weights[0])


@step
def reconsider(state: State, position: int, least_score: float) -> None:
    """Fit a text of the window again, and move it if it now belongs elsewhere."""
    text = text_at(state.texts, position)
    if not text.replaced:
        fit = explain(state, load_terms(cells_of(state.cells, text), state.work[0].terms), least_score)
        if fit.count and fit.topics[0] != topic_of(state, text):
            assign(state, position, fit, False)
