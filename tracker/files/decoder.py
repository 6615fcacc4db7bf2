"""One record, from a file or from Kafka, to a `Text` or a `RecordError`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import repeat
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import astuple

from tracker.config.input import InputConfig
from tracker.errors import RecordError
from tracker.files.fields import as_fields, getter, listed, parse_json, plain, spellings, whole
from tracker.files.times import NO_TIME_YEARS, TimeParser
from tracker.records import DEFAULT_STREAM, Text
from tracker.sentences.vectors import checked_meaning, meaning_of
from tracker.text.html import visible_text

MAX_RECORD_LENGTH = 2**24
MAX_NAME_LENGTH = 2000  # of an id, which may be a URL, or an author
MAX_STREAM_LENGTH = 200
MAX_KEPT_LENGTH = 200  # a longer value is cut

REGISTRY_PREFIX = 5  # a zero byte and the schema's id
_JSON_START = re.compile(r'[\s\ufeff]*(?:\{|\[\s*[\[\]{"])')
_BINARY = re.compile("[\x00-\x06\x08\x0e-\x1a\x1c-\x1f]")
_NOT_A_STRING = "the text is not a string"
_NOT_TEXT = "the value is binary: send JSON or plain UTF-8, or for Avro and Protobuf set input.schema_registry.url"


class Decoder:
    """A text that has no id keeps an empty one, for the caller to fill.

    With `is_sent`, the records are encoded `Text`s, whose kept fields lie together under `fields`.
    """

    def __init__(self, config: InputConfig, is_sent: bool = False) -> None:
        self.times = TimeParser(config)
        self._config = config
        names = config.fields
        self._text_parts = [getter(name) for name in names.text]
        self._html, self._id, self._stream = getter(names.html), getter(names.id), getter(names.stream)
        self._author, self._language = getter(names.author), getter(names.language)
        self.timestamp_of, self._vector = getter(names.timestamp), getter(names.vector)
        self._kept = [getter(f"fields.{name}" if is_sent else name) for name in config.keep]
        self._is_sent = is_sent
        self._tidy = _tidy_struct(config, is_sent)
        self._parse_tidy = msgspec.json.Decoder(self._tidy).decode

    def value(self, value: bytes | None) -> Text:
        """A Kafka value: a JSON object, perhaps behind a Schema Registry prefix, or the text itself."""
        if value is None:
            raise RecordError("the value is null")
        if len(value) > MAX_RECORD_LENGTH:
            raise RecordError(f"the record is above the limit of {MAX_RECORD_LENGTH:,} bytes")
        prefixed = value[:1] == b"\0"
        try:
            source = (value[REGISTRY_PREFIX:] if prefixed else value).decode()
        except UnicodeDecodeError as error:
            raise RecordError(_NOT_TEXT if prefixed else f"the value is not UTF-8 (byte {error.start})") from None
        if source[:1] == "{" or _JSON_START.match(source):
            return self.json(source)
        if prefixed or _BINARY.search(source):
            raise RecordError(_NOT_TEXT)
        return self.record(source.removeprefix("\ufeff"))

    def json(self, source: str) -> Text:
        return (self.tidy([source]) or [self.record(parse_json(source))])[0]

    def tidy(self, records: list[Any], parsed: bool = False) -> list[Text] | None:
        """Records, or their JSON, at full speed, if none of them needs more than its types checked."""
        if not self._tidy:
            return None
        try:
            checked = list(
                map(msgspec.convert, records, repeat(self._tidy)) if parsed else map(self._parse_tidy, records)
            )
            texts = [
                Text(record.text, f"{record.id}", record.timestamp, record.stream, record.author, record.language)
                for record in checked
            ]
            if names := self._config.keep:
                for text, record in zip(texts, checked, strict=True):
                    values = map(record.fields.get, names) if self._is_sent else astuple(record)[: len(names)]
                    text.fields = _tidy_fields(names, *values)
            for text in texts:
                if text.stream != DEFAULT_STREAM:
                    text.stream = _stream(text.stream)
                if (time := text.timestamp) is None:
                    continue
                if type(time) is not datetime or not time.tzinfo or time.year in NO_TIME_YEARS:
                    text.timestamp = self.times.parse(time)
        except (ValueError, TypeError, RecursionError, RecordError):
            return None
        return texts

    def record(self, record: object) -> Text:
        """A parsed record, or a string that is the text itself."""
        if isinstance(record, str):
            return self._built(record, None, None, None, None, None)
        fields = as_fields(record)
        time, language = self.timestamp_of(fields), self._language(fields)
        text = self._built(
            self._text(fields), self._id(fields), time, self._stream(fields), self._author(fields), language
        )
        if self._kept:
            text.fields = kept_fields(self._config.keep, [get(fields) for get in self._kept])
        if length := self._config.vector_length:
            text.meaning = meaning_of(self._vector(fields), length)
        return text

    def given(self, record: object) -> Text:
        """What a Python program hands in: a `Text`, a mapping or a string, perhaps of NumPy's or pandas' values."""
        if isinstance(record, Text):
            values = record.text, record.id, record.timestamp, record.stream, record.author, record.language
            text = self._built(*map(plain, values))
            if record.fields is not None:
                text.fields = kept_fields(list(map(str, record.fields)), map(plain, record.fields.values()))
            text.meaning = checked_meaning(record.meaning)
            return text
        if isinstance(record, Mapping):
            return self.record({key: plain(value) for key, value in record.items()})
        return self.record(plain(record))

    def _built(
        self, text: object, name: object, time: object, stream: object, author: object, language: object
    ) -> Text:
        if not isinstance(text, str):
            raise RecordError(_NOT_A_STRING)
        if len(text) > (limit := self._config.max_text_length):
            raise RecordError(f"the text has {len(text):,} characters, above input.max_text_length ({limit:,})")
        return Text(
            whole(text),
            _name(name, "id", MAX_NAME_LENGTH),
            None if time is None or time == "" else self.times.parse(time),
            _stream(_name(stream, "stream", MAX_STREAM_LENGTH)),
            _author(author),
            whole(language) if isinstance(language, str) and 0 < len(language) <= MAX_STREAM_LENGTH else None,
        )

    def _text(self, fields: Any) -> str:
        parts = [part for get in self._text_parts if (part := get(fields)) is not None]
        html = self._html(fields)
        if html is None and not parts:
            raise RecordError(
                f"no text in the field {' or '.join(self._config.fields.text)}. "
                f"The record's fields are: {listed(fields)}. Name the right one in input.fields.text"
            )
        try:
            text = "\n".join(parts)
        except TypeError:
            raise RecordError(_NOT_A_STRING) from None
        if isinstance(html, str) and html:
            visible = visible_text(whole(html))
            repeated = " ".join(text.split()) in " ".join(visible.split())
            text = visible if repeated else f"{text}\n{visible}"
        return text


def _name(value: object, field: str, limit: int) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        if not isinstance(value, int | float):
            raise RecordError(f"the {field} is neither a string nor a number: point input.fields.{field} at one")
        value = str(value).removesuffix(".0")
    if len(value) > limit:
        raise RecordError(f"the {field} is longer than {limit} characters")
    return whole(value)


def _stream(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()) or DEFAULT_STREAM


def _author(value: object) -> str | None:
    """Authors are only told apart, so an object or a list serves as well as a name."""
    try:
        return None if value is None else whole(str(value)[:MAX_NAME_LENGTH]) or None
    except RecursionError:
        return None


def kept_fields(names: Sequence[str], values: Iterable[object]) -> dict[str, str]:
    """Each as a string, as a table would have it. What is empty is left out."""
    return {name: written for name, value in zip(names, values, strict=True) if (written := _kept_value(value))}


@lru_cache(4096)
def _tidy_fields(names: tuple[str, ...], *values: str | int | None) -> dict[str, str]:
    """Texts with the same values share one dict."""
    return kept_fields(names, values)


def _kept_value(value: object) -> str:
    if isinstance(value, list | tuple):
        value = ", ".join(_kept_value(each) for each in value if not isinstance(each, list | tuple | Mapping))
    if value is None or isinstance(value, Mapping):
        return ""
    if isinstance(value, bool | float):
        value = str(value).lower().removesuffix(".0")
    return whole(str(value).strip()[:MAX_KEPT_LENGTH].rstrip())


def _tidy_struct(config: InputConfig, is_sent: bool) -> Any:
    """A type that fits no record which `Decoder.record` would read differently. None if the field names allow none."""
    names = msgspec.structs.asdict(config.fields)
    if len(names["text"]) > 1 or config.vector_length:
        return None
    del names["vector"]
    names["text"] = names["text"][0]
    names = {field: name or f"no_{field}_is_read" for field, name in names.items()}
    kept = {} if is_sent else {f"kept_{index}": name for index, name in enumerate(config.keep)}
    names |= kept
    keys = [key for name in names.values() for key in spellings(name)]
    if not all(map(str.isidentifier, names.values())) or len(set(keys)) < len(keys):
        return None

    def string(limit: int) -> Any:
        return Annotated[str, Meta(min_length=1, max_length=limit)]

    fields: list[Any] = [
        *((field, Annotated[str, Meta(max_length=MAX_KEPT_LENGTH)] | int | None, None) for field in kept),
        ("text", Annotated[str, Meta(max_length=config.max_text_length)]),
        ("id", string(MAX_NAME_LENGTH) | int, ""),
        ("timestamp", datetime | int | float | None, None),
        ("stream", string(MAX_STREAM_LENGTH), DEFAULT_STREAM),
        ("author", string(MAX_NAME_LENGTH) | None, None),
        ("language", string(MAX_STREAM_LENGTH) | None, None),
        ("html", Literal[""] | None, None),
    ]
    if is_sent and config.keep:
        fields.append(("fields", dict[str, string(MAX_KEPT_LENGTH)], {}))  # type: ignore[misc]
    other_keys = {f"other_{index}": key for index, key in enumerate(keys) if key not in names.values()}
    fields += [(name, None, None) for name in other_keys]
    return msgspec.defstruct("Tidy", fields, rename=names | other_keys, kw_only=True, gc=False)
