"""What a subscriber may rely on, whatever became of the model."""

from tests.broker import wait_until
from tracker.api import Tracker
from tracker.records import STATE_KINDS
from tracker.service.state.admin import StateAdmin


def saved_model(deployment):
    with StateAdmin.open(deployment.config()) as state:
        return Tracker.from_checkpoint(state.export(), deployment.config())


def live_in(tracker):
    return {(topic.stream, topic.id) for topic in tracker.topics() if topic.state == "live"}


def live_by(events):
    """No id is given twice, and only a live topic is retired."""
    known, live = set(), set()
    for event in events:
        key, kind = (event["data"]["stream"], event["data"]["topic"]), event["type"].rpartition(".")[2]
        if kind not in STATE_KINDS:
            continue
        assert (kind == "emerged") == (key not in known), event
        assert kind != "retired" or key in live, event
        known.add(key)
        (live.discard if kind in ("retired", "merged") else live.add)(key)
    return live


def assert_in_step(deployment):
    """The events tell the saved model's live topics, and have announced each topic that an assignment names."""
    live = live_in(saved_model(deployment))
    wait_until(lambda: live_by(deployment.values(deployment.topics.events)) == live, 10)
    known = {(each["data"]["stream"], each["data"]["topic"]) for each in deployment.values(deployment.topics.events)}
    assignments = deployment.values(deployment.topics.assignments)
    assert {(each["stream"], each["topic"]) for each in assignments if each["topic"]} <= known
