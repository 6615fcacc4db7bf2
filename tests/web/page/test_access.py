"""axe-core's rules for accessibility, on each kind of page."""

from tests.web.page.steps import as_phone, violations
from tests.web.story import OUTAGE, THEME, between, story


def test_no_page_breaks_a_rule_in_light_or_dark(page, live):
    def check(address, drawn):
        page.goto(f"{live}#{address}")
        page.locator(drawn).first.wait_for()
        assert violations(page) == [], address

    check(f"open={THEME}&{between(19, 22)}", ".member")
    check("view=texts&search=yukos&where=version%3D114", ".homes")
    as_phone(page)
    check(f"topic={OUTAGE}&alarm={story().alarms_of(OUTAGE)[2].data.position}", "main:has(.alarm) .breakdown")
    check("view=digest", ".entries")
