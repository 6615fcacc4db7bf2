import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from tracker.api import Tracker
from tracker.compiled import kernel, source_stamp
from tracker.compiled.prefetching import prefetch

SAMPLE = Path(__file__).with_name("compiled_sample.py")
ODD_TEXTS = [
    "日本語のテキスト and the US, the WHO and C++ <b>too</b>",
    "Hallitus päätti uudesta laista, ja se on hyvä. " * 80,
    "Mail a@example.com or +1 415 555 0101, password: hunter22 https://example.com/a #Tag",
]
WITHOUT_JIT = f"""
import sys
from itertools import islice
from tracker import Tracker
from tracker.evaluation.tickets import tickets

tracker = Tracker({{"model.starting_set": 40, "model.window": 40, "model.min_span": "1s", "text.ignore": ["hub"]}})
texts = [each.text for each in islice(tickets(1), 130)]
tracker.feed({ODD_TEXTS!r} + texts[:100])
tracker.save(sys.argv[1])
tracker = Tracker.load(sys.argv[1])
assert tracker.feed(texts[100:]).assignments and tracker.themes() is not None
assert tracker.weigh(" ".join(tracker.topics()[0].keywords)).topic
assert len(Tracker.load(sys.argv[2]).topics()) == 3
"""


def python(*arguments, **environment):
    """Its output, if it says nothing else."""
    inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    ran = subprocess.run([sys.executable, *arguments], env=inherited | environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


@kernel
def _sum_with_fetches(values):
    total = 0
    for i in range(len(values)):
        prefetch(values, i + 10**12)
        prefetch(values, -1)
        total += values[i]
    return total


def test_a_fetch_outside_the_array_is_harmless():
    assert _sum_with_fetches(np.arange(5)) == 10


def test_other_numba_code_still_counts_from_the_end():
    _sum_with_fetches(np.arange(5, dtype=np.int16))
    assert numba.njit(lambda values, index: values[index])(np.arange(5), -1) == 4


def test_the_engine_runs_as_plain_python_and_finds_the_same_words(tmp_path):
    released = SAMPLE.with_name("storage") / "format-1.checkpoint"
    python("-c", WITHOUT_JIT, tmp_path / "model", released, NUMBA_DISABLE_JIT="1")
    compiled = Tracker()
    compiled.feed(ODD_TEXTS)
    ours, theirs = (each.streams["default"].columns() for each in (compiled, Tracker.load(tmp_path / "model")))
    for name in ("words.key", "spellings.form"):
        assert len(ours[name]) > 10 and ours[name].tolist() == theirs[name][: len(ours[name])].tolist()


@pytest.mark.parametrize(
    ("changed", "is_seen"),
    [("topics/loop.py", True), ("topics/rules/matching.py", True), ("text/hashing.py", True), ("text/html.py", False)],
)
def test_the_stamp_of_the_cache_sees_what_a_kernel_imports(tmp_path, changed, is_seen):
    files = {
        "topics/loop.py": "from tracker.topics.rules import (\n    LIMIT,\n    matching,\n)",
        "topics/rules/matching.py": "from tracker.text.hashing import SEED",
        "text/hashing.py": "",
        "text/html.py": "",
    }
    for root in ("before", "after"):
        for path, code in files.items():
            (tmp_path / root / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / root / path).write_text(code + "\nLIMIT = 2" * (root == "after" and path == changed))
    before, after = (source_stamp(root, root / "topics/loop.py") for root in (tmp_path / "before", tmp_path / "after"))
    assert (before != after) == is_seen


def test_stock_numba_gives_the_same_bytes_and_so_does_a_machine_with_no_place_for_a_cache(tmp_path):
    sample = shutil.copy(SAMPLE, tmp_path)
    stock = python(sample, STOCK_NUMBA="1", NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    assert int(stock.split()[0]) > 4000 and list(tmp_path.glob("cache/*/*.nbc"))
    # Not even root can make a folder where a file is.
    (blocked := tmp_path / "__pycache__").touch()
    assert python(sample, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == stock
