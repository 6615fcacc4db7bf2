"""The commands that work from a replay's folder or a running tracker, and the folder's archive through a resume."""

import csv
import io
import json
import shutil
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

import pytest
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

from tests.cli.test_replay import LINES, records, replay
from tests.web.support import ask
from tracker import Lookup
from tracker.archive.markdown import digest_markdown
from tracker.archive.messages import Digest, TopicTrend
from tracker.archive.store import Archive
from tracker.cli.main import build_app
from tracker.config import load_config
from tracker.errors import UserError
from tracker.files import reader
from tracker.service.folder import Folder
from tracker.web.health import Health
from tracker.web.metrics import Metrics
from tracker.web.site import serve

ODD = ['=HYPERLINK("x"), a\r\nb', " @SUM(A1)", "-1+1", "\x1b[2J\x9b31m 東京 \u2028 password: hunter2"]
KEPT = [json.dumps(json.loads(line) | {"os": n % 3, "topic": "=own"}).encode() + b"\n" for n, line in enumerate(LINES)]
KEPT += [
    json.dumps({"id": f"odd-{n}", "text": text, "timestamp": "2031-01-01"}).encode() + b"\n"
    for n, text in enumerate(ODD)
]
KEEP = "--keep", "os,topic"
APP = build_app()


def tracker(*arguments, **options):
    return CliRunner().invoke(APP, list(map(str, arguments)), catch_exceptions=False, **options)


def listed(*arguments):
    return [json.loads(line) for line in tracker(*arguments).stdout.splitlines()]


def final_topics(folder):
    """As a user would work them out from the result files."""
    into = {
        each["data"]["topic"]: each["data"].get("into")
        for each in records(folder, "events.jsonl")
        if each["data"].get("into")
    }
    last = {each["id"]: each["topic"] for each in records(folder)}
    while last.keys() and into.keys() & set(last.values()):
        last = {id: into.get(topic, topic) for id, topic in last.items()}
    return last


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archived")
    assert replay(folder, KEPT, *KEEP, "--report").exit_code == 0
    return folder / "out"


@pytest.fixture(scope="module")
def url(out):
    config = load_config(None, {"http.port": 0}, {})
    with (
        Archive(out / "archive.sqlite") as archive,
        serve(config.http, Metrics(Health()), list, lambda: archive) as server,
    ):
        yield server.url


def test_each_text_is_listed_once_with_its_final_topic(out):
    texts = listed("texts", out)
    assert {each["id"]: each["topic"] for each in texts} == final_topics(out.parent)
    assert [each["text"] for each in texts[:5]] == [json.loads(line)["text"] for line in LINES[:5]]
    assert (len(texts), texts[1]["os"], texts[1]["fields.topic"]) == (len(KEPT), "1", "=own")
    for topic in listed("topics", out, "--limit", 3):
        own = [each for each in texts if each["topic"] == topic["id"]]
        assert listed("texts", out, "--topic", topic["id"]) == own
        assert (topic["texts"], topic["last_time"]) == (len(own), own[-1]["timestamp"])
    assert listed("texts", out, "--where", "os=1", "--newest", "--limit", 1) == [texts[1999]]


def test_a_url_answers_as_the_folder_does(out, url):
    day = json.loads(LINES[900])["timestamp"][:10]
    for command, *options in [
        ("texts",),
        ("texts", "--search", "hub OR camera", "--where", "os=1", "--where", "os=2", "--since", day, "--format", "csv"),
        ("texts", "--topic", "none", "--newest", "--limit", 5, "--format", "table"),
        ("topics", "--until", day, "--sort", "id", "--format", "csv"),
        ("breakdown", "os", "--search", "firmware", "--format", "table"),
        ("events", "--alarms", "--since", day),
        ("digest", "--since", day, "--format", "json"),
    ]:
        local = tracker(command, out, *options).stdout
        assert len(local) > 100
        assert tracker(command, f"{url}/#topic=1", *options).stdout == local
    with urlopen(f"{url}/api/texts/export?format=csv") as export:
        assert export.read().decode() == "\ufeff" + tracker("texts", out, "--format", "csv").stdout_bytes.decode()
    with urlopen(f"{url}/api/digest.md?since={day}") as digest:
        assert f"](<{url}/#stream=default&topic=" in digest.read().decode()
    with Lookup(url) as remote, Lookup(out) as local:
        assert list(remote.texts(where={"os": 1}, limit=5)) == list(local.texts(where="os=1"))
    for source in (out, url):
        for options, reason in [(("--topic", 10**6), "no topic"), (("--where", "size=1"), "It has: os, topic")]:
            with pytest.raises(UserError, match=reason):
                tracker("texts", source, *options)


def test_the_answers_fit_the_description(url):
    def get(path):
        with urlopen(url + path) as answer:
            return json.load(answer)

    description = get("/api/openapi.json")
    for path in ("/api/texts", "/api/breakdown", "/api/archive/topics", "/api/archive/events", "/api/digest"):
        schema = description["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": description["components"]}).validate(get(f"{path}?since=1d"))


def test_refusals_over_http():
    config = load_config(None, {"http.port": 0}, {})
    with serve(config.http, Metrics(Health()), list) as server:
        assert [ask(server, f"/api/{path}").status for path in ("texts", "texts/export", "digest.md")] == [503] * 3
        assert [ask(server, f"/api/texts?{query}").status for query in ("topic=x", "limit=0", "size=1")] == [400] * 3
    with pytest.raises(UserError, match="Can't reach"):
        tracker("texts", server.url)


def test_users_text_stays_text(out, tmp_path):
    tracker("texts", out, "--since", "2031-01-01", "--out", tmp_path / "odd.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "odd.csv").read_bytes().decode("utf-8-sig"), newline="")))
    assert [row["text"] for row in rows] == [f"'{text}" for text in ODD[:3]] + [ODD[3].replace("hunter2", "***")]
    for shape in ("jsonl", "table"):
        shown = tracker("texts", out, "--search", "東京", "--format", shape).stdout
        assert "東京" in shown
        assert not set(shown) & set("\x1b\x9b\u2028")
    hostile = "![x](http://a.example) <b>\n# @all"
    topic = TopicTrend(1, hostile, [], hostile, "live", False, None, None, 1, 0, "new", None, None, 0)
    written = digest_markdown(Digest("default", None, None, 1, 0, [topic], [], [], []))
    assert written.count(r"!\[x\](http\://a.example) \<b\> # \@all") == 2


def test_a_resume_after_a_crash_gives_the_archive_of_an_unbroken_run(out, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_RECORDS", 150)
    replay(tmp_path, KEPT[:900], *KEEP, name="first.jsonl")
    with monkeypatch.context() as crashing:
        crashing.setattr(Folder, "save_checkpoint", lambda _: None)
        replay(tmp_path, KEPT[1500:], *KEEP, "--resume", name="lost.jsonl")
    replay(tmp_path, KEPT[900:], *KEEP, "--resume")
    for command in ("texts", "events"):
        assert listed(command, tmp_path / "out") == listed(command, out)
    counts = [[(each["id"], each["texts"]) for each in listed("topics", folder)] for folder in (out, tmp_path / "out")]
    assert counts[0] == counts[1]


def test_without_an_archive_a_folder_still_has_topics_and_a_digest(out, tmp_path):
    shutil.copytree(out, tmp_path / "out")
    replay(tmp_path, KEPT, "--no-archive", "--overwrite")
    assert not list(tmp_path.glob("out/archive*"))
    with pytest.raises(UserError, match="--no-archive"):
        tracker("texts", tmp_path / "out")
    since = json.loads(LINES[900])["timestamp"]
    counts = [
        [(each["id"], each["texts"], each["trend"]) for each in listed("topics", folder, "--since", since)]
        for folder in (out, tmp_path / "out")
    ]
    assert counts[0] == counts[1]


def test_a_folder_of_format_1_opens_and_gains_an_archive(tmp_path):
    with ZipFile(Path(__file__).with_name("format-1-replays.zip")) as fixture:
        fixture.extractall(tmp_path)
    folder = tmp_path / "finished"
    topics = listed("topics", folder / "out")
    assert sum(each["texts"] for each in topics) == sum(topic is not None for topic in final_topics(folder).values())
    assert "## New" in tracker("digest", folder / "out").stdout

    result = replay(folder, (folder / "texts.jsonl").read_bytes().splitlines(keepends=True), "--resume")
    assert "the archive begins with this one's" in result.stderr
    texts = {each["id"]: each["topic"] for each in listed("texts", folder / "out")}
    assert texts == {id: topic for id, topic in final_topics(folder).items() if int(id) > 120}
    assert listed("events", folder / "out") != []
