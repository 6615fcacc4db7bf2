"""Timing whole commands, and the input files to time them on."""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import stream_path

TRACKER = (sys.executable, "-m", "tracker")
START_UP_TEXTS = 600

Command = Sequence[str | Path]


class Usage(NamedTuple):
    cpu: float  # seconds, user and system
    wall: float


class Cost(NamedTuple):
    """CPU seconds. Start-up is a run on the first 600 texts, and the cost per text is that of all the others."""

    start_up: float
    per_text: float
    whole: float
    texts: int

    def cells(self) -> list[object]:
        return [self.texts, f"{self.start_up:.2f}", f"{self.per_text * 1e6:,.1f}", f"{self.whole:.2f}"]


COST_HEADER = ["texts", "start-up, s", "µs a text", "whole run, s"]


def run(command: Command, **environment: str) -> Usage:
    started = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | environment)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{output.read().decode(errors='replace')[-3000:]}")
    return Usage(used.ru_utime + used.ru_stime, time.perf_counter() - started)


class Bench:
    """One run of the benchmark: its data, its scratch folder, and how thorough it is."""

    def __init__(self, data: Path, folder: Path, overrides: list[str], quick: bool) -> None:
        self.data, self.folder, self.overrides, self.quick = data, folder, overrides, quick
        self.out = folder / "out"
        self._costs: dict[str, Cost] = {}

    def sample(self, name: str, texts: int | None = None) -> Path:
        """A stream, or its first texts, as plain JSON Lines."""
        texts = min(texts or sys.maxsize, 40_000) if self.quick else texts
        path = self.folder / f"{name}-{texts or 'all'}.jsonl"
        if not path.exists():
            with gzip.open(stream_path(self.data, name)) as lines, path.open("wb") as file:
                file.writelines(islice(lines, texts))
        return path

    def replay(self, file: Path | str, *options: str, report: bool = False) -> Command:
        settings = [f"--set={override}" for override in self.overrides]
        wanted = "--report" if report else "--no-report"
        return [*TRACKER, "replay", file, "--out", self.out, "--overwrite", wanted, *settings, *options]

    def best(self, command: Command) -> Usage:
        """The least of a few runs, since other work on the machine only ever adds time."""
        runs = [run(command) for _ in range(1 if self.quick else 3)]
        return Usage(*map(min, zip(*runs, strict=True)))

    def cost(self, command_for: Callable[[Path], Command], name: str, texts: int | None = None) -> Cost:
        """`command_for` gets a sample of the stream."""
        sample = self.sample(name, texts)
        few, many = command_for(self.sample(name, START_UP_TEXTS)), command_for(sample)
        if (key := str(many)) not in self._costs:
            with sample.open("rb") as lines:
                count = sum(1 for _ in lines)
            start_up, whole = self.best(few).cpu, self.best(many).cpu
            self._costs[key] = Cost(start_up, (whole - start_up) / (count - START_UP_TEXTS), whole, count)
        return self._costs[key]
