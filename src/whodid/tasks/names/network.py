"""The small network that finds mentions in an encoder's vectors, and scores pairs of them.

Many sentences share a call. Each word's and each pair's result is computed from its own row, with
sums in a fixed order, so it is the same to the last bit whatever else is in the call.
"""

from collections.abc import Sequence
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Bools, Floats, Ints, bounds
from whodid.runtime.graph import Graph, Inputs, require_shapes
from whodid.tasks.names.mentions import KINDS, RELATIONS, SPEAKERS, TYPES, Mention, pronoun_group
from whodid.tasks.names.pairs import WINDOW, Facts, pairs_of

MOST_FOR_NO_MENTION = 0.5  # a word heads a mention unless "none" is this likely
# The rows are those of the graph's table of words. The limits are the sentence's outermost words.
WORD_INPUTS = ("vectors", "rows", "limits")
# A mention's `syntax` is its first and last word, its governor, that word's own, and its relation.
WORD_OUTPUTS = ("kinds", "noun", "syntax", "traits")
PAIR_INPUTS = ("traits", "anaphors", "earlier", "features")
_QUOTES = np.array([hash(mark) for mark in '"“”'])


class Found(NamedTuple):
    """What the network finds in one sentence."""

    mentions: list[Mention]
    kinds: Floats  # [word, kind]: the probability that it heads a mention of that kind
    is_noun: Bools  # of each word
    is_proper: Bools
    is_plural: Bools


class Described(NamedTuple):
    """What the scorer of pairs reads, for each mention but the `SPEAKERS`."""

    facts: Ints  # [fact, mention]
    traits: Floats  # [mention, width]


class NamesNetwork:
    """Two graphs, which a ready model stores because they fit only the vectors of its encoder."""

    def __init__(self, words: bytes, pairs: bytes, vocabulary: bytes, threshold: float) -> None:
        self._row_of = rows_of_words(str(vocabulary, "ascii").split())
        self._words, self._pairs = Graph(words, {}), Graph(pairs, {})
        self.threshold = threshold  # the least probability of a pronoun's name

    def find(
        self,
        sentences: Sequence[Sequence[str]],
        vectors: Sequence[Floats],
        documents: Sequence[int],
        first_number: int = 0,
    ) -> tuple[list[Found], Described]:
        """Find the mentions of sentences that are numbered from `first_number` on."""
        words = list(chain.from_iterable(sentences))
        lowered, count = list(map(str.lower, words)), len(words)
        starts = bounds(list(map(len, sentences)))
        sentence_of = np.arange(len(sentences)).repeat(np.diff(starts))
        limits = np.stack([starts[:-1], starts[1:] - 1], 1)[sentence_of]
        rows = np.fromiter(map(self._row_of.get, lowered, repeat(0)), np.int64, count)
        inputs: Inputs = {"vectors": np.concatenate(vectors), "rows": rows, "limits": limits}
        kinds, noun, syntax, traits = self._words.run(inputs, WORD_OUTPUTS)
        require_shapes((kinds, (count, len(KINDS))), (noun, (count, 3)))
        heads = np.flatnonzero(kinds[:, 0] < MOST_FOR_NO_MENTION)
        require_shapes((syntax, (len(heads), 5)), (traits, (len(heads), *traits.shape[-1:])))

        origin, last_word = limits[heads].T
        first, last, governor, next_governor = syntax.T[:4].astype(np.int64).clip(origin, last_word)
        start, end = np.minimum(first, heads), np.maximum(last, heads) + 1
        relation = syntax[:, 4].astype(np.int64).clip(0, len(RELATIONS) - 1)
        flags, kind = (noun > 0).T, kinds[heads, 1:].argmax(1) + 1
        is_proper, listed = flags[1, heads], heads.tolist()
        groups = list(map(pronoun_group, map(words.__getitem__, listed), is_proper.tolist()))
        columns = (
            (heads - origin).tolist(),
            map(lowered.__getitem__, listed),
            zip((start - origin).tolist(), (end - origin).tolist(), strict=True),
            map(KINDS.__getitem__, kind.tolist()),
            type_weights(kinds[heads]).tolist(),
            *(is_proper.tolist(), groups, relation.tolist(), (governor - origin).tolist()),
        )
        mentions = list(map(Mention._make, zip(*columns, strict=True)))
        cuts = pairwise(heads.searchsorted(starts).tolist())
        founds = [
            Found(mentions[low:high], kinds[begin:stop], *flags[:, begin:stop])
            for (begin, stop), (low, high) in zip(pairwise(starts.tolist()), cuts, strict=True)
        ]

        hashes = np.fromiter(map(hash, lowered), np.int64, count)
        quotes = bounds((hashes[:, None] == _QUOTES).any(1).astype(np.int64))  # before each word
        has_subject = np.zeros(count, bool)
        has_subject[governor[relation == RELATIONS.index("nsubj")]] = True
        sentence, group = sentence_of[heads], np.array(groups, np.int64)
        facts = Facts(
            *(np.array(documents)[sentence], first_number + sentence, heads, start, end),
            *(group, kind, hashes[heads], hashes[start], hashes[governor]),
            *(governor, next_governor, relation, is_proper),
            is_predicate=has_subject[heads],
            is_first=np.diff(sentence, prepend=-1) > 0,
            is_nested=heads < np.maximum.accumulate(np.append(0, end))[:-1],
            is_quoted=(quotes[heads] - quotes[origin]) % 2,
        )
        linked = (group[:, None] != SPEAKERS).all(1)
        return founds, Described(np.array(facts, np.int64)[:, linked], traits[linked])

    def links(self, described: Described, anaphors: Ints) -> Floats:
        """Return the probability that each anaphor refers to each mention in its window."""
        if not len(anaphors):
            return np.zeros((0, WINDOW), np.float32)
        earlier, features = pairs_of(described.facts, anaphors)
        inputs = described.traits, anaphors, earlier, features
        (links,) = self._pairs.run(dict(zip(PAIR_INPUTS, inputs, strict=True)), ["links"])
        require_shapes((links, (len(anaphors), WINDOW)))
        return np.where(earlier < 0, np.float32(0), links)


def rows_of_words(words: Sequence[str]) -> dict[str, int]:
    """Row 0 is for unknown words. A plural that has no row of its own shares the singular's."""
    rows = {word: row for row, word in enumerate(words, 1)}
    return {f"{word}s": row for word, row in rows.items()} | rows


def type_weights(kinds: Floats) -> Floats:
    """Turn each word's probabilities of the `KINDS` into those of the `TYPES`."""
    weights = kinds[:, 1 : len(TYPES) + 1].copy()
    for column in range(len(TYPES) + 1, len(KINDS)):
        weights[:, -1] += kinds[:, column]
    return weights
