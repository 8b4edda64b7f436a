"""Dependency relations: a choice for each arc of a finished tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from whodid.core.sentence import Sentence
from whodid.core.stored import Stored
from whodid.families.templates.syntax.stage import UNKNOWN, Training, having, values_of, with_values
from whodid.learn.adagrad import AdaGrad
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.maxent import MaxentClassifier, Questions, train_maxent
from whodid.roles.stages import Stage

_SETTINGS = AdaGrad(epochs=3, batch_size=256, rate=0.1, epsilon=0.1, l2=0.1, dropout=0.2)
_FACTOR = "relations"


def _questions(featurizer: Featurizer, sentences: Sequence[Sentence]) -> Questions:
    """Each word as a, with its head as p. Roots choose among relations of their own."""
    corpus, heads = featurizer.encode(sentences), values_of(sentences, "tree")
    places = np.array([0 if head is None else head + 1 for head in heads], np.int64)
    p, a = np.repeat(corpus.roots, corpus.lengths) + places, corpus.words(np.arange(len(sentences)))
    return Questions(corpus, p, a, ["root" if head is None else "arc" for head in heads])


@dataclass(frozen=True)
class RelationLabeller(Stage):
    classifier: MaxentClassifier

    kind = "relations"
    provides = frozenset({"label"})

    @property
    def requires(self) -> frozenset[str]:
        return self.classifier.featurizer.requires | {"tree"}

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        chosen = self.classifier.choose(_questions(self.classifier.featurizer, sentences))
        return with_values(sentences, "label", (relation or UNKNOWN for relation in chosen))

    def store(self) -> Stored:
        return {"chooser": self.classifier.store()}

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        return cls(MaxentClassifier.restore(stored["chooser"], lexicon, _FACTOR))


def train_relations(sentences: Sequence[Sentence], training: Training) -> RelationLabeller:
    sentences, featurizer = having(sentences, "label"), training.featurizer(_FACTOR, [_FACTOR])
    asked, gold = _questions(featurizer, sentences), values_of(sentences, "label")
    settings = training.schedule(_SETTINGS, sentences)
    return RelationLabeller(train_maxent(featurizer, asked, gold, settings, training.workers))
