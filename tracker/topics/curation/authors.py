"""Who wrote the texts that a stream still shows as examples, so that an author can be erased. All are hashes."""

from collections.abc import Sequence

import numpy as np

from tracker.compiled import Array
from tracker.text.hashing import hash_strings
from tracker.topics.batch import Batch
from tracker.topics.model.tables import Columns

_SLACK = 50_000
_IDS, _AUTHORS = "authors.text", "authors.author"
_NOTHING = np.empty(0, np.uint64)


class Authors:
    def __init__(self, columns: Columns) -> None:
        ids, authors = (columns.get(name, _NOTHING).tolist() for name in (_IDS, _AUTHORS))
        self.by_text: dict[int, int] = dict(zip(ids, authors, strict=True))
        self._needed = len(self.by_text)

    def note(self, batch: Batch) -> None:
        if len(signed := batch.authors.nonzero()[0]):
            self.by_text.update(zip(batch.ids[signed].tolist(), batch.authors[signed].tolist(), strict=True))

    @property
    def is_untidy(self) -> bool:
        return len(self.by_text) > 2 * self._needed + _SLACK

    def keep(self, ids: Sequence[str]) -> None:
        self.by_text = {key: self.by_text[key] for key in sorted(self.by_text.keys() & hash_strings(ids).tolist())}
        self._needed = len(self.by_text)

    def columns(self) -> dict[str, Array]:
        return {_IDS: np.fromiter(self.by_text, np.uint64), _AUTHORS: np.fromiter(self.by_text.values(), np.uint64)}
