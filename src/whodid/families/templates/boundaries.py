"""Learn where an argument's span starts and ends, for data with spans and no good tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, cast

import numpy as np

from whodid.core.arrays import Ints, Scores, bounds, runs
from whodid.core.sentence import Frame, Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.inference.decoding import choose_spans
from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.features.corpus import Corpus
from whodid.learn.features.featurizer import Dropout, Features, Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.template_files import built_in
from whodid.learn.sparse import Gradient
from whodid.learn.weights import Weights, gradient_of, hash_size
from whodid.roles.layout import role_inventory
from whodid.roles.stages import Stage
from whodid.runtime.threads import Workers

# A candidate boundary is seen from the argument's head and from the predicate.
_FACTORS = ("from-head", "from-predicate")
# Each feature has a (start, end) pair of weights shared by all roles, and another pair for each of
# the most frequent roles.
_FREQUENT_ROLES = 7
_WIDTH = 2 * (1 + _FREQUENT_ROLES)
_SETTINGS = AdaGrad(batch_size=128, rate=0.05, epsilon=0.1, l2=0.1, dropout=0.2)
_HASH_SIZE = 3000
_ARGUMENTS_TO_SEE = 300_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 15


class _Arguments(NamedTuple):
    sentence: Ints
    predicate: Ints
    head: Ints
    role: Ints  # from 1, or 0 for a role without weights of its own
    first: Ints
    last: Ints

    @classmethod
    def of(cls, sentences: Sequence[Sentence], roles: Sequence[str]) -> Self:
        role_of, rows = {role: k for k, role in enumerate(roles, 1)}, []
        for index, sentence in enumerate(sentences):
            for frame in sentence.frames or ():
                for argument in frame.arguments:
                    start, end = argument.span or (0, 0)
                    role = role_of.get(argument.role, 0)
                    rows.append((index, frame.predicate.index, argument.head, role, start, end - 1))
        return cls(*np.array(rows, np.int64).reshape(-1, 6).T)

    def take(self, rows: Ints) -> "_Arguments":
        return _Arguments(*(column[rows] for column in self))


@dataclass(frozen=True)
class SpanBoundaries(Stage):
    """Gives each argument with a head its span. One frame's spans never overlap."""

    featurizer: Featurizer
    roles: tuple[str, ...]
    weights: Weights

    kind = "edges"
    provides = frozenset({"spans"})

    @property
    def requires(self) -> frozenset[str]:
        return self.featurizer.requires | {"roles"}

    def scores(
        self, corpus: Corpus, arguments: _Arguments, dropout: Dropout | None = None
    ) -> tuple[Scores, list[Features]]:
        """Return the scores [argument and word, (start, end)], and the features behind them."""
        each = np.arange(len(arguments.head))
        features = [
            self.featurizer.features(
                name, corpus, corpus.grid(arguments.sentence, each, p), dropout
            )
            for name, p in zip(_FACTORS, (arguments.head, arguments.predicate), strict=True)
        ]
        table = sum(self.weights.score(part, _WIDTH) for part in features)
        table = np.reshape(table, (-1, 1 + _FREQUENT_ROLES, 2))
        role = np.repeat(arguments.role, corpus.lengths[arguments.sentence])
        return table[:, 0] + table[np.arange(len(role)), role] * (role > 0)[:, None], features

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        corpus, arguments = self.featurizer.encode(sentences), _Arguments.of(sentences, self.roles)
        scores, used = self.scores(corpus, arguments)[0], 0

        def spanned(frame: Frame, n: int) -> Frame:
            nonlocal used
            table = scores[used : (used := used + n * len(frame.arguments))].reshape(-1, n, 2)
            heads = [cast(int, argument.head) for argument in frame.arguments]
            start, end = table.transpose(2, 0, 1).tolist()
            predicate = frame.predicate
            spans = choose_spans(start, end, heads, predicate.index, predicate.particles)
            found = zip(frame.arguments, spans, strict=True)
            return replace(frame, arguments=tuple(replace(a, span=s) for a, s in found))

        return [
            replace(s, frames=tuple(spanned(frame, len(s.words)) for frame in s.frames or ()))
            for s in sentences
        ]

    def store(self) -> Stored:
        features, weights = self.featurizer.store(), self.weights.store()
        return {"features": features, "roles": self.roles, "weights": weights}

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        featurizer = Featurizer.restore(stored["features"], lexicon, _FACTORS)
        roles = checked_strings(stored["roles"])[:_FREQUENT_ROLES]
        return cls(featurizer, roles, Weights.restore(stored["weights"]))


def boundary_objective(
    model: SpanBoundaries, corpus: Corpus, arguments: _Arguments, dropout: Dropout | None = None
) -> tuple[float, list[Gradient]]:
    """Return the negative log likelihood of the gold boundaries, and its gradients.

    Each boundary is a softmax over the words on its side of the head, up to the predicate.
    """
    scores, features = model.scores(corpus, arguments, dropout)
    sizes = corpus.lengths[arguments.sentence]
    starts, word = bounds(sizes)[:-1], runs(np.zeros_like(sizes), sizes)
    head, predicate = np.repeat(arguments.head, sizes), np.repeat(arguments.predicate, sizes)
    reachable = (word < predicate) == (head < predicate)
    allowed = np.stack([word <= head, word >= head], 1) & (reachable & (word != predicate))[:, None]
    scores = np.where(allowed, scores, -np.inf)
    shares = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes, 0))
    shares /= np.repeat(np.add.reduceat(shares, starts), sizes, 0)
    gold = np.stack([starts + arguments.first, starts + arguments.last], 1), np.array([0, 1])
    loss = -float(np.log(shares[gold] + 1e-30).sum())
    shares[gold] -= 1
    score_gradients = np.zeros((len(shares), 1 + _FREQUENT_ROLES, 2), np.float32)
    role = np.repeat(arguments.role, sizes)
    score_gradients[:, 0] = score_gradients[np.arange(len(shares)), role] = shares
    return loss, [gradient_of(part, score_gradients.reshape(-1, _WIDTH)) for part in features]


def train_boundaries(
    sentences: Sequence[Sentence],
    lexicon: Lexicon,
    layers: frozenset[str],
    seed: int,
    workers: Workers,
) -> SpanBoundaries:
    """Train a span model.

    Every argument needs a head. Only spans that contain their head and not their predicate are
    used.
    """
    templates = built_in("edges", layers, _FACTORS)
    featurizer = Featurizer({factor: templates[factor] for factor in _FACTORS}, lexicon, layers)
    model = SpanBoundaries(
        featurizer, role_inventory(sentences)[:_FREQUENT_ROLES], Weights.zeros(0)
    )
    corpus, every = featurizer.encode(sentences), _Arguments.of(sentences, model.roles)
    holds_head = (every.first <= every.head) & (every.head <= every.last)
    holds_predicate = (every.first <= every.predicate) & (every.predicate <= every.last)
    usable = every.take(np.flatnonzero(holds_head & ~holds_predicate))

    def gradients(weights: Weights, rows: Ints, dropout: Dropout) -> list[Gradient]:
        current = replace(model, weights=weights)
        return boundary_objective(current, corpus, usable.take(rows), dropout)[1]

    costs = corpus.lengths[usable.sentence]
    epochs = min(max(_ARGUMENTS_TO_SEE // max(len(costs), 1), _FEWEST_EPOCHS), _MOST_EPOCHS)
    problem = Problem("span edges", costs, gradients, hash_size(int(costs.sum()), _HASH_SIZE))
    weights, _ = fit(problem, replace(_SETTINGS, epochs=epochs, seed=seed), workers)
    return replace(model, weights=weights)
