"""A dependency parser, which is a CRF over projective trees with arc and sibling factors.

It is trained by conditional likelihood, and gives the tree with the most expected right heads.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Floats, Ints, batches_of, bounds, runs
from whodid.core.limits import MOST_LABELS, check_lengths
from whodid.core.sentence import Sentence
from whodid.core.stored import Stored
from whodid.families.templates.syntax.stage import HASH_SIZE, Training, having
from whodid.inference.trees import Heads, Siblings, arc_bounds, best_trees, tree_marginals
from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.features.corpus import Corpus, one_to_one
from whodid.learn.features.featurizer import Dropout, Features, Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.sparse import Gradient
from whodid.learn.weights import NEGLIGIBLE_GRADIENT, Weights, gradient_of, hash_size
from whodid.roles.stages import Stage

_SETTINGS = AdaGrad(epochs=8, batch_size=16, rate=0.07, epsilon=0.1, l2=0.1, dropout=0.3)
_FACTORS = ("arc", "sibling", "head-class")
_HEAD_CLASSES = 2  # This many classes get separate weights, and the others share one set.


def projectivized(heads: Heads) -> Heads:
    """Return the single-root projective tree that keeps the most arcs, lifting the others."""
    n, first_root = len(heads), heads.index(None)
    rows = np.array([first_root + 1 if head is None else head + 1 for head in heads])
    rows[first_root] = 0
    arc, words, above = np.zeros((n + 1, n)), np.arange(n), np.append(0, rows)
    arc[above[above[rows]], words] = 0.25 / n
    arc[above[rows], words] = 0.5 / n
    arc[rows, words] = 1
    return best_trees(arc.ravel(), np.array([n]))[0]


def tree_rows(heads: Heads) -> Ints:
    """Return, for each word, the arc row of its head and that of its inner sibling.

    A word with no inner sibling has its head's row twice.
    """
    rows = np.zeros((len(heads), 2), np.int64)
    for side, words in (1, range(len(heads))), (-1, range(len(heads))[::-1]):
        latest: dict[int, int] = {}
        for word in words:
            head = heads[word]
            if head is not None and (word - head) * side > 0:
                rows[word], latest[head] = (head + 1, latest.get(head, head) + 1), word
    return rows


def _class_hashes(featurizer: Featurizer, corpus: Corpus, words: Ints) -> Ints:
    """Return the single feature that the head-class template gives each word."""
    hashes = featurizer.features("head-class", corpus, one_to_one(words, words)).hashes
    # In one word out of 2**32 the hash is zero, which gives no feature; the chart needs a class.
    return hashes.astype(np.int64) if len(hashes) == len(words) else np.zeros_like(words)


class _Potentials(NamedTuple):
    arc: Floats
    siblings: Siblings
    features: tuple[Features, Features]


@dataclass(frozen=True)
class Parser(Stage):
    """The stage that gives each sentence a dependency tree, without relations."""

    featurizer: Featurizer
    head_classes: tuple[int, ...]  # as hashes; each has a column of sibling scores
    weights: Weights

    kind = "parser"
    provides = frozenset({"tree"})

    @property
    def requires(self) -> frozenset[str]:
        return self.featurizer.requires

    def _potentials(self, corpus: Corpus, batch: Ints, dropout: Dropout | None) -> _Potentials:
        pairs, named = corpus.arcs(batch), len(self.head_classes)
        arc = self.featurizer.features("arc", corpus, pairs, dropout)
        sibling = self.featurizer.features("sibling", corpus, pairs, dropout)
        hashes = _class_hashes(self.featurizer, corpus, pairs.a)
        classes = np.full(len(hashes), named)
        for column, known in enumerate(self.head_classes):
            classes[hashes == known] = column
        siblings = Siblings(self.weights.score(sibling, named + 2), classes)
        return _Potentials(self.weights.score(arc, 1)[:, 0], siblings, (arc, sibling))

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Parse the sentences.

        Their relations are removed, because they belonged to other trees.
        """
        check_lengths(sentences)
        corpus = self.featurizer.encode(sentences)
        trees: list[Heads] = []
        for batch in batches_of(corpus.lengths**2):
            arc, siblings, _ = self._potentials(corpus, batch, None)
            lengths = corpus.lengths[batch]
            trees += best_trees(tree_marginals(arc, lengths, siblings).arc, lengths)
        return [
            replace(sentence, heads=heads, relations=None)
            for sentence, heads in zip(sentences, trees, strict=True)
        ]

    def loss_and_gradients(
        self,
        corpus: Corpus,
        batch: Ints,
        gold: Ints,
        dropout: Dropout,
        least: float = NEGLIGIBLE_GRADIENT,
    ) -> tuple[float, list[Gradient]]:
        """Return the gold trees' negative log likelihood, and its gradients.

        `gold` holds the `tree_rows` of the batch's words.
        """
        arc, siblings, features = self._potentials(corpus, batch, dropout)
        lengths = corpus.lengths[batch]
        totals, arc_gradients, sibling_gradients = tree_marginals(arc, lengths, siblings)
        head, inner = gold.T
        cell, stride = runs(arc_bounds(lengths)[:-1], lengths), np.repeat(lengths, lengths)
        head_class = siblings.classes[np.repeat(bounds(lengths)[:-1], lengths) + head - 1]
        arcs, column = cell + head * stride, np.where(inner == head, -1, head_class)
        pairs = (cell + inner * stride)[head > 0], column[head > 0]
        arc_gradients[arcs] -= 1
        sibling_gradients[pairs] -= 1
        loss = totals.sum() - arc[arcs].sum() - siblings.scores[pairs].sum()
        return float(loss), [
            gradient_of(features[0], arc_gradients, least),
            gradient_of(features[1], sibling_gradients, least),
        ]

    def store(self) -> Stored:
        return {
            "features": self.featurizer.store(),
            "head_classes": list(self.head_classes),
            "weights": self.weights.store(),
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        featurizer = Featurizer.restore(stored["features"], lexicon, _FACTORS)
        classes = tuple(map(int, stored["head_classes"]))
        if len(classes) + 2 > MOST_LABELS:
            raise ValueError(f"its parser has {len(classes)} classes of head")
        return cls(featurizer, classes, Weights.restore(stored["weights"]))


def train_parser(sentences: Sequence[Sentence], training: Training) -> Parser:
    """Train a parser on the sentences that have trees, after making those projective."""
    check_lengths(sentences)
    sentences, featurizer = having(sentences, "tree"), training.featurizer("parser", _FACTORS)
    corpus = featurizer.encode(sentences)
    trees = [tree_rows(projectivized(sentence.heads or ())) for sentence in sentences]
    head, inner = np.concatenate([np.zeros((0, 2), np.int64), *trees]).T
    heads_of_siblings = (np.repeat(corpus.roots, corpus.lengths) + head)[inner != head]
    ranked = Counter(_class_hashes(featurizer, corpus, heads_of_siblings).tolist())
    classes = tuple(known for known, _ in ranked.most_common(_HEAD_CLASSES))
    parser = Parser(featurizer, classes, Weights.zeros(0))

    def gradients(weights: Weights, batch: Ints, dropout: Dropout) -> list[Gradient]:
        gold = np.concatenate([trees[index] for index in batch.tolist()])
        return replace(parser, weights=weights).loss_and_gradients(corpus, batch, gold, dropout)[1]

    problem = Problem("trees", corpus.lengths**2, gradients, hash_size(len(head), HASH_SIZE))
    weights, _ = fit(problem, training.schedule(_SETTINGS, sentences), training.workers)
    return replace(parser, weights=weights)
