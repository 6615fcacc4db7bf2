import numba
import numpy as np

from tracker.compiled import kernel
from tracker.compiled.prefetching import prefetch


@kernel
def _sum_with_fetches(values):
    total = 0
    for i in range(len(values)):
        prefetch(values, i + 10**12)
        prefetch(values, -1)
        total += values[i]
    return total


def test_a_fetch_outside_the_array_is_harmless():
    assert _sum_with_fetches(np.arange(5)) == 10


def test_other_numba_code_still_counts_from_the_end():
    _sum_with_fetches(np.arange(5, dtype=np.int16))
    assert numba.njit(lambda values, index: values[index])(np.arange(5), -1) == 4
