"""A generated text with its ground truth."""

from typing import Any, NamedTuple

import msgspec

from tracker.records import Text


class Labelled(NamedTuple):
    text: Text
    label: str | None  # the topic that most of the text was drawn from; None for noise
    keywords: tuple[str, ...] = ()  # that topic's true keywords, where it has any

    def record(self) -> dict[str, Any]:
        """The text as a line of input, with the truth in fields that the engine never reads."""
        fields: dict[str, Any] = msgspec.to_builtins(self.text) | {"label": self.label}
        return fields | {"label_keywords": self.keywords} if self.keywords else fields
