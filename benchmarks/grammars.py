"""How well induced grammars attach words, beside attaching each word to its neighbour.

    WHODID_DATA=FOLDER python benchmarks/grammars.py [--corpus en|fi] [--dev] [--seed N]

Training sees words, roles and (where a row says so) gold tags, and never trees. Parsing sees
words and those tags. Each cell is UAS without punctuation, then the CPU seconds of training.
"""

import argparse
import itertools
import time
from dataclasses import replace

from common import data_folder

from whodid.core.sentence import Sentence
from whodid.experiments.runs import chained
from whodid.families.templates.syntax.dmv import DEFAULT, PLAIN, train_grammar
from whodid.formats import read
from whodid.learn.clusters import cluster
from whodid.metrics import score

# The files to train on, to tune on and to test on, and how many clusters the raw text supports.
CORPORA = {
    "en": ("train.conllu", "dev.conllu", "test.conllu", 1000),
    "fi": ("fipb-ud-dev.conllu", "fipb-ud-dev.conllu", "fipb-ud-test.conllu", 200),
}


def uas(gold: list[Sentence], parsed: list[Sentence]) -> str:
    framed = [replace(each, frames=()) for each in parsed]
    return f"{score(gold, framed).syntax_without_punctuation.uas.recall:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", choices=CORPORA, default="en")
    parser.add_argument("--dev", action="store_true", help="score the tuning file, not the test")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    data = data_folder()
    train_name, dev_name, test_name, size = CORPORA[options.corpus]
    folder = data / options.corpus
    train = [Sentence(s.words, tags=s.tags, frames=s.frames) for s in read(folder / train_name)]
    gold = list(read(folder / (dev_name if options.dev else test_name)))
    given = [Sentence(s.words, tags=s.tags) for s in gold]
    lines = cluster(data / f"raw/{options.corpus}.txt.gz", clusters=size, threads=1)
    sources = {
        "tags": {"use_tags": True},
        "clusters": {"clusters": {word: path for path, word, _ in lines}},
        "words": {},
    }
    train_grammar(train[:1])  # compiles the kernels, if need be

    for name, step in ("next", 1), ("previous", -1):
        print(f"Attach to the {name} word: {uas(gold, [chained(s, step) for s in given])}")
    print("\n| Syntax | Classes | Viterbi, plain | Viterbi | Soft |\n|---|---|---|---|---|")
    for constrained, source in itertools.product((False, True), sources):
        cells = ["dmv+c" if constrained else "dmv", source]
        for soft, settings in (False, PLAIN), (False, DEFAULT), (True, DEFAULT):
            start = time.process_time()
            grammar = train_grammar(
                train,
                constrained=constrained,
                soft=soft,
                seed=options.seed,
                threads=1,
                settings=settings,
                **sources[source],
            )
            seconds = time.process_time() - start
            cells.append(f"{uas(gold, grammar.annotate(given))} ({seconds:.0f} s)")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
