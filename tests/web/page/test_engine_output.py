"""The page on what the engine makes of the ticket feed."""

import pytest
from playwright.sync_api import expect

from tests.web.page.steps import column, labels, open_report, press
from tests.web.support import add_event, ask, fed, served, texts
from tracker.api import Tracker
from tracker.records import Evidence, Example, Lifetime, Rates
from tracker.web.links import topic_link

MARKUP = "</script><!--<img src=x onerror=alert(1)><b>$title&amp;"


@pytest.fixture(scope="module")
def server():
    with served(fed()[0]) as server:
        yield server


def test_the_overview_shows_news_chart_and_table(page, server):
    page.goto(f"{server.url}#group=topics")
    expect(page.locator(".health")).to_have_text("Live")
    alarms = ask(server, "/api/events?alarms=true&order=newest").json["events"]
    assert page.locator(".card h3").first.inner_text() in [alarm["data"]["label"] for alarm in alarms[:3]]
    assert page.locator(".name text").count() >= 5
    sizes = [topic["texts"] for topic in ask(server, "/api/topics?limit=5").json["topics"]]
    assert column(page, "texts")[:5] == [f"{size:,}" for size in sizes]
    press(page, "Topic")
    initials = [label[0].lower() for label in labels(page)]
    assert initials == sorted(initials)


def test_a_link_leads_to_the_topics_story(page, server):
    born = ask(server, "/api/events?type=emerged&order=newest").json["events"][0]["data"]
    page.goto(topic_link(server.url, "default", born["topic"]))
    why = page.get_by_role("region", name="Why it is a topic")
    expect(why).to_contain_text(f"{born['support']} texts")
    expect(why).to_contain_text(born["examples"][0]["text"])
    expect(why).to_contain_text("They were alike")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    page.goto(topic_link(server.url, "default", 99999))
    expect(page.get_by_role("heading", name="No topic 99999")).to_be_visible()


def test_a_report_tells_every_kind_of_event_and_markup_stays_text(page, tmp_path):
    tracker = Tracker()
    tracker.feed(texts(MARKUP)[:800])
    told = {"stream": MARKUP, "label": MARKUP, "keywords": [MARKUP, "kept"], "examples": [Example(MARKUP, MARKUP)]}
    parent = tracker.streams[MARKUP].topics()[0]
    add_event(
        tracker, "emerged", 900, **told, severity="high", parent=parent.id, evidence=Evidence(0.4, 0.8, 0.9, 0.7, 14)
    )
    add_event(tracker, "changed", 900, **told, earlier_keywords=["kept", "gone"])
    add_event(tracker, "retired", 900, **told, lifetime=Lifetime(12, 790, 800))
    add_event(tracker, "grouped", 900, **told, theme=1, theme_label=MARKUP)
    add_event(tracker, "grouped", 900, **told)
    add_event(tracker, "revived", 900, **told, severity="low")
    add_event(tracker, "surged", 900, **told, severity="high", rate=Rates(0.2, 0.02))
    add_event(tracker, "merged", 901, **told, into=900)
    open_report(page, tracker, tmp_path, MARKUP)

    expect(page).to_have_title(MARKUP)
    expect(page.get_by_label("Stream", exact=True)).to_have_value(MARKUP)
    expect(page.locator(".card h3").first).to_have_text(MARKUP)
    page.locator(".card").first.click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    for words in [
        f"Grew out of {parent.label}",
        "Retired after 12 texts",
        "Came back",
        "20% of all texts, 10× its norm",
    ]:
        expect(page.locator(".life")).to_contain_text(words)
    for words in [f"Joined the theme {MARKUP}", "Left its theme"]:
        expect(page.locator(".life")).to_contain_text(words)
    assert (page.locator("ins").inner_text(), page.locator("del").inner_text()) == (MARKUP, "gone")
    expect(page.locator(".birth")).to_contain_text("less than once in a million")
    assert page.locator("img, b").count() == 0
    page.locator(".relatives").get_by_role("link", name=MARKUP).click()
    expect(page.locator(".facts")).to_contain_text("Merged into")


def test_a_report_has_each_stream_with_or_without_times(page, tmp_path):
    tracker = Tracker()
    tracker.feed(texts("timed")[:900] + texts("plain", timed=False)[:700] + texts("short")[:1])
    tracker.finish()
    open_report(page, tracker, tmp_path)
    expect(page.locator(".figures")).to_contain_text("900 texts")
    page.get_by_label("Stream", exact=True).select_option("plain")
    expect(page.locator(".river")).to_contain_text("Texts 1 to 700")
    page.locator("td.label a").first.click()
    expect(page.locator(".bars rect").first).to_be_visible()
    page.get_by_label("Stream", exact=True).select_option("short")
    expect(page.locator(".figures")).to_contain_text("1 text")
    open_report(page, Tracker(), tmp_path)
    expect(page.get_by_role("heading", name="No texts")).to_be_visible()


def test_a_link_to_an_unknown_stream_offers_the_only_one(page, server):
    page.goto(topic_link(server.url, "gone", 1))
    expect(page.locator("h1")).to_have_text("No such stream here")
    page.get_by_label("Stream", exact=True).select_option("default")
    expect(page.locator(".band").first).to_be_visible()
