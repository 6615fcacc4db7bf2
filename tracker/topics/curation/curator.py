"""Carrying out a command on one stream."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from tracker.commands import AddWatch, Erase, Merge, Mute, RemoveWatch, Rename, TopicCommand, Unmerge, Unmute
from tracker.compiled import Array
from tracker.errors import UnknownError, UserError
from tracker.records import STATE_KINDS, Event, EventKind, Text, Update
from tracker.sentences.embedder import Embedder
from tracker.text.analyzer import Analyzer
from tracker.text.hashing import hash_strings
from tracker.topics import loop
from tracker.topics.curation import erasing
from tracker.topics.curation.choices import Choice
from tracker.topics.curation.merging import Sketch, force_merge, part
from tracker.topics.curation.scrubbing import Erased
from tracker.topics.engine import Rows
from tracker.topics.model import Model
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import KEPT, LIVE, RETIRED
from tracker.topics.reporting.bulletins import bulletin
from tracker.topics.reporting.output import Output
from tracker.topics.reporting.trace import Trace
from tracker.topics.stream import Stream
from tracker.topics.watches.watches import Definition
from tracker.topics.wordsets import word_sets

_EXAMPLE_WEIGHT = 0.1  # of a word in one example, against the first keyword


class Curator:
    """A command that is refused changes nothing."""

    def __init__(self, stream: Stream, analyzer: Analyzer, embedder: Embedder) -> None:
        self._stream, self._analyzer, self._embedder = stream, analyzer, embedder

    def carry_out(self, command: TopicCommand | AddWatch | RemoveWatch) -> Update:
        stream = self._stream
        match command:
            case Rename():
                return self._choose(command.topic, "renamed", name=command.name or None)
            case Mute():
                return self._choose(command.topic, "muted", muted=True)
            case Unmute():
                return self._choose(command.topic, "unmuted", muted=False)
            case Merge():
                return self._merge(command.topic, command.into)
            case Unmerge():
                return self._unmerge(command.topic)
            case AddWatch():
                definition = Definition.of_command(command, self._analyzer)
                is_new = stream.watches.add(definition, stream.engine.model, self._embedder)
                return Update(
                    [stream.tell("watch.added", label=command.name, watch=command.name)] if is_new else [], []
                )
            case RemoveWatch():
                stream.watches.remove(command.name)
                return Update([stream.tell("watch.removed", label=command.name, watch=command.name)], [])

    def erase(self, command: Erase, archived: Sequence[Text]) -> Erased | None:
        """None if the stream has nothing of these texts. `archived` are more of them, which it may have forgotten."""
        stream, model = self._stream, self._model
        authors = hash_strings(command.author_forms) - hash_strings([""])  # as in a batch
        ids = hash_strings([*command.ids, *(text.id for text in archived)])
        wanted = set(authors.tolist())
        signed = [text for text, author in stream.authors.by_text.items() if author in wanted]
        ids = np.union1d(ids, np.array(signed, np.uint64))
        remembered = erasing.remembered_among(model, ids, authors)
        ids = np.union1d(ids, np.fromiter(remembered.values(), np.uint64))
        shown = stream.examples()
        is_found = np.isin(hash_strings([each.id for each in shown]), ids)
        found = {shown[row].id: shown[row].text or "" for row in is_found.nonzero()[0]}
        found |= {text.id: text.text for text in archived}
        own_words = erasing.words_first_in(model, ids, authors)
        if not (found or remembered or len(own_words)):
            return None

        words = word_sets(list(found.values()), self._analyzer)
        known = dict(zip(hash_strings(list(found)).tolist(), words, strict=True))
        counts = erasing.count_words(model, remembered, known)
        with np.errstate(over="ignore"):
            erasing.erase_texts(model, remembered)
        keys, written = erasing.erase_words(model, own_words, counts)
        erasing.erase_sources(model, ids, authors)
        erased = Erased(stream.name, {*found, *command.ids}, keys, written, self._analyzer)
        erased.texts = len({*known, *remembered.values()}) or 1
        erasing.erase_keywords(model, erased)
        stream.scrub(erased)
        return erased

    @property
    def _model(self) -> Model:
        return self._stream.engine.model

    def _choose(self, topic: int, kind: EventKind, **changes: Any) -> Update:
        stream, slot = self._stream, self._slot(topic)
        choice: Choice = replace(stream.choices.of(topic), **changes)
        if choice == stream.choices.of(topic):
            return Update([], [])
        stream.choices = stream.choices.changed(topic, choice)
        detail = self._model.topics.details[slot]
        detail.pinned = max(detail.pinned, KEPT)  # else the choice would end with the id
        return Update([self._tell(kind, slot)], [])

    def _merge(self, topic: int, into: int) -> Update:
        if topic == into:
            raise UserError("A topic can't be merged into itself.")
        if self._stream.history.heirs().get(topic) == into:
            return Update([], [])
        gone, kept = self._slot(topic), self._slot(into)
        return self._run(lambda output: force_merge(self._model, self._stream.engine.rules, output, kept, gone))

    def _unmerge(self, topic: int) -> Update:
        stream, entries = self._stream, self._stream.history.entries
        merger = next((entry for entry in entries if entry.topic == topic and entry.into is not None), None)
        if not merger:
            raise UnknownError(f"Topic {topic} was not merged into another, or that is too long ago to undo.")
        if any(entry.kind == "unmerged" and entry.event().data.earlier_topic == topic for entry in entries):
            return Update([], [])
        host, merged = stream.history.heirs()[topic], merger.event()
        self._slot(host)
        told = [entry for entry in entries if entry.topic == merger.into and entry.kind in STATE_KINDS]
        before = [entry for entry in told if entry.number < merger.number and entry.kind != "surged"] or told[:1]
        stream.engine.model = self._model.with_room_for_topics(loop.ROWS_PER_TURN)
        leaving, staying = self._sketch(merged), self._sketch(before[-1].event() if before else None)

        new_id = stream.next_topic_id
        stream.choices = stream.choices.changed(new_id, Choice(merged.data.name, merged.data.muted))
        update = self._run(
            lambda output: part(self._model, stream.engine.rules, output, self._slot(host), leaving, staying)
        )
        update.events.append(self._tell("unmerged", self._slot(new_id), parent=host, earlier_topic=topic))
        return update

    def _sketch(self, event: Event | None) -> Sketch:
        """An event's keywords and examples are all that is left of a topic's profile."""
        vocabulary = self._model.vocabulary
        weights = np.zeros(len(vocabulary.words) + 1)  # the last is for the words that have been evicted
        if not event:
            return Sketch(weights[:NONE], 1)

        def slots(words: frozenset[int]) -> Array:
            return vocabulary.slots(np.fromiter(words, np.uint64))

        for rank, words in enumerate(word_sets(event.data.keywords, self._analyzer, selected=True)):
            weights[slots(words)] += 2 / (rank + 2)
        for words in word_sets([each.text for each in event.data.examples if each.text], self._analyzer):
            weights[slots(words)] += _EXAMPLE_WEIGHT
        return Sketch(weights[:NONE] / max(float(np.linalg.norm(weights[:NONE])), 1e-9), event.data.support)

    def _slot(self, topic: int) -> int:
        topics = self._model.topics
        slots = topics.slots(LIVE, RETIRED)
        if topic in (ids := topics.details["id"][slots].tolist()):
            return int(slots[ids.index(topic)])
        if heir := self._stream.history.heirs().get(topic):
            raise UserError(f"Topic {topic} was merged into topic {heir}. Name that one.")
        raise UnknownError(f"Stream {self._stream.name!r} has no topic {topic}, or has forgotten it.")

    def _run(self, steps: Callable[[Output], object]) -> Update:
        notices = loop.NOTICES_PER_TURN + 2 * len(self._model.topics.standings)
        output = Output.open(len(self._model.window.texts), notices, Trace.open())
        with np.errstate(over="ignore"):
            steps(output)
        progress = output.progress[0]
        rows = Rows(output.placements[: progress.placements], output.notices[: progress.notices])
        results = self._stream.report([rows])
        return Update(results.events, results.assignments)

    def _tell(self, kind: EventKind, slot: int, **particulars: int) -> Event:
        stream = self._stream
        (topic,) = stream.topics_at(np.array([slot]))()
        event = bulletin(kind, topic, stream.status(), f"{kind}-{stream.history.last_number + 1}")
        event = replace(event, data=replace(event.data, **particulars))
        stream.history.add([event])
        return event
