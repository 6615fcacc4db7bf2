"""Non-negative least squares for a handful of unknowns."""

from tracker.compiled import Array, step

_TOLERANCE = 1e-7
_MAX_SWEEPS = 1000


@step
def solve_nnls(gram: Array, products: Array, count: int, weights: Array) -> float:
    """Minimise |x - wH| over w >= 0 by coordinate descent, given HHᵀ and Hx. Returns |x|² less the squared error."""
    for i in range(count):
        weights[i] = 0.0
    for _ in range(_MAX_SWEEPS):
        moved = 0.0
        for i in range(count):
            slope = products[i]
            for j in range(count):
                slope -= gram[i, j] * weights[j]
            weight = max(0.0, weights[i] + slope / gram[i, i])
            moved += abs(weight - weights[i])
            weights[i] = weight
        if moved < _TOLERANCE:
            break
    explained = 0.0
    for i in range(count):
        explained += weights[i] * products[i]
    return explained
