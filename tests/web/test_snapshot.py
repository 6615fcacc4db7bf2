from tests.web.story import OUTAGE, YUKOS, story
from tests.web.support import add_event, ask, fed, served
from tracker.config import load_config
from tracker.records import Lifetime
from tracker.web.page import write_report
from tracker.web.snapshot import Snapshot


def test_stricter_example_settings_reach_the_old_events_too(tmp_path):
    tracker, update = fed()
    quoted = next(event for event in update.events if event.is_alarm).data.examples[0].text.encode()

    def shown(server):
        write_report(tracker, tmp_path / "report.html")
        pages = [ask(server, path).body for path in ["/api/overview", "/api/events?limit=1000"]]
        return [quoted in page for page in [*pages, (tmp_path / "report.html").read_bytes()]]

    with served(tracker) as server:
        assert shown(server) == [True] * 3
        tracker.reconfigure(load_config(None, {"text.examples": "ids"}, {}))
        assert shown(server) == [False] * 3


def test_a_change_of_theme_leaves_a_topics_end_as_it_was():
    tracker, _ = fed()
    add_event(tracker, "retired", 900, lifetime=Lifetime(12, 790, 800))
    add_event(tracker, "merged", 901, into=900)
    for topic in (900, 901):
        add_event(tracker, "grouped", topic)
    topics = Snapshot(tracker, tracker.streams["default"]).topics
    assert (topics[900].state, topics[900].first_position) == ("retired", 790)
    assert (topics[901].state, topics[901].into) == ("merged", 900)


def test_a_search_takes_earlier_words_by_stem_and_a_merged_topic_is_dated_by_its_texts():
    with served(story().tracker()) as server:
        for search in ["ADDON", "add-ons", "battery", "disabling+extension"]:
            assert [topic["id"] for topic in ask(server, f"/api/topics?search={search}").json["topics"]] == [OUTAGE]
        assert ask(server, "/api/topics?search=battery+printer").json["total"] == 0
        merged = ask(server, f"/api/topics/{YUKOS}").json["topic"]
    assert (merged["first_time"], merged["last_time"]) == ("2025-05-31T06:00:00Z", "2025-06-03T22:00:00Z")
