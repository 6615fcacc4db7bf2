"""The basics in Firefox, which Mozilla's own driver steers: Playwright needs a build of its own."""

import os
import shutil

import pytest

from tests.broker import free_ports, wait_until
from tests.web.story import OUTAGE, story

pytestmark = pytest.mark.chaos
ESCAPE = "\ue00c"  # in WebDriver


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox: apt-get install firefox-esr")
    from marionette_driver.marionette import Marionette  # slow to import, and most runs leave this test out

    log = tmp_path_factory.mktemp("firefox") / "gecko.log"
    firefox = Marionette(bin=os.path.realpath(program), port=free_ports(1)[0], headless=True, gecko_log=str(log))
    firefox.start_session()
    firefox.timeout.implicit = 30
    firefox.set_window_rect(width=1280, height=1000)
    yield firefox
    firefox.cleanup()


@pytest.mark.parametrize("form", ["report", "live"])
def test_the_overview_zoom_search_and_a_topics_texts(firefox, form, request):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def see(selector, text):
        wait_until(lambda: text in find(selector).text, 30)

    firefox.navigate(request.getfixturevalue(form))
    see(".news", "add-ons, disabled, batteries")
    assert find(".band").rect["width"] > 100 and find(".band").value_of_css_property("fill").startswith("oklch")

    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(-300, 0, origin=find(".plot")).pointer_down().pointer_move(0, 0, origin=find(".plot")).perform()
    assert find(".plot .selection").rect["width"] == pytest.approx(300, abs=2)
    firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).pointer_up().perform()
    see(".river .note", "May 2025 to 3")

    find("#search").send_keys("battery")
    see(".topics .note", "1 topic found")
    find(f"td a[data-subject='{OUTAGE}']").click()
    see(".text-panel", story().texts_of(OUTAGE, 0, 30)[-1].text)
    find("h1").send_keys(ESCAPE)
    see("a:focus", "extensions, store")
