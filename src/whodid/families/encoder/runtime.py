"""The exported network, run by ONNX Runtime.

Windows with the same number of pieces share a call of the encoder, and those with the same number
of words a call of the scorer. That needs no padding of words, and so changes no result. Older
graphs get one window at a time: an encoder of format 1 quantizes by the range of the whole call,
and a scorer without `SUMS_IN_ORDER` rounds its sums in a way that depends on the call's shape.

A call streams megabytes of weights through the caches, and evicts all else. So many windows go
through each step before the next step begins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from whodid.core.arrays import Floats, Scores
from whodid.core.stored import Stored
from whodid.families.encoder.lemmas import with_fitting_lemma
from whodid.families.encoder.prototypes import Prototypes
from whodid.families.encoder.senses import CandidateArrays, Readings, SenseCandidate, SenseIndex
from whodid.families.encoder.weights import Weights
from whodid.families.encoder.widths import Widths
from whodid.inference.roles import LatentTree, Potentials, marginals
from whodid.learn.encoders.pieces import Pieces, Splitter
from whodid.roles.layout import Layout
from whodid.roles.rolesets import AUXILIARY_SENSES
from whodid.runtime.graph import Graph, Inputs, require_shapes, unusable
from whodid.runtime.threads import in_batches

# What the encoder says of each word. An older network has only the first two or three.
MARKS = ("predicate", "verb", "happened", "auxiliary")
WORD_INPUTS = ("ids", "shapes", "edges", "classes")
WORD_OUTPUTS = ("vectors", "marks", "contexts")  # the last only where there are prototypes
PAIR_INPUTS = ("words", "predicates", *CandidateArrays._fields, "prototype_scores")
_PAIR_OUTPUTS = ("sense", "role", "link", "start", "end", "arc")
SUMS_IN_ORDER = "whodid.sums_in_order"  # a key in the metadata of a scorer's graph
_PREDICATES_A_CALL = 48  # bounds memory
_PREDICATES_TO_SHARE = 36  # windows join a call until it has this many
# Some processors round the last few values of a row in another way, unless they fill a register.
_READINGS_A_REGISTER = 4
_SURELY_AUXILIARY = 0.95


class Encoded(NamedTuple):
    words: Sequence[str]
    vectors: Floats  # [1, word, width]
    contexts: Floats | None  # [word, width], for the prototypes
    # Each word's probability of each of `MARKS`.
    predicate: Scores
    verb: Scores
    happened: Scores | None = None
    auxiliary: Scores | None = None  # of being an auxiliary verb that has no argument


class Scored(NamedTuple):
    """What the network makes of some predicates in one window."""

    readings: list[Readings]  # the possible ones of each predicate
    candidates: list[SenseCandidate]  # the best of those
    sense: Floats  # log probabilities, [predicate, reading]
    role: Scores  # marginals, [predicate, word, label]
    start: Floats  # as in `network.PairScores`
    end: Floats
    arc: Scores | None  # marginals, [1 + head, word], if there is a latent tree


Question = tuple[Encoded, Sequence[int]]  # a window, and the predicates to score in it


class _Asked(NamedTuple):
    """Questions about windows of one length, ready for the scorer."""

    questions: list[Question]
    indices: list[list[int]]  # the predicates that are scored in each window
    readings: list[list[Readings]]  # of each of those
    calls: list[Inputs]


@dataclass(frozen=True)
class ExportedNetwork:
    splitter: Splitter
    senses: SenseIndex
    encoder: Graph
    scorer: Graph
    weights: Weights | None = None
    blueprint: Stored | None = None  # in format 1, what training needs beside the graphs
    widths: Widths = field(default_factory=Widths)
    prototypes: Prototypes | None = None
    pieces_a_call: int = 512  # of the encoder; more would not fit in a processor's cache

    @classmethod
    def of(
        cls, splitter: Splitter, senses: SenseIndex, encoder: bytes, scorer: bytes, weights: Weights
    ) -> Self:
        first, second = map(Graph, (encoder, scorer), weights.for_graphs())
        return cls(splitter, senses, first, second, weights)

    @property
    def is_trainable(self) -> bool:
        return self.weights is not None or self.blueprint is not None

    def encode(self, windows: Sequence[Sequence[str]]) -> list[Encoded]:
        pieces, calls = list(map(self.splitter.pieces, windows)), []
        for size, members in _by_size([len(of_window.ids) for of_window in pieces]):
            most = max(self.pieces_a_call // size, 1) if self.weights else 1
            calls += [members[at : at + most] for at in range(0, len(members), most)]
        inputs = [self._word_inputs([(windows[k], pieces[k]) for k in call]) for call in calls]
        names = WORD_OUTPUTS if self.prototypes else WORD_OUTPUTS[:-1]
        encoded: dict[int, Encoded] = {}
        for call, outputs in zip(calls, self.encoder.run_each(inputs, names), strict=True):
            found = self._encoded([windows[k] for k in call], *outputs)
            encoded.update(zip(call, found, strict=True))
        return [encoded[k] for k in range(len(windows))]

    def _word_inputs(self, windows: list[tuple[Sequence[str], Pieces]]) -> Inputs:
        shape = len(windows), max(len(words) for words, _ in windows)
        edges, classes = np.zeros((*shape, 2), np.int64), np.zeros(shape, np.int64)
        for k, (words, pieces) in enumerate(windows):
            edges[k, : len(words)] = pieces.edges
            classes[k, : len(words)] = self.senses.word_classes(words)
        arrays = np.array([p.ids for _, p in windows]), np.array([p.shapes for _, p in windows])
        return dict(zip(WORD_INPUTS, (*arrays, edges, classes), strict=True))

    def _encoded(
        self, windows: list[Sequence[str]], vectors: Floats, marks: Floats, *contexts: Floats
    ) -> list[Encoded]:
        """Check the outputs of one call of the encoder, and share them out among its windows."""
        shape = len(windows), max(map(len, windows))
        if self.prototypes:
            require_shapes((contexts[0], (*shape, len(self.prototypes.centre))))
        if vectors.shape[:-1] != shape or marks.shape[:-1] != shape:
            raise unusable(f"its outputs have the shapes {vectors.shape} and {marks.shape}")
        if not (3 if self.weights else 2) <= marks.shape[-1] <= len(MARKS):
            raise unusable(f"it gives each word {marks.shape[-1]} marks")
        # A sigmoid that cannot overflow. The result is [window, mark, word].
        probabilities = (0.5 + 0.5 * np.tanh(marks / 2)).transpose(0, 2, 1)
        found = []
        for k, words in enumerate(windows):
            predicate, *others = probabilities[k, :, : len(words)]
            for index in self.senses.non_predicates(words):
                predicate[index] = 0
            of_words = vectors[k : k + 1, : len(words)], contexts[0][k] if contexts else None
            found.append(Encoded(words, *of_words, predicate, *others))
        return found

    def auxiliaries(self, encoded: Encoded, predicates: Sequence[int]) -> dict[int, SenseCandidate]:
        """Return the reading of each predicate that surely is an auxiliary without arguments.

        The scorer need not run for these, which are a sixth of all predicates in English.
        """
        if encoded.auxiliary is None:
            return {}
        sure = [index for index in predicates if encoded.auxiliary.item(index) > _SURELY_AUXILIARY]
        if not sure:
            return {}
        found = {}
        for index, readings in zip(sure, self.senses.each_of(encoded.words, sure), strict=True):
            # The frame files also list "have" under be.03, which the corpora never give it.
            possible = {
                reading.sense: reading
                for reading in readings
                if reading.sense in AUXILIARY_SENSES and reading.sense[:-3] == reading.lemma
            }
            if len(possible) == 1:  # the scorer must choose for "'s", which is "is" or "has"
                (found[index],) = possible.values()
        return found

    def score(self, questions: Sequence[Question]) -> list[Scored]:
        """Score the predicates that come with each window."""
        least = _PREDICATES_TO_SHARE if SUMS_IN_ORDER in self.scorer.metadata else 0
        groups = [
            group
            for _, members in _by_size([len(encoded.words) for encoded, _ in questions])
            for group in in_batches(members, lambda k: len(questions[k][1]), least)
        ]
        asked = [self._asked([questions[k] for k in group]) for group in groups]
        calls = [call for of_group in asked for call in of_group.calls]
        outputs = map(_checked, calls, self.scorer.run_each(calls, _PAIR_OUTPUTS))
        scored: dict[int, Scored] = {}
        for group, of_group in zip(groups, asked, strict=True):
            joined = _joined(list(islice(outputs, len(of_group.calls))))
            scored.update(zip(group, self._scored(of_group, joined), strict=True))
        return [scored[k] for k in range(len(questions))]

    def _asked(self, questions: list[Question]) -> _Asked:
        windows = [encoded for encoded, _ in questions]
        # The graph needs a predicate, even to score arcs alone.
        indices = [list(predicates) or [0] for _, predicates in questions]
        readings = list(map(self.senses.each_of, [window.words for window in windows], indices))
        places = [(k, index) for k, of_window in enumerate(indices) for index in of_window]
        calls = self._pair_inputs(windows, places, [*chain(*readings)])
        return _Asked(questions, indices, readings, calls)

    def _scored(self, asked: _Asked, outputs: list[Floats]) -> Iterator[Scored]:
        questions, indices, readings, _ = asked
        sense, role, link, start, end, arc = outputs
        roles, arcs = _marginals(role, link, arc, indices)
        first = 0
        for k, (window, predicates) in enumerate(questions):
            rows, most = slice(first, first + len(predicates)), max(map(len, readings[k]))
            possible, scores = readings[k][: len(predicates)], sense[rows, :most]
            best = map(partial(self._best, window), predicates, possible, scores.argmax(1).tolist())
            yield Scored(possible, list(best), scores, roles[rows], start[rows], end[rows], arcs[k])
            first += len(indices[k])

    def _best(self, window: Encoded, index: int, readings: Readings, best: int) -> SenseCandidate:
        # A network from before format 3 lacks the last mark, and chose its lemmas itself.
        if not self.senses.is_english or window.auxiliary is None:
            return readings[best]
        is_verb = window.verb.item(index) > 0.5
        return with_fitting_lemma(window.words[index], readings[best], readings, is_verb=is_verb)

    def _pair_inputs(
        self,
        windows: list[Encoded],
        places: list[tuple[int, int]],
        readings: list[Readings],
    ) -> list[Inputs]:
        """Return the inputs of one call or more. A predicate's place is its window and word."""
        step = _READINGS_A_REGISTER if SUMS_IN_ORDER in self.scorer.metadata else 1
        arrays = self.senses.arrays(readings, [index for _, index in places], step)
        likeness = np.zeros(arrays.anchors.shape, np.float32)
        if self.prototypes:
            for scores, (k, index), of_predicate in zip(likeness, places, readings, strict=True):
                contexts = windows[k].contexts
                if contexts is not None and windows[k].verb[index] > 0.5:
                    senses = [reading.sense for reading in of_predicate]
                    scores[: len(senses)] = self.prototypes.scores(contexts[index], senses)
        vectors = np.concatenate([window.vectors for window in windows])
        # Only an older graph takes the lengths.
        shared = {"words": vectors, "lengths": np.full(len(vectors), vectors.shape[1], np.int64)}
        by_predicate: list[Any] = [np.array(places, np.int64), *arrays, likeness]
        named = list(zip(PAIR_INPUTS[1:], by_predicate, strict=True))
        return [
            shared | {name: rows[at : at + _PREDICATES_A_CALL] for name, rows in named}
            for at in range(0, len(places), _PREDICATES_A_CALL)
        ]

    def store(self) -> Stored:
        return {
            "splitter": self.splitter.store(with_definition=not _tokenizer_of(self.weights)),
            "senses": self.senses.store(),
            "encoder": self.encoder.model,
            "scorer": self.scorer.model,
            "weights": self.weights and self.weights.store(),
            "blueprint": self.blueprint,
            "widths": self.widths._asdict(),
            "prototypes": self.prototypes and self.prototypes.store(),
        }

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        weights = Weights.restore(stored["weights"]) if stored.get("weights") else None
        splitter = Splitter.restore(stored["splitter"], _tokenizer_of(weights))
        senses, graphs = SenseIndex.restore(stored["senses"]), (stored["encoder"], stored["scorer"])
        widths = Widths.restore(stored.get("widths"))
        if weights:
            prototypes = Prototypes.restore(found) if (found := stored.get("prototypes")) else None
            network = cls.of(splitter, senses, *graphs, weights)
            return replace(network, widths=widths, prototypes=prototypes)
        encoder, scorer = (Graph(graph, {}) for graph in graphs)
        return cls(
            splitter, senses, encoder, scorer, blueprint=stored.get("blueprint"), widths=widths
        )


def _by_size(sizes: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Yield each size, with the places at which the list has it."""
    places: dict[int, list[int]] = {}
    for k, size in enumerate(sizes):
        places.setdefault(size, []).append(k)
    yield from places.items()


def _checked(inputs: Inputs, outputs: list[Floats]) -> list[Floats]:
    """Return the outputs of a call of the scorer, if their shapes fit its inputs."""
    (windows, length, _), (count, candidates) = inputs["words"].shape, inputs["anchors"].shape
    sense, role, link, start, end, arc = outputs
    labels = role.shape[-1] if role.ndim else 0
    require_shapes(
        (sense, (count, candidates)),
        (role, (count, length, labels)),
        (link, (count, length, labels if link.size else 0)),
        (start, (count, length, length)),
        (end, (count, length, length)),
        (arc, (windows, length + 1, length)),
    )
    return outputs


def _joined(calls: list[list[Floats]]) -> list[Floats]:
    """Join the outputs of calls that scored different predicates of the same windows."""
    if len(calls) == 1:
        return calls[0]
    *parts, arcs = zip(*calls, strict=True)
    return [*map(np.concatenate, parts), arcs[0]]


def _marginals(
    role: Floats, link: Floats, arc: Floats, predicates: Sequence[Sequence[int]]
) -> tuple[Scores, Sequence[Scores | None]]:
    """Turn a call's scores into the marginals of its roles and, with a tree, of each window's arcs.

    `predicates` lists those of each window.
    """
    (_, length, labels), windows = role.shape, len(predicates)
    flat, tree = role.reshape(-1, labels), None
    if link.shape[-1]:
        lengths, words = (
            np.full(windows, length, np.int64),
            np.array([*chain(*predicates)], np.int64),
        )
        window_of = np.repeat(np.arange(windows), list(map(len, predicates)))
        arc_of_pair = Layout(lengths, window_of, words).arc_of_pair
        tree = LatentTree(arc.ravel(), link.reshape(flat.shape), arc_of_pair, lengths)
    roles, tree = marginals(Potentials(flat, tree))[1]
    arcs = [None] * windows if tree is None else list(tree.arc.reshape(arc.shape))
    return roles.reshape(role.shape), arcs


def _tokenizer_of(weights: Weights | None) -> Path | None:
    return weights.base.tokenizer_on_disk() if weights and weights.base else None
