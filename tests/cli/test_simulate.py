import gzip
import json

import pytest
from typer.testing import CliRunner

from tracker.cli.main import build_app
from tracker.errors import UserError


def simulate(*arguments):
    return CliRunner().invoke(build_app(), ["simulate", "--days=2", *map(str, arguments)], catch_exceptions=False)


def test_records_carry_their_truth():
    records = list(map(json.loads, simulate("--words=20", "--texts-per-day=7").stdout.splitlines()))
    assert len(records) == 14
    assert records[0].keys() == {"id", "timestamp", "text", "label", "label_keywords"}


def test_a_file_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "tickets.jsonl.gz"
    simulate("tickets", "--out", path)
    with pytest.raises(UserError, match="--overwrite"):
        simulate("tickets", "--seed=1", "--out", path)
    assert gzip.decompress(path.read_bytes()) == simulate("tickets").stdout_bytes
    simulate("tickets", "--seed=1", "--out", path, "--overwrite")
    assert gzip.decompress(path.read_bytes()) == simulate("tickets", "--seed=1").stdout_bytes


@pytest.mark.parametrize("arguments", [["tickets", "--words=5"], ["--mixing=nan"], ["--topics=0"], ["news"]])
def test_bad_options_are_refused(arguments):
    assert simulate(*arguments).exit_code == 2
