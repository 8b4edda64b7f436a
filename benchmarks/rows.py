"""Draw rows at random from real documents for someone to judge, and count the verdicts.

python benchmarks/rows.py draw FOLDER drawn.csv    # FOLDER holds a folder for each genre
python benchmarks/rows.py count drawn.csv

Between the two, fill in `wrong` for each row: the names of its wrong cells, "event" if it is no
event at all, or "none". `before` has the sentence before the row's, for judging names.
"""

import argparse
import csv
import random
from collections import Counter
from pathlib import Path

import whodid
from whodid.tasks.events.table import Tabulating


def rows_of(genre, table):
    """Yield every row of every document in a folder, with the sentence before it."""
    before = None
    for sentence, events in table.by_sentence(table.labelled(genre, any_language=True, threads=1)):
        for event in events:
            yield {"genre": genre.name, "wrong": None, "before": before, **event.row}
        before = sentence.text


def draw(options):
    table, drawn = Tabulating(whodid.load(options.model)), []
    for genre in sorted(filter(Path.is_dir, options.folder.iterdir())):
        rows = list(rows_of(genre, table))
        drawn += random.Random(options.seed).sample(rows, min(options.rows, len(rows)))
        documents = len({row["file"] for row in rows})
        print(f"{genre.name}: {len(rows):,} rows in {documents} documents")
    with options.table.open("x", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["genre", "wrong", "before", *table.columns])
        writer.writeheader()
        writer.writerows(drawn)


def count(options):
    with options.table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    if unjudged := sum(not row["wrong"].strip() for row in rows):
        raise SystemExit(f"{unjudged} rows have nothing in `wrong`. Write none for a right one.")
    total = Counter(name for row in rows for name in (row["genre"], "all"))
    right = Counter(
        name for row in rows if row["wrong"] == "none" for name in (row["genre"], "all")
    )
    for name in sorted(total, key=lambda name: name == "all"):
        print(f"{name}: {right[name]} of {total[name]} rows are right in every filled cell")
    cells = Counter(cell for row in rows for cell in row["wrong"].split() if cell != "none")
    print("Wrong:", ", ".join(f"{cell} {times}" for cell, times in cells.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    drawing, counting = commands.add_parser("draw"), commands.add_parser("count")
    drawing.add_argument("folder", type=Path)
    drawing.add_argument("--rows", type=int, default=20, help="from each genre")
    drawing.add_argument("--seed", type=int, default=0)
    drawing.add_argument("--model", default="english")
    for command, work in (drawing, draw), (counting, count):
        command.add_argument("table", type=Path)
        command.set_defaults(work=work)
    options = parser.parse_args()
    options.work(options)


if __name__ == "__main__":
    main()
