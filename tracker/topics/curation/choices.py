"""The names and mutes of a stream's topics. The engine knows neither: they are laid over its output."""

from collections.abc import Collection

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from tracker.compiled import Array
from tracker.records import Event, Topic
from tracker.topics.model.tables import Columns

_COLUMN = "choices.json"


class Choice(Struct, frozen=True, array_like=True):
    name: str | None = None
    muted: bool = False


class Choices(Struct, frozen=True):
    """It is replaced, never changed, so that other threads may read it."""

    by_topic: dict[int, Choice] = {}

    @classmethod
    def load(cls, columns: Columns) -> "Choices":
        return msgspec.json.decode(columns[_COLUMN].tobytes(), type=cls) if _COLUMN in columns else cls()

    def columns(self) -> dict[str, Array]:
        return {_COLUMN: np.frombuffer(msgspec.json.encode(self), np.uint8)}

    def of(self, topic: int) -> Choice:
        return self.by_topic.get(topic, Choice())

    def changed(self, topic: int, choice: Choice) -> "Choices":
        return Choices(self.by_topic | {topic: choice})

    def among(self, topics: Collection[int]) -> "Choices":
        return Choices({topic: choice for topic, choice in self.by_topic.items() if topic in topics})

    def shifted(self, by: int) -> "Choices":
        return Choices({topic + by: choice for topic, choice in self.by_topic.items()})

    def on_event(self, event: Event) -> Event:
        data = event.data
        if not (choice := self.by_topic.get(data.topic)):
            return event
        severity = "low" if choice.muted and data.severity else data.severity
        label = choice.name or data.label
        return replace(event, data=replace(data, label=label, name=choice.name, muted=choice.muted, severity=severity))

    def on_topic(self, topic: Topic) -> Topic:
        if not (choice := self.by_topic.get(topic.id)):
            return topic
        return replace(topic, label=choice.name or topic.label, name=choice.name, muted=choice.muted)
