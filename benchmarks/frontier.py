"""F1 against words a second, for every kind of English model, as a table and a plot.

    WHODID_DATA=FOLDER python benchmarks/frontier.py --keep FOLDER [--plot docs/frontier.png]

Models that `accuracy.py --keep FOLDER` left there are used again, and the others are trained.
It needs `whodid download` for `english-large` and `multilingual`.
Each labels EWT test on one thread, from sentences in memory, with predicates given.
"""

import argparse
import time
from pathlib import Path

from accuracy import ROWS, SPANS, train_row
from common import data_folder
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

import whodid
from whodid.models.ready import NAMES as READY

WORDS, TAGS, TREES = "words", "gold lemmas and tags", "gold trees"
MARKERS = {WORDS: "o", TAGS: "s", TREES: "^"}
# Each ready model and row of accuracy.py, with its name and what it reads.
MODELS = {
    **{name: (name, WORDS) for name in READY},
    "en-words-supervised": ("supervised", WORDS),
    "en-words": ("joint", WORDS),
    "en-words-spans": ("joint, trained on spans", WORDS),
    "en-words-dmv+c": ("dmv+c", WORDS),
    "en-words-dmv": ("dmv", WORDS),
    "en-joint": ("joint", TAGS),
    "en-none": ("none", TAGS),
    "en-gold": ("gold", TREES),
    "en-constituents": ("constituents", TREES),
    "en-constituents-crf": ("crf", TREES),
    "en-constituents-rerank": ("rerank", TREES),
    "en-constituents-subset-tree": ("subset-tree", TREES),
    "en-constituents-partial-tree": ("partial-tree", TREES),
}
TICKS = (300, 1000, 3000, 10_000, 30_000)
ROUNDS = 4  # the models take turns, so that a busy machine slows them all


def measured(data, folder):
    """For each model, words a CPU second and F1 by each kind of match that it supports."""
    gold = {
        "head": list(whodid.read(data / "en/test.conllu")),
        "span": list(whodid.read(data / "en/test.gold_conll")),
    }
    for row in MODELS:
        if row in ROWS and not (folder / row).exists():
            train_row(row, data, folder)
    labels = {row: whodid.load(row if row in READY else folder / row).label for row in MODELS}
    learnt = {row: "span" if row in ROWS and ROWS[row][:2] == SPANS else "head" for row in MODELS}
    outputs, seconds = {row: [] for row in MODELS}, dict.fromkeys(MODELS, 0.0)
    share = -(-len(gold["head"]) // ROUNDS)
    for turn in range(ROUNDS):
        for row, label in labels.items():
            given = gold[learnt[row]][turn * share : (turn + 1) * share]
            list(label(given[:5], threads=1))  # loads the kernels
            start = time.process_time()
            outputs[row] += label(given, threads=1)
            seconds[row] += time.process_time() - start
    words = sum(len(sentence.words) for sentence in gold["head"])
    for row, output in outputs.items():
        has_spans = any(a.span for s in output for f in s.frames for a in f.arguments)
        matches = ["head"] * (learnt[row] == "head") + ["span"] * has_spans
        scores = {m: whodid.score(gold[m], output, match=m).arguments.f1 for m in matches}
        yield *MODELS[row], words / seconds[row], scores


def plot(points, path):
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    for axes, match in zip(figure.subplots(1, 2), ("head", "span"), strict=True):
        matched = sorted((speed, f1[match], *rest) for *rest, speed, f1 in points if match in f1)
        for reads, marker in MARKERS.items():
            pairs = [(speed, f1) for speed, f1, _, given in matched if given == reads]
            axes.scatter(*zip(*pairs, strict=True), marker=marker, label=reads)
        axes.set(xscale="log", xlabel="Words a CPU second", ylabel=f"Argument {match}s, F1")
        axes.set_xticks(TICKS, [f"{tick:,}" for tick in TICKS])
        axes.minorticks_off()
        axes.margins(0.12)
        axes.grid(alpha=0.3)
        axes.legend(title="Reads", loc="lower left")
        name_points(axes, matched)
    figure.savefig(path, dpi=90)


def name_points(axes, points):
    """Each name takes the first place in which it covers no other, nor a point."""
    axes.figure.draw_without_rendering()
    places = axes.transData.transform([point[:2] for point in points])
    taken = [Bbox([place, place]).padded(3) for place in places]
    for speed, f1, name, _ in points:
        text = axes.annotate(name, (speed, f1), (0, 0), textcoords="offset points", size=8)
        for side, *offset in (("center", 0, 6), ("center", 0, -13), ("left", 6, -3)):
            text.set(position=offset, ha=side)
            if not text.get_window_extent().count_overlaps(taken):
                break
        taken.append(text.get_window_extent())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", required=True)
    parser.add_argument("--plot", type=Path, help="default: frontier.png in FOLDER")
    options = parser.parse_args()
    data = data_folder()
    options.keep.mkdir(parents=True, exist_ok=True)
    points = list(measured(data, options.keep))
    print("| Model | Reads | Words a CPU second | Heads, F1 | Spans, F1 |\n" + "|---" * 5 + "|")
    for name, reads, speed, f1 in points:
        cells = [f"{f1[match]:.1f}" if match in f1 else "" for match in ("head", "span")]
        print("|", " | ".join([name, reads, f"{speed:,.0f}", *cells]), "|")
    plot(points, options.plot or options.keep / "frontier.png")


if __name__ == "__main__":
    main()
