"""The life of a text, start to end. The rules:

1. A text enters the window as a bag of words. The starting set only collects, until it can be fitted.
2. NNLS gives its topic weights. It matches if they beat chance and its distance is within the quantile; a match
   teaches its topic, whose row of H is updated as its texts add up. Topics that converge merge.
3. Its residual joins the emerging set. A tight, surprising cluster around it becomes a topic if it is far enough
   from all others, revives a retired one, splits off the topic that holds it, or else goes to the nearest.
4. A topic whose latest texts came far faster than its norm surges.
5. A text without a topic gets a second chance when it leaves the window.
6. At fixed counts the thresholds are recalibrated and faded topics retire.

Each text runs through all of this before the next is read, so batching can't change the result.
"""

from tracker.compiled import kernel, step
from tracker.topics.births import judge_cluster
from tracker.topics.calibration import add_sample, match_score
from tracker.topics.clock import DAY
from tracker.topics.emerging import enter_residual, find_cluster
from tracker.topics.history import FIRST_ASSIGNMENT
from tracker.topics.matching import explain
from tracker.topics.membership import assign, reconsider, teach
from tracker.topics.output import add_placement
from tracker.topics.signatures import update_is_due
from tracker.topics.state import (
    ADOPTED,
    COLLECTING,
    DAY_PARTS,
    EMERGING,
    MATCHED,
    NONE,
    REHEARSING,
    RHYTHM_PARTS,
    RUNNING,
    SEATING,
    State,
)
from tracker.topics.surges import watch_for_surge
from tracker.topics.tracking import review, turn_day_part, update_topic
from tracker.topics.window import Batch, cells_of, load_terms, oldest_has_left, take_in, text_at, tokens_of, weigh

SECOND_CHANCE = 0.6
RECHECK = 0.0
SOON = 0.0
SOON_FACTOR = 1.0
TEACH_FACTOR = 1.0
NOTICES_PER_TEXT = 128

# Why `advance` returned.
DONE, PHASE_ENDED, OUTPUT_FULL, NEEDS_ROOM = range(4)


@step
def _place(state: State, position: int) -> None:
    settings, stream, text = state.settings[0], state.stream[0], text_at(state.texts, position)
    size = load_terms(cells_of(state.cells, text), state.work[0].terms)
    fit = explain(state, size, match_score(stream))
    if not text.repeat and stream.phase != SEATING:
        add_sample(stream.distances, fit.distance)
        add_sample(stream.crowding, fit.crowding)
    grown = NONE
    if fit.count and (fit.distance <= stream.distance_threshold or stream.phase == SEATING):
        teaches = not text.repeat and not text.counted and fit.score >= TEACH_FACTOR * match_score(stream)
        text.status, grown = ADOPTED if stream.phase == SEATING else MATCHED, fit.topics[0]
        assign(state, position, fit, stream.phase == RUNNING)
        if teaches:
            teach(state, size, fit)
    elif stream.phase == RUNNING:
        add_placement(state, position, text, FIRST_ASSIGNMENT, fit)
    enter_residual(state, position, fit)
    if stream.phase == SEATING:
        return
    if not text.repeat and find_cluster(state, position):
        slot = judge_cluster(state)
        grown = grown if slot == NONE else slot
    if grown != NONE:
        if update_is_due(state.topics[grown], settings):
            grown = update_topic(state, grown)
        if stream.phase == RUNNING:
            watch_for_surge(state, grown)


@step
def _slide(state: State) -> None:
    stream = state.stream[0]
    position = stream.placed - int(SOON)
    if SOON > 1 and position >= stream.oldest:
        text = text_at(state.texts, position)
        if text.status == EMERGING:
            reconsider(state, position, SOON_FACTOR * match_score(stream))
    while oldest_has_left(state.settings[0], stream, state.texts):
        text = text_at(state.texts, stream.oldest)
        if text.status == EMERGING or (text.size and text.score < RECHECK * match_score(stream)):
            reconsider(state, stream.oldest, SECOND_CHANCE * match_score(stream))
        stream.oldest += 1


@step
def _is_full(state: State, tokens: int) -> bool:
    stream = state.stream[0]
    first_cell = text_at(state.texts, stream.oldest).first_cell if stream.oldest <= stream.read else stream.cells_used
    return bool(
        stream.read - stream.oldest + 2 > len(state.texts)
        or stream.cells_used - first_cell + 2 * tokens > len(state.cells)
        or stream.words_used + tokens > len(state.words)
        or stream.topics_used == len(state.topics)
    )


@kernel
def advance(state: State, batch: Batch) -> int:
    """Go on through the batch from its text `work.taken`, until it is done or Python is needed."""
    settings, stream, work = state.settings[0], state.stream[0], state.work[0]
    while True:
        is_behind = stream.phase != COLLECTING and stream.placed < stream.read
        if not is_behind and (stream.phase == REHEARSING or stream.phase == SEATING):
            return PHASE_ENDED
        if stream.phase == COLLECTING and (
            stream.collected >= settings.starting_set or stream.read - stream.oldest >= 10 * settings.starting_set
        ):
            return PHASE_ENDED
        if not is_behind and work.taken == len(batch.starts):
            return DONE
        if work.placements + 2 * (stream.read - stream.oldest + 4) > len(
            state.placements
        ) or work.notices + NOTICES_PER_TEXT > len(state.notices):
            return OUTPUT_FULL
        if _is_full(state, 0 if is_behind else len(tokens_of(batch, work.taken))):
            return NEEDS_ROOM

        if not is_behind:
            text = take_in(state, batch, work.taken)
            work.taken += 1
            if stream.phase == COLLECTING or text.size == 0:
                work.fit.distance = 1
                add_placement(state, stream.read, text, FIRST_ASSIGNMENT, work.fit)
            if stream.phase == COLLECTING:
                stream.collected += text.size > 0
                stream.oldest += stream.collected == 0
                continue
        stream.placed += 1
        text = text_at(state.texts, stream.placed)
        if stream.phase == RUNNING and int(stream.elapsed * DAY_PARTS / DAY) > stream.day_part:
            turn_day_part(state)
        stream.rhythm[stream.day_part % RHYTHM_PARTS] += not text.repeat
        if text.size:
            if stream.phase != SEATING:
                weigh(state, text)
            _place(state, stream.placed)
        if stream.phase == RUNNING:
            _slide(state)
        if stream.phase != SEATING and stream.placed % settings.review_every == 0:
            review(state)
