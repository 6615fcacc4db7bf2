"""The views of the archive. Most run on both forms of the page, which must agree."""

import csv
import json
import re

from msgspec.structs import replace
from playwright.sync_api import expect

from tests.web.page.steps import press
from tests.web.story import FORMULA, NEWCOMER, OUTAGE, PRINTER, RISING, THEME, YUKOS, between, story
from tests.web.support import served
from tracker.archive.messages import ArchiveUnavailableError, Delivery
from tracker.archive.store import Archive
from tracker.config.text import TextConfig
from tracker.text.search import Search
from tracker.web import carried
from tracker.web.page import write_report

BAR = 12 * 3600  # seconds, in a chart of what a search finds in the whole story


def ids(texts):
    return [text.id for text in texts]


def exported(page, name):
    with page.expect_download() as download:
        press(page, f"Export as {name}")
    return download.value.path().read_text("utf-8-sig").splitlines()


def test_a_topics_texts_are_paged_broken_down_and_exported_for_the_range(page, report, live):
    outage, listed, files = story().texts_of(OUTAGE, 15, 23), page.locator(".text-panel .id"), []
    for form in (report, live):
        page.goto(f"{form}#topic={OUTAGE}&{between(15, 23)}")
        expect(listed).to_have_text(ids(outage[::-1][:20]))
        expect(page.locator(".text-panel .when").first).to_have_text("21 May 2025, 23:48")
        page.locator(".text-panel").get_by_role("button", name="Show more").click()
        expect(page.locator(".text-panel li").nth(20)).to_be_focused()
        expect(listed).to_have_text(ids(outage[::-1]))

        expect(page.locator(".breakdown li").first).to_contain_text(re.compile(r"115\.10.*80% against 3\d%"))
        page.locator(".breakdown").get_by_role("button", name="115.10").click()
        expect(page.locator(".text-panel header")).to_contain_text("96 texts found in this range")
        records = [json.loads(line) for line in exported(page, "JSON Lines")]
        assert [each["id"] for each in records] == ids(text for text in outage if text.fields["version"] == "115.10")

        page.goto(f"{form}#topic={YUKOS}&order=oldest")
        expect(listed).to_have_text(ids(story().texts_of(YUKOS)))
        page.goto(f"{form}#view=texts&theme={THEME}&search=hyperlink")
        expect(listed).to_have_text(ids(story().texts_of(PRINTER)[:1]))
        files.append((records, list(csv.reader(exported(page, "CSV")))))
    assert files[0] == files[1] and files[0][1][1][2] == f"'{FORMULA}"


def test_an_alarm_whose_texts_went_to_another_topic_leads_there(page, tmp_path):
    (alarm,) = story().alarms_of(NEWCOMER)
    taken = ids(alarm.data.examples[1:])
    topics = [RISING if text.id in taken else topic for text, topic in zip(story().texts, story().topics, strict=True)]
    moved = story()._replace(topics=topics)
    with Archive(tmp_path / "archive.sqlite", TextConfig()) as archive:
        archive.store(Delivery(texts=moved.texts, update=moved.update()))
        write_report(tracker := moved.tracker(), tmp_path / "report.html", archive=archive)
        with served(tracker, archive=lambda: archive) as server:
            for form in (server.url, (tmp_path / "report.html").as_uri()):
                page.goto(f"{form}#topic={NEWCOMER}&alarm={alarm.data.position}")
                expect(page.locator(".moved")).to_have_text("Most of these texts are now in refund, late.")


def test_a_search_of_texts_follows_the_archives_rules(page, report, live):
    searches = ["ADD-ONS report 7*", '"report 12" -printer', "yukos OR lógin 3", "אחרון 100", "<b>printer"]
    for form in (report, live):
        page.goto(f"{form}#last=0")
        page.get_by_role("link", name="Texts", exact=True).click()
        for search in searches:
            page.get_by_role("searchbox").fill(search)
            found = [text for text in story().texts if Search(search).matches(text.text)]
            assert found
            expect(page.locator(".text-panel .id")).to_have_text(ids(found[::-1][:20]))
            expect(page.locator(".bars.found rect")).to_have_count(
                len({text.timestamp.timestamp() // BAR for text in found})
            )
        expect(page.locator("mark")).to_have_text(["b", "printer"])
        expect(page.locator(".homes li")).to_have_text("printer, toner1")
        assert page.locator("b").count() == 0


def test_the_digest_is_the_archives(page, report, live):
    for form in (report, live):
        page.goto(f"{form}#view=digest")
        expect(page.locator(".trend-new a")).to_have_text(["login, loop"])
    page.goto(f"{live}#view=digest&{between(27, 34)}")
    expect(page.locator(".trend-fading")).to_contain_text("140 → 0 texts")
    press(page, "Earlier")
    page.locator(".trend-new").get_by_role("link").click()
    expect(page.locator(".facts")).to_contain_text("Texts in this range140")


def test_a_report_that_lacks_room_has_the_alarms_texts_and_says_so(page, story_archive, tmp_path, monkeypatch):
    monkeypatch.setattr(carried, "MAX_BYTES", 30_000)
    write_report(story().tracker(), tmp_path / "report.html", archive=story_archive)
    block = re.search(r'id="data-texts-0">(.*)</script>', (tmp_path / "report.html").read_text())[1]
    assert 24_000 < len(block.encode()) < 30_100
    page.goto(f"{(tmp_path / 'report.html').as_uri()}#topic={YUKOS}&order=oldest")
    expect(page.locator(".text-panel .id").nth(4)).to_have_text(story().texts_of(YUKOS)[4].id)
    rows = json.loads(block)["rows"]
    expect(page.locator(".text-panel")).to_contain_text(f"carries {len(rows)} of {len(story().texts):,} texts")
    assert {each.id for event in story().events if event.is_alarm for each in event.data.examples} <= {
        row[0] for row in rows
    }


def test_examples_stand_in_while_the_archive_is_away(page, story_archive):
    def archive():
        if away:
            raise ArchiveUnavailableError("The database doesn't answer.")
        return story_archive

    away = True
    page.expected_faults += ["503"]
    with served(story().tracker(), archive=archive) as server:
        page.goto(f"{server.url}#topic={YUKOS}")
        expect(page.get_by_role("alert")).to_have_text("The database doesn't answer.")
        expect(page.locator(".text-panel .id").first).to_be_visible()
        away = False
        press(page, "Refresh")
        expect(page.locator(".text-panel .id")).to_have_count(12)
        page.goto("about:blank")


def test_with_a_sentence_model_texts_can_be_searched_by_meaning(page, story_archive, monkeypatch):
    def texts(query):
        asked.append((query.about, query.search, query.order))
        return by_words(replace(query, about="", search=query.about and "yukos", order="oldest"))

    asked, by_words, tracker = [], story_archive.texts, story().tracker()
    monkeypatch.setattr(story_archive, "texts", texts)
    tracker.config = replace(tracker.config, text=replace(tracker.config.text, sentence_model="any"))
    page.expected_faults += ["400"]  # the archive has no model for its other answers
    with served(tracker, archive=lambda: story_archive) as server:
        page.goto(f"{server.url}#view=texts&last=0&search=oil+firm")
        press(page, "By meaning")
        expect(page.locator(".text-panel .id")).to_have_text(ids(story().texts_of(YUKOS)))
        page.goto("about:blank")
    assert asked[-1] == ("oil firm", "", "closest")
