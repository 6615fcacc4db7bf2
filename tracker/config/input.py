"""Settings of reading records."""

import re
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import webencodings

from tracker.config.values import Secret, Section, doc

MAX_KEPT_FIELDS = 20
DATE_LANGUAGES = frozenset(
    "ar bg ca cs da de el es et fi fr he hi hr hu id it ja ko lt lv ms nb nl pl pt ro ru sk sl sr sv tr uk zh".split()  # noqa: SIM905
)


class FieldsConfig(Section, frozen=True):
    text: Annotated[
        tuple[str, ...], doc("The field with the text, or several to join. A dot goes deeper: payload.body.")
    ] = ("text",)
    html: Annotated[str, doc("The field whose HTML is read as its visible text.")] = "html"
    id: Annotated[str, doc("The field with the text's id.")] = "id"
    timestamp: Annotated[str, doc("The field with its time. An empty name reads no times.")] = "timestamp"
    stream: Annotated[str, doc("The field with its stream.")] = "stream"
    author: Annotated[str, doc("The field with its author.")] = "author"
    language: Annotated[str, doc("The field with its language code.")] = "language"
    vector: Annotated[str, doc("The field with its own vector, read if input.vector_length is set.")] = "vector"

    def __post_init__(self) -> None:
        if not self.text:
            raise ValueError("text: name at least one field")


class RegistryConfig(Section, frozen=True):
    url: Annotated[str, doc("A Schema Registry, to read Kafka values in Avro and Protobuf.")] = ""
    username: Annotated[str, doc("The user or API key to log in as.")] = ""
    password: Annotated[Secret, doc("Its password or API secret, or file:PATH.")] = Secret("")
    ca_file: Annotated[str | None, doc("PEM file of the authorities to trust, in place of the system's.")] = None
    cert_file: Annotated[str | None, doc("PEM file of this client's certificate and key, for mutual TLS.")] = None

    def __post_init__(self) -> None:
        if self.url and not re.fullmatch(
            r"https?://(?:[\w.-]+|\[[\w:]+\])(?::\d{1,5})?(?:/[\w.:%~/-]*)?", self.url, re.A
        ):
            raise ValueError("url: must be one http:// or https:// URL. The user and password have keys of their own")
        if self.password and not self.username:
            raise ValueError("username: needed with a password")


class InputConfig(Section, frozen=True):
    fields: FieldsConfig = FieldsConfig()
    keep: Annotated[tuple[str, ...], doc("Further fields to keep, unmasked, for filters and breakdowns.")] = ()
    format: Annotated[
        Literal["auto", "jsonl", "json", "csv", "feed", "mail", "text", "whole"],
        doc("A file's format: auto, jsonl, json, csv (or TSV), feed, mail, text (one a line) or whole (one a file)."),
    ] = "auto"
    order: Annotated[Literal["time", "file"], doc("Take a file's texts by their time, or as in the file.")] = "time"
    records: Annotated[str, doc("The key that a JSON file's records lie under, such as data.items.")] = ""
    sheet: Annotated[str, doc("The sheet of a workbook. Empty: the largest with texts, and those like it.")] = ""
    encoding: Annotated[str, doc("The encoding of a file that has no byte-order mark, such as windows-1252.")] = "utf-8"
    date_order: Annotated[
        Literal["auto", "day-first", "month-first"], doc("How to read 03/04/2014: auto, day-first or month-first.")
    ] = "auto"
    date_language: Annotated[str, doc("The language of month names other than English. Empty: any.")] = ""
    timezone: Annotated[str, doc("The zone of times that name none, such as Europe/Helsinki.")] = "UTC"
    max_text_length: Annotated[int, doc("Characters in a text; a longer one is rejected.", ge=1, le=10**7)] = 2_000_000
    vector_length: Annotated[int, doc("Numbers in a record's own vector. 0: read none.", ge=0, le=2**16)] = 0
    schema_registry: RegistryConfig = RegistryConfig()

    def __post_init__(self) -> None:
        if len(self.keep) > MAX_KEPT_FIELDS or not all(name and "=" not in name for name in self.keep):
            raise ValueError(f"keep: list {MAX_KEPT_FIELDS} fields at most, with no = in their names")
        if whole := {*self.fields.text, self.fields.html}.intersection(self.keep):
            raise ValueError(f"keep: {whole.pop()} is the text, which is archived anyway, and masked")
        if not webencodings.lookup(self.encoding):
            raise ValueError(f"encoding: {self.encoding!r} is not a name such as utf-8, windows-1252 or shift_jis")
        if self.fields.vector not in ("", FieldsConfig().vector) and not self.vector_length:
            raise ValueError(f"vector_length: say how many numbers the vectors in {self.fields.vector} have")
        if self.date_language and self.date_language not in DATE_LANGUAGES:
            raise ValueError(f"date_language: must be empty, or one of {', '.join(sorted(DATE_LANGUAGES))}")
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"timezone: {self.timezone!r} is not a name such as UTC or Europe/Helsinki") from None
