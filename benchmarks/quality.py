"""Accuracy on the labelled streams, alarms on real feeds, and silence on steady ones. `make quality` runs it."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks import goals
from benchmarks.common import arguments, checked, print_table, stream_path
from benchmarks.peers import PEERS, batches
from tracker.api import Tracker, warm_up
from tracker.cli.options import settings
from tracker.evaluation.scores import Outcome, StreamScores, Truth, outcome_of, score_stream
from tracker.evaluation.simulation import Simulation, simulate
from tracker.evaluation.tickets import tickets
from tracker.evaluation.truth import Labelled
from tracker.files.decoder import Decoder
from tracker.files.reader import Reader, Record
from tracker.records import Event, Update

STEADY = {
    f"steady-{words}{'-zipf' * zipf}": Simulation(days=50, texts_per_day=1000, words=words, zipf=zipf, steady=True)
    for words in (12, 200)
    for zipf in (0, 1)
}
# The longest come first, so that the processes end together.
STREAMS = list(dict.fromkeys(["reuters-wire", *goals.LABELLED, *goals.FEEDS, *STEADY, "tickets"]))
COMPARED_PEERS = ["MiniBatchKMeans", "TextClust"]
FEATURE_CHOICES = {
    "raw counts": "model.weighting=raw",
    "nouns": "text.features=pos",
    "entities": "text.features=entities",
}


class Result(NamedTuple):
    scores: StreamScores | None
    events: list[Event]
    days: float


def read(data: Path, name: str) -> Iterator[Labelled]:
    if name == "tickets":
        yield from tickets()
    elif name in STEADY:
        yield from (each._replace(label=None) for each in simulate(STEADY[name]))
    else:
        with Reader(stream_path(data, name)) as reader:
            if name in goals.LABELLED:
                decoder = Decoder(settings(None, []).input)
                rows = (record.fields for record in reader.records() if isinstance(record, Record))
                yield from (Labelled(decoder.record(row), row.get("label")) for row in rows)
            else:
                yield from (Labelled(text, None) for batch in reader.batches() for text in batch.texts)


def track(stream: Iterable[Labelled], overrides: list[str]) -> Update:
    tracker = Tracker(settings(None, overrides))
    updates = [tracker.feed([each.text for each in batch]) for batch in batches(stream, 4096)] + [tracker.finish()]
    return Update(
        [event for update in updates for event in update.events],
        [assignment for update in updates for assignment in update.assignments],
    )


def truth_of(stream: list[Labelled]) -> list[Truth]:
    return [Truth(each.text.stream, each.text.id, each.label) for each in stream]


def run_tracker(data: Path, name: str, overrides: list[str]) -> Result:
    stream = list(read(data, name))
    update = track(stream, overrides)
    scores = None
    if any(each.label is not None for each in stream):
        outcome = outcome_of(update.events, update.assignments)
        scores = score_stream(truth_of(stream), outcome, settings(None, overrides).model.starting_set)
    first, last = stream[0].text.timestamp, stream[-1].text.timestamp
    return Result(scores, update.events, (last - first).total_seconds() / 86400 if first and last else 0)


def run_peer(data: Path, name: str, peer: str) -> Result:
    stream, assign = list(read(data, name)), PEERS[peer]()
    clusters = [cluster for batch in batches(each.text.text for each in stream) for cluster in assign(batch)]
    truth = truth_of(stream)
    topics = {
        (each.stream, each.id): (each.stream, cluster) if cluster >= 0 else None
        for each, cluster in zip(truth, clusters, strict=True)
    }
    born = {topic: 0 for topic in topics.values() if topic}
    return Result(score_stream(truth, Outcome(topics, born, len(born)), len(truth)), [], 0)


def print_accuracy(results: dict[str, Result]) -> None:
    rows = []
    for name, (scores, _, _) in results.items():
        if scores:
            floor, target, found_share = goals.LABELLED.get(name, (None, None, 0.9))
            f1, found, topics, delay = scores.b3_f1, scores.found_share, scores.topics_per_story, scores.delay
            rows.append(
                [
                    *(name, checked(f"{f1:.3f}", f1 >= (target or 0)), floor and checked(floor, f1 >= floor)),
                    *(target and str(target), scores.b3_precision, scores.b3_recall),
                    checked(f"{found:.2f}", found >= found_share),
                    checked(f"{topics:.2f}", topics <= goals.MAX_TOPICS_PER_STORY),
                    None if delay is None else checked(f"{delay:g}", delay <= goals.MAX_DELAY),
                    scores.announced,
                ]
            )
    header = ["set", "B-cubed F1", "floor", "target", "precision", "recall", "found", "topics per story", "delay"]
    print_table("Accuracy", [*header, "announced"], rows)


def print_alarms(results: dict[str, Result]) -> None:
    rates, incidents = [], []
    for name, feed in goals.FEEDS.items():
        if result := results.get(name):
            alarms = sum(event.is_alarm for event in result.events)
            rate = alarms / result.days
            rates.append([name, alarms, checked(f"{rate:.2f}", rate <= feed.alarms_per_day), str(feed.alarms_per_day)])
            for incident in feed.incidents:
                row = [name, incident.name, f"{incident.earliest} to {incident.latest}"]
                if event := incident.alarm(result.events):
                    raised = f"{event.time:%Y-%m-%d %H:%M} {event.kind}, {event.data.severity}"
                    incidents.append([*row, raised, ", ".join(event.data.keywords[:5])])
                else:
                    incidents.append([*row, checked("none", False), None])
    print_table("Alarm rates", ["feed", "alarms", "a day", "at most"], rates)
    print_table("Incidents", ["feed", "incident", "due (UTC)", "alarm", "keywords"], incidents)


def print_steady(results: dict[str, Result]) -> None:
    rows = []
    for name, model in STEADY.items():
        if result := results.get(name):
            starting = sum(bool(event.data.initial) for event in result.events)
            later = sum(event.kind in ("emerged", "surged") for event in result.events) - starting
            rows.append([name, model.topics, starting, checked(later, later <= goals.MAX_STEADY_EVENTS)])
    header = ["stream", "true topics", "starting topics", "emerged or surged later"]
    print_table("Steady streams of 50,000 texts", header, rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=STREAMS, default=STREAMS, metavar="SET", help=", ".join(STREAMS))
    parser.add_argument("--peers", nargs="*", choices=PEERS, help=f"also score peers; by default {COMPARED_PEERS}")
    parser.add_argument("--features", action="store_true", help="also score the paper's feature choices")
    parser.add_argument("--jobs", type=int, help="processes; by default one a core")
    options = parser.parse_args()
    started = time.monotonic()
    warm_up()

    labelled = [name for name in goals.LABELLED if name in options.only]
    others = {peer: (run_peer, peer) for peer in (COMPARED_PEERS if options.peers == [] else options.peers or [])}
    if options.features:
        others |= {title: (run_tracker, [*options.set, choice]) for title, choice in FEATURE_CHOICES.items()}
    with ProcessPoolExecutor(options.jobs) as pool:
        runs = {name: pool.submit(run_tracker, options.data, name, options.set) for name in options.only}
        beside = {
            name: [pool.submit(run, options.data, name, how) for run, how in others.values()] for name in labelled
        }
        results = {name: run.result() for name, run in runs.items()}
        for show in (print_accuracy, print_alarms, print_steady):
            show(results)
        if others:
            rows = [[name, *(run.result().scores.b3_f1 for run in [runs[name], *beside[name]])] for name in labelled]
            print_table("B-cubed F1 beside others", ["set", "tracker", *others], rows)
    print(f"\nMISS marks a figure that falls short of its goal. This took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
