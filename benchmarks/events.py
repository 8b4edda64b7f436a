"""`whodid events`: how often its rows are right, and its speed and memory beside `label`.

    WHODID_DATA=FOLDER python benchmarks/events.py [accuracy] [speed] [fit]

`fit` prints the weights of a row's probability, from EWT dev.
"""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import WHODID, data_folder, measure, raw_sentences

import whodid
from whodid.roles.status import readings_of
from whodid.tasks.events.columns import ROLE_COLUMNS, evidence_of, probability_of, row_of
from whodid.tasks.events.merging import events_of


def outcomes(split):
    """Each event that is found in the gold words, and whether the gold frames give its row."""
    model, gold = (
        whodid.load("english"),
        list(whodid.read(data_folder() / f"en/{split}.gold_conll")),
    )

    def cells(event, sentence):
        row = row_of(
            event,
            readings_of(sentence)[event.predicate.index],
            sentence,
            model.rolesets,
            links=False,
        )
        return event.predicate.index, *(row[column] for column in ROLE_COLUMNS)

    found, total = [], 0
    for true, own in zip(gold, model.label(gold, predicates="find"), strict=True):
        right = {cells(event, true) for event in events_of(true)}
        found += [(event, cells(event, own) in right) for event in events_of(own)]
        total += len(right)
    return found, total


def accuracy():
    found, total = outcomes("test")
    sure, right = np.array([(probability_of(event), is_right) for event, is_right in found]).T
    print(f"EWT test, from gold words: {total:,} rows from its gold frames")
    for least in 0, 0.5, 0.8, 0.9:
        kept = sure > least
        print(f"Probability over {least}: {kept.sum():,} rows, {right[kept].mean():.1%} match")
    bins = np.minimum(sure * 10, 9).astype(int)
    print(f"Calibration error: {100 * abs(np.bincount(bins, right - sure)).sum() / len(sure):.1f}")


def fit():
    from sklearn.linear_model import LogisticRegression

    evidence, right = zip(
        *((evidence_of(e), is_right) for e, is_right in outcomes("dev")[0]), strict=True
    )
    print(LogisticRegression(C=100, fit_intercept=False).fit(evidence, right).coef_[0].round(2))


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
    for name, part in {"speed": speed, "accuracy": accuracy, "fit": fit}.items():
        if name in (sys.argv[1:] or ("speed", "accuracy")):
            part()
