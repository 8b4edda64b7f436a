"""Encode sentences as integers. Each distinct string is hashed once here, and not read again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain, count, repeat
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Hashes, Ints, bounds, runs
from whodid.core.sentence import Sentence
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.murmur import LANES, NOTHING, joined
from whodid.learn.features.positions import PLACEHOLDERS, Positions
from whodid.learn.features.program import Columns, Key, hash_text
from whodid.learn.features.properties import (
    RESOURCES,
    Value,
    find_property,
    strings_of,
    word_values,
)
from whodid.learn.features.tables import MOST_MORPH_ITEMS, NO, YES, Pairs, Tokens

# These are the values of every property at the three placeholders and at a root.
_PLACEHOLDER_VALUES, _ROOT_VALUE = (3, 4, 5), 6
_CODES: dict[Value, int] = {None: NOTHING, True: YES, False: NO}


class Corpus(NamedTuple):
    """Sentences encoded as tokens, with the position and length of each sentence."""

    tokens: Tokens
    roots: Ints  # each sentence's root token, which its words follow
    lengths: Ints

    def words(self, batch: Ints) -> Ints:
        return runs(self.roots[batch] + 1, self.lengths[batch])

    def grid(self, batch: Ints, sentence: Ints, word: Ints) -> Pairs:
        """Pair each `word`, as p, with every word of `batch[sentence]`, as a.

        Word -1 is the root.
        """
        lengths = self.lengths[batch]
        p = self.roots[batch][sentence] + 1 + word
        return Pairs(p, self.words(batch), bounds(lengths)[sentence], lengths[sentence])

    def arcs(self, batch: Ints) -> Pairs:
        """Pair every head with every dependent, in the order that `inference.trees` uses."""
        rows = self.lengths[batch] + 1
        sentence = np.repeat(np.arange(len(batch)), rows)
        return self.grid(batch, sentence, runs(np.full(len(batch), -1), rows))


def one_to_one(p: Ints, a: Ints) -> Pairs:
    """Pair each token of `p` with the token of `a` at the same index."""
    return Pairs(p, a, np.arange(len(p)), np.ones(len(p), np.int64))


def interned(values: Iterable[Key]) -> tuple[list[Key], Ints]:
    """Return the distinct values, and the index of each value among them."""
    index: dict[Key, int] = defaultdict(count().__next__)
    which = np.fromiter(map(index.__getitem__, values), np.int64)
    return list(index), which


class _Encoder:
    def __init__(self, sentences: Sequence[Sentence], lexicon: Lexicon, layers: frozenset[str]):
        self._sentences, self._lexicon, self._layers = sentences, lexicon, layers
        self._interned: dict[str, tuple[list[str], Ints]] = {}
        self._columns: dict[str, Hashes] = {}
        self.positions = Positions(sentences, self.column, YES)

    def _distinct(self, layer: str) -> tuple[list[str], Ints]:
        """Return a layer's distinct strings, and the index of each word's string among them."""
        layer = "words" if layer in RESOURCES else layer
        if layer not in self._interned:
            texts = chain.from_iterable(strings_of(s, layer) for s in self._sentences)
            self._interned[layer] = interned(texts)
        return self._interned[layer]

    def column(self, name: str) -> Hashes:
        if name not in self._columns:
            if found := find_property(name, self._layers):
                distinct, which = self._distinct(found.layer)
                values, of_text = interned(map(found.value, distinct, repeat(self._lexicon)))
                which = of_text[which]
            else:
                each = (word_values(name, s, self._lexicon, self._layers) for s in self._sentences)
                values, which = interned(chain.from_iterable(each))
            codes = [hash_text(v) if isinstance(v, str) else _CODES[v] for v in values]
            column = np.full(self.positions.count, _ROOT_VALUE, np.uint32)
            column[:PLACEHOLDERS] = _PLACEHOLDER_VALUES
            column[self.positions.words] = np.array(codes, np.uint32)[which]
            self._columns[name] = column
        return self._columns[name]

    def morph_items(self) -> tuple[Ints, Hashes]:
        distinct, which = self._distinct("morph")
        items = [[hash_text(item) for item in m.split("|")[:MOST_MORPH_ITEMS]] for m in distinct]
        item_bounds = bounds([len(values) for values in items])
        sizes = np.zeros(self.positions.count, np.int64)
        sizes[self.positions.words] = np.diff(item_bounds)[which]
        flat = np.array([item for values in items for item in values], np.uint32)
        found = flat[runs(item_bounds[which], sizes[self.positions.words])]
        return bounds(sizes), np.pad(found, (0, LANES))


def encode(
    sentences: Sequence[Sentence], columns: Columns, lexicon: Lexicon, layers: frozenset[str]
) -> Corpus:
    """Compute the properties and steps that `columns` lists, reading only the given `layers`."""
    encoder = _Encoder(sentences, lexicon, layers)
    positions = encoder.positions
    values = np.full((len(columns.properties), positions.count + LANES), YES, np.uint32)
    for names, index in columns.properties.items():
        if names:
            values[index, :-LANES] = reduce(joined, map(encoder.column, names))
    fixed: dict[str, Callable[[], Ints]] = {
        "root": lambda: positions.root,
        "last": lambda: positions.last,
        "depth": lambda: positions.depth,
        "first_child": lambda: positions.first_child,
    }
    steps = np.zeros((positions.count, len(columns.steps)), np.int32)
    for name, index in columns.steps.items():
        if "tree" in layers or name.startswith(("root", "last", "prev", "next")):
            steps[:, index] = fixed[name]() if name in fixed else positions.step(name)
    no_items = np.zeros(1, np.int64), np.zeros(0, np.uint32)
    items = encoder.morph_items() if columns.morph_items else no_items
    return Corpus(Tokens(values, steps, *items), positions.roots, positions.lengths)
