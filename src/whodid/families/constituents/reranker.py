"""Rerank a frame's n best label sets, using features of the whole frame.

This follows Toutanova, Haghighi and Manning (2008). A log-linear model over the list adds its
score to the classifier's log probability, and the set with the least risk is chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from whodid.core.arrays import Bools, Doubles, Floats, Hashes, Ints, bounds, runs
from whodid.core.limits import MOST_LABELS
from whodid.core.stored import Stored
from whodid.families.constituents.candidates import Candidates, as_features
from whodid.families.constituents.classifier import TrainingSet
from whodid.families.constituents.templates import Template
from whodid.inference.beam import beam_search
from whodid.inference.constraints import Constraints, Scored, is_core_role
from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.features.featurizer import Dropout
from whodid.learn.features.murmur import NOTHING, joined
from whodid.learn.features.program import hash_text
from whodid.learn.sparse import Gradient
from whodid.learn.weights import Weights, gradient_of, hash_size

LIST_LENGTH = 10
_LARGEST_GAP = 8.0  # a set whose log probability is this far below the best is left off the list
_LEAST_MARGINAL = 0.43  # an argument raises expected F1 if its marginal is over half of F1
# The high epsilon keeps the weights of rare features small, because the classifier has already
# learnt what they show.
_SETTINGS = AdaGrad(epochs=2, batch_size=64, rate=0.03, epsilon=30.0, l2=1.0)
_HASH_SIZE = 20_000

# A frame's label sequences, each marking the side of the predicate that every role is on:
#   all: every role            core: the numbered roles      slots: those, without their numbers
#   typed: the numbered roles with their phrase types        set: those, unordered and unmarked
_OF_FRAME = (
    *("all", "all voice tag", "core", "core voice tag", "core voice lemma", "core voice sense"),
    *("core voice argument_set", "slots tag", "slots lemma", "typed voice", "typed lemma"),
    *("set tag", "set lemma", "set sense", "set argument_set", "set voice verb_cluster"),
)
# Of each argument: its role, those of its neighbours, and whether another has the same role.
_OF_ARGUMENT = (
    *("role", "role repeated type", "role short_path", "role short_path set", "role head set"),
    *("role type core", "role before type", "role after type", "role before after"),
)
_BORROWED = (
    *("tag", "voice", "lemma", "sense", "argument_set", "verb_cluster"),
    *("type", "head", "short_path"),
)


class Lists(NamedTuple):
    """The n-best label sets of every frame, concatenated, with each frame's best first."""

    frame_bounds: Ints
    log_probability: Doubles  # of each set
    argument_bounds: Ints  # of each set
    rows: Ints  # of each argument: its candidate
    labels: Ints  # of each argument

    @classmethod
    def of(cls, candidates: Candidates, log_probability: Floats, rules: Constraints) -> Self:
        scored = Scored(log_probability, candidates.spans, candidates.frame_bounds)
        best = beam_search(scored, rules, n=LIST_LENGTH)
        totals = best.score * np.maximum(np.diff(candidates.frame_bounds), 1)[:, None]
        listed = totals >= totals[:, :1] - _LARGEST_GAP
        frame_bounds, frames = bounds(listed.sum(1)), candidates.frames
        ranks, rows = np.nonzero((best.labels != 0) & listed[frames].T)
        sets = frame_bounds[frames[rows]] + ranks
        order = np.argsort(sets, kind="stable")
        sizes = np.bincount(sets, minlength=frame_bounds[-1])
        labels = best.labels[ranks, rows]
        return cls(frame_bounds, totals[listed], bounds(sizes), rows[order], labels[order])

    @property
    def sets(self) -> Ints:
        """The index of the set that each argument belongs to."""
        return _owners(self.argument_bounds)

    def arguments_of(self, sets: Ints) -> Ints:
        starts = self.argument_bounds[sets]
        return runs(starts, self.argument_bounds[sets + 1] - starts)

    def best_by(self, merit: Doubles) -> Ints:
        """Return the rank of the first set in each list whose arguments have the most merit."""
        sums = np.full((len(self.frame_bounds) - 1, LIST_LENGTH), -np.inf)
        listed = np.arange(LIST_LENGTH) < np.diff(self.frame_bounds)[:, None]
        sums[listed] = np.bincount(self.sets, merit, len(self.log_probability))
        ranks: Ints = sums.argmax(1)
        return ranks

    def marginals(self, scores: Doubles) -> Doubles:
        """Return each argument's total probability over all sets, given [frame, rank] scores."""
        of_sets = softmax(scores, axis=1)[np.isfinite(scores)]
        _, alike = np.unique(self.rows * MOST_LABELS + self.labels, return_inverse=True)
        found: Doubles = np.bincount(alike, of_sets[self.sets]).astype(np.float64)[alike]
        return found


class Tables(NamedTuple):
    """The hashed features of each label set, and of each argument in those sets."""

    of_sets: Hashes  # [set, template]
    of_arguments: Hashes  # [argument, template]


def _owners(run_bounds: Ints) -> Ints:
    return np.repeat(np.arange(len(run_bounds) - 1), np.diff(run_bounds))


def _code(*columns: Ints | Bools | Hashes) -> Hashes:
    """Hash each row of small numbers or hashes into one value."""
    return reduce(joined, (np.maximum(c.astype(np.uint32) + np.uint32(1), 1) for c in columns))


def _table(templates: Sequence[str], values: dict[str, Hashes], rows: int) -> Hashes:
    """Hash the features [row, template]. A template that reads a missing property gives none."""
    table = np.full((rows, len(templates)), NOTHING, np.uint32)
    for column, template in enumerate(templates):
        if values.keys() >= set(template.split()):
            salt = np.full(rows, hash_text(template), np.uint32)
            table[:, column] = reduce(joined, (values[name] for name in template.split()), salt)
    return table


@dataclass(frozen=True)
class Reranker:
    """Chooses one of each frame's n best label sets."""

    roles: tuple[str, ...]
    columns: dict[str, int]  # where the candidates' hashes hold the properties that it borrows
    weights: Weights

    def tables(self, candidates: Candidates, lists: Lists) -> Tables:
        sets, labels, count = lists.sets, lists.labels, len(lists.log_probability)
        is_core = np.array([False, *map(is_core_role, self.roles)])[labels]
        predicates = candidates.predicates[candidates.frames[lists.rows]]
        side = candidates.spans[lists.rows, 0] > predicates
        keys = {name: candidates.hashes[lists.rows, k] for name, k in self.columns.items()}

        def bag(items: Hashes, counted: Bools) -> Hashes:
            sums = np.ones(count, np.uint32)
            np.add.at(sums, sets[counted], items[counted])
            return sums

        def sequence(items: Ints | Bools | Hashes, counted: Bools) -> Hashes:
            before = bounds(counted.astype(np.int64))
            return bag(
                _code(items, side, before[:-1] - before[lists.argument_bounds[sets]]), counted
            )

        whole = {
            "all": sequence(labels, labels != 0),
            "core": sequence(labels, is_core),
            "slots": sequence(is_core, is_core),
            "set": bag(_code(labels, is_core), is_core),
        }
        if "type" in keys:
            whole["typed"] = sequence(_code(labels, keys["type"]), is_core)
        # Every candidate carries its predicate's properties, so the first is read. A frame with no
        # candidates has only one set, so its values do not matter.
        first = candidates.frame_bounds[_owners(lists.frame_bounds)].clip(max=len(candidates) - 1)
        of_predicate = {name: candidates.hashes[first, k] for name, k in self.columns.items()}
        _, alike, times = np.unique(
            sets * (len(self.roles) + 1) + labels, return_inverse=True, return_counts=True
        )
        keys |= {name: values[sets] for name, values in whole.items()}
        keys |= {
            "role": _code(labels, side),
            "repeated": _code(times[alike] > 1),
            "before": _code(np.roll(labels, 1) * (np.diff(sets, prepend=-1) == 0)),
            "after": _code(np.roll(labels, -1) * (np.diff(sets, append=-1) == 0)),
        }
        return Tables(
            _table(_OF_FRAME, whole | of_predicate, count), _table(_OF_ARGUMENT, keys, len(labels))
        )

    def _scores(self, lists: Lists, tables: Tables, frames: Ints) -> tuple[Doubles, Ints]:
        """Return the scores [frame, rank], and the sets that these frames list.

        Ranks past the end of a list score -inf.
        """
        sizes = lists.frame_bounds[frames + 1] - lists.frame_bounds[frames]
        sets = runs(lists.frame_bounds[frames], sizes)
        owners = _owners(bounds(lists.argument_bounds[sets + 1] - lists.argument_bounds[sets]))
        of_sets, of_arguments = (
            self.weights.score(as_features(table), 1)[:, 0]
            for table in (tables.of_sets[sets], tables.of_arguments[lists.arguments_of(sets)])
        )
        scores = np.full((len(frames), LIST_LENGTH), -np.inf)
        scores[np.arange(LIST_LENGTH) < sizes[:, None]] = (
            lists.log_probability[sets] + of_sets + np.bincount(owners, of_arguments, len(sets))
        )
        return scores, sets

    def choose(self, candidates: Candidates, log_probability: Floats, rules: Constraints) -> Ints:
        """Return each candidate's label in its frame's chosen set."""
        labels = np.zeros(len(candidates), np.int64)
        if len(candidates):
            lists = Lists.of(candidates, log_probability, rules)
            frames = np.arange(len(candidates.predicates))
            scores, _ = self._scores(lists, self.tables(candidates, lists), frames)
            ranks = lists.best_by(lists.marginals(scores) - _LEAST_MARGINAL)
            chosen = lists.arguments_of(lists.frame_bounds[:-1] + ranks)
            labels[lists.rows[chosen]] = lists.labels[chosen]
        return labels

    def loss_and_gradients(
        self, lists: Lists, tables: Tables, frames: Ints, best: Ints
    ) -> tuple[float, list[Gradient]]:
        """Return the negative log likelihood of the ranks `best`, and its gradients."""
        scores, sets = self._scores(lists, tables, frames)
        score_gradients, wanted = softmax(scores, axis=1), (np.arange(len(frames)), best)
        loss = -np.log(score_gradients[wanted]).sum()
        score_gradients[wanted] -= 1
        score_gradients = score_gradients[np.isfinite(scores)]
        sizes = lists.argument_bounds[sets + 1] - lists.argument_bounds[sets]
        of_arguments = as_features(tables.of_arguments[lists.arguments_of(sets)])
        # No gradient is negligible: those of a feature that the whole list shares must cancel.
        return float(loss), [
            gradient_of(as_features(tables.of_sets[sets]), score_gradients, least=0.0),
            gradient_of(of_arguments, np.repeat(score_gradients, sizes), least=0.0),
        ]

    def store(self) -> Stored:
        return {"weights": self.weights.store()}

    @classmethod
    def restore(cls, stored: Stored, roles: Sequence[str], templates: Sequence[Template]) -> Self:
        return cls(tuple(roles), _columns(templates), Weights.restore(stored["weights"]))


def _columns(templates: Sequence[Template]) -> dict[str, int]:
    return {name: templates.index((name,)) for name in _BORROWED if (name,) in templates}


def train_reranker(
    training_set: TrainingSet,
    log_probability: Floats,
    roles: Sequence[str],
    rules: Constraints,
    templates: Sequence[Template],
) -> Reranker:
    """Train a reranker.

    `log_probability` must be jackknifed, because a classifier is seldom wrong on its training data.
    """
    reranker = Reranker(tuple(roles), _columns(templates), Weights.zeros(0))
    lists = Lists.of(training_set.candidates, log_probability, rules)
    contested = np.flatnonzero(np.diff(lists.frame_bounds) > 1)
    if not len(contested):
        return reranker
    tables = reranker.tables(training_set.candidates, lists)
    best = lists.best_by(np.where(training_set.gold[lists.rows] == lists.labels, 1.0, -1.0))

    def gradients(weights: Weights, examples: Ints, _: Dropout) -> list[Gradient]:
        frames, current = contested[examples], replace(reranker, weights=weights)
        return current.loss_and_gradients(lists, tables, frames, best[frames])[1]

    costs = np.ones(len(contested), np.int64)
    problem = Problem("reranker", costs, gradients, hash_size(len(contested), _HASH_SIZE))
    weights, _ = fit(problem, replace(_SETTINGS, seed=training_set.seed), training_set.workers)
    return replace(reranker, weights=weights)
