"""Rebuild docs/report.png from the example's page. It needs Chromium and the test extra."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import clustval as cv

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH = 960


def main():
    verdict = cv.choose(cv.datasets.example().drop(columns="segment"))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path = verdict.report(Path(folder, "segments.html"), title="Customer segments")
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": WIDTH, "height": WIDTH})
        page.goto(path.as_uri())
        top, cards = (page.locator(each).first.bounding_box() for each in ("main", ".cards"))
        height = cards["y"] + cards["height"] + 20 - top["y"]
        page.screenshot(path=PICTURE, full_page=True, clip=top | {"height": height})


if __name__ == "__main__":
    main()
