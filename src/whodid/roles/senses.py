"""Choose each predicate's sense from the senses that its lemma had in training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from whodid.core.sentence import Frame, Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.learn.adagrad import AdaGrad
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.maxent import MaxentClassifier, Questions, train_maxent
from whodid.learn.suffix_rules import SuffixLemmatizer
from whodid.roles.layout import Layout
from whodid.roles.stages import Stage
from whodid.runtime.threads import Workers

SETTINGS = AdaGrad(epochs=6, batch_size=256, rate=0.1, l2=0.3, dropout=0.2)


def _split(sense: str) -> tuple[str, str]:
    """Split a sense into its stem and ending. `turn_off.01` gives `turn` and `.01`."""
    stem, dot, number = sense.rpartition(".")
    return (stem.split("_")[0] or stem, dot + number) if stem else (sense, "")


def _bases(sentences: Sequence[Sentence], reads_lemmas: bool) -> list[str]:
    return [
        sentence.lemmas[frame.predicate.index]
        if reads_lemmas and sentence.lemmas
        else sentence.words[frame.predicate.index].lower()
        for sentence in sentences
        for frame in sentence.frames or ()
    ]


def _questions(featurizer: Featurizer, sentences: Sequence[Sentence], keys: list[str]) -> Questions:
    corpus, layout = featurizer.encode(sentences), Layout.of(sentences)
    tokens = corpus.roots[layout.sentence] + 1 + layout.predicate
    return Questions(corpus, tokens, tokens, keys)


@dataclass(frozen=True)
class SenseModel(Stage):
    """Gives each predicate a lemma and a sense.

    A model that reads no lemmas guesses them from the stems of the training senses.
    """

    classifier: MaxentClassifier
    lemmas: SuffixLemmatizer
    usual_ending: str  # what follows a lemma that training never saw

    kind = "senses"
    provides = frozenset({"senses"})

    @property
    def _reads_lemmas(self) -> bool:
        return "lemma" in self.classifier.featurizer.layers

    @cached_property
    def _seen(self) -> frozenset[str]:
        return frozenset(sense for senses in self.classifier.options.values() for sense in senses)

    @property
    def requires(self) -> frozenset[str]:
        featurizer = self.classifier.featurizer
        return featurizer.requires | (featurizer.layers & {"lemma"}) | {"predicates"}

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        bases = _bases(sentences, self._reads_lemmas)
        keys = bases if self._reads_lemmas else [self.lemmas.base(base) for base in bases]
        senses = self.classifier.choose(_questions(self.classifier.featurizer, sentences, keys))
        named = [sense or key + self.usual_ending for key, sense in zip(keys, senses, strict=True)]
        found = zip(keys, named, strict=True)

        def with_sense(frame: Frame) -> Frame:
            key, sense = next(found)
            guessed = sense not in self._seen
            predicate = replace(frame.predicate, lemma=key, sense=sense, guessed=guessed)
            return replace(frame, predicate=predicate)

        return [
            replace(s, frames=tuple(map(with_sense, s.frames))) if s.frames else s
            for s in sentences
        ]

    def store(self) -> Stored:
        return {
            "chooser": self.classifier.store(),
            "lemmas": list(self.lemmas.bases.items()),
            "usual_ending": self.usual_ending,
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        classifier = MaxentClassifier.restore(stored["chooser"], lexicon, "sense")
        lemmas = dict(stored["lemmas"])
        checked_strings([*lemmas, *lemmas.values()])
        return cls(classifier, SuffixLemmatizer(lemmas), str(stored["usual_ending"]))


def train_senses(
    sentences: Sequence[Sentence],
    featurizer: Featurizer,
    seed: int,
    workers: Workers,
    dropout: float = SETTINGS.dropout,
) -> SenseModel:
    """Train a sense model. Predicates that have no sense are skipped."""
    reads_lemmas = "lemma" in featurizer.layers
    marked = [frame.predicate.sense for s in sentences for frame in s.frames or ()]
    known = np.flatnonzero([sense is not None for sense in marked])
    senses = [sense for sense in marked if sense is not None]
    every_base = _bases(sentences, reads_lemmas)
    bases = [every_base[k] for k in known]
    stems = [_split(sense)[0] for sense in senses]
    lemmas = SuffixLemmatizer(
        {} if reads_lemmas else SuffixLemmatizer.commonest(zip(bases, stems, strict=True))
    )
    keys = bases if reads_lemmas else [lemmas.base(base) for base in bases]
    questions = _questions(featurizer, sentences, keys)
    questions = questions._replace(p=questions.p[known], a=questions.a[known])
    settings = replace(SETTINGS, seed=seed, dropout=dropout)
    classifier = train_maxent(featurizer, questions, senses, settings, workers)
    endings = Counter(_split(options[0])[1] for options in classifier.options.values())
    return SenseModel(classifier, lemmas, endings.most_common(1)[0][0] if endings else "")
