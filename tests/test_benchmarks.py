"""The benchmarks need data that is not here, so this only shows that they still start."""

import subprocess
import sys
from pathlib import Path


def benchmark(name, *arguments):
    command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
    result = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_quality_scores_the_generated_tickets(tmp_path):
    (tmp_path / "streams").mkdir()
    assert "| tickets | 0." in benchmark("quality", tmp_path, "--only", "tickets", "--jobs", "1")


def test_speed_lists_its_sections():
    assert "endless" in benchmark("speed", "--help")
