"""The small network that finds mentions in an encoder's vectors, and scores pairs of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Bools, Floats, Ints
from whodid.runtime.graph import Graph, require_shapes
from whodid.tasks.names.mentions import KINDS, WINDOW, Mention

MOST_FOR_NO_MENTION = 0.5  # a word heads a mention unless "none" is this likely
WORD_INPUTS = ("vectors", "rows")  # the rows are those of the graph's own table of words
# A word's `syntax` is its phrase's first and last word, its governor, and its relation.
WORD_OUTPUTS = ("kinds", "noun", "syntax", "traits")
PAIR_INPUTS = ("traits", "anaphors", "earlier", "features")


class Found(NamedTuple):
    """What the network finds in one sentence."""

    mentions: list[Mention]
    traits: Floats  # [mention, width]: what the scorer of pairs reads
    is_noun: Bools  # of each word
    is_proper: Bools
    kinds: Floats  # [word, kind]: the probability that it heads a mention of that kind


class NamesNetwork:
    """Two graphs, which a ready model stores because they fit only the vectors of its encoder."""

    def __init__(self, words: bytes, pairs: bytes, vocabulary: bytes, threshold: float) -> None:
        self._row_of = {word: row for row, word in enumerate(str(vocabulary, "ascii").split(), 1)}
        self._words, self._pairs = Graph(words, {}), Graph(pairs, {})
        self.threshold = threshold  # the least probability of a pronoun's name

    def find(self, words: Sequence[str], vectors: Floats) -> Found:
        rows = np.array([self._row_of.get(word.lower(), 0) for word in words], np.int64)
        inputs: dict[str, Floats | Ints] = {"vectors": vectors, "rows": rows}
        kinds, noun, syntax, traits = self._words.run(inputs, WORD_OUTPUTS)
        count = len(words)
        require_shapes((kinds, (count, len(KINDS))), (noun, (count, 2)), (syntax, (count, 4)))
        is_noun, is_proper = (noun > 0).T
        heads = np.flatnonzero(kinds[:, 0] < MOST_FOR_NO_MENTION).tolist()
        require_shapes((traits, (len(heads), *traits.shape[-1:])))
        first, last, governor = syntax[:, :3].astype(int).clip(0, count - 1).T.tolist()
        best = (kinds[:, 1:].argmax(1) + 1).tolist()
        mentions = [
            Mention(
                head,
                (min(first[head], head), max(last[head], head) + 1),
                words,
                KINDS[best[head]],
                bool(is_proper[head]),
                int(syntax[head, 3]),
                (governor[head], governor[governor[head]]),
            )
            for head in heads
        ]
        return Found(mentions, traits, is_noun, is_proper, kinds)

    def links(self, traits: Floats, anaphors: Ints, earlier: Ints, features: Floats) -> Floats:
        """Return the probability that each anaphor refers to each of its earlier mentions."""
        inputs = traits, anaphors, earlier, features
        (links,) = self._pairs.run(dict(zip(PAIR_INPUTS, inputs, strict=True)), ["links"])
        require_shapes((links, (len(anaphors), WINDOW)))
        return links
