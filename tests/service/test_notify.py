import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from threading import Event

import msgspec
from prometheus_client import CollectorRegistry

from tests.broker import wait_until
from tests.webhook import event, local_webhook
from tracker.config import load_config
from tracker.service.notify import Courier
from tracker.service.notify_webhook import Webhook


def courier_to(server):
    config = load_config(None, {"notify.webhook": server.url}, {}).notify
    return Courier(config, Webhook(config), CollectorRegistry(), Event())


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


@contextmanager
def notifier(settings, log):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    with log.open("a") as file:
        process = subprocess.Popen([sys.executable, "-m", "tracker", "notify", *options], stdout=file, stderr=file)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def test_alarms_reach_the_webhook_through_refusals_and_restarts(broker, tmp_path):
    settings, log = broker.settings(), tmp_path / "log"
    topic, now = settings["kafka.topics.events"], datetime.now(UTC)
    broker.create_topic(topic)

    def publish(*values):
        with broker.producer() as producer:
            for value in values:
                producer.send(topic, value if isinstance(value, bytes) else msgspec.json.encode(value), b"eu")
            producer.flush()

    with local_webhook((200, {}, "ok"), (400, {}, "invalid_payload"), (404, {}, "no_service")) as server:
        settings |= {"notify.webhook": server.url, "notify.format": "cloudevents", "http.port": 0}
        backlog = [event(100 + number, time=now - timedelta(hours=5)) for number in range(200)]
        publish(
            event(1, initial=True), event(2, severity="low"), *backlog, b"\xff{", event(3, time=now), event(4), event(5)
        )
        with notifier(settings, log) as process:
            assert process.wait(90) == 1
        assert "The webhook answers HTTP 404 (no_service)" in log.read_text()

        server.usual = 503, {}, ""
        with notifier(settings, log) as process:
            wait_until(lambda: len(server.posts) > 3)
            process.send_signal(signal.SIGTERM)
            assert process.wait(90) == 0

        server.usual = 200, {}, "ok"
        publish(event(3, "surged"), event(6))
        with notifier(settings, log):
            wait_until(lambda: server.posts[-1].body["data"]["topic"] == 6)

    delivered = [post.body for post in server.posts if post.status == 200]
    assert [each["id"] for each in delivered] == ["3-emerged", "5-emerged", "6-emerged"]
    link = "http://localhost:8080/#stream=eu&topic=3"
    assert delivered[0] == msgspec.json.decode(msgspec.json.encode(event(3, time=now))) | {"link": link}
    letters = broker.read(settings["kafka.topics.dead_letters"])
    assert [letter.value for letter in letters] == [b"\xff{", msgspec.json.encode(event(4))]
    assert "hush" not in log.read_text()
    assert "Traceback" not in log.read_text()
