"""Opening one file in whatever format it has."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from msgspec import structs

from tracker.config.input import InputConfig
from tracker.files.columns.layout import Contents, Layout
from tracker.files.converters.running import converted
from tracker.files.decoder import MAX_RECORD_LENGTH
from tracker.files.formats.detection import X_ASSIGNMENT, binary_format, format_of
from tracker.files.formats.documents import document_rows
from tracker.files.formats.headers import HEADER_SEARCH, has_even_columns
from tracker.files.formats.mail import mail_rows
from tracker.files.formats.rows import line_rows, peeked, text_rows, whole_rows
from tracker.files.formats.slack import is_slack, slack_rows
from tracker.files.formats.tables import Table, open_table
from tracker.files.formats.wrappers import MoreNeededError, records_path
from tracker.files.source import PIECE_BYTES, File, NoTextsError, Source, Tell, text_pieces


class Opener:
    def __init__(self, config: InputConfig, tell: Tell, is_one_file: bool) -> None:
        self._config, self._tell, self._is_one_file = config, tell, is_one_file
        self._layout = Layout(config, tell)
        text, html, *others = structs.astuple(config.fields)
        self._other_fields = [*config.keep, *others]
        self._text_fields = [*text, *filter(None, [html])]

    def open(self, file: File, source: Source, stack: ExitStack) -> list[Contents]:
        """One for a file, and one for each sheet of a workbook. They can be read until the stack is closed."""
        start, blocks = _start(source.blocks(), self._config.encoding, file.name)
        kind = binary_format(file.name, start.data, start.text) or self._config.format
        if kind == "auto":
            kind = format_of(file.name, start.text, self._text_fields, self._other_fields)
            self._say_if_in_doubt(file, kind, start.text)
        if kind in ("workbook", "parquet", "feed"):
            unpacked = file._replace(path=None) if source.is_compressed else file
            vectors = self._config.fields.vector if self._config.vector_length else ""
            wanted = vectors if kind == "parquet" else self._config.sheet
            parts = stack.enter_context(converted(unpacked, kind, blocks, wanted))
            if kind == "workbook":
                return self._sheets(file, parts, stack)
            return [self._layout.applied(file, line_rows(_pieces_of(parts[""], stack)))]
        if kind == "mail":
            return [self._layout.applied(file, mail_rows(blocks, self._config.encoding))]
        pieces = text_pieces(blocks, self._config.encoding, file.name)
        if kind == "csv":
            table = self._table(pieces)
            return [self._layout.applied(file, table.rows, table.columns)]
        if kind in ("text", "whole"):
            return [Contents(file.name, (text_rows if kind == "text" else whole_rows)(pieces), has_times=False)]
        return [self._json(file, kind, start.text, pieces)]

    def _say_if_in_doubt(self, file: File, kind: str, head: str) -> None:
        if kind == "text" and has_even_columns(head.split("\n", HEADER_SEARCH)[:HEADER_SEARCH], "\t"):
            self._tell(f"Each line of {file.name} is taken as a text. If it is a table, add --set input.format=csv.")
        elif kind == "text" and not file.is_named:
            self._tell(
                "Each line of a plain file is taken as a text. For one text a file, add --set input.format=whole."
            )

    def _table(self, pieces: Iterable[str], is_sheet: bool = False) -> Table:
        return open_table(pieces, self._text_fields, self._other_fields, self._config.fields.id, is_sheet)

    def _sheets(self, workbook: File, sheets: dict[str, File], stack: ExitStack) -> list[Contents]:
        """The largest sheet that has texts, and those with the same columns."""
        found: dict[str, Contents] = {}
        chosen, refusals, filled = None, [], []
        for name in sorted(sheets, key=lambda name: -(sheets[name].size or 0)):
            file = workbook._replace(name=f"{workbook.name}, sheet {name}" if len(sheets) > 1 else workbook.name)
            columns, rows = self._table(_pieces_of(sheets[name], stack), is_sheet=True)
            filled += [name] if columns else []
            if columns and chosen in (None, columns):
                try:
                    found[name], chosen = self._layout.applied(file, rows, columns), columns
                except NoTextsError as error:
                    refusals.append(error)
        if refusals and not found:
            raise refusals[0]
        if others := [name for name in filled if name not in found]:
            self._tell(
                f"Of {workbook.name}, took the sheet {' and '.join(found)} and left out {', '.join(others)}. "
                "For another, add --set input.sheet=NAME."
            )
        return [found[name] for name in sheets if name in found]

    def _json(self, file: File, kind: str, head: str, pieces: Iterator[str]) -> Contents:
        path = tuple(filter(None, self._config.records.split(".")))
        text = _at_least(len(head), "", pieces)
        if assignment := X_ASSIGNMENT.match(text):
            text = "\n" * assignment[0].count("\n") + text[assignment.end() :]
        if not path:
            path, text = self._records_path(file, kind, text, pieces)
            if path:
                self._tell(f"Took the records under {'.'.join(path)}.")
        if kind == "jsonl" and not path:
            return self._layout.applied(file, line_rows(chain([text], pieces)))
        first, rows = peeked(document_rows(chain([text], pieces), path))
        if (path or not self._is_one_file) and any(map(is_slack, first.records or [])):
            self._tell("Took Slack's messages: the time from ts, the author from user, the id from the channel and ts.")
            channel = "" if path else PurePath(file.name).parent.name
            return Contents(file.name, slack_rows(rows, channel))
        return self._layout.applied(file, rows, is_wrapped=bool(path))

    def _records_path(self, file: File, kind: str, text: str, pieces: Iterator[str]) -> tuple[tuple[str, ...], str]:
        """With the text that had to be read to find it."""
        while True:
            try:
                return records_path(text, self._layout.has_text, file.name), text
            except MoreNeededError:
                is_broken_line = kind == "jsonl" and "\n" in text.lstrip()
                length = len(text)
                text = _at_least(0 if is_broken_line else min(2 * length, MAX_RECORD_LENGTH), text, pieces)
                if len(text) == length:
                    return (), text


class _Start(NamedTuple):
    data: bytes
    text: str


def _start(blocks: Iterator[bytes], encoding: str, name: str) -> tuple[_Start, Iterator[bytes]]:
    """Up to the first line that is not blank, or more if that has arrived; and all the blocks again."""
    seen: list[bytes] = []

    def noted() -> Iterator[bytes]:
        for block in blocks:
            seen.append(block)
            yield block

    text = ""
    for piece in text_pieces(noted(), encoding, name):
        text += piece
        if "\n" in text.lstrip() or len(text.lstrip()) >= PIECE_BYTES or len(text) > MAX_RECORD_LENGTH:
            break
    return _Start(b"".join(seen), text), chain(_drained(seen), blocks)


def _drained(blocks: list[bytes]) -> Iterator[bytes]:
    while blocks:
        yield blocks.pop(0)


def _at_least(length: int, text: str, pieces: Iterator[str]) -> str:
    while len(text) < length and (piece := next(pieces, None)) is not None:
        text += piece
    return text


def _pieces_of(file: File, stack: ExitStack) -> Iterator[str]:
    return text_pieces(stack.enter_context(closing(Source(file))).blocks(), "utf-8", file.name)
