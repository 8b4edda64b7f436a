"""Finnish from few labelled sentences or none: templates, XLM-R, and XLM-R started from English.

    WHODID_DATA=FOLDER python benchmarks/new_language.py --keep FOLDER [ROW...] [--slice]

A row is a method and a number of Finnish sentences, such as encoder-200 or english-0. Training sees
their words and frames, and no tag or tree. `start` trains the English model, which the english rows
and `others` (German, Spanish, Chinese) need. So does `projected`, which goes on from it with frames
projected onto 1,000 Finnish translations. All rows take about three hours of one core.
"""

import argparse
import logging
import random
import resource
import time
from pathlib import Path

from common import data_folder

import whodid

ENCODER = "FacebookAI/xlm-roberta-base"
METHODS = ("templates", "encoder", "english")
ROWS = ["start", "english-0", "others", "projected"]
ROWS += [f"{method}-{size}" for method in METHODS for size in (50, 100, 200, 716)]
OTHERS = ("de/de-up-test.conllu", "es/es_ancora-up-test.conllu", "zh/zh-up-test.conllu")
SLICE = 300  # the last of the shuffled training sentences, to choose settings on


def bare(path):
    return [whodid.Sentence(s.words, frames=s.frames) for s in whodid.read(path)]


def figures(model, gold, threads):
    found = whodid.score(gold, model.label(gold, predicates="given", threads=threads)).arguments
    return f"F1 {found.f1:.1f} (precision {found.precision:.1f}, recall {found.recall:.1f})"


def train_start(data, options):
    model = whodid.train(
        data / "en/train.conllu",
        dev=list(whodid.read(data / "en/dev.conllu"))[::3],
        encoder=ENCODER,
        epochs=2,
        checkpoints=options.keep / "checkpoints",
        threads=options.threads,
    )
    model.save(options.keep / "start")


def train_finnish(method, sentences, data, options):
    settings = {
        "templates": {"raw_text": data / "raw/fi.txt.gz"},
        "encoder": {"encoder": ENCODER},
        "english": {"from_model": options.keep / "start"},
    }[method]
    return whodid.train(sentences, syntax=options.syntax, threads=options.threads, **settings)


def train_projected(data, options):
    sides = (data / f"parallel/{language}_pud.conllu" for language in ("en", "fi"))
    frames = whodid.project(*sides, words_only=True, verbs_only=True, threads=options.threads)
    start = options.keep / "start"
    return whodid.train(frames, from_model=start, epochs=2, threads=options.threads)


def run(row, data, options):
    if row == "start":
        train_start(data, options)
        return "saved"
    if row == "others":
        start = whodid.load(options.keep / "start")
        return "; ".join(
            f"{f[:2]} {figures(start, bare(data / f), options.threads)}" for f in OTHERS
        )

    labelled = bare(data / "fi/fipb-ud-dev.conllu")
    random.Random(0).shuffle(labelled)
    test = bare(data / "fi/fipb-ud-test.conllu")
    if options.slice:
        labelled, test = labelled[:-SLICE], labelled[-SLICE:]
    if row == "english-0":
        return figures(whodid.load(options.keep / "start"), test, options.threads)
    began, clock = time.process_time(), time.perf_counter()
    if row == "projected":
        model = train_projected(data, options)
    else:
        method, size = row.split("-")
        model = train_finnish(method, labelled[: int(size)], data, options)
    waited = (time.perf_counter() - clock) / 60
    minutes = (time.process_time() - began) / 60
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    model.save(options.keep / f"{row}-{options.syntax}")
    cost = f"{minutes:.1f} CPU minutes in {waited:.1f}, {peak:.1f} GB at most so far"
    return f"{figures(model, test, options.threads)}; {cost}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--keep", type=Path, required=True, metavar="FOLDER", help="for the models")
    parser.add_argument("--slice", action="store_true", help="score unused training sentences")
    parser.add_argument("--syntax", choices=("joint", "none"), default="joint")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    data = data_folder()
    options.keep.mkdir(exist_ok=True)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("whodid").setLevel(logging.INFO)
    for row in options.rows or ROWS:
        print(f"{row}: {run(row, data, options)}", flush=True)


if __name__ == "__main__":
    main()
