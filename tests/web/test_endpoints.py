import json
from collections import Counter
from datetime import datetime
from itertools import pairwise

import msgspec
import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.web.support import FED, add_event, ask, fed, restored, served, texts, themed
from tracker.api import Tracker
from tracker.commands import Receipt
from tracker.web.endpoints import MAX_BODY_BYTES

JSON = {"Content-Type": "application/json"}

ARCHIVE_PATHS = "/api/texts", "/api/breakdown", "/api/archive/", "/api/digest"


@pytest.fixture(scope="module")
def server():
    with served(fed()[0]) as server:
        yield server


@pytest.fixture(scope="module")
def update():
    return fed()[1]


@pytest.fixture(scope="module")
def final_topics(update):
    """Each text's topic, as a subscriber would work it out."""
    merges = {event.data.topic: event.data.into for event in update.events if event.kind == "merged"}

    def heir(topic):
        return heir(merges[topic]) if topic in merges else topic

    return {each.id: heir(each.topic) for each in update.assignments}


@pytest.fixture
def themed_server():
    with served(themed()[0], submit=lambda command: Receipt([])) as server:
        yield server


def test_every_answer_fits_the_description(themed_server):
    server = themed_server
    description = ask(server, "/api/openapi.json").json
    validate(description)
    topic, theme = (ask(server, f"/api/{level}").json[level][0]["id"] for level in ("topics", "themes"))
    for path, methods in description["paths"].items():
        [(method, operation)] = methods.items()
        if path.startswith(ARCHIVE_PATHS):
            assert ask(server, path).status == 503
        elif content := operation["responses"]["200"]["content"].get("application/json"):
            filled = path.format(id=theme if "themes" in path else topic)
            bodies = {"/api/weigh": b'{"text": "refund"}', "/api/commands": b'{"command": "mute", "topic": 1}'}
            answer = ask(server, filled, JSON, bodies[path] if method == "post" else None)
            assert answer.status == 200, path
            Draft202012Validator(content["schema"] | {"components": description["components"]}).validate(answer.json)


def test_topics_have_the_texts_that_were_assigned_to_them(server, final_topics):
    sizes = Counter(topic for topic in final_topics.values() if topic is not None)
    topics = ask(server, "/api/topics?limit=1000").json["topics"]
    assert {each["id"]: each["texts"] for each in topics if each["texts"]} == sizes
    assert ask(server, "/api/topics?offset=2&limit=3").json["topics"] == topics[2:5]
    word = topics[3]["keywords"][0].split()[0]
    found = ask(server, f"/api/topics?search={word.upper()}").json
    assert topics[3] in found["topics"]
    assert found["total"] < len(topics)


def test_themes_hold_the_topics_that_the_events_put_in_them(themed_server):
    told = {event.data.topic: event.data.theme for event in themed()[1].events}
    topics = ask(themed_server, "/api/topics?limit=1000").json["topics"]
    assert {each["id"]: each.get("theme") for each in topics} == told
    themes = ask(themed_server, "/api/themes").json["themes"]
    assert {each["id"] for each in themes} == set(told.values()) - {None} != set()
    for theme in themes:
        members = [each for each in topics if each.get("theme") == theme["id"]]
        assert theme["topics"] == [each["id"] for each in members]
        assert theme["texts"] == sum(each["texts"] for each in members)
        detail = ask(themed_server, f"/api/themes/{theme['id']}").json
        assert (detail["theme"], detail["topics"]) == (theme, members)
        assert ask(themed_server, f"/api/topics?theme={theme['id']}").json["topics"] == members
        assert ask(themed_server, f"/api/topics/{members[0]['id']}").json["theme_label"] == theme["label"]
        series = ask(themed_server, f"/api/history?theme={theme['id']}&top=100").json["topics"]
        assert sum(sum(each["counts"]) for each in series) == theme["texts"]
    assert themes[0] in ask(themed_server, f"/api/themes?search={themes[0]['label'][:3].strip()}").json["themes"]
    for path in ["themes/999", "topics?theme=999", "history?theme=999"]:
        assert ask(themed_server, f"/api/{path}").status == 404


def test_history_counts_each_bucket_exactly(server, final_topics):
    counts = ask(server, "/api/history?buckets=17&top=5").json
    edges = [datetime.fromisoformat(time) for time in counts["times"]]
    # The stream's clock waits for a second text before it trusts a leap.
    earlier = [sum(text.timestamp < edge for text in texts()[:FED]) for edge in edges]
    assert counts["positions"] == pytest.approx(earlier, abs=1)
    buckets = [texts()[start:end] for start, end in pairwise(counts["positions"])]
    assert counts["texts"] == list(map(len, buckets))
    assert sum(counts["texts"]) == FED
    assert len(counts["topics"]) == 5
    for series in counts["topics"]:
        assert series["counts"] == [sum(final_topics[text.id] == series["id"] for text in each) for each in buckets]


def test_history_goes_by_position_without_times():
    tracker = Tracker()
    tracker.feed(texts(timed=False)[:1000])
    with served(tracker) as server:
        counts = ask(server, "/api/history?buckets=4&after_position=200").json
        assert (counts["times"], counts["positions"]) == (None, [200, 400, 600, 800, 1000])
        assert ask(server, "/api/history?since=2020-01-01T00:00:00Z").status == 400


@pytest.mark.parametrize("query", ["since=2999-01-01T00:00:00Z", "until=1999-01-01T00:00:00Z", "after_position=99999"])
def test_history_is_empty_beyond_the_streams_ends(server, query):
    counts = ask(server, f"/api/history?buckets=2&{query}").json
    assert (counts["texts"], counts["topics"]) == ([0, 0], [])


@pytest.mark.parametrize(("order", "key", "step"), [("oldest", "after", 1), ("newest", "before", -1)])
def test_pages_of_events_add_up_to_what_was_published(server, update, order, key, step):
    pages = [ask(server, f"/api/events?limit=7&order={order}").json]
    while pages[-1]["more"]:
        pages.append(ask(server, f"/api/events?limit=7&order={order}&{key}={pages[-1]['cursor']}").json)
    assert [event for page in pages for event in page["events"]] == json.loads(msgspec.json.encode(update.events))[
        ::step
    ]


def test_events_can_be_filtered(server, update):
    alarms = [event.id for event in update.events if event.is_alarm and event.kind in ("emerged", "surged")]
    assert alarms
    assert [
        each["id"] for each in ask(server, "/api/events?alarms=true&type=emerged&type=surged").json["events"]
    ] == alarms


def test_a_merge_moves_the_texts_and_links_both_topics():
    tracker, _ = fed()
    with served(tracker) as server:
        first, second = ask(server, "/api/topics").json["topics"][:2]
        add_event(tracker, "merged", second["id"], into=first["id"])
        server.trackers[:] = [restored(tracker)]
        kept, gone = (ask(server, f"/api/topics/{each['id']}").json for each in (first, second))
    assert kept["topic"]["texts"] == first["texts"] + second["texts"]
    assert second["id"] in kept["absorbed"]
    assert (gone["topic"]["state"], gone["topic"]["into"]) == ("merged", first["id"])


def test_weighing_learns_nothing(server):
    topic = ask(server, "/api/topics?state=live").json["topics"][0]
    before = server.trackers[0].digest()
    weighed = ask(server, "/api/weigh", JSON, json.dumps({"text": " ".join(topic["keywords"])})).json
    assert weighed["topic"] == topic["id"]
    assert sum(weighed["weights"].values()) == pytest.approx(1, abs=0.01)
    assert weighed["nearest"][0]["label"] == topic["label"]
    several = ask(server, "/api/weigh", JSON, json.dumps({"text": [" ".join(topic["keywords"]), "unheard"]})).json
    assert [each["topic"] for each in several["weighings"]] == [topic["id"], None]
    assert server.trackers[0].digest() == before


def test_a_stream_is_chosen_by_any_name():
    tracker = Tracker()
    tracker.feed(texts("eu/shop ü")[:5] + texts("us")[:3])
    with served(tracker) as server:
        assert ask(server, "/api/status").json["streams"] == {"eu/shop ü": 5, "us": 3}
        assert ask(server, "/api/history?stream=eu%2Fshop+%C3%BC&buckets=1").json["texts"] == [5]
        for path in ["/api/topics", "/api/events/live", "/api/events/live?after=0"]:
            answer = ask(server, path)
            assert answer.status == 400
            assert "several streams" in answer.json["error"]


@pytest.mark.parametrize(
    ("path", "body", "status", "reason"),
    [
        ("/api/topics?stream=nowhere", None, 404, "no such stream"),
        ("/api/topics/99999", None, 404, "no topic 99999"),
        ("/api/topics/first", None, 400, "id"),
        ("/api/topics?limt=3", None, 400, "limt"),
        ("/api/events?limit=1000000", None, 400, "limit"),
        ("/api/history?since=yesterday", None, 400, "since"),
        ("/api/history?since=2999-01-01T00:00:00Z&until=2998-01-01T00:00:00Z", None, 400, "ends before"),
        ("/api/history?since=0001-01-01T00:00:00%2B10:00", None, 400, "years"),
        ("/api/history?topic=99999", None, 404, "no topic"),
        ("/api/weigh", None, 405, "Not Allowed"),
        ("/api/weigh", b"{", 400, "truncated"),
        ("/api/weigh", b'{"text": 3}', 400, "text"),
        ("/api/weigh", b'{"text": "\xff"}', 400, "UTF-8"),
        pytest.param("/api/weigh", b" " * (MAX_BODY_BYTES + 1), 413, "limit", id="too large"),
    ],
)
def test_a_bad_request_is_told_why(server, path, body, status, reason):
    answer = ask(server, path, JSON, body)
    assert answer.status == status
    assert reason in answer.json["error"]
