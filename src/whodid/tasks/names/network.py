"""The small network that finds mentions in an encoder's vectors, and scores pairs of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Bools, Floats, Ints
from whodid.runtime.graph import Graph, require_shapes
from whodid.tasks.names.mentions import KINDS, REACH, WINDOW, Mention

WORD_OUTPUTS = ("kinds", "noun", "before", "after", "traits")
PAIR_INPUTS = ("anaphors", "antecedents", "features", "absent")


class Found(NamedTuple):
    """What the network finds in one sentence."""

    mentions: list[Mention]
    traits: Floats  # [mention, width]: what the scorer of pairs reads
    is_noun: Bools  # of each word
    event: Floats  # each word's probability of heading the mention of an event


class NamesNetwork:
    """Two graphs, which a ready model stores because they fit only the vectors of its encoder."""

    def __init__(self, words: bytes, pairs: bytes, threshold: float) -> None:
        self._words, self._pairs = Graph(words, {}), Graph(pairs, {})
        self.threshold = threshold  # the least probability of a pronoun's name

    def find(self, words: Sequence[str], vectors: Floats) -> Found:
        kinds, noun, before, after, traits = self._words.run({"vectors": vectors}, WORD_OUTPUTS)
        count = len(words)
        require_shapes((kinds, (count, len(KINDS))), (noun, (count, 2)))
        require_shapes((before, (count, REACH)), (after, (count, REACH)))
        is_noun, is_proper = (noun > 0).T
        heads = np.flatnonzero(kinds[:, 0] < 0.5)
        starts = np.maximum(heads - before[heads].argmax(1), 0).tolist()
        ends = np.minimum(heads + after[heads].argmax(1) + 1, count).tolist()
        best = (kinds[heads, 1:].argmax(1) + 1).tolist()
        mentions = [
            Mention(head, (start, end), words, KINDS[kind], bool(is_proper[head]))
            for head, start, end, kind in zip(heads.tolist(), starts, ends, best, strict=True)
        ]
        return Found(mentions, traits[heads], is_noun, kinds[:, KINDS.index("event")])

    def links(self, traits: Floats, anaphors: Ints, earlier: Ints, features: Floats) -> Floats:
        """Return the probability that each anaphor refers to each of its earlier mentions."""
        inputs = traits[anaphors], traits[earlier], features, earlier < 0
        (links,) = self._pairs.run(dict(zip(PAIR_INPUTS, inputs, strict=True)), ["links"])
        require_shapes((links, (len(anaphors), WINDOW)))
        return links
