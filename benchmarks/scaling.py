"""How time and memory grow with the input, and what a second worker gains.

    WHODID_DATA=FOLDER python benchmarks/scaling.py [convert] [label] [training] [workers]

`label` reads raw text, with the bundled model unless --model gives one that reads bare words.
`workers` is timed by the clock, so it needs two idle cores.
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from common import WHODID, data_folder, measure

SIZES = (200_000, 2_000_000)
SPACING = 10  # the smaller input is every tenth line of the larger, so that they are alike
WORDS_FOR_WORKERS = 100_000
SKIP = ["--on-error", "skip"]  # a few lines of the text are not English


def blocks(data):
    """EWT train's sentences, each with its number of words."""
    for block in (data / "en/train.conllu").read_text(encoding="utf-8").strip().split("\n\n"):
        yield block + "\n\n", sum(line.split("\t")[0].isdigit() for line in block.splitlines())


def lines(data, step):
    with gzip.open(data / "raw/en.txt.gz", "rt", encoding="utf-8") as text:
        yield from ((line + "\n", len(line.split())) for line in islice(text, 0, None, step))


def fill(path, records, words):
    with path.open("w", encoding="utf-8") as file:
        for record, size in records:
            file.write(record)
            if (words := words - size) <= 0:
                return path
    sys.exit("The corpus is too small.")


def growth(name, command, inputs):
    small, large = (measure([*command, path]) for path in inputs)
    for words, (seconds, megabytes) in zip(SIZES, (small, large), strict=True):
        print(f"{name}, {words:,} words: {seconds:.1f} CPU s, {megabytes:.0f} MB")
    print(f"  {large[0] / small[0]:.1f} times the time, {large[1] / small[1]:.2f} the memory")


def convert(data, folder, _):
    inputs = [fill(folder / f"{size}.conllu", cycle(blocks(data)), size) for size in SIZES]
    growth("convert", [*WHODID, "convert", "--threads", 1, "-o", folder / "out.jsonl"], inputs)


def label(data, folder, model):
    inputs = [
        fill(folder / f"{size}.txt", lines(data, step), size)
        for size, step in zip(SIZES, (SPACING, 1), strict=True)
    ]
    measure([*WHODID, "label", *model, "--text", "This compiles the kernels, if need be."])
    options = [*model, *SKIP, "--threads", 1, "-o", folder / "out.jsonl"]
    growth("label", [*WHODID, "label", *options], inputs)
    written = (folder / "out.jsonl").read_bytes()
    sizes = [size / SIZES[-1] for size in (len(written), len(gzip.compress(written, 6)))]
    print(f"  {sizes[0]:.0f} bytes a word, or {sizes[1]:.0f} gzipped")


def training(data, folder, _):
    for words in (50_000, 100_000, 200_000):
        corpus = fill(folder / "train.conllu", blocks(data), words)
        options = ["--epochs", 1, "--threads", 1, "-o", folder / "model"]
        print(f"train, {words:,} words: {measure([*WHODID, 'train', corpus, *options])[1]:.0f} MB")


def workers(data, folder, model):
    """From the command's start to its end, with starting processes and loading the model."""
    text = fill(folder / "text.txt", lines(data, SPACING), WORDS_FOR_WORKERS)
    for flag in ("--workers", "--threads"):
        seconds, outputs = [], []
        for count in (1, 2):
            options = [*model, *SKIP, flag, count, "-o", folder / "out.jsonl"]
            command = [*WHODID, "label", text, *options]
            start = time.perf_counter()
            subprocess.run(list(map(str, command)), check=True)
            seconds.append(time.perf_counter() - start)
            outputs.append((folder / "out.jsonl").read_bytes())
        print(
            f"label {flag}, {WORDS_FOR_WORKERS:,} words: one {seconds[0]:.1f} s, two "
            f"{seconds[1]:.1f} s: {seconds[0] / seconds[1]:.2f} times; the outputs are "
            + ("the same" if outputs[0] == outputs[1] else "DIFFERENT")
        )


def main():
    parts = {part.__name__: part for part in (convert, label, training, workers)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--model")
    options = parser.parse_args()
    data, model = data_folder(), ["-m", options.model] if options.model else []
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](data, Path(folder), model)


if __name__ == "__main__":
    main()
