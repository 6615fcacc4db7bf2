"""`tracker replay` beside its peers, and through its other interfaces."""

import csv
import gzip
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.common import checked, print_table
from benchmarks.peers import batches
from benchmarks.timing import COST_HEADER, START_UP_TEXTS, TRACKER, Bench, Command, Job, run
from tracker.api import Tracker
from tracker.cli.options import settings
from tracker.files.reader import Reader

HEADLINES, ARTICLES = "reuters-wire", "reuters-articles"
# Texts for each slow peer. TextClust slows down as its clusters grow, so a prefix flatters it.
SLOW_PEERS = {"TextClust": 3000, "MiniBatchNMF": 12_000, "gensim-Nmf": 2400}


def _peer(bench: Bench, peer: str, file: Path) -> Command:
    return [sys.executable, "-m", "benchmarks.peers", peer, file, bench.folder / "peer.jsonl"]


def replay(bench: Bench) -> None:
    """Beside the fastest peer: scikit-learn's HashingVectorizer with MiniBatchKMeans."""
    rows = []
    for name in (HEADLINES, ARTICLES):
        commands = partial(_peer, bench, "MiniBatchKMeans"), bench.replay, partial(bench.replay, report=True)
        theirs, plain, reporting = bench.costs(*(Job(command, name) for command in commands))
        rows.append([name, "MiniBatchKMeans", *theirs.cells(), None, None])
        for title, ours in (("tracker", plain), ("tracker, with its report", reporting)):
            lead = theirs.per_text / ours.per_text
            ratios = checked(f"{lead:.2f}×", lead >= 2 or ours is reporting), f"{theirs.whole / ours.whole:.2f}×"
            rows.append([name, title, *ours.cells(), *ratios])
    header = ["set", "program", *COST_HEADER, "lead per text", "lead, whole run"]
    print_table("From file to written assignments, in CPU time (goal: 2× per text)", header, rows)


def peers(bench: Bench) -> None:
    """Beside the peers that find topics: TextClust, MiniBatchNMF and gensim's Nmf."""
    rows = []
    for name in (HEADLINES, ARTICLES):
        prefixes = {peer: 2 * START_UP_TEXTS if bench.quick else texts for peer, texts in SLOW_PEERS.items()}
        jobs = [Job(partial(_peer, bench, peer), name, texts) for peer, texts in prefixes.items()]
        ours, *others = bench.costs(Job(bench.replay, name), *jobs)
        rows.append([name, "tracker", *ours.cells(), None])
        for peer, theirs in zip(SLOW_PEERS, others, strict=True):
            lead = theirs.per_text / ours.per_text
            rows.append([name, peer, *theirs.cells(), checked(f"{lead:,.0f}×", lead >= 20)])
    header = ["set", "program", *COST_HEADER, "our lead per text"]
    print_table("The slower peers, on a prefix, in CPU time (goal: 20×)", header, rows)


def start(bench: Bench) -> None:
    """`--help`, a small replay, and the first run's compile."""
    small = bench.replay(bench.sample(HEADLINES, 1000), report=True)
    helping, replaying = bench.best([*TRACKER, "--help"], small)
    measured = [
        ("tracker --help", helping, 0.3),
        ("replay of 1,000 texts, with its report", replaying, 3),
        ("the same on a first run, which compiles", run(small, NUMBA_CACHE_DIR=str(bench.folder / "cold")), None),
    ]
    rows = [
        [title, checked(f"{used.wall:.2f}", not goal or used.wall <= goal), f"{used.cpu:.2f}", goal and str(goal)]
        for title, used, goal in measured
    ]
    print_table("Start-up", ["command", "seconds", "CPU seconds", "goal"], rows)


def _as_csv(sample: Path) -> Path:
    path = sample.with_suffix(".csv")
    with sample.open("rb") as lines, path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, ["id", "timestamp", "text"], extrasaction="ignore")
        table.writeheader()
        table.writerows(map(json.loads, lines))
    return path


def _as_gzip(sample: Path) -> Path:
    path = sample.with_suffix(".jsonl.gz")
    path.write_bytes(gzip.compress(sample.read_bytes(), 6))
    return path


def formats(bench: Bench) -> None:
    """The same texts as JSON Lines, gzipped and CSV."""
    converters: dict[str, Callable[[Path], Path]] = {"JSON Lines": Path, "gzipped": _as_gzip, "CSV": _as_csv}
    commands = [lambda sample, convert=convert: bench.replay(convert(sample)) for convert in converters.values()]
    rows = [
        [name, title, *cost.cells()]
        for name in (HEADLINES, ARTICLES)
        for title, cost in zip(converters, bench.costs(*(Job(command, name) for command in commands)), strict=True)
    ]
    print_table("File formats, in CPU time", ["set", "format", *COST_HEADER], rows)


def api(bench: Bench) -> None:
    """The Python API, one text at a time and in batches."""
    rows = []
    for name, count in ((HEADLINES, 30_000), (ARTICLES, 6000)):
        with Reader(bench.sample(name, count // 3 if bench.quick else count)) as reader:
            texts = [text for batch in reader.batches() for text in batch.texts]
        row: list[object] = [name, len(texts)]
        for size in (1, 10, 100, 10_000):
            tracker = Tracker(settings(None, bench.overrides))
            tracker.feed(texts[:1000])
            started = time.process_time()
            for batch in batches(texts[1000:], size):
                tracker.feed(batch)
            row.append(f"{(time.process_time() - started) / (len(texts) - 1000) * 1e6:,.1f}")
        rows.append(row)
    print_table("Tracker.feed, in CPU µs a text, by batch size", ["set", "texts", "1", "10", "100", "10,000"], rows)


def evaluate(bench: Bench) -> None:
    """`tracker evaluate` beside the replay that it scores."""
    rows = []
    for name in ("reuters-2014", ARTICLES):
        sample = bench.sample(name)
        replayed, scored = bench.best(bench.replay(sample), [*TRACKER, "evaluate", sample, bench.out])
        rows.append([name, f"{replayed.cpu:.2f}", f"{scored.cpu:.2f}"])
    print_table("Scoring, in CPU seconds with start-up", ["set", "replay", "evaluate"], rows)
