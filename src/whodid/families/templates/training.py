"""Train the role model by conditional likelihood."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from whodid.core.arrays import Floats, Ints, Scores, bounds
from whodid.core.sentence import Argument, Frame, Sentence
from whodid.families.templates.model import RoleModel
from whodid.families.templates.scorer import Examples, TemplateScorer, tables
from whodid.inference.roles import NO_ROLE, PartialLabels, loss_and_gradient
from whodid.learn.adagrad import AdaGrad, Problem, fit
from whodid.learn.features.featurizer import Dropout, Featurizer
from whodid.learn.sparse import Gradient
from whodid.learn.weights import Weights, gradient_of, hash_size
from whodid.roles.decoder import RoleDecoder, seldom_repeats_core_roles
from whodid.roles.layout import GoldRoles, role_inventory, role_odds
from whodid.roles.partial_labels import LabelPropensity, is_blank, two_sided_only
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)

_HASH_SIZE_PER_TEMPLATE = 75
_FEWEST_BATCHES = 25
OPTIMIZER = AdaGrad(epochs=20, batch_size=24, rate=0.05, epsilon=0.1, l2=0.1, dropout=0.3)


@dataclass(frozen=True, kw_only=True)
class RoleTraining:
    """The settings for training a role model."""

    optimizer: AdaGrad = OPTIMIZER
    # Softmax-margin (Gimpel and Smith 2010): in training, "no role" gets this head start wherever
    # it is wrong. At 0 the objective is plain conditional likelihood, whose recall lags far behind.
    miss_cost: float = 1.0
    unique_roles: bool | None = None  # None: whichever scores better on the held-out sentences


def _has_role_labels(sentence: Sentence) -> bool:
    return not all(map(is_blank, sentence.frames or ()))


class LabelledExamples:
    """Sentences with gold roles. Those that say nothing about roles are left out."""

    def __init__(self, featurizer: Featurizer, sentences: Sequence[Sentence], decoder: RoleDecoder):
        kept, label_of = list(filter(_has_role_labels, sentences)), decoder.label_of
        self.examples = Examples.of(featurizer, kept)
        self.gold = [GoldRoles.of(sentence, label_of) for sentence in kept]
        self._has_latent_heads = any(len(gold.headless) for gold in self.gold)
        is_partial = any(frame.partial for sentence in kept for frame in sentence.frames or ())
        self._partial_labels = (
            list(map(LabelPropensity.of(kept, decoder).partial_labels, kept)) if is_partial else []
        )

    def partial_labels(self, batch: Ints) -> PartialLabels | None:
        if not self._partial_labels:
            return None
        sizes = [len(self.gold[index].labels) for index in batch]
        return PartialLabels.joined([self._partial_labels[index] for index in batch], sizes)

    def labels(self, batch: Ints, probability: Scores, seed: int | None = None) -> Ints:
        """Return each pair's gold label.

        Latent heads are sampled with `seed`, or are the most likely words if it is None.
        """
        labels, pair_bounds = [], bounds([len(self.gold[index].labels) for index in batch])
        for index, start, end in zip(batch.tolist(), pair_bounds, pair_bounds[1:], strict=False):
            gold = self.gold[index]
            draws = seed is not None and len(gold.headless)
            rng = np.random.default_rng([seed or 0, index]) if draws else None
            labels.append(gold.with_heads(probability[start:end], rng))
        return np.concatenate(labels)

    def prior(self, labels: int) -> Floats:
        parts = [part for gold in self.gold for part in (gold.labels, gold.headless[:, 2])]
        counts = np.bincount(np.concatenate(parts), minlength=labels) + 1
        # An unknown pair counts as "no role" only in part, as far as being unlisted is evidence of
        # that.
        unknown = sum(np.exp(each.evidence[:, 1:].max(1)).sum() for each in self._partial_labels)
        counts[NO_ROLE] = max(counts[NO_ROLE] - int(unknown), 1)
        return np.log(counts / counts[NO_ROLE]).astype(np.float32)  # type: ignore[no-any-return]

    def problem(self, scorer: TemplateScorer, miss_cost: float = 0.0) -> Problem:
        def gradients(weights: Weights, batch: Ints, dropout: Dropout) -> list[Gradient]:
            potentials, features = scorer.potentials(weights, self.examples, batch, dropout)
            known = np.concatenate([self.gold[index].labels for index in batch.tolist()])
            potentials.role[np.flatnonzero(known), NO_ROLE] += np.float64(miss_cost)
            _, of_scores = loss_and_gradient(
                potentials,
                partial(self.labels, batch, seed=dropout.seed) if self._has_latent_heads else known,
                self.partial_labels(batch),
            )
            return list(
                map(gradient_of, features, tables(of_scores, self.examples.candidates(batch)))
            )

        lengths = self.examples.layout.lengths
        pairs = lengths * np.diff(self.examples.first_frames)
        costs = 6 * pairs + lengths**2 if scorer.has_latent_tree else pairs
        templates = len(scorer.featurizer.templates["role"])
        size = hash_size(int(pairs.sum()), _HASH_SIZE_PER_TEMPLATE * max(templates, 10))
        return Problem("roles", costs, gradients, size)

    def outcomes(
        self, scorer: TemplateScorer, weights: Weights, workers: Workers
    ) -> tuple[Scores, Ints, Ints]:
        """Return role marginals, frame bounds and gold labels, as `RoleDecoder.f1` takes them."""

        def outcome(batch: Ints) -> tuple[Scores, Ints]:
            probability = scorer.marginals(weights, self.examples, batch).role
            unknown, labels = self.partial_labels(batch), self.labels(batch, probability)
            return probability if unknown is None else unknown.masked(probability), labels

        probability, gold = zip(*workers.map(outcome, self.examples.batches()), strict=True)
        return np.concatenate(probability), self.examples.layout.frame_bounds, np.concatenate(gold)


def train_roles(
    sentences: Sequence[Sentence],
    held_out: Sequence[Sentence],
    featurizer: Featurizer,
    settings: RoleTraining,
    workers: Workers,
) -> tuple[RoleModel, int]:
    """Train a role model, and return it with its number of epochs.

    If `held_out` has frames, they decide when to stop and tune the decoder.
    """
    unique = settings.unique_roles
    decoder = RoleDecoder(
        role_inventory(sentences),
        unique=seldom_repeats_core_roles(sentences) if unique is None else unique,
    )
    train = LabelledExamples(featurizer, sentences, decoder)
    scorer = TemplateScorer(featurizer, train.prior(len(decoder.roles) + 1))
    problem = train.problem(scorer, settings.miss_cost)
    # A small corpus needs small batches to take enough steps.
    batch_size = min(settings.optimizer.batch_size, len(train.gold) // _FEWEST_BATCHES + 1)
    optimizer = replace(settings.optimizer, batch_size=batch_size)
    held_out = two_sided_only(held_out)
    if not any(map(_has_role_labels, held_out)):
        weights, epochs = fit(problem, optimizer, workers)
        return RoleModel(scorer, weights, decoder), epochs

    dev = LabelledExamples(featurizer, held_out, decoder)
    problem = problem._replace(
        held_out_score=lambda weights: decoder.f1(*dev.outcomes(scorer, weights, workers))
    )
    weights, epochs = fit(problem, optimizer, workers)
    tuned = decoder.tuned(*dev.outcomes(scorer, weights, workers), unique=unique)
    logger.info(
        "Kept epoch %d, with threshold %.2f and core roles %s.",
        *(epochs, tuned.threshold, "unique" if tuned.unique else "free to repeat"),
    )
    return RoleModel(scorer, weights, tuned), epochs


def refit_roles(
    model: RoleModel, sentences: Sequence[Sentence], settings: RoleTraining, workers: Workers
) -> RoleModel:
    """Train again on more sentences, keeping the decoder's tuning."""
    refitted, _ = train_roles(sentences, (), model.scorer.featurizer, settings, workers)
    return replace(refitted, decoder=replace(model.decoder, roles=refitted.decoder.roles))


def with_likeliest_heads(
    model: RoleModel, sentences: Sequence[Sentence], workers: Workers
) -> list[Sentence]:
    """Return the sentences that have frames, with the model's best head for each headless span."""
    kept = [sentence for sentence in sentences if sentence.frames]
    examples, label_of = Examples.of(model.scorer.featurizer, kept), model.decoder.label_of

    def headed(argument: Argument, probability: Scores) -> Argument:
        if argument.head is not None or argument.span is None:
            return argument
        odds = role_odds(probability, np.arange(*argument.span), label_of[argument.role])
        return replace(argument, head=argument.span[0] + int(odds.argmax()))

    def complete(batch: Ints) -> list[Sentence]:
        role = model.scorer.marginals(model.weights, examples, batch).role
        by_frame = iter(np.split(role, examples.layout_of(batch).frame_bounds[1:-1]))

        def with_heads(frame: Frame, marginals: Scores) -> Frame:
            return replace(frame, arguments=tuple(headed(a, marginals) for a in frame.arguments))

        group = (kept[index] for index in batch)
        return [replace(s, frames=tuple(map(with_heads, s.frames or (), by_frame))) for s in group]

    return [sentence for done in workers.map(complete, examples.batches()) for sentence in done]
