"""The exported network, run by ONNX Runtime.

Windows with as many pieces share a call of the encoder, which needs no padding and so changes no
result. A graph of format 1 quantizes by the range of the whole call, so it gets them one by one.

A call streams megabytes of weights through the caches, and evicts all else. So many windows go
through each step before the next step begins.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from whodid.core.arrays import Floats, Scores
from whodid.core.stored import Stored
from whodid.families.encoder.prototypes import Prototypes
from whodid.families.encoder.senses import CandidateArrays, SenseCandidate, SenseIndex
from whodid.families.encoder.weights import Weights
from whodid.families.encoder.widths import Widths
from whodid.inference.roles import LatentTree, Potentials, marginals
from whodid.learn.encoders.pieces import Pieces, Splitter
from whodid.roles.layout import Layout
from whodid.roles.rolesets import AUXILIARY_SENSES
from whodid.runtime.graph import Graph, require_shapes, unusable

# What the encoder says of each word. An older network has only the first two or three.
MARKS = ("predicate", "verb", "happened", "auxiliary")
WORD_INPUTS = ("ids", "shapes", "edges", "classes")
WORD_OUTPUTS = ("vectors", "marks", "contexts")  # the last only where there are prototypes
PAIR_INPUTS = ("words", "lengths", "predicates", *CandidateArrays._fields, "prototype_scores")
_PAIR_OUTPUTS = ("sense", "role", "link", "start", "end", "arc")
_PREDICATES_A_CALL = 32  # bounds memory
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


class _Question(NamedTuple):
    encoded: Encoded
    predicates: int
    candidates: list[list[SenseCandidate]]
    arrays: tuple[Any, ...]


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
        alike: dict[int, list[int]] = {}
        for k, own in enumerate(pieces):
            alike.setdefault(len(own.ids), []).append(k)
        encoded: dict[int, Encoded] = {}
        for size, members in alike.items():
            most = max(self.pieces_a_call // size, 1) if self.weights else 1
            for call in (members[at : at + most] for at in range(0, len(members), most)):
                found = self._encode_together([windows[k] for k in call], [pieces[k] for k in call])
                encoded.update(zip(call, found, strict=True))
        return [encoded[k] for k in range(len(windows))]

    def _encode_together(self, windows: list[Sequence[str]], pieces: list[Pieces]) -> list[Encoded]:
        shape = len(windows), max(map(len, windows))
        edges, classes = np.zeros((*shape, 2), np.int64), np.zeros(shape, np.int64)
        for k, (words, own) in enumerate(zip(windows, pieces, strict=True)):
            edges[k, : len(words)] = own.edges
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
            of_window = vectors[k : k + 1, : len(words)], contexts[0][k] if contexts else None
            found.append(Encoded(words, *of_window, predicate, *others))
        return found

    def auxiliaries(self, encoded: Encoded, predicates: Sequence[int]) -> dict[int, SenseCandidate]:
        """Return the reading of each predicate that surely is an auxiliary without arguments.

        The scorer need not run for these, which are a sixth of all predicates in English.
        """
        if encoded.auxiliary is None:
            return {}
        sure = [index for index in predicates if encoded.auxiliary[index] > _SURELY_AUXILIARY]
        return {
            index: reading
            for index, readings in zip(sure, self.senses.each_of(encoded.words, sure), strict=True)
            for reading in readings
            if reading.sense in AUXILIARY_SENSES
        }

    def score(self, windows: Sequence[tuple[Encoded, Sequence[int]]]) -> list[Scored]:
        """Each window comes with the predicates to score in it."""
        questions = [self._question(*window) for window in windows]
        answers = [
            [
                self._pair_scores(encoded, [a[at : at + _PREDICATES_A_CALL] for a in arrays])
                for at in range(0, len(candidates), _PREDICATES_A_CALL)
            ]
            for encoded, _, candidates, arrays in questions
        ]
        return list(map(self._scored, questions, answers))

    def _question(self, encoded: Encoded, predicates: Sequence[int]) -> _Question:
        rows = list(predicates) or [0]  # the graph needs a row, even to score arcs alone
        candidates = self.senses.each_of(encoded.words, rows)
        places = np.array([(0, index) for index in rows], np.int64)
        arrays = self.senses.arrays(candidates, rows)
        likeness = np.zeros(arrays.anchors.shape, np.float32)
        if self.prototypes and encoded.contexts is not None:
            for scores, index, readings in zip(likeness, rows, candidates, strict=True):
                if encoded.verb[index] > 0.5:
                    senses = [reading.sense for reading in readings]
                    scores[: len(senses)] = self.prototypes.scores(encoded.contexts[index], senses)
        return _Question(encoded, len(predicates), candidates, (places, *arrays, likeness))

    def _scored(self, question: _Question, calls: list[list[Floats]]) -> Scored:
        encoded, count, candidates, (places, *_) = question
        lengths = np.array([len(encoded.words)], np.int64)
        *by_predicate, arcs = zip(*calls, strict=True)
        sense, role, link, start, end = (np.concatenate(parts)[:count] for parts in by_predicate)

        flat, tree = role.reshape(-1, role.shape[-1]), None
        if link.shape[-1]:
            arc_of_pair = Layout(lengths, *places[:count].T).arc_of_pair
            tree = LatentTree(arcs[0].ravel(), link.reshape(flat.shape), arc_of_pair, lengths)
        probabilities = marginals(Potentials(flat, tree))[1]
        return Scored(
            candidates[:count],
            sense,
            probabilities.role.reshape(role.shape),
            start,
            end,
            None
            if probabilities.tree is None
            else probabilities.tree.arc.reshape(-1, len(encoded.words)),
        )

    def _pair_scores(self, encoded: Encoded, arrays: list[Any]) -> list[Floats]:
        length, (count, candidates) = len(encoded.words), arrays[1].shape[:2]
        inputs: list[Any] = [encoded.vectors, np.array([length], np.int64), *arrays]
        outputs = self.scorer.run(dict(zip(PAIR_INPUTS, inputs, strict=True)), _PAIR_OUTPUTS)
        sense, role, link, start, end, arc = outputs
        labels = role.shape[-1] if role.ndim else 0
        require_shapes(
            (sense, (count, candidates)),
            (role, (count, length, labels)),
            (link, (count, length, labels if link.size else 0)),
            *((edge, (count, length, length)) for edge in (start, end)),
            *([(arc, (1, length + 1, length))] if link.size else []),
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


def _tokenizer_of(weights: Weights | None) -> Path | None:
    return weights.base.tokenizer_on_disk() if weights and weights.base else None
