"""How sentences map onto the role model's arrays, for every model family.

Pairs are ordered by sentence, then frame, then word. Label k + 1 is the k-th role.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Ints, Scores, bounds, runs
from whodid.core.limits import check_roles
from whodid.core.sentence import Sentence
from whodid.inference.roles import NO_ROLE


class Layout(NamedTuple):
    """The sentence lengths and predicate positions of a batch."""

    lengths: Ints  # of each sentence
    sentence: Ints  # of each frame
    predicate: Ints  # of each frame: its index in its sentence

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Self:
        frames = [(i, f.predicate.index) for i, s in enumerate(sentences) for f in s.frames or ()]
        sentence, predicate = np.array(frames, np.int64).reshape(-1, 2).T
        return cls(np.array([len(s.words) for s in sentences], np.int64), sentence, predicate)

    @property
    def frame_bounds(self) -> Ints:
        """The index at which each frame's pairs start, followed by the number of pairs."""
        return bounds(self.lengths[self.sentence])

    @property
    def arc_of_pair(self) -> Ints:
        """The index of each pair's predicate-to-word arc among the batch's arcs."""
        sizes = self.lengths[self.sentence]
        first_arcs = bounds(self.lengths * (self.lengths + 1))[self.sentence]
        return runs(first_arcs + (self.predicate + 1) * sizes, sizes)


def role_inventory(sentences: Sequence[Sentence]) -> tuple[str, ...]:
    """Return the roles in the training sentences, most frequent first."""
    counts = Counter(a.role for s in sentences for f in s.frames or () for a in f.arguments)
    check_roles(counts)
    return tuple(sorted(counts, key=lambda role: (-counts[role], role)))


def role_odds(probability: Scores, pairs: Ints, label: Ints | int) -> Scores:
    """Return each pair's log odds of having the label rather than no role."""
    tiny = 1e-12
    odds: Scores = (probability[pairs, label] + tiny) / (probability[pairs, NO_ROLE] + tiny)
    return np.log(odds)


class GoldRoles(NamedTuple):
    """One sentence's roles as labels. An argument with only a span has a latent head."""

    labels: Ints  # of each pair; "no role" throughout a headless span, and where it is unknown
    headless: Ints  # [argument, (first pair, one past the last, label)]

    @classmethod
    def of(cls, sentence: Sentence, label_of: dict[str, int]) -> Self:
        """Encode a sentence's roles. Two roles on one word must already be one joint label."""
        n, frames = len(sentence.words), sentence.frames or ()
        labels, headless = np.zeros(n * len(frames), np.int64), []
        for k, frame in enumerate(frames):
            for argument in frame.arguments:
                label = label_of.get(argument.role, NO_ROLE)
                if argument.head is not None:
                    labels[k * n + argument.head] = label
                elif argument.span is not None:
                    headless.append((k * n + argument.span[0], k * n + argument.span[1], label))
        return cls(labels, np.array(headless, np.int64).reshape(-1, 3))

    def with_heads(self, probability: Scores, rng: "np.random.Generator | None") -> Ints:
        """Return the labels with one head chosen for each span that has none.

        The head is sampled with `rng`, or is the most likely word if `rng` is None.

        Given that exactly one word of the span bears the role, each word's probability goes by its
        odds of that role against none. Drawing from it gives an unbiased gradient of the span's
        likelihood without a tree; with one it treats the span's words as independent.
        """
        if not len(self.headless):
            return self.labels
        first, last, label = self.headless.T
        sizes = last - first
        pairs, argument = runs(first, sizes), np.repeat(np.arange(len(sizes)), sizes)
        odds = role_odds(probability, pairs, label[argument])
        if rng is not None:
            odds += rng.gumbel(size=len(odds))
        labels = self.labels.copy()
        labels[pairs[np.lexsort((-odds, argument))[bounds(sizes)[:-1]]]] = label
        return labels
