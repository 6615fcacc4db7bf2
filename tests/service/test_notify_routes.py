import json
from datetime import UTC, datetime, timedelta
from threading import Event

import msgspec
import pytest

from tests.broker import wait_until
from tests.webhook import event, local_webhook
from tracker import Text, Tracker
from tracker.archive.messages import Delivery
from tracker.archive.store import Archive
from tracker.config import Config, load_config
from tracker.evaluation.tickets import tickets
from tracker.service.notify import digests, direct
from tracker.service.notify.courier import Counters
from tracker.service.notify.digests import DigestPoster, last_due
from tracker.service.notify.direct import Announcer
from tracker.service.notify.routes import digest_routes, routes_of
from tracker.service.notify.worker import run_notify
from tracker.service.workers.loop import Start
from tracker.web.health import Health
from tracker.web.metrics import Metrics
from tracker.web.site import serve

NOWHERE = "http://127.0.0.1/never-used"


def configured(**settings):
    return load_config(None, {"notify": settings}, {})


def hits(*texts):
    return Tracker({"watches.acme": {"search": "acme", "every_hit": True}}).feed(texts).events


def test_every_route_that_fits_gets_an_event_and_the_plain_webhook_the_rest():
    conditions = {"eu": {"streams": ["eu"]}, "pager": {"min_severity": "high"}, "sales": {"watches": ["acme"]}}
    config = configured(
        webhook=NOWHERE, routes={name: each | {"webhook": NOWHERE} for name, each in conditions.items()}
    )
    for given, routes in [
        (event(stream="eu"), ["eu"]),
        (event(stream="eu", severity="high"), ["eu", "pager"]),
        (event(stream="us"), [""]),
        (event(stream="us", kind="merged", severity=None), [""]),
        (event(stream="eu", severity="low"), []),
        (hits("Acme is down")[0], ["sales"]),
    ]:
        assert routes_of(given, config.notify) == routes
    assert [digest_routes(stream, config.notify) for stream in ("eu", "us")] == [["eu"], [""]]


def test_without_kafka_hits_have_no_cooldown_old_texts_count_and_muted_topics_stay_quiet():
    old = event(2, time=datetime(2020, 1, 1, tzinfo=UTC))
    with local_webhook() as hook:
        with Announcer(configured(webhook=hook.url, format="cloudevents", min_severity="low").notify) as announcer:
            announcer.offer([*hits("Acme is down", "Acme again"), event(1), event(1), old])
            announcer.offer([event(3, severity="low", muted=True)])
        assert [post.body["data"]["label"] for post in hook.posts] == ["acme", "acme", *["checkout, E5031"] * 2]
        assert hook.posts[0].body["link"].endswith("watch=acme")


def test_a_webhook_that_is_down_holds_up_neither_another_nor_the_end(monkeypatch, caplog):
    monkeypatch.setattr(direct, "_PATIENCE", 0.2)
    with local_webhook() as down, local_webhook() as up:
        down.usual = 503, {}, ""
        routes = {"down": {"webhook": down.url}, "up": {"webhook": up.url}}
        with Announcer(configured(routes=routes, max_age="0s").notify) as announcer:
            announcer.offer(hits("Acme <!channel> is down"))
            wait_until(lambda: up.posts)
        assert up.posts[0].body["blocks"][0]["text"]["text"] == "Watch acme: Acme &lt;!channel&gt; is down"
    assert "1 alarm(s) did not reach" in caplog.text


def test_notify_gives_each_route_a_reader_of_its_own(deployment):
    with local_webhook() as down, local_webhook() as up, deployment.broker.producer() as producer:
        down.usual = 503, {}, ""
        route = {"webhook": up.url, "streams": "eu", "format": "cloudevents"}
        settings = {"notify.webhook": down.url, "notify.routes.eu": route, "notify.digest": "weekly"}
        with deployment.running(settings, run_notify):
            for each in (event(1, stream="us"), event(2, stream="eu")):
                producer.send(deployment.topics.events, msgspec.json.encode(each)).get()
            wait_until(lambda: up.posts and down.posts)
    assert [post.body["data"]["topic"] for post in up.posts] == [2]


@pytest.mark.parametrize(("digest", "due"), [("daily", "2025-03-04T08:00Z"), ("weekly", "2025-03-03T08:00Z")])
def test_a_digest_is_due_at_its_hour(digest, due):
    now = datetime(2025, 3, 5, 7, 59, tzinfo=UTC).timestamp()
    assert last_due(configured(digest=digest).notify, now) == datetime.fromisoformat(due).timestamp()


def test_a_digest_is_posted_once_though_late_and_not_at_the_first_start(tmp_path, monkeypatch):
    texts = [ticket.text for ticket in tickets(0)][:3500]
    due = last_due(configured(digest="weekly").notify, datetime.now(UTC).timestamp())
    shift = datetime.fromtimestamp(due, UTC) - texts[-1].timestamp - timedelta(seconds=1)
    texts, tracker = [Text(each.text, each.id, each.timestamp + shift) for each in texts], Tracker()
    archive, metrics = Archive(tmp_path / "archive.sqlite", Config().text), Metrics(Health("standby"))
    archive.store(Delivery(texts=texts, update=tracker.feed(texts)))
    monkeypatch.setattr(digests, "_RETRY_SECONDS", 0.5)
    http = load_config(None, {"http.port": 0}, {}).http
    with serve(http, metrics, lambda: [tracker], lambda: archive) as server, local_webhook() as hook:
        config = configured(webhook=hook.url, digest="weekly", dashboard_url=server.url)

        def poster(note, partition=0):
            return DigestPoster(config, Counters(), Event(), Start(note, "", partition))

        late = poster(str(due - 1))
        assert late([]) is None  # no daemon is active
        metrics.health.state = "active"
        assert poster("")([]).note == str(due)
        assert poster(str(due))([]) is poster(str(due - 1), partition=1)([]) is None
        assert not hook.posts
        assert wait_until(lambda: late([])).note == str(due)
        assert late([]) is None
    archive.close()
    (post,) = hook.posts
    assert post.body["text"].startswith("Digest of default")
    assert f"<{server.url}/#stream=default" in json.dumps(post.body["blocks"])
