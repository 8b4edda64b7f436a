from dataclasses import replace

import numpy as np
import pytest
from toy_phrases import corpus, parsed

import whodid
from whodid.families.constituents.classifier import TrainingSet
from whodid.families.constituents.kernel_svm import (
    Examples,
    KernelSvm,
    Similarity,
    against,
    argument_tree,
    train_kernel_svm,
)
from whodid.families.constituents.training import gold_labels
from whodid.families.constituents.tree import Tree
from whodid.learn.svm import Rounds
from whodid.roles.head_rules import head_rules
from whodid.runtime.threads import Workers


@pytest.fixture(scope="module")
def training_set():
    sentences = corpus(150)
    labeller = whodid.train(sentences[:20], syntax="constituents", threads=1).stages[-1]
    candidates = labeller.features.candidates(sentences)
    gold = gold_labels(sentences, candidates, labeller.roles)
    return TrainingSet(candidates, gold, len(labeller.roles) + 1, 0, Workers(1))


@pytest.fixture(scope="module")
def svm(training_set):
    return train_kernel_svm(
        training_set, Similarity(False), Rounds(first_sample=20, most_examples=100)
    )


def subtree(text, predicate, span):
    tree = Tree.of(parsed(text), head_rules("english"))
    written = []
    for label, children in argument_tree(tree, predicate, tree.highest(tree.spans.index(span))):
        inside = " ".join(written[child] for child in children)
        written.append(f"({label} {inside})" if children else label)
    return written[-1]


@pytest.mark.parametrize(
    "span, expected",
    [
        ((0, 1), "(S (NP argument (NNS owls)) (VP (VP (VB hunt))))"),
        ((3, 6), "(VP (VB hunt) (PP argument (IN in) (NP DT NN)))"),
    ],
)
def test_the_tree_joins_predicate_and_argument(span, expected):
    text = "(S (NP (NNS Owls)) (VP (MD may) (VP (VB hunt) (PP (IN in) (NP (DT the) (NN dark))))))"
    assert subtree(text, 2, span) == expected


def test_a_deep_or_wide_tree_is_cut_to_its_ends():
    text = "(S (NP " + "(NN owl) " * 300 + ") " + "(VP " * 1000 + "(VBD flew)" + ")" * 1001
    found = subtree(text, 300, (0, 300))
    assert (found.count("NN"), found.count("VP")) == (10, 10)


@pytest.mark.parametrize("partial", [False, True])
def test_the_kernel_is_the_stated_sum(partial, training_set):
    similarity, hashes = Similarity(partial), training_set.candidates.hashes
    examples = Examples.of(training_set.candidates, similarity)
    assert len(hashes) > 512  # more than one tile
    kernel, some = similarity.tree_kernel, np.arange(0, len(hashes), 40)

    def cosines(products):
        return products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))

    trees = cosines(kernel.between(examples.forest, kernel.indexed(examples.forest)))
    flat = cosines(np.array([((row == hashes) & (row != 0)).sum(1) for row in hashes]))
    for variant, expected in [
        (similarity, similarity.tree * trees + ((1 + flat) / 2) ** 2),
        (similarity._replace(tree=0), ((1 + flat) / 2) ** 2),
        (similarity._replace(flat=False), similarity.tree * trees + 1 / 4),
    ]:
        # Now and then two features share their 16 bits.
        assert abs(against(examples, variant)(examples.take(some)) - expected[some]).mean() < 1e-5


def test_a_capped_sample_learns_the_whole_corpus(svm, training_set):
    found = svm.log_probabilities(training_set.candidates)
    assert 20 < len(svm.weights) <= 100 < len(training_set.gold) / 5
    assert np.mean(found.argmax(1) == training_set.gold) > 0.98
    assert (
        KernelSvm.restore(svm.store()).log_probabilities(training_set.candidates) == found
    ).all()


def test_no_candidates_and_other_templates(svm, training_set):
    assert svm.log_probabilities(training_set.candidates.take(np.arange(0))).shape == (
        0,
        training_set.width,
    )
    with pytest.raises(ValueError, match="other templates"):
        svm.log_probabilities(
            replace(training_set.candidates, hashes=training_set.candidates.hashes[:, 1:])
        )


@pytest.mark.parametrize(
    "name, damage",
    [
        ("codes", lambda codes: codes[1:]),
        ("codes", lambda codes: codes.astype(np.int64)),
        ("weights", lambda weights: weights * np.float32("nan")),
        ("similarity", lambda similarity: similarity | {"decay": 2}),
    ],
)
def test_a_damaged_model_is_refused(name, damage, svm):
    stored = svm.store()
    with pytest.raises(ValueError, match="its "):
        KernelSvm.restore(stored | {name: damage(stored[name])})
