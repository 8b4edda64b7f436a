"""The exported network, run by ONNX Runtime.

Each call holds one window of one sentence. Dynamic int8 scales activations by their range over the
whole call, so in a batch a sentence's labels would depend on its neighbours.

A call streams megabytes of weights through the caches, and evicts all else. So several windows go
through each step before the next step begins.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import onnxruntime

from whodid.core.arrays import Floats, Ints, Scores
from whodid.core.errors import WhodidError
from whodid.core.stored import Stored
from whodid.families.encoder.senses import SenseCandidate, SenseIndex
from whodid.inference.roles import LatentTree, Potentials, marginals
from whodid.learn.encoders.pieces import Splitter
from whodid.roles.layout import Layout

onnxruntime.disable_telemetry_events()  # for those builds for Windows that ignore the environment

WORD_INPUTS = ("ids", "shapes", "edges", "classes")
PAIR_INPUTS = ("words", "lengths", "predicates", "features", "anchors")
_EXTERNAL_FOLDER = "session.model_external_initializers_file_folder_path"
_LARGEST_SCORE = 1e9
_PREDICATES_A_CALL = 32  # bounds memory; the pair scorer is not quantized by range, so splits alike


class Graph:
    """An ONNX model that runs on the calling thread alone."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan is kept for each shape, and shapes vary
        options.log_severity_level = 4  # failures are raised, and need not be printed too
        # A graph may name files to take its weights from. Below this path there can be none.
        options.add_session_config_entry(_EXTERNAL_FOLDER, os.devnull)
        options.add_session_config_entry("session.load_model_format", "ONNX")
        try:
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors have no common class of their own
            raise ValueError(f"ONNX Runtime cannot load the network: {error}") from None

    def run(self, names: Sequence[str], inputs: Sequence[Any], count: int) -> list[Floats]:
        try:
            outputs: list[Floats] = self._session.run(None, dict(zip(names, inputs, strict=True)))
        except Exception as error:
            raise unusable(str(error)) from None
        # Kernels index by these without checks, and a graph may come from anyone.
        if len(outputs) != count or not all(map(_is_finite, outputs)):
            raise unusable("its outputs are not finite scores")
        return outputs


def _is_finite(output: object) -> bool:
    if not isinstance(output, np.ndarray) or output.dtype != np.float32:
        return False
    return bool(np.vdot(output, output) < _LARGEST_SCORE**2)


def _require_shapes(*pairs: tuple[Floats, tuple[int, ...]]) -> None:
    for output, shape in pairs:
        if output.shape != shape:
            raise unusable(f"an output has the shape {output.shape}, not {shape}")


def unusable(detail: str) -> WhodidError:
    return WhodidError(f"the model's network fails ({detail})", "Copy or train the model again")


class Encoded(NamedTuple):
    words: Sequence[str]
    vectors: Floats  # [1, word, width]
    predicate: Scores  # each word's probability of being one
    verb: Scores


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
    blueprint: Stored | None = None  # what training needs in order to go on from it

    def encode(self, windows: Sequence[Sequence[str]]) -> list[Encoded]:
        inputs = [(*self.splitter.pieces(w), self.senses.word_classes(w)) for w in windows]
        outputs = [self.encoder.run(WORD_INPUTS, [a[None] for a in own], 2) for own in inputs]
        return [self._encoded(words, *own) for words, own in zip(windows, outputs, strict=True)]

    def _encoded(self, words: Sequence[str], vectors: Floats, marks: Floats) -> Encoded:
        _require_shapes((marks, (1, len(words), 2)))
        predicate, verb = 0.5 + 0.5 * np.tanh(marks[0].T / 2)  # a sigmoid that cannot overflow
        predicate *= [self.senses.can_be_predicate(word) for word in words]
        return Encoded(words, vectors, predicate, verb)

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
        candidates = [self.senses.candidates(encoded.words, index) for index in rows]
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
        length, (count, candidates) = len(encoded.words), arrays[-1].shape
        outputs = self.scorer.run(
            PAIR_INPUTS, [encoded.vectors, np.array([length], np.int64), *arrays], 6
        )
        sense, role, link, start, end, arc = outputs
        labels = role.shape[-1] if role.ndim else 0
        _require_shapes(
            (sense, (count, candidates)),
            (role, (count, length, labels)),
            (link, (count, length, labels if link.size else 0)),
            *((edge, (count, length, length)) for edge in (start, end)),
            *([(arc, (1, length + 1, length))] if link.size else []),
        )
        return outputs

    def store(self) -> Stored:
        return {
            "splitter": self.splitter.store(),
            "senses": self.senses.store(),
            "encoder": self.encoder.model,
            "scorer": self.scorer.model,
            "blueprint": self.blueprint,
        }

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        return cls(
            Splitter.restore(stored["splitter"]),
            SenseIndex.restore(stored["senses"]),
            Graph(stored["encoder"]),
            Graph(stored["scorer"]),
            stored.get("blueprint"),
        )
