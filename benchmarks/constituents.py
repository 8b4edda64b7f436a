"""What each technique of the constituent pipeline is worth on the English Web Treebank.

    python benchmarks/constituents.py [--sentences N] [ROW...]

A row is `default`; flags, as in "classifier=svm,pairwise inference=ilp without=path"; `frames` or
`clusters`, which add that resource; or a table: `features`, `classifiers` or `inference`.
Trees are gold, predicates are given, and senses are predicted. Scores are span F1 on dev.
Times are CPU seconds on one thread, without the senses and features that the rows share.
"""

import argparse
import gc
import random
import time
from dataclasses import replace
from itertools import groupby

from common import data_folder

import whodid
from whodid.families.constituents.method import Method
from whodid.families.constituents.recipe import phrase_features, with_predicted_senses
from whodid.families.constituents.templates import CONJUNCTIONS, GROUPS, read_templates
from whodid.families.constituents.training import train_labeller
from whodid.inference.constraints import CONSTRAINTS, Constraints
from whodid.learn.clusters import read_paths
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.voice import Voice
from whodid.roles.head_rules import head_rules
from whodid.roles.rolesets import Rolesets
from whodid.roles.training_data import TrainingData
from whodid.runtime.threads import Workers

NOT_IN_THE_CORPUS = ("function-tags", "entities", "argument-set")
TABLES = {
    "features": [
        *(f"without={group}" for group in GROUPS if group not in NOT_IN_THE_CORPUS),
        *(f"without={CONJUNCTIONS}", "frames", "clusters", "without=pruning"),
    ],
    "classifiers": [
        *("classifier=two-stage", "classifier=pairwise,two-stage"),
        *(
            f"classifier={loss}{how}"
            for loss in ("svm", "maxent")
            for how in ("", ",two-stage", ",pairwise,two-stage")
        ),
        "classifier=maxent,one-against-all",
        *("classifier=crf", "classifier=subset-tree", "classifier=partial-tree"),
    ],
    "inference": [
        *("inference=none", *(f"without={name}" for name in CONSTRAINTS)),
        *("inference=ilp", "inference=rerank"),
    ],
}
LAYERS = frozenset({"pos"})


def training_sentences(count):
    """All of them, or the first of the documents in a fixed random order."""
    sentences = list(whodid.read(data_folder() / "en/train.gold_conll"))
    if count is None:
        return sentences
    documents = [list(group) for _, group in groupby(sentences, lambda sentence: sentence.document)]
    random.Random(0).shuffle(documents)
    return [sentence for document in documents for sentence in document][:count]


def features_for(sentences, method, resources=()):
    data = data_folder()
    has_frames, has_clusters = "frames" in resources, "clusters" in resources
    clusters = read_paths(data / "raw/en.wcluster-c100.paths.gz") if has_clusters else {}
    rolesets = Rolesets.read(data / "en/propbank-frames.tar.gz") if has_frames else None
    return phrase_features(
        TrainingData(sentences, [], rolesets),
        Lexicon(clusters, frozenset(), frozenset()),
        head_rules("english"),
        method,
        read_templates(None),
        Voice.read(),
    )


def with_senses(sentences):
    """The sense model's stages, and the sentences with its jackknifed predictions."""
    lexicon, rules = Lexicon.of(sentences, {}), head_rules("english")
    return with_predicted_senses(sentences, lexicon, LAYERS, rules, 0, Workers(1))


def as_the_labeller_sees(gold, stages):
    """With predicted lemmas and senses. `Model.label` would hand back the file's own lemmas."""
    bare = [
        replace(s, frames=[whodid.Frame(whodid.Predicate(f.predicate.index)) for f in s.frames])
        for s in gold
    ]
    (senses,) = stages
    return senses.annotate(bare)


class Bench:
    def __init__(self, count):
        self.gold = list(whodid.read(data_folder() / "en/dev.gold_conll"))
        stages, self.train = with_senses(training_sentences(count))
        self.dev = as_the_labeller_sees(self.gold, stages)
        self.features = features_for(self.train, Method())
        self.shared = [self.features.candidates(part) for part in (self.train, self.dev)]
        self.default = None
        warm = train_labeller(self.train[:30], self.features, Method(), Workers(1))
        warm.annotate(self.dev[:1])  # so that no row pays for loading the kernels

    def candidates(self, features):
        """Of train and dev. Where it can, a row takes its columns from the default's."""
        usual = self.features
        alike = (features.prune, features.support) == (usual.prune, usual.support)
        if not alike or not set(features.templates) <= set(usual.templates):
            return [features.candidates(part) for part in (self.train, self.dev)]
        columns = [usual.templates.index(template) for template in features.templates]
        return [replace(part, hashes=part.hashes.take(columns, axis=1)) for part in self.shared]

    def labeller(self, method, features, candidates):
        """With its training time. Rows that only search differently share one classifier."""
        plain = replace(method, inference="beam", without=method.without - set(CONSTRAINTS))
        is_usual = plain == Method() and features.templates == self.features.templates
        if is_usual and self.default and method.inference != "rerank":
            constraints = tuple(name for name in CONSTRAINTS if name not in method.without)
            labeller, seconds = self.default
            return replace(labeller, inference=method.inference, constraints=constraints), seconds
        start = time.process_time()
        labeller = train_labeller(self.train, features, method, Workers(1), candidates)
        trained = labeller, time.process_time() - start
        if is_usual and method.inference != "rerank":
            self.default = trained
        return trained

    def row(self, text):
        method = Method.of(**dict(flag.split("=") for flag in text.split() if "=" in flag))
        features = features_for(self.train, method, text.split())
        known, asked = self.candidates(features)
        labeller, training = self.labeller(method, features, known)
        start = time.process_time()
        asked, found, _ = labeller.scored(asked)
        labels = labeller.labels(asked, found)
        labelling = time.process_time() - start
        rules, edges = Constraints.of(labeller.roles), asked.frame_bounds
        frames = map(slice, edges[:-1], edges[1:])
        illegal = sum(bool(rules.broken(labels[rows], asked.spans[rows])) for rows in frames)
        system = labeller.with_frames(self.dev, asked, found, labels)
        f1 = whodid.score(self.gold, system, rules="conll12").arguments.f1
        return f"| {text} | {f1:.2f} | {training:.1f} | {labelling:.2f} | {illegal} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=["default", *TABLES])
    parser.add_argument("--sentences", type=int, help="how many to train on")
    options = parser.parse_args()
    gc.set_threshold(100_000)  # as `whodid train` does
    bench = Bench(options.sentences)
    print("| Row | F1 | Training | Labelling | Illegal frames |\n|---|---|---|---|---|")
    for name in options.rows:
        for text in TABLES.get(name, [name]):
            print(bench.row(text), flush=True)


if __name__ == "__main__":
    main()
