"""The page beside the real daemon on Apache Kafka, through each state that needs one."""

import signal
from threading import Event

import pytest
from playwright.sync_api import expect

from tests.broker import wait_until
from tests.deployment import ticket_texts
from tracker.kafka.writer import Transactions
from tracker.records import Text

pytestmark = pytest.mark.chaos
PATIENCE = 120_000


def open_page_of(daemon, page):
    page.goto(f"http://127.0.0.1:{daemon.port}")
    return page


def expect_health(page, text):
    expect(page.locator(".health")).to_contain_text(text, timeout=PATIENCE)


def test_a_backlog_is_caught_up_and_a_standby_takes_over(deployment, page, own_page):
    deployment.send(ticket_texts(20_000))
    slowly = {"kafka.batch_size": 50, "kafka.session_timeout": "3s"}
    first = deployment.start(changes=slowly).wait_for("active")
    page, other = open_page_of(first, page), own_page
    page.expected_faults += ["net::ERR_"]
    expect_health(page, "Catching up")
    with deployment.running({"kafka.session_timeout": "3s"}) as second:
        expect(open_page_of(second, other).locator("h1")).to_have_text("Standby")
        first.process.send_signal(signal.SIGKILL)
        expect_health(page, "Connection lost")
        expect(other.locator(".figures")).to_contain_text("20,000 texts", timeout=PATIENCE)
        expect_health(other, "Live")
        expect(other.locator(".band").first).to_be_visible()
        other.goto("about:blank")


def test_a_lost_broker_and_a_stalled_loop_show_above_the_last_topics(deployment, page, monkeypatch):
    deployment.send(ticket_texts(2000))
    with deployment.running({"http.stall_after": "3s", "kafka.timeout": "5s"}) as daemon:
        expect(open_page_of(daemon, page).locator(".figures")).to_contain_text("2,000 texts", timeout=PATIENCE)

        released, commit = Event(), Transactions.commit
        monkeypatch.setattr(Transactions, "commit", lambda *arguments: released.wait(120) and commit(*arguments))
        deployment.send([Text("printer", stream="stream-0")])
        expect(page.get_by_role("alert")).to_contain_text("Stalled", timeout=PATIENCE)
        expect(page.locator(".band").first).to_be_visible()
        released.set()
        expect_health(page, "Live")
        page.goto("about:blank")

    with deployment.running() as daemon:
        expect(open_page_of(daemon, page).locator(".figures")).to_contain_text("2,001 texts", timeout=PATIENCE)
        deployment.broker.kill()
        try:
            expect(page.get_by_role("alert")).to_contain_text("Broker lost", timeout=PATIENCE)
            expect(page.locator(".band").first).to_be_visible()
        finally:
            deployment.broker.start()
        wait_until(lambda: daemon.state() == "active")
        expect_health(page, "Live")
        page.goto("about:blank")
