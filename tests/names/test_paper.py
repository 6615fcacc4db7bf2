import numpy as np
import pytest

from tracker.config.text import TextConfig
from tracker.errors import RecordError
from tracker.names.paper import k_means, nmf, tf_idf, truncated_svd
from tracker.names.table import tabulate
from tracker.names.words import WordReader


@pytest.fixture
def vectors():
    rows = np.random.default_rng(0).random((60, 30), np.float32) ** 6
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_a_table_equals_the_dense_matrix():
    random = np.random.default_rng(0)
    terms, documents = random.integers(40, size=500) * 3, np.sort(random.integers(20, size=500))
    dense = np.zeros((120, 21))
    np.add.at(dense, (terms, documents), 1)
    table, row, first = tabulate(terms, documents, 21)
    counts = np.bincount(row).astype(np.float32)
    assert np.array_equal(table.matrix(counts).toarray(), dense[dense.any(axis=1)])
    assert np.array_equal(table.products(counts), dense.T @ dense)
    assert np.array_equal(first, np.unique(row, return_index=True)[1])


def test_tf_idf_stems_drops_stop_words_and_normalises():
    terms = tf_idf(WordReader(TextConfig()).read(["The guitars and a guitar of Lee's banjo", "banjos"], ["Lee"]))
    first = np.array([np.log(3 / 2), 2 * np.log(3)])
    matrix = terms.table.matrix(terms.weights).toarray()
    assert pytest.approx(np.array([first / np.linalg.norm(first), [0, 1]])) == np.sort(matrix, axis=0).T


@pytest.mark.parametrize("medoids", [False, True])
def test_k_means_ends_with_each_document_at_its_nearest_centre(vectors, medoids):
    clusters = k_means(vectors @ vectors.T, 5, np.random.default_rng(1), medoids)
    members = [vectors[clusters == cluster] for cluster in range(5)]
    centres = np.array([each.mean(axis=0) for each in members])
    if medoids:
        centres = np.array([each[(each @ centre).argmax()] for each, centre in zip(members, centres, strict=True)])
    assert np.array_equal(clusters, (vectors @ centres.T / np.linalg.norm(centres, axis=1)).argmax(axis=1))


@pytest.mark.parametrize("copies", [1, 17])
def test_truncated_svd_equals_numpys(vectors, copies):
    vectors = np.tile(vectors, (copies, 1))
    left, values, _ = np.linalg.svd(vectors, full_matrices=False)
    expected, found = left[:, :4] * values[:4], truncated_svd(vectors @ vectors.T, 4, np.random.default_rng(0))
    assert np.allclose(found @ found.T, expected @ expected.T, atol=1e-3)


def test_nmf_refuses_a_job_that_would_take_many_minutes():
    table = tabulate(np.arange(3000), np.arange(3000), 3000)[0]
    with pytest.raises(RecordError, match="3,000 people by 3,000 words is too much for nmf"):
        nmf(table, np.ones(3000, np.float32), 3000, np.random.default_rng(0))
