"""A model's templates, ready to turn sentences into hashed features."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Hashes, Ints
from whodid.core.sentence import Sentence
from whodid.core.stored import Stored
from whodid.learn.features.corpus import Corpus, encode
from whodid.learn.features.extraction import extract
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.murmur import LANES
from whodid.learn.features.program import Columns, compile_templates
from whodid.learn.features.properties import RESOURCES
from whodid.learn.features.tables import Pairs, Program
from whodid.learn.features.template_files import TemplateSet, reads_verbs
from whodid.learn.features.templates import parse_template

_LIKELY_VALUES = 8  # of a many-valued template; only a first guess at the capacity needed


class Features(NamedTuple):
    """Hashed features, in a row for each p, then for each a, then for each pair.

    A pair's features are its own row and those of its two words, which it shares with others.
    """

    hashes: Hashes
    bounds: Ints
    pairs: Pairs

    @classmethod
    def of_rows(cls, hashes: Hashes, row_bounds: Ints) -> "Features":
        """Wrap plain rows of features as pairs.

        There is one p, with a partner for each row, and only the pairs have features.
        """
        count, first = len(row_bounds) - 1, np.zeros(1, np.int64)
        pairs = Pairs(first, np.arange(count), first, np.array([count]))
        return cls(hashes, np.concatenate([np.zeros(1 + count, np.int64), row_bounds]), pairs)


class Dropout(NamedTuple):
    """The share of features to hide, and the seed that chooses them."""

    share: float = 0.0
    seed: int = 0


def extracted(
    program: Program, corpus: Corpus, pairs: Pairs, dropout: Dropout | None = None
) -> Features:
    """Extract the pairs' features, retrying with a larger buffer until they fit."""
    share, seed = dropout or Dropout()
    rows = len(pairs.p), len(pairs.a), int(pairs.size.sum())
    capacity = LANES + sum(
        count * (end - first + _LIKELY_VALUES * (end - many))
        for count, (first, end, many) in zip(rows, program.ranges[:, 4:].tolist(), strict=True)
    )
    while True:
        hashes = np.empty(capacity, np.uint32)
        row_bounds = extract(program, corpus.tokens, pairs, (seed, int(share * 2**32)), hashes)
        if len(row_bounds):
            return Features(hashes[: row_bounds[-1]], row_bounds, pairs)
        capacity *= 2


class Featurizer:
    """Turns sentences into hashed features, with a model's templates.

    `layers` lists what the templates may read, and `requires` lists what they do read. If `prunes`
    is true, the features are meant for the pairs that `features.pruning` keeps.
    """

    def __init__(
        self, templates: TemplateSet, lexicon: Lexicon, layers: frozenset[str], prunes: bool = False
    ) -> None:
        self.templates, self.lexicon, self.layers, self.prunes = templates, lexicon, layers, prunes
        needs = frozenset[str]().union(
            *(t.requires(layers) for group in templates.values() for t in group)
        )
        if prunes:
            needs |= layers & {"pos", "label"} | {"tree"}
        if lexicon.verbs is None and reads_verbs(templates):
            raise ValueError("the templates read what the lexicon does not know of verbs")
        if lexicon.subwords is None and "subwords" in needs:
            raise ValueError("the templates read subwords, which the lexicon lacks")
        if not needs <= layers:
            raise ValueError(f"the templates read {sorted(needs - layers)}, which they may not")
        self.requires = needs.difference(RESOURCES)
        self.columns = Columns()
        self._programs = {
            factor: compile_templates(factor, group, self.columns)
            for factor, group in templates.items()
        }

    def encode(self, sentences: Sequence[Sentence]) -> Corpus:
        return encode(sentences, self.columns, self.lexicon, self.layers)

    def features(
        self, factor: str, corpus: Corpus, pairs: Pairs, dropout: Dropout | None = None
    ) -> Features:
        return extracted(self._programs[factor], corpus, pairs, dropout)

    def store(self) -> Stored:
        texts = {factor: [t.text for t in group] for factor, group in self.templates.items()}
        pruning = {"prunes": True} if self.prunes else {}
        return {"templates": texts, "layers": sorted(self.layers), **pruning}

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon, *factors: Collection[str]) -> Self:
        """Rebuild a featurizer, whose kinds of factor must equal one of the given collections."""
        texts = stored["templates"]
        if set(texts) not in map(set, factors):
            raise ValueError(f"it has templates for {sorted(texts)}")
        templates = {factor: tuple(map(parse_template, group)) for factor, group in texts.items()}
        return cls(templates, lexicon, frozenset(stored["layers"]), bool(stored.get("prunes")))
