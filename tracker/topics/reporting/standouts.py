"""Telling with an alarm that most of its texts share a kept field's value, which few others have."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from tracker.compiled import Array
from tracker.records import Event, Standout, Text
from tracker.topics.model.tables import NONE, Columns

RECENT_TEXTS = 2000  # the stream's shares are those among so many
_MOST_TEXTS = 32  # of an alarm
_LEAST_TEXTS, _LEAST_SHARE, _LEAST_FACTOR = 3, 0.4, 1.5
_FALSE_RATE = 0.01
_COLUMN = "standouts.json"


def surprise(hits: int, texts: int, expected: float, tests: int) -> float:
    """Above 0 if a value stands out, which by chance one of `tests` values does once in 100 times at most.

    That is Chernoff's bound on the binomial tail. `expected` is the value's share in the stream.
    """
    share = hits / texts
    if hits < _LEAST_TEXTS or share < max(_LEAST_SHARE, _LEAST_FACTOR * expected):
        return 0.0
    divergence = share * math.log(share / expected)
    if hits < texts:
        divergence += (1 - share) * math.log((1 - share) / (1 - expected))
    return texts * divergence - math.log(tests / _FALSE_RATE)


class _Seen(Struct, array_like=True, gc=False):
    id: str
    fields: dict[str, str]
    topic: int = NONE


class Standouts:
    """The kept fields and the topics of a stream's latest texts. Without `input.keep` it holds nothing."""

    def __init__(self, columns: Columns | None = None) -> None:
        self._seen: dict[int, _Seen] = {}  # by position, rising
        if columns and _COLUMN in columns:
            self._seen = msgspec.json.decode(columns[_COLUMN].data, type=dict[int, _Seen])

    def extend(self, texts: Sequence[Text], read: int) -> None:
        """Add the texts after position `read`."""
        self._seen.update(
            (position, _Seen(text.id, text.fields))
            for position, text in enumerate(texts, read + 1)
            if text.fields is not None
        )

    def tidy(self, read: int) -> None:
        if len(self._seen) > 2 * RECENT_TEXTS:
            self._seen = self._recent(read)

    def marked(self, events: list[Event], placements: Array) -> list[Event]:
        """The events, with a standout where one has it. Each sees the placements up to its own position only."""
        if not self._seen:
            return events
        marked, done = [], 0
        for event in events:
            if event.data.severity and not event.data.initial:
                until = int(placements["cause"].searchsorted(event.data.position, "right"))
                self._place(placements[done:until])
                done = max(done, until)
                if standout := self._standout(event):
                    event = replace(event, data=replace(event.data, standout=standout))
            marked.append(event)
        self._place(placements[done:])
        return marked

    def ids(self, read: int) -> list[str]:
        self._seen = self._recent(read)
        return [each.id for each in self._seen.values()]

    def erase(self, ids: Collection[str]) -> None:
        self._seen = {position: each for position, each in self._seen.items() if each.id not in ids}

    def columns(self, read: int) -> dict[str, Array]:
        return {_COLUMN: np.frombuffer(msgspec.json.encode(self._recent(read)), np.uint8)}

    def _recent(self, read: int) -> dict[int, _Seen]:
        return {position: each for position, each in self._seen.items() if position > read - RECENT_TEXTS}

    def _place(self, placements: Array) -> None:
        for position, topic in zip(placements["position"].tolist(), placements["topics"][:, 0].tolist(), strict=True):
            if position in self._seen:
                self._seen[position].topic = topic

    def _standout(self, event: Event) -> Standout | None:
        data, read = event.data, event.data.position
        recent = list(filter(None, map(self._seen.get, range(read - RECENT_TEXTS + 1, read + 1))))
        examples = {example.id for example in data.examples}
        own = [each for each in recent if each.topic == data.topic or each.id in examples]
        burst = own[next((row for row, each in enumerate(own) if each.id in examples), 0) :]
        # A new topic's older texts may add to the evidence, or only dilute it. A known topic's have no say.
        groups = [burst, own] if event.kind == "emerged" and len(own) > len(burst) else [burst]
        found = [each for group in groups for each in _candidates(group[-_MOST_TEXTS:], recent, len(groups))]
        return max(found, key=lambda each: each[0])[1] if found else None


def _candidates(own: list[_Seen], recent: list[_Seen], tries: int) -> Iterator[tuple[float, Standout]]:
    for (name, value), hits in Counter(item for each in own for item in each.fields.items()).items():
        if hits >= max(_LEAST_TEXTS, _LEAST_SHARE * len(own)):
            usual = Counter([each.fields.get(name) for each in recent])
            expected, tests = usual[value] / len(recent), tries * len(usual) * max(len(each.fields) for each in own)
            if (strength := surprise(hits, len(own), expected, tests)) > 0:
                yield strength, Standout(name, value, hits, round(hits / len(own), 6), round(expected, 6))
