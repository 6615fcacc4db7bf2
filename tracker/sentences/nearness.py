"""Which texts mean something like a few examples, for searches and watches.

What all of a stream's texts have in common says nothing, so cosines are taken from the centre of those that did not
match. That lets one threshold serve all models. The sums are of whole numbers, so they come out the same in any order.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tracker.errors import UserError
from tracker.sentences.vectors import MEANING_SIZE

_UNIT = 4096  # a direction's length
_BLOCK = 32  # the centre moves at multiples of this position, so that batching changes nothing
_MOST_TEXTS = 200_000  # then the sums are halved
# The examples' mean, the centre, and the sum and number of the texts that did not match.
_SUMS = np.dtype([*((name, "<i4", MEANING_SIZE) for name in ("wanted", "centre", "others")), ("count", "<i4")])
# They give the centre until the stream's own texts outnumber them.
ANY_TEXTS = (
    "The weather turned cold overnight",
    "How do I change my address?",
    "Shares fell after the report",
    "The app crashes when I open it",
    "A new album comes out in May",
    "Police closed the road",
    "Thanks, that was very helpful",
    "The team won the final",
    "Doctors warn of a new virus",
    "This recipe needs two eggs",
    "The minister resigned on Monday",
    "My order has not arrived",
    "Scientists found water on the moon",
    "Looking for a flat near the station",
    "The school opens next week",
    "I love this film",
)


class Nearness(Struct):
    sums: bytes  # one row of `_SUMS`
    least_cosine: float

    @classmethod
    def of(cls, examples: Sequence[bytes], any_texts: Sequence[bytes]) -> Self:
        own, others = _directions(examples), _directions(any_texts)
        if not len(own := own[own.any(axis=1)]):
            raise UserError("Without links, quotes and signatures, nothing is left to take the meaning of.")
        sums = np.array((np.rint(own.mean(0)), np.rint(others.mean(0)), others.sum(0), len(others)), _SUMS)
        # The mean of several examples has less noise, and lies nearer to each text of their kind.
        return cls(sums.tobytes(), 0.55 - 0.2 / math.sqrt(len(own)))

    def hits(self, meanings: Sequence[bytes]) -> dict[int, float]:
        """The rows that match, with their cosines."""
        cosines = _cosines(np.frombuffer(self.sums, _SUMS), _directions(meanings))[:, 0]
        return {row: float(cosines[row]) for row in np.flatnonzero(cosines > self.least_cosine).tolist()}


def near(nearnesses: Sequence[Nearness], meanings: Sequence[bytes], read: int = 0) -> NDArray[np.bool_]:
    """Whether each of the texts after position `read` (rows) fits each nearness (columns). These learn from them."""
    sums = np.frombuffer(bytearray().join(each.sums for each in nearnesses), _SUMS)
    least_cosines = np.array([each.least_cosine for each in nearnesses])
    found = np.zeros((len(meanings), len(nearnesses)), np.bool_)
    for start, end in pairwise([0, *range(_BLOCK - read % _BLOCK, len(found), _BLOCK), len(found)]):
        block = _directions(meanings[start:end])
        found[start:end] = _cosines(sums, block) > least_cosines
        missed = ~found[start:end].T & block.any(axis=1)
        sums["others"] += (missed.astype(np.float64) @ block).astype(np.int32)
        sums["count"] += missed.sum(axis=1)
        if end > start and (read + end) % _BLOCK == 0:
            for name in ("others", "count"):
                sums[name][sums["count"] > _MOST_TEXTS] //= 2
            sums["centre"] = np.rint(sums["others"] / sums["count"][:, None])
    for each, learnt in zip(nearnesses, sums.view(f"V{_SUMS.itemsize}").tolist(), strict=True):
        each.sums = learnt
    return found


def _cosines(sums: NDArray[np.void], directions: NDArray[np.float64]) -> NDArray[np.float64]:
    """A row for each text and a column for each nearness. Multiplied out, so that no text is copied for each centre."""
    centres = sums["centre"].astype(np.float64)
    wanted = sums["wanted"] - centres
    products = directions @ wanted.T - _dots(centres, wanted)
    squares = _dots(directions, directions)[:, None] - 2 * (directions @ centres.T) + _dots(centres, centres)
    lengths = np.sqrt(squares * _dots(wanted, wanted))
    return np.asarray(products / np.maximum(lengths, 1) * directions.any(axis=1, keepdims=True))


def _directions(meanings: Sequence[bytes]) -> NDArray[np.float64]:
    rows = np.frombuffer(b"".join(meanings), np.int8).reshape(-1, MEANING_SIZE).astype(np.float64)
    rows *= _UNIT / np.sqrt(np.maximum(_dots(rows, rows), 1))[:, None]
    return np.rint(rows, out=rows)


def _dots(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.einsum("ij,ij->i", first, second))
