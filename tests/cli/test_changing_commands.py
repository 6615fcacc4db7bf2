"""The commands that change a replay's folder or a running tracker."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from msgspec.json import encode

from tests.archive.support import bytes_of
from tests.broker import free_ports, wait_until
from tests.cli.test_archive_commands import final_topics, listed, tracker
from tests.cli.test_replay import LINES, records, replay, start
from tests.webhook import local_webhook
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


def test_an_example_that_only_the_events_file_still_has_is_erased(tmp_path):
    replay(tmp_path, LINES[:700], "--no-archive")
    path = tmp_path / "out" / "events.jsonl"
    example = records(tmp_path, path.name)[0]["data"]["examples"][0]
    # As if the model had forgotten that text: the file keeps its size.
    forgotten = example | {"id": "x" * len(example["id"]), "text": "z" * len(example["text"].encode())}
    path.write_bytes(path.read_bytes().replace(encode(example), encode(forgotten), 1))
    assert "Erased 1 text" in tracker("erase", path.parent, "--id", forgotten["id"], "--yes").stdout
    assert forgotten["text"] not in path.read_text()


def test_a_served_pipe_takes_commands_and_posts_alarms(tmp_path):
    (port,) = free_ports(1)
    url, theirs = f"http://127.0.0.1:{port}", [json.dumps(each).encode() + b"\n" for each in THEIRS]

    def send(lines, total):
        process.stdin.writelines(lines)
        process.stdin.flush()
        wait_until(lambda: assignments.exists() and f'"id":"{total}"' in assignments.read_text())

    assignments = tmp_path / "out" / "assignments.jsonl"
    options = "--serve", f"--set=http.port={port}", "--set=notify.format=cloudevents", "--set=notify.types=merged"
    with local_webhook() as hook, start(tmp_path, *options, "--webhook", hook.url) as process:
        try:
            send(LINES[:700], 700)
            tracker("watches", "add", url, "quokkas", "--every-hit")
            tracker("topic", "rename", url, 1, "Our own name")
            send([*theirs[:2], *LINES[700:800]], 802)
            wait_until(lambda: [post.body["data"].get("watch") for post in hook.posts].count("quokkas") == 2)
            assert "Erased 2 texts" in tracker("erase", url, "--author", "ann", "--yes").stdout
        finally:
            process.kill()
    assert b"anzibar" not in bytes_of(tmp_path / "out")
    replay(tmp_path, LINES[800:900], "--resume")
    assert len(listed("texts", tmp_path / "out")) == 900
    assert "Our own name" in [each["label"] for each in listed("topics", tmp_path / "out")]


def test_a_replay_posts_only_when_asked_to(tmp_path):
    settings = "--set=watches.all=the", "--set=watches.all.every_hit=true", "--set=notify.format=cloudevents"
    with local_webhook() as hook:
        options = *settings, f"--set=notify.webhook={hook.url}", "--overwrite"
        assert "only with --notify" in replay(tmp_path, LINES[:20], *options).stderr
        assert not hook.posts
        result = replay(tmp_path, LINES[:20], *options, "--notify")
    alarms = [each for each in records(tmp_path, "events.jsonl") if each["type"] == "tracker.watch.hit"]
    assert alarms and [post.body for post in hook.posts] == alarms
    assert f"Posted {len(alarms)} message" in result.stderr
    with pytest.raises(UserError, match="No webhook"):
        replay(tmp_path, LINES[:20], "--notify", "--overwrite")
