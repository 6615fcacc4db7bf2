"""The page beside a process whose state changes."""

from datetime import timedelta

from msgspec.structs import replace
from numba import njit
from numba.core import event as numba_events
from playwright.sync_api import expect

from tests.web.page.steps import labels, look_again, press
from tests.web.story import OUTAGE, day, story
from tests.web.support import FED, TOKEN, add_event, ask, fed, served, texts
from tracker.api import Tracker
from tracker.archive.messages import Delivery
from tracker.archive.store import Archive
from tracker.config.text import TextConfig
from tracker.web import live_events
from tracker.web.links import topic_link


def test_it_follows_the_daemon_from_its_first_start_to_a_lost_connection(page):
    tracker = Tracker()
    page.expected_faults += ["net::ERR_"]
    with served(state="starting", token=TOKEN) as server:
        with numba_events.trigger_event("numba:compile", {"dispatcher": njit(lambda: 0)}):
            page.goto(server.url)
            expect(page.locator("h1")).to_have_text("Compiling")
        server.health.state = "standby"
        expect(look_again(page).locator("h1")).to_have_text("Standby")
        tracker.feed(texts()[:100])
        server.trackers.append(tracker)
        server.health.state = "active"
        expect(look_again(page).locator("h1")).to_have_text("Collecting the starting set")
        tracker.feed(texts()[100:1000])
        page.get_by_label("Search topics").fill("e")
        tracker.feed(texts()[1000:FED])
        server.health.state = "broker_lost"
        expect(page.locator(".figures")).to_contain_text(f"{FED:,} texts")
        expect(page.get_by_role("alert")).to_contain_text("Broker lost")
        expect(page.locator("input:focus")).to_have_value("e")
        assert page.faults == []
    expect(look_again(page).get_by_role("alert")).to_contain_text("Connection lost")
    expect(page.locator(".band").first).to_be_visible()
    with served(tracker, port=server.port):
        expect(page.locator(".health")).to_have_text("Live")


def test_a_feed_that_has_gone_silent_says_so(own_page, monkeypatch):
    page = own_page
    with served(story().tracker()) as server:
        page.clock.set_fixed_time(day(63))
        monkeypatch.setattr(server.health, "idle_seconds", lambda: {"default": 5})
        page.goto(server.url)
        expect(page.locator(".health")).to_have_text("Live")  # old texts are still coming
        monkeypatch.setattr(server.health, "idle_seconds", lambda: {"default": 100})
        expect(look_again(page).get_by_role("alert")).to_contain_text("Silent. The newest text is 3 days old.")
        page.clock.set_fixed_time(day(60) + timedelta(hours=1))
        expect(look_again(page).locator(".health")).to_have_text("Live")  # as long a pause as it often has
        page.goto("about:blank")


def test_another_run_of_the_same_length_replaces_the_topics(page):
    events = [replace(each, data=replace(each.data, label=each.data.label.upper())) for each in story().events]
    with served(story().tracker(), state="finished") as server:
        page.goto(server.url)
        assert "refund, late" in labels(page)
        server.trackers[:] = [story()._replace(events=events).tracker()]
        expect(look_again(page).locator("table")).to_contain_text("REFUND, LATE")
        page.goto("about:blank")


def test_the_address_and_the_page_name_one_stream_also_without_a_connection(page):
    page.expected_faults += ["net::ERR_"]
    with served(story("us").tracker(story("eu").tracker())) as server:
        page.goto(f"{server.url}#stream=us&search=zzzz")
        page.get_by_label("Stream", exact=True).select_option("eu")
        expect(page.locator(".band").first).to_be_visible()
        expect(page.get_by_label("Search topics")).to_have_value("")
        page.locator(f"td a[data-subject='{OUTAGE}']").click()
        expect(page.locator("h1")).to_have_text("extensions, store")
    page.goto(topic_link(server.url, "us", OUTAGE))
    expect(page.locator("h1")).to_have_text("Connection lost")
    expect(page.get_by_label("Stream", exact=True)).to_have_value("us")


def test_texts_stay_under_the_reader_until_asked_to_move(page):
    tracker = Tracker()
    tracker.feed(texts()[:1000])
    with served(tracker) as server:
        page.goto(topic_link(server.url, "default", ask(server, "/api/topics").json["topics"][0]["id"]))
        ids = page.locator(".typical .id")
        ids.first.click()
        before = ids.all_inner_texts()
        tracker.feed(texts()[1000:FED])
        expect(look_again(page).locator(".figures")).to_contain_text(f"{FED:,} texts")
        assert (page.evaluate("getSelection().toString()"), ids.all_inner_texts()) == (before[0], before)
        press(page, "Refresh")
        expect(ids).not_to_have_text(before)
        page.goto("about:blank")


def test_the_archives_texts_stay_put_too_and_are_not_said_to_be_lacking(page, tmp_path):
    def read(some):
        archive.store(Delivery(texts=some, update=tracker.feed(some)))

    tracker = Tracker()
    with (
        Archive(tmp_path / "archive.sqlite", TextConfig()) as archive,
        served(tracker, archive=lambda: archive) as server,
    ):
        read(texts()[:800])
        page.goto(topic_link(server.url, "default", ask(server, "/api/topics").json["topics"][0]["id"]))
        panel = page.locator(".text-panel")
        expect(panel).to_contain_text("in this range when loaded")
        before = panel.inner_text()
        read(texts()[800:1600])
        expect(look_again(page).locator(".figures")).to_contain_text("1,600 texts")
        assert panel.inner_text() == before
        page.goto("about:blank")


def test_a_stalled_daemon_shows_no_topic_under_anothers_address(page):
    with served(fed()[0], stall_after="0s") as server:
        first, second = ask(server, "/api/topics").json["topics"][:2]
        page.goto(topic_link(server.url, "default", first["id"]))
        expect(page.locator("h1")).to_have_text(first["label"])
        server.health.beat()
        expect(look_again(page).get_by_role("alert")).to_contain_text("Stalled")
        page.goto(topic_link(server.url, "default", second["id"]))
        expect(page.locator("h1")).to_have_count(0)
        expect(page).to_have_title("Topic tracker")
        page.goto("about:blank")


def test_an_event_source_that_finds_no_place_comes_back_and_misses_nothing(page, monkeypatch):
    monkeypatch.setattr(live_events, "MAX_SUBSCRIBERS", 0)
    monkeypatch.setattr(live_events, "_RETRY_SECONDS", 0.1)
    tracker, _ = fed()
    with served(tracker) as server:
        page.goto(server.url)
        page.evaluate(
            """() => new Promise((resolve) => {
                const source = new EventSource("api/events/live");
                window.first = new Promise((got) => (source.onmessage = (message) => got(JSON.parse(message.data).id)));
                source.addEventListener("busy", () => resolve());
                source.onerror = () => source.readyState === EventSource.CLOSED && resolve((window.first = "gave up"));
            })"""
        )
        event = add_event(tracker, "emerged", 900)
        monkeypatch.setattr(live_events, "MAX_SUBSCRIBERS", 1)
        assert page.evaluate("window.first") == event.id
        page.goto("about:blank")


def test_a_changed_token_is_asked_for_in_the_page(own_page):
    page, tracker = own_page, story().tracker()
    page.expected_faults += ["401", "net::ERR_"]
    with served(tracker, token=TOKEN) as server:
        page.goto(server.url)
        expect(page.locator(".health")).to_have_text("Live")
    with served(tracker, token="the-new-tökén-for-tests", port=server.port):
        expect(look_again(page).locator("h1")).to_have_text("This tracker asks for its token")
        page.reload()  # with a password that is now wrong
        page.get_by_label("Token").fill("a guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("refused")
        page.get_by_label("Token").fill("the-new-tökén-for-tests")
        page.keyboard.press("Enter")
        expect(page.locator(".band").first).to_be_visible()
