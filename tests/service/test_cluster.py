"""The daemon and a worker on three brokers."""

import pytest

from tests.broker import BrokerUnavailableError, wait_until
from tests.cluster import Cluster
from tests.deployment import Deployment, ticket_texts
from tracker.kafka.clients import Clients
from tracker.kafka.topics import ensure_topics
from tracker.service.workers.analyze import run_analyze_worker

pytestmark = pytest.mark.chaos

QUICK = {"broker.session.timeout.ms": 4000, "broker.heartbeat.interval.ms": 500}


@pytest.fixture
def cluster(tmp_path):
    try:
        brokers = Cluster(tmp_path, QUICK)
    except BrokerUnavailableError as error:
        pytest.skip(str(error))
    with brokers.running():
        yield brokers


def test_work_goes_on_without_the_coordinators_broker_and_after_a_cut(cluster, tmp_path):
    texts = ticket_texts(2100)
    deployment = Deployment(cluster, tmp_path, {"kafka.analyzed": True, "kafka.timeout": "6s", "kafka.batch_size": 50})
    with deployment.running(main=run_analyze_worker), deployment.running() as daemon:
        deployment.send(texts[:700])
        wait_until(lambda: daemon.metric("tracker_records_total") > 100)
        with cluster.admin() as admin:
            topics = admin.describe_topics([deployment.topics.texts, deployment.topics.state, deployment.topics.events])
            assert [len(topic["partitions"][0]["replica_nodes"]) for topic in topics] == [3, 3, 3]
            (transaction,) = admin.describe_transactions([f"{deployment.topics.state}-0"]).values()
        cluster.stop(transaction.coordinator_id)
        deployment.send(texts[700:1400])
        wait_until(lambda: len(deployment.ids_assigned()) == 1400)

        with cluster.cut():
            deployment.send(texts[1400:], {"kafka.bootstrap_servers": cluster.address})
            wait_until(lambda: daemon.get("/readyz") == (503, "broker_lost\n"))
        wait_until(lambda: len(deployment.ids_assigned()) == len(texts))
        wait_until(lambda: daemon.state() == "active")
    deployment.assert_equals_replay(texts)

    ensure_topics(Clients(deployment.config().kafka), [deployment.topics.name_results])
    with cluster.admin() as admin:
        (made_in_the_outage,) = admin.describe_topics([deployment.topics.name_results])
    assert len(made_in_the_outage["partitions"][0]["replica_nodes"]) == 3
