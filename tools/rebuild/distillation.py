"""Lessons as batches, and the loss that makes a student believe what they say."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from whodid import Frame, Predicate, Sentence
from whodid.core.arrays import Floats, Ints
from whodid.families.encoder.examples import (
    CERTAIN,
    UNKNOWN,
    Batch,
    Example,
    Inputs,
    SenseTargets,
    Vocabulary,
    WordTargets,
)
from whodid.families.encoder.network import Network
from whodid.families.encoder.objective import SENSES_WEIGHT, SPANS_WEIGHT, Outputs, word_loss
from whodid.families.encoder.senses import NO_FEATURE
from whodid.inference.roles import NO_ROLE
from whodid.roles.layout import Layout
from whodid.roles.rolesets import AUXILIARY_SENSES

SOME_ROLE = "?"  # in a lesson, the role of a word that is known to bear one, but not which


def examples_of(vocabulary: Vocabulary, lessons: Iterable[Sentence]) -> Iterator[Example]:
    """Yield an example for each lesson that fits one window.

    Its `sentence` is the lesson, and its gold senses are in thousandths.
    """
    for lesson in lessons:
        bare = tuple(Frame(Predicate(frame.predicate.index)) for frame in lesson.frames)
        example, *other_windows = vocabulary.examples([replace(lesson, frames=bare)])
        if other_windows:
            continue
        indices, senses = [frame.predicate.index for frame in bare], example.candidates.gold
        for k, readings in enumerate(vocabulary.senses.each_of(lesson.words, indices)):
            chances = {(name, count): chance for name, count, chance in lesson.extra["senses"][k]}
            senses[k, : len(readings)] = [
                CERTAIN * chances.get((reading.sense, len(reading.particles)), 0)
                for reading in readings
            ]
        yield example._replace(
            sentence=lesson, targets=example.targets._replace(marks=_marks(lesson))
        )


def auxiliary_chances(lesson: Sentence) -> dict[int, float]:
    """Return each predicate's probability of being an auxiliary that has no argument."""
    return {
        frame.predicate.index: min(
            sum(chance for sense, _, chance in senses if sense in AUXILIARY_SENSES),
            max(1 - sum(argument.probability for argument in frame.arguments), 0),
        )
        for frame, senses in zip(lesson.frames, lesson.extra["senses"], strict=True)
    }


def _marks(lesson: Sentence) -> Ints:
    auxiliary = np.full(len(lesson.words), UNKNOWN)
    for index, chance in auxiliary_chances(lesson).items():
        auxiliary[index] = round(CERTAIN * chance)
    return np.column_stack([lesson.extra["marks"], auxiliary])


class LessonBatch(NamedTuple):
    """What the network reads, as in a `Batch`, and what the teachers believe."""

    layout: Layout
    inputs: Inputs
    targets: WordTargets
    candidates: SenseTargets
    arguments: Ints  # [argument, (frame, head, first word, last word, label)]
    chances: Floats  # of each argument
    without_role: Floats  # [frame, word]: its chance of bearing no role, or 0 if that is unknown

    @classmethod
    def of(cls, label_of: dict[str, int], examples: Sequence[Example]) -> Self:
        batch = Batch.of(examples)
        frames = [
            (frame, len(lesson.words)) for lesson in batch.sentences for frame in lesson.frames
        ]
        without_role = np.zeros((len(frames), batch.layout.lengths.max()), np.float32)
        arguments, chances = [], []
        for row, (frame, length) in enumerate(frames):
            known = [*frame.no_role, *(argument.head for argument in frame.arguments)]
            without_role[row, known if frame.partial else slice(length)] = 1
            for argument in frame.arguments:
                start, end = argument.span or (UNKNOWN, UNKNOWN + 1)
                arguments.append(
                    (row, argument.head, start, end - 1, label_of.get(argument.role, UNKNOWN))
                )
                chances.append(argument.probability)
                without_role[row, argument.head] -= argument.probability
        beliefs = np.array(arguments, np.int64).reshape(-1, 5), np.array(chances, np.float32)
        return cls(*batch[1:5], *beliefs, without_role.clip(0))


def lesson_loss(
    network: Network, outputs: Outputs, batch: LessonBatch, _: np.random.Generator
) -> Tensor:
    """Return the cross-entropy of the network's beliefs with those of the lessons."""
    loss, pairs = word_loss(network, outputs, batch), outputs.pairs
    if not len(batch.layout.predicate):
        return loss
    senses = batch.candidates.gold * (batch.candidates.features[:, :, 0] != NO_FEATURE)
    senses = (senses / np.maximum(senses.sum(1, keepdims=True), 1)).astype(np.float32)
    arrays = batch.arguments.T, batch.chances, batch.without_role, senses
    arguments, chances, without_role, senses = (torch.as_tensor(a).to(loss.device) for a in arrays)
    (frame, head, first, last, label), roles = arguments, pairs.role.log_softmax(-1)
    spans = pairs.start[frame, head, first.clamp(0)] + pairs.end[frame, head, last.clamp(0)]
    spans = spans * (first != UNKNOWN)
    of_heads = roles[frame, head]
    of_label = of_heads.gather(1, label.clamp(0)[:, None])[:, 0]
    of_label = torch.where(label == UNKNOWN, of_heads[:, NO_ROLE + 1 :].logsumexp(1), of_label)
    return (
        loss
        - (chances * (of_label + SPANS_WEIGHT * spans)).sum()
        - (without_role * roles[..., NO_ROLE]).sum()
        - SENSES_WEIGHT * (senses * pairs.sense).sum()
    )
