"""`whodid events`: how often its rows are right, and its speed and memory beside `label`.

WHODID_DATA=FOLDER python benchmarks/events.py [accuracy] [speed]
"""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import WHODID, data_folder, measure, raw_sentences

import whodid
from whodid.tasks.events.calibration import judged_events
from whodid.tasks.events.probability import DEFAULT_WEIGHTS, probability_of


def accuracy(name="english"):
    model = whodid.load(name)
    weights = model.row_calibration or DEFAULT_WEIGHTS
    found = judged_events(model, whodid.read(data_folder() / "en/test.gold_conll"))
    sure, right = np.array([(probability_of(e, weights), is_right) for e, is_right in found]).T
    print(f"EWT test, from gold words, with {name}")
    for least in 0, 0.5, 0.8, 0.9:
        kept = sure > least
        print(f"Probability over {least}: {kept.sum():,} rows, {right[kept].mean():.1%} match")
    bins = np.minimum(sure * 10, 9).astype(int)
    print(f"Calibration error: {100 * abs(np.bincount(bins, right - sure)).sum() / len(sure):.1f}")


def speed():
    texts = raw_sentences("train")
    with tempfile.TemporaryDirectory() as folder:

        def run(command, rows):
            with (table := Path(folder, "in.csv")).open("w", newline="") as file:
                csv.writer(file).writerows([("id", "text"), *enumerate(texts[:rows])])
            out = Path(folder, "out.jsonl" if command == "label" else "out.csv")
            return measure([*WHODID, command, table, "-o", out, "--threads", 1, "--any-language"])

        turns = [[run(command, 800) for command in ("label", "events")] for _ in range(3)]
        (label, _), (events, memory) = np.mean(turns, 0)
        print(
            f"800 rows: label {label:.1f} CPU s, events {events:.1f}: {label / events:.0%} as fast"
        )
        seconds, more = run("events", 8000)
        print(f"8,000 rows: {seconds / events:.1f} times as long, {more:.0f} MB for {memory:.0f}")


if __name__ == "__main__":
    # Memory comes first, since a child's peak counts what its parent held when it started.
    for name, part in {"speed": speed, "accuracy": accuracy}.items():
        if name in (sys.argv[1:] or ("speed", "accuracy")):
            part()
