"""H, the topics' signatures: sparse unit rows, and sums of sparse vectors in the words' tallies."""

from tracker.compiled import Array, step
from tracker.linalg.sparse import keep_largest, normalise
from tracker.topics.state import State


@step
def spread_signature(state: State, slot: int, scale: float) -> None:
    """Write a row of H, scaled, to the words' tallies. A scale of 0 clears them."""
    for i in range(state.topics[slot].size):
        term = state.signatures[slot, i]
        state.word_tallies[term.word] = scale * term.weight


@step
def dot_tallies(tallies: Array, vector: Array) -> float:
    """The product of the tallies with a text's cells or a row of H."""
    product = 0.0
    for i in range(len(vector)):
        product += vector[i].weight * tallies[vector[i].word]
    return product


@step
def add_term(tallies: Array, terms: Array, count: int, word: int, weight: float) -> int:
    """Add a positive weight to a sum that is kept in the words' tallies and listed in `terms`."""
    terms[count].index = word
    is_new = tallies[word] == 0
    tallies[word] += weight
    return count + int(is_new)


@step
def collect_terms(tallies: Array, terms: Array, count: int) -> None:
    """Move that sum out of the tallies."""
    for i in range(count):
        terms[i].weight, tallies[terms[i].index] = tallies[terms[i].index], 0


@step
def load_signature(state: State, slot: int) -> int:
    """Copy a row of H to `terms`."""
    return load_terms(state.signatures[slot][: state.topics[slot].size], state.work[0].terms)


@step
def load_terms(vector: Array, terms: Array) -> int:
    """Copy a text's cells or a row of H."""
    for i in range(len(vector)):
        terms[i].index, terms[i].weight = vector[i].word, vector[i].weight
    return len(vector)


@step
def store_signature(state: State, slot: int, count: int, kept: int) -> None:
    """Make the heaviest of `terms` the row of a topic that is not linked."""
    terms, size = state.work[0].terms, keep_largest(state.work[0].terms, count, kept)
    normalise(terms, size)
    for i in range(size):
        state.signatures[slot, i].word, state.signatures[slot, i].weight = terms[i].index, terms[i].weight
    state.topics[slot].size = size
