"""Kill the daemon again and again over a long feed, and compare what a subscriber sees with what `replay` writes."""

import json
import random
import sys
import time
from collections import Counter

from benchmarks.common import arguments, hardware, print_table, stream_path
from benchmarks.kafka_speed import deployed, read_texts
from tests.broker import temporary_broker, wait_until
from tests.deployment import Deployment, Process

# Short transactions and frequent snapshots, so that kills land in each of them.
SETTINGS = {"kafka.session_timeout": "2s", "kafka.batch_size": 200, "kafka.snapshot_interval": "300ms"}
IN_RESTORE = 0.25  # of the kills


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


def main() -> None:
    parser = arguments(__doc__, settings=False)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--feed", default="reuters-wire", help="a file of streams/")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    path = stream_path(options.data, options.feed)
    total = len(read_texts(path))
    with temporary_broker() as broker, deployed(broker, SETTINGS) as deployment:
        assert deployment.run("replay", path, "--out", deployment.folder / "out", "--no-report").returncode == 0
        assert deployment.run("send", path).returncode == 0
        moments = kill_repeatedly(deployment, total, options.kills, random.Random(options.seed))
        rows = []
        for kind in ("assignments", "events"):
            expected = (deployment.folder / "out" / f"{kind}.jsonl").read_bytes().splitlines()
            seen = [record.value for record in broker.read(getattr(deployment.topics, kind))]
            lost, repeated = Counter(expected) - Counter(seen), Counter(seen) - Counter(expected)
            rows.append([kind, len(expected), lost.total(), repeated.total(), "yes" if seen == expected else "NO"])
    title = f"{total:,} texts, {options.kills} kills {json.dumps(moments)} ({hardware()})"
    print_table(title, ["output", "replay wrote", "lost", "repeated or other", "same bytes in the same order"], rows)
    sys.exit(any(row[-1] != "yes" for row in rows))


if __name__ == "__main__":
    main()
