import math
import time

import pytest

from tests.broker import wait_until
from tests.web.support import FED, add_event, fed, texts
from tracker.errors import UnknownError
from tracker.web import streams as streams_module
from tracker.web.health import Health
from tracker.web.streams import Streams


def test_requests_that_waited_share_a_snapshot_and_later_ones_get_a_new_one(monkeypatch):
    monkeypatch.setattr(streams_module, "_CHEAP_SECONDS", math.inf)
    tracker, _ = fed()
    streams, asked_at = Streams(lambda: [tracker], Health()), time.monotonic()
    first = streams.snapshot(None, asked_at)
    tracker.feed(texts()[FED : FED + 10])
    assert streams.snapshot(None, asked_at) is first
    assert streams.snapshot(None, time.monotonic()).status.position == FED + 10


def test_a_costly_snapshot_serves_while_the_next_is_taken_but_not_after_a_command(monkeypatch):
    monkeypatch.setattr(streams_module, "_CHEAP_SECONDS", 0)
    tracker, _ = fed()
    streams = Streams(lambda: [tracker], Health())
    first = streams.snapshot(None, time.monotonic())
    assert first.overview
    tracker.feed(texts()[FED : FED + 10])
    due = streams._kept["default"].good_until + 0.1
    with tracker.lock:
        assert streams.snapshot(None, due) is first
    wait_until(lambda: streams.snapshot(None, due) is not first)
    assert streams.snapshot(None, due).has_overview
    tracker.rename(topic := tracker.topics()[0].id, "Renamed")
    assert streams.snapshot(None, due).topics[topic].label == "Renamed"


def test_a_kept_snapshot_hides_no_topic_that_has_emerged_since():
    tracker, _ = fed()
    streams, asked_at = Streams(lambda: [tracker], Health()), time.monotonic()
    with pytest.raises(UnknownError, match="no topic 900"):
        streams.snapshot(None, asked_at, [900])
    add_event(tracker, "emerged", 900)
    assert 900 in streams.snapshot(None, asked_at, [900]).topics


def test_a_stream_that_is_dropped_during_a_request_is_unknown(monkeypatch):
    tracker, _ = fed()
    streams = Streams(lambda: [tracker], Health())
    found = streams.find(None)
    streams.snapshot(None, time.monotonic())
    assert not streams._taking
    tracker.drop_stream("default")
    monkeypatch.setattr(streams, "find", lambda name: found)
    for ask in (lambda: streams.events(None), lambda: streams.snapshot(None, time.monotonic())):
        with pytest.raises(UnknownError, match="no such stream"):
            ask()


def test_each_stream_is_idle_from_its_own_last_text(monkeypatch):
    health = Health()
    for now, positions in [(100, {"eu": 5, "us": 5, "gone": 1}), (130, {"eu": 5, "us": 9})]:
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        health.settle(positions, {})
    assert health.idle_seconds() == {"eu": 30, "us": 0}
