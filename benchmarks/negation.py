"""Whether a plain clause gives one event, and whether its negation is seen, in twelve languages.

    python benchmarks/negation.py [MODEL] [--languages de fi] [--errors]

MODEL is a ready model's name or a model's folder, and is `multilingual` by default. The 20 pairs of
sentences in each language are model-labelled: a language model wrote them. Do not tune on them.

A sentence's `happened` is right if it has a row, and every row's is on the right side of 0.5. Its
`status` is right if it has a row, and every row's is "fact" or "negated", as the sentence is.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import whodid

PAIRS = Path(__file__).with_name("negation_pairs.tsv")
UNTAUGHT = ("fi", "pl", "vi")  # these stay out of the training and tuning of `multilingual`
MEASURES = ("one row", "happened", "status", "all three")
POLARITIES = ("affirmed", "negated")


def judged(rows, is_negated):
    """Return whether a sentence's rows are right, by each of the measures."""
    happened = [
        row["happened"] is not None and (row["happened"] < 0.5) == is_negated for row in rows
    ]
    statuses = {row["status"] for row in rows}
    right = (
        len(rows) == 1,
        bool(rows) and all(happened),
        statuses == {"negated" if is_negated else "fact"},
    )
    return (*right, all(right))


def print_shares(name, outcomes):
    shares = (100 * sum(column) / len(outcomes) for column in zip(*outcomes, strict=True))
    print(f"{name:10}{len(outcomes):>10}" + "".join(f"{share:>10.1f}%" for share in shares))


def main():
    with PAIRS.open(encoding="utf-8", newline="") as file:
        lines = (line for line in file if not line.startswith("#"))
        pairs = list(csv.DictReader(lines, delimiter="\t"))
    languages = list(dict.fromkeys(pair["language"] for pair in pairs))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", default="multilingual")
    parser.add_argument("--languages", nargs="+", choices=languages, default=languages)
    parser.add_argument("--errors", action="store_true", help="print the wrong sentences' rows")
    options = parser.parse_args()

    model, groups = whodid.load(options.model), defaultdict(list)
    for pair in (pair for pair in pairs if pair["language"] in options.languages):
        for polarity in POLARITIES:
            rows = list(whodid.events(pair[polarity], model=model, any_language=True, threads=1))
            outcome = judged(rows, is_negated=polarity == "negated")
            for group in (pair["language"], polarity, "all"):
                groups[group].append(outcome)
            if pair["language"] in UNTAUGHT:
                groups["untaught"].append(outcome)
            if options.errors and not all(outcome):
                print(pair[polarity], [(r["event"], r["happened"], r["status"]) for r in rows])
    print(f"{'':10}{'sentences':>10}" + "".join(f"{measure:>11}" for measure in MEASURES))
    for name in filter(groups.get, (*languages, "untaught", *POLARITIES, "all")):
        print_shares(name, groups[name])


if __name__ == "__main__":
    main()
