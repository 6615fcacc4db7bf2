"""Telling a file's format from its name and its first lines."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from tracker.files.tables import HEADER_SEARCH, cells_of, column_name, find_header

_COMPRESSED = re.compile(r"\.(gz|bz2|xz)$")
_ARRAY = re.compile(r'\[\s*(?:[\[\]{"]|$)')


def format_of(name: str, head: str, text_fields: Sequence[str], other_fields: Sequence[str]) -> str:
    suffix = PurePath(_COMPRESSED.sub("", name.lower())).suffix
    lines = [
        line.strip()
        for line in head.replace("\ufeff", "").lstrip().split("\n", HEADER_SEARCH)[:HEADER_SEARCH]
        if line.strip()
    ]
    if not lines:
        return "text"
    objects = sum(line.startswith("{") and line.endswith("}") for line in lines)
    if _ARRAY.match(lines[0]) or lines[0] == "{":
        elements = sum(line.endswith(("},", "}]")) for line in lines)
        return "jsonl" if objects > elements and lines[0] not in ("[", "{") else "json"
    if suffix == ".json" and not objects:
        return "json"
    if suffix in (".jsonl", ".ndjson", ".json") or lines[0].startswith('{"') or 2 * objects > len(lines):
        return "jsonl"
    if suffix in (".csv", ".tsv", ".tab") or _is_table(lines, text_fields, other_fields):
        return "csv"
    return "text"


def _is_table(lines: list[str], text_fields: Sequence[str], other_fields: Sequence[str]) -> bool:
    """A line of prose may name a field too: "Call, text, or write"."""
    fields = {column_name(field) for field in (*text_fields, *other_fields) if field}
    if not (header := find_header(lines, fields)):
        return False
    if len(header.cells) == 1:
        return header.line == 0 and find_header(lines[:1], text_fields) is not None
    if len(fields.intersection(map(column_name, header.cells))) > 1:
        return True
    below = lines[header.line + 1 :]
    alike = sum(len(cells_of(line, header.delimiter)) == len(header.cells) for line in below)
    one_line_cells = 2 * alike >= len(below) and (header.line == 0 or alike > 1)
    return one_line_cells or (header.line == 0 and not any(" " in cell for cell in header.cells))
