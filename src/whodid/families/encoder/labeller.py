"""Labelling with an exported encoder. Needs neither PyTorch nor, without a tree, Numba."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from whodid.core.arrays import Floats, Scores
from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Sentence
from whodid.core.stored import Stored, checked_numbers
from whodid.families.encoder.calibration import Calibration
from whodid.families.encoder.frames import FrameDecoder, ScoredWindow
from whodid.families.encoder.runtime import Encoded, ExportedNetwork
from whodid.families.encoder.weights import Weights
from whodid.learn.encoders.pieces import Window
from whodid.roles.decoder import RoleDecoder
from whodid.roles.rolesets import Rolesets
from whodid.roles.stages import RoleMarginals, RoleStage
from whodid.runtime.threads import in_batches

# These bound memory. A window has a span score for each predicate and each two words.
_WINDOWS_TO_ENCODE, _SPAN_SCORES_TO_HOLD = 512, 2_000_000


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
    # Where no word passes that threshold, the likeliest one need only pass this. A verb and its
    # helper may share the probability, so that a plain clause would get no frame.
    lone_predicate_threshold: float = 1.0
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
        decoder = FrameDecoder(
            self.decoder,
            self.network.senses,
            has_spans=self.has_spans,
            knows_happened=self.knows_happened,
            when_given=self.when_given,
            when_found=self.when_found,
        )
        windows = self._needed_windows(sentences)
        decoded = chain.from_iterable(
            zip(group, decoder.frames(group), strict=True)
            for group in self._scored_groups(sentences, windows, scores_all=self.has_tree)
        )
        return [
            self._label(sentence, islice(decoded, len(of_sentence)))
            for sentence, of_sentence in zip(sentences, windows, strict=True)
        ]

    def marginals(self, sentences: Sequence[Sentence]) -> list[list[RoleMarginals]]:
        return [
            [
                RoleMarginals(predicate + window.words.start, np.array(window.words), rows)
                for _, window, predicates, scored, *_ in windows
                for predicate, rows in zip(predicates, scored.role if scored else (), strict=True)
            ]
            for windows in self._scored_windows(sentences)
        ]

    def arcs(self, sentence: Sentence) -> Scores | None:
        """A word's head lies within the window whose core holds it."""
        if not self.has_tree:
            return None
        found = np.zeros((len(sentence.words) + 1, len(sentence.words)))
        for _, (words, core), _, scored, *_ in next(self._scored_windows([sentence])):
            assert scored is not None and scored.arc is not None
            rows, columns = np.array([-1, *words]) + 1, np.array(core)
            found[np.ix_(rows, columns)] = scored.arc[:, columns - words.start]
        return found

    def vectors(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        windows = [list(self.network.splitter.windows(words)) for words in sentences]
        pairs = zip(sentences, windows, strict=True)
        encoded = iter(
            self.network.encode([s[w.start : w.stop] for s, parts in pairs for w, _ in parts])
        )
        return [
            np.concatenate(
                [_core_vectors(next(encoded), window) for window in of_sentence]
                or [np.zeros((0, 1), np.float32)]
            )
            for of_sentence in windows
        ]

    def _scored_windows(self, sentences: Sequence[Sentence]) -> Iterator[Iterator[ScoredWindow]]:
        """Yield each sentence's windows, with every predicate scored. Read them in turn."""
        windows = self._needed_windows(sentences)
        scored = chain.from_iterable(self._scored_groups(sentences, windows, scores_all=True))
        return (islice(scored, len(of_sentence)) for of_sentence in windows)

    def _needed_windows(self, sentences: Sequence[Sentence]) -> list[list[Window]]:
        return [
            [
                window
                for window in self.network.splitter.windows(sentence.words)
                if sentence.frames is None or self.has_tree or _given_in(sentence, window)
            ]
            for sentence in sentences
        ]

    def _scored_groups(
        self, sentences: Sequence[Sentence], windows: list[list[Window]], *, scores_all: bool
    ) -> Iterator[list[ScoredWindow]]:
        """Yield the sentences' windows in order, in groups that are small enough to hold.

        Unless it `scores_all`, the scorer does not run for auxiliaries.
        """
        pairs = zip(sentences, windows, strict=True)
        waiting = ((sentence, window) for sentence, of_sentence in pairs for window in of_sentence)
        while part := list(islice(waiting, _WINDOWS_TO_ENCODE)):
            encoded = self.network.encode([s.words[w.words.start : w.words.stop] for s, w in part])
            unscored = (
                self._unscored(sentence, window, words, scores_all)
                for (sentence, window), words in zip(part, encoded, strict=True)
            )
            yield from map(self._scored, in_batches(unscored, _span_scores, _SPAN_SCORES_TO_HOLD))

    def _unscored(
        self, sentence: Sentence, window: Window, encoded: Encoded, scores_all: bool
    ) -> ScoredWindow:
        is_given = sentence.frames is not None
        every = _given_in(sentence, window) if is_given else self._found_in(encoded, window)
        auxiliaries = {} if scores_all else self.network.auxiliaries(encoded, every)
        wanted = [index for index in every if index not in auxiliaries]
        return ScoredWindow(sentence, window, wanted, None, encoded, auxiliaries)

    def _scored(self, group: list[ScoredWindow]) -> list[ScoredWindow]:
        asked = [k for k, window in enumerate(group) if window.predicates or self.has_tree]
        scores = self.network.score([(group[k].encoded, group[k].predicates) for k in asked])
        for k, scored in zip(asked, scores, strict=True):
            group[k] = group[k]._replace(scored=scored)
        return group

    def _found_in(self, encoded: Encoded, window: Window) -> list[int]:
        chosen = encoded.predicate > self.predicate_threshold
        if self.lone_predicate_threshold < 1 and not chosen.any():
            best = encoded.predicate.argmax()
            chosen[best] = encoded.predicate[best] > self.lone_predicate_threshold
        if self.verbs_only:
            chosen &= encoded.verb > 0.5
        return [i for i in chosen.nonzero()[0].tolist() if i + window.words.start in window.core]

    def _label(
        self, sentence: Sentence, windows: Iterator[tuple[ScoredWindow, list[Frame]]]
    ) -> Sentence:
        frames: dict[int, Frame] = {}
        heads: list[int | None] = []
        vectors = []
        for found, of_window in windows:
            vectors.append(_core_vectors(found.encoded, found.window))
            frames |= {frame.predicate.index: frame for frame in of_window}
            if found.scored and found.scored.arc is not None:
                heads += _core_heads(found.scored.arc, found.window, heads)
        order = [frame.predicate.index for frame in sentence.frames or ()] or sorted(frames)
        ordered = tuple([frames[index] for index in order])
        layers: dict[str, Any] = {"heads": tuple(heads), "relations": None} if self.has_tree else {}
        if vectors and sum(map(len, vectors)) == len(sentence.words):  # no window was left out
            layers["_vectors"] = np.concatenate(vectors)
        return replace(sentence, frames=ordered, **layers)

    def store(self) -> Stored:
        return {
            "credit": self.credit,
            "spans": self.has_spans,
            "tree": self.has_tree,
            "verbs": self.knows_verbs,
            "happened": self.knows_happened,
            "predicate_threshold": self.predicate_threshold,
            "lone_predicate_threshold": self.lone_predicate_threshold,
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
            lone_predicate_threshold=float(stored.get("lone_predicate_threshold", 1)),
            when_given=given,
            when_found=found,
        )


def _core_vectors(encoded: Encoded, window: Window) -> Floats:
    first = window.core.start - window.words.start
    return encoded.vectors[0, first : first + len(window.core)]


def _given_in(sentence: Sentence, window: Window) -> list[int]:
    given = {frame.predicate.index for frame in sentence.frames or ()}
    return sorted(index - window.words.start for index in given if index in window.core)


def _span_scores(window: ScoredWindow) -> int:
    return (len(window.predicates) + 1) * len(window.encoded.words) ** 2


def _core_heads(arc: Scores, window: Window, earlier: list[int | None]) -> list[int | None]:
    """The minimum-risk tree of a window's core. A later core hangs from the sentence's root."""
    from whodid.inference.trees import best_trees  # loads Numba

    first, last = (edge - window.words.start for edge in (window.core.start, window.core.stop))
    inside = arc[1 + first : 1 + last, first:last]
    rows = np.vstack([1 - inside.sum(0), inside])  # the root stands for all that lies outside
    root = earlier.index(None) if earlier else None
    (tree,) = best_trees(rows.ravel(), np.array([last - first]))
    return [root if head is None else head + window.core.start for head in tree]
