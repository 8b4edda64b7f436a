"""Morphological features: a choice among the bundles that the word's tag had in training."""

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

_SETTINGS = AdaGrad(epochs=4, batch_size=256, rate=0.2, epsilon=0.1, l2=0.1, dropout=0.2)
_FACTOR = "morphology"


def _questions(featurizer: Featurizer, sentences: Sequence[Sentence]) -> Questions:
    corpus = featurizer.encode(sentences)
    words = corpus.words(np.arange(len(sentences)))
    keys = values_of(sentences, "pos") if "pos" in featurizer.layers else [""] * len(words)
    return Questions(corpus, words, words, keys)


@dataclass(frozen=True)
class MorphologyTagger(Stage):
    classifier: MaxentClassifier

    kind = "morphology"
    provides = frozenset({"morph"})

    @property
    def requires(self) -> frozenset[str]:
        featurizer = self.classifier.featurizer
        return featurizer.requires | (featurizer.layers & {"pos"})

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        chosen = self.classifier.choose(_questions(self.classifier.featurizer, sentences))
        return with_values(sentences, "morph", (bundle or UNKNOWN for bundle in chosen))

    def store(self) -> Stored:
        return {"chooser": self.classifier.store()}

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        return cls(MaxentClassifier.restore(stored["chooser"], lexicon, _FACTOR))


def train_morphology(sentences: Sequence[Sentence], training: Training) -> MorphologyTagger:
    sentences, featurizer = having(sentences, "morph"), training.featurizer(_FACTOR, [_FACTOR])
    asked, gold = _questions(featurizer, sentences), values_of(sentences, "morph")
    settings = training.schedule(_SETTINGS, sentences)
    return MorphologyTagger(train_maxent(featurizer, asked, gold, settings, training.workers))
