"""The default constituent labeller's span scores on the English Web Treebank.

    python benchmarks/constituents_accuracy.py [--dev] [--model MODEL] [--treebank TREES]

Predicates are given and senses predicted. Trees are gold, unless --treebank gives a parser's.
"""

import argparse
from dataclasses import replace

import numpy as np
from common import data_folder

import whodid
from whodid.families.constituents.pruning import candidate_nodes, supporting_verb
from whodid.families.constituents.tree import Tree
from whodid.inference.constraints import Constraints
from whodid.roles.head_rules import head_rules

KINDS = {"All": "", "Verbs": "V", "Nouns": "N", "Adjectives": "J"}


def of_kind(sentences, gold, initial):
    """Only the frames whose predicate's gold tag begins so."""
    return [
        replace(s, frames=[f for f in s.frames if g.tags[f.predicate.index].startswith(initial)])
        for s, g in zip(sentences, gold, strict=True)
    ]


def reach(sentence, rules):
    """For each argument: its predicate, whether it is a constituent, and a candidate."""
    tree = Tree.of(sentence, rules)
    supports = {
        f.predicate.index: supporting_verb(tree, f.predicate.index) for f in sentence.frames
    }
    for frame in sentence.frames:
        word = frame.predicate.index
        kept = {tree.spans[node] for node in candidate_nodes(tree, word, supports, prune=True)}
        for argument in frame.arguments:
            yield word, argument.span in tree.spans, argument.span in kept


def is_illegal(frame):
    roles = sorted({argument.role for argument in frame.arguments})
    labels = np.array([roles.index(argument.role) + 1 for argument in frame.arguments])
    return bool(Constraints.of(roles).broken(labels, np.array([a.span for a in frame.arguments])))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="score the tuning file, not the test")
    parser.add_argument("--model", help="instead of training one")
    parser.add_argument("--treebank", help="the trees of the file to score")
    options = parser.parse_args()
    folder, rules = data_folder() / "en", head_rules("english")
    if options.model:
        model = whodid.load(options.model)
    else:
        model = whodid.train(folder / "train.gold_conll", syntax="constituents")
    path = folder / f"{'dev' if options.dev else 'test'}.gold_conll"
    gold, given = list(whodid.read(path)), list(whodid.read(path, treebank=options.treebank))
    system = list(model.label(given, predicates="given"))
    print("| Predicates | Count | Precision | Recall | F1 | Constituents | Kept | Illegal frames |")
    print("|---" * 8 + "|")
    for name, initial in KINDS.items():
        wanted, found = of_kind(gold, gold, initial), of_kind(system, gold, initial)
        scores = whodid.score(wanted, found, rules="conll12").arguments
        frames = [frame for sentence in found for frame in sentence.frames]
        reached = [
            row
            for sentence, gold_sentence in zip(given, gold, strict=True)
            for word, *row in reach(sentence, rules)
            if gold_sentence.tags[word].startswith(initial)
        ]
        matching, kept = np.mean(reached, axis=0)
        print(
            f"| {name} | {len(frames):,} | {scores.precision:.2f} | {scores.recall:.2f} "
            f"| {scores.f1:.2f} | {matching:.2%} | {kept / matching:.2%} "
            f"| {sum(map(is_illegal, frames))} |"
        )


if __name__ == "__main__":
    main()
