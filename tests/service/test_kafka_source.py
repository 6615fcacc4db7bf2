import json
import random
import time
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
import zstandard
from cloudevents.core.bindings.kafka import KafkaMessage, from_kafka_event
from kafka import TopicPartition
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from tests.broker import PASSWORD, USER, wait_until
from tests.deployment import as_published, ticket_texts
from tests.service.subscriber import assert_in_step, live_by, live_in, saved_model
from tracker.api import Tracker
from tracker.errors import UserError
from tracker.records import Text
from tracker.service.daemon.kafka_source import KafkaSource
from tracker.service.state import journal

START = datetime(2014, 7, 1, tzinfo=UTC)
FIRST_CHUNKS = b"snapshot/0", b"snapshot-b/0"


def produce(deployment, records, **options):
    with deployment.broker.producer(**options) as producer:
        for record in records:
            producer.send(deployment.topics.texts, **(record if isinstance(record, dict) else {"value": record}))


def assigned_ids(deployment):
    return [assignment["id"] for assignment in deployment.values(deployment.topics.assignments)]


def wait_for_ids(deployment, count):
    return wait_until(lambda: len(ids := assigned_ids(deployment)) >= count and ids)


def test_a_stop_and_a_start_give_what_one_replay_gives(deployment):
    texts = ticket_texts(3000, streams=2)
    for part in (texts[:700], texts[700:2000], texts[2000:]):
        with deployment.running({"kafka.batch_size": 333}) as daemon:
            deployment.send(part)
            wait_until(lambda: daemon.metric("tracker_records_total") == len(part))  # noqa: B023
            wait_until(lambda: daemon.metric("tracker_consumer_lag") == 0)
    deployment.assert_equals_replay(texts)
    for record in deployment.broker.read(deployment.topics.assignments):
        assert record.key.decode() == json.loads(record.value)["id"]
    assert {record.key for record in deployment.broker.read(deployment.topics.events)} == {b"stream-0", b"stream-1"}
    heads = [record for record in deployment.broker.read(deployment.topics.state) if record.key == b"head"]
    assert json.loads(heads[-1].value)["journal_chunks"] == 0


def test_a_batch_is_committed_though_reading_ahead_meets_a_rebalance(deployment, monkeypatch, caplog):
    meanwhile, met = KafkaSource._meanwhile, []

    def with_a_rebalance(source, *turn):
        if not met:
            source._member._session.consumer.client._coordinator.request_rejoin()
            source._member._session.notes.joining = True
        met.append(source._member.can_commit)
        meanwhile(source, *turn)

    monkeypatch.setattr(KafkaSource, "_meanwhile", with_a_rebalance)
    deployment.send(texts := ticket_texts(1500))
    with deployment.running({"kafka.batch_size": 300}):
        deployment.catch_up()
    deployment.assert_equals_replay(texts)
    assert met[:2] == [False, True] and "Going back" not in caplog.text


def test_a_file_without_ids_or_times_gives_what_its_replay_gives(deployment):
    texts = [Text(text.text) for text in ticket_texts(1500)]
    deployment.send(texts)
    with deployment.running({"input.fields.text": "body"}):
        deployment.catch_up()
    deployment.assert_equals_replay(texts)


def test_usable_records_are_read_however_they_come(deployment):
    deployment.create_texts_topic()
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        value = json.dumps({"id": codec, "text": "printer jam " * 50}).encode()
        produce(deployment, [{"key": b"\xff\x00", "value": value}], compression_type=codec)
    produce(deployment, [b'\0\0\0\0\x07{"id": "registry", "text": "printer"}', "plain tëxt".encode()])
    with deployment.broker.producer(transactional_id=deployment.topics.texts) as producer:
        producer.init_transactions()
        producer.begin_transaction()
        producer.send(deployment.topics.texts, b"never committed").get()
        producer.abort_transaction()

    class Latin1(str):
        def encode(self, *_):
            return super().encode("latin-1")

    produce(deployment, [{"value": b'{"id": "last", "text": "printer"}', "headers": [(Latin1("clé"), b"")]}])
    with deployment.running():
        ids = wait_for_ids(deployment, 7)
    assert ids == ["gzip", "snappy", "lz4", "zstd", "registry", f"{deployment.topics.texts}:0:5", "last"]


def test_unusable_records_become_dead_letters(deployment):
    deployment.broker.create_topic(deployment.topics.texts, configs={"max.message.bytes": "9000000"})
    nested = b'{"text": "a", "more": ' + b"[" * 10_000 + b"]" * 10_000 + b"}"
    values = [None, b'{"text": "bro', b"\xff\xfe\xfd", b"\0\0\0\0\x01\x06abc\x02", b"\x0a\x03abc\x10\x01", nested]
    values += [b'{"body": "no text"}', b'{"text": "one stream too many", "stream": "b"}']
    headers = [("trace", b"\x01")]
    records = [b"first", *({"key": b"k", "value": value, "headers": headers} for value in values)]
    produce(deployment, [*records, b"big " * 800_000, b"last"], max_request_size=9_000_000)
    with deployment.running({"model.max_streams": 1}) as daemon:
        wait_for_ids(deployment, 2)
        wait_until(lambda: daemon.metric("tracker_dead_letters_total") == len(values) + 1)
    *letters, big = deployment.broker.read(deployment.topics.dead_letters)
    assert [(letter.key, letter.value, letter.headers[:1]) for letter in letters] == [
        (b"k", v, headers) for v in values
    ]
    for offset, letter in enumerate([*letters, big], 1):
        notes = dict(letter.headers)
        assert notes["tracker.reason"] and notes["tracker.offset"] == b"%d" % offset
        assert (notes["tracker.topic"].decode(), notes["tracker.partition"]) == (deployment.topics.texts, b"0")
    assert big.value.startswith(b"big big") and dict(big.headers)["tracker.truncated"] == b"3200000"


def test_any_bytes_give_an_assignment_or_a_dead_letter(deployment):
    rng = random.Random(0)
    sound = b'{"id": "", "timestamp": "2014-07-17T15:42:00Z", "text": "caf\xc3\xa9 \\ud83d closed", "author": "a"}'
    values = [rng.randbytes(rng.randrange(40)) for _ in range(300)]
    for _ in range(1500):
        at = rng.randrange(10, len(sound))
        values.append(sound[:at] + rng.randbytes(rng.randrange(2)) + sound[at + rng.randrange(3) :])
    deployment.create_texts_topic()
    produce(deployment, values)
    with deployment.running():
        deployment.catch_up()
    assigned = {int(name.rpartition(":")[2]) for name in assigned_ids(deployment)}
    dead = [
        int(dict(each.headers)["tracker.offset"]) for each in deployment.broker.read(deployment.topics.dead_letters)
    ]
    assert assigned and dead and sorted([*assigned, *dead]) == list(range(len(values)))


def test_a_backlog_over_partitions_is_merged_by_time(deployment):
    deployment.create_texts_topic(4)
    rng = random.Random(0)
    texts = [
        msgspec.structs.replace(text, id=str(number), timestamp=START + timedelta(minutes=number))
        for number, text in enumerate(ticket_texts(3000))
    ]
    for text in texts[100:110]:
        text.timestamp = datetime(2099, 1, 1, tzinfo=UTC)
    produce(deployment, [{"value": msgspec.json.encode(text), "partition": rng.randrange(3)} for text in texts])
    with deployment.running({"kafka.batch_size": 100, "kafka.client.max_partition_fetch_bytes": "20000"}):
        deployment.catch_up()
    order = [int(name) for name in dict.fromkeys(assigned_ids(deployment))]
    assert max(order.index(number) for number in range(100, 110)) < 110
    assert order[110:] == list(range(110, 3000))
    deployment.assert_equals_replay([texts[number] for number in order])


def test_an_offset_that_retention_removed_is_reported(deployment, caplog):
    deployment.send([Text("printer", str(number)) for number in range(3)])
    with deployment.running():
        deployment.catch_up()
    deployment.send([Text("printer", str(number)) for number in range(3, 10)])
    with deployment.broker.admin() as admin:
        admin.delete_records({TopicPartition(deployment.topics.texts, 0): 8})
    with deployment.running() as daemon:
        assert wait_for_ids(deployment, 5) == ["0", "1", "2", "8", "9"]
        assert daemon.metric("tracker_records_lost_total") == 5
    assert "RECORDS LOST" in caplog.text


@pytest.mark.parametrize(("start", "expected"), [("latest", ["new"]), ("an hour ago", ["recent", "new"])])
def test_a_new_group_starts_where_it_is_told(deployment, start, expected):
    deployment.create_texts_topic()
    now = datetime.now(UTC)
    for name, hours in (("old", 2), ("recent", 0)):
        when = int((now - timedelta(hours=hours)).timestamp() * 1000)
        produce(deployment, [{"value": msgspec.json.encode(Text("printer", name)), "timestamp_ms": when}])
    start = {"kafka.start": start if start == "latest" else (now - timedelta(hours=1)).isoformat()}
    with deployment.running(start):
        pass
    deployment.send([Text("printer", "new")])
    with deployment.running(start):
        assert wait_for_ids(deployment, len(expected)) == expected


def test_a_text_without_a_time_gets_its_records(deployment):
    deployment.create_texts_topic()
    when = int(time.time()) - 600
    produce(deployment, [{"value": text.text.encode(), "timestamp_ms": when * 1000} for text in ticket_texts(700)])
    with deployment.running():
        events = wait_until(lambda: deployment.values(deployment.topics.events))
    assert datetime.fromisoformat(events[0]["time"]).timestamp() == when


@pytest.fixture
def no_last_snapshot(monkeypatch):
    monkeypatch.setattr(KafkaSource, "save", lambda self: None)
    monkeypatch.setattr("tracker.service.state.stored_model._JOURNAL_SECONDS", 1e9)


def test_the_journal_is_replayed_under_its_own_settings_without_the_input(deployment, no_last_snapshot, caplog):
    texts, changes = ticket_texts(2400), {"model.window": 200, "text.ignore": "login"}
    deployment.send(texts[:1200])
    with deployment.running():
        deployment.catch_up()
    with deployment.broker.admin() as admin:
        admin.delete_records({TopicPartition(deployment.topics.texts, 0): 1200})
        admin.delete_groups([deployment.settings["kafka.group_id"]])  # as when offsets expire
    deployment.send(texts[1200:])
    with deployment.running(changes):
        deployment.catch_up()
    tracker = Tracker(deployment.config())
    update = tracker.feed(texts[:1200])
    tracker.reconfigure(deployment.config(changes))
    later = tracker.feed(texts[1200:])
    update.events += later.events
    update.assignments += later.assignments
    wait_until(lambda: deployment.published() == as_published(update), 10)
    assert "DIVERGED" not in caplog.text and "LOST" not in caplog.text


def test_after_a_divergence_earlier_ids_are_retired_and_new_ones_announced(
    deployment, no_last_snapshot, monkeypatch, caplog
):
    texts = ticket_texts(1500)
    deployment.send(texts[:1000])
    with monkeypatch.context() as older_code:
        older_code.setattr(journal, "digest", lambda *_: (1, 1))
        with deployment.running():
            deployment.catch_up()
    earlier = wait_until(lambda: live_by(deployment.values(deployment.topics.events)))
    deployment.send(texts[1000:])
    with deployment.running() as daemon:
        deployment.catch_up()
        assert daemon.metric("tracker_divergences_total") == 1
    assert "MODEL DIVERGED" in caplog.text
    assert_in_step(deployment)
    assert not earlier & live_in(saved_model(deployment))


def test_large_records_come_in_small_batches_and_fill_the_journal(deployment, monkeypatch):
    monkeypatch.setattr("tracker.service.daemon.backlog._BATCH_BYTES", 1 << 20)
    monkeypatch.setattr("tracker.service.state.stored_model._JOURNAL_BYTES", 2 << 20)
    given, entry = [], journal.entry
    monkeypatch.setattr(journal, "entry", lambda each: given.append(each) or entry(each))
    deployment.create_texts_topic()
    produce(deployment, [b"printer jam " * 8000] * 60, compression_type="zstd")
    with deployment.running():
        deployment.catch_up()
        snapshots = [each for each in deployment.broker.read(deployment.topics.state) if each.key in FIRST_CHUNKS]
    sizes = [len(each.texts) for each in given if isinstance(each, journal.Texts)]
    assert sum(sizes) == 60 and max(sizes) <= 11 and len(snapshots) > 1


def test_the_cloudevents_sdk_reads_an_event(deployment):
    deployment.send(ticket_texts(700))
    with deployment.running():
        record, *_ = wait_until(lambda: deployment.broker.read(deployment.topics.events))
    event = from_kafka_event(KafkaMessage(dict(record.headers), record.key, record.value))
    assert (event.get_type(), event.get_data()) == ("tracker.topic.emerged", json.loads(record.value)["data"])
    assert dict(record.headers) == {"content-type": b"application/cloudevents+json"}


def test_idle_streams_make_room_and_a_restore_decides_alike(deployment, no_last_snapshot, caplog):
    deployment.settings["model.max_streams"] = 3
    texts = [Text("printer", name, START, name) for name in "abc"]
    texts += [Text("printer", str(number), START, "eu") for number in range(2100)]
    deployment.send(texts)
    with deployment.running({"kafka.batch_size": 700}):
        deployment.catch_up()
    refused = []
    expected = Tracker(deployment.config()).feed_decoded(texts, lambda row, _: refused.append(row))
    with deployment.running():
        assert deployment.published() == as_published(expected) and "eu" in deployment.published()
    assert len(deployment.broker.read(deployment.topics.dead_letters)) == len(refused) and "DIVERGED" not in caplog.text


def test_the_journal_holds_no_contact_details(deployment):
    text = "Refund to ann@example.org, +44 20 7946 0958, card 4111 1111 1111 1111"
    deployment.send([Text(text, "1", author="Ann Other")])
    with deployment.running():
        deployment.catch_up()
    entry, tombstone = (
        each.value for each in deployment.broker.read(deployment.topics.state) if each.key == b"journal/0"
    )
    assert b"Refund" in zstandard.decompress(entry) and tombstone is None
    assert not any(detail in zstandard.decompress(entry) for detail in (b"ann@", b"7946", b"4111", b"Ann Other"))


def test_a_state_that_does_not_fit_is_refused(deployment):
    deployment.create_texts_topic(2)
    deployment.send([Text("printer")])
    with deployment.running():
        deployment.catch_up()
        other_words = "(?s)other text settings: text.stemming was True.*tracker state reset"
        with pytest.raises(UserError, match=other_words), deployment.running({"text.stemming": False}):
            pass
    for changes, message in [
        ({"kafka.group_id": deployment.topics.state}, "belongs to the group"),
        ({"kafka.keyed_by_stream": True}, "spread over 1 partition.*tracker state export"),
        ({"kafka.topics.state": f"{deployment.topics.state}-new"}, "is missing, though.*tracker state reset"),
    ]:
        with pytest.raises(UserError, match=message), deployment.running(changes):
            pass


def test_a_text_that_is_not_keyed_by_its_stream_gets_no_second_model(deployment):
    deployment.create_texts_topic(2)
    value = b'{"id": "1", "text": "printer", "stream": "eu"}'
    produce(deployment, [{"key": key, "value": value, "partition": n} for n, key in enumerate([b"eu", None])])
    with deployment.running({"kafka.keyed_by_stream": True}):
        (letter,) = wait_until(lambda: deployment.broker.read(deployment.topics.dead_letters))
        assert wait_for_ids(deployment, 1) == ["1"]
    assert b"kafka.keyed_by_stream" in dict(letter.headers)["tracker.reason"]


@pytest.mark.parametrize(
    ("kind", "key", "operation", "message"),
    [
        ("TOPIC", "kafka.topics.texts", "ALL", "topic"),
        ("TOPIC", "kafka.topics.texts", "READ", "topic"),
        ("TOPIC", "kafka.topics.assignments", "WRITE", "topic"),
        ("GROUP", "kafka.group_id", "ALL", "consumer group"),
        ("TRANSACTIONAL_ID", "kafka.topics.state", "ALL", "transactional id"),
    ],
)
def test_missing_rights_are_named(deployment, kind, key, operation, message):
    broker, name = deployment.broker, deployment.settings[key]
    deployment.send([Text("printer")])
    resource = ResourcePattern(ResourceType[kind], name + "-0" * (kind == "TRANSACTIONAL_ID"))
    rules = [("ALL", ACLPermissionType.ALLOW), (operation, ACLPermissionType.DENY)]
    with broker.admin() as admin:
        admin.create_acls([ACL(f"User:{USER}", "*", ACLOperation[what], rule, resource) for what, rule in rules])
    login = {"kafka.sasl.mechanism": "SCRAM-SHA-256", "kafka.sasl.username": USER, "kafka.sasl.password": PASSWORD}
    login |= {"kafka.bootstrap_servers": broker.listeners["SASL"], "kafka.tls.ca_file": str(broker.folder / "ca.pem")}
    with pytest.raises(UserError, match=f"Missing rights on the {message} {name}"), deployment.running(login) as daemon:
        wait_until(lambda: not daemon.state())
