"""The training settings and helper functions that the supervised stages share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from whodid.core.sentence import WORD_LAYERS, Sentence
from whodid.learn.adagrad import AdaGrad
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.template_files import built_in
from whodid.runtime.threads import Workers

UNKNOWN = "_"  # predicted where training gave no example to go by

_LARGE_CORPUS = 200_000  # words; the stages' settings give the epochs for one of this size
_MOST_EPOCH_FACTOR = 3
HASH_SIZE = 8000  # for `hash_size`, counting words


@dataclass(frozen=True, kw_only=True)
class Training:
    """How to train one stage."""

    lexicon: Lexicon
    layers: frozenset[str]  # what it may read
    seed: int
    workers: Workers
    effort: float = 1.0  # the share of the usual epochs to run

    def reading(self, *layers: str) -> "Training":
        return replace(self, layers=self.layers.union(layers))

    def featurizer(self, name: str, factors: Sequence[str]) -> Featurizer:
        templates = built_in(name, self.layers, factors)
        return Featurizer({kind: templates[kind] for kind in factors}, self.lexicon, self.layers)

    def schedule(self, settings: AdaGrad, sentences: Sequence[Sentence]) -> AdaGrad:
        """Return the settings, with more epochs if a corpus is too small for enough steps."""
        words = sum(len(sentence.words) for sentence in sentences)
        factor = min((_LARGE_CORPUS / max(words, 1)) ** (1 / 3), _MOST_EPOCH_FACTOR)
        epochs = max(round(settings.epochs * factor * self.effort), 2)
        return replace(settings, epochs=epochs, seed=self.seed)


def values_of(sentences: Iterable[Sentence], layer: str) -> list[Any]:
    """Return a layer's value for each word of each sentence in turn."""
    return [value for sentence in sentences for value in getattr(sentence, WORD_LAYERS[layer])]


def with_values(sentences: Iterable[Sentence], layer: str, values: Iterable[Any]) -> list[Sentence]:
    """Return the sentences with a layer set from flat values, as `values_of` lists them."""
    field, rest = WORD_LAYERS[layer], iter(values)
    return [replace(s, **{field: tuple(islice(rest, len(s.words)))}) for s in sentences]  # type: ignore[arg-type]


def having(sentences: Iterable[Sentence], *layers: str) -> list[Sentence]:
    """Return the sentences that are not empty and have all these layers."""
    return [s for s in sentences if s.words and s.layers.issuperset(layers)]
