"""Curation and watches, on the real engine."""

from playwright.sync_api import expect

from tests.web.page.steps import labels, look_again, open_report, press, violations
from tests.web.support import ask, served, texts
from tracker.api import Tracker
from tracker.commands import Receipt
from tracker.records import Text
from tracker.web.links import topic_link

NAME = "<b>Invoices</b> & more"
WRITE_TOKEN = "a-token-for-changes"


def changeable(**settings):
    tracker = Tracker()
    tracker.feed(texts()[:800])
    return served(tracker, submit=lambda command: Receipt(tracker.apply(command).events), **settings)


def test_a_topic_is_renamed_muted_merged_and_unmerged_with_the_token_for_changes(page):
    page.expected_faults += ["403"]
    with changeable(write_token=WRITE_TOKEN) as server:
        heir, topic = ask(server, "/api/topics").json["topics"][:2]
        page.goto(topic_link(server.url, "default", topic["id"]))
        press(page, "Rename")
        page.get_by_label("Name", exact=True).fill(NAME)
        page.get_by_label("Token for changes").fill("a guess")
        page.keyboard.press("Enter")
        expect(page.locator("dialog [role=alert]")).to_contain_text("http.write_token")
        assert violations(page, "dialog") == []
        page.get_by_label("Token for changes").fill(WRITE_TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(NAME)

        press(page, "Mute")
        page.keyboard.press("Enter")
        expect(page.locator(".subject .state")).to_have_text(["live", "muted"])
        press(page, "Merge")
        page.keyboard.type(f"#{heir['id']}\n")
        expect(page.locator(".facts")).to_contain_text("Merged into")
        expect(page.locator(".life li strong").first).to_contain_text("Merged into")
        expect(page.locator(".life")).to_contain_text(f"Named {NAME}")
        press(page, "Unmerge")
        page.keyboard.press("Enter")
        expect(page.locator(".life")).to_contain_text(f"to go on with {NAME}")
        page.goto("about:blank")


def test_a_watch_is_added_counts_raises_an_alarm_and_is_removed(page, tmp_path):
    with changeable() as server:
        (tracker,) = server.trackers
        page.goto(f"{server.url}#view=watches")
        expect(page.get_by_text("There is no watch yet.")).to_be_visible()
        press(page, "Add a watch")
        page.locator("dialog input:focus").fill(NAME)
        page.get_by_label("Search, if not").fill("acme*")
        page.get_by_label("every hit").check()
        press(page, "Add")
        expect(page.locator(".watch-list li")).to_contain_text(f"{NAME}acme*0 textsNo alarm")

        press(page, "Add a watch")
        page.keyboard.insert_text(NAME)
        page.keyboard.press("Enter")
        expect(page.locator("dialog [role=alert]")).to_contain_text("A watch has this name.")
        page.get_by_label("Name", exact=True).fill("globex")
        page.keyboard.press("Enter")
        expect(page.locator(".watch-list li").last).to_contain_text("globexglobex0 texts")

        time = texts()[799].timestamp
        tracker.feed([Text("Acme is down", "first", time), Text("AcmeCorp too", "second", time)])
        expect(look_again(page).locator(".watch-list li").first).to_contain_text("2 textsmedium")
        page.get_by_role("link", name=NAME).click()
        expect(page.locator(".typical .id")).to_have_text(["second", "first"])

        open_report(page, tracker, tmp_path)
        assert NAME not in labels(page)
        page.locator(".card", has_text="Watch · medium").click()
        expect(page.locator(".alarm .id")).to_have_text(["first", "second"])
        expect(page.get_by_role("button", name="Remove")).to_have_count(0)

        page.goto(f"{server.url}#view=watches")
        expect(page.locator(".watch-list .named")).to_have_text([NAME, "globex"])
        page.get_by_role("link", name=NAME).click()
        press(page, "Remove")
        press(page, "Remove")
        expect(page.locator(".watch-list .named")).to_have_text(["globex"])
        page.goto("about:blank")
