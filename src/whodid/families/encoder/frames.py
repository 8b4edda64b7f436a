"""From the network's scores to frames. The windows of many sentences are decoded together."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Floats, Ints, Scores, bounds
from whodid.core.sentence import Argument, Frame, Predicate, Sentence, Span
from whodid.families.encoder.calibration import Calibration
from whodid.families.encoder.runtime import Encoded, Scored
from whodid.families.encoder.senses import SenseCandidate, SenseIndex
from whodid.inference.decoding import choose_spans
from whodid.inference.roles import NO_ROLE
from whodid.learn.encoders.pieces import Window
from whodid.roles.decoder import RoleDecoder
from whodid.runtime.graph import unusable

_FORBIDDEN = -1e4


class ScoredWindow(NamedTuple):
    sentence: Sentence
    window: Window
    predicates: list[int]  # those in its core that are scored, counted from its start
    scored: Scored | None  # None if there is nothing to score
    encoded: Encoded
    auxiliaries: dict[int, SenseCandidate]  # the predicates that need no scoring

    @property
    def is_given(self) -> bool:
        """Whether its predicates were given, and not found."""
        return self.sentence.frames is not None


class _Row(NamedTuple):
    """A scored predicate."""

    found: ScoredWindow
    word: int
    reading: SenseCandidate
    start: Floats  # [head, word], as in `Scored`
    end: Floats


@dataclass(frozen=True)
class FrameDecoder:
    """The fields mean what those of `EncoderLabeller` do."""

    decoder: RoleDecoder
    senses: SenseIndex
    _: KW_ONLY
    has_spans: bool
    knows_happened: bool
    when_given: Calibration | None
    when_found: Calibration | None

    def frames(self, windows: Sequence[ScoredWindow]) -> list[list[Frame]]:
        """Return each window's frames, whose indices count from the start of its sentence."""
        rows = [row for found in windows for row in self._rows(found)]
        roles = [found.scored.role for found in windows if found.scored]
        frames = (
            Frame(self._predicate(row.found, row.word, row.reading), arguments)
            for row, arguments in zip(rows, self._arguments(rows, roles), strict=True)
        )
        return [
            [
                *islice(frames, len(found.predicates)),
                *(Frame(self._predicate(found, *pair)) for pair in found.auxiliaries.items()),
            ]
            for found in windows
        ]

    def _rows(self, found: ScoredWindow) -> Iterator[_Row]:
        """Yield a window's scored predicates, and keep their particles out of all arguments."""
        if (scored := found.scored) is None:
            return
        if (labels := scored.role.shape[-1]) != len(self.decoder.roles) + 1:
            raise unusable(f"it scores {labels - 1} roles, not {len(self.decoder.roles)}")
        for k, reading in enumerate(scored.candidates):
            start, end = scored.start[k], scored.end[k]
            for particle in reading.particles:
                scored.role[k, particle] = np.arange(labels) == NO_ROLE
                start[particle + 1 :, : particle + 1] = end[:particle, particle:] = _FORBIDDEN
            yield _Row(found, found.predicates[k], reading, start, end)

    def _arguments(self, rows: list[_Row], roles: list[Scores]) -> Iterator[tuple[Argument, ...]]:
        """Yield each predicate's arguments. `roles` holds the marginals of each window."""
        if not rows:
            return
        marginals = np.concatenate([role.reshape(-1, role.shape[-1]) for role in roles])
        first_pairs = bounds([len(row.start) for row in rows])
        labels = self.decoder.labels(marginals, first_pairs)
        (pairs,) = labels.nonzero()
        row_of = first_pairs.searchsorted(pairs, side="right") - 1
        heads = (pairs - first_pairs[row_of]).tolist()
        of_rows = [slice(*ends) for ends in pairwise(pairs.searchsorted(first_pairs).tolist())]

        # An argument of a found predicate is right only if that predicate is.
        sureness = [1 if r.found.is_given else r.found.encoded.predicate.item(r.word) for r in rows]
        probability = marginals[pairs, labels[pairs]] * np.array(sureness, np.float32)[row_of]
        spans: Sequence[Span | None] = [None] * len(pairs)
        if self.has_spans:
            spans, fit = _spans(rows, [heads[of_row] for of_row in of_rows])
            probability = probability * fit

        names = [self.decoder.roles[label - 1] for label in labels[pairs].tolist()]
        calibrated = self._calibrated(probability, rows, row_of)
        chosen = list(zip(names, heads, spans, calibrated, strict=True))
        for row, of_row in zip(rows, of_rows, strict=True):
            shift, locate = row.found.window.words.start, row.found.sentence._locate
            arguments = []
            for role, head, span, sure in chosen[of_row]:
                first, stop = span or (head, head + 1)
                text, start, end = locate(first + shift, stop + shift)
                argument = Argument(
                    role,
                    head=head + shift,
                    span=span and (first + shift, stop + shift),
                    probability=sure,
                    description=self.senses.description(row.reading.sense, role),
                    text=text,
                    start=start,
                    end=end,
                )
                arguments.append(argument)
            yield tuple(arguments)

    def _calibrated(self, raw: Scores, rows: list[_Row], row_of: Ints) -> list[float | None]:
        """Return the probability to give each argument, or None where there is no calibration."""
        are_given = np.array([row.found.is_given for row in rows])[row_of]
        calibrated = np.full(len(raw), None)
        for line, chosen in (self.when_given, are_given), (self.when_found, ~are_given):
            if line is not None and chosen.any():
                calibrated[chosen] = line.apply(raw[chosen].astype(np.float64)).round(4)
        return list(calibrated.tolist())

    def _predicate(self, found: ScoredWindow, word: int, reading: SenseCandidate) -> Predicate:
        shift = found.window.words.start
        happened = found.encoded.happened if self.knows_happened else None
        text, start, end = found.sentence._locate(word + shift, word + shift + 1)
        return Predicate(
            word + shift,
            sense=reading.sense,
            lemma=reading.lemma,
            particles=reading.particles and tuple([place + shift for place in reading.particles]),
            guessed=self.senses.is_guessed(reading.sense),
            happened=None if happened is None else round(happened.item(word), 4),
            text=text,
            start=start,
            end=end,
        )


def _spans(rows: list[_Row], heads: list[list[int]]) -> tuple[list[Span], Scores]:
    """Return the spans around each predicate's heads, and their probabilities given the heads."""
    spans, scores = [], []
    for row, of_row in zip(rows, heads, strict=True):
        starts = [row.start[head].tolist() for head in of_row]
        ends = [row.end[head].tolist() for head in of_row]
        for k, (first, stop) in enumerate(choose_spans(starts, ends, of_row, row.word)):
            spans.append((first, stop))
            scores.append(starts[k][first] + ends[k][stop - 1])
    return spans, np.exp(np.array(scores, np.float32))
