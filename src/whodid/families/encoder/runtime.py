"""The exported network, run by ONNX Runtime.

Windows with as many pieces share a call of the encoder, which needs no padding and so changes no
result. A graph of format 1 quantizes by the range of the whole call, so it gets them one by one.

A call streams megabytes of weights through the caches, and evicts all else. So many windows go
through each step before the next step begins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from whodid.core.arrays import Floats, Ints, Scores
from whodid.core.stored import Stored
from whodid.families.encoder.graph import Graph, require_shapes, unusable
from whodid.families.encoder.senses import CandidateArrays, SenseCandidate, SenseIndex
from whodid.families.encoder.weights import Weights
from whodid.inference.roles import LatentTree, Potentials, marginals
from whodid.learn.encoders.pieces import Pieces, Splitter
from whodid.roles.layout import Layout

WORD_INPUTS, WORD_OUTPUTS = ("ids", "shapes", "edges", "classes"), ("vectors", "marks")
PAIR_INPUTS = ("words", "lengths", "predicates", *CandidateArrays._fields)
_PAIR_OUTPUTS = ("sense", "role", "link", "start", "end", "arc")
_PIECES_A_CALL = 256
_PREDICATES_A_CALL = 32  # bounds memory


class Encoded(NamedTuple):
    words: Sequence[str]
    vectors: Floats  # [1, word, width]
    predicate: Scores  # each word's probability of being one
    verb: Scores
    happened: Scores | None


class Scored(NamedTuple):
    """What the network makes of some predicates in one window."""

    candidates: list[SenseCandidate]
    role: Scores  # marginals, [predicate, word, label]
    start: Floats  # as in `network.PairScores`
    end: Floats
    arc: Scores | None  # marginals, [1 + head, word], if there is a latent tree


class _Question(NamedTuple):
    encoded: Encoded
    predicates: int
    candidates: list[list[SenseCandidate]]
    arrays: tuple[Ints, ...]


@dataclass(frozen=True)
class ExportedNetwork:
    splitter: Splitter
    senses: SenseIndex
    encoder: Graph
    scorer: Graph
    weights: Weights | None = None
    blueprint: Stored | None = None  # in format 1, what training needs beside the graphs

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
            most = max(_PIECES_A_CALL // size, 1) if self.weights else 1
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
        vectors, marks = self.encoder.run(inputs, WORD_OUTPUTS)
        require_shapes((marks, (*shape, 3 if self.weights else 2)))
        if vectors.shape[:-1] != shape:
            raise unusable(f"its vectors have the shape {vectors.shape}")
        found = []
        for k, words in enumerate(windows):
            odds = marks[k, : len(words)].T
            predicate, verb, *happened = 0.5 + 0.5 * np.tanh(odds / 2)  # a sigmoid that is safe
            predicate *= [self.senses.can_be_predicate(word) for word in words]
            own_vectors = vectors[k : k + 1, : len(words)]
            found.append(Encoded(words, own_vectors, predicate, verb, next(iter(happened), None)))
        return found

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
        arrays = places, *self.senses.arrays(candidates, rows)
        return _Question(encoded, len(predicates), candidates, arrays)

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
            [candidates[k][best] for k, best in enumerate(sense.argmax(1))],
            probabilities.role.reshape(role.shape),
            start,
            end,
            None
            if probabilities.tree is None
            else probabilities.tree.arc.reshape(-1, len(encoded.words)),
        )

    def _pair_scores(self, encoded: Encoded, arrays: list[Ints]) -> list[Floats]:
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
        }

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        weights = Weights.restore(stored["weights"]) if stored.get("weights") else None
        splitter = Splitter.restore(stored["splitter"], _tokenizer_of(weights))
        senses, graphs = SenseIndex.restore(stored["senses"]), (stored["encoder"], stored["scorer"])
        if weights:
            return cls.of(splitter, senses, *graphs, weights)
        encoder, scorer = (Graph(graph, {}) for graph in graphs)
        return cls(splitter, senses, encoder, scorer, blueprint=stored.get("blueprint"))


def _tokenizer_of(weights: Weights | None) -> Path | None:
    return weights.base.tokenizer_on_disk() if weights and weights.base else None
