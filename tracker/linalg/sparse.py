"""Sparse vectors as arrays of (index, weight) terms."""

import math

import numpy as np

from tracker.compiled import Array, step

TERM = np.dtype([("index", np.int32), ("weight", np.float32)])


@step
def _swap(terms: Array, i: int, j: int) -> None:
    first, second = terms[i], terms[j]
    first.index, second.index = second.index, first.index
    first.weight, second.weight = second.weight, first.weight


@step
def keep_largest(terms: Array, count: int, kept: int) -> int:
    """Move the `kept` heaviest terms to the front, in no order, by quickselect. Returns how many there are."""
    low, high = 0, count - 1
    while low < kept <= high:
        pivot = terms[(low + high) // 2].weight
        i, j = low, high
        while i <= j:
            while terms[i].weight > pivot:
                i += 1
            while terms[j].weight < pivot:
                j -= 1
            if i <= j:
                _swap(terms, i, j)
                i += 1
                j -= 1
        if kept <= j:
            high = j
        else:
            low = i
    return min(count, kept)


@step
def sort_largest(terms: Array, count: int, kept: int) -> int:
    """Like `keep_largest`, heaviest first. For short results."""
    count = keep_largest(terms, count, kept)
    for i in range(1, count):
        while i > 0 and terms[i].weight > terms[i - 1].weight:
            _swap(terms, i, i - 1)
            i -= 1
    return count


@step
def normalise(terms: Array, count: int) -> float:
    """Scale to unit length. Returns the length before."""
    squares = 0.0
    for i in range(count):
        squares += terms[i].weight * terms[i].weight
    length = math.sqrt(squares)
    for i in range(count):
        terms[i].weight /= length
    return length
