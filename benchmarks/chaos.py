"""Faults on three brokers with three replicas. What subscribers see is compared with what `replay` writes.

In the first two parts, two deployments work on a live feed with default timeouts. Only what was stopped on purpose is
started again.

`brokers`: each broker is killed, stopped in order, and frozen.
`processes`: each kind of process is killed and stopped in order. Then their network is cut for a minute.
`kills`: the daemon is killed again and again in a backlog, with short transactions and frequent snapshots.
"""

import json
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import arguments, checked, hardware, print_table, stream_path
from benchmarks.kafka_speed import deployed
from benchmarks.live_feed import LiveFeed, alarm_ids
from benchmarks.timing import read_texts
from tests.broker import BrokerUnavailableError, wait_until
from tests.cluster import Cluster
from tests.deployment import Deployment, Process
from tests.webhook import local_webhook
from tracker.records import Text

RESUME_SECONDS = 30
CUT_SECONDS = 60
# Fewer empty fetches, so that three brokers and eight processes fit on two cores.
CALM = {"kafka.client.fetch_max_wait_ms": "200"}
KEYED = {"kafka.keyed_by_stream": True, "kafka.analyzed": True, "kafka.partitions": 3}
KEYED |= {"model.starting_set": 100}  # a replay fits one that is still short at the end, and a daemon waits
EVERY_ALARM = {
    "notify.format": "cloudevents",
    "notify.min_severity": "low",
    "notify.max_age": "0s",
    "notify.cooldown": "0s",
}
SHORT = {"kafka.session_timeout": "2s", "kafka.batch_size": 200, "kafka.snapshot_interval": "300ms"}
STOPS = (False, "kill -9"), (True, "SIGTERM")
IN_RESTORE = 0.25  # of the kills
COMPARISON = ["output", "expected", "lost", "repeated or other", "as it should be"]

Row = list[object]


class Fleet:
    """The processes of one command."""

    def __init__(self, name: str, deployment: Deployment, command: str, count: int) -> None:
        self.name, self._start = name, partial(deployment.start, command)
        self.processes = [self._start() for _ in range(count)]

    def wait_until_ready(self) -> None:
        for process in self.processes:
            process.wait_for("active", "standby")

    def replace_an_active_one(self, gracefully: bool) -> None:
        victim = wait_until(lambda: next((each for each in self.processes if each.state() == "active"), None))
        victim.stop() if gracefully else victim.kill()
        assert "DIVERGED" not in victim.log(), victim.log()
        self.processes[self.processes.index(victim)] = self._start()


class Fault(NamedTuple):
    name: str
    strike: Callable[[], object]
    mend: Callable[[], object] = lambda: None  # once work has resumed


def broker_faults(cluster: Cluster, fleets: list[Fleet]) -> Iterator[Fault]:
    for number, broker in cluster.brokers.items():
        for gracefully, how in STOPS:
            yield Fault(
                f"broker {number}, {how}", partial(cluster.stop, number, gracefully), partial(cluster.start, number)
            )
        freeze, thaw = (partial(broker.process.send_signal, each) for each in (signal.SIGSTOP, signal.SIGCONT))
        yield Fault(f"broker {number} freezes", freeze, thaw)
        cluster.wait_until_in_step()


def process_faults(cluster: Cluster, fleets: list[Fleet]) -> Iterator[Fault]:
    for fleet in fleets:
        for gracefully, how in STOPS:
            yield Fault(f"{fleet.name}, {how}", partial(fleet.replace_an_active_one, gracefully))
    with cluster.cut():
        time.sleep(CUT_SECONDS)
        assert all(process.state() == "broker_lost" for fleet in fleets for process in fleet.processes)
    yield Fault(f"from the end of a {CUT_SECONDS} s cut", lambda: None)


def inflict(fault: Fault, fleets: list[Fleet], feed: LiveFeed) -> Row:
    """The seconds until each output has a result for input that came after the fault."""
    started = time.monotonic()
    fault.strike()
    seconds = feed.seconds_to_resume(started)
    fault.mend()
    for fleet in fleets:
        fleet.wait_until_ready()
    feed.seconds_to_resume(time.monotonic())
    cells = [checked(f"{each:.0f}", each <= RESUME_SECONDS) for each in seconds]
    print(fault.name, *cells, file=sys.stderr)
    return [fault.name, *cells]


def live(cluster: Cluster, texts: list[Text], faults: Callable[[Cluster, list[Fleet]], Iterator[Fault]]) -> bool:
    with ExitStack() as stack:
        webhook = stack.enter_context(local_webhook())
        plain = stack.enter_context(deployed(cluster, CALM | EVERY_ALARM | {"notify.webhook": webhook.url}))
        keyed = stack.enter_context(deployed(cluster, CALM | KEYED))
        fleets = [
            Fleet("daemon with a standby", plain, "run", 2),
            Fleet("one of two keyed daemons", keyed, "run", 2),
            Fleet("one of two analyze-workers", keyed, "analyze-worker", 2),
            Fleet("names-worker", plain, "names-worker", 1),
            Fleet("notify", plain, "notify", 1),
        ]
        for fleet in fleets:
            fleet.wait_until_ready()
        with LiveFeed(cluster, plain, keyed, webhook, texts) as feed:
            try:
                rows = [inflict(fault, fleets, feed) for fault in faults(cluster, fleets)]
                feed.finish()
            except AssertionError:
                for process in (process for fleet in fleets for process in fleet.processes):
                    print(process.process.args[3], process.state(), process.log()[-3000:], file=sys.stderr)
                raise
        for process in (process for fleet in fleets for process in fleet.processes):
            process.stop()
            assert "DIVERGED" not in process.log(), process.log()
        outputs = [*compared(plain, "daemon", feed.sent["daemon"]), *compared(keyed, "keyed", feed.sent["keyed"])]
        outputs += [names_compared(plain, feed.requests), posts_compared(plain, webhook.posts)]
    print_table(f"Seconds until work resumes ({hardware()})", ["fault", *LiveFeed.OUTPUTS], rows)
    print_table("Outputs", COMPARISON, outputs)
    return not any("MISS" in str(row) for row in rows) and all(row[-1] == "yes" for row in outputs)


def compared(deployment: Deployment, name: str, texts: list[Text]) -> Iterator[Row]:
    """Each stream's records must be the same bytes in the same order."""
    path, out = deployment.write(texts), deployment.folder / "out"
    assert deployment.run("replay", path, "--out", out, "--no-report").returncode == 0
    for kind in ("assignments", "events"):
        records = deployment.broker.read(getattr(deployment.topics, kind))
        # A stream's assignments are spread over partitions by id, so each text's own order is what can be told.
        expected, seen = (out / f"{kind}.jsonl").read_bytes().splitlines(), [record.value for record in records]
        if len({record.partition for record in records}) > 1 or len({text.stream for text in texts}) > 1:
            expected, seen = sorted(expected, key=_sequence_of), sorted(seen, key=_sequence_of)
        yield _comparison(f"{name}: {kind}", expected, seen, seen == expected)


def names_compared(deployment: Deployment, requests: int) -> Row:
    """All requests hold the same documents."""
    results = deployment.values(deployment.topics.name_results)
    expected, seen = [str(number) for number in range(requests)], [result.pop("request") for result in results]
    return _comparison("names: results", expected, seen, seen == expected and results == results[:1] * requests)


def posts_compared(deployment: Deployment, posts: list) -> Row:
    """Delivery is at least once."""
    expected = alarm_ids(deployment)
    seen = [post.body["id"] for post in posts]
    return _comparison("notify: posts", expected, seen, list(dict.fromkeys(seen)) == expected)


def _sequence_of(value: bytes) -> tuple[str, str]:
    message = json.loads(value)
    return (message["data"]["stream"], "") if "data" in message else (message["stream"], message["id"])


def _comparison(name: str, expected: list, seen: list, is_right: bool) -> Row:
    lost, repeated = Counter(expected) - Counter(seen), Counter(seen) - Counter(expected)
    return [name, len(expected), lost.total(), repeated.total(), "yes" if is_right else "NO"]


def kill_repeatedly(deployment: Deployment, total: int, kills: int, rng: random.Random) -> Counter[str]:
    """Two instances run. The one with the partition is killed, at offsets spread over the feed."""
    daemons = [deployment.start(), deployment.start()]
    moments: Counter[str] = Counter()

    def holder() -> Process | None:
        assert all(daemon.process.poll() is None for daemon in daemons), [daemon.log() for daemon in daemons]
        return next((daemon for daemon in daemons if f"Assigned {deployment.topics.texts}" in daemon.log()), None)

    with deployment.watching_lag() as lag:
        for done, kills_left in enumerate(range(kills, 0, -1)):
            victim = wait_until(holder, 300)
            if done and rng.random() < IN_RESTORE:
                time.sleep(rng.uniform(0, 0.2))
            else:
                target = lag() * (1 - rng.uniform(0.2, 1.8) / (kills_left + 4))
                wait_until(lambda: lag() <= target, 300)  # noqa: B023
                time.sleep(rng.uniform(0, 0.03))
            victim.kill()
            log = victim.log()
            assert "DIVERGED" not in log, log
            working = "Restored" in log or "new model" in log
            moments["while idle" if not lag() else "while working" if working else "while taking over"] += 1
            daemons[daemons.index(victim)] = deployment.start()
            print(f"kill {done + 1} of {kills}, at text {total - lag():,}", file=sys.stderr)
    deployment.catch_up(1200)
    wait_until(holder).stop()
    return moments


def kills(cluster: Cluster, texts: list[Text], count: int, seed: int) -> bool:
    with deployed(cluster, SHORT) as deployment:
        deployment.send(texts)
        moments = kill_repeatedly(deployment, len(texts), count, random.Random(seed))
        rows = list(compared(deployment, "daemon", texts))
    print_table(f"{len(texts):,} texts, {count} kills {json.dumps(moments)} ({hardware()})", COMPARISON, rows)
    return all(row[-1] == "yes" for row in rows)


def main() -> None:
    parser = arguments(__doc__, settings=False)
    parser.add_argument("--only", choices=("brokers", "processes", "kills"), help="one part")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--feed", default="reuters-wire", help="a file of streams/")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    texts, passed = read_texts(stream_path(options.data, options.feed)), True
    try:
        with tempfile.TemporaryDirectory(prefix="kafka-") as folder, Cluster(Path(folder)).running() as cluster:
            for part, faults in (("brokers", broker_faults), ("processes", process_faults)):
                if options.only in (None, part):
                    passed &= live(cluster, texts, faults)
            if options.only in (None, "kills"):
                passed &= kills(cluster, texts, options.kills, options.seed)
    except BrokerUnavailableError as error:
        sys.exit(str(error))
    sys.exit(not passed)


if __name__ == "__main__":
    main()
