"""Speed, beside the peers. `make bench` runs the sections that have the main goals; name others, or `all`."""

import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks import replay_speed, scale_speed
from benchmarks.common import arguments, hardware, print_table
from benchmarks.formats_speed import formats
from benchmarks.kafka_speed import kafka
from benchmarks.timing import GOAL_HEADER, Bench, run
from benchmarks.web_speed import web
from tracker.service.lifetime import tune_interpreter

MAIN = [replay_speed.replay, replay_speed.start, kafka, web]
FURTHER = [
    *(replay_speed.peers, formats, replay_speed.api, replay_speed.evaluate),
    *(scale_speed.windows, scale_speed.streams, scale_speed.restore, scale_speed.endless),
]


def main() -> None:
    sections = {each.__name__: each for each in MAIN + FURTHER}
    summaries = [f"{'*' if each in MAIN else ' '} {name:10}{each.__doc__}" for name, each in sections.items()]
    parser = arguments("\n".join([f"{__doc__}\n", *summaries]))
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="by default those with a star")
    parser.add_argument("--quick", action="store_true", help="small inputs and single runs: a check, not a measurement")
    options = parser.parse_intermixed_args()
    names = list(sections) if options.sections == ["all"] else options.sections or [each.__name__ for each in MAIN]
    if unknown := set(names) - set(sections):
        parser.error(f"no section {', '.join(sorted(unknown))}; there are {', '.join(sections)}")

    print(hardware(), flush=True)
    tune_interpreter()
    failed = []
    with tempfile.TemporaryDirectory(prefix="tracker-bench-") as folder:
        bench = Bench(options.data, Path(folder), options.set, options.quick)
        run([sys.executable, "-c", "from tracker.api import warm_up; warm_up()"])
        for name in names:
            started = time.monotonic()
            try:
                sections[name](bench)
            except (Exception, SystemExit):  # the other sections still have their worth
                traceback.print_exc()
                failed.append(name)
            print(f"\nThe section {name} took {time.monotonic() - started:.0f} s.", flush=True)
    print_table("Goals, with the misses in bold", GOAL_HEADER, bench.goals)
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
