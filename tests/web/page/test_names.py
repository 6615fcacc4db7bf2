"""The names report's index."""

from playwright.sync_api import expect

from tests.web.page.steps import violations
from tracker.config.text import TextConfig
from tracker.names.messages import Cluster, Document, NameResult
from tracker.web.names_report import name_section, report_page


def test_a_long_index_shows_that_it_scrolls_and_has_a_way_back(page, tmp_path):
    cluster, document = Cluster(["a"], 1, "banjo", ["banjo"], 7, [1]), Document("a", "Tom plays.")
    section = name_section(NameResult("Tom Mitchell", "auto", "mean", [cluster]), [document], TextConfig())
    sections = {f"Name {number}": section for number in range(30)}
    (tmp_path / "names.html").write_text("".join(report_page("many", sections)), "utf-8")
    page.goto((tmp_path / "names.html").as_uri())
    cut = page.get_by_role("link", name="Name 20")
    expect(cut).to_be_in_viewport(ratio=0.3)
    expect(cut).not_to_be_in_viewport(ratio=0.7)
    assert violations(page, "nav, #name-0") == []
    page.get_by_role("link", name="Name 29").click()
    expect(page.locator("nav")).not_to_be_in_viewport()
    page.get_by_role("link", name="All names").click()
    expect(page.locator("nav")).to_be_in_viewport()
