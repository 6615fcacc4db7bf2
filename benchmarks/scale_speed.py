"""How cost grows with the window, the number of streams and the length of the run."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import msgspec

from benchmarks.common import checked, print_table
from benchmarks.peers import batches
from benchmarks.replay_speed import HEADLINES
from benchmarks.timing import COST_HEADER, Bench, Job, run
from tracker.api import Tracker, warm_up
from tracker.storage.checkpoint import FILE_NAME

_LETTERS = str.maketrans("0123456789", "bakomurivz")


def windows(bench: Bench) -> None:
    """Windows of 600, 6,000 and 60,000 texts."""
    rows, before, sizes = [], None, (600, 6000, 60_000)
    jobs = [Job(lambda file, size=size: bench.replay(file, f"--set=model.window={size}"), HEADLINES) for size in sizes]
    for window, cost in zip(sizes, bench.costs(*jobs), strict=True):
        growth = before and cost.per_text / before.per_text
        rows.append([window, *cost.cells(), growth and checked(f"{growth:.2f}×", growth <= 3)])
        before = cost
    print_table("Window sizes, in CPU time (goal: at most 3× for each 10×)", ["window", *COST_HEADER, "growth"], rows)


def _in_100_streams(sample: Path) -> Path:
    path = sample.with_suffix(".streams.jsonl")
    with sample.open("rb") as lines, path.open("wb") as file:
        for number, line in enumerate(lines):
            file.write(msgspec.json.encode(json.loads(line) | {"stream": f"stream-{number % 100}"}) + b"\n")
    return path


def streams(bench: Bench) -> None:
    """100 streams in one replay, against one. The kafka section has the same for the daemon."""
    one, many = bench.costs(
        Job(bench.replay, HEADLINES), Job(lambda sample: bench.replay(_in_100_streams(sample)), HEADLINES)
    )
    # Start-up is that of one stream: the other 99 starting sets count as work.
    many = many._replace(per_text=one.per_text + (many.whole - one.whole) / one.texts)
    share = one.per_text / many.per_text
    rows = [[1, *one.cells(), None], [100, *many.cells(), checked(f"{share:.0%}", share >= 0.7)]]
    print_table("Streams that take turns, in CPU time (goal: 70%)", ["streams", *COST_HEADER, "rate"], rows)


def restore(bench: Bench) -> None:
    """Loading large checkpoints."""
    sample = bench.sample(HEADLINES)
    states = {
        "a window of 60,000 texts": bench.replay(sample, "--set=model.window=60000"),
        "100 streams": bench.replay(_in_100_streams(sample)),
    }
    warm_up()
    rows = []
    for title, command in states.items():
        run(command)
        started = time.perf_counter()
        Tracker.load(bench.out / FILE_NAME)
        seconds, megabytes = time.perf_counter() - started, (bench.out / FILE_NAME).stat().st_size / 1e6
        rows.append([title, f"{megabytes:.1f}", checked(f"{seconds:.2f}", seconds < 5)])
    print_table("Restoring from a file (goal: under 5 s)", ["state", "MB", "seconds"], rows)


def _endless_records(sample: Path) -> Iterator[dict[str, object]]:
    """Real headlines, round and round. Each round renames all that is capitalised, and each text has two new words."""
    with sample.open("rb") as lines:
        headlines = "\0".join(json.loads(line)["text"] for line in lines)
    numbers = count()
    for lap in count():
        renamed = re.sub(r"\b[A-Z][a-z]{3,}\b", r"\g<0>" + str(lap).translate(_LETTERS), headlines)
        for headline, number in zip(renamed.split("\0"), numbers, strict=False):
            word = str(number).translate(_LETTERS)
            yield {"id": str(number), "timestamp": 1_400_000_000 + 40 * number, "text": f"{headline} ta{word} ne{word}"}


def _used_so_far(process: int) -> tuple[float, float, float]:
    """CPU seconds, and the MB in memory now and at most. Needs Linux."""
    ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    kilobytes = dict(re.findall(r"(Vm\w+):\s*(\d+)", Path(f"/proc/{process}/status").read_text()))
    now, peak = (int(kilobytes[name]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM"))
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), now, peak


def endless(bench: Bench) -> None:
    """4 million texts with an endless vocabulary, through a pipe."""
    tenth, records = 20_000 if bench.quick else 400_000, _endless_records(bench.sample(HEADLINES))
    encode, rows, before = msgspec.json.Encoder().encode_lines, [], 0.0
    with subprocess.Popen(bench.replay("-"), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        for part in range(1, 11):
            # Made ahead, so that the tracker never waits for input and reads full batches.
            process.stdin.write(b"".join(map(encode, batches(islice(records, tenth)))))
            process.stdin.flush()
            cpu, now, peak = _used_so_far(process.pid)
            rows.append(
                [part * tenth, f"{(cpu - before) / tenth * 1e6:.1f}", round(now), checked(round(peak), peak < 500)]
            )
            before = cpu
    if process.returncode:
        sys.exit("The endless replay failed.")
    title = "An endless vocabulary (goal: flat after the first tenth, which includes start-up, and under 500 MB)"
    print_table(title, ["texts", "CPU µs a text", "MB", "peak MB"], rows)
