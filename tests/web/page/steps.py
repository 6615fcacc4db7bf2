"""What tests do on the page, and read from it."""

from axe_playwright_python.sync_playwright import Axe

from tracker.web.page import write_report


def open_report(page, tracker, folder, title="Report", address=""):
    write_report(tracker, folder / "report.html", title)
    page.goto("about:blank")  # or a second report would only change the address
    page.goto(f"{(folder / 'report.html').as_uri()}#{address}")


def as_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def look_again(page):
    """As when its tab is shown, which spares a test the wait for the next look."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    return page


def column(page, name):
    page.locator("table").wait_for()
    return page.locator(f"td.{name}").all_inner_texts()


def labels(page):
    return column(page, "label a")


def drag(page, selector, start, end):
    """Across an element, between two shares of its width."""
    box = page.locator(selector).bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + 22)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + 22)
    page.mouse.up()


def violations(page, within=None):
    """Of axe-core's rules for accessibility."""
    page.locator("[aria-busy=true]").wait_for(state="detached")
    found = Axe().run(
        page, within, options={"resultTypes": ["violations"], "rules": {"target-size": {"enabled": True}}}
    )
    return [(rule["id"], node["html"]) for rule in found.response["violations"] for node in rule["nodes"]]
