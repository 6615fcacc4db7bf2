import time

import pytest
from msgspec.structs import replace

from tests.broker import wait_until
from tests.deployment import ticket_texts
from tests.service.subscriber import assert_in_step
from tracker.api import Tracker
from tracker.kafka.writer import Message
from tracker.records import Update
from tracker.service.daemon.kafka_source import KafkaSource
from tracker.service.state import journal
from tracker.service.state.draft import Draft
from tracker.service.state.stored_model import StoredModel
from tracker.storage.checkpoint import Checkpoint


@pytest.fixture(autouse=True)
def one_stream_at_a_time(monkeypatch):
    monkeypatch.setattr("tracker.service.state.draft._COPYING_SECONDS", -1)


def test_the_parts_and_the_arrears_give_the_model_as_it_is_at_the_end():
    texts, tracker, parts = ticket_texts(3000, streams=3), Tracker(), []
    texts[2500] = replace(texts[2500], stream="late")
    tracker.feed_decoded(texts[:1500])
    draft = Draft(tracker)
    for start in range(1500, 3000, 500):
        draft.take({})
        batch = texts[start : start + 500]
        assert draft.follow(journal.Texts(batch), tracker.feed_decoded(batch), 0)
    while not draft.is_whole:
        draft.collect(lambda part: [Message("state", None, part)])
        parts += [record.value for record in draft.next_records()]
        time.sleep(0.01)
    parts.append(tracker.checkpoint(without=draft.taken).to_bytes())

    restored = Tracker.from_checkpoint(Checkpoint.from_parts(b"".join(parts), "It"), tracker.config)
    assert len(parts) == 4 and restored.digest() != tracker.digest()
    ((arrears, _),) = journal.inputs(b"".join(draft.arrears.entries), 2)
    assert journal.digest(journal.apply(restored, arrears), (0, 0)) == draft.arrears.digest
    assert restored.checkpoint().to_bytes() == tracker.checkpoint().to_bytes()


def test_a_command_or_a_dropped_stream_spoils_a_draft():
    tracker, nothing = Tracker(), Update([], [])
    tracker.feed_decoded(ticket_texts(20, streams=2))
    draft = Draft(tracker)
    draft.take({})
    assert not draft.follow(journal.DropStream("other"), nothing, 0)
    tracker.drop_stream("stream-1")
    assert draft.follow(journal.Texts([]), nothing, 0)
    tracker.drop_stream("stream-0")
    assert not draft.follow(journal.Texts([]), nothing, 0)


@pytest.mark.parametrize("diverges", [False, True])
def test_a_daemon_goes_on_from_a_snapshot_that_was_taken_among_its_batches(deployment, monkeypatch, caplog, diverges):
    texts, drafted, replace_snapshot = ticket_texts(4500, streams=3), [], StoredModel._replace_snapshot

    def note_and_take_no_more(model, draft, transaction):
        replace_snapshot(model, draft, transaction)
        if draft.arrears.entries:
            drafted.append(draft)
            monkeypatch.setattr("tracker.service.state.stored_model._JOURNAL_BYTES", 1 << 30)

    monkeypatch.setattr(StoredModel, "_replace_snapshot", note_and_take_no_more)
    monkeypatch.setattr("tracker.service.state.stored_model._JOURNAL_BYTES", 400_000)
    monkeypatch.setattr("tracker.service.state.stored_model._JOURNAL_SECONDS", 1e9)
    deployment.send(texts[:3600])
    with monkeypatch.context() as first_run:
        first_run.setattr(KafkaSource, "save", lambda self: None)
        if diverges:
            first_run.setattr(journal, "digest", lambda *_: (1, 1))
        with deployment.running({"kafka.batch_size": 200}):
            deployment.catch_up()
            wait_until(lambda: drafted)
    deployment.send(texts[3600:])
    with deployment.running():
        deployment.catch_up()
    assert ("DIVERGED" in caplog.text) == diverges
    assert_in_step(deployment) if diverges else deployment.assert_equals_replay(texts)
