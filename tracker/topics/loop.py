"""The life of a text, start to end. The rules:

1. A text enters the window as a bag of words, with any meaning. The starting set only collects, until it is fitted.
2. It is weighed, and compared with the topics near it and with its cluster in the emerging set.
3. If a topic has the highest affinity, NNLS gives the text's weights and distance. Within the quantile it matches and
   teaches the topic; beyond, it waits a little in the emerging set.
4. If the cluster has, that becomes a topic, unless it is close kin of a known one or lies within T_Δ of them.
5. A topic that has grown is reviewed: it may merge, split, or change its theme.
6. If the text's topic or one of its words has come far too fast, that burst raises an alarm, in a topic of its own.
7. A text gets a last look as it leaves the window: it may join a topic, move, or leave one that it doesn't fit.
8. At fixed counts the norms are brought up to date and faded topics retire.

Each text runs through all of this before the next is read, so batching can't change the result.
"""

from tracker.compiled import Array, Record, kernel, step
from tracker.compiled.stack import local_array
from tracker.topics.alarms.rhythm import add_to_rhythm, day_part_at
from tracker.topics.batch import Batch, tokens_of
from tracker.topics.model import Model
from tracker.topics.model.tables import NONE
from tracker.topics.model.vocabulary import has_room_for_words
from tracker.topics.model.window import COLLECTING, REHEARSING, RUNNING, SEATING, has_room, text_at
from tracker.topics.reporting.history import FIRST_ASSIGNMENT
from tracker.topics.reporting.output import Output, add_placement
from tracker.topics.rules.fitting import FIT, fit_one
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.intake import locate, take_in
from tracker.topics.steps.placing import end_wait, place, take_last_look
from tracker.topics.steps.rounds import RETIREMENTS_AT_ONCE, ROUND_TEXTS, hold_round
from tracker.topics.steps.seating import seat
from tracker.topics.steps.surges import watch_text

_COLLECTING_LIMIT = 10  # starting sets' worth of texts, however few of them are usable
# The most that one turn of the loop adds. A theme that merges also tells of each of its topics.
ROWS_PER_TURN = 16
PLACEMENTS_PER_TURN = 384
NOTICES_PER_TURN = 16 * RETIREMENTS_AT_ONCE

# Why `advance` returned.
DONE, PHASE_ENDED, OUTPUT_FULL, NEEDS_TEXTS, NEEDS_WORDS, NEEDS_ROWS = range(6)


@step
def _oldest_has_left(model: Model, settings: Record) -> bool:
    bounds, clock = model.window.bounds[0], model.clock[0]
    size = bounds.placed - bounds.oldest + 1
    if not clock.has_times:
        return bool(size > settings.window_texts)
    in_span = clock.elapsed - text_at(model.window, bounds.oldest).elapsed < settings.window_seconds
    return bool(size > (settings.window_limit if in_span else settings.window_least))


@step
def _place_next(model: Model, rules: Rules, output: Output) -> None:
    bounds, norms = model.window.bounds[0], model.norms[0]
    bounds.placed += 1
    text, waited = text_at(model.window, bounds.placed), bounds.placed - int(rules.tuning[0].wait)
    add_to_rhythm(norms.rhythm, day_part_at(text.elapsed), 0.0 if text.is_copy else 1.0)
    norms.usual, norms.share = norms.usual + (not text.is_copy), norms.share + 1
    norms.usual_seconds, norms.placed_elapsed = norms.usual_seconds + text.elapsed - norms.placed_elapsed, text.elapsed
    if text.length:
        locate(model, rules, output.trace, bounds.placed)
        if not text.replaced:
            place(model, rules, output, bounds.placed)
            watch_text(model, rules, output, bounds.placed)
    if waited >= bounds.oldest and text_at(model.window, waited).held:
        end_wait(model, rules, output, waited)
        watch_text(model, rules, output, waited)
    if bounds.placed % ROUND_TEXTS == 0:
        hold_round(model, rules, output)


@step
def _read_next(model: Model, settings: Record, batch: Batch, output: Output) -> None:
    bounds, progress = model.window.bounds[0], output.progress[0]
    text = take_in(model, settings, batch, progress.taken)
    progress.taken += 1
    if bounds.phase == COLLECTING or text.length == 0:
        fit = local_array(1, FIT)[0]
        fit_one(fit, NONE, 0.0)
        add_placement(model, output, bounds.read, FIRST_ASSIGNMENT, fit)
    if bounds.phase == COLLECTING:
        bounds.collected += text.length > 0
        if bounds.collected == 0:
            bounds.placed, bounds.remembered, bounds.oldest = bounds.read, bounds.read + 1, bounds.read + 1


@step
def _has_collected(bounds: Record, settings: Record) -> bool:
    is_full = bounds.read - bounds.oldest >= _COLLECTING_LIMIT * settings.starting_set
    return bool(bounds.phase == COLLECTING and (is_full or bounds.collected >= settings.starting_set))


@step
def rows_needed(bounds: Record) -> int:
    """Each topic that retires in a round may open a theme."""
    return ROWS_PER_TURN + (RETIREMENTS_AT_ONCE if (bounds.placed + 1) % ROUND_TEXTS == 0 else 0)


@kernel
def advance(model: Model, rules: Rules, batch: Batch, seats: Array, output: Output) -> int:
    """Go on through the batch from its text `progress.taken`, until it is done or Python is needed."""
    settings, bounds, progress = rules.settings[0], model.window.bounds[0], output.progress[0]
    if bounds.phase == SEATING:
        seat(model, rules, output, seats)
        return PHASE_ENDED
    while True:
        rows = model.topics.counts[0].rows
        if progress.placements + PLACEMENTS_PER_TURN > len(output.placements):
            return OUTPUT_FULL
        if progress.notices + NOTICES_PER_TURN + 2 * rows > len(output.notices):
            return OUTPUT_FULL
        if bounds.phase != COLLECTING and rows + rows_needed(bounds) > len(model.topics.standings):
            return NEEDS_ROWS

        if bounds.phase != COLLECTING and bounds.placed < bounds.read:
            _place_next(model, rules, output)
        elif bounds.phase == REHEARSING and bounds.looked < bounds.read:
            bounds.looked = max(bounds.looked + 1, bounds.oldest)
            take_last_look(model, rules, output, bounds.looked)
        elif bounds.phase == REHEARSING or _has_collected(bounds, settings):
            return PHASE_ENDED
        elif bounds.phase == RUNNING and _oldest_has_left(model, settings):
            take_last_look(model, rules, output, bounds.oldest)
            bounds.oldest += 1
        elif progress.taken == len(batch.starts):
            return DONE
        else:
            tokens = len(tokens_of(batch, progress.taken))
            bounds.remembered = max(bounds.remembered, min(bounds.oldest, bounds.read + 1 - settings.memory_texts))
            if not has_room(model.window, tokens):
                return NEEDS_TEXTS
            if not has_room_for_words(model.vocabulary, tokens, settings.max_vocabulary):
                return NEEDS_WORDS
            _read_next(model, settings, batch, output)
