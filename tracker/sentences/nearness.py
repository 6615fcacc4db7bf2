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
_BLOCK = 32  # the centre moves after so many texts, however they were batched
_MOST_TEXTS = 200_000  # then the sums are halved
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
    wanted: list[int]  # the examples' mean
    least_cosine: float
    centre: list[int]
    others: list[int]  # the sum of the texts that did not match,
    count: int  # and their number
    seen: int = 0

    @classmethod
    def of(cls, examples: Sequence[bytes], any_texts: Sequence[bytes]) -> Self:
        own, others = _directions(examples), _directions(any_texts)
        if not len(own := own[own.any(axis=1)]):
            raise UserError("Without links, quotes and signatures, nothing is left to take the meaning of.")
        # The mean of several examples has less noise, and lies nearer to each text of their kind.
        least_cosine = 0.55 - 0.2 / math.sqrt(len(own))
        return cls(_whole(own.mean(0)), least_cosine, _whole(others.mean(0)), _whole(others.sum(0)), len(others))

    def hits(self, meanings: Sequence[bytes]) -> dict[int, float]:
        """The rows that match, with their cosines."""
        cosines = self._cosines(_directions(meanings))
        return {row: float(cosines[row]) for row in np.flatnonzero(cosines > self.least_cosine).tolist()}

    def follow(self, meanings: Sequence[bytes]) -> NDArray[np.bool_]:
        """Which of a stream's next texts match. It learns the centre from the others."""
        directions, found = _directions(meanings), np.zeros(len(meanings), np.bool_)
        for start, end in pairwise([0, *range(_BLOCK - self.seen % _BLOCK, len(found), _BLOCK), len(found)]):
            block = directions[start:end]
            found[start:end] = self._cosines(block) > self.least_cosine
            missed = block[~found[start:end] & block.any(axis=1)]
            self.others, self.count = _whole(missed.sum(0) + self.others), self.count + len(missed)
            self.seen += len(block)
            if len(block) and self.seen % _BLOCK == 0:
                if self.count > _MOST_TEXTS:
                    self.others, self.count = [each // 2 for each in self.others], self.count // 2
                self.centre = _whole(np.array(self.others) / self.count)
        return found

    def _cosines(self, directions: NDArray[np.float64]) -> NDArray[np.float64]:
        centre = np.array(self.centre, np.float64)
        wanted, centred = self.wanted - centre, directions - centre
        lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred) * (wanted @ wanted))
        return np.asarray(centred @ wanted / np.maximum(lengths, 1) * directions.any(axis=1))


def _directions(meanings: Sequence[bytes]) -> NDArray[np.float64]:
    rows = np.frombuffer(b"".join(meanings), np.int8).reshape(-1, MEANING_SIZE).astype(np.float64)
    rows *= _UNIT / np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows), 1))[:, None]
    return np.rint(rows, out=rows)


def _whole(numbers: NDArray[np.float64]) -> list[int]:
    return list(np.rint(numbers).astype(np.int64).tolist())
