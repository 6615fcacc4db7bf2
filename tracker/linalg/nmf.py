"""NMF under the Frobenius norm, by hierarchical alternating least squares."""

import numpy as np

from tracker.compiled import Array, kernel, step

_TINY = 1e-12


@kernel
def _improve(factor: Array, products: Array, other: Array, gram: Array, rounds: int) -> None:
    """Solve for each column of one factor in turn, given the other factor and its product with X."""
    _fill_gram(other, gram)
    for i in range(len(factor)):
        row = factor[i]
        for _ in range(rounds):
            for k in range(len(row)):
                # Most stay 0, which spares the sum.
                if row[k] > 0 or products[i, k] > 0:
                    explained = 0.0
                    for j in range(len(row)):
                        explained += gram[k, j] * row[j]
                    row[k] = max(0.0, row[k] + (products[i, k] - explained) / max(gram[k, k], _TINY))


@step
def _fill_gram(factor: Array, gram: Array) -> None:
    gram[:] = 0
    for i in range(len(factor)):
        for k in range(len(gram)):
            for j in range(len(gram) if factor[i, k] else 0):
                gram[k, j] += factor[i, k] * factor[i, j]


def factorise(texts: Array, topics: Array, sweeps: int) -> tuple[Array, Array]:
    """W and H with `texts` ≈ WH, starting from H = `topics`. `texts` is a SciPy sparse array. H's rows have length 1.

    BLAS is left out: its sums depend on the processor and the number of threads, and the result must not.
    """
    words, gram = texts.T, np.empty((len(topics), len(topics)))
    w, h_transposed = np.zeros((texts.shape[0], len(topics))), np.array(topics.T, np.float64, order="C")
    for _ in range(sweeps):
        _improve(w, texts @ h_transposed, h_transposed, gram, 3)
        _improve(h_transposed, words @ w, w, gram, 1)
        lengths = np.maximum(np.sqrt(np.einsum("vk,vk->k", h_transposed, h_transposed)), _TINY)
        h_transposed /= lengths
        w *= lengths
    return w, h_transposed.T
