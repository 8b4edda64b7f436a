"""Finnish from few labelled sentences or none.

    WHODID_DATA=FOLDER python benchmarks/new_language.py [ROW...] [--slice]

A row is a method and a number of Finnish sentences, such as multilingual-200 or templates-716.
Training sees their words and frames, and no tag or tree. `permuted` is `multilingual` with
the letters of the alphabet swapped, so that Finnish stands for a language that no encoder has read.
"""

import argparse
import random
import resource
import tempfile
import time
from pathlib import Path

from common import data_folder

import whodid

ROWS = ["multilingual-0", "permuted-716"]
ROWS += [f"{method}-{size}" for method in ("multilingual", "templates") for size in (50, 200, 716)]
ALPHABET = "abcdefghijklmnopqrstuvwxyzåäö"
SLICE = 300  # the last of the shuffled training sentences, to choose settings on


def bare(name):
    path = data_folder() / f"{name}.conllu"
    return [whodid.Sentence(s.words, frames=s.frames) for s in whodid.read(path)]


def permuted(sentences):
    shuffled = "".join(random.Random(0).sample(ALPHABET, len(ALPHABET)))
    table = str.maketrans(ALPHABET + ALPHABET.upper(), shuffled + shuffled.upper())
    return [
        whodid.Sentence([word.translate(table) for word in sentence.words], frames=sentence.frames)
        for sentence in sentences
    ]


def figures(model, gold):
    parts = []
    for predicates in ("given", "find"):
        start = time.process_time()
        found = list(model.label(gold, predicates=predicates, threads=1))
        speed = sum(len(s.words) for s in gold) / (time.process_time() - start)
        scores = whodid.score(gold, found, match="head")
        counts = scores.arguments
        parts.append(
            f"{predicates} F1 {counts.f1:.1f} (P {counts.precision:.1f}, R {counts.recall:.1f})"
        )
    found = scores.predicates
    return ", ".join(
        [
            *parts,
            f"predicates P {found.precision:.1f}, R {found.recall:.1f}",
            f"{speed:.0f} words/s",
        ]
    )


def run(row, options):
    labelled, test = bare("fi/fipb-ud-dev"), bare("fi/fipb-ud-test")
    random.Random(0).shuffle(labelled)
    if options.slice:
        labelled, test = labelled[:-SLICE], labelled[-SLICE:]
    method, size = row.split("-")
    if method == "permuted":
        method, labelled, test = "multilingual", permuted(labelled), permuted(test)
    if size == "0":
        return figures(whodid.load(method), test)
    start = (
        {"raw_text": data_folder() / "raw/fi.txt.gz"}
        if method == "templates"
        else {"from_model": method}
    )
    began = time.process_time()
    model = whodid.train(labelled[: int(size)], threads=1, **start)
    minutes = (time.process_time() - began) / 60
    with tempfile.TemporaryDirectory() as folder:
        model.save(folder)
        megabytes = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
    return f"{figures(model, test)}; {minutes:.1f} CPU minutes, {megabytes:.1f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--slice", action="store_true", help="score unused training sentences")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    for row in options.rows or ROWS:
        found = run(row, options)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{row}: {found}; {peak:.2f} GB at most so far", flush=True)


if __name__ == "__main__":
    main()
