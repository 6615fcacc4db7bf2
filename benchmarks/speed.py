"""Speed, beside the peers, one thread each. `make bench` runs it; name sections to run only those."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import replay_speed, scale_speed
from benchmarks.common import arguments, hardware
from benchmarks.timing import Bench, run

OWN_SECTIONS = [
    *(replay_speed.replay, replay_speed.peers, replay_speed.start, replay_speed.formats, replay_speed.api),
    *(replay_speed.evaluate, scale_speed.windows, scale_speed.streams, scale_speed.restore, scale_speed.endless),
]
OTHER_SECTIONS = {
    "kafka": "The daemon, `send` and the analyze-workers on a real broker.",
    "web": "The report, the dashboard and the API.",
    "names": "Name disambiguation.",
}


def run_module(name: str, bench: Bench) -> None:
    print(flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}_speed", bench.data]).returncode:
        sys.exit(f"The section {name} failed.")


def main() -> None:
    sections = {each.__name__: each for each in OWN_SECTIONS} | {
        name: partial(run_module, name) for name in OTHER_SECTIONS
    }
    summaries = {each.__name__: each.__doc__ for each in OWN_SECTIONS} | OTHER_SECTIONS
    parser = arguments("\n".join([f"{__doc__}\n", *(f"  {name:10}{summary}" for name, summary in summaries.items())]))
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="by default all")
    parser.add_argument("--quick", action="store_true", help="small inputs and single runs: a check, not a measurement")
    options = parser.parse_intermixed_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no section {', '.join(sorted(unknown))}; there are {', '.join(sections)}")

    print(hardware(), flush=True)
    with tempfile.TemporaryDirectory(prefix="tracker-bench-") as folder:
        bench = Bench(options.data, Path(folder), options.set, options.quick)
        run(bench.replay(bench.sample(replay_speed.HEADLINES, 1000), report=True))  # fills Numba's cache
        for name in options.sections or sections:
            sections[name](bench)


if __name__ == "__main__":
    main()
