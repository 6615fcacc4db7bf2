"""The `tracker` command, with a line in the daemon's log for each pause of its loop for a snapshot."""

import re
import sys
import time

_PAUSE = "Paused for a snapshot, ms:"


def pauses_in(log: str) -> list[float]:
    return list(map(float, re.findall(rf"{_PAUSE} ([\d.]+)", log)))


def main() -> None:
    from tracker.cli import main as cli
    from tracker.kafka.membership import Share
    from tracker.service.daemon.kafka_source import KafkaSource

    keep_up = KafkaSource._keep_up

    def timed(source: KafkaSource, share: Share, stopping: bool = False) -> bool:
        """With its transaction. A model's first snapshot is empty, but its transaction wakes the broker."""
        has_streams, started = any(each.streams for each in source.trackers()), time.perf_counter()
        is_kept = keep_up(source, share, stopping)
        if (milliseconds := 1000 * (time.perf_counter() - started)) > 1 and has_streams:
            print(f"{_PAUSE} {milliseconds:.1f}", file=sys.stderr)
        return is_kept

    KafkaSource._keep_up = timed
    cli.main()


if __name__ == "__main__":
    main()
