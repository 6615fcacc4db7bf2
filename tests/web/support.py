"""A tracker that has read the ticket feed, and a server for it."""

import json
from contextlib import contextmanager
from functools import cache
from http.client import HTTPConnection
from typing import NamedTuple

import msgspec
import numpy as np

from tracker.api import Tracker
from tracker.config import Config, load_config
from tracker.evaluation.tickets import tickets
from tracker.records import EVENT_PREFIX, Event, EventData
from tracker.storage.checkpoint import Checkpoint
from tracker.topics.reporting.history import Placements
from tracker.topics.rules.tuning import shipped
from tracker.web.health import Health
from tracker.web.metrics import Metrics
from tracker.web.site import serve

FED = 4000
TOKEN = "a-token-for-tests"


@cache
def texts(stream="default", timed=True):
    replace = msgspec.structs.replace
    return [replace(each.text, stream=stream, timestamp=each.text.timestamp if timed else None) for each in tickets(0)]


@cache
def _first_run():
    tracker = Tracker()
    return tracker, tracker.feed(texts()[:FED])


def fed():
    """A tracker of one's own, and what it has published."""
    tracker, update = _first_run()
    return restored(tracker), update


@cache
def themed():
    """A tracker that groups topics at any excuse, and what it has published. Don't change it."""
    tracker = Tracker(fitted=shipped()._replace(tuning=shipped().tuning._replace(theme=0.01, leave_theme=0)))
    return tracker, tracker.feed(texts()[:FED])


def restored(tracker):
    return Tracker.from_checkpoint(Checkpoint.from_bytes(tracker.checkpoint().to_bytes()), Config())


def add_event(tracker, kind, topic, stream="default", label="made up", keywords=("made", "up"), examples=(), **fields):
    """Put an event into the history, for cases that the feed doesn't promise."""
    model = tracker.streams[stream]
    data = EventData(
        stream, topic, fields.pop("position", model.position), label, list(keywords), list(examples), 3, **fields
    )
    name = f"added-{model.history.last_number}"
    event = Event(
        specversion="1.0", id=name, source="test", type=EVENT_PREFIX + kind, time=model.status().time, data=data
    )
    model.history.record([event], Placements(*np.empty((4, 0))))
    return event


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def connect(server):
    return HTTPConnection("127.0.0.1", server.port, timeout=30)


def ask(server, path, headers=None, body=None):
    connection = connect(server)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        return Answer(response.status, dict(response.getheaders()), response.read())
    finally:
        connection.close()


@contextmanager
def served(*trackers, state="active", archive=None, submit=None, **settings):
    """The server, with `metrics`, `health` and the list of `trackers` on it for a test to change."""
    config = load_config(None, {f"http.{key}": value for key, value in ({"port": 0} | settings).items()}, {})
    metrics, current = Metrics(Health(state)), list(trackers)
    with serve(config.http, metrics, lambda: current, archive, submit) as server:
        server.metrics, server.health, server.trackers = metrics, metrics.health, current
        yield server
