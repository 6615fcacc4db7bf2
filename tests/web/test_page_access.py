"""axe-core's rules for accessibility, on each kind of page."""

from tests.web.story import OUTAGE, THEME, between, story
from tests.web.support import violations


def test_no_page_breaks_a_rule_in_light_or_dark(page, phone, live):
    alarm = story().alarms_of(OUTAGE)[0].data.position
    pages = [
        (page, f"open={THEME}&{between(19, 22)}", ".member"),
        (page, "view=texts&search=disabled&where=version%3D114", ".homes"),
        (page, f"topic={OUTAGE}&alarm={alarm}", "main:has(.alarm) .breakdown"),
        (phone, f"topic={OUTAGE}&alarm={alarm}", "main:has(.alarm) .breakdown"),
        (phone, "search=yukos", ".band"),
        (phone, "view=digest", ".entries"),
    ]
    for screen, address, drawn in pages:
        screen.goto(f"{live}#{address}")
        screen.locator(drawn).first.wait_for()
        assert violations(screen) == [], address
