"""The template models' scores, training time and memory, each from the command line.

    WHODID_DATA=FOLDER python benchmarks/accuracy.py [ROW...] [--dev] [--keep FOLDER]

With no rows it runs them all, which takes about an hour of one core.
"""

import argparse
import tempfile
import time
from pathlib import Path

from common import WHODID, data_folder, measure

import whodid

SETS = {"": [], "-ig-c": ["--features", "coarse"], "-ig-b": ["--features", "bjorkelund"]}
SETS["-ig-c-factors"] = [*SETS["-ig-c"], "--select", "factors"]
BARE = ["--use", "none", "--clusters", "{ours}"]
# Each row's training file, test file and options.
ENGLISH = "en/train.conllu", "en/test.conllu"
SPANS = "en/train.gold_conll", "en/test.gold_conll"
FINNISH = "fi/fipb-ud-dev.conllu", "fi/fipb-ud-test.conllu"
ROWS = {
    **{
        f"{language}-{syntax}{name}": (*files, ["--syntax", syntax, *features, *clusters])
        for language, files, clusters in [
            ("en", ENGLISH, ["--clusters", "{c100}"]),
            ("fi", FINNISH, []),
        ]
        for syntax in ("joint", "none", "gold")
        for name, features in SETS.items()
        if syntax == "joint" or not name or (syntax == "gold" and "factors" not in name)
    },
    "en-words": (*ENGLISH, BARE),
    "en-words-dmv": (*ENGLISH, [*BARE, "--syntax", "dmv"]),
    "en-words-dmv+c": (*ENGLISH, [*BARE, "--syntax", "dmv+c"]),
    "en-words-supervised": (*ENGLISH, [*BARE, "--syntax", "supervised"]),
    "en-words-spans": (*SPANS, BARE),
    **{
        f"en-constituents{name}": (*SPANS, ["--syntax", "constituents", *flags])
        for name, flags in {
            "": [],
            "-crf": ["--classifier", "crf"],
            "-rerank": ["--inference", "rerank"],
            "-subset-tree": ["--classifier", "subset-tree"],
            "-partial-tree": ["--classifier", "partial-tree"],
        }.items()
    },
    "fi-words": (*FINNISH, ["--use", "none", "--raw-text", "{data}/raw/fi.txt.gz"]),
    "de-joint": ("de/de-up-dev.conllu", "de/de-up-test.conllu", []),
    "es-joint": ("es/es_ancora-up-dev.conllu", "es/es_ancora-up-test.conllu", []),
    "zh-joint": ("zh/zh-up-dev.conllu", "zh/zh-up-test.conllu", []),
}


def figures(model, test):
    gold = list(whodid.read(test))
    outputs = (model.label(gold, predicates=choice, threads=1) for choice in ("given", "find"))
    given, found = (whodid.score(gold, output) for output in outputs)
    shown = {
        "F1": given.arguments,
        "with senses": given.with_senses,
        "predicates": found.predicates,
    }
    # A model that gives no tree passes the input's through.
    if given.syntax_without_punctuation and "tree" in model.provides:
        shown["UAS"] = given.syntax_without_punctuation.uas
    if test.suffix == ".conllu" and test.parent.name == "en":
        spanned = list(whodid.read(test.with_suffix(".gold_conll")))
        for source in ("auto", "input-tree"):
            output = list(model.label(gold, spans=source, threads=1))
            if any(a.span for s in output for f in s.frames for a in f.arguments):
                shown[f"spans {source}"] = whodid.score(spanned, output, match="span").arguments
    return ", ".join(f"{name} {counts.f1:.1f}" for name, counts in shown.items())


def train_row(row, data, folder, threads=1):
    """Train into `folder / row`, and tell what that cost."""
    train, _, flags = ROWS[row]
    if "{ours}" in flags and not (folder / "en.paths").exists():
        measure([*WHODID, "cluster", data / "raw/en.txt.gz", "-o", folder / "en.paths"])
    places = {
        "data": data,
        "ours": folder / "en.paths",
        "c100": data / "raw/en.wcluster-c100.paths.gz",
    }
    flags = [flag.format(**places) for flag in flags]
    if train.startswith("en/"):
        flags += ["--dev", data / train.replace("train", "dev")]
    start = time.perf_counter()
    command = [*WHODID, "train", data / train, "-o", folder / row, "--threads", threads]
    seconds, memory = measure([*command, *flags])
    return f"{seconds:.0f} CPU s, {time.perf_counter() - start:.0f} s, {memory:.0f} MB"


def run(row, data, folder, options):
    test = ROWS[row][1]
    if options.dev:
        if not test.startswith("en/"):
            return "has no dev file"
        test = test.replace("test", "dev")
    cost = train_row(row, data, folder, options.threads)
    return f"{figures(whodid.load(folder / row), data / test)}; {cost}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--dev", action="store_true", help="score dev, not test")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the models here")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"no such row: {', '.join(unknown)}")
    data = data_folder()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for row in options.rows or ROWS:
            print(f"{row}: {run(row, data, folder, options)}", flush=True)


if __name__ == "__main__":
    main()
