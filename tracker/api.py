"""The tracker: texts in, assignments and events out. The daemon, replay, the demo and notebooks all use this."""

import hashlib
import logging
import os
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Self, overload

from msgspec import field
from msgspec.structs import replace

from tracker.commands import AddWatch, Command, Erase, Merge, Mute, RemoveWatch, Rename, Unmerge, Unmute, checked
from tracker.config import Config, load_config
from tracker.errors import RecordError, UnknownError, UserError
from tracker.files.decoder import Decoder
from tracker.records import DEFAULT_STREAM, Text, Theme, Topic, Update, Watch, Weighing
from tracker.sentences.embedder import Embedder, forget_meanings
from tracker.sentences.source import Source
from tracker.storage.checkpoint import Checkpoint, CheckpointError, require_same_words
from tracker.storage.consistency import require_consistent
from tracker.text.analyzer import Analyzer
from tracker.text.versions import changed_libraries
from tracker.topics.batch import batch_of
from tracker.topics.curation.curator import Curator
from tracker.topics.curation.scrubbing import Erased
from tracker.topics.feeding import feed_streams
from tracker.topics.inspection import newly_ignored
from tracker.topics.reporting.bulletins import bulletin
from tracker.topics.roster import Roster, has_place, past_the_limit
from tracker.topics.rules.tuning import Fitted
from tracker.topics.sharing import SharedLock
from tracker.topics.stream import Stream
from tracker.topics.watches.watches import Definition, configured

log = logging.getLogger(__name__)

Given = Text | str | Mapping[str, Any]
Settings = Config | Mapping[str, Any] | None

_BATCH_TEXTS = 16_384
_FIRST_TOPIC_ID = 1


class Outcome(Update):
    """What a command gave."""

    erased: list[Erased] = field(default_factory=list)


class Tracker:
    """Tracks the topics of any number of streams, each with a model of its own.

    `config` is a `Config`, or settings such as `{"model.window": "1d"}`. Benchmarks give `fitted` to vary the rules.
    """

    def __init__(self, config: Settings = None, *, fitted: Fitted | None = None) -> None:
        self.config, self._fitted = _as_config(config), fitted
        self.streams: dict[str, Stream] = {}
        self._roster = Roster()
        self.lock = SharedLock()
        self._analyzer = Analyzer(self.config.text)
        self._decoder = Decoder(self.config.input)
        self.embedder = Embedder(self.config)
        self._watches = configured(self.config.watches, self._analyzer)

    def feed(self, texts: Iterable[Text | str | Mapping[str, Any]] | Text | str | Mapping[str, Any]) -> Update:
        """Learn from texts, in order. If one of them can't be used, none is."""
        if hasattr(texts, "columns"):
            raise RecordError("A table would give its columns: feed its rows, as in frame.to_dict('records')")
        given = [texts] if isinstance(texts, Text | str | Mapping) else texts
        return self.feed_decoded(list(map(self._decoder.given, given)))

    def feed_decoded(self, texts: list[Text], refuse: Callable[[int, RecordError], None] | None = None) -> Update:
        """`feed` for texts that a `Decoder` has checked.

        With `refuse`, it is told the row of each text whose stream has no place, and the others are read.
        """
        self.embedder.fill(texts)
        with self.lock:
            roster, refused, displaced = self._roster.admit(texts, self.streams, self.config.model)
            for row, error in refused.items():
                if not refuse:
                    raise error
                refuse(row, error)
            if "" in [text.id for text in texts]:
                numbered = enumerate(texts, 1 + self._roster.offered)
                texts = [text if text.id else replace(text, id=str(number)) for number, text in numbered]
            update = Update([], [])
            for start, end in pairwise([0, *displaced, len(texts)]):
                admitted = (
                    [texts[row] for row in range(start, end) if row not in refused] if refused else texts[start:end]
                )
                self._open({text.stream: None for text in admitted})
                self._feed(admitted, update)
                if end in displaced:
                    update.events += self.drop_stream(displaced[end]).events
            self._roster = roster
            return update

    def catch_up(self, texts: list[Text]) -> Update:
        """Feed streams that were saved earlier than the rest of a checkpoint. The roster has had these texts."""
        with self.lock:
            self._feed(texts, update := Update([], []))
            return update

    def finish(self) -> Update:
        """Fit the starting sets that are still short. Call it at the end of a finite input."""
        with self.lock:
            results = [stream.finish() for stream in self.streams.values()]
            for name, result in zip(self.streams, results, strict=True):
                if result.events:
                    self._roster.newcomers.pop(name, None)
        return Update([*chain(*(each.events for each in results))], [*chain(*(each.assignments for each in results))])

    def apply(self, command: Command, archived: Sequence[Text] = ()) -> Outcome:
        """Carry out a command, or refuse it and change nothing.

        For `Erase`, `archived` are the stored texts that it names: the model alone has forgotten an old text's words.
        """
        command = checked(command)
        with self.lock:
            if isinstance(command, Erase):
                return self._erase(command, archived)
            if isinstance(command, AddWatch) and (command.stream or not self.streams):
                Definition.of_command(command, self._analyzer)  # one that is refused must open no stream
                self.admit(command.stream or DEFAULT_STREAM)
            update = Curator(self._chosen(command.stream), self._analyzer, self.embedder).carry_out(command)
            return Outcome(update.events, update.assignments)

    def rename(self, topic: int, name: str, stream: str | None = None) -> Update:
        return self.apply(Rename(topic, name, stream=stream))

    def merge(self, topic: int, into: int, stream: str | None = None) -> Update:
        return self.apply(Merge(topic, into, stream=stream))

    def unmerge(self, topic: int, stream: str | None = None) -> Update:
        """`topic` is the id that was merged away. Its subject goes on under a new one."""
        return self.apply(Unmerge(topic, stream=stream))

    def mute(self, topic: int, stream: str | None = None) -> Update:
        return self.apply(Mute(topic, stream=stream))

    def unmute(self, topic: int, stream: str | None = None) -> Update:
        return self.apply(Unmute(topic, stream=stream))

    def erase(self, *, ids: Iterable[str] = (), authors: Iterable[str] = (), stream: str | None = None) -> Update:
        return self.apply(Erase(_strings(ids), _strings(authors), stream=stream))

    def watch(
        self,
        name: str,
        search: str = "",
        *,
        examples: Iterable[str] = (),
        every_hit: bool = False,
        stream: str | None = None,
    ) -> Update:
        """Count the texts from now on that match the search or are like the examples, and tell when they surge."""
        return self.apply(AddWatch(name, search, _strings(examples), every_hit, stream=stream))

    def unwatch(self, name: str, stream: str | None = None) -> Update:
        return self.apply(RemoveWatch(name, stream=stream))

    def watches(self, stream: str | None = None) -> list[Watch]:
        """Those of one stream or of all."""
        with self.lock:
            streams = self.streams.values() if stream is None else [self._stream(stream)]
            return [watch for each in streams for watch in each.watches.listed()]

    def drop_stream(self, name: str) -> Update:
        """Forget a stream, and retire its live topics. If it comes back, it starts anew, with other topic ids."""
        with self.lock:
            stream = self._stream(name)
            name = stream.name
            status, live = stream.status(), [topic for topic in stream.topics() if topic.state == "live"]
            self.streams = {kept: each for kept, each in self.streams.items() if kept != name}
            self._roster.newcomers.pop(name, None)
            self.reserve_topic_ids(name, stream.next_topic_id)
            return Update([bulletin("retired", topic, status, "dropped") for topic in live], [])

    def reserve_topic_ids(self, stream: str, next_id: int) -> bool:
        """Give the stream's later topics no id below `next_id`, also if it is not open. Whether that is a change."""
        with self.lock:
            stream = self._name(stream)
            known = self.streams.get(stream)
            if next_id <= (known.next_topic_id if known else self._roster.next_topic_ids.get(stream, _FIRST_TOPIC_ID)):
                return False
            if known:
                known.next_topic_id = next_id
            else:
                self._roster.next_topic_ids[stream] = next_id
            return True

    def adopt(self, other: "Tracker", streams: Iterable[str]) -> None:
        """Take over some of another tracker's streams, which it must not use any more. The settings are the same."""
        with self.lock:
            self.embedder = other.embedder
            for name in map(other._name, streams):
                self.streams = self.streams | {name: other.streams[name]}
                self._roster.offered += other.streams[name].position
                self._enrol(other.streams[name])

    def topics(self, stream: str | None = None) -> list[Topic]:
        """The live and the remembered topics of one stream or of all, biggest first within each."""
        with self.lock:
            streams = self.streams.values() if stream is None else [self._stream(stream)]
            noted = [each.noted_topics() for each in streams]
        return [topic for topics in noted for topic in topics()]

    def themes(self, stream: str | None = None) -> list[Theme]:
        """The themes of one stream or of all, biggest first within each."""
        with self.lock:
            streams = self.streams.values() if stream is None else [self._stream(stream)]
            return [theme for each in streams for theme in each.themes()]

    @overload
    def weigh(self, text: Given, stream: str = ...) -> Weighing: ...  # type: ignore[overload-overlap]

    @overload
    def weigh(self, text: Iterable[Given], stream: str = ...) -> list[Weighing]: ...

    def weigh(self, text: Given | Iterable[Given], stream: str = DEFAULT_STREAM) -> Weighing | list[Weighing]:
        """The topic weights and nearest topics of a text, or of each of several. The model learns nothing.

        The wait that the quantile may impose is left out.
        """
        if isinstance(text, Text | str | Mapping) or not isinstance(text, Iterable):
            return self.weigh([text], stream)[0]
        records, weighings = list(map(self._decoder.given, text)), []
        self.embedder.fill(records)
        for record in records:
            with self.lock.looking():
                weighings.append(self._stream(stream).weigh(record, batch_of([record], self._analyzer)))
        return weighings

    def admit(self, *streams: str) -> None:
        """Open streams ahead of their first texts, unless that passes the limit."""
        with self.lock:
            for name in (name for name in map(self._name, streams) if name not in self.streams):
                if not has_place(name, len(self.streams), self.config.model):
                    raise past_the_limit(name, self.config.model)
                self._open([name])
                self._enrol(self.streams[name])

    def reconfigure(self, config: Config) -> None:
        """Go on under other settings. Those that decide the words' ids and the meanings must be the same."""
        analyzer, embedder = Analyzer(config.text), self.embedder.under(config)
        watches = configured(config.watches, analyzer)
        with self.lock:
            require_same_words(self.config.text, self._version, config.text, embedder.source.added_to(analyzer.version))
            before, self.embedder, self._watches = self._analyzer.ignoring, embedder, watches
            self.config, self._analyzer, self._decoder = config, analyzer, Decoder(config.input)
            for stream in self.streams.values():
                stream.configure(config, newly_ignored(stream.engine.model, before, analyzer.ignoring))
                stream.watches.configure(config, watches, stream.engine.model, embedder)

    def digest(self) -> str:
        """A fingerprint of the models, which is the same however the texts were batched."""
        with self.lock:
            return hashlib.sha256(b"".join(self.streams[name].digest() for name in sorted(self.streams))).hexdigest()

    def checkpoint(self, extras: dict[str, Any] | None = None, without: Container[str] = ()) -> Checkpoint:
        """The state, `without` some streams. It shares the models' memory, so write it out before the next text."""
        with self.lock:
            streams = {name: stream.columns() for name, stream in self.streams.items() if name not in without}
            settings = self.config.model, self.config.text, self._version
            phrases = self.embedder.phrases([text for each in self._watches for text in each.wanted.examples])
            return Checkpoint(*settings, streams, self._roster.copy(), extras or {}, self.config.watches, phrases)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint, config: Config) -> Self:
        """The tracker as it was, under the model and text settings that it had. `config` gives the others."""
        tracker = cls(checkpoint.saved_config(config))
        tracker.embedder = Embedder(tracker.config, Source.named_in(checkpoint.analyzer).fingerprint)
        tracker.embedder.recall(checkpoint.phrases)
        checkpoint.require_same_words(tracker.config.text, tracker._version)
        if changes := changed_libraries(checkpoint.analyzer, tracker._analyzer.version):
            log.warning("Since the model was saved, %s. A few words may have to be learnt again", ", ".join(changes))
        for name, columns in checkpoint.streams.items():
            try:
                require_consistent(columns)
                tracker.streams[name] = Stream(name, tracker.config, columns)
            except ValueError as error:
                raise CheckpointError(
                    f"The saved model of stream {name!r} is inconsistent: {error}. "
                    "Use an earlier copy, or start a new model."
                ) from None
        tracker._roster = checkpoint.roster.copy()
        return tracker

    def save(self, path: str | os.PathLike[str]) -> None:
        with self.lock:
            self.checkpoint().save(Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], config: Settings = None) -> Self:
        """Open a checkpoint. It keeps its settings, but for those that a mapping changes or a `Config` replaces."""
        tracker = cls.from_checkpoint(Checkpoint.load(Path(path)), Config())
        if config is not None:
            tracker.reconfigure(_as_config(config, tracker.config))
        return tracker

    @property
    def _version(self) -> str:
        return self.embedder.source.added_to(self._analyzer.version)

    def _name(self, given: str) -> str:
        """As texts name the stream. Version 0.1.0 kept other Unicode forms apart, so a stream may still have one."""
        return given if given in self.streams else unicodedata.normalize("NFC", given)

    def _stream(self, name: str) -> Stream:
        if (name := self._name(name)) not in self.streams:
            raise UnknownError(f"No text of stream {name!r} has been read")
        return self.streams[name]

    def _chosen(self, name: str | None) -> Stream:
        if name is None and DEFAULT_STREAM not in self.streams and self.streams:
            if len(self.streams) > 1:
                raise UserError("There are several streams: name one.")
            (name,) = self.streams
        return self._stream(name or DEFAULT_STREAM)

    def _erase(self, command: Erase, archived: Sequence[Text]) -> Outcome:
        outcome = Outcome([], [])
        forget_meanings()
        streams = list(self.streams.values()) if command.stream is None else [self._stream(command.stream)]
        for stream in streams:
            own = [text for text in archived if text.stream == stream.name]
            if erased := Curator(stream, self._analyzer, self.embedder).erase(command, own):
                outcome.erased.append(erased)
                outcome.events.append(stream.tell("texts.erased", label="Texts erased", support=erased.texts))
        if streams and not outcome.events:  # those who keep copies of older texts must still hear of it
            outcome.events.append(streams[0].tell("texts.erased", label="Texts erased"))
        return outcome

    def _open(self, names: Iterable[str]) -> None:
        if new := {name: Stream(name, self.config, fitted=self._fitted) for name in names if name not in self.streams}:
            for name, stream in new.items():
                stream.next_topic_id = self._roster.next_topic_ids.pop(name, _FIRST_TOPIC_ID)
                stream.watches.configure(self.config, self._watches, stream.engine.model, self.embedder)
            # Replaced, not changed: other threads may be going through it.
            self.streams = self.streams | new

    def _enrol(self, stream: Stream) -> None:
        """Put a stream on the roster whose texts the roster has not seen."""
        status = stream.status()
        if status.starting_texts_needed:
            time = status.time.timestamp() if status.time else None
            self._roster.enrol(stream.name, status.position, time, self.config.model)

    def _feed(self, texts: list[Text], update: Update) -> None:
        for first in range(0, len(texts), _BATCH_TEXTS):
            results = feed_streams(self.streams, texts[first : first + _BATCH_TEXTS], self._analyzer, self.lock)
            update.events += results.events
            update.assignments += results.assignments


def warm_up(weighing: bool = True) -> None:
    """Compile the kernels now, or load them from Numba's cache, so that no text has to wait for that.

    Without `weighing`, the first `Tracker.weigh` does so for its own.
    """
    tracker = Tracker({"model.starting_set": 3, "model.starting_topics": 1})
    tracker.feed(["river flood", "river flood warning", "flood closes bridge"])
    if weighing:
        tracker.weigh("flood")
    tracker.topics()
    tracker.streams[DEFAULT_STREAM].status()


def _as_config(settings: Settings, base: Config | None = None) -> Config:
    return settings if isinstance(settings, Config) else load_config(overrides=settings, environment={}, base=base)


def _strings(given: Iterable[object]) -> list[str]:
    """One string stands for itself, not for its letters. Ids may be numbers."""
    return [given] if isinstance(given, str) else list(map(str, given))
