"""Non-negative matrix factorisation by alternating least squares (Lee, On and Yoon, Figure 4)."""

from typing import Any

import numpy as np

from tracker.compiled import Array

SPARSITY = 0.02  # λ
TOLERANCE = 0.01
MAX_SWEEPS = 100


def factorise_als(matrix: Any, rank: int, random: np.random.Generator) -> tuple[Array, Array]:
    """W and H with `matrix` ≈ WH, for a dense or sparse matrix. It stops once the norm of H has settled."""
    basis = np.abs(random.standard_normal((matrix.shape[0], rank), np.float32))
    norm = np.inf
    for _ in range(MAX_SWEEPS):
        weights = clipped_ridge(matrix.T, basis)
        basis = clipped_ridge(matrix, weights)
        earlier, norm = norm, float(np.linalg.norm(weights))
        if abs(norm - earlier) < TOLERANCE:
            break
    return basis, weights.T


def clipped_ridge(matrix: Any, factor: Array) -> Array:
    """The other factor, A F (FᵀF + λI)⁻¹, with its negative entries set to 0."""
    inverse = np.linalg.inv(factor.T @ factor + SPARSITY * np.eye(factor.shape[1])).astype(factor.dtype)
    # The small matrix goes with the shorter side.
    solved = matrix @ (factor @ inverse) if len(factor) < matrix.shape[0] else (matrix @ factor) @ inverse
    return np.asarray(np.maximum(solved, 0, out=solved))
