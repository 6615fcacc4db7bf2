import numpy as np
import pytest
from sklearn.metrics import rand_score

from tracker.errors import UserError
from tracker.evaluation.names import score_name, score_names


def test_a_worked_example():
    scores = score_name("aaab", [1, 1, 2, 2])
    assert scores == pytest.approx((3 / 4, 3 / 4, 3 / 4, 1 / 2, 3 / 4, 2 / 3, 12 / 17))
    assert score_name("aabc", [1, 1, 1, 1])[:2] == (1 / 2, 1)


@pytest.mark.parametrize("size", [1, 2, 50])
def test_rand_and_b_cubed_equal_their_definitions(size):
    people, clusters = np.random.default_rng(size).integers(4, size=(2, size))
    same, together = people[:, None] == people, clusters[:, None] == clusters
    scores, right = score_name(people.tolist(), clusters.tolist()), (same & together).sum(axis=1)
    assert scores.rand == pytest.approx(rand_score(people, clusters))
    assert scores.b3_precision == pytest.approx(np.mean(right / together.sum(axis=1)))
    assert scores.b3_recall == pytest.approx(np.mean(right / same.sum(axis=1)))


def test_names_count_equally_and_a_missing_document_is_an_error():
    true = {"A": {"1": "x"}, "B": {"1": "x", "2": "y"}}
    assert score_names(true, {"A": [["1"]], "B": [["1", "2"]]}).b3_precision == 3 / 4
    with pytest.raises(UserError, match="Document 2 of B is in no cluster"):
        score_names(true, {"A": [["1"]], "B": [["1"]]})
