"""Redraw the manual's pictures of pages. Needs the `dev` and `server` extras, and Chromium on PATH.

python benchmarks/picture.py
"""

import shutil
import tempfile
from pathlib import Path

from common import TOKEN, serving
from playwright.sync_api import sync_playwright

import whodid
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.importing import bring_in
from whodid.tasks.workbench.learning import retrain

TEXT = (
    "The clerk handed the parcel to a courier on Monday. "
    "The council's approval of the bridge surprised my neighbours."
)


ROOT = Path(__file__).parents[1]


def draw(browser, name, height, address, ready):
    page = browser.new_page(viewport={"width": 1100, "height": height})
    page.goto(address)
    page.locator(ready).first.wait_for()
    page.get_by_text("Choosing sentences").wait_for(state="hidden")
    page.screenshot(path=ROOT / "docs" / name)


def draw_explorer(browser, address):
    page = browser.new_page(viewport={"width": 1200, "height": 720})
    page.goto(address)
    page.get_by_text("Try an example").click()
    page.locator("#events").wait_for()
    page.get_by_label("Question", exact=True).fill("Who sold the bakery?")
    page.keyboard.press("Enter")
    page.locator("#answers a").first.click()
    page.locator("#events .chosen").wait_for()
    page.screenshot(path=ROOT / "docs/serve.png")


def rounds(folder):
    """A project that was retrained as the example sentences came in."""
    sentences = [
        s for name in ("train", "test") for s in whodid.read(ROOT / f"examples/{name}.jsonl")
    ]
    for size in 10, 20, 40, 60:
        whodid.write(sentences[:size], file := folder / f"{size}.jsonl")
        bring_in(folder / "examples.whodid", [str(file)], Reading(), "annotator")
        retrain(folder / "examples.whodid")
    return folder / "examples.whodid"


def main(browser, folder):
    page = browser.new_page(viewport={"width": 900, "height": 100}, device_scale_factor=1.5)
    page.set_content("<!DOCTYPE html>" + whodid.show(whodid.label(TEXT))._repr_html_())
    page.screenshot(path=ROOT / "docs/frames.png", full_page=True)
    with serving("serve") as (_, port):
        draw_explorer(browser, f"http://127.0.0.1:{port}/#token={TOKEN}")
    reports = ROOT / "examples/repairs.csv", "--id-column", "ticket", "-m", "english"
    with serving("annotate", folder / "repairs.whodid", *reports) as (_, port):
        draw(
            browser,
            "annotate.png",
            790,
            f"http://127.0.0.1:{port}/#token={TOKEN}&label/8",
            "#words",
        )
    with serving("annotate", rounds(folder)) as (_, port):
        draw(
            browser, "progress.png", 560, f"http://127.0.0.1:{port}/#token={TOKEN}&progress", "svg"
        )


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        main(playwright.chromium.launch(executable_path=shutil.which("chromium")), Path(scratch))
