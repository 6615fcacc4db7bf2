"""Getting about: ranges, the address, the Back button and the focus."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.web.page.steps import column, labels, press
from tests.web.story import OUTAGE, between, story
from tracker.notebook import Chart


def test_a_topic_keeps_the_range_and_its_counts_say_what_they_cover(page, report):
    page.goto(f"{report}#{between(15, 23)}")
    assert column(page, "texts")[labels(page).index("extensions, store")] == "120"
    page.locator(f"td a[data-subject='{OUTAGE}']").click()
    expect(page.locator(".facts")).to_contain_text("Texts in this range120In all150")
    expect(page.locator(".history .note")).to_contain_text("16 May 2025 to 23 May 2025")
    shown = page.locator(".columns > :first-child .id")
    expect(shown.first).to_be_visible()
    assert set(shown.all_inner_texts()) <= {text.id for text in story().texts_of(OUTAGE, 15, 23)}
    expect(page.locator(".relatives")).to_contain_text("Its parentscanner, driver")


def test_a_preset_stays_where_the_reader_is_dates_can_be_typed_and_back_retraces_it(page, report):
    shown = page.locator(".river .note")
    page.goto(f"{report}#{between(10, 31)}")
    press(page, "7d")
    expect(shown).to_contain_text("18 May 2025 to 24 May 2025")
    expect(page.get_by_role("button", name="7d")).to_have_attribute("aria-pressed", "true")
    press(page, "Dates…")
    page.get_by_label("From", exact=True).fill("2025-06-10")
    press(page, "Show")
    expect(page.get_by_role("alert")).to_have_text("The range ends before it starts.")
    page.get_by_label("To", exact=True).fill("2025-06-20")
    page.keyboard.press("Enter")
    expect(shown).to_contain_text("10 Jun 2025 to 20 Jun 2025")
    page.go_back()
    expect(shown).to_contain_text("18 May 2025 to 24 May 2025")
    page.go_back()
    expect(shown).to_contain_text("11 May 2025 to 31 May 2025")


def test_a_reload_gives_the_same_view(own_page, report):
    page = own_page
    page.goto(report)
    page.get_by_label("Search topics").press_sequentially("er")
    for name in ["Topic", "Topic", "Biggest", "Retired", "Newest", "Switch between light and dark"]:
        press(page, name)
    before = page.locator("#app").aria_snapshot()
    assert labels(page) == ["scanner, driver", "printer, toner", "extensions, store"]
    page.reload()
    expect(page.locator("html")).to_have_css("background-color", "rgb(15, 18, 23)")
    expect(page.get_by_label("Search topics")).to_have_value("er")
    assert page.locator("#app").aria_snapshot() == before


def test_the_keyboard_never_loses_its_place(page, report):
    page.goto(report)
    page.locator(".plot").press("+")
    expect(page).to_have_url(re.compile(r"last=[1-9]"))
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(re.compile(r"from=\d+"))
    zoomed = page.url
    page.keyboard.press("/")
    expect(page.get_by_label("Search topics")).to_be_focused()

    page.get_by_role("button", name="Show more").press("Enter")
    row = page.locator("td.label a").nth(20)
    expect(row).to_be_focused()
    label, scroll = row.inner_text(), page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.locator("h1:focus")).to_have_text(label)
    page.keyboard.press("Escape")
    expect(row).to_be_focused()
    assert (page.url, page.evaluate("scrollY")) == (zoomed, scroll)


def test_it_gets_about_within_a_notebooks_frame(page, report, tmp_path):
    chart = Chart(Path(report.removeprefix("file://")).read_text(), 800)
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{chart._repr_html_()}')
    page.goto((tmp_path / "notebook.html").as_uri())
    frame = page.frame_locator("iframe")
    for name in ("Switch between light and dark", "Zoom out", "Biggest"):
        press(frame, name)
    frame.locator(".card.high").click()
    expect(frame.locator("h1")).to_have_text("extensions, store")
    frame.get_by_role("link", name="All topics").click()
    expect(frame.get_by_role("button", name="Biggest")).to_have_attribute("aria-pressed", "true")
