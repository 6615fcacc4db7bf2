import math
import time
from datetime import UTC, datetime, timedelta
from threading import Event, Timer

from msgspec.json import decode, encode

from tests.broker import wait_until
from tests.deployment import Deployment
from tests.webhook import event, local_webhook
from tracker.config import load_config
from tracker.service.notify.courier import Counters, Courier
from tracker.service.notify.worker import run_notify


def courier_to(server):
    config = load_config(None, {"notify.webhook": server.url}, {}).notify
    return Courier("", config, Counters(), Event())


def test_a_retry_waits_as_long_as_the_webhook_asks():
    with local_webhook((429, {"Retry-After": "2"}, "")) as server:
        assert courier_to(server).deliver(b"{}", time.time() + 600) is None
    first, second = server.posts
    assert second.time - first.time >= 2


def test_a_pause_that_outlasts_a_message_holds_for_the_next_too():
    with local_webhook((429, {"Retry-After": "3600"}, "")) as server:
        courier = courier_to(server)
        assert "HTTP 429" in courier.deliver(b"{}", time.time() + 600)
        assert "pause" in courier.deliver(b"{}", time.time() + 600)
    assert len(server.posts) == 1


def test_a_pause_of_centuries_can_still_be_stopped():
    with local_webhook((503, {"Retry-After": "Fri, 31 Dec 9999 23:59:59 GMT"}, "")) as server:
        courier = courier_to(server)
        courier.deliver(b"{}", time.time() + 600)
        Timer(0.1, courier.stop.set).start()
        assert courier.deliver(b"{}", math.inf)
    assert len(server.posts) == 1


def test_alarms_reach_the_webhook_through_refusals_and_restarts(broker, tmp_path, caplog):
    now = datetime.now(UTC)
    answers = (200, {}, "ok"), (400, {}, "invalid_payload")
    with (
        local_webhook(*answers) as server,
        Deployment(broker, tmp_path, {"notify.webhook": server.url, "notify.format": "cloudevents"}) as deployment,
        broker.producer() as producer,
    ):

        def publish(*values):
            for value in values:
                producer.send(deployment.topics.events, value if isinstance(value, bytes) else encode(value), b"eu")
            producer.flush()

        broker.create_topic(deployment.topics.events)
        publish(event(1, initial=True), event(2, severity="low"))
        publish(*(event(100 + number, time=now - timedelta(hours=5)) for number in range(200)))
        publish(b"\xff{", event(3, time=now), event(4), event(5))
        server.usual = 404, {}, "no_service"
        with deployment.running(main=run_notify) as probes:
            wait_until(lambda: probes.metric("tracker_webhook_failures_total") > 2)
            assert probes.metric("tracker_consumer_lag") == 1
        assert "HTTP 404 (no_service)" in caplog.text and "revoked" in caplog.text and "hush" not in caplog.text

        server.usual = 200, {}, "ok"
        publish(event(3, "surged"), event(6))
        with deployment.running(main=run_notify) as probes:
            deployment.catch_up(topic=deployment.topics.events, group=f"{deployment.config().kafka.group_id}-notify")
            assert 'tracker_notifications_total{outcome="cooling_down"} 1.0' in probes.get("/metrics")[1]

    delivered = [post.body for post in server.posts if post.status == 200]
    assert [each["id"] for each in delivered] == ["3-emerged", "5-emerged", "6-emerged"]
    assert delivered[0] == decode(encode(event(3, time=now))) | {"link": "http://localhost:8080/#stream=eu&topic=3"}
    assert [letter.value for letter in broker.read(deployment.topics.dead_letters)] == [b"\xff{", encode(event(4))]
