"""NMF under the Frobenius norm, by hierarchical alternating least squares."""

import numpy as np

from tracker.compiled import Array

_TINY = 1e-12


def _improve(factor: Array, products: Array, gram: Array) -> None:
    """Solve for each row of one factor in turn, given the other's products with X and with itself."""
    for k in range(len(factor)):
        slope = products[k] - np.einsum("j,jv->v", gram[k, gram[k] > 0], factor[gram[k] > 0])
        factor[k] = np.maximum(0, factor[k] + slope / max(gram[k, k], _TINY))


def factorise(texts: Array, topics: Array, sweeps: int) -> tuple[Array, Array]:
    """W and H with `texts` ≈ WH, starting from H = `topics`. `texts` is a SciPy sparse array. H's rows have length 1.

    BLAS is left out: its sums depend on the processor and the number of threads, and the result must not.
    """
    from scipy.sparse import csr_array

    def gram(factor: Array) -> Array:
        rows = csr_array(factor)
        return np.asarray((rows @ rows.T).toarray())

    h = topics.astype(np.float64)
    w = np.zeros((len(h), texts.shape[0]))
    for _ in range(sweeps):
        products, overlaps = (texts @ h.T).T, gram(h)
        for _ in range(3):
            _improve(w, products, overlaps)
        _improve(h, (texts.T @ w.T).T, gram(w))
        lengths = np.maximum(np.sqrt((h * h).sum(axis=1, keepdims=True)), _TINY)
        h /= lengths
        w *= lengths
    return w.T, h
