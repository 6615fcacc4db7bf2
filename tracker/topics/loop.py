"""The life of a text, start to end. The rules:

1. A text enters the window as a bag of words. The starting set only collects, until it can be fitted.
2. NNLS gives its topic weights. It matches if they beat chance and its distance is within the quantile; a match
   teaches its topic, whose row of H is updated as its texts add up. Topics that converge merge.
3. Its residual joins the emerging set. A tight, surprising cluster around it becomes a topic if it is far enough
   from all others, revives a retired one, splits off the topic that holds it, or else goes to the nearest.
4. A topic whose latest texts came far faster than its norm surges.
5. A text that only the quantile held back is adopted after a short wait. Any other without a topic gets a second
   chance when it leaves the window.
6. At fixed counts the thresholds are recalibrated and faded topics retire.

Each text runs through all of this before the next is read, so batching can't change the result.
"""

from tracker.compiled import kernel, step
from tracker.topics.births import judge_cluster, recall_retired
from tracker.topics.calibration import add_sample
from tracker.topics.emerging import enter_residual, find_cluster
from tracker.topics.history import FIRST_ASSIGNMENT
from tracker.topics.learning import teach, update_is_due
from tracker.topics.lookahead import fetch_next_texts, fetch_postings
from tracker.topics.matching import explain
from tracker.topics.membership import assign, reconsider
from tracker.topics.output import add_placement
from tracker.topics.rhythm import day_part_at, turn_to_day_part
from tracker.topics.signatures import load_terms
from tracker.topics.state import (
    COLLECTING,
    EMERGING,
    MATCHED,
    NONE,
    REHEARSING,
    REVIEW_TEXTS,
    RHYTHM_PARTS,
    RUNNING,
    SEATING,
    State,
)
from tracker.topics.surges import watch_for_surge
from tracker.topics.tracking import MERGES_AT_ONCE, RETIREMENTS_AT_ONCE, review, update_topic
from tracker.topics.weights import weigh
from tracker.topics.window import Batch, cells_of, oldest_has_left, take_in, text_at, tokens_of

TEACH_FACTOR = 1.2  # on the match score: weak matches would blur a topic, which then attracts more of them
SECOND_CHANCE = 0.68
_SHORT_WAIT = 32  # texts
_COLLECTING_LIMIT = 10  # starting sets' worth of texts, however few of them are usable
NOTICES_PER_TEXT = MERGES_AT_ONCE + RETIREMENTS_AT_ONCE + 4  # and a birth, its eviction, a change and a surge

# Why `advance` returned.
DONE, PHASE_ENDED, OUTPUT_FULL, NEEDS_ROOM = range(4)


@step
def _match(state: State, position: int) -> int:
    """Fit a text, give out its assignment and enter its residual. Returns its topic's slot."""
    stream, text = state.stream[0], text_at(state.texts, position)
    size = load_terms(cells_of(state.cells, text), state.work[0].terms)
    fit = explain(state, size, stream.match_score)
    if not text.repeat and stream.phase != SEATING:
        add_sample(stream.distances, fit.distance)
        add_sample(stream.third_cosines, fit.third_cosine)
    text.score = fit.score
    if fit.count and (fit.distance <= stream.distance_threshold or stream.phase == SEATING):
        if not text.repeat and not text.counted and fit.score >= TEACH_FACTOR * stream.match_score:
            teach(state, size, fit)
        if stream.phase != SEATING:
            text.status = MATCHED
        assign(state, position, fit, stream.phase == RUNNING)
    elif stream.phase == RUNNING:
        add_placement(state, position, text, FIRST_ASSIGNMENT, fit)
    enter_residual(state, position, fit)
    return int(text.topic)


@step
def _follow_up(state: State, position: int, grown: int) -> None:
    text = text_at(state.texts, position)
    if not text.repeat:
        slot = judge_cluster(state) if find_cluster(state, position) else NONE
        if slot == NONE and text.score < state.stream[0].match_score:
            slot = recall_retired(state, position)
        grown = grown if slot == NONE else slot
    if grown != NONE:
        if update_is_due(state.topics[grown], state.settings[0]):
            grown = update_topic(state, grown)
        if state.stream[0].phase == RUNNING:
            watch_for_surge(state, grown)


@step
def _slide(state: State) -> None:
    stream = state.stream[0]
    waiting = text_at(state.texts, stream.placed - _SHORT_WAIT)
    if (
        stream.placed - _SHORT_WAIT >= stream.oldest
        and waiting.status == EMERGING
        and waiting.score >= stream.match_score
    ):
        reconsider(state, stream.placed - _SHORT_WAIT, stream.match_score)
    while oldest_has_left(state.settings[0], stream, state.texts):
        if text_at(state.texts, stream.oldest).status == EMERGING:
            reconsider(state, stream.oldest, SECOND_CHANCE * stream.match_score)
        stream.oldest += 1


@step
def _place_next(state: State) -> None:
    stream = state.stream[0]
    stream.placed += 1
    text = text_at(state.texts, stream.placed)
    if day_part_at(text.elapsed) > stream.day_part:
        turn_to_day_part(state, day_part_at(text.elapsed))
    stream.rhythm[stream.day_part % RHYTHM_PARTS] += not text.repeat
    stream.usual += not text.repeat
    stream.share += 1
    stream.usual_seconds += text.elapsed - stream.placed_elapsed
    stream.placed_elapsed = text.elapsed
    if stream.phase == SEATING:
        if text.size and not text.replaced:
            _match(state, stream.placed)
        return
    stream.recent += 1
    if text.size:
        weigh(state, text)
        if not text.replaced:
            _follow_up(state, stream.placed, _match(state, stream.placed))
    if stream.phase == RUNNING:
        _slide(state)
    if stream.placed % REVIEW_TEXTS == 0:
        review(state)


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


@step
def _output_is_full(state: State) -> bool:
    """One text may move each text of the window twice."""
    stream, work = state.stream[0], state.work[0]
    placements = work.placements + 2 * (stream.read - stream.oldest + 4)
    return bool(placements > len(state.placements) or work.notices + NOTICES_PER_TEXT > len(state.notices))


@kernel
def advance(state: State, batch: Batch) -> int:
    """Go on through the batch from its text `work.taken`, until it is done or Python is needed."""
    settings, stream, work = state.settings[0], state.stream[0], state.work[0]
    while True:
        is_behind = stream.phase != COLLECTING and stream.placed < stream.read
        if not is_behind and (stream.phase == REHEARSING or stream.phase == SEATING):
            return PHASE_ENDED
        if stream.phase == COLLECTING and (
            stream.collected >= settings.starting_set
            or stream.read - stream.oldest >= _COLLECTING_LIMIT * settings.starting_set
        ):
            return PHASE_ENDED
        if not is_behind and work.taken == len(batch.starts):
            return DONE
        if _output_is_full(state):
            return OUTPUT_FULL
        if _is_full(state, 0 if is_behind else len(tokens_of(batch, work.taken))):
            return NEEDS_ROOM

        if not is_behind:
            text = take_in(state, batch, work.taken)
            work.taken += 1
            fetch_postings(state, text)
            fetch_next_texts(state, batch, work.taken)
            if stream.phase == COLLECTING or text.size == 0:
                work.fit.distance = 1
                add_placement(state, stream.read, text, FIRST_ASSIGNMENT, work.fit)
            if stream.phase == COLLECTING:
                stream.collected += text.size > 0
                stream.oldest += stream.collected == 0
                continue
        _place_next(state)
