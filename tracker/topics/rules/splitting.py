"""Finding a second story in a topic: NMF of its latest texts with two rows of H."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, record
from tracker.compiled.stack import local_array
from tracker.linalg.sparse import TERM
from tracker.topics.model.profile import ARRIVALS, cohesion
from tracker.topics.model.tables import NONE
from tracker.topics.model.window import INDEXED_WORDS, Window, text_at, vector_of

_SWEEPS = 4
_STRAIN_FADE, _USUAL_FIT = 0.9, 0.85
_MOST_CELLS = ARRIVALS * INDEXED_WORDS

# The texts' heaviest words, numbered among themselves.
_TEXTS = record(starts=(np.int32, ARRIVALS + 1), cells=(TERM, _MOST_CELLS), words=(np.int32, _MOST_CELLS))
_FACTORS = record(w=(f4, (2, ARRIVALS)), h=(f4, (2, _MOST_CELLS)), usual=(f4, _MOST_CELLS))


@step
def strained(strain: float, cosine: float, profile: Record) -> float:
    """A topic's strain after one more text at this cosine. It mounts when a run of texts fit far worse than usual."""
    return _STRAIN_FADE * strain + max(_USUAL_FIT - cosine / math.sqrt(cohesion(profile) + 0.01), 1e-6)


@step
def _gather(window: Window, positions: Array, places: Array, texts: Record) -> int:
    """Leaves the words marked. Returns their number."""
    words = cells = 0
    for i in range(len(positions)):
        terms, texts.starts[i] = vector_of(window, text_at(window, positions[i])), cells
        for j in range(min(len(terms), INDEXED_WORDS)):
            if not places[terms[j].index]:
                texts.words[words], places[terms[j].index], words = terms[j].index, words + 1, words + 1
            texts.cells[cells].index, texts.cells[cells].weight = places[terms[j].index] - 1, terms[j].weight
            cells += 1
    texts.starts[len(positions)] = cells
    return words


@step
def _product(texts: Record, text: int, row: Array) -> float:
    total = 0.0
    for i in range(texts.starts[text], texts.starts[text + 1]):
        total += texts.cells[i].weight * row[texts.cells[i].index]
    return total


@step
def _dot(first: Array, second: Array, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += first[i] * second[i]
    return total


@step
def _scale_to_unit(row: Array, words: int) -> None:
    scale = np.float32(1 / math.sqrt(_dot(row, row, words) + 1e-12))
    for word in range(words):
        row[word] *= scale


@step
def _solve_w(texts: Record, count: int, words: int, factors: Record) -> None:
    """NNLS with two unit rows has a closed form."""
    overlap = min(_dot(factors.h[0], factors.h[1], words), 0.999)
    for text in range(count):
        first, second = _product(texts, text, factors.h[0]), _product(texts, text, factors.h[1])
        alone = (first, 0.0) if first > second else (0.0, second)
        both = (first - overlap * second) / (1 - overlap**2), (second - overlap * first) / (1 - overlap**2)
        factors.w[0, text], factors.w[1, text] = both if min(both) > 0 else alone


@step
def _solve_h(texts: Record, count: int, words: int, factors: Record) -> None:
    overlap = np.float32(_dot(factors.w[0], factors.w[1], count))
    for k in range(2):
        row, other = factors.h[k], factors.h[1 - k]
        for word in range(words):
            row[word] = -overlap * other[word]
        for text in range(count):
            for i in range(texts.starts[text], texts.starts[text + 1]):
                row[texts.cells[i].index] += factors.w[k, text] * texts.cells[i].weight
        for word in range(words):
            row[word] = row[word] if row[word] > 0 else np.float32(0)
        _scale_to_unit(row, words)


@step
def _sum_residuals(texts: Record, count: int, words: int, wanted: int, factors: Record) -> None:
    """Into the second row, for the texts that have the `wanted` word or for all. The newest count most."""
    for word in range(words):
        factors.h[1, word] = 0
    for text in range(count):
        explained, is_wanted = _product(texts, text, factors.h[0]), wanted == NONE
        for i in range(texts.starts[text], texts.starts[text + 1]):
            is_wanted |= texts.cells[i].index == wanted
        for i in range(texts.starts[text], texts.starts[text + is_wanted]):
            cell = texts.cells[i]
            factors.h[1, cell.index] += max(cell.weight - explained * factors.h[0, cell.index], 0.0) / (1 + text / 10)


@step
def find_part(window: Window, profile: Record, places: Array, part: Array) -> int:
    """Factorise a topic's remembered texts, and list those of the row that is less like it. Returns how many."""
    texts, factors, count = local_array(1, _TEXTS)[0], local_array(1, _FACTORS)[0], 0
    while count < profile.arrived and profile.arrivals[count] >= window.bounds[0].remembered:
        count += 1
    words = _gather(window, profile.arrivals[:count], places, texts)
    for word in range(words):
        factors.usual[word] = factors.h[0, word] = 0
    for i in range(profile.length):
        if places[profile.terms[i].index]:
            place = places[profile.terms[i].index] - 1
            factors.usual[place] = factors.h[0, place] = profile.terms[i].weight
    for word in range(words):
        places[texts.words[word]] = 0
    _scale_to_unit(factors.h[0], words)

    # The second row starts as what the topic leaves unexplained of the texts that have its least explained word.
    _sum_residuals(texts, count, words, NONE, factors)
    worst = 0
    for word in range(words):
        worst = word if factors.h[1, word] > factors.h[1, worst] else worst
    _sum_residuals(texts, count, words, worst, factors)
    _scale_to_unit(factors.h[1], words)
    for _ in range(_SWEEPS):
        _solve_w(texts, count, words, factors)
        _solve_h(texts, count, words, factors)
    _solve_w(texts, count, words, factors)

    odd, size = int(_dot(factors.h[1], factors.usual, words) < _dot(factors.h[0], factors.usual, words)), 0
    for text in range(count):
        part[size] = profile.arrivals[text]
        size += factors.w[odd, text] > factors.w[1 - odd, text]
    return size
