import re
import shutil
import subprocess
from collections import Counter

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.web.support import FED, ask, fed, served, themed
from tracker.api import Tracker
from tracker.records import EVENT_KINDS, Text
from tracker.web import gauges


@pytest.fixture(scope="module")
def scraped():
    tracker, update = fed()
    with served(tracker) as server:
        server.metrics.published(update)
        server.metrics.committed(FED + 2, 2, [-1, 0.2, 0.25, 4000])
        server.health.lag = 17
        return ask(server, "/metrics").body.decode(), tracker, update


def samples(exposition):
    families = text_string_to_metric_families(exposition)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_promtool_accepts_them(scraped):
    if not shutil.which("promtool"):
        pytest.skip("needs promtool: apt-get install prometheus")
    checked = subprocess.run(["promtool", "check", "metrics"], input=scraped[0], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr


def test_they_count_what_was_published(scraped):
    exposition, tracker, update = scraped
    found = samples(exposition)
    for status, count in Counter(each.status for each in update.assignments).items():
        assert found["tracker_texts_total", status] == count
    assert sum(value for key, value in found.items() if key[0] == "tracker_events_total") == len(update.events)
    assert found["tracker_dead_letters_total",] == 2
    assert found["tracker_consumer_lag",] == 17
    assert [found["tracker_latency_seconds_bucket", bound] for bound in ["0.005", "0.25", "3600.0", "+Inf"]] == [
        1,
        3,
        3,
        4,
    ]
    assert found["tracker_live_topics", "default"] == tracker.streams["default"].status().live_topics
    shares = [value for key, value in found.items() if key[0] == "tracker_topic_share"]
    assert 0 < len(shares) <= gauges.MAX_TOPICS
    assert 0.2 < sum(shares) <= 1


def test_a_themes_share_is_that_of_its_topics(monkeypatch):
    monkeypatch.setattr(gauges, "MAX_TOPICS", 1000)
    tracker, _ = themed()
    with served(tracker) as server:
        found = samples(ask(server, "/metrics").body.decode())
    live = [theme for theme in tracker.themes() if theme.state == "live"]
    assert found["tracker_live_themes", "default"] == len(live) > 0
    for theme in live:
        share = sum(found.get(("tracker_topic_share", "default", str(topic)), 0) for topic in theme.topics)
        assert found.get(("tracker_theme_share", "default", str(theme.id)), 0) == pytest.approx(share)


def test_they_hold_no_word_of_the_texts(scraped):
    exposition, _, update = scraped
    keywords = {word.lower() for event in update.events for word in event.data.keywords if word.isalpha()}
    values = set(re.findall(r'="([^"]*)"', exposition.lower()))
    own = {"default", "none", "low", "medium", "high", "active", "starting", "finished", "empty", "matched", "changed"}
    assert keywords
    assert not keywords & (values - own - {*EVENT_KINDS})


def test_many_streams_give_no_more_series_than_a_few():
    def scrape(streams):
        tracker = Tracker()
        tracker.feed([Text("printer jam", stream=f'shop "{number}"\n') for number in range(streams)])
        with served(tracker) as server:
            return samples(ask(server, "/metrics").body.decode())

    few, many = scrape(gauges.MAX_STREAMS + 1), scrape(200)
    assert len(many) == len(few)
    assert many["tracker_streams",] == 200
    assert sum(value for key, value in many.items() if key[0] == "tracker_starting_texts_needed") == 200 * 599


def test_a_loop_that_hangs_with_the_lock_leaves_probes_and_metrics_working(monkeypatch):
    monkeypatch.setattr(gauges, "_LOCK_SECONDS", 0.01)
    tracker, _ = fed()
    with served(tracker) as server, tracker.lock:
        assert {ask(server, path).status for path in ["/metrics", "/livez", "/api/status", "/api/events"]} == {200}
