"""The programs that check deploy/."""

import shutil
import subprocess
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parents[2] / "deploy"


def need(program, package):
    return shutil.which(program) or pytest.skip(f"This check needs {program}: apt install {package}")


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr
