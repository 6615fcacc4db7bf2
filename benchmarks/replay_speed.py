"""`tracker replay` beside its peers, and through its other interfaces."""

import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.common import checked, print_table
from benchmarks.peers import SINGLE_PASS, TWO_CORES, batches
from benchmarks.timing import COST_HEADER, START_UP_TEXTS, TRACKER, Bench, Command, Job, run
from tracker.api import Tracker
from tracker.cli.options import settings

HEADLINES, ARTICLES = "reuters-wire", "reuters-articles"
# What the texts are, the goals for our lead per CPU second and by the clock, and how many texts MiniLM gets.
RACES = {HEADLINES: ("headlines", 1, 2, 2000), ARTICLES: ("articles", 2, 3, 200)}
# Texts for each slow peer. TextClust slows down as its clusters grow, so a prefix flatters it.
SLOW_PEERS = {"TextClust": 3000, "MiniBatchNMF": 12_000, "gensim-Nmf": 2400}


def _peer(bench: Bench, peer: str, file: Path) -> Command:
    return [sys.executable, "-m", "benchmarks.peers", peer, file, bench.folder / "peer.jsonl"]


def replay(bench: Bench) -> None:
    """Beside the fastest peer, HashingVectorizer with MiniBatchKMeans, and the nearest in quality, on MiniLM."""
    rows = []
    for name, (kind, cpu_goal, wall_goal, embedded) in RACES.items():
        embedded //= 5 if bench.quick else 1
        jobs = {
            "tracker": Job(bench.replay, name),
            "tracker, with its report and archive": Job(partial(bench.replay, report=True, archive=True), name),
            "MiniBatchKMeans": Job(partial(_peer, bench, "MiniBatchKMeans"), name),
            "MiniBatchKMeans, vectorising in two processes": Job(partial(_peer, bench, TWO_CORES), name),
            "a single pass on MiniLM": Job(partial(_peer, bench, SINGLE_PASS), name, embedded, embedded // 10),
        }
        costs = bench.costs(*jobs.values())
        rows += [[name, title, *cost.cells()] for title, cost in zip(jobs, costs, strict=True)]
        ours, _, fastest, on_two_cores, nearest = costs
        leads = {
            "against MiniBatchKMeans, per CPU second": (fastest.per_text / ours.per_text, cpu_goal),
            "against MiniBatchKMeans by the clock, each with both cores": (
                min(fastest.wall_per_text, on_two_cores.wall_per_text) / ours.wall_per_text,
                wall_goal,
            ),
            "against a single pass on MiniLM, per CPU second": (nearest.per_text / ours.per_text, 100),
        }
        for work, (lead, goal) in leads.items():
            bench.goal(f"`replay` of {kind} {work}", f"{lead:.{1 if lead < 10 else 0}f}×", f"{goal}×", lead >= goal)
    print_table("From file to written assignments", ["set", "program", *COST_HEADER], rows)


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
    small = bench.replay(bench.sample(HEADLINES, 1000), report=True, archive=True)
    helping, replaying = bench.best([*TRACKER, "--help"], small)
    measured = [("`tracker --help`", helping, 0.3), ("`replay` of 1,000 texts, with its report", replaying, 3)]
    if not bench.quick:
        cold = run(small, NUMBA_CACHE_DIR=str(bench.folder / "cold"))
        measured.append(("The same on a first run, which compiles", cold, 14))
    for work, used, goal in measured:
        bench.goal(work, f"{used.wall:.1f} s", f"{goal} s", used.wall <= goal)
    rows = [[work, f"{used.wall:.2f}", f"{used.cpu:.2f}"] for work, used, _ in measured]
    print_table("Start-up", ["command", "seconds", "CPU seconds"], rows)


def api(bench: Bench) -> None:
    """The Python API, one text at a time and in batches."""
    rows = []
    for name, count in ((HEADLINES, 30_000), (ARTICLES, 6000)):
        texts = bench.texts(name, count // 3 if bench.quick else count)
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
