"""What the commands that ask a folder or a running tracker share: their options, and how they print."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from tracker.cli.options import settings
from tracker.cli.terminal import out, printable
from tracker.errors import UserError

if TYPE_CHECKING:
    from datetime import datetime

    from tracker.archive.messages import Format
    from tracker.archive.questions import Questions
    from tracker.config import Config

Query = TypeVar("Query")


class Shape(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


Source = Annotated[str, typer.Argument(metavar="SOURCE", help="A replay's folder, or a running tracker's URL.")]
StreamName = Annotated[str | None, typer.Option("--stream", metavar="NAME", help="Needed where there are several.")]
TopicId = Annotated[
    str | None, typer.Option("--topic", metavar="ID", help="Of this topic, with merges followed; none for no topic.")
]
ThemeId = Annotated[int | None, typer.Option("--theme", metavar="ID", help="Of this theme's topics.")]
AlarmId = Annotated[str | None, typer.Option("--alarm", metavar="EVENT", help="The texts that raised this alarm.")]
Words = Annotated[str, typer.Option("--search", metavar="WORDS", help='Words, "a phrase", prefix*, -word, a OR b.')]
About = Annotated[
    str, typer.Option("--about", metavar="PHRASE", help="Of like meaning, in any words. Needs text.sentence_model.")
]
Where = Annotated[
    list[str] | None, typer.Option("--where", metavar="FIELD=VALUE", help="With this kept value. Repeat it for more.")
]
Since = Annotated[
    str | None,
    typer.Option("--since", metavar="TIME", help="From 2024-05-14, 2024-05-14T09:30Z, or 7d before the end."),
]
Until = Annotated[str | None, typer.Option("--until", metavar="TIME", help="Before this. A date is its midnight, UTC.")]
Limit = Annotated[int | None, typer.Option("--limit", min=1, metavar="N", help="At most so many.")]
OutShape = Annotated[
    Shape | None, typer.Option("--format", help="Default: by the name of --out, a table on a terminal, or else jsonl.")
]
OutFile = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Write to a file; a .csv opens in Excel.")]


def token_of(config: "Config") -> str:
    return (config.http.token or config.http.write_token).reveal()


@contextmanager
def opened(source: str, config: Path | None, overrides: list[str] | None) -> Iterator["Questions"]:
    from tracker.archive.sources import open_source

    with open_source(source, token_of(settings(config, overrides))) as archive:
        yield archive


def query_of(kind: type[Query], **options: Any) -> Query:
    from tracker.archive.messages import checked

    return checked(kind, {name: value for name, value in options.items() if value is not None})


def format_of(shape: Shape | None, file: Path | None) -> "Format | None":
    """None for a table."""
    if shape is None and file:
        shape = Shape.CSV if file.suffix.lower() == ".csv" else Shape.JSONL
    if shape is Shape.TABLE and file:
        raise UserError("A file is written as jsonl or csv.")
    if shape is Shape.TABLE or (shape is None and sys.stdout.isatty()):
        return None
    return "csv" if shape is Shape.CSV else "jsonl"


def write(pieces: Iterator[str], format: "Format", file: Path | None) -> None:
    from tracker.archive.export import for_spreadsheets
    from tracker.storage.atomic import replacing

    start = next(pieces, "")
    if file:
        with replacing(file) as written:
            written.write(for_spreadsheets(start, format).encode())
            written.writelines(piece.encode() for piece in pieces)
        return
    for piece in chain([start], pieces):
        shown = "\n".join(map(printable, piece.split("\n"))) if sys.stdout.isatty() else piece
        sys.stdout.buffer.write(shown.encode())
    sys.stdout.buffer.flush()


def write_records(columns: Sequence[str], rows: Iterable[Sequence[Any]], format: "Format", file: Path | None) -> None:
    from tracker.archive.export import header, lines

    records = [dict(zip(columns, row, strict=True)) for row in rows]
    write(iter([header(columns, format) + lines(records, format)]), format, file)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """The last column takes the room that is left."""
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for index, name in enumerate(columns):
        is_last, is_number = index == len(columns) - 1, any(isinstance(row[index], int) for row in rows)
        justify: Any = "right" if is_number else "left"
        table.add_column(
            printable(name),
            justify=justify,
            no_wrap=not is_last,
            overflow="fold" if is_last else "ellipsis",
            max_width=None if is_last else 24,
        )
    for row in rows:
        table.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
    out.print(table)


def minute(time: "datetime | None") -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else ""
