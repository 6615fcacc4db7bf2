"""Kernels that look at a model and leave it as it is."""

from tracker.compiled import Array, kernel
from tracker.topics.matching import explain
from tracker.topics.output import describe, write_fit
from tracker.topics.state import EMERGING, EMPTY, MATCHED, NONE, State
from tracker.topics.vocabulary import find_word
from tracker.topics.weights import weigh
from tracker.topics.window import Batch, cells_of, take_in


@kernel
def describe_topics(state: State, slots: Array, notices: Array) -> None:
    for i in range(len(slots)):
        describe(state, slots[i], notices[i])


@kernel
def try_text(state: State, trial: State, batch: Batch) -> None:
    """Write the placement that the batch's text would get. `trial` has copies of the words that it needs."""
    text = take_in(trial, batch, 0)
    weigh(trial, text)
    cells, terms, size = cells_of(trial.cells, text), state.work[0].terms, 0
    for i in range(len(cells)):
        terms[size].index = find_word(state, trial.words[cells[i].word].key)
        terms[size].weight = cells[i].weight
        size += terms[size].index != NONE
    fit = explain(state, size, state.stream[0].match_score)
    write_fit(state, state.placements[0], MATCHED if fit.count else EMERGING if text.size else EMPTY, fit)
