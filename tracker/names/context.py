"""The second opinion on each pair, which calibrates itself on the name's other documents.

Two pages with no word in common are one person's if their neighbours are, or if one person has nearly all the pages.
"""

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from tracker.compiled import Array
from tracker.names.pairs import OTHER_FORM, SAME_FORM, condensed, cosines, lesser_and_greater

_CENTRING = 0.7


def context_cues(odds: Array, alike: Array, facts: Array, commonness: float) -> Array:
    """One row per cue. `odds` are the first opinion's log odds."""
    size, identity = len(alike), np.eye(len(alike), dtype=np.float32)
    chance = probability(odds)
    chances = squareform(chance) + identity
    # Row i is the documents that stand in for document i: itself and its likely partners.
    circle = chances**2
    circle /= circle.sum(axis=1, keepdims=True)
    to_circle = circle @ chances
    # Less most of what all the name's documents share.
    centred = alike - _CENTRING * alike.mean(axis=0)
    centred -= _CENTRING * centred.mean(axis=1, keepdims=True)
    share = chances.mean(axis=1)

    linked = [1 - cophenet(tree(chance, method)).astype(np.float32) for method in ("average", "single")]
    one_way = [condensed(pick(to_circle, to_circle.T)) for pick in (np.minimum, np.maximum)]
    return np.array(
        [
            odds / 2,
            *(_log_odds(each) for each in (*linked, *one_way, condensed(to_circle @ circle.T))),
            condensed(circle @ (squareform(odds) + 4 * identity) @ circle.T) / 2,
            *(3 * condensed(cosines(circle @ each @ circle.T, 0.01)) for each in (alike, centred)),
            *lesser_and_greater(np.log(share) + 2),
            *lesser_and_greater(_log_odds((chances - identity).max(axis=1))),
            np.full_like(odds, np.log(share.mean()) + 2),
            np.full_like(odds, 5 / (size + 2)),
            np.full_like(odds, commonness),
            2 * facts[SAME_FORM],
            2 * facts[OTHER_FORM],
        ]
    )


def probability(odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def tree(chance: Array, method: str = "average") -> Array:
    return np.asarray(linkage(1 - chance.astype(np.float64), method))


def _log_odds(chance: Array) -> Array:
    return np.asarray(np.log((chance + 0.01) / (1.01 - chance)) / 2)
