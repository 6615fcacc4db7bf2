"""Make dashboard.png from the demo feed. It needs Playwright and Chromium, and looks best with the font Inter."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from tracker.api import Tracker
from tracker.config.http import HttpConfig
from tracker.evaluation.tickets import tickets
from tracker.web.health import Health
from tracker.web.metrics import Metrics
from tracker.web.site import serve

WIDTH, HEIGHT = 1280, 900

tracker = Tracker()
tracker.feed([ticket.text for ticket in tickets(days=24)])
with serve(HttpConfig(port=0), Metrics(Health("active")), lambda: [tracker]) as server, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, reduced_motion="reduce")
    page.goto(server.url)
    chart = page.locator(".river").bounding_box()
    clip = {"x": 0, "y": 0, "width": 2 * chart["x"] + chart["width"], "height": chart["y"] + chart["height"] + 15}
    page.screenshot(path=Path(__file__).with_name("dashboard.png"), clip=clip)
