"""The encoder's training loop and its schedule."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import torch

from whodid.core.arrays import bounds
from whodid.families.encoder.checkpoints import NetworkCheckpoint
from whodid.families.encoder.examples import Batch, Example, Vocabulary, group_by_length
from whodid.families.encoder.exporting.activations import Activations
from whodid.families.encoder.frozen import FrozenInInt8, gains_by_int8
from whodid.families.encoder.likelihood import as_potentials
from whodid.families.encoder.low_rank import LowRankLinear
from whodid.families.encoder.network import Network
from whodid.families.encoder.objective import Outputs, flat_scores, run, total_loss
from whodid.families.encoder.senses import NO_FEATURE, UNSEEN_FEATURES
from whodid.inference.roles import marginals
from whodid.runtime.progress import track

logger = logging.getLogger(__name__)

_SCORER_RATE = 2e-3
_ENCODER_RATE = 1.6e-4  # at a width of 384; wider encoders need less
_DELTA_RATE = 6e-4
_SECONDS_BETWEEN_SAVES = 180
_WARM_UP_STEPS = 200
_DECAY_SHARE = 0.7  # of the steps, at the end
_MOST_EPOCHS, _MOST_FURTHER_EPOCHS = 20, 10
_WORD_DROPOUT = 0.04
_SENSE_DROPOUT = 0.1  # so that the other features learn to stand in for an unseen sense
_FOREIGN_PREDICATES = 0.5  # the least share to pass off as unseen, for a multilingual encoder


class Schedule(NamedTuple):
    """The number and size of the training steps, and their learning rates."""

    epochs: int
    batch_pieces: int
    steps_an_epoch: int
    unseen_lemmas: float  # the share of predicates that new text is expected to bring
    pace: float = 1.0  # the share of the usual learning rates

    def rate(self, step: int) -> float:
        """Return the share of the full learning rate, which rises, holds, and then falls to 0."""
        total = self.epochs * self.steps_an_epoch
        rising = (step + 1) / min(_WARM_UP_STEPS, total / 10)
        return self.pace * min(rising, 1, (total - step) / (total * _DECAY_SHARE))


def plan(examples: Sequence[Example], epochs: int | None, *, is_fresh: bool) -> Schedule:
    """Plan a training run. A small corpus gets small batches and, by default, many epochs."""
    batch_pieces, steps = _batches(examples, 90, 560)
    lemmas = Counter(f.predicate.lemma for e in examples for f in e.sentence.frames or ())
    # This is the Good-Turing estimate.
    unseen = sum(count == 1 for count in lemmas.values()) / lemmas.total()
    most = _MOST_EPOCHS if is_fresh else _MOST_FURTHER_EPOCHS
    return Schedule(epochs or min(max(round(4000 / steps), 4), most), batch_pieces, steps, unseen)


def plan_to_adapt(examples: Sequence[Example], epochs: int | None) -> Schedule:
    """Plan a few steps at a low learning rate, so that the model forgets little.

    Its lexicon already knows nearly every lemma.
    """
    return Schedule(epochs or 4, *_batches(examples, 25, 300), unseen_lemmas=0.03, pace=0.2)


def _batches(examples: Sequence[Example], wanted: int, largest: int) -> tuple[int, int]:
    """Return the number of pieces in each batch, and the number of batches."""
    pieces = sum(len(example.inputs.ids) for example in examples)
    size = min(max(pieces // wanted, 64), largest)
    return size, len(group_by_length(examples, size, np.random.default_rng(0)))


@dataclass(frozen=True)
class Fitting:
    """Trains a network according to a schedule."""

    network: Network
    vocabulary: Vocabulary
    schedule: Schedule
    seed: int
    loss: Callable[[Network, Outputs, Batch, np.random.Generator], torch.Tensor] = total_loss

    def batches_of(self, examples: Sequence[Example], steps: range) -> Iterator[Batch]:
        """Yield the batches of some steps in one epoch. Each epoch groups the examples anew."""
        epoch, first = divmod(steps.start, self.schedule.steps_an_epoch)
        rng = np.random.default_rng([self.seed, epoch])
        groups = group_by_length(examples, self.schedule.batch_pieces, rng)
        return map(Batch.of, islice(cycle(groups), first, first + len(steps)))

    def fit(
        self,
        batches_of: Callable[[range], Iterable[Batch]],
        sample: Sequence[Example],
        dev: Sequence[Example],
        checkpoint: NetworkCheckpoint | None,
    ) -> None:
        """Train on the batches that `batches_of` gives for the steps left in each epoch.

        The `sample` of examples shows the ranges of the activations.
        """
        optimizer, (epochs, _, steps, *_) = self._optimizer(), self.schedule
        # This must come before resuming, which changes the balances that it measures.
        products = self._products(sample)
        done = 0 if checkpoint is None else checkpoint.resume(self.network, optimizer)
        if done:
            logger.info("Resuming after step %d of %d", done, epochs * steps)
        saved_at = time.monotonic()
        self.network.train()
        for epoch in range(done // steps, epochs):
            left = range(done, (epoch + 1) * steps)
            loss = words = 0.0
            for batch in track(batches_of(left), f"Epoch {epoch + 1} of {epochs}", len(left)):
                with products:
                    loss += self._step(done, batch, optimizer)
                words += int(batch.layout.lengths.sum())
                done += 1
                is_due = time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES or not done % steps
                if checkpoint is not None and is_due:
                    checkpoint.save(done, self.network, optimizer)
                    saved_at = time.monotonic()
            score = f", held-out F1 of argument heads {self._head_f1(dev):.2f}" if dev else ""
            logger.info(
                "Epoch %d of %d: loss %.3f a word%s", epoch + 1, epochs, loss / words, score
            )

    @torch.no_grad()
    def _products(self, examples: Sequence[Example]) -> AbstractContextManager[object]:
        words, device = self.network.eval().words, self.network.tag.weight.device
        is_delta = any(isinstance(module, LowRankLinear) for module in words.modules())
        if not is_delta or not gains_by_int8(words.width, device):
            return nullcontext()
        return FrozenInInt8(self.network, Activations.of(self.network, examples, "words.").balances)

    def _optimizer(self) -> torch.optim.Optimizer:
        encoder = dict(self.network.words.transformer.named_parameters())
        pretrained = set(encoder.values())
        weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        rate = _ENCODER_RATE * min(384 / self.network.words.width, 1) ** 1.7
        rate = _DELTA_RATE if any(name.endswith(".up") for name in encoder) else rate
        groups = [
            {"params": [w for w in weights if w in pretrained], "full_rate": rate},
            {"params": [w for w in weights if w not in pretrained], "full_rate": _SCORER_RATE},
        ]
        return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)

    def _step(self, step: int, batch: Batch, optimizer: torch.optim.Optimizer) -> float:
        # Each step is seeded anew, so that a resumed run matches an uninterrupted one.
        rng = np.random.default_rng([self.seed, step, 1])
        torch.manual_seed(int(rng.integers(1 << 62)))
        if not self.network.training:
            self.network.train()
        for settings in optimizer.param_groups:
            settings["lr"] = settings["full_rate"] * self.schedule.rate(step)
        batch = self._with_noise(batch, rng)
        loss = self.loss(self.network, run(self.network, batch), batch, rng)
        torch.autograd.backward(loss / self.schedule.batch_pieces)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    def _with_noise(self, batch: Batch, rng: np.random.Generator) -> Batch:
        ids, edges, features = batch.inputs.ids, batch.inputs.edges, batch.candidates.features
        for row, word in np.argwhere(rng.random(edges.shape[:2]) < _WORD_DROPOUT).tolist():
            if word < batch.layout.lengths[row]:
                first, last = edges[row, word]
                ids[row, first : last + 1] = self.vocabulary.splitter.unknown
        senses = features[:, :, 0]
        hidden = (rng.random(len(senses)) < _SENSE_DROPOUT)[:, None] & (senses > 0)
        senses[hidden] = self.vocabulary.senses.unknown_feature
        least = _FOREIGN_PREDICATES if self.network.words.is_multilingual else 0
        unseen = rng.random(len(senses)) < min(max(self.schedule.unseen_lemmas, least), 0.5)
        features[unseen], batch.candidates.gold[unseen] = NO_FEATURE, 1
        batch.candidates.roles[unseen] = NO_FEATURE
        features[unseen, 0, :UNSEEN_FEATURES] = self.vocabulary.senses.unknown_feature
        return batch

    @torch.no_grad()
    def _head_f1(self, examples: Sequence[Example]) -> float:
        self.network.eval()
        framed = [example for example in examples if example.sentence.frames]
        if not framed:
            return 0.0
        probabilities, gold, sizes = [], [], []
        for group in group_by_length(framed, self.schedule.batch_pieces, np.random.default_rng(0)):
            batch = Batch.of(group)
            scores = flat_scores(run(self.network, batch).pairs, batch)
            role = marginals(as_potentials(batch.layout, *scores))[1].role
            probabilities.append(batch.partial_labels.masked(role))
            gold.append(batch.roles.with_heads(role, None))
            sizes.append(np.diff(batch.layout.frame_bounds))
        return self.vocabulary.decoder.f1(
            np.concatenate(probabilities), bounds(np.concatenate(sizes)), np.concatenate(gold)
        )
