"""The overview's cards, chart and table, on the scripted story."""

import re
from datetime import timedelta

import numpy as np
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.feeds import NEW, STANDING, Feed
from tests.web.page.steps import as_phone, column, drag, labels, open_report, press
from tests.web.story import HEBREW, OUTAGE, PRINTER, SCANNER, THEME, YUKOS, between, story
from tests.web.support import add_event
from tracker.api import Tracker
from tracker.records import Text
from tracker.topics.reporting.history import NO_TOPIC, Placements


def test_the_worst_alarm_leads_and_opens_on_the_texts_that_raised_it(page, report):
    first, worst, later = story().alarms_of(OUTAGE)
    page.goto(f"{report}#{between(15, 29)}")
    expect(page.locator(".card .line:first-child")).to_have_text(
        ["New · high21 May, 02:15–04:07", "Surge · medium26 May, 17:24"]
    )
    expect(page.locator(".card.high")).to_contain_text("80% on version 115.10, against 10%")
    press(page, "Newest")
    expect(page.locator(".card .badge")).to_have_text(["Surge · medium", "New · high"])
    page.locator(".card.high").click()
    expect(page.locator(".alarm .id")).to_have_text(
        [each.id for event in (first, worst) for each in event.data.examples]
    )
    page.locator(".life").get_by_role("link", name="26 May 2025").click()
    expect(page.locator(".alarm .id")).to_have_text([each.id for each in later.data.examples])

    # On a phone's width both episodes fall on one spot.
    page.set_viewport_size({"width": 170, "height": 700})
    page.goto(f"{report}#search=batteries")
    page.locator(".marker").click()
    expect(page.locator(".alarm .badge")).to_have_text(["medium", "high"])


def test_a_search_finds_earlier_words_by_stem_and_a_merged_topic_has_its_own_texts(page, report):
    page.goto(report)
    for search in ["add-ons", "ADDON", "battery", "disabling", "certificate", "extension batteries", f"#{OUTAGE}"]:
        page.get_by_label("Search topics").fill(search)
        assert labels(page) == ["extensions, store"], search
    page.get_by_label("Search topics").fill("add-ons")
    expect(page.locator("td.label")).to_contain_text("earlier: add-ons")
    page.get_by_label("Search topics").fill("zzzz")
    expect(page.get_by_text("No topic matches.")).to_be_visible()

    page.get_by_label("Search topics").fill("yukos")
    assert column(page, "texts") == ["12"]
    expect(page.locator(".band")).to_have_attribute("data-subject", str(YUKOS))
    page.locator("td.label a").click()
    expect(page.locator(".facts dd")).to_have_text(["12", "printer, toner", "31 May 2025, 06:00", "3 Jun 2025, 22:00"])
    expect(page.locator(".bars rect")).to_have_count(12)
    page.goto(f"{report}#{between(29, 35)}")
    page.locator(".card").click()
    expect(page.locator(".alarm .id")).to_have_text([text.id for text in story().texts_of(YUKOS)[:5]])


def test_a_theme_opens_into_its_topics_in_the_chart_and_the_table(page, report):
    bands = page.locator(f".band[data-subject='theme-{THEME}'], .band[data-subject='{PRINTER}']")
    page.goto(report)
    assert labels(page)[0] == "printer, toner"  # its theme has most of the texts, and would hide all that happens
    page.goto(f"{report}#{between(19, 22)}")
    assert (labels(page)[1], column(page, "texts")[1]) == ("office machines", "45")
    expect(bands).to_have_attribute("data-subject", f"theme-{THEME}")
    press(page, "2 topics")
    assert labels(page)[1:4] == ["office machines", "printer, toner", "scanner, driver"]
    assert column(page, "texts")[1:4] == ["45", "30", "15"]
    expect(bands).to_have_attribute("data-subject", str(PRINTER))
    press(page, "2 topics")

    page.locator(f".name[data-subject='theme-{THEME}'] text").first.click()
    expect(page.locator("h1")).to_have_text("office machines")
    expect(page.locator(".band")).to_have_count(2)
    page.locator(f"td a[data-subject='{SCANNER}']").click()
    expect(page.locator(".relatives")).to_contain_text("Topics that grew out of itextensions, store")
    expect(page.locator(".facts")).to_contain_text("Themeoffice machines")
    page.keyboard.press("Escape")
    expect(page.locator("h1")).to_have_text("office machines")
    page.keyboard.press("Escape")
    press(page, "Topics")
    assert labels(page)[1] == "printer, toner"


def test_trends_sort_as_they_read_and_a_label_is_cut_at_its_end(page, report):
    page.goto(report)
    label = page.locator(f"td a[data-subject='{HEBREW}']")
    first_word = """({ firstChild }) => {
        getSelection().setBaseAndExtent(firstChild, 0, firstChild, 5);
        return getSelection().getRangeAt(0).getBoundingClientRect().x;
    }"""
    box = label.bounding_box()
    assert label.evaluate("(link) => link.scrollWidth") > box["width"]
    assert box["x"] < label.evaluate(first_word) < box["x"] + box["width"]

    press(page, "Trend")
    trends = dict(zip(labels(page), column(page, "trend"), strict=True))
    assert list(trends)[:4] == ["login, loop", "refund, late", "holiday, hours", "invoice, VAT"]
    ratios = [float(found[1]) for trend in trends.values() if (found := re.fullmatch(r"▲ (.+)×", trend))]
    assert trends["login, loop"] == "▲ new" and len(ratios) > 1 and ratios == sorted(ratios, reverse=True)
    page.goto(f"{report}#{between(30, 60)}&search=holiday")
    assert (column(page, "trend"), column(page, "since")) == (["▲ back"], ["1 May 2025"])


def test_the_chart_answers_the_pointer_and_keeps_its_colours(page, report):
    page.goto(report)
    name, band = (
        page.locator(f".name[data-subject='{OUTAGE}'] text").first,
        page.locator(f".band[data-subject='{OUTAGE}']"),
    )
    colour = band.get_attribute("style")
    name.hover()
    expect(page.locator("#tooltip")).to_contain_text("150 texts in this range")
    drag(page, ".plot", 0.25, 0.5)
    expect(page.locator(".river .note")).to_contain_text(re.compile("^1[56] May 2025 to 3[01] May 2025"))
    assert band.get_attribute("style") == colour
    expect(page.locator(".plot:focus")).to_have_css("outline-style", "none")
    drag(page, ".map", 0.4, 0.6)
    expect(page.locator(".river .note")).to_contain_text(re.compile("^2[78] May 2025 to 1[12] Jun 2025"))


def test_a_phone_can_sort_tap_a_bar_and_see_what_has_merged(page, report):
    phone = as_phone(page)
    phone.goto(report)
    phone.get_by_label("Sort").select_option("-since")
    assert labels(phone)[0] == "login, loop"
    expect(phone.locator("td.since").first).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    phone.get_by_label("Search topics").fill("yukos")
    expect(phone.locator("td.label").get_by_text("merged")).to_be_visible()
    phone.locator("td.label a").tap()
    phone.locator(".bars rect").nth(3).tap()
    expect(phone.locator("#tooltip")).to_be_visible()
    expect(phone.locator("#tooltip")).to_contain_text("1 text of")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_short_file_says_that_it_is_all_starting_set_and_shows_what_began_late(page, tmp_path):
    feed = Feed(per_day=40)
    feed.run(100, STANDING[:3])
    feed.mix_in([feed.about(NEW) for _ in range(20)], every=2)
    feed.tracker.finish()
    open_report(page, feed.tracker, tmp_path)
    expect(page.locator(".news")).to_contain_text("All 140 texts went into the starting set")
    assert set(page.locator(".card .badge").all_inner_texts()) == {"New · low"}
    titles = " ".join(page.locator(".card h3").all_inner_texts())
    assert any(word in titles for word in NEW) and not any(word in titles for words in STANDING[:3] for word in words)


def test_with_dates_alone_the_last_day_has_a_whole_bar(page, tmp_path):
    dated = [replace(text, timestamp=text.timestamp.replace(hour=0, minute=0, second=0)) for text in story().texts]
    open_report(page, story()._replace(texts=dated).tracker(), tmp_path, address=f"topic={PRINTER}")
    expect(page.locator(".history .note")).to_have_text("1 May 2025 to 29 Jun 2025 · each bar is 1 day")
    chart, first, last = (
        each.bounding_box() for each in (page.locator(".plot"), *page.locator(".bars rect").all()[::59])
    )
    assert abs(last["width"] - first["width"]) < 1 and last["x"] + last["width"] <= chart["x"] + chart["width"]


def with_runs(topics, lengths):
    """A tracker in which each of these topics has the next so many texts."""
    tracker, size = Tracker(), sum(lengths)
    tracker.feed([Text("")] * size)
    for topic in sorted(set(topics) - {NO_TOPIC}):
        add_event(tracker, "emerged", topic, severity="low")
    placed = np.arange(1, size + 1), np.full(size, np.nan), np.repeat(topics, lengths), np.full(size, NO_TOPIC)
    tracker.streams["default"].history.record([], Placements(*placed))
    return tracker


def test_a_story_that_comes_back_is_named_again_and_a_narrow_peak_upright(page, tmp_path):
    open_report(page, with_runs([1, NO_TOPIC, 1], [60, 2000, 60]), tmp_path)
    expect(page.locator(".name")).to_have_count(2)
    open_report(as_phone(page), with_runs([NO_TOPIC, 1, NO_TOPIC], [20_000, 900, 20_000]), tmp_path)
    expect(page.locator(".name")).to_have_attribute("transform", re.compile("rotate"))


def test_an_alarm_that_worsens_two_days_later_keeps_its_card(page, tmp_path):
    (medium,) = story().alarms_of(YUKOS)
    worse = replace(medium.data, severity="high", position=medium.data.position + 40)
    high = replace(medium, id="worse", time=medium.time + timedelta(hours=36), data=worse)
    events = sorted([*story().events, high], key=lambda event: event.data.position)
    open_report(page, story()._replace(events=events).tracker(), tmp_path, address=between(29, 35))
    expect(page.locator(".card .line:first-child")).to_have_text(["New · high1 Jun, 14:00 – 3 Jun"])


def test_a_rare_story_leads_a_bigger_batch_that_comes_regularly(page, tmp_path):
    tracker = with_runs([NO_TOPIC, 1] * 4 + [NO_TOPIC, 2], [1200, 300] * 4 + [1000, 150])
    add_event(tracker, "surged", 1, label="regular", severity="high", position=4210)
    add_event(tracker, "surged", 2, label="rare", severity="high", position=7010)
    open_report(page, tracker, tmp_path)
    expect(page.locator(".card h3")).to_have_text(["rare", "regular"])


def test_a_topic_that_only_fades_from_the_start_is_not_among_the_most_changing(page, tmp_path):
    open_report(page, with_runs(range(1, 29), [600] + [200] * 27), tmp_path)
    expect(page.locator(".band")).to_have_count(26)
    expect(page.locator(".band[data-subject='1']")).to_have_count(0)
    press(page, "Biggest")
    expect(page.locator(".band[data-subject='1']")).to_have_count(1)
