"""A stream's watches: what each looks for, how often it has come, and its alarms."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from msgspec import Struct

from tracker.commands import AddWatch
from tracker.compiled import Array
from tracker.config import Config
from tracker.config.watches import WatchConfig
from tracker.errors import UnknownError, UserError
from tracker.records import Example, StreamEventKind, Text, Watch
from tracker.sentences.embedder import Embedder
from tracker.sentences.nearness import Nearness, near
from tracker.sentences.vectors import NO_MEANING
from tracker.text.analyzer import Analyzer
from tracker.text.examples import example
from tracker.text.search import Search
from tracker.topics.batch import Batch
from tracker.topics.model import Model
from tracker.topics.model.tables import Columns
from tracker.topics.model.topics import EXAMPLES
from tracker.topics.reporting.reports import as_time
from tracker.topics.reporting.tallies import KEY, Tallies, coarsened, no_tallies
from tracker.topics.watches.likeness import Likeness, alike
from tracker.topics.watches.searches import searches_for
from tracker.topics.watches.surges import Pace
from tracker.topics.wordsets import word_sets

MAX_WATCHES = 100  # of a stream
MAX_EXAMPLES, MAX_EXAMPLE_LENGTH = 20, 5000
_MAX_TALLIES = 2000  # of a watch
_COLUMN = "watches.json"


class Definition(Struct):
    name: str
    wanted: WatchConfig
    likeness: Likeness | None

    @classmethod
    def of(cls, name: str, wanted: str | WatchConfig, analyzer: Analyzer) -> Self:
        if isinstance(wanted, str):
            wanted = WatchConfig(search=wanted)
        try:
            if not name:
                raise UserError("It needs a name.")
            if bool(wanted.search) == bool(wanted.examples):
                raise UserError("Give it either a search or examples.")
            if wanted.search:
                Search(wanted.search)
                return cls(name, wanted, None)
            if len(wanted.examples) > MAX_EXAMPLES or max(map(len, wanted.examples)) > MAX_EXAMPLE_LENGTH:
                raise UserError(f"It may have {MAX_EXAMPLES} examples, of {MAX_EXAMPLE_LENGTH:,} characters at most.")
            if not (likeness := Likeness.of(word_sets(wanted.examples, analyzer))).words:
                raise UserError("Its examples have no usable word.")
            return cls(name, wanted, likeness)
        except UserError as error:
            raise UserError(f"Can't set the watch {name!r}. {error}") from None

    @classmethod
    def of_command(cls, command: AddWatch, analyzer: Analyzer) -> Self:
        return cls.of(command.name, WatchConfig(command.search, tuple(command.examples), command.every_hit), analyzer)


def configured(watches: Mapping[str, str | WatchConfig], analyzer: Analyzer) -> list[Definition]:
    if len(watches) > MAX_WATCHES:
        raise UserError(f"There are {len(watches)} watches in the settings, and {MAX_WATCHES} is the limit.")
    return [Definition.of(name, watches[name], analyzer) for name in sorted(watches)]


class Alarm(NamedTuple):
    kind: StreamEventKind
    position: int
    fields: dict[str, Any]  # of its event


class _Watch(Struct):
    wanted: WatchConfig
    is_configured: bool
    likeness: Likeness | None
    pace: Pace
    texts: int = 0
    tallies: list[tuple[int, int, int]] = []  # first, last and count
    latest: list[Example] = []  # newest first
    nearness: Nearness | None = None  # with a sentence model, in place of the likeness

    def count(self, position: int) -> None:
        self.texts += 1
        self.tallies.append((position, position, 1))
        if len(self.tallies) > _MAX_TALLIES:
            self.tallies = list(zip(*coarsened(self.table(0), _MAX_TALLIES * 5 // 8)[KEY + 1 :].tolist(), strict=True))

    def table(self, key: int) -> Tallies:
        return np.insert(np.array(self.tallies, np.int64).reshape(-1, 3).T, KEY, key, axis=0)


class Watches:
    def __init__(self, stream: str, config: Config, columns: Columns) -> None:
        self._stream, self._config = stream, config
        saved = columns[_COLUMN].tobytes() if _COLUMN in columns else b"{}"
        self._watches = msgspec.json.decode(saved, type=dict[str, _Watch])

    def configure(self, config: Config, definitions: Sequence[Definition], model: Model, embedder: Embedder) -> None:
        """Make these the watches from the settings. Those that look for the same as before keep their counts."""
        self._config = config
        own = {each.name: each for each in definitions if each.wanted.stream in (None, self._stream)}
        self._watches = {name: each for name, each in self._watches.items() if name in own or not each.is_configured}
        for definition in own.values():
            self._set(definition, model, embedder, is_configured=True)

    def add(self, definition: Definition, model: Model, embedder: Embedder) -> bool:
        """Whether that is a change."""
        if known := self._changeable(definition.name):
            if known.wanted == definition.wanted:
                return False
        elif len(self._watches) >= MAX_WATCHES:
            raise UserError(f"A stream may have {MAX_WATCHES} watches. Remove one first.")
        self._set(definition, model, embedder, is_configured=False)
        return True

    def remove(self, name: str) -> None:
        if not self._changeable(name):
            raise UnknownError(f"Stream {self._stream!r} has no watch {name!r}.")
        del self._watches[name]

    def look(self, texts: Sequence[Text], batch: Batch, read: int) -> list[tuple[int, str]]:
        """The rows of the texts after position `read` that match, each with a watch's name, in order."""
        hits: list[tuple[int, str]] = []
        watches = self._watches.items()

        def note(names: list[str], found: Iterable[Sequence[int]]) -> None:
            hits.extend((row, names[number]) for row, number in found)

        if queries := {name: each.wanted.search for name, each in watches if each.wanted.search}:
            note([*queries], searches_for(tuple(queries.values())).hits([text.text for text in texts]))
        if likenesses := {name: each.likeness for name, each in watches if each.likeness}:
            note([*likenesses], np.argwhere(alike([*likenesses.values()], batch, read)).tolist())
        if nearnesses := {name: each.nearness for name, each in watches if each.nearness}:
            meanings = [text.meaning or NO_MEANING for text in texts]
            note([*nearnesses], np.argwhere(near([*nearnesses.values()], meanings, read)).tolist())
        return sorted(hits)

    def count(self, name: str, text: Text, position: int, time: float) -> Iterator[Alarm]:
        """`time` is the stream's, or NaN."""
        watch = self._watches[name]
        watch.count(position)
        watch.latest = [example(text, self._config.text), *watch.latest[: EXAMPLES - 1]]
        fields: dict[str, Any] = {"watch": name, "label": name}
        if watch.wanted.every_hit:
            yield Alarm(
                "watch.hit", position, fields | {"severity": "medium", "examples": watch.latest[:1], "support": 1}
            )
        if surge := watch.pace.note(position, None if math.isnan(time) else time, self._config.model.sensitivity):
            fields |= {"severity": surge.severity, "rate": surge.rate, "support": surge.texts}
            yield Alarm("watch.surged", position, fields | {"examples": watch.latest[: surge.texts]})

    def listed(self) -> list[Watch]:
        def described(name: str, watch: _Watch) -> Watch:
            position, time = watch.pace.arrivals[0] if watch.pace.arrivals else (None, None)
            wanted = watch.wanted.search, list(watch.wanted.examples), watch.wanted.every_hit
            last_time = None if time is None else as_time(time)
            return Watch(self._stream, name, *wanted, watch.is_configured, watch.texts, position, last_time)

        return [described(*each) for each in self._watches.items()]

    def tallies(self) -> Tallies:
        """Each watch's texts by position. A key is a watch's place in `listed`."""
        return np.hstack([no_tallies(), *(watch.table(key) for key, watch in enumerate(self._watches.values()))])

    def examples(self) -> list[Example]:
        return [each for watch in self._watches.values() for each in watch.latest]

    def rewrite_examples(self, rewrite: Callable[[list[Example]], list[Example]]) -> None:
        for watch in self._watches.values():
            watch.latest = rewrite(watch.latest)

    def columns(self) -> dict[str, Array]:
        return {_COLUMN: np.frombuffer(msgspec.json.encode(self._watches), np.uint8)}

    def _changeable(self, name: str) -> _Watch | None:
        if (watch := self._watches.get(name)) and watch.is_configured:
            raise UserError(f"The watch {name!r} comes from the settings. Change or remove it there.")
        return watch

    def _set(self, definition: Definition, model: Model, embedder: Embedder, is_configured: bool) -> None:
        known, wanted = self._watches.get(definition.name), definition.wanted
        if known and (known.wanted.search, known.wanted.examples) == (wanted.search, wanted.examples):
            known.wanted, known.is_configured = wanted, is_configured
        else:
            nearness, pace = embedder.nearness(wanted.examples), Pace(int(model.window.bounds[0].read))
            likeness = definition.likeness.started(model.vocabulary) if definition.likeness and not nearness else None
            self._watches[definition.name] = _Watch(wanted, is_configured, likeness, pace, nearness=nearness)
