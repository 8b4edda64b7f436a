"""How long reading a PDF takes beside `events`, and how time and memory grow with its pages.

    python benchmarks/pdf.py [FILE.pdf...]

It needs no corpus: without files, it typesets reports in two columns.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import WHODID, measure

import whodid
from whodid.formats.documents.pdf.reader import read_pdf
from whodid.formats.input import Input

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from pdfs import Report, Style


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def reading(path):
    """Return the CPU seconds that the reader takes, and the number of words."""
    seconds, passages = timed(lambda: list(read_pdf(Input(path))))
    return seconds, sum(len(passage.text.split()) for passage in passages)


def beside_events(paths):
    print("| File | Words | Words a second | Share of `events` | With splitting into sentences |")
    print("|---|---|---|---|---|")
    list(whodid.events("Bo left.", threads=1))
    reading(paths[0])
    for path in paths:
        seconds, words = reading(path)
        splitting, _ = timed(lambda path=path: list(whodid.read(path)))
        whole, _ = timed(lambda path=path: list(whodid.events(whodid.read(path), threads=1)))
        shares = f"{seconds / whole:.1%} | {splitting / whole:.1%}"
        print(f"| {path.name} | {words:,} | {words / seconds:,.0f} | {shares} |", flush=True)


def growth(small, large):
    (small_seconds, small_words), (large_seconds, large_words) = reading(small), reading(large)
    ratios = large_words / small_words, large_seconds / small_seconds
    print("\n{:.1f} times the words take {:.1f} times as long.".format(*ratios))


def main():
    if sys.argv[1:]:
        return beside_events([Path(name) for name in sys.argv[1:]])
    with TemporaryDirectory() as folder:
        paths = {pages: Path(folder, f"{pages}-pages.pdf") for pages in (20, 100, 1000)}
        for pages, path in paths.items():
            path.write_bytes(Report(0, pages, Style()).pdf)
        _, megabytes = measure([*WHODID, "convert", paths[1000], "--to", "jsonl", "--threads", 1])
        beside_events([paths[20]])
        growth(paths[100], paths[1000])
        print(f"Converting 1,000 pages takes {megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
