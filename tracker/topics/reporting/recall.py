"""The texts that output may still have to name: those in the window, and the topics' examples."""

from collections.abc import Sequence

import msgspec
import numpy as np

from tracker.compiled import Array
from tracker.config.text import TextConfig
from tracker.records import Example, Text
from tracker.text.examples import example
from tracker.topics.model.tables import Columns

_SLACK = 1024
# A text above this many characters is cut to its example. Among many texts, the lower limit holds.
_LONG_TEXT, _SHORT_TEXT, _MANY_TEXTS = 20_000, 1000, 4000
_decode = msgspec.json.Decoder(list[Example]).decode


class Recall:
    """Finds texts by position. Each becomes a short, masked example when it is first needed, or saved."""

    def __init__(self, config: TextConfig) -> None:
        self.config = config
        self._first = 1
        self._recent: list[Text | Example] = []
        self._older: dict[int, Text | Example] = {}

    def extend(self, texts: Sequence[Text], read: int) -> None:
        """Add the texts after position `read`, in place of any that an interrupted call left there."""
        self._recent[read + 1 - self._first :] = texts

    def cut_long_texts(self, latest: int) -> None:
        """Among so many of the latest. It comes after `tidy`, which lets most texts of a large batch go."""
        longest = _LONG_TEXT if len(self._recent) < _MANY_TEXTS else _SHORT_TEXT
        start = max(len(self._recent) - latest, 0)
        self._recent[start:] = self._shortened(self._recent[start:], longest)

    def _shortened(self, texts: list[Text | Example], longest: int) -> list[Text | Example]:
        return [
            example(each, self.config) if type(each) is Text and len(each.text) >= longest else each for each in texts
        ]

    def copy(self) -> "Recall":
        recall = Recall(self.config)
        recall._first, recall._recent, recall._older = self._first, self._recent.copy(), self._older.copy()
        return recall

    def ids(self, positions: Array) -> list[str]:
        recent = self._recent
        return [recent[i].id for i in (positions - self._first).tolist()]

    def example(self, position: int) -> Example:
        held = self._recent[position - self._first] if position >= self._first else self._older[position]
        if isinstance(held, Text):
            held = example(held, self.config)
            if position >= self._first:
                self._recent[position - self._first] = held
            else:
                self._older[position] = held
        return held

    def is_untidy(self, oldest: int) -> bool:
        return 2 * (oldest - self._first) > len(self._recent) + max(_SLACK, len(self._older))

    def tidy(self, oldest: int, examples: Array) -> None:
        """Forget the texts before `oldest`, but for the examples."""
        first, recent = self._first, self._recent
        for position in self._older.keys() - examples.tolist():
            del self._older[position]
        leaving = examples[(first <= examples) & (examples < oldest)].tolist()
        kept = self._shortened([recent[position - first] for position in leaving], _SHORT_TEXT)
        self._older.update(zip(leaving, kept, strict=True))
        self._first, self._recent = oldest, recent[oldest - first :]

    def redact(self, config: TextConfig) -> None:
        """Apply other settings, also to the examples that were already made."""

        def reopened(held: Text | Example) -> Text | Example:
            return Text(held.text, held.id, held.time) if isinstance(held, Example) and held.text else held

        self.config = config
        self._recent = list(map(reopened, self._recent))
        self._older = {position: reopened(held) for position, held in self._older.items()}

    def held(self) -> list[Text | Example]:
        return [*self._older.values(), *self._recent]

    def erase(self, ids: set[str]) -> list[int]:
        """Returns the positions that had them."""
        found = [at for at, each in (*self._older.items(), *enumerate(self._recent, self._first)) if each.id in ids]
        self._older = {position: each for position, each in self._older.items() if each.id not in ids}
        self._recent = [Example("") if each.id in ids else each for each in self._recent]
        return found

    def columns(self) -> dict[str, Array]:
        self._recent = self._shortened(self._recent, 0)
        positions = sorted(self._older)
        self._older = dict(zip(positions, self._shortened([self._older[at] for at in positions], 0), strict=True))
        return {
            "examples.position": np.array([*positions, *range(self._first, self._first + len(self._recent))], np.int64),
            "examples.json": np.frombuffer(msgspec.json.encode([*self._older.values(), *self._recent]), np.uint8),
        }

    def load(self, columns: Columns, oldest: int) -> None:
        """From columns that were taken after `tidy`, with this `oldest`."""
        if "examples.position" in columns and "examples.json" in columns:
            held = list(zip(columns["examples.position"].tolist(), _decode(columns["examples.json"].data), strict=True))
            self._older = {position: each for position, each in held if position < oldest}
            self._recent = [each for position, each in held if position >= oldest]
        self._first = oldest
