"""Disambiguating every name of a file, on all cores."""

import os
import signal
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import NamedTuple

from tracker.config import Config
from tracker.errors import RecordError, UserError
from tracker.files.names import DocumentDecoder
from tracker.files.reader import Record, Rejection, rejection
from tracker.names.disambiguator import Disambiguator
from tracker.names.messages import NameResult
from tracker.web.names_report import name_section

# A process takes as long to start as it takes to sort this much.
_CHARACTERS_PER_PROCESS = 20_000_000
_CHARACTERS_PER_DOCUMENT = 3000  # what a document costs on top of its length
_CHARACTERS_PER_TASK = 1_000_000

Task = list[tuple[str, list[Record]]]


class Answer(NamedTuple):
    """What became of one name's records."""

    result: NameResult | None
    rejections: list[Rejection]
    section: str  # of the report, if one is wanted
    records: int


class _Sorter:
    def __init__(self, config: Config, with_report: bool) -> None:
        self._config, self._with_report = config, with_report
        self._decoder, self._disambiguator = DocumentDecoder(config.input), Disambiguator(config.text)

    def answer(self, name: str, records: list[Record]) -> Answer:
        rejections: list[Rejection] = []
        documents = self._decoder.documents(records, rejections.append)
        try:
            result = self._disambiguator.people(name, list(documents.values()), self._config.names)
        except RecordError as error:
            rejections += [rejection(each.number, each.line, error, "") for each in records if each.number in documents]
            result = None
        if not (result and documents):
            return Answer(None, rejections, "", len(records))
        section = name_section(result, documents.values(), self._config.text) if self._with_report else ""
        return Answer(result, rejections, section, len(records))


_sorter: _Sorter  # of a process in the pool


def answers(by_name: dict[str, list[Record]], config: Config, with_report: bool) -> Generator[Answer, None, None]:
    """In the order of the names. Close it to stop early."""
    tasks, characters = _tasks(by_name)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(cores, len(tasks), characters // _CHARACTERS_PER_PROCESS)
    if processes < 2:
        sorter = _Sorter(config, with_report)
        yield from (sorter.answer(*each) for each in by_name.items())
        return
    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start_process, (config, with_report))
    try:
        yield from chain.from_iterable(pool.map(_do, tasks))
    except BrokenProcessPool:
        raise UserError("A process was killed, perhaps for lack of memory. Try fewer names at a time.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _tasks(by_name: dict[str, list[Record]]) -> tuple[list[Task], int]:
    """Small names travel together. Also gives the size of all the work."""
    tasks: list[Task] = []
    total = filled_at = 0
    for name, records in by_name.items():
        if total >= filled_at:
            tasks.append([])
            filled_at = total + _CHARACTERS_PER_TASK
        tasks[-1].append((name, records))
        total += _CHARACTERS_PER_DOCUMENT * len(records)
        total += sum(len(value) for record in records for value in record.fields.values() if isinstance(value, str))
    return tasks, total


def _start_process(config: Config, with_report: bool) -> None:
    """Ctrl-C is the parent's to handle, and a process ends with its parent, however that ends."""

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _sorter
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()
    _sorter = _Sorter(config, with_report)


def _do(task: Task) -> list[Answer]:
    return [_sorter.answer(*each) for each in task]
