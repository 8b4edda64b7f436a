"""The morphology and relation stages, each a maximum-entropy classifier over words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from whodid.core.sentence import Sentence
from whodid.core.stored import Stored
from whodid.families.templates.syntax.stage import UNKNOWN, Training, having, values_of, with_values
from whodid.learn.adagrad import AdaGrad
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.maxent import MaxentClassifier, Questions, train_maxent
from whodid.roles.stages import Stage


@dataclass(frozen=True)
class _WordClassifier(Stage):
    """A stage that classifies each word. Its `kind` also names its template file and factor."""

    classifier: MaxentClassifier

    layer: ClassVar[str]
    settings: ClassVar[AdaGrad]

    @staticmethod
    def questions(featurizer: Featurizer, sentences: Sequence[Sentence]) -> Questions:
        raise NotImplementedError

    @property
    def provides(self) -> frozenset[str]:
        return frozenset({self.layer})

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        chosen = self.classifier.choose(self.questions(self.classifier.featurizer, sentences))
        return with_values(sentences, self.layer, (value or UNKNOWN for value in chosen))

    def store(self) -> Stored:
        return {"chooser": self.classifier.store()}

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        return cls(MaxentClassifier.restore(stored["chooser"], lexicon, cls.kind))

    @classmethod
    def train(cls, sentences: Sequence[Sentence], training: Training) -> Self:
        sentences = having(sentences, cls.layer)
        featurizer = training.featurizer(cls.kind, [cls.kind])
        questions, gold = cls.questions(featurizer, sentences), values_of(sentences, cls.layer)
        settings = training.schedule(cls.settings, sentences)
        return cls(train_maxent(featurizer, questions, gold, settings, training.workers))


class MorphologyTagger(_WordClassifier):
    """Chooses among the bundles of features that the word's tag had in training."""

    kind, layer = "morphology", "morph"
    settings = AdaGrad(epochs=4, batch_size=256, rate=0.2, epsilon=0.1, l2=0.1, dropout=0.2)

    @property
    def requires(self) -> frozenset[str]:
        featurizer = self.classifier.featurizer
        return featurizer.requires | (featurizer.layers & {"pos"})

    @staticmethod
    def questions(featurizer: Featurizer, sentences: Sequence[Sentence]) -> Questions:
        corpus = featurizer.encode(sentences)
        words = corpus.words(np.arange(len(sentences)))
        keys = values_of(sentences, "pos") if "pos" in featurizer.layers else [""] * len(words)
        return Questions(corpus, words, words, keys)


class RelationLabeller(_WordClassifier):
    """Chooses a dependency relation for each arc of a finished tree."""

    kind, layer = "relations", "label"
    settings = AdaGrad(epochs=3, batch_size=256, rate=0.1, epsilon=0.1, l2=0.1, dropout=0.2)

    @property
    def requires(self) -> frozenset[str]:
        return self.classifier.featurizer.requires | {"tree"}

    @staticmethod
    def questions(featurizer: Featurizer, sentences: Sequence[Sentence]) -> Questions:
        """Pair each word, as a, with its head, as p. Roots have a separate set of relations."""
        corpus, heads = featurizer.encode(sentences), values_of(sentences, "tree")
        places = np.array([0 if head is None else head + 1 for head in heads], np.int64)
        p = np.repeat(corpus.roots, corpus.lengths) + places
        a = corpus.words(np.arange(len(sentences)))
        return Questions(corpus, p, a, ["root" if head is None else "arc" for head in heads])
