"""`whodid train --syntax constituents` beside scikit-learn's DictVectorizer and LinearSVC.

    python benchmarks/constituents_speed.py [--sentences N]

The peer takes the classifier's place: it gets the same candidates, the same features and the same
search, from whodid's own code. Each side runs in its own process on one thread, from reading the
training file to a trained model. Only whodid's side also learns to find predicates.
"""

import argparse
import gc
import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import WHODID, data_folder, measure
from constituents import as_the_labeller_sees, features_for, training_sentences, with_senses
from scipy.special import log_softmax

import whodid
from whodid.families.constituents.classifier import TrainingSet
from whodid.families.constituents.labeller import PhraseLabeller
from whodid.families.constituents.method import Method
from whodid.families.constituents.training import gold_labels, role_inventory, with_gold_history
from whodid.inference.constraints import CONSTRAINTS
from whodid.runtime.threads import Workers

LOG_ODDS = 2.5  # for a unit of score, as for whodid's own SVM


def dictionaries(candidates):
    for row in candidates.hashes:
        yield {f"{k}={value}": 1 for k, value in enumerate(row.tolist()) if value}


class Peer:
    def __init__(self, training_set):
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.svm import LinearSVC

        self.width, self.vectorizer = training_set.width, DictVectorizer()
        table = self.vectorizer.fit_transform(dictionaries(training_set.candidates))
        table.indices, table.indptr = table.indices.astype(np.int32), table.indptr.astype(np.int32)
        self.svm = LinearSVC(C=0.1, random_state=0).fit(table, training_set.gold)

    def log_probabilities(self, candidates):
        table = self.vectorizer.transform(dictionaries(candidates))
        scores = np.full((len(candidates), self.width), -30.0)
        scores[:, self.svm.classes_] = LOG_ODDS * self.svm.decision_function(table)
        return log_softmax(scores, axis=1)


def run_peer(train, report):
    gc.set_threshold(100_000)  # as `whodid train` does
    sentences = list(whodid.read(train))
    stages, sentences = with_senses(sentences)
    features, roles = features_for(sentences, Method()), role_inventory(sentences)
    candidates = features.candidates(sentences)
    labels = gold_labels(sentences, candidates, roles)
    training_set = TrainingSet(candidates, labels, len(roles) + 1, 0, Workers(1))
    peer = Peer(with_gold_history(training_set, features, roles))
    seconds, peak = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    senses = as_the_labeller_sees(dev_sentences(), stages)
    system = PhraseLabeller(features, roles, peer, "beam", CONSTRAINTS).annotate(senses)
    Path(report).write_text(json.dumps([seconds, megabytes, f1_on_dev(system)]))


def dev_sentences():
    return whodid.read(data_folder() / "en/dev.gold_conll")


def f1_on_dev(system):
    return whodid.score(dev_sentences(), system, rules="conll12").arguments.f1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, help="how many to train on")
    parser.add_argument("--peer", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        return run_peer(*options.peer)
    with tempfile.TemporaryDirectory() as folder:
        train, model, report = data_folder() / "en/train.gold_conll", f"{folder}/m", f"{folder}/r"
        if options.sentences:
            train = f"{folder}/train.gold_conll"
            whodid.write(training_sentences(options.sentences), train)
        few = list(dev_sentences())[:50]
        whodid.train(few, syntax="constituents", threads=1)  # compiles the kernels if need be
        flags = ["--syntax", "constituents", "--threads", 1, "-o", model]
        ours = [*measure([*WHODID, "train", train, *flags])]
        ours.append(f1_on_dev(whodid.load(model).label(dev_sentences(), threads=1)))
        line = "{:<28} {:6.1f} CPU s {:6.0f} MB   dev F1 {:.2f}".format
        print(line("whodid", *ours), flush=True)
        measure([sys.executable, __file__, "--peer", train, report])
        theirs = json.loads(Path(report).read_text())
    print(line("DictVectorizer and LinearSVC", *theirs))
    print(f"whodid is {theirs[0] / ours[0]:.1f} times as fast.")


if __name__ == "__main__":
    main()
