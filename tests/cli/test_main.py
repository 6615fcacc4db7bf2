import subprocess
import sys

import pytest


@pytest.mark.parametrize("command", ["", "watch", "state import"])
def test_help_shows_no_value_for_a_flag(command):
    line = [sys.executable, "-m", "tracker", *command.split(), "--help"]
    shown = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    assert "Show this message" in shown and "bool" not in shown
