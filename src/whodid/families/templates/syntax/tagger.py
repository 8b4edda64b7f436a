"""A part-of-speech tagger, which is a linear-chain CRF."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Self

import numpy as np

from whodid.core.arrays import Ints, batches_of, bounds, runs
from whodid.core.limits import MOST_LABELS
from whodid.core.sentence import Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.families.templates.syntax.stage import (
    HASH_SIZE,
    UNKNOWN,
    Training,
    having,
    values_of,
    with_values,
)
from whodid.inference.chain import best_paths
from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.crf import chain_loss, transitions
from whodid.learn.features.corpus import Corpus, one_to_one
from whodid.learn.features.featurizer import Dropout, Features, Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.sparse import Gradient
from whodid.learn.weights import NEGLIGIBLE_GRADIENT, Weights, hash_size
from whodid.roles.stages import Stage

_SETTINGS = AdaGrad(epochs=7, batch_size=32, rate=0.2, epsilon=0.1, l2=0.1, dropout=0.3)
_FACTOR = "tag"
_MOST_TAGS = MOST_LABELS - 1  # one more label stands for the sentence's boundary


@dataclass(frozen=True)
class Tagger(Stage):
    """The stage that gives each word a part-of-speech tag."""

    featurizer: Featurizer
    tags: tuple[str, ...]
    weights: Weights

    kind = "tagger"
    provides = frozenset({"pos"})

    @property
    def requires(self) -> frozenset[str]:
        return self.featurizer.requires

    def _features(self, corpus: Corpus, batch: Ints, dropout: Dropout | None = None) -> Features:
        words = corpus.words(batch)
        return self.featurizer.features(_FACTOR, corpus, one_to_one(words, words), dropout)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        corpus = self.featurizer.encode(sentences)
        transition = transitions(self.weights, len(self.tags))
        labels: list[int] = []
        for batch in batches_of(corpus.lengths * len(self.tags)):
            emission = self.weights.score(self._features(corpus, batch), len(self.tags))
            labels += best_paths(emission, transition, corpus.lengths[batch]).tolist()
        return with_values(sentences, "pos", (self.tags[label] for label in labels))

    def loss_and_gradients(
        self,
        corpus: Corpus,
        batch: Ints,
        gold: Ints,
        dropout: Dropout,
        least: float = NEGLIGIBLE_GRADIENT,
    ) -> tuple[float, list[Gradient]]:
        """Return the negative log likelihood of the words' `gold` labels, and its gradients."""
        features, lengths = self._features(corpus, batch, dropout), corpus.lengths[batch]
        width, kept = len(self.tags), 1 - dropout.share
        return chain_loss(
            self.weights, features, lengths, gold, width=width, kept=kept, least=least
        )

    def store(self) -> Stored:
        return {
            "features": self.featurizer.store(),
            "tags": list(self.tags),
            "weights": self.weights.store(),
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        featurizer = Featurizer.restore(stored["features"], lexicon, [_FACTOR])
        tags = checked_strings(stored["tags"])
        if not 0 < len(tags) <= _MOST_TAGS:
            raise ValueError(f"its tagger has {len(tags)} tags")
        return cls(featurizer, tags, Weights.restore(stored["weights"]))


def _inventory(gold: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    """Return the tags and each word's label.

    If there are too many tags, each rare one is merged with the kept tag whose spelling is closest.
    """
    ranked = [tag for tag, _ in Counter(gold).most_common()]
    tags = tuple(ranked[:_MOST_TAGS]) or (UNKNOWN,)
    label_of = {tag: label for label, tag in enumerate(tags)}
    for rare in ranked[_MOST_TAGS:]:
        label_of[rare] = label_of[get_close_matches(rare, tags, 1, cutoff=0)[0]]
    return tags, np.array([label_of[tag] for tag in gold], np.int64)


def train_tagger(sentences: Sequence[Sentence], training: Training) -> Tagger:
    """Train a tagger on the sentences that have tags."""
    sentences = having(sentences, "pos")
    tags, gold = _inventory(values_of(sentences, "pos"))
    tagger = Tagger(training.featurizer("tagger", [_FACTOR]), tags, Weights.zeros(0))
    corpus = tagger.featurizer.encode(sentences)
    starts = bounds(corpus.lengths)

    def gradients(weights: Weights, batch: Ints, dropout: Dropout) -> list[Gradient]:
        truth = gold[runs(starts[batch], corpus.lengths[batch])]
        return replace(tagger, weights=weights).loss_and_gradients(corpus, batch, truth, dropout)[1]

    wanted = hash_size(len(gold), HASH_SIZE) + 4 * len(tags) ** 2
    problem = Problem("tags", corpus.lengths, gradients, wanted)
    weights, _ = fit(problem, training.schedule(_SETTINGS, sentences), training.workers)
    return replace(tagger, weights=weights)
