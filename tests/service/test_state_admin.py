import json

import pytest
from msgspec.structs import replace as replace_fields

from tests.broker import wait_until
from tests.deployment import as_published, ticket_texts
from tests.service.subscriber import assert_in_step, live_by, live_in, saved_model
from tracker.api import Tracker
from tracker.errors import UserError
from tracker.service.daemon import kafka_source
from tracker.service.state.admin import StateAdmin
from tracker.storage.checkpoint import Checkpoint


def replace(deployment, checkpoint, rewind=False):
    with StateAdmin.open(deployment.config()) as state:
        return state.replace(checkpoint, announce=True, rewind=rewind)


def test_the_daemon_goes_on_from_a_replayed_archive(deployment, tmp_path):
    texts, tracker = ticket_texts(2000), Tracker(deployment.config())
    tracker.feed(texts[:1000])
    tracker.save(tmp_path / "archive")
    live = {topic.id for topic in tracker.streams["stream-0"].topics() if topic.state == "live"}

    refused = deployment.run("state", "import", tmp_path / "archive", typed="n\n")
    assert refused.returncode == 1 and "Nothing was changed" in refused.stderr
    assert not deployment.broker.read(deployment.topics.state)
    assert deployment.run("state", "import", tmp_path / "archive", typed="y\n").returncode == 0
    deployment.send(texts[1000:])
    with deployment.running():
        deployment.catch_up()
        shown = deployment.run("state", "show").stdout
        assert "Daemons in the group: 1" in shown and "stream-0  2,000" in shown
        assert deployment.run("state", "export", tmp_path / "backup").returncode == 0
        with pytest.raises(UserError, match="Stop them first"):
            replace(deployment, None)

    ((assignments, events),) = deployment.published().values()
    assert {event["data"]["topic"] for event in events[: len(live)] if event["data"]["initial"]} == live
    assert {"stream-0": (assignments, events[len(live) :])} == as_published(tracker.feed(texts[1000:]))
    assert Tracker.load(tmp_path / "backup").digest() == tracker.digest()


def test_a_damaged_state_is_refused_until_a_reset_and_ids_are_not_used_again(deployment):
    deployment.send(ticket_texts(800))
    with deployment.running():
        deployment.catch_up()
    earlier = deployment.values(deployment.topics.events)
    records = deployment.broker.read(deployment.topics.state)
    chunk = [each for each in records if each.value and each.key in (b"snapshot/0", b"snapshot-b/0")][-1]
    with deployment.broker.producer() as producer:
        producer.send(deployment.topics.state, chunk.value[:-10], chunk.key)
    with pytest.raises(UserError, match=r"(?s)is truncated.*tracker state reset"), deployment.running():
        pass

    assert deployment.run("state", "reset", "--yes", "--rewind").returncode == 0
    wait_until(lambda: live_by(earlier) and not live_by(deployment.values(deployment.topics.events)))
    with deployment.running():
        wait_until(lambda: live_by(deployment.values(deployment.topics.events)))
    assert_in_step(deployment)


def test_a_reset_retires_the_topics_of_a_state_that_was_deleted(deployment):
    deployment.send(ticket_texts(700))
    with deployment.running():
        wait_until(lambda: live_by(deployment.values(deployment.topics.events)))
    with deployment.broker.admin() as admin:
        admin.delete_topics([deployment.topics.state])
        wait_until(lambda: deployment.topics.state not in admin.list_topics())
    replace(deployment, None)
    wait_until(lambda: not live_by(deployment.values(deployment.topics.events)))


def test_an_import_gives_no_id_another_meaning(deployment):
    texts = ticket_texts(1600, streams=2)
    deployment.send(texts)
    with deployment.running():
        deployment.catch_up()
    with StateAdmin.open(deployment.config()) as state:
        backup = state.export().to_bytes()
    ours, other = live_in(saved_model(deployment)), Tracker(deployment.config())
    other.feed([replace_fields(text, stream="stream-0") for text in texts[1::2]])

    shifts = replace(deployment, Checkpoint.from_bytes(other.checkpoint().to_bytes()))
    assert live_in(saved_model(deployment)) == {(name, topic + shifts[name]) for name, topic in live_in(other)}
    assert_in_step(deployment)

    assert replace(deployment, Checkpoint.from_bytes(backup)) == {}
    assert live_in(saved_model(deployment)) == ours
    assert_in_step(deployment)


def test_a_stream_is_dropped_while_the_daemon_runs_and_starts_anew(deployment, monkeypatch, caplog):
    monkeypatch.setattr(kafka_source, "_IDLE_COMMIT_SECONDS", 2)
    monkeypatch.setattr(kafka_source.KafkaSource, "save", lambda self: None)
    texts = ticket_texts(1400, streams=2)
    deployment.send(texts)
    with deployment.running() as daemon:
        deployment.catch_up()
        assert "Dropped" in deployment.run("state", "drop", "stream-1", "--yes").stderr
        wait_until(lambda: daemon.metric("tracker_streams") == 1)
    assert {stream for stream, _ in live_by(deployment.values(deployment.topics.events))} == {"stream-0"}
    with StateAdmin.open(deployment.config()) as state, pytest.raises(UserError, match="no stream 'stream-1'"):
        state.home_of("stream-1")
    deployment.send(texts[1::2])
    with deployment.running():
        deployment.catch_up()
    assert_in_step(deployment)
    assert saved_model(deployment).streams["stream-1"].position == 700 and "DIVERGED" not in caplog.text


def test_export_and_import_spread_streams_over_more_partitions(deployment):
    deployment.settings |= {"kafka.keyed_by_stream": True, "model.starting_set": 60}
    deployment.create_texts_topic(2)
    texts = ticket_texts(1800, streams=6)
    deployment.send(texts[:900])
    with deployment.running():
        deployment.catch_up()
    deployment.create_texts_topic(3)
    with pytest.raises(UserError, match="spread over 2"), deployment.running():
        pass
    with StateAdmin.open(deployment.config()) as state:
        exported = state.export().to_bytes()
    replace(deployment, Checkpoint.from_bytes(exported))
    deployment.send(texts[900:])
    with deployment.running():
        deployment.catch_up()
    deployment.assert_equals_replay(texts)
    heads = {
        each.partition: each.value for each in deployment.broker.read(deployment.topics.state) if each.key == b"head"
    }
    assert [json.loads(head)["shares"] for head in heads.values()] == [3, 3, 3]
