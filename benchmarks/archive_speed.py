"""The archive: what it adds to a replay, and how fast it answers with 5 million texts."""

import random
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from benchmarks.common import arguments, checked, print_table
from benchmarks.timing import Bench, run
from tracker.archive.messages import (
    BreakdownQuery,
    Delivery,
    DigestQuery,
    Erasure,
    Filter,
    PastEventsQuery,
    TextsQuery,
    TrendsQuery,
)
from tracker.archive.store import Archive
from tracker.config.text import TextConfig
from tracker.files.results import ARCHIVE
from tracker.records import Assignment, Text

STREAMS = "firefox-support", "reuters-articles", "reuters-wire"
GOAL_RATIO, GOAL_MS = 2, 200
BATCH = 16_384
ID_STEP = 100_000
AUTHORS = 100_000
LASTING = 40  # one topic in so many keeps its id in every copy, as a subject that never ends would


def replays(bench: Bench) -> None:
    rows = []
    for name in STREAMS:
        sample = bench.sample(name)
        without, kept = bench.best(bench.replay(sample), bench.replay(sample, archive=True))
        ratios = (checked(f"{a / b:.2f}", a / b <= GOAL_RATIO) for a, b in zip(kept, without, strict=True))
        rows.append(
            [name, f"{without.cpu:.1f}", f"{kept.cpu:.1f}", *ratios, (bench.out / ARCHIVE).stat().st_size // 10**6]
        )
    print_table("A replay", ["stream", "CPU s without", "with", "ratio", "by the clock", "MB"], rows)


def copies(source: Archive, total: int) -> Iterator[Delivery]:
    """A replay's texts again and again, each time later, under other ids, and with two made-up kept fields."""
    texts, events = list(source.all_texts(Filter())), list(source.all_events(PastEventsQuery()))
    length, chance = texts[-1].timestamp - texts[0].timestamp + timedelta(days=1), random.Random(0)
    kept = [{"version": f"1.{version}", "os": os} for version in range(20) for os in "abc"]
    for copy in range(-(-total // len(texts))):

        def moved(topic: int | None, copy: int = copy) -> int | None:
            return topic and topic + copy * ID_STEP * bool(topic % LASTING)

        for start in range(0, min(len(texts), total - copy * len(texts)), BATCH):
            delivery = Delivery()
            for each in texts[start : min(start + BATCH, total - copy * len(texts))]:
                id, at = f"{copy}-{each.id}", each.timestamp + copy * length
                delivery.texts.append(
                    Text(each.text, id, at, author=str(chance.randrange(AUTHORS)), fields=chance.choice(kept))
                )
                delivery.update.assignments.append(Assignment(id, "default", "matched", moved(each.assigned), {}, 0))
            for event in events:
                if start < (data := event.data).position <= start + BATCH:
                    into = moved(data.into) if data.topic % LASTING else None
                    data = replace(data, topic=moved(data.topic), into=into, position=data.position + copy * len(texts))
                    delivery.update.events.append(
                        replace(event, id=f"{copy}-{event.id}", time=event.time + copy * length, data=data)
                    )
            yield delivery


def fill(archive: Archive, source: Path, total: int) -> None:
    spent = 0.0
    with Archive(source) as replayed:
        for delivery in copies(replayed, total):
            started = time.process_time()
            archive.store_parts(archive.prepare(delivery), delivery, may_repeat=False)
            spent += time.process_time() - started
    print(f"\nStored {total:,} texts, at {spent / total * 1e6:.1f} µs of this process's CPU time each.")


def questions(archive: Archive) -> None:
    topics = archive.all_topics(TrendsQuery())
    lasting = [each for each in topics if each.id % LASTING == 0]
    big, small = lasting[0].id, lasting[len(lasting) // 2].id
    themes = [each.theme for each in topics if each.theme]
    since = topics[len(topics) // 2].first_time
    week = {"since": since, "until": since + timedelta(weeks=1)}
    pages = {
        "the latest": {},
        "from the middle": {"cursor": archive.texts(TextsQuery()).cursor // 2},
        "a week": week,
        "the biggest topic": {"topic": topics[0].id},
        "a small, lasting topic": {"topic": small},
        "a big, lasting topic": {"topic": big},
        "no topic": {"topic": "none"},
        "a big theme": {"theme": themes[0]},
        "a small theme": {"theme": themes[-1]},
        "a kept value": {"where": ["version=1.7"]},
        "a rare word": {"search": "Yukos"},
        "a word that no text has": {"search": "zzyzx"},
        "the commonest word": {"search": "to"},
        "two words": {"search": "ukraine gas"},
        "a phrase of common words": {"search": '"to the"'},
        "a prefix": {"search": "ukrain*"},
        "a prefix of two letters": {"search": "co*"},
        "a word, two values and a week": {"search": "bank", "where": ["version=1.7", "os=a"], **week},
        "the commonest word in a big, lasting topic": {"search": "to", "topic": big},
        "the commonest word in a small, lasting topic": {"search": "to", "topic": small},
        "a kept value in a small, lasting topic": {"where": ["os=a"], "topic": small},
    }
    asked = [(name, archive.texts, TextsQuery(**filters), True) for name, filters in pages.items()]
    asked += [
        ("breakdown of the biggest topic", archive.breakdown, BreakdownQuery(topic=topics[0].id), False),
        ("topics of a week", archive.topics, TrendsQuery(**week), True),
        ("topics of a word", archive.topics, TrendsQuery(search="Yukos"), True),
        ("topics of all time", archive.topics, TrendsQuery(), True),
        ("digest", archive.digest, DigestQuery(), False),
    ]
    rows = []
    for name, ask, query, has_goal in asked:
        times = []
        for _ in range(3):
            started = time.perf_counter(), time.process_time()
            ask(query)
            times.append(((time.perf_counter() - started[0]) * 1000, (time.process_time() - started[1]) * 1000))
        wall, cpu = map(median, zip(*times, strict=True))
        rows.append([name, checked(round(wall), wall < GOAL_MS or not has_goal), round(cpu)])
    print_table("100 texts with their count, and other answers", ["question", "ms", "CPU ms here"], rows)


def erasures(archive: Archive) -> None:
    """As the daemon makes them: it looks the texts up first."""
    rows, latest = [], archive.texts(TextsQuery(limit=1)).texts[0].id
    for name, erasure in (("an id", Erasure(None, [latest])), ("an author", Erasure(None, [], ["7"], doubts=True))):
        started = time.perf_counter(), time.process_time()
        found = archive.texts_of(None, erasure.ids, erasure.authors)
        archive.store(Delivery(erasure=erasure))
        rows.append(
            [name, len(found), f"{time.perf_counter() - started[0]:.1f}", f"{time.process_time() - started[1]:.1f}"]
        )
    print_table("Erasing", ["by", "texts", "s", "CPU s here"], rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--texts", type=int, default=5_000_000)
    parser.add_argument("--url", help="an empty database to use, as in archive.url")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tracker-bench-") as folder:
        bench = Bench(options.data, Path(folder), options.set, quick=False)
        run(bench.replay(bench.sample(STREAMS[0], 1000)))  # fills Numba's cache
        replays(bench)
        with Archive(options.url or Path(folder, ARCHIVE), TextConfig()) as archive:
            fill(archive, bench.out / ARCHIVE, options.texts)
            questions(archive)
            erasures(archive)


if __name__ == "__main__":
    main()
