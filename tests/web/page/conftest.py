"""One Chromium for all the page's tests. Any console error or request to elsewhere fails a test."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.story import story
from tests.web.support import TOKEN, served
from tracker.archive.messages import Delivery
from tracker.archive.store import Archive
from tracker.config.text import TextConfig
from tracker.web.page import write_report

expect.set_options(timeout=30_000)
_DESKTOP = {"width": 1280, "height": 900}
_CHROMIUMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"  # the lightest first
_OWN_ADDRESS = re.compile(r"file:|data:|blob:|http://127\.0\.0\.1:")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames and "broker" not in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("chromium"))


@pytest.fixture(scope="package")
def browser():
    if not (chromium := next(filter(None, map(shutil.which, _CHROMIUMS)), None)):
        pytest.skip("needs Chromium: apt-get install chromium-headless-shell")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


def _watched_page(browser):
    credentials = {"username": "anyone", "password": TOKEN}
    page = browser.new_page(viewport=_DESKTOP, reduced_motion="reduce", has_touch=True, http_credentials=credentials)
    page.faults = faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: _OWN_ADDRESS.match(sent.url) or faults.append(sent.url))
    return page


def _lent(page):
    page.faults.clear()
    page.expected_faults = []  # parts of those that a test brings about
    yield page
    faults = list(page.faults)
    page.goto("about:blank")
    assert [fault for fault in faults if not any(part in fault for part in page.expected_faults)] == []


@pytest.fixture(scope="package")
def shared_page(browser):
    return _watched_page(browser)


@pytest.fixture
def page(shared_page):
    """All tests have the same, since a new one costs more than most of them."""
    shared_page.set_viewport_size(_DESKTOP)
    shared_page.emulate_media(color_scheme="light")
    yield from _lent(shared_page)


@pytest.fixture
def own_page(browser):
    """For a test that leaves something behind: a clock, a password or a stored choice."""
    with _watched_page(browser) as page:
        yield from _lent(page)


@pytest.fixture(scope="package")
def story_archive(tmp_path_factory):
    with Archive(tmp_path_factory.mktemp("archive") / "archive.sqlite", TextConfig()) as archive:
        archive.store(Delivery(texts=story().texts, update=story().update()))
        yield archive


@pytest.fixture(scope="package")
def report(story_archive, tmp_path_factory):
    """The address of the story's report."""
    path = tmp_path_factory.mktemp("story") / "report.html"
    write_report(story().tracker(), path, archive=story_archive)
    return path.as_uri()


@pytest.fixture(scope="package")
def live(story_archive):
    """The address of the story's live page."""
    with served(story().tracker(), state="finished", archive=lambda: story_archive) as server:
        yield server.url
