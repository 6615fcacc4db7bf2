import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from tracker.linalg.als import SPARSITY, clipped_ridge, factorise_als


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_a_step_is_ridge_regression_clipped_at_zero(shape):
    random = np.random.default_rng(0)
    matrix, factor = random.random(shape), random.random((shape[1], 4))
    expected = Ridge(SPARSITY, fit_intercept=False).fit(factor, matrix.T).coef_
    assert expected.min() < 0
    assert np.allclose(clipped_ridge(matrix, factor), expected.clip(0))


def test_it_recovers_a_non_negative_product_and_sparse_equals_dense():
    matrix = np.kron(np.eye(3), np.outer([1, 2, 3, 4], [2, 1, 1])).astype(np.float32)
    basis, weights = factorise_als(matrix, 3, np.random.default_rng(0))
    assert basis.min() >= 0 and weights.min() >= 0
    assert np.allclose(basis @ weights, matrix, atol=0.1)
    assert np.allclose(factorise_als(csr_array(matrix), 3, np.random.default_rng(0))[1], weights, atol=1e-3)
