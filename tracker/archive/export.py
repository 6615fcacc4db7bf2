"""Texts and topics as flat records, and those as JSON Lines or CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import msgspec

from tracker.archive.messages import Format, TextPage

Record = dict[str, Any]

MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}
_OWN_COLUMNS = ("id", "timestamp", "text", "topic", "topic_label", "theme")
# What a spreadsheet would run as a formula, also after spaces and in the full-width forms that some accept.
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?", re.ASCII)
# JSON may hold these bare, but a terminal would obey them, and some readers split lines at them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

_encode = msgspec.json.Encoder().encode_lines


def text_columns(fields: list[str]) -> list[str]:
    """A kept field with the name of another column is told apart as `fields.NAME`."""
    return [*_OWN_COLUMNS, *(f"fields.{name}" if name in _OWN_COLUMNS else name for name in fields)]


def text_records(page: TextPage, fields: list[str]) -> list[Record]:
    columns = text_columns(fields)
    rows = (
        (each.id, each.timestamp, each.text, each.topic, each.label, each.theme, *map(each.fields.get, fields))
        for each in page.texts
    )
    return [dict(zip(columns, row, strict=True)) for row in rows]


def exported_texts(pages: Iterable[TextPage], format: Format) -> Iterator[str]:
    """A piece for each page. The first page decides the columns."""
    fields = None
    for page in pages:
        if fields is None:
            fields = page.fields
            yield header(text_columns(fields), format) + lines(text_records(page, fields), format)
        else:
            yield lines(text_records(page, fields), format)


def header(columns: Iterable[str], format: Format) -> str:
    return _csv([columns]) if format == "csv" else ""


def for_spreadsheets(start: str, format: Format) -> str:
    """Without a byte-order mark, Excel reads CSV in a legacy encoding."""
    return "\ufeff" + start if format == "csv" else start


def lines(records: list[Any], format: Format) -> str:
    if format == "csv":
        return _csv(record.values() for record in records)
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", _encode(records).decode())


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    written = io.StringIO()
    # With every cell in quotes, a spreadsheet that splits at semicolons too finds no cell inside a text.
    csv.writer(written, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return written.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return msgspec.to_builtins(value)
    if isinstance(value, list):
        value = ", ".join(value)
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value
