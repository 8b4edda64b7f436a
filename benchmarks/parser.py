"""How well the supervised tagger, lemmatizer and parser annotate bare words.

    WHODID_DATA=FOLDER python benchmarks/parser.py [--corpus en|fi] [--dev] [--no-clusters]

Training is on one thread. The parser learns from jackknifed tags, features and lemmas.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from common import data_folder
from grammars import CORPORA

from whodid.core.sentence import Sentence
from whodid.families.templates.syntax.stage import Training, values_of
from whodid.families.templates.syntax.supervised import (
    TREE_GROUP,
    WORD_GROUP,
    jackknife_layers,
    train_layers,
)
from whodid.formats import read
from whodid.learn.clusters import cluster, read_paths
from whodid.learn.features.lexicon import Lexicon
from whodid.metrics import score
from whodid.runtime.threads import Workers


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{what}: {time.process_time() - start:.1f} CPU s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", choices=CORPORA, default="en")
    parser.add_argument("--dev", action="store_true", help="score the tuning file, not the test")
    parser.add_argument("--clusters", metavar="PATHS", help="instead of clustering the raw text")
    parser.add_argument("--no-clusters", action="store_true")
    options = parser.parse_args()
    data = data_folder()
    train_name, dev_name, test_name, size = CORPORA[options.corpus]
    if options.dev and dev_name == train_name:
        sys.exit("This corpus has no tuning file apart from its training file")
    train = list(read(data / options.corpus / train_name))
    gold = list(read(data / options.corpus / (dev_name if options.dev else test_name)))
    clusters = read_paths(options.clusters) if options.clusters else {}
    if not clusters and not options.no_clusters:
        lines = cluster(data / f"raw/{options.corpus}.txt.gz", clusters=size, threads=1)
        clusters = {word: path for path, word, _ in lines}
    given = frozenset({"clusters"} if clusters else ())
    training = Training(
        lexicon=Lexicon.of(train, clusters), layers=given, seed=0, workers=Workers(1)
    )
    train_layers(train[:1], WORD_GROUP + TREE_GROUP, training)  # compiles the kernels, if need be

    with timed("Training tags, features and lemmas"):
        taggers = train_layers(train, WORD_GROUP, training)
    with timed("Jackknifing them"):
        train = jackknife_layers(train, WORD_GROUP, training)
    with timed("Training trees and relations"):
        parsers = train_layers(train, TREE_GROUP, training.reading(*WORD_GROUP))
    with timed(f"Annotating {sum(len(s.words) for s in gold):,} words"):
        found = parsers.annotate(taggers.annotate([Sentence(s.words) for s in gold]))

    for name, layer in zip(("Tags", "Morphology", "Lemmas"), WORD_GROUP, strict=True):
        print(
            f"{name}: {100 * np.equal(values_of(gold, layer), values_of(found, layer)).mean():.2f}"
        )
    scores = score(gold, [replace(sentence, frames=()) for sentence in found])
    for name, attachment in ("without", scores.syntax_without_punctuation), ("with", scores.syntax):
        print(
            f"UAS, LAS {name} punctuation: {attachment.uas.recall:.2f}, {attachment.las.recall:.2f}"
        )


if __name__ == "__main__":
    main()
