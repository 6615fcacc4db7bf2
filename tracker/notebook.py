"""`Tracker` as the package offers it: the engine, with data frames, an archive of what it was fed, and its chart."""

import warnings
import weakref
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tracker import api
from tracker.archive.frames import Library, frame_of, library_of, records_of
from tracker.archive.messages import Delivery, TopicTrend
from tracker.commands import Command, Erase, checked
from tracker.config import Config
from tracker.errors import RecordError, UserError
from tracker.files.fields import getter, plain
from tracker.files.results import ARCHIVE, REPORT
from tracker.records import Text, Topic, Update
from tracker.service.changes import erasures
from tracker.service.lookup import TOPIC_COLUMNS, Lookup, topic_row
from tracker.topics.reporting.reports import headline_of
from tracker.topics.rules.tuning import Fitted

if TYPE_CHECKING:
    from tracker.archive.store import Archive


class Chart:
    """The report, which a notebook shows in a frame that can't reach the page around it."""

    def __init__(self, html: str, height: int) -> None:
        self.html, self._height = html, height

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{self._height:d}px;border:0"
        sandbox = "allow-scripts allow-downloads allow-forms"
        return f'<iframe title="Topics" sandbox="{sandbox}" style="{style}" srcdoc="{escape(self.html)}"></iframe>'


class Tracker(api.Tracker):
    """Tracks the topics of any number of streams, each with a model of its own.

    `config` is a `Config`, or settings such as `{"model.window": "1d"}`. Texts are kept, in a temporary file, from the
    first frame that is fed, or from the start with `archive`. Until then, its memory and disk are bounded.
    """

    def __init__(self, config: api.Settings = None, *, archive: bool = False, fitted: Fitted | None = None) -> None:
        super().__init__(config, fitted=fitted)
        self._archive: Archive | None = None
        self._library: Library | None = None
        if archive:
            self._keep_texts()

    def feed(self, texts: Any) -> Update:
        """Learn from texts, in order: strings, mappings or `Text`s, or a frame of pandas or Polars.

        If one of them can't be used, none is. A row whose text is missing counts as empty.
        """
        if not (library := library_of(texts)):
            return super().feed(texts)
        names, records = self.config.input.fields, records_of(texts)
        parts = [getter(name) for name in (*names.text, names.html)]
        has_text = any(get(dict.fromkeys(record, "")) is not None for record in records[:1] for get in parts)
        for record in records if has_text else ():
            if all(plain(get(record)) is None for get in parts):
                record[names.text[0]] = ""
        with self.lock:
            self._library = library
            if self.config.archive.enabled:
                self._keep_texts()
            return super().feed(records)

    def feed_decoded(self, texts: list[Text], refuse: Callable[[int, RecordError], None] | None = None) -> Update:
        with self.lock:
            if not self._archive:
                return super().feed_decoded(texts, refuse)
            numbered = enumerate(texts, 1 + self._roster.offered)
            texts = [text if text.id else replace(text, id=str(number)) for number, text in numbered]
            update = super().feed_decoded(texts, refuse)
            positions = {name: stream.position for name, stream in self.streams.items()}
            self._store(
                Delivery(texts=[text for text in texts if text.stream in positions], update=update, positions=positions)
            )
            return update

    def finish(self) -> Update:
        with self.lock:
            self._store(Delivery(update=(update := super().finish())))
            return update

    def drop_stream(self, name: str) -> Update:
        with self.lock:
            self._store(Delivery(update=(update := super().drop_stream(name))))
            return update

    def apply(self, command: Command, archived: Sequence[Text] = ()) -> api.Outcome:
        with self.lock:
            if self._archive and isinstance(command := checked(command), Erase):
                archived = [*archived, *self._archive.texts_of(command.stream, command.ids, command.authors)]
            self._store(Delivery(update=(outcome := super().apply(command, archived))))
            for erasure in erasures(command, outcome, archived) if isinstance(command, Erase) else ():
                self._store(Delivery(erasure=erasure))
            return outcome

    def reconfigure(self, config: Config) -> None:
        with self.lock:
            super().reconfigure(config)
            if self._archive:
                self._archive.configure(config.text)

    @property
    def archive(self) -> Lookup:
        """Searches, breakdowns and the digest of the texts that were kept."""
        if not self._archive:
            raise UserError("No texts were kept. Feed a frame, or make the tracker with Tracker(archive=True).")
        with self.lock:
            self._store(Delivery(topics=self.topics(), themes=self.themes()))
        return Lookup(self._archive)

    def texts_frame(self, library: Library | None = None, **filters: Any) -> Any:
        """A row for each text, with its final topic, stream by stream as they were fed. It takes `Lookup`'s filters."""
        lookup, columns, records = self.archive, dict[str, None](), []
        for stream in self._chosen_streams(filters):
            own_columns, rows = lookup.text_rows(**filters | {"stream": stream})
            columns |= dict.fromkeys(own_columns)
            records += [row | {"stream": stream} for row in rows]
        return frame_of(list(columns | {"stream": None}), records, library or self._library)

    def topics_frame(self, library: Library | None = None, **filters: Any) -> Any:
        """A row for each topic, with its theme. Where no texts are kept, those that the model remembers."""
        lookup, records = self.archive if self._archive or filters.keys() - {"stream"} else None, []
        for stream in self._chosen_streams(filters):
            topics = lookup.topics(**filters | {"stream": stream}) if lookup else self._remembered(stream)
            records += [topic_row(topic) | {"stream": stream} for topic in topics]
        return frame_of([*TOPIC_COLUMNS, "stream"], records, library or self._library)

    def chart(self, height: int = 800) -> Chart:
        """As the last line of a cell, the report with its chart of topics over time."""
        from tracker.web.page import write_report

        with self.lock, TemporaryDirectory(prefix="tracker-") as folder:
            write_report(self, path := Path(folder, REPORT), "Topics", self._archive)
            return Chart(path.read_text("utf-8"), height)

    def _keep_texts(self) -> None:
        from tracker.archive.store import Archive

        if not self._archive:
            folder = TemporaryDirectory(prefix="tracker-")
            self._archive = Archive(Path(folder.name, ARCHIVE), self.config.text)
            weakref.finalize(self._archive, folder.cleanup)
            past = [entry.event() for stream in self.streams.values() for entry in stream.history.entries]
            self._store(Delivery(update=Update(past, [])))

    def _store(self, delivery: Delivery) -> None:
        if self._archive:
            self._archive.store_parts(self._archive.prepare(delivery), delivery, may_repeat=False)

    def _chosen_streams(self, filters: dict[str, Any]) -> list[str]:
        names = [self._stream(filters["stream"]).name] if filters.get("stream") else list(self.streams)
        if len(names) > 1 and filters.keys() & {"topic", "theme", "alarm"}:
            raise UserError("Each stream has its own ids: choose one with `stream`.")
        if any(self.streams[name].status().starting_texts_needed for name in names):
            warnings.warn("A starting set is still short, so it has no topics. Call finish() to fit it.", stacklevel=3)
        return names

    def _remembered(self, stream: str) -> list[TopicTrend]:
        labels = {theme.id: theme.label for theme in self.themes(stream)}
        alarms = [entry.topic for entry in self.streams[stream].history.entries if entry.is_alarm]

        def row(topic: Topic) -> TopicTrend:
            return TopicTrend(
                id=topic.id,
                label=topic.label,
                keywords=topic.keywords,
                headline=headline_of(topic.examples),
                state=topic.state,
                muted=topic.muted,
                theme=topic.theme,
                theme_label=None if topic.theme is None else labels.get(topic.theme),
                texts=topic.lifetime.texts,
                texts_before=None,
                trend=None,
                first_time=topic.lifetime.first_time,
                last_time=topic.lifetime.last_time,
                alarms=alarms.count(topic.id),
            )

        return list(map(row, self.topics(stream)))
