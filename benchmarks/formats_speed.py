"""Reading each format, and sorting an export, at the usual size and at ten times that."""

import csv
import gzip
import os
import time
from collections.abc import Callable, Iterator
from email.utils import format_datetime
from pathlib import Path
from random import Random
from xml.sax.saxutils import escape

import msgspec

from benchmarks.common import print_table
from benchmarks.replay_speed import HEADLINES
from benchmarks.timing import Bench
from tracker.files.order.ordered import Ordered
from tracker.files.reader import Reader
from tracker.records import Text

USUAL = 10_000
_HEADER = "id", "timestamp", "text"
_encode_lines = msgspec.json.Encoder().encode_lines


def _rows(texts: list[Text]) -> Iterator[tuple[str, str, str]]:
    return ((text.id, text.timestamp.isoformat(), text.text) for text in texts)


def _lines(texts: list[Text], path: Path) -> None:
    path.write_bytes(_encode_lines(texts))


def _csv(texts: list[Text], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([_HEADER, *_rows(texts)])


def _workbook(texts: list[Text], path: Path) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([_HEADER, *_rows(texts)]):
            sheet.write_row(number, 0, row)


def _parquet(texts: list[Text], path: Path) -> None:
    import pyarrow as pa
    from pyarrow.parquet import write_table

    write_table(pa.table({name: [getattr(text, name) for text in texts] for name in _HEADER}), path)


def _rss(texts: list[Text], path: Path) -> None:
    item = "<item><guid>{}</guid><pubDate>{}</pubDate><title>{}</title></item>"
    items = "".join(item.format(text.id, format_datetime(text.timestamp), escape(text.text)) for text in texts)
    path.write_bytes(f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>'.encode())


def _mbox(texts: list[Text], path: Path) -> None:
    mail = (
        "From a@example.com Wed Jan  1 00:00:00 2014\nFrom: a@example.com\nMessage-ID: <{}@example.com>\nDate: {}\n"
        "Subject: News\nContent-Type: text/plain; charset=utf-8\n\n {}\n\n"
    )
    mails = (mail.format(text.id, format_datetime(text.timestamp), text.text) for text in texts)
    path.write_bytes("".join(mails).encode())


# Each with its file's name.
WRITERS: dict[str, tuple[str, Callable[[list[Text], Path], object]]] = {
    "JSON Lines": ("texts.jsonl", _lines),
    "gzipped": ("texts.jsonl.gz", lambda texts, path: path.write_bytes(gzip.compress(_encode_lines(texts), 1))),
    "shuffled": ("texts.jsonl", lambda texts, path: _lines(Random(0).sample(texts, len(texts)), path)),
    "JSON with a wrapper": ("texts.json", lambda texts, path: path.write_bytes(msgspec.json.encode({"items": texts}))),
    "CSV": ("texts.csv", _csv),
    "CSV, newest first": ("texts.csv", lambda texts, path: _csv(texts[::-1], path)),
    "Excel": ("texts.xlsx", _workbook),
    "Parquet": ("texts.parquet", _parquet),
    "RSS": ("texts.xml", _rss),
    "mbox": ("texts.mbox", _mbox),
}


def _cpu_seconds() -> float:
    """With those of the converters' processes."""
    return time.process_time() + sum(os.times()[2:4])


def formats(bench: Bench) -> None:
    """Headlines from each format into the order of their times, without the engine."""
    usual, rows = USUAL // 20 if bench.quick else USUAL, []
    sizes = usual, 10 * usual
    texts = bench.texts(HEADLINES, max(sizes))
    for title, (name, write) in WRITERS.items():
        rows.append([title])
        for size in sizes:
            write(texts[:size], path := bench.folder / name)
            started = _cpu_seconds()
            with Reader(path) as reader:
                assert sum(len(batch.texts) for batch in Ordered(reader).batches()) == size, title
            rows[-1].append(f"{(_cpu_seconds() - started) / size * 1e6:,.1f}")
    print_table("Reading, in CPU µs a text", ["format", *(f"{size:,} texts" for size in sizes)], rows)
