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
from tracker.files.reader import Reader
from tracker.records import Text

TRACKER = (sys.executable, "-m", "tracker")
START_UP_TEXTS = 600
RUNS = 3
ENOUGH_SECONDS = 6  # of runs of one command
QUICK_TEXTS = 6000

Command = Sequence[str | Path]


class Job(NamedTuple):
    command_for: Callable[[Path], Command]  # gets a sample of the stream
    name: str  # of the stream
    texts: int | None = None
    start_up_texts: int = START_UP_TEXTS


class Usage(NamedTuple):
    cpu: float  # seconds, user and system
    wall: float


class Cost(NamedTuple):
    """CPU seconds. Start-up is a run on the first few texts, and the cost per text is that of all the others."""

    start_up: float
    per_text: float
    whole: float
    texts: int
    wall_per_text: float

    def cells(self) -> list[object]:
        each = (f"{seconds * 1e6:,.1f}" for seconds in (self.per_text, self.wall_per_text))
        return [self.texts, f"{self.start_up:.2f}", *each, f"{self.whole:.2f}"]


GOAL_HEADER = ["work", "measured", "goal"]
COST_HEADER = ["texts", "start-up, s", "CPU µs a text", "µs by the clock", "whole run, s"]


def read_texts(path: Path) -> list[Text]:
    with Reader(path) as reader:
        return [text for batch in reader.batches() for text in batch.texts]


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
        self.goals: list[list[str]] = []

    def goal(self, work: str, measured: str, goal: str, is_met: bool) -> None:
        """A row of the last table, where bold marks a miss."""
        self.goals.append([work, measured if is_met else f"**{measured}**", goal])

    def sample(self, name: str, texts: int | None = None) -> Path:
        """A stream, or its first texts, as plain JSON Lines."""
        texts = min(texts or sys.maxsize, QUICK_TEXTS) if self.quick else texts
        path = self.folder / f"{name}-{texts or 'all'}.jsonl"
        if not path.exists():
            with gzip.open(stream_path(self.data, name)) as lines, path.open("wb") as file:
                file.writelines(islice(lines, texts))
        return path

    def texts(self, name: str, count: int | None = None) -> list[Text]:
        return read_texts(self.sample(name, count))

    def replay(self, file: Path | str, *options: str, report: bool = False, archive: bool = False) -> Command:
        settings = [f"--set={override}" for override in self.overrides]
        wanted = "--report" if report else "--no-report", "--archive" if archive else "--no-archive"
        return [*TRACKER, "replay", file, "--out", self.out, "--overwrite", *wanted, *settings, *options]

    def best(self, *commands: Command) -> list[Usage]:
        """The least of a few runs of each, since other work on the machine only ever adds time.

        They take turns, so that a slow spell falls on all alike. A long run is steady enough alone.
        """
        runs: list[list[Usage]] = [[] for _ in commands]
        for _ in range(1 if self.quick else RUNS):
            for command, done in zip(commands, runs, strict=True):
                if sum(each.wall for each in done) < ENOUGH_SECONDS:
                    done.append(run(command))
        return [Usage(*map(min, zip(*done, strict=True))) for done in runs]

    def costs(self, *jobs: Job) -> list[Cost]:
        """Side by side."""
        samples = [self.sample(job.name, job.texts) for job in jobs]
        start_ups = self.best(*(job.command_for(self.sample(job.name, job.start_up_texts)) for job in jobs))
        wholes = self.best(*(job.command_for(sample) for job, sample in zip(jobs, samples, strict=True)))
        costs = []
        for job, sample, start_up, whole in zip(jobs, samples, start_ups, wholes, strict=True):
            count = sample.read_bytes().count(b"\n")
            others = count - job.start_up_texts
            cpu, wall = (whole.cpu - start_up.cpu) / others, (whole.wall - start_up.wall) / others
            costs.append(Cost(start_up.cpu, cpu, whole.cpu, count, wall))
        return costs
