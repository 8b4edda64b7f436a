"""Training on partial annotation, which leaves some labels unknown.

An unknown label is summed over. But where only arguments get listed, never their absence, that sum
is greatest when every word bears a role. A word that went unlisted is then a little less likely to
be an argument, by the share of arguments that do get listed (Elkan and Noto, 2008).
"""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Bools, Floats
from whodid.core.sentence import Frame, Sentence
from whodid.inference.constraints import is_core_role
from whodid.inference.roles import PartialLabels
from whodid.roles.decoder import RoleDecoder

logger = logging.getLogger(__name__)

# Rates are estimated from at least this many frames. With fewer, the two figures below, from
# English PropBank, are used instead.
_FEWEST_FRAMES = 20
_ARGUMENTS_A_FRAME = 2.4
_PREDICATES_A_WORD = 0.2
# At most this share of a role's arguments is assumed to be listed, so that an unknown word may
# always have the role.
_MOST_LISTED = 0.9
# A partial frame that rules out a smaller share of its words than this is "one-sided".
_LEAST_RULED_OUT = 0.25
# If complete sentences hold this share of the predicates, they supply all the negative examples.
_LEAST_COMPLETE = 0.1
# This many predicates are added to the counts, so that a few marks barely move the threshold.
_SMOOTHING = 5


def unknown_words(frame: Frame, length: int) -> Bools:
    """Mark the words whose label a frame leaves unknown.

    The words of a span count as known, because one is its head and the others have no role.
    """
    unknown = np.full(length, frame.partial)
    unknown[[*frame.no_role, *frame.predicate.particles]] = False
    for argument in frame.arguments:
        unknown[slice(*argument.span or (0, 0))] = False
        if argument.head is not None:
            unknown[argument.head] = False
    return unknown


def is_one_sided(frame: Frame, length: int) -> bool:
    """Tell whether a frame is partial and rules out too few words to give negative examples."""
    return frame.partial and len(frame.no_role) < _LEAST_RULED_OUT * length


def is_blank(frame: Frame) -> bool:
    """Tell whether a frame marks its predicate but says nothing about roles."""
    return frame.partial and not frame.arguments and not frame.no_role


def two_sided_only(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Return the sentences with their one-sided frames made blank.

    Without weighting, such frames reward giving every word a role.
    """

    def fair(sentence: Sentence) -> Sentence:
        frames, length = sentence.frames or (), len(sentence.words)
        if not any(frame.partial for frame in frames):
            return sentence
        kept = (Frame(f.predicate, partial=True) if is_one_sided(f, length) else f for f in frames)
        return replace(sentence, frames=tuple(kept))

    return list(map(fair, sentences))


@dataclass(frozen=True)
class LabelPropensity:
    """Estimates how likely each label is at the words that partial frames leave unknown."""

    label_of: dict[str, int]
    unique: frozenset[str]  # Once such a role is listed, no other word of the frame can have it.
    unlisted: Floats  # each label's log probability of being left out of a one-sided frame

    @classmethod
    def of(cls, sentences: Sequence[Sentence], decoder: RoleDecoder) -> Self:
        frames = [(f, len(s.words)) for s in sentences for f in s.frames or ()]
        complete = [frame for frame, _ in frames if not frame.partial]
        one_sided = [f for f, length in frames if f.arguments and is_one_sided(f, length)]
        unlisted = np.zeros(len(decoder.roles) + 1, np.float32)
        if one_sided:
            listed = _mean_per_frame(one_sided, decoder.roles)
            if len(complete) >= _FEWEST_FRAMES:
                share = listed / (_mean_per_frame(complete, decoder.roles) + 0.5 / len(complete))
            else:
                share = np.full(len(listed), listed.sum() / _ARGUMENTS_A_FRAME)
            unlisted[1:] = np.log1p(-np.minimum(share, _MOST_LISTED))
        unique = frozenset(filter(is_core_role, decoder.roles if decoder.unique else ()))
        return cls(decoder.label_of, unique, unlisted)

    def partial_labels(self, sentence: Sentence) -> PartialLabels:
        length, parts = len(sentence.words), []
        for k, frame in enumerate(sentence.frames or ()):
            if frame.partial:
                words = np.flatnonzero(unknown_words(frame, length))
                evidence = self.unlisted * (bool(frame.arguments) and is_one_sided(frame, length))
                taken = self.unique.intersection(argument.role for argument in frame.arguments)
                evidence[[self.label_of[role] for role in taken]] = -np.inf
                parts.append((k * length + words, np.tile(evidence, (len(words), 1))))
        nothing = np.zeros(0, np.int64), np.zeros((0, len(self.unlisted)), np.float32)
        return PartialLabels(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def _mean_per_frame(frames: Sequence[Frame], roles: Sequence[str]) -> Floats:
    counts = Counter(argument.role for frame in frames for argument in frame.arguments)
    return np.array([counts[role] / len(frames) for role in roles], np.float32)


class PredicatePropensity(NamedTuple):
    """How a predicate finder learns from partial sentences.

    Their marks are extra positives, which multiply every word's odds by a known factor. With too
    few complete sentences to give the negatives, it learns which words get marked instead: a known
    share of the predicates. Either way the threshold undoes the factor.
    """

    learns_marks: bool = False
    threshold: float = 0.5

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Self:
        complete = [sentence for sentence in sentences if not sentence.partial]
        marks, in_complete = (sum(len(s.frames or ()) for s in of) for of in (sentences, complete))
        if len(complete) == len(sentences) or not marks:
            return cls()
        if in_complete >= max(min(_FEWEST_FRAMES, marks / 2), _LEAST_COMPLETE * marks):
            return cls(False, (marks + _SMOOTHING) / (marks + in_complete + 2 * _SMOOTHING))
        words, of_complete = (sum(len(s.words) for s in of) for of in (sentences, complete))
        density = in_complete / of_complete if in_complete >= _FEWEST_FRAMES else _PREDICATES_A_WORD
        return cls(True, min((marks + _SMOOTHING) / (density * words + _SMOOTHING), 1) / 2)

    def teaches_unmarked(self, sentence: Sentence) -> bool:
        return self.learns_marks or not sentence.partial


def warn_of_partial_labels(sentences: Sequence[Sentence]) -> None:
    """Warn where training must rely on an assumption because too little annotation is complete."""
    frames = [(f, len(s.words)) for s in sentences for f in s.frames or () if not is_blank(f)]
    one_sided = sum(is_one_sided(*frame) for frame in frames)
    if one_sided and sum(not frame.partial for frame, _ in frames) < _FEWEST_FRAMES:
        logger.warning(
            "%d partial frames list arguments but rule out few words or none, so training assumes "
            "that a frame has %.1f arguments and that any may be missing. Complete at least %d "
            "frames, or give 'no_role'.",
            *(one_sided, _ARGUMENTS_A_FRAME, _FEWEST_FRAMES),
        )
    if (propensity := PredicatePropensity.of(sentences)).learns_marks:
        logger.warning(
            "Too few sentences list all their predicates to show what is not one, so the predicate "
            "finder assumes that a random %.0f%% of them are listed. Complete more sentences, or "
            "label with `predicates='given'`.",
            200 * propensity.threshold,
        )
