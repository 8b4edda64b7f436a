"""Compute the role model's potentials from feature templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Bools, Floats, Ints, Scores, batches_of, bounds, runs
from whodid.core.sentence import Sentence
from whodid.inference.roles import NO_ROLE, LatentTree, Potentials, marginals
from whodid.learn.features.corpus import Corpus
from whodid.learn.features.featurizer import Dropout, Features, Featurizer
from whodid.learn.features.pruning import kept_pairs
from whodid.learn.features.tables import Pairs
from whodid.learn.weights import Weights
from whodid.roles.layout import Layout

# From zero weights nothing ties a link to a role, and the latent trees can come out worse than
# attaching every word to the next. So a link that carries no role starts out this unlikely.
LINK_WITHOUT_ROLE = -1.5
_PRUNED = -1e4  # the score of any role for a word that is no candidate


class Examples(NamedTuple):
    """Sentences with their predicates, encoded once and scored a batch at a time."""

    corpus: Corpus
    layout: Layout
    first_frames: Ints
    kept: Bools | None = None  # of each pair, where some are pruned
    first_pairs: Ints | None = None

    @classmethod
    def of(cls, featurizer: Featurizer, sentences: Sequence[Sentence]) -> "Examples":
        first_frames = bounds([len(sentence.frames or ()) for sentence in sentences])
        corpus, layout = featurizer.encode(sentences), Layout.of(sentences)
        if not featurizer.prunes:
            return cls(corpus, layout, first_frames)
        kept = kept_pairs(sentences, featurizer.layers)
        return cls(corpus, layout, first_frames, kept, layout.frame_bounds[first_frames])

    def candidates(self, batch: Ints) -> Ints | None:
        """Return the indices of the batch's pairs that are not pruned, or None without pruning."""
        if self.kept is None or self.first_pairs is None:
            return None
        first, end = self.first_pairs[batch], self.first_pairs[batch + 1]
        return np.flatnonzero(self.kept[runs(first, end - first)])

    def layout_of(self, batch: Ints) -> Layout:
        counts = self.first_frames[batch + 1] - self.first_frames[batch]
        predicates = self.layout.predicate[runs(self.first_frames[batch], counts)]
        return Layout(
            self.layout.lengths[batch], np.repeat(np.arange(len(batch)), counts), predicates
        )

    def batches(self) -> list[Ints]:
        return batches_of(self.layout.lengths**2)


@dataclass(frozen=True)
class TemplateScorer:
    """Scores roles, and a latent tree if the featurizer has link templates.

    Without those, any tree is just input.
    """

    featurizer: Featurizer
    prior: Floats  # each label's log frequency: where learning starts, and where L2 pulls back to

    @property
    def has_latent_tree(self) -> bool:
        return "link" in self.featurizer.templates

    def marginals(self, weights: Weights, examples: Examples, batch: Ints) -> Potentials:
        return marginals(self.potentials(weights, examples, batch)[0])[1]

    def potentials(
        self, weights: Weights, examples: Examples, batch: Ints, dropout: Dropout | None = None
    ) -> tuple[Potentials, list[Features]]:
        """Return the batch's potentials, and the features behind them in the order of `tables`."""
        corpus, layout = examples.corpus, examples.layout_of(batch)
        pairs = corpus.grid(batch, layout.sentence, layout.predicate)
        candidates = examples.candidates(batch)
        scored = pairs if candidates is None else _some_of(pairs, candidates)
        features = [self.featurizer.features("role", corpus, scored, dropout)]
        role = weights.score(features[0], len(self.prior))
        role += self.prior
        if candidates is not None:
            every = np.full((pairs.size.sum(), len(self.prior)), _PRUNED, np.float32)
            every[:, NO_ROLE], every[candidates] = 0, role
            role = every
        if not self.has_latent_tree:
            return Potentials(role), features
        features.append(self.featurizer.features("link", corpus, corpus.arcs(batch), dropout))
        features.append(self.featurizer.features("role-link", corpus, pairs, dropout))
        arc, link = weights.score(features[1], 1)[:, 0], weights.score(features[2], len(self.prior))
        link[:, NO_ROLE] += LINK_WITHOUT_ROLE
        return Potentials(role, LatentTree(arc, link, layout.arc_of_pair, layout.lengths)), features


def _some_of(pairs: Pairs, rows: Ints) -> Pairs:
    cuts = np.searchsorted(rows, bounds(pairs.size))
    return Pairs(pairs.p, pairs.a[runs(pairs.start, pairs.size)[rows]], cuts[:-1], np.diff(cuts))


def tables(potentials: Potentials, candidates: Ints | None = None) -> list[Scores]:
    """Return an array for each kind of factor, with a row for each pair that has features."""
    role, tree = potentials
    role = role if candidates is None else role[candidates]
    return [role] if tree is None else [role, tree.arc, tree.link]
