"""Each fault in docs/operations.md, with real processes. `make chaos` runs the long version."""

import random
import signal
import time
from threading import Event

from kafka.consumer.fetcher import Fetcher
from kafka.errors import KafkaTimeoutError

from tests.broker import PASSWORD, USER, wait_until
from tests.deployment import ticket_texts
from tracker.kafka.standby import StandbyAssignor
from tracker.kafka.state import StateReader
from tracker.kafka.writer import Transactions
from tracker.records import Text

# Many transactions, and a snapshot after most of them.
BUSY = {"kafka.batch_size": 25, "kafka.snapshot_interval": "100ms", "kafka.session_timeout": "2s"}


def test_kills_at_random_moments_lose_and_repeat_nothing(deployment):
    texts, rng = ticket_texts(3500), random.Random(0)
    deployment.send(texts)
    daemons = [deployment.start(changes=BUSY) for _ in range(2)]
    for kill in range(4):
        # Every second kill comes as the standby takes over, in its restore or its first snapshot.
        marks = (f"Assigned {deployment.topics.texts}",) if kill % 2 else ("Restored", "new model")
        victim = wait_until(lambda: next((d for d in daemons if any(m in d.log() for m in marks)), None), 300)  # noqa: B023
        time.sleep(rng.uniform(0, 0.1 if kill % 2 else 1))
        victim.kill()
        daemons[daemons.index(victim)] = deployment.start(changes=BUSY)
    deployment.catch_up()
    deployment.assert_equals_replay(texts)
    assert not any("DIVERGED" in daemon.log() for daemon in daemons)


def test_a_frozen_instance_is_replaced_and_then_fenced(deployment):
    texts = ticket_texts(4000)
    deployment.send(texts)
    frozen = deployment.start(changes=BUSY).wait_for("active")
    wait_until(lambda: frozen.metric("tracker_records_total") > 100)
    frozen.process.send_signal(signal.SIGSTOP)
    with deployment.running(BUSY | {"kafka.batch_size": 100}) as successor:
        wait_until(lambda: successor.metric("tracker_records_total") > 100)
        frozen.process.send_signal(signal.SIGCONT)
        # Not later: on a busy machine the successor's short session may end, and the work come back.
        wait_until(lambda: frozen.state() == "standby" and frozen.metric("tracker_streams") == 0)
        deployment.catch_up()
        frozen.stop()
    deployment.assert_equals_replay(texts)


def test_the_daemon_outlasts_its_broker(deployment):
    texts, broker = ticket_texts(3000), deployment.broker
    deployment.send(texts)
    with deployment.running({"kafka.batch_size": 25}) as daemon:
        wait_until(lambda: daemon.metric("tracker_records_total") > 100)
        broker.kill()
        try:
            wait_until(lambda: daemon.get("/readyz") == (503, "broker_lost\n"))
            assert daemon.get("/livez")[0] == 200
        finally:
            broker.start()
        wait_until(lambda: daemon.get("/readyz") == (200, "active\n"))
        deployment.catch_up()
    deployment.assert_equals_replay(texts)


def test_a_loop_that_hangs_shows_in_the_lag_the_probes_and_the_log(deployment, monkeypatch, caplog):
    released, commit = Event(), Transactions.commit
    with deployment.running({"http.stall_after": "1s", "kafka.timeout": "3s"}) as daemon:
        monkeypatch.setattr(Transactions, "commit", lambda *arguments: released.wait(120) and commit(*arguments))
        deployment.send([Text("printer")])
        wait_until(lambda: daemon.get("/livez")[0] == 503)
        deployment.send([Text("printer")] * 500)
        wait_until(lambda: daemon.metric("tracker_consumer_lag") == 501)
        wait_until(lambda: daemon.get("/readyz") == (503, "stalled\n"))
        released.set()
        wait_until(lambda: daemon.get("/readyz")[0] == 200 and daemon.metric("tracker_consumer_lag") == 0)
    assert "the loop is held up" in caplog.text


def test_one_writers_timeout_spares_the_others_theirs(deployment, monkeypatch, caplog):
    deployment.create_texts_topic(3)
    writers, silent, commit = set(), set(), Transactions.commit

    def time_out_if_silent(writer, *arguments):
        if writer in silent:
            raise KafkaTimeoutError
        commit(writer, *arguments)
        writers.add(writer)

    monkeypatch.setattr(Transactions, "commit", time_out_if_silent)
    with deployment.running({"kafka.keyed_by_stream": True}) as daemon:
        wait_until(lambda: len(writers) == 3)
        silent |= writers
        deployment.send([Text("printer", stream=str(number)) for number in range(20)])
        wait_until(lambda: daemon.metric("tracker_records_total") == 20)
    assert caplog.text.count("A transaction failed") == 1


def test_a_consumer_that_delivers_nothing_is_replaced(deployment, monkeypatch, caplog):
    with deployment.running({"kafka.timeout": "2s"}) as daemon:
        send_fetches, stuck = Fetcher.send_fetches, []

        def never_again(fetcher):
            stuck.append(fetcher) if not stuck else None
            return [] if fetcher is stuck[0] else send_fetches(fetcher)

        monkeypatch.setattr(Fetcher, "send_fetches", never_again)
        wait_until(lambda: stuck)
        deployment.send([Text("printer")])
        deployment.send([Text("printer")])
        wait_until(lambda: daemon.metric("tracker_records_total") == 2)
    assert "Records wait, and none has come" in caplog.text


def test_a_rebalance_during_a_restore_does_not_stop_it(deployment, monkeypatch):
    texts, read = ticket_texts(1400), StateReader.read
    deployment.send(texts[:700])
    with deployment.running():
        deployment.catch_up()
    deployment.send(texts[700:])

    def read_during_a_rebalance(*arguments):
        monkeypatch.undo()
        deployment.start()
        group = deployment.settings["kafka.group_id"]
        with deployment.broker.admin() as admin:
            wait_until(lambda: admin.describe_groups([group])[group]["group_state"] == "PreparingRebalance")
        return read(*arguments)

    monkeypatch.setattr(StateReader, "read", read_during_a_rebalance)
    with deployment.running():
        deployment.catch_up()
    deployment.assert_equals_replay(texts)


def test_an_added_partition_is_read_though_the_join_outlasts_a_poll(deployment, monkeypatch):
    assign = StandbyAssignor.assign

    def assign_slowly(*arguments):
        monkeypatch.undo()
        time.sleep(0.5)
        return assign(*arguments)

    with deployment.running({"kafka.client.metadata_max_age_ms": "200", "kafka.start": "latest"}) as daemon:
        wait_until(lambda: daemon.state() == "active")
        monkeypatch.setattr(StandbyAssignor, "assign", assign_slowly)
        deployment.create_texts_topic(2)
        with deployment.broker.producer() as producer:
            producer.send(deployment.topics.texts, b"printer", partition=1)
        wait_until(lambda: daemon.metric("tracker_records_total") == 1)


def test_streams_move_with_their_partitions_as_instances_come_and_go(deployment):
    deployment.settings |= {"kafka.keyed_by_stream": True, "model.starting_set": 60}
    deployment.create_texts_topic(4)
    texts = ticket_texts(8000, streams=20)
    parts = iter([texts[start : start + 2000] for start in range(0, len(texts), 2000)])
    small = {"kafka.batch_size": 50}
    first = deployment.start(changes=small).wait_for("active")
    deployment.send(next(parts))
    with deployment.running(small) as second:
        deployment.send(next(parts))
        with deployment.running(small) as third:
            deployment.send(next(parts))
            wait_until(lambda: all(each.metric("tracker_records_total") for each in (first, second, third)))
            first.kill()
            deployment.send(next(parts))
        deployment.catch_up()
        wait_until(lambda: second.metric("tracker_streams") == 20)
    deployment.assert_equals_replay(texts)


def test_a_wrong_password_is_named_and_not_shown(deployment, tmp_path):
    broker = deployment.broker
    (tmp_path / "password").write_text(f"not-{PASSWORD}\n")
    login = {
        "kafka.sasl.mechanism": "PLAIN",
        "kafka.sasl.username": USER,
        "kafka.tls.ca_file": broker.folder / "ca.pem",
    }
    login |= {"kafka.bootstrap_servers": broker.listeners["SASL"], "kafka.sasl.password": f"file:{tmp_path}/password"}
    result = deployment.run("run", changes=login | {"kafka.connect_timeout": "2s", "http.port": 0})
    assert result.returncode == 1 and "password or user is likely wrong" in result.stderr
    assert PASSWORD not in result.stdout + result.stderr and "Traceback" not in result.stderr
