"""The exported network, run by ONNX Runtime.

Each call holds one window of one sentence. Dynamic int8 scales activations by their range over the
whole call, so in a batch a sentence's labels would depend on its neighbours.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import onnxruntime

from whodid.core.annotator import Stored
from whodid.core.arrays import Floats, Scores
from whodid.core.errors import WhodidError
from whodid.inference.roles import LatentTree, Potentials, marginals
from whodid.neural.pieces import Splitter
from whodid.neural.senses import Reading, SenseIndex
from whodid.roles.layout import Layout

WORD_INPUTS = ("ids", "shapes", "edges", "classes")
PAIR_INPUTS = ("words", "lengths", "predicates", "features", "anchors")
_EXTERNAL_FOLDER = "session.model_external_initializers_file_folder_path"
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

    def run(self, names: Sequence[str], inputs: Sequence[Any]) -> list[Floats]:
        try:
            outputs: list[Floats] = self._session.run(None, dict(zip(names, inputs, strict=True)))
        except Exception as error:
            cause = f"the model's network cannot run ({error})"
            raise WhodidError(cause, "Free some memory, or copy the model again") from None
        return outputs


class Encoded(NamedTuple):
    words: Sequence[str]
    vectors: Floats  # [1, word, width]
    predicate: Scores  # each word's probability of being one
    verb: Scores


class Scored(NamedTuple):
    """What the network makes of some predicates in one window."""

    readings: list[Reading]
    role: Scores  # marginals, [predicate, word, label]
    start: Floats  # as in `network.PairScores`
    end: Floats
    arc: Scores | None  # marginals, [1 + head, word], if there is a latent tree


@dataclass(frozen=True)
class ExportedNetwork:
    splitter: Splitter
    senses: SenseIndex
    encoder: Graph
    scorer: Graph
    blueprint: Stored | None = None  # what training needs in order to go on from it

    def encode(self, words: Sequence[str]) -> Encoded:
        inputs = *self.splitter.pieces(words), self.senses.word_classes(words)
        vectors, marks = self.encoder.run(WORD_INPUTS, [array[None] for array in inputs])
        predicate, verb = 0.5 + 0.5 * np.tanh(marks[0].T / 2)  # a sigmoid that cannot overflow
        predicate *= [self.senses.can_be_predicate(word) for word in words]
        return Encoded(words, vectors, predicate, verb)

    def score(self, encoded: Encoded, predicates: Sequence[int]) -> Scored:
        lengths, count = np.array([len(encoded.words)], np.int64), len(predicates)
        rows = list(predicates) or [0]  # the graph needs a row, even to score arcs alone
        readings = [self.senses.readings(encoded.words, index) for index in rows]
        places = np.array([(0, index) for index in rows], np.int64)
        arrays = places, *self.senses.arrays(readings, rows)
        calls = [
            self.scorer.run(
                PAIR_INPUTS,
                [encoded.vectors, lengths, *(a[at : at + _PREDICATES_A_CALL] for a in arrays)],
            )
            for at in range(0, len(rows), _PREDICATES_A_CALL)
        ]
        *by_predicate, arcs = zip(*calls, strict=True)
        sense, role, link, start, end = (np.concatenate(parts)[:count] for parts in by_predicate)

        flat, tree = role.reshape(-1, role.shape[-1]), None
        if link.shape[-1]:
            arc_of_pair = Layout(lengths, *places[:count].T).arc_of_pair
            tree = LatentTree(arcs[0].ravel(), link.reshape(flat.shape), arc_of_pair, lengths)
        chances = marginals(Potentials(flat, tree))[1]
        return Scored(
            [readings[k][best] for k, best in enumerate(sense.argmax(1))],
            chances.role.reshape(role.shape),
            start,
            end,
            None if chances.tree is None else chances.tree.arc.reshape(-1, len(encoded.words)),
        )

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
