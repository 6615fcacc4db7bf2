"""What the benchmarks share: arguments, data files and tables."""

import argparse
import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tracker.cli import options
from tracker.errors import UserError


def arguments(description: str | None, data: bool = True, settings: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    if data:
        parser.add_argument("data", type=_data_folder, help="the folder that holds streams/ and names/")
    if settings:
        parser.add_argument(
            "--set", action="append", type=_setting, default=[], metavar="KEY=VALUE", help="one setting"
        )
    return parser


def _setting(written: str) -> str:
    try:
        options.settings(None, [written])
    except UserError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return written


def _data_folder(written: str) -> Path:
    if not Path(written, "streams").is_dir():
        raise argparse.ArgumentTypeError(f"{written} has no folder streams/; docs/benchmarks.md says what goes there")
    return Path(written).resolve()


def stream_path(data: Path, name: str) -> Path:
    return data / "streams" / f"{name}.jsonl.gz"


def hardware() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"


def checked(shown: object, met: bool) -> str:
    """A figure that has a goal, marked when it misses it."""
    return f"{shown}" if met else f"{shown} MISS"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table that also reads well in a terminal."""
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    if len(cells) == 1:
        return
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
