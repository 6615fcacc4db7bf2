"""Speed on a real Apache Kafka: throughput beside a bare loop, latency, many streams, restore and analyze-workers."""

import re
import tempfile
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from msgspec.structs import replace

from benchmarks.common import arguments, checked, hardware, print_table
from benchmarks.timed_daemon import pauses_in
from benchmarks.timing import GOAL_HEADER, Bench
from tests.broker import Broker, temporary_broker, wait_until
from tests.deployment import Deployment, Process
from tracker.config.kafka import KafkaConfig
from tracker.kafka.clients import Clients
from tracker.kafka.writer import Message, Writer
from tracker.records import Text
from tracker.service.daemon.kafka_source import INPUT_FETCH_BYTES
from tracker.service.lifetime import settle_memory

SESSION = 10
BATCH = KafkaConfig().batch_size
STREAMS = 100
LIVE_RATE, LIVE_SECONDS = 1000, 10
TAGGED_TEXTS = 12_000
WRITTEN_TEXTS = 50_000
LARGE_RECORDS = 1500
CPU, ARCHIVE_AGE = "tracker_process_cpu_seconds_total", "tracker_archive_age_seconds"

Rows = Iterator[list[object]]


class TimedDeployment(Deployment):
    def command(self, *arguments: object, changes: dict[str, Any] | None = None) -> list[str]:
        python, flag, _, *rest = super().command(*arguments, changes=changes)
        return [python, flag, "benchmarks.timed_daemon" if rest[0] == "run" else "tracker", *rest]


@contextmanager
def deployed(broker: Broker, settings: dict[str, Any] | None = None) -> Iterator[Deployment]:
    with tempfile.TemporaryDirectory() as folder:
        own = {"kafka.session_timeout": f"{SESSION}s", "archive.url": f"sqlite:///{folder}/archive.sqlite"}
        with TimedDeployment(broker, folder, own | (settings or {})) as deployment:
            yield deployment


def drain_rate(deployment: Deployment, total: int, cpu: Callable[[], float], **where: str) -> tuple[float, float]:
    """Records a second and CPU microseconds a record, from the first commit on, which leaves out the start-up."""
    with deployment.watching_lag(**where) as lag:
        wait_until(lambda: lag() < total, 600)
        cpu_before, records, started = cpu(), lag(), time.perf_counter()
        wait_until(lambda: lag() <= 0, 1200)
        return records / (time.perf_counter() - started), (cpu() - cpu_before) / records * 1e6


def bare_loop(deployment: Deployment, total: int) -> tuple[float, float]:
    """kafka-python alone, with large batches: it reads each record and writes one, in transactions."""
    broker, name = deployment.broker, f"{deployment.topics.texts}.bare"
    broker.create_topic(name)
    batch_size = deployment.config().kafka.batch_size
    options = {"metrics_enabled": False, "retry_backoff_ms": 10}
    reading = {"group_id": name, "enable_auto_commit": False, "auto_offset_reset": "earliest"}
    with (
        KafkaConsumer(
            deployment.topics.texts,
            bootstrap_servers=broker.address,
            isolation_level="read_committed",
            max_partition_fetch_bytes=INPUT_FETCH_BYTES,
            **reading | options,
        ) as consumer,
        broker.producer(transactional_id=name, batch_size=500_000, linger_ms=20, **options) as producer,
    ):
        producer.init_transactions()
        marks: list[tuple[int, float, float]] = []
        while not marks or marks[-1][0] < total:
            for partition, records in consumer.poll(1000, batch_size).items():
                producer.begin_transaction()
                for record in records:
                    producer.send(name, record.value, record.key)
                end = records[-1].offset + 1
                producer.send_offsets_to_transaction({partition: OffsetAndMetadata(end)}, consumer.group_metadata())
                producer.commit_transaction()
                marks.append((end, time.perf_counter(), time.process_time()))
    count, seconds, cpu = np.subtract(marks[-1], marks[0])
    return count / seconds, cpu / count * 1e6


def _shown(rate: float, cpu: float) -> str:
    return f"{rate:,.0f} texts/s, {cpu:.1f} µs CPU each"


def fail_over(bench: Bench, deployment: Deployment, daemon: Process, name: str) -> tuple[Process, list[object]]:
    """The standby has no archive to build, and takes a snapshot every few seconds."""
    standby = deployment.start(changes={"archive.enabled": False, "kafka.snapshot_interval": "5s"}).wait_for("standby")
    daemon.kill()
    killed = time.perf_counter()
    standby.wait_for("active")
    takeover = time.perf_counter() - killed
    restored = re.search(r"snapshot of (\d+) kB and (\d+) journalled texts in ([\d.]+) s", standby.log())
    assert restored and "DIVERGED" not in standby.log(), standby.log()
    size, journalled, seconds = map(float, restored.groups())
    bench.goal(f"Restoring {name}", f"{seconds:.1f} s", "5 s", seconds <= 5)
    bench.goal(f"`kill -9` to an active standby, {name}", f"{takeover:.1f} s", "15 s", takeover <= SESSION + 5)
    state = f"{size / 1000:.1f} MB and {journalled:,.0f} journalled texts"
    return standby, [f"restore, {name}", f"{state} in {seconds:.1f} s", ""]


def latency(deployment: Deployment, daemon: Process, live: list[Text]) -> tuple[str, float]:
    """From a producer's send to a read_committed subscriber's first assignment of that text. Also its p99, in ms."""
    broker, sent = deployment.broker, dict[bytes, float]()
    with (
        ThreadPoolExecutor(1) as pool,
        broker.producer() as producer,
        KafkaConsumer(bootstrap_servers=broker.address, isolation_level="read_committed") as subscriber,
    ):

        def produce() -> None:
            started = time.perf_counter()
            for number, text in enumerate(live):
                time.sleep(max(0, started + number / LIVE_RATE - time.perf_counter()))
                sent[b"live-%d" % number] = time.perf_counter()
                value = msgspec.json.encode(replace(text, id=f"live-{number}"))
                producer.send(deployment.topics.texts, value, text.stream.encode())

        subscriber.assign([partition := TopicPartition(deployment.topics.assignments, 0)])
        subscriber.position(partition)
        producing, delays = pool.submit(produce), []
        while len(delays) < len(live):
            assert daemon.process.poll() is None, daemon.log()
            records = subscriber.poll(1000, BATCH).get(partition, [])
            delays += [time.perf_counter() - sent.pop(each.key) for each in records if each.key in sent]
        producing.result()
    median, p99, worst = np.quantile(delays, [0.5, 0.99, 1]) * 1000
    return f"p50 {median:.0f} ms, p99 {p99:.0f} ms, worst {worst:.0f} ms", p99


def _backlog_and_live(bench: Bench, texts: list[Text]) -> tuple[list[Text], list[Text]]:
    live = LIVE_RATE * (1 if bench.quick else LIVE_SECONDS)
    return texts[:-live], texts[-live:]


def _settings(bench: Bench) -> dict[str, Any]:
    return {"kafka.batch_size": 1000} if bench.quick else {}


def one_stream(broker: Broker, bench: Bench, texts: list[Text]) -> Generator[list[object], None, float]:
    """Gives the daemon's rate."""
    backlog, live = _backlog_and_live(bench, texts)
    with deployed(broker, _settings(bench)) as deployment:
        path, started = deployment.write(backlog), time.perf_counter()
        assert deployment.run("send", path).returncode == 0
        yield ["send, with its start-up", f"{len(backlog) / (time.perf_counter() - started):,.0f} texts/s", ""]
        bare = bare_loop(deployment, len(backlog))
        yield ["bare transactional loop", _shown(*bare), ""]

        daemon = deployment.start().wait_for("active")
        rate, cpu = drain_rate(deployment, len(backlog), lambda: daemon.metric(CPU))
        drained = time.perf_counter()
        yield ["run, with the archive on", _shown(rate, cpu), ""]
        share = rate / bare[0]
        bench.goal("`run` against the bare transactional loop, archive on", f"{share:.0%}", "100%", share >= 1)
        # The age counts from the start of the last whole round, so this is late by a round at most.
        wait_until(lambda: daemon.metric(ARCHIVE_AGE) < 1 or time.sleep(0.2), 600)
        behind = time.perf_counter() - drained
        with_archive = len(backlog) / (len(backlog) / rate + behind) / bare[0]
        yield ["until the archive has the backlog too", f"{behind:.1f} s more: {with_archive:.0%} of the bare loop", ""]

        figure, p99 = latency(deployment, daemon, live)
        bench.goal(f"Record in to committed assignment out, at {LIVE_RATE:,} a second", figure, "p99 250 ms", p99 < 250)
        yield fail_over(bench, deployment, daemon, "one stream")[1]
    return rate


def many_streams(broker: Broker, bench: Bench, texts: list[Text], one_rate: float) -> Rows:
    """Each stream is an unbroken stretch of the feed, and they take turns."""
    length = len(texts) // STREAMS
    turns = [replace(texts[at * length + turn], stream=f"s{at}") for turn in range(length) for at in range(STREAMS)]
    backlog, live = _backlog_and_live(bench, turns)
    with deployed(broker, _settings(bench)) as deployment:
        deployment.send(backlog)
        daemon = deployment.start().wait_for("active")
        rate, cpu = drain_rate(deployment, len(backlog), lambda: daemon.metric(CPU))
        yield [f"run, {STREAMS} streams, with their starting sets", _shown(rate, cpu), ""]
        share = rate / one_rate
        bench.goal(f"`run` with {STREAMS} streams against one", f"{share:.0%}", "85%", share >= 0.85)
        successor, row = fail_over(bench, deployment, daemon, f"{STREAMS} streams")
        yield row
        figure, _ = latency(deployment, successor, live)
        yield [f"latency at {LIVE_RATE:,} texts/s, {STREAMS} streams, through a snapshot", figure, ""]
        pauses = pauses_in(daemon.log() + successor.log())
        yield ["pauses for snapshots", f"{len(pauses)}, median {np.median(pauses):.0f} ms", ""]
        work = f"Longest pause of the loop for a snapshot, {STREAMS} streams"
        bench.goal(work, f"{max(pauses):.0f} ms", "100 ms", max(pauses) <= 100)


def throughput(broker: Broker, bench: Bench) -> Rows:
    texts = bench.texts("reuters-wire")
    settle_memory()
    rate = yield from one_stream(broker, bench, texts)
    yield from many_streams(broker, bench, texts, rate)


def tagging(broker: Broker, bench: Bench) -> Rows:
    if not find_spec("en_core_web_sm"):
        yield ["parts of speech", "not run: python -m spacy download en_core_web_sm", ""]
        return
    texts = bench.texts("reuters-2014", TAGGED_TEXTS)
    for workers in (0, 1, 2):
        with deployed(broker, {"text.features": "pos", "kafka.analyzed": workers > 0}) as deployment:
            deployment.create_texts_topic(2)
            processes = [daemon := deployment.start(), *(deployment.start("analyze-worker") for _ in range(workers))]
            for process in processes:
                process.wait_for("active")
            with broker.producer(linger_ms=50) as producer:
                started = time.perf_counter()
                for number, text in enumerate(texts):
                    producer.send(deployment.topics.texts, msgspec.json.encode(text), partition=number % 2)
            while daemon.metric("tracker_records_total") < len(texts):
                assert all(each.process.poll() is None for each in processes), [each.log() for each in processes]
                time.sleep(0.2)
            where = f"{workers} analyze-worker(s)" if workers else "in the daemon"
            yield [f"parts of speech, {where}", f"{len(texts) / (time.perf_counter() - started):,.0f} texts/s", ""]


def writing(broker: Broker, bench: Bench) -> Rows:
    """What whole record batches save, in this process's CPU time. The best of three turns counts."""
    texts = bench.texts("reuters-wire", WRITTEN_TEXTS)
    with deployed(broker) as deployment:
        deployment.create_texts_topic()
        clients = Clients(deployment.config().kafka)
        messages = [Message(deployment.topics.texts, b"default", msgspec.json.encode(text)) for text in texts]

        def send_each() -> None:
            with broker.producer(batch_size=500_000, linger_ms=20, metrics_enabled=False) as producer:
                for message in messages:
                    producer.send(message.topic, message.value, message.key)

        def send_batches() -> None:
            with closing(Writer(clients, 1_000_000)) as writer:
                writer.send(messages)
                writer.flush()

        ways = {"writing with the library's send": send_each, "writing whole batches": send_batches}
        least = dict.fromkeys(ways, float("inf"))
        for name in [*ways] * 3:
            started = time.process_time()
            ways[name]()
            least[name] = min(least[name], time.process_time() - started)
    for name, seconds in least.items():
        yield [name, f"{seconds / len(messages) * 1e6:.1f} µs CPU a record", ""]


def large_records(broker: Broker, bench: Bench) -> Rows:
    words = " ".join(text.text for text in bench.texts("reuters-2014", 300)).encode()
    with deployed(broker) as deployment:
        deployment.create_texts_topic()
        with broker.producer(compression_type="zstd") as producer:
            for number in range(LARGE_RECORDS):
                producer.send(
                    deployment.topics.texts, (b"%d " % number + words * 100)[:880_000].strip(bytes(range(128, 256)))
                )
        daemon = deployment.start().wait_for("active")
        deployment.catch_up(3600)
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / (1 << 20)
        assert len(deployment.ids_assigned()) == LARGE_RECORDS
    yield [
        f"{LARGE_RECORDS:,} compressed records of 880 kB",
        checked(f"{peak:.2f} GiB at most", peak < 2),
        "under 2 GiB",
    ]


PARTS = {part.__name__: part for part in (throughput, tagging, writing, large_records)}


def measure(bench: Bench, names: Iterable[str]) -> None:
    with temporary_broker() as broker:
        for name in names:
            title = f"Kafka, with the broker on the same cores: {name}"
            print_table(title, ["work", "measured", "target"], PARTS[name](broker, bench))


def kafka(bench: Bench) -> None:
    """The daemon on a real broker: its rate beside a bare loop, latency, 100 streams, snapshots and takeover."""
    measure(bench, ["throughput"])


def main() -> None:
    parser = arguments(__doc__, settings=False)
    parser.add_argument("--only", choices=PARTS, action="append", help="one part")
    options = parser.parse_args()
    print(hardware())
    with tempfile.TemporaryDirectory(prefix="tracker-bench-") as folder:
        measure(bench := Bench(options.data, Path(folder), [], quick=False), options.only or PARTS)
    print_table("Goals", GOAL_HEADER, bench.goals)


if __name__ == "__main__":
    main()
