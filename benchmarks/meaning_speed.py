"""`tracker replay` with a sentence model beside sentence-transformers with BERTopic, on one core.

The peers bring PyTorch, so they get an environment of their own:

    python -m venv /tmp/peers && /tmp/peers/bin/pip install bertopic sentence-transformers
    python -m benchmarks.meaning_speed DATA /tmp/peers/bin/python
"""

import os
import tempfile
from pathlib import Path

from benchmarks.common import arguments, checked, hardware, print_table
from benchmarks.timing import START_UP_TEXTS, Bench, Command, run

SETS = {"banking": None, "aggregator": 20_000}


def main() -> None:
    parser = arguments(__doc__, settings=False)
    parser.add_argument("python", help="the interpreter that has the peers")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    given = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given.data, Path(folder), [f"text.sentence_model={given.model}"], quick=True)

        def peer(file: Path, wanted: str = "topics") -> Command:
            return [given.python, "-m", "benchmarks.bertopic_peer", given.model, file, Path(folder, "peer"), wanted]

        programs = {
            "tracker, with its report": lambda file: bench.replay(file, report=True),
            "sentence-transformers with BERTopic": peer,
            "sentence-transformers alone": lambda file: peer(file, "vectors"),
        }
        for command in list(programs.values())[:2]:
            run(command(bench.sample("banking", START_UP_TEXTS)))  # each may have to compile and download
        for name in given.sets:
            file = bench.sample(name, SETS[name])
            texts, ours = file.read_bytes().count(b"\n"), 0.0
            for title, command in programs.items():
                seconds = run(command(file)).cpu
                lead = checked(f"{seconds / ours:.1f}×", seconds >= 2 * ours or command is not peer) if ours else None
                rows.append([name, texts, title, f"{seconds:.1f}", lead])
                ours = ours or seconds
    header = ["set", "texts", "program", "whole run, s", "our lead"]
    print_table(f"From file to written assignments, in CPU time (goal: 2× BERTopic). {hardware()}", header, rows)


if __name__ == "__main__":
    main()
