"""Redraw docs/frames.png with the bundled model. Needs the `dev` extra, and Chromium on PATH.

python benchmarks/picture.py
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import whodid

TEXT = (
    "The clerk handed the parcel to a courier on Monday. "
    "The council's approval of the bridge surprised my neighbours."
)


def draw(sentences, path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 100}, device_scale_factor=1.5)
        page.set_content("<!DOCTYPE html>" + whodid.show(sentences)._repr_html_())
        page.screenshot(path=path, full_page=True)


if __name__ == "__main__":
    draw(whodid.label(TEXT), Path(__file__).parent.parent / "docs" / "frames.png")
