"""One stream: its engine, the texts that its output names, and its history."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict

from tracker.compiled import Array
from tracker.config import Config
from tracker.records import (
    Assignment,
    Event,
    Example,
    NearTopic,
    StreamEventKind,
    StreamStatus,
    Text,
    Theme,
    Topic,
    Weighing,
)
from tracker.topics import inspection
from tracker.topics.batch import Batch, tokens_of
from tracker.topics.curation.authors import Authors
from tracker.topics.curation.choices import Choices
from tracker.topics.curation.scrubbing import Erased
from tracker.topics.engine import Engine, Rows
from tracker.topics.model import Model
from tracker.topics.model.tables import Columns
from tracker.topics.model.topics import LIVE, RETIRED, THEME
from tracker.topics.model.window import EMERGING, RUNNING
from tracker.topics.reporting import reports
from tracker.topics.reporting.bulletins import stream_event
from tracker.topics.reporting.history import History, Placements, redacted_examples
from tracker.topics.reporting.nearest import nearest_topics
from tracker.topics.reporting.output import NOTICE
from tracker.topics.reporting.recall import Recall
from tracker.topics.reporting.standouts import Standouts
from tracker.topics.rules.thresholds import emergence_threshold, separation_threshold
from tracker.topics.rules.tuning import Fitted
from tracker.topics.watches.watches import Alarm, Watches


class Results(NamedTuple):
    events: list[Event]
    assignments: list[Assignment]
    causes: list[Array]  # for each assignment, the position of the text that led to it


class _Hit(NamedTuple):
    position: int
    watch: str
    text: Text


class Stream:
    def __init__(self, name: str, config: Config, columns: Columns | None = None, fitted: Fitted | None = None) -> None:
        self.name = name
        self.engine = Engine(config.model, columns, fitted)
        self.history = History.load(columns) if columns else History()
        self._recall = Recall(config.text)
        self._recall.load(columns or {}, int(self.engine.bounds["oldest"]))
        self.choices, self.authors = Choices.load(columns or {}), Authors(columns or {})
        self.watches, self._standouts = Watches(name, config, columns or {}), Standouts(columns)

    @property
    def position(self) -> int:
        return int(self.engine.model.window.bounds["read"][0])  # a record's field is far slower to get

    @property
    def next_topic_id(self) -> int:
        return int(self.engine.model.topics.counts["next_topic_id"][0])

    @next_topic_id.setter
    def next_topic_id(self, topic_id: int) -> None:
        if topic_id > self.next_topic_id:
            counts = self.engine.model.topics.counts
            counts["next_topic_id"] = counts["next_theme_id"] = topic_id

    def shift_topic_ids(self, by: int) -> None:
        """Raise every id, so that none means another topic or theme to those who knew an earlier model."""
        topics = self.engine.model.topics
        topics.details["id"][: topics.counts["rows"][0]] += by
        topics.counts["next_topic_id"] += by
        topics.counts["next_theme_id"] += by
        self.history, self.choices = self.history.shifted(by), self.choices.shifted(by)

    def expect(self, texts: Sequence[Text], batch: Batch) -> None:
        """Note the texts that the engine reads next."""
        self._recall.extend(texts, self.position)
        self._standouts.extend(texts, self.position)
        self.authors.note(batch)

    def answer(self, texts: Sequence[Text], batch: Batch, read: int, outputs: Iterable[Rows]) -> Results:
        """For the texts after position `read`. It keeps off the model, since the engine may be at the next ones."""
        hits = [_Hit(read + row + 1, name, texts[row]) for row, name in self.watches.look(texts, batch, read)]
        return self.report(outputs, hits)

    def tidy_up(self, latest: int) -> None:
        """Once so many texts are answered, and no others are under way."""
        if self._recall.is_untidy(int(self.engine.bounds["oldest"])):
            self._tidy()
        if self.authors.is_untidy:
            self._tidy_authors()
        self._standouts.tidy(self.position)
        self._recall.cut_long_texts(latest)

    def finish(self) -> Results:
        return self.report(self.engine.fit_starting_set())

    def weigh(self, text: Text, batch: Batch) -> Weighing:
        (assignment,) = reports.assignments(self.name, [text.id], self.engine.weigh(batch))
        ranked = nearest_topics(self.engine.model, batch.lexicon[tokens_of(batch, 0)["entry"]], batch.meanings)
        scored = zip(self.topics_at(ranked["index"].astype(np.int64))(), ranked["weight"].tolist(), strict=True)
        nearest = [NearTopic(topic.id, topic.label, topic.state, round(score, 4)) for topic, score in scored]
        return Weighing(**asdict(assignment), nearest=nearest)

    def configure(self, config: Config, ignored: Array) -> None:
        self.engine.configure(config.model)
        self.engine.ignore(ignored)
        before = self._recall.config
        if (config.text.examples, config.text.example_length) != (before.examples, before.example_length):
            self._recall.redact(config.text)
            self.history = self.history.redacted(config.text)
            self.watches.rewrite_examples(partial(redacted_examples, config=config.text))

    def tell(self, kind: StreamEventKind, **fields: Any) -> Event:
        """Raise an event that is about no topic."""
        event = stream_event(kind, self.name, self.history.last_number + 1, self.position, self.status().time, **fields)
        self.history.add([event])
        return event

    def examples(self) -> list[Text | Example]:
        """All that it holds of any text. The fuller form of a text comes later."""
        self._tidy()
        told = [each for entry in self.history.entries for each in entry.event().data.examples]
        return [
            *map(Example, self._standouts.ids(self.position)),
            *told,
            *self.watches.examples(),
            *self._recall.held(),
        ]

    def scrub(self, erased: Erased) -> None:
        """After texts were taken out of the model."""
        details = self.engine.model.topics.details
        shown = np.isin(details["examples"], self._recall.erase(erased.ids))
        details["examples"][shown] = details["example_scores"][shown] = details["example_prints"][shown] = 0
        # Its indexes must be those that a restore would build.
        self.engine.model = Model.load({name: each.copy() for name, each in self.engine.model.columns().items()})
        erased.judge({keyword for entry in self.history.entries for keyword in entry.event().data.keywords})
        self.history = self.history.rewritten(erased.scrub)
        self._standouts.erase(erased.ids)
        self.watches.rewrite_examples(lambda examples: [each for each in examples if each.id not in erased.ids])
        self._tidy_authors()

    def topics(self, most: int | None = None) -> list[Topic]:
        """The live and the remembered topics, biggest first."""
        return self.noted_topics(most)()

    def noted_topics(self, most: int | None = None) -> Callable[[], list[Topic]]:
        """The quick part of `topics`, which needs the lock. What it returns does the rest, at any later time."""
        return self.topics_at(self._biggest_first(self.engine.model.topics.slots(LIVE, RETIRED))[:most])

    def topics_at(self, slots: Array) -> Callable[[], list[Topic]]:
        topics, choices = self.engine.model.topics, self.choices
        live, shares = (topics.standings["state"][slots] == LIVE).tolist(), self._shares(slots).tolist()
        noted = partial(reports.topics, self.name, self._described(slots), live, shares, self._recall.copy().example)
        return lambda: list(map(choices.on_topic, noted()))

    def themes(self) -> list[Theme]:
        """Those of the live and the remembered topics, biggest first."""
        topics = self.engine.model.topics
        slots, members = topics.slots(THEME), self._biggest_first(topics.slots(LIVE, RETIRED))
        homes, ids = topics.standings["theme"][members], topics.details["id"][members]
        texts, shares = topics.details["texts"][members], self._shares(members)
        is_live, themes = topics.standings["state"][members] == LIVE, []
        for slot, keywords in zip(slots, reports.keywords_of(self._described(slots)), strict=True):
            own = homes == slot
            theme = Theme(
                stream=self.name,
                id=int(topics.details["id"][slot]),
                state="live" if is_live[own].any() else "retired",
                label=reports.label_of(keywords),
                keywords=keywords,
                topics=ids[own].tolist(),
                texts=int(texts[own].sum()),
                share=round(min(float(shares[own].sum()), 1), 6),
            )
            themes.append(theme)
        return sorted(themes, key=lambda theme: -theme.texts)

    def status(self) -> StreamStatus:
        model, bounds = self.engine.model, self.engine.bounds
        window = np.arange(bounds["oldest"], bounds["read"] + 1) % len(model.window.texts)
        needed = 0 if bounds["phase"] == RUNNING else max(self.engine.config.starting_set - bounds["collected"], 1)
        standings = model.topics.standings[: model.topics.counts["rows"][0]]
        numbers = self.engine.rules.settings[0], self.engine.rules.tuning[0], model.norms[0]
        return StreamStatus(
            stream=self.name,
            position=self.position,
            time=reports.as_time(model.clock["time"].item()),
            starting_texts_needed=int(needed),
            live_topics=model.topics.counts["live"].item(),
            window_size=len(window),
            emerging_size=int((model.window.texts["status"][window] == EMERGING).sum()),
            vocabulary_size=model.vocabulary.size,
            distance_threshold=model.norms["distance_threshold"].item(),
            emergence_threshold=emergence_threshold(*numbers),
            separation_threshold=separation_threshold(*numbers),
            live_themes=len(set(standings["theme"][(standings["state"] == LIVE) & (standings["theme"] >= 0)].tolist())),
        )

    def columns(self) -> dict[str, Array]:
        """Some are views, which hold until the next text."""
        return self._small_columns() | _columns_of(self.engine.model, self.history, self._recall)

    def noted_columns(self) -> Callable[[], dict[str, Array]]:
        """The quick part of `columns`. What it returns does the rest on copies, at any later time."""
        small, copies = self._small_columns(), (self.engine.model.copy(), self.history.copy(), self._recall.copy())
        return lambda: small | _columns_of(*copies)

    def _small_columns(self) -> dict[str, Array]:
        self._tidy()
        self._tidy_authors()
        topics = self.engine.model.topics
        self.choices = self.choices.among(set(topics.details["id"][topics.slots(LIVE, RETIRED)].tolist()))
        return self._standouts.columns(self.position) | _columns_of(self.choices, self.authors, self.watches)

    def digest(self) -> bytes:
        digest = hashlib.sha256(self.name.encode())
        for column in self.engine.model.columns().values():
            digest.update(column.tobytes())
        return digest.digest()

    def _biggest_first(self, slots: Array) -> Array:
        return slots[np.argsort(-self.engine.model.topics.details["texts"][slots], kind="stable")]

    def _shares(self, slots: Array) -> Array:
        model = self.engine.model
        return np.asarray(np.minimum(model.topics.standings["share"][slots] / max(model.norms["share"].item(), 1), 1))

    def _described(self, slots: Array) -> Array:
        notices = np.zeros(len(slots), NOTICE)
        inspection.describe_rows(self.engine.model, slots, notices)
        return notices

    def _tidy(self) -> None:
        topics = self.engine.model.topics
        examples = topics.details["examples"][topics.slots(LIVE, RETIRED)]
        self._recall.tidy(int(self.engine.bounds["oldest"]), examples.ravel())

    def _tidy_authors(self) -> None:
        if self.authors.by_text:
            self.authors.keep([each.id for each in self.examples()])

    def report(self, outputs: Iterable[Rows], hits: Sequence[_Hit] = ()) -> Results:
        """The engine's output as records, with the alarms of the texts that watches have found."""
        results, chunks = Results([], [], []), []
        for placements, notices in outputs:
            if not len(placements) and not len(notices):
                continue
            events = reports.events(self.name, notices, self._recall.example) if len(notices) else []
            positions = placements["position"]
            results.events.extend(map(self.choices.on_event, self._standouts.marked(events, placements)))
            results.assignments.extend(reports.assignments(self.name, self._recall.ids(positions), placements))
            results.causes.append(placements["cause"].copy())
            placed = positions, placements["time"], placements["topics"][:, 0], placements["previous"]
            chunks.append(Placements(*map(np.copy, placed)))
        if chunks:
            whole = chunks[0] if len(chunks) == 1 else Placements(*map(np.concatenate, zip(*chunks, strict=True)))
            if hits:
                results.events[:] = self._with_alarms(results.events, hits, whole)
            self.history.record(results.events, whole)
        return results

    def _with_alarms(self, events: list[Event], hits: Sequence[_Hit], placed: Placements) -> Iterator[Event]:
        """Each comes after the engine's events of its position, as when one text is read at a time."""
        times = dict(zip(placed.position.tolist(), placed.time.tolist(), strict=True))
        alarms = [alarm for at, name, text in hits for alarm in self.watches.count(name, text, at, times[at])]
        ordered: list[Event | Alarm] = [*events, *alarms]
        ordered.sort(key=lambda each: each.position if isinstance(each, Alarm) else each.data.position)
        for number, each in enumerate(ordered, self.history.last_number + 1):
            if isinstance(each, Alarm):
                time = reports.as_time(times[each.position])
                yield stream_event(each.kind, self.name, number, each.position, time, **each.fields)
            else:
                yield each


def _columns_of(*parts: Model | History | Recall | Choices | Authors | Watches) -> dict[str, Array]:
    return reduce(or_, (part.columns() for part in parts))
