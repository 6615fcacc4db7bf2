"""Cutting pieces of text into records: lines, or the elements of a JSON document."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tracker.errors import UserError
from tracker.files.decoder import MAX_RECORD_LENGTH
from tracker.files.fields import LENIENT_JSON, TOO_DEEP, broken_json

TOO_LONG = f"the record is above the limit of {MAX_RECORD_LENGTH:,} characters"
_SLICE = 2**16
_LONGEST_SKIP = 16 * MAX_RECORD_LENGTH

_BETWEEN_ELEMENTS = re.compile(r"[\s,\]\ufeff]*+")
_NEXT_ELEMENT = re.compile(r"[,\n][ \t]*+\{|,\s*+\{")


class Broken(NamedTuple):
    """Stands in for a record that could not be parsed."""

    reason: str


class Rows(NamedTuple):
    """The records that one piece of the file completed."""

    lines: Sequence[int]  # where each starts
    sources: list[str]  # as written
    records: list[Any] | None = None  # parsed or `Broken`; None where the sources are still to be parsed


def split_lines(pieces: Iterable[str]) -> Iterator[list[str]]:
    """A line above the limit is cut just past it."""
    unfinished: list[str] = []
    length = 0
    for piece in pieces:
        lines = piece.split("\n")
        if length <= MAX_RECORD_LENGTH:
            unfinished.append(lines[0])
        length += len(lines[0])
        if length > _LONGEST_SKIP:
            raise UserError(f"A line goes on for more than {_LONGEST_SKIP:,} characters: this is not a file of texts.")
        if len(lines) > 1:
            lines[0], unfinished = "".join(unfinished), [lines.pop()]
            length = len(unfinished[0])
            yield lines
    if length:
        yield ["".join(unfinished)]


def line_rows(pieces: Iterable[str]) -> Iterator[Rows]:
    first = 1
    for lines in split_lines(pieces):
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        if not all(map(str.strip, lines)):
            numbers = [number for number, line in zip(numbers, lines, strict=True) if line.strip()]
            lines = list(filter(str.strip, lines))
        yield Rows(numbers, lines)


def document_rows(pieces: Iterable[str]) -> Iterator[Rows]:
    """The elements of a JSON array, or objects one after another, however they are laid out."""
    document = _Document()
    for piece in pieces:
        # Reporting an error takes time in proportion to the text at hand.
        for start in range(0, len(piece), _SLICE):
            yield document.take(piece[start : start + _SLICE])
    yield document.take("", final=True)


class _Document:
    def __init__(self) -> None:
        self._rest = ""
        self._line = 1
        self._in_array = False
        self._worth_retrying = 0

    def take(self, piece: str, final: bool = False) -> Rows:
        text = self._rest = self._rest + piece
        lines: list[int] = []
        sources: list[str] = []
        records: list[Any] = []
        if len(text) < self._worth_retrying and not final:
            return Rows(lines, sources, records)
        done = 0
        while True:
            start = self._skip(text, done)
            self._line += text.count("\n", done, start)
            done = start
            if start == len(text) or not (element := _element(text, start, final)):
                break
            record, done = element
            lines.append(self._line)
            sources.append(text[start:done])
            records.append(record)
            self._line += sources[-1].count("\n")
        self._rest = text[done:]
        if len(self._rest) > MAX_RECORD_LENGTH:
            raise UserError(f"Line {self._line}: {TOO_LONG}. The file must be an array of records, or JSON Lines.")
        # A long record would otherwise be parsed again for every piece of it.
        self._worth_retrying = min(2 * len(self._rest), MAX_RECORD_LENGTH) if len(self._rest) > 4 * _SLICE else 0
        return Rows(lines, sources, records)

    def _skip(self, text: str, at: int) -> int:
        while gap := _BETWEEN_ELEMENTS.match(text, at):
            at = gap.end()
            self._in_array &= "]" not in gap[0]
            if self._in_array or not text.startswith("[", at):
                break
            self._in_array, at = True, at + 1
        return at


def _element(text: str, start: int, final: bool) -> tuple[Any, int] | None:
    """The element at `start` and its end, or None if more of it is to come."""
    try:
        record, end = LENIENT_JSON.raw_decode(text, start)
    except RecursionError:
        reason, at = TOO_DEEP, start
    except ValueError as error:
        reason, at = str(broken_json(error)), error.pos if isinstance(error, json.JSONDecodeError) else start
        if "unterminated" in reason and not final:
            return None
    else:
        return (record, end) if final or end < len(text) or text[end - 1] in '}]"' else None
    for following in _NEXT_ELEMENT.finditer(text, start):
        if following.end() > at:
            return Broken(reason), following.start()
    return (Broken(reason), len(text)) if final else None
