"""The commands that change a replay's folder or a running tracker."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.archive.support import bytes_of
from tests.cli.test_archive_commands import final_topics, listed, tracker
from tests.cli.test_replay import LINES, records, replay
from tracker.errors import UserError

THEIRS = [
    {
        "id": f"ann-{n}",
        "author": "ann",
        "text": f"Zanzibarite quokkas {verb} the xylophonist's marmalade",
        "plan": "Quixote",
    }
    for n, verb in enumerate(["stole", "hid", "ate", "sold", "took", "lost", "found", "spilt"])
]


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder, theirs = tmp_path_factory.mktemp("changed"), [json.dumps(each).encode() + b"\n" for each in THEIRS]
    broken = b'{"author": "ann", "text": "Zanzibarite, cut\n', b'{"author": "anna", "text": "cut\n'
    replay(folder, [*theirs[:2], *LINES[:900], *theirs[2:], *broken, *LINES[900:1000]], "--report", "--keep", "plan")
    return folder


@pytest.fixture
def out(replayed, tmp_path):
    return shutil.copytree(replayed / "out", tmp_path / "out")


def test_a_folder_keeps_names_merges_and_mutes_through_a_resume(out):
    first, second, third = (each["id"] for each in listed("topics", out, "--limit", 3))
    together = len(listed("texts", out, "--topic", first)) + len(listed("texts", out, "--topic", second))
    tracker("topic", "rename", out, first, "Our own name")
    tracker("topic", "merge", out, second, first)
    tracker("topic", "mute", out, third)
    assert "so already" in tracker("topic", "mute", out, third).stdout
    assert len(listed("texts", out, "--topic", first)) == together
    assert "Our own name" in (out / "report.html").read_text()
    with pytest.raises(UserError, match="topic"):
        tracker("topic", "mute", out, 10**6)

    replay(out.parent, LINES[1000:1200], "--resume", name="more.jsonl")
    topics = {each["id"]: each for each in listed("topics", out)}
    assert (topics[first]["label"], topics[third]["muted"], second in topics) == ("Our own name", True, False)
    assert {each["id"]: each["topic"] for each in listed("texts", out)} == final_topics(out.parent)


def test_erasing_asks_first_and_leaves_nothing_in_the_folder(out):
    assert tracker("erase", out, "--author", "ann", input="n\n").exit_code == 1
    assert b"Zanzibarite" in bytes_of(out)
    assert "Erased 8 texts" in tracker("erase", out, "--author", "ann", input="y\n").stdout
    assert "No such text" in tracker("erase", out, "--id", "ann-1", "--yes").stdout
    traces = {
        path.name for path in out.iterdir() for word in (b"anzibar", b"quokka", b"Quixote") if word in path.read_bytes()
    }
    assert not traces
    assert [bool(each["content"]) for each in records(out.parent, "rejected.jsonl")] == [False, True]
    assert replay(out.parent, LINES[1000:1100], "--resume", name="more.jsonl").exit_code == 0
    assert len(listed("texts", out)) == 1100


def test_a_folder_of_format_1_can_be_changed(tmp_path):
    with ZipFile(Path(__file__).with_name("format-1-replays.zip")) as fixture:
        fixture.extractall(tmp_path)
    out = tmp_path / "finished" / "out"
    topic = listed("topics", out)[0]["id"]
    tracker("topic", "rename", out, topic, "Named")
    assert listed("topics", out)[0]["label"] == "Named"
    example = records(out.parent, "events.jsonl")[0]["data"]["examples"][0]
    tracker("erase", out, "--id", example["id"], "--yes")
    assert json.dumps(example["text"]) not in (out / "events.jsonl").read_text()
