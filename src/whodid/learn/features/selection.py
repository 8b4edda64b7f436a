"""Choose template bigrams by information gain (Gormley et al. 2014, section 3.4)."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Ints, bounds, runs
from whodid.core.sentence import Sentence
from whodid.learn.features.corpus import one_to_one
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.templates import (
    LONGEST_TEMPLATE,
    MOST_ATOMS,
    MOST_SETS_OF_VALUES,
    Template,
    parse_template,
)
from whodid.runtime.progress import track

BEST_UNIGRAMS = 45
BEST_BIGRAMS = 32


class Observations(NamedTuple):
    """Values of a factor's variables, each at two words of a sentence."""

    sentence: Ints
    p: Ints
    a: Ints
    outcome: Ints


class Firings(NamedTuple):
    """Every feature that one template gives: the observation it fired on, and its number."""

    observation: Ints  # ascending
    feature: Ints

    def joined(self, other: "Firings", observations: int) -> "Firings":
        counts = np.bincount(other.observation, minlength=observations)
        sizes = counts[self.observation]
        partners = other.feature[runs(bounds(counts)[self.observation], sizes)]
        feature = np.repeat(self.feature, sizes) * (other.feature.max(initial=0) + 1) + partners
        return Firings(np.repeat(self.observation, sizes), feature)


def information_gain(firings: Firings, outcomes: Ints) -> float:
    """Return the mutual information, in bits, between a template's feature and the outcome."""
    if not len(firings.feature):
        return 0.0
    outcome, width = outcomes[firings.observation], int(outcomes.max()) + 1
    cells, joint = np.unique(firings.feature * width + outcome, return_counts=True)
    by_feature = np.add.reduceat(joint, np.flatnonzero(np.diff(cells // width, prepend=-1)))

    def entropy(counts: Ints) -> float:
        shares = counts[counts > 0] / len(outcome)
        return -float((shares * np.log2(shares)).sum())

    return entropy(by_feature) + entropy(np.bincount(outcome)) - entropy(joint)


class Selector:
    """Scores templates on a fixed sample of sentences."""

    def __init__(
        self,
        templates: Sequence[Template],
        sentences: Sequence[Sentence],
        lexicon: Lexicon,
        layers: frozenset[str],
    ) -> None:
        self._templates = tuple(templates)
        self._featurizer = Featurizer({t.text: (t,) for t in templates}, lexicon, layers)
        self._corpus = self._featurizer.encode(sentences)

    def firings(self, template: Template, seen: Observations) -> Firings:
        first_word = self._corpus.roots[seen.sentence] + 1
        pairs = one_to_one(first_word + seen.p, first_word + seen.a)
        hashes, row_bounds, _ = self._featurizer.features(template.text, self._corpus, pairs)
        # A lone template fills just one of the three blocks of rows, so the order stays ascending.
        observation = np.repeat(np.tile(np.arange(len(seen.p)), 3), np.diff(row_bounds))
        return Firings(observation, np.unique(hashes, return_inverse=True)[1].astype(np.int64))

    def with_best_bigrams(self, seen: Observations) -> tuple[Template, ...]:
        """Return all the templates, plus the best pairs made from the best of them."""
        fired = {template: self.firings(template, seen) for template in self._templates}
        ranked = sorted(
            fired, key=lambda template: -information_gain(fired[template], seen.outcome)
        )
        best = [t for t in ranked[:BEST_UNIGRAMS] if t.text != "path_grams"]
        pairs = [pair for pair in combinations(best, 2) if _can_join(*pair)]
        gains = {
            f"{one.text} + {other.text}": information_gain(
                fired[one].joined(fired[other], len(seen.p)), seen.outcome
            )
            for one, other in track(pairs, "Selecting templates", len(pairs))
        }
        chosen = sorted(gains, key=lambda text: -gains[text])[:BEST_BIGRAMS]
        return tuple(dict.fromkeys([*self._templates, *map(parse_template, chosen)]))


def _can_join(one: Template, other: Template) -> bool:
    if len(one.text + other.text) >= LONGEST_TEMPLATE:
        return False
    atoms = one.atoms + other.atoms
    return len(atoms) <= MOST_ATOMS and sum(a.gives_many for a in atoms) <= MOST_SETS_OF_VALUES
