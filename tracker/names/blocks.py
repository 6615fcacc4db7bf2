"""A name with too many documents to judge every pair: sort blocks of neighbours, then join their big clusters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from tracker.compiled import Array
from tracker.names.labels import WeightedTerms

_NEIGHBOURS = 5
_MOST_SHARERS = 500  # commoner words find no neighbours, and would cost the most
_SMALLEST_JOINED = 8
_ROWS_AT_ONCE = 500

# Some documents, and k or None, to a cluster for each of them.
Sort = Callable[[list[int], int | None], Array]


def in_blocks(terms: WeightedTerms, sort: Sort, k: int | None, limit: int) -> Array:
    """`sort` never gets more than `limit` documents."""
    table = terms.table
    vectors = table.matrix(terms.weights)
    clusters, count = np.empty(table.size, np.int64), 0
    for block in _blocks(vectors[table.sharers <= _MOST_SHARERS].T.tocsr(), limit):
        clusters[block] = count + np.unique(sort(block, None), return_inverse=True)[1]
        count = clusters[block].max() + 1

    sizes = np.bincount(clusters)
    able = np.flatnonzero(sizes[clusters] >= (1 if k else _SMALLEST_JOINED))
    able = able[np.argsort(clusters[able], kind="stable")]
    delegates = able[:: len(able) // limit + 1]
    if not len(delegates):
        return clusters
    people = np.unique(sort(delegates.tolist(), k), return_inverse=True)[1]
    votes = np.zeros((count, people.max() + 1), np.int16)
    np.add.at(votes, (clusters[delegates], people), 1)
    person = np.where(votes.any(axis=1), count + votes.argmax(axis=1), np.arange(count))[clusters]
    if k and len(left := np.flatnonzero(person < count)):
        by_document = vectors.T.tocsr()
        person[left] = person[delegates][(by_document[left] @ by_document[delegates].T).argmax(axis=1)]
    return np.asarray(person)


def _blocks(vectors: Any, limit: int) -> list[list[int]]:
    """Joins neighbours, the closest first, while their group fits a block. Small groups share one."""
    size, transposed = vectors.shape[0], vectors.T.tocsr()
    links = []
    for start in range(0, size, _ROWS_AT_ONCE):
        cosines = (vectors[start : start + _ROWS_AT_ONCE] @ transposed).toarray()
        nearest = np.argpartition(-cosines, _NEIGHBOURS, axis=1)[:, : _NEIGHBOURS + 1]
        for row, others in enumerate(nearest.tolist()):
            links += [(-cosines[row, other].item(), start + row, other) for other in others if cosines[row, other]]
    groups = DisjointSet(range(size))
    for _, one, other in sorted(links):
        if groups.subset_size(one) + groups.subset_size(other) <= limit:
            groups.merge(one, other)
    blocks: list[list[int]] = [[]]
    for group in sorted(groups.subsets(), key=len, reverse=True):
        if len(blocks[-1]) + len(group) > limit:
            blocks.append([])
        blocks[-1] += sorted(group)
    return blocks
