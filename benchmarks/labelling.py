"""Labelling speed beside two peers, through each interface, from each format, and on two threads.

    WHODID_DATA=FOLDER python benchmarks/labelling.py [peers] [interfaces] [formats] [threads]

Each figure is for a new process, from its start to its end. The runs that a table compares take
turns, and the median of each is kept. Only `threads` measures wall time, and needs an idle machine.
docs/speed.md has the results.
"""

import argparse
import gzip
import os
import resource
import subprocess
import sys
import time
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import WHODID, ask, data_folder, serving

import whodid
from whodid.text.sentences import split_text

PARTS = ("peers", "interfaces", "formats", "threads")
ONE_SENTENCE = "The crew repaired the conveyor on Monday."
QUESTION = "Who repaired the conveyor?"
PARAGRAPHS_A_REQUEST = 200
# Each program is given a file of paragraphs and a model.
PRELUDE = """
import sys
from collections import deque
path, model = sys.argv[1:]
texts = open(path, encoding="utf-8").read().split("\\n\\n")
"""
BATCH = """
import whodid
deque(whodid.load(model).label(texts, threads=1), 0)
"""
TWO_THREADS = BATCH.replace("threads=1", "threads=2")
ONE_A_CALL = """
import whodid
labeller = whodid.load(model)
for text in texts:
    list(labeller.label(text, any_language=True, threads=1))
"""
EVENTS = """
import whodid
deque(whodid.events(texts, model=model, threads=1), 0)
"""
COMPONENT = """
import spacy
nlp = spacy.blank("en")
nlp.add_pipe("whodid", config={"model": model})
deque(nlp.pipe(texts), 0)
"""
SPACY = """
import spacy
deque(spacy.load(model, exclude=["ner"]).pipe(texts), 0)
"""


class Text:
    """Paragraphs, saved in a folder of their own with and without their sentences set apart."""

    def __init__(self, paragraphs, folder):
        folder.mkdir()
        self.paragraphs, self.folder, self._outputs = paragraphs, folder, count()
        self.path, self.by_sentence = folder / "prose.txt", folder / "sentences.txt"
        self.path.write_text("\n\n".join(paragraphs), "utf-8")
        sentences = list(whodid.read(self.path))
        self.by_sentence.write_text("\n\n".join(s.text for s in sentences), "utf-8")
        self.words = sum(len(sentence.words) for sentence in sentences)
        self.store = None

    def new_output(self, ending):
        return self.folder / f"out-{next(self._outputs)}.{ending}"


def prose(words):
    """Return paragraphs of about so many words in all, from the end of each genre's file."""
    files, paragraphs = sorted((data_folder() / "genres").glob("*.txt.gz")), []
    for file in files:
        lines, left = gzip.decompress(file.read_bytes()).decode().splitlines(), words / len(files)
        while left > 0:
            paragraphs.append(lines.pop())
            left -= sum(len(sentence.words) for sentence in split_text(paragraphs[-1]))
    return paragraphs


def run(*command, checkout=None):
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if checkout:
        environment["PYTHONPATH"] = str(checkout / "src")
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


def program(code, model, text, *, python=sys.executable, checkout=None):
    path = text.by_sentence if code == ONE_A_CALL else text.path
    run(python, "-c", PRELUDE + code, path, model, checkout=checkout)


def command(name, ending, model, text, *, path=None, threads=1, checkout=None):
    output = text.new_output(ending)
    options = "-m", model, "-o", output, "--threads", threads, "--any-language"
    run(*WHODID, name, path or text.path, *options, checkout=checkout)
    if ending == "sqlite":
        text.store = output


def server(route, model, text):
    with serving("serve", "-m", model, "--threads", 1) as (_, port):
        link = HTTPConnection("127.0.0.1", port)
        for first in range(0, len(text.paragraphs), PARAGRAPHS_A_REQUEST):
            body = {"texts": text.paragraphs[first : first + PARAGRAPHS_A_REQUEST]}
            status, reply = ask(link, "POST", route, body | {"any_language": True})
            assert status == 200, reply


def cpu_seconds():
    """Return the CPU time of all the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(runs, text, rounds, clock=cpu_seconds):
    """Return the median time of each named run on the text."""
    times = {name: [] for name in runs}
    for _ in range(rounds):
        for name, work in runs.items():
            start = clock()
            work(text)
            times[name].append(clock() - start)
    return {name: median(seconds) for name, seconds in times.items()}


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def peers(options, small, large):
    runs = {}
    for model in options.models:
        runs[f"`{model}`, command"] = partial(command, "label", "jsonl", model)
        runs[f"`{model}`, Python"] = partial(program, BATCH, model)
    if checkout := options.release:
        runs["Release, command"] = partial(command, "label", "jsonl", "english", checkout=checkout)
        runs["Release, Python"] = partial(program, BATCH, "english", checkout=checkout)
    if options.spacy:
        runs["spaCy"] = partial(program, SPACY, "en_core_web_sm", python=options.spacy)
    timed(runs, small, 1)  # so that the files are in the system's cache, and compiled
    first, whole = timed(runs, small, 3 * options.rounds), timed(runs, large, options.rounds)

    def ratio(times, above, below, form):
        return format(times[above] / times[below], form) if {above, below} <= times.keys() else ""

    rows = []
    for name in runs:
        release = f"Release, {name.rpartition(' ')[2]}"
        speeds = [ratio(whole, peer, name, ".2f") for peer in (release, "spaCy")]
        start = f"{first[name]:.2f} s", ratio(first, name, release, ".0%")
        rows.append([name, f"{large.words / whole[name]:,.0f}", *speeds, *start])
    header = ["", "Words a second", "Times the release", "Times spaCy", "First result"]
    table([*header, "Of the release's"], rows)


def rates(runs, options, small, large):
    """Print each run's first result, and its rate after that beside the rate of the first run."""
    first, whole = timed(runs, small, options.rounds), timed(runs, large, options.rounds)
    rate = {name: (large.words - small.words) / (whole[name] - first[name]) for name in runs}
    base = next(iter(rate.values()))
    table(
        ["", "First result", "Words a second after it", "Of the batch rate"],
        [[k, f"{first[k]:.2f} s", f"{rate[k]:,.0f}", f"{rate[k] / base:.0%}"] for k in runs],
    )


def interfaces(options, small, large):
    for model in options.models:
        print(f"With {model}\n")
        runs = {
            "Python, in a batch": partial(program, BATCH, model),
            "Python, one sentence a call": partial(program, ONE_A_CALL, model),
            "`whodid label` to JSON Lines": partial(command, "label", "jsonl", model),
            "spaCy component": partial(program, COMPONENT, model),
            "Server, `/label`": partial(server, "/label", model),
            "`whodid.events`": partial(program, EVENTS, model),
            "`whodid events` to CSV": partial(command, "events", "csv", model),
            "`whodid events` to a store": partial(command, "events", "sqlite", model),
            "Server, `/events`": partial(server, "/events", model),
        }
        rates(runs, options, small, large)
        asking = {"ask": lambda text: run(*WHODID, "ask", text.store, QUESTION)}
        for text in small, large:
            seconds = timed(asking, text, options.rounds)["ask"]
            print(f"`whodid ask`, of a store of {text.words:,} words: {seconds:.2f} s\n")


def formats(options, small, large):
    from reading import SAVERS

    def label(ending, text):
        command("label", "jsonl", options.models[-1], text, path=text.folder / f"in.{ending}")

    for ending, save in SAVERS.items():
        for text in small, large:
            documents = [text.paragraphs[k : k + 10] for k in range(0, len(text.paragraphs), 10)]
            save(text.folder / f"in.{ending}", documents)
    print(f"`whodid label` with {options.models[-1]}\n")
    runs = {"Python, in a batch": partial(program, BATCH, options.models[-1])}
    rates(runs | {ending: partial(label, ending) for ending in SAVERS}, options, small, large)


def threads(options, small, large):
    rows = []
    for model in options.models:
        label = partial(command, "label", "jsonl", model)
        pairs = {
            "command": {1: label, 2: partial(label, threads=2)},
            "Python": {1: partial(program, BATCH, model), 2: partial(program, TWO_THREADS, model)},
        }
        for name, runs in pairs.items():
            first, whole = (timed(runs, t, options.rounds, time.monotonic) for t in (small, large))
            after = (whole[1] - first[1]) / (whole[2] - first[2])
            rows.append([f"`{model}`, {name}", f"{whole[1] / whole[2]:.2f}", f"{after:.2f}"])
    table(["Two threads against one", "With start-up", "After the first result"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--models", nargs="+", default=["english", "english-fast"])
    parser.add_argument("--release", type=Path, metavar="CHECKOUT", help="of an earlier whodid")
    parser.add_argument("--spacy", metavar="PYTHON", help="one that has spaCy's en_core_web_sm")
    parser.add_argument("--words", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    paragraphs = prose(options.words)
    with TemporaryDirectory() as folder:
        small, large = (
            Text([ONE_SENTENCE], Path(folder, "small")),
            Text(paragraphs, Path(folder, "large")),
        )
        print(f"{large.words:,} words in {len(paragraphs):,} paragraphs\n")
        for part in peers, interfaces, formats, threads:
            if part.__name__ in (options.parts or PARTS):
                part(options, small, large)


if __name__ == "__main__":
    main()
