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
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from whodid.core.arrays import Floats, Scores
from whodid.core.stored import Stored
from whodid.families.encoder.lemmas import with_fitting_lemmas
from whodid.families.encoder.prototypes import Prototypes
from whodid.families.encoder.senses import CandidateArrays, SenseCandidate, SenseIndex
from whodid.families.encoder.weights import Weights
from whodid.families.encoder.widths import Widths
from whodid.inference.roles import LatentTree, Potentials, marginals
from whodid.learn.encoders.pieces import Pieces, Splitter
from whodid.roles.layout import Layout
from whodid.roles.rolesets import AUXILIARY_SENSES
from whodid.runtime.graph import Graph, require_shapes, unusable
from whodid.runtime.parallel import in_batches

# What the encoder says of each word. An older network has only the first two or three.
MARKS = ("predicate", "verb", "happened", "auxiliary")
WORD_INPUTS = ("ids", "shapes", "edges", "classes")
WORD_OUTPUTS = ("vectors", "marks", "contexts")  # the last only where there are prototypes
PAIR_INPUTS = ("words", "lengths", "predicates", *CandidateArrays._fields, "prototype_scores")
_PAIR_OUTPUTS = ("sense", "role", "link", "start", "end", "arc")
SUMS_IN_ORDER = "whodid.sums_in_order"  # a key in the metadata of a scorer's graph
_PREDICATES_A_CALL = 32  # bounds memory
_PREDICATES_TO_SHARE = 24  # windows join a call until it has this many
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

    readings: list[list[SenseCandidate]]  # the possible ones of each predicate
    sense: Floats  # log probabilities, [predicate, reading]
    role: Scores  # marginals, [predicate, word, label]
    start: Floats  # as in `network.PairScores`
    end: Floats
    arc: Scores | None  # marginals, [1 + head, word], if there is a latent tree

    @property
    def candidates(self) -> list[SenseCandidate]:
        """The best reading of each predicate."""
        return [self.readings[k][best] for k, best in enumerate(self.sense.argmax(1))]


Question = tuple[Encoded, Sequence[int]]  # a window, and the predicates to score in it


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
    pieces_a_call: int = 256  # of the encoder; more would not fit in a processor's cache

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
        pieces = list(map(self.splitter.pieces, windows))
        encoded: dict[int, Encoded] = {}
        for size, members in _by_size([len(of_window.ids) for of_window in pieces]):
            most = max(self.pieces_a_call // size, 1) if self.weights else 1
            for call in (members[at : at + most] for at in range(0, len(members), most)):
                found = self._encode_together([windows[k] for k in call], [pieces[k] for k in call])
                encoded.update(zip(call, found, strict=True))
        return [encoded[k] for k in range(len(windows))]

    def _encode_together(self, windows: list[Sequence[str]], pieces: list[Pieces]) -> list[Encoded]:
        shape = len(windows), max(map(len, windows))
        edges, classes = np.zeros((*shape, 2), np.int64), np.zeros(shape, np.int64)
        for k, (words, of_window) in enumerate(zip(windows, pieces, strict=True)):
            edges[k, : len(words)] = of_window.edges
            classes[k, : len(words)] = self.senses.word_classes(words)
        arrays = np.array([p.ids for p in pieces]), np.array([p.shapes for p in pieces])
        inputs = dict(zip(WORD_INPUTS, (*arrays, edges, classes), strict=True))
        outputs = WORD_OUTPUTS if self.prototypes else WORD_OUTPUTS[:-1]
        vectors, marks, *contexts = self.encoder.run(inputs, outputs)
        if self.prototypes:
            require_shapes((contexts[0], (*shape, len(self.prototypes.centre))))
        if vectors.shape[:-1] != shape or marks.shape[:-1] != shape:
            raise unusable(f"its outputs have the shapes {vectors.shape} and {marks.shape}")
        if not (3 if self.weights else 2) <= marks.shape[-1] <= len(MARKS):
            raise unusable(f"it gives each word {marks.shape[-1]} marks")
        probabilities = 0.5 + 0.5 * np.tanh(marks / 2)  # a sigmoid that cannot overflow
        found = []
        for k, words in enumerate(windows):
            predicate, *others = probabilities[k, : len(words)].T
            predicate *= [self.senses.can_be_predicate(word) for word in words]
            of_words = vectors[k : k + 1, : len(words)], contexts[0][k] if contexts else None
            found.append(Encoded(words, *of_words, predicate, *others))
        return found

    def auxiliaries(self, encoded: Encoded, predicates: Sequence[int]) -> dict[int, SenseCandidate]:
        """Return the reading of each predicate that surely is an auxiliary without arguments.

        The scorer need not run for these, which are a sixth of all predicates in English.
        """
        if encoded.auxiliary is None:
            return {}
        sure = [index for index in predicates if encoded.auxiliary[index] > _SURELY_AUXILIARY]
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
        scored: dict[int, Scored] = {}
        for _, members in _by_size([len(encoded.words) for encoded, _ in questions]):
            for call in in_batches(members, lambda k: len(questions[k][1]), least):
                found = self._score_together([questions[k] for k in call])
                scored.update(zip(call, found, strict=True))
        return [scored[k] for k in range(len(questions))]

    def _score_together(self, questions: list[Question]) -> Iterator[Scored]:
        windows = [encoded for encoded, _ in questions]
        # The graph needs a predicate, even to score arcs alone.
        indices = [list(predicates) or [0] for _, predicates in questions]
        readings = list(map(self.senses.each_of, [window.words for window in windows], indices))
        places = [(k, index) for k, of_window in enumerate(indices) for index in of_window]
        sense, role, link, start, end, arc = self._pair_scores(windows, places, [*chain(*readings)])
        first = 0
        for k, (_, predicates) in enumerate(questions):
            rows, most = slice(first, first + len(predicates)), max(map(len, readings[k]))
            roles, arcs = _marginals(role[rows], link[rows], arc[k : k + 1], predicates)
            of_predicates = readings[k][: len(predicates)]
            # A network from before format 3 lacks the last mark, and chose its lemmas itself.
            if self.senses.is_english and windows[k].auxiliary is not None:
                of_predicates = [
                    with_fitting_lemmas(
                        windows[k].words[index], of_word, is_verb=windows[k].verb[index] > 0.5
                    )
                    for of_word, index in zip(of_predicates, predicates, strict=True)
                ]
            yield Scored(of_predicates, sense[rows, :most], roles, start[rows], end[rows], arcs)
            first += len(indices[k])

    def _pair_scores(
        self,
        windows: list[Encoded],
        places: list[tuple[int, int]],
        readings: list[list[SenseCandidate]],
    ) -> list[Floats]:
        """Return `_PAIR_OUTPUTS`. Each predicate's place is its window and its word."""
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
        by_predicate = np.array(places, np.int64), *arrays, likeness
        calls = [
            self._run_scorer(vectors, [rows[at : at + _PREDICATES_A_CALL] for rows in by_predicate])
            for at in range(0, len(places), _PREDICATES_A_CALL)
        ]
        if len(calls) == 1:
            return calls[0]
        *parts, arcs = zip(*calls, strict=True)
        return [*map(np.concatenate, parts), arcs[0]]

    def _run_scorer(self, vectors: Floats, arrays: list[Any]) -> list[Floats]:
        (windows, length, _), (count, candidates) = vectors.shape, arrays[1].shape[:2]
        inputs: list[Any] = [vectors, np.array([length] * windows, np.int64), *arrays]
        outputs = self.scorer.run(dict(zip(PAIR_INPUTS, inputs, strict=True)), _PAIR_OUTPUTS)
        sense, role, link, start, end, arc = outputs
        labels = role.shape[-1] if role.ndim else 0
        require_shapes(
            (sense, (count, candidates)),
            (role, (count, length, labels)),
            (link, (count, length, labels if link.size else 0)),
            *((edge, (count, length, length)) for edge in (start, end)),
            (arc, (windows, length + 1, length)),
        )
        return outputs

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


def _marginals(
    role: Floats, link: Floats, arc: Floats, predicates: Sequence[int]
) -> tuple[Scores, Scores | None]:
    """Turn one window's scores into the marginals of its roles and, with a tree, of its arcs."""
    _, length, labels = role.shape
    flat, tree = role.reshape(-1, labels), None
    if link.shape[-1]:
        lengths, words = np.array([length], np.int64), np.array(predicates, np.int64)
        arc_of_pair = Layout(lengths, np.zeros_like(words), words).arc_of_pair
        tree = LatentTree(arc.ravel(), link.reshape(flat.shape), arc_of_pair, lengths)
    roles, tree = marginals(Potentials(flat, tree))[1]
    return roles.reshape(role.shape), None if tree is None else tree.arc.reshape(-1, length)


def _tokenizer_of(weights: Weights | None) -> Path | None:
    return weights.base.tokenizer_on_disk() if weights and weights.base else None
