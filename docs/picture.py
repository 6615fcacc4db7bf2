"""Make dashboard.png from `tracker demo`. It needs Playwright and Chromium, and looks best with the font Inter."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH, HEIGHT = 1280, 900
TEXTS = 6700  # the picture is taken once the demo has played so many
DEMO = sys.executable, "-m", "tracker", "demo", "--port", "0", "--speed", "3"
HAS_PLAYED = "(texts) => parseInt(document.querySelector('.figures')?.textContent.replace(',', '')) >= texts"

with subprocess.Popen(DEMO, stderr=subprocess.PIPE, text=True) as demo, sync_playwright() as playwright:
    try:
        url = next(found[0] for line in demo.stderr or () if (found := re.search(r"http://\S+", line)))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, reduced_motion="reduce")
        page.goto(url)
        while not page.evaluate(HAS_PLAYED, TEXTS):
            page.wait_for_timeout(200)
        chart = page.locator(".river").bounding_box()
        clip = {"x": 0, "y": 0, "width": 2 * chart["x"] + chart["width"], "height": chart["y"] + chart["height"] + 15}
        page.screenshot(path=Path(__file__).with_name("dashboard.png"), clip=clip)
    finally:
        demo.terminate()
