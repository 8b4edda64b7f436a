"""Labelling with an exported encoder. Needs neither PyTorch nor, without a tree, Numba."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple, Self

import numpy as np

from whodid.core.arrays import Floats, Ints, Scores, bounds
from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.core.stored import Stored, checked_numbers
from whodid.families.encoder.calibration import Calibration
from whodid.families.encoder.runtime import Encoded, ExportedNetwork, Scored
from whodid.families.encoder.senses import SenseCandidate
from whodid.families.encoder.weights import Weights
from whodid.inference.decoding import choose_spans
from whodid.inference.roles import NO_ROLE
from whodid.learn.encoders.pieces import Window
from whodid.roles.decoder import RoleDecoder
from whodid.roles.rolesets import Rolesets
from whodid.roles.stages import RoleMarginals, RoleStage
from whodid.runtime.graph import unusable

_FORBIDDEN = -1e4
_WINDOWS_TO_ENCODE, _WINDOWS_TO_SCORE = 256, 32  # at a time; scores take far more memory


class _ScoredWindow(NamedTuple):
    window: Window
    predicates: list[int]  # those in its core that were scored, counted from its start
    scored: Scored | None  # None if there was nothing to score
    probabilities: Scores | None  # of predicates that were found, not given
    happened: Scores | None
    auxiliaries: dict[int, SenseCandidate]  # the predicates that needed no scoring
    vectors: Floats  # of its core


@dataclass(frozen=True, kw_only=True)
class EncoderLabeller(RoleStage):
    """Predicates, senses and arguments from bare words, with one pass of the encoder."""

    network: ExportedNetwork = field(repr=False)
    decoder: RoleDecoder
    has_spans: bool
    has_tree: bool
    knows_verbs: bool
    knows_happened: bool = False
    credit: str
    predicate_threshold: float = 0.5
    when_given: Calibration | None = None  # without one, probabilities would be too high to give
    when_found: Calibration | None = None
    verbs_only: bool = False

    kind = "encoder"

    @property
    def provides(self) -> frozenset[str]:
        has_senses = self.network.senses.ending is not None
        optional = {"senses": has_senses, "spans": self.has_spans, "tree": self.has_tree}
        return frozenset({"predicates", "roles", *(name for name, has in optional.items() if has)})

    @property
    def role_names(self) -> tuple[str, ...]:
        return self.decoder.roles

    @property
    def is_trainable(self) -> bool:
        return self.network.is_trainable

    @property
    def frame_files(self) -> Rolesets:
        return self.network.senses.rolesets

    def with_frame_files(self, rolesets: Rolesets) -> Self:
        senses = replace(self.network.senses, rolesets=rolesets)
        return replace(self, network=replace(self.network, senses=senses))

    def only_verbs(self) -> Self:
        """A labeller that finds verbal predicates only. Given predicates are still all kept."""
        if not self.knows_verbs:
            raise WhodidError(
                "this model cannot tell verbs, since its training data had no tags for them",
                "Train it on a file with part-of-speech tags, or label all predicates",
            )
        return replace(self, verbs_only=True)

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Finds the predicates of a sentence whose `frames` is None, and keeps any other's."""
        windows = self._scored_windows(sentences, scores_all=self.has_tree)
        return list(map(self._label, sentences, windows))

    def marginals(self, sentences: Sequence[Sentence]) -> list[list[RoleMarginals]]:
        return [
            [
                RoleMarginals(predicate + window.words.start, np.array(window.words), rows)
                for window, predicates, scored, *_ in windows
                for predicate, rows in zip(predicates, scored.role if scored else (), strict=True)
            ]
            for windows in self._scored_windows(sentences, scores_all=True)
        ]

    def arcs(self, sentence: Sentence) -> Scores | None:
        """A word's head lies within the window whose core holds it."""
        if not self.has_tree:
            return None
        found = np.zeros((len(sentence.words) + 1, len(sentence.words)))
        for (words, core), _, scored, *_ in next(self._scored_windows([sentence], scores_all=True)):
            assert scored is not None and scored.arc is not None
            rows, columns = np.array([-1, *words]) + 1, np.array(core)
            found[np.ix_(rows, columns)] = scored.arc[:, columns - words.start]
        return found

    def vectors(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        windows = [list(self.network.splitter.windows(words)) for words in sentences]
        pairs = zip(sentences, windows, strict=True)
        encoded = iter(
            self.network.encode([s[w.start : w.stop] for s, own in pairs for w, _ in own])
        )
        return [
            np.concatenate(
                [_core_vectors(next(encoded), window) for window in of_sentence]
                or [np.zeros((0, 1), np.float32)]
            )
            for of_sentence in windows
        ]

    def _scored_windows(
        self, sentences: Sequence[Sentence], *, scores_all: bool
    ) -> Iterator[Iterator[_ScoredWindow]]:
        """Yield each sentence's windows, to be read in turn: only a few are held at a time.

        Unless it `scores_all`, the scorer does not run for auxiliaries.
        """
        windows = [
            [w for w in self.network.splitter.windows(s.words) if self._is_needed(s, w)]
            for s in sentences
        ]
        waiting = ((s, window) for s, own in zip(sentences, windows, strict=True) for window in own)
        groups = iter(lambda: list(islice(waiting, _WINDOWS_TO_ENCODE)), [])
        scored = chain.from_iterable(self._scored_group(group, scores_all) for group in groups)
        return (islice(scored, len(of_sentence)) for of_sentence in windows)

    def _is_needed(self, sentence: Sentence, window: Window) -> bool:
        return sentence.frames is None or self.has_tree or bool(_given_in(sentence, window))

    def _scored_group(
        self, group: list[tuple[Sentence, Window]], scores_all: bool
    ) -> Iterator[_ScoredWindow]:
        encoded = self.network.encode([s.words[w.words.start : w.words.stop] for s, w in group])
        for first in range(0, len(group), _WINDOWS_TO_SCORE):
            part = slice(first, first + _WINDOWS_TO_SCORE)
            yield from self._scored_part(group[part], encoded[part], scores_all)

    def _scored_part(
        self, group: list[tuple[Sentence, Window]], encoded: list[Encoded], scores_all: bool
    ) -> list[_ScoredWindow]:
        results = []
        for (sentence, window), words in zip(group, encoded, strict=True):
            is_given = sentence.frames is not None
            every = _given_in(sentence, window) if is_given else self._found_in(words, window)
            auxiliaries = {} if scores_all else self.network.auxiliaries(words, every)
            wanted = [index for index in every if index not in auxiliaries]
            sureness = None if is_given else words.predicate[wanted]
            happened = words.happened if self.knows_happened else None
            known = sureness, happened, auxiliaries, _core_vectors(words, window)
            results.append(_ScoredWindow(window, wanted, None, *known))
        asked = [k for k, result in enumerate(results) if result.predicates or self.has_tree]
        scores = self.network.score([(encoded[k], results[k].predicates) for k in asked])
        for k, scored in zip(asked, scores, strict=True):
            results[k] = results[k]._replace(scored=scored)
        return results

    def _found_in(self, encoded: Encoded, window: Window) -> list[int]:
        chosen = encoded.predicate > self.predicate_threshold
        if self.verbs_only:
            chosen &= encoded.verb > 0.5
        return [i for i in np.flatnonzero(chosen).tolist() if i + window.words.start in window.core]

    def _label(self, sentence: Sentence, windows: Iterator[_ScoredWindow]) -> Sentence:
        frames: dict[int, Frame] = {}
        heads: list[int | None] = []
        vectors = []
        for found in windows:
            vectors.append(found.vectors)
            frames |= {frame.predicate.index: frame for frame in self._frames(found)}
            for index, reading in found.auxiliaries.items():
                auxiliary = self._predicate(found, index, reading)
                frames[auxiliary.index] = Frame(auxiliary)
            if found.scored and found.scored.arc is not None:
                heads += _core_heads(found.scored.arc, found.window, heads)
        order = [frame.predicate.index for frame in sentence.frames or ()] or sorted(frames)
        ordered = tuple(frames[index] for index in order)
        layers: dict[str, Any] = {"heads": tuple(heads), "relations": None} if self.has_tree else {}
        if vectors and sum(map(len, vectors)) == len(sentence.words):  # no window was left out
            layers["_vectors"] = np.concatenate(vectors)
        return replace(sentence, frames=ordered, **layers)

    def _frames(self, scored_window: _ScoredWindow) -> list[Frame]:
        """An argument of a found predicate is right only if that predicate is."""
        window, predicates, scored, probabilities, *_ = scored_window
        if scored is None:
            return []
        shift, candidates = window.words.start, scored.candidates
        count, length, width = scored.role.shape
        if width != len(self.decoder.roles) + 1:
            raise unusable(f"it scores {width - 1} roles, not {len(self.decoder.roles)}")
        for k, candidate in enumerate(candidates):
            for particle in candidate.particles:  # part of the predicate, so of no argument
                scored.role[k, particle] = np.arange(width) == NO_ROLE
                scored.start[k, particle + 1 :, : particle + 1] = _FORBIDDEN
                scored.end[k, :particle, particle:] = _FORBIDDEN
        labels = self.decoder.labels(scored.role.reshape(-1, width), bounds([length] * count))
        calibration = self.when_given if probabilities is None else self.when_found
        describe = self.network.senses.rolesets.description

        frames = []
        for k, row in enumerate(labels.reshape(count, length)):
            sense, heads = candidates[k].sense, np.flatnonzero(row)
            probability = scored.role[k, heads, row[heads]] * (
                1.0 if probabilities is None else probabilities[k]
            )
            spans = [None] * len(heads)
            if self.has_spans and len(heads):
                edges, fit = _spans(scored.start[k], scored.end[k], heads, predicates[k])
                spans, probability = (edges + shift).tolist(), probability * fit
            roles = [self.decoder.roles[label - 1] for label in row[heads]]
            sure = [None] * len(heads)
            if calibration is not None:
                sure = calibration.apply(probability.astype(np.float64)).round(4).tolist()
            arguments = [
                Argument(
                    role,
                    head=head + shift,
                    span=span and (span[0], span[1]),
                    probability=probability,
                    description=describe(sense, role),
                )
                for role, head, span, probability in zip(
                    roles, heads.tolist(), spans, sure, strict=True
                )
            ]
            word = self._predicate(scored_window, predicates[k], candidates[k])
            frames.append(Frame(word, tuple(arguments)))
        return frames

    def _predicate(self, found: _ScoredWindow, index: int, reading: SenseCandidate) -> Predicate:
        shift = found.window.words.start
        return Predicate(
            index + shift,
            sense=reading.sense,
            lemma=reading.lemma,
            particles=tuple(particle + shift for particle in reading.particles),
            guessed=self.network.senses.is_guessed(reading.sense),
            happened=None if found.happened is None else round(float(found.happened[index]), 4),
        )

    def store(self) -> Stored:
        return {
            "credit": self.credit,
            "spans": self.has_spans,
            "tree": self.has_tree,
            "verbs": self.knows_verbs,
            "happened": self.knows_happened,
            "predicate_threshold": self.predicate_threshold,
            "calibration": {"given": self.when_given, "found": self.when_found},
            "decoder": self.decoder.store(),
            "network": self.network.store(),
        }

    @classmethod
    def is_downloaded(cls, stored: Stored) -> bool:
        weights = stored["network"].get("weights")
        return not weights or Weights.restore(weights).is_here

    @classmethod
    def download(cls, stored: Stored) -> None:
        if weights := stored["network"].get("weights"):
            Weights.restore(weights).download()

    @classmethod
    def restore(cls, stored: Stored, lexicon: object) -> Self:
        lines = stored["calibration"]
        given, found = (
            None if lines[when] is None else Calibration(*checked_numbers(lines[when]))
            for when in ("given", "found")
        )
        return cls(
            network=ExportedNetwork.restore(stored["network"]),
            decoder=RoleDecoder.restore(stored["decoder"]),
            has_spans=bool(stored["spans"]),
            has_tree=bool(stored["tree"]),
            knows_verbs=bool(stored["verbs"]),
            knows_happened=bool(stored.get("happened")),
            credit=stored["credit"],
            predicate_threshold=float(stored["predicate_threshold"]),
            when_given=given,
            when_found=found,
        )


def _core_vectors(encoded: Encoded, window: Window) -> Floats:
    first = window.core.start - window.words.start
    return encoded.vectors[0, first : first + len(window.core)]


def _given_in(sentence: Sentence, window: Window) -> list[int]:
    given = {frame.predicate.index for frame in sentence.frames or ()}
    return sorted(index - window.words.start for index in given if index in window.core)


def _spans(start: Floats, end: Floats, heads: Ints, predicate: int) -> tuple[Ints, Scores]:
    """One frame's spans, and the probability of each given its head."""
    spans = choose_spans(start[heads], end[heads], heads, predicate)
    return spans, np.exp(start[heads, spans[:, 0]] + end[heads, spans[:, 1] - 1])


def _core_heads(arc: Scores, window: Window, earlier: list[int | None]) -> list[int | None]:
    """The minimum-risk tree of a window's core. A later core hangs from the sentence's root."""
    from whodid.inference.trees import best_trees  # loads Numba

    first, last = (edge - window.words.start for edge in (window.core.start, window.core.stop))
    inside = arc[1 + first : 1 + last, first:last]
    rows = np.vstack([1 - inside.sum(0), inside])  # the root stands for all that lies outside
    root = earlier.index(None) if earlier else None
    (tree,) = best_trees(rows.ravel(), np.array([last - first]))
    return [root if head is None else head + window.core.start for head in tree]
