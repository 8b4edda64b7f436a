"""The trained network as two ONNX graphs, and one set of weights for both."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO

import numpy as np
import onnx
import torch
from safetensors import safe_open
from safetensors.numpy import save
from torch import Tensor, nn

from whodid.families.encoder.blueprint import shape_of
from whodid.families.encoder.examples import Example, Vocabulary
from whodid.families.encoder.exporting.activations import Activations
from whodid.families.encoder.exporting.attention import fuse_attention
from whodid.families.encoder.exporting.int8 import with_outside_weights
from whodid.families.encoder.exporting.sums import with_sums_in_order
from whodid.families.encoder.low_rank import without_deltas
from whodid.families.encoder.network import Network, PairScorer, PairScores, WordEncoder
from whodid.families.encoder.prototypes import Prototypes
from whodid.families.encoder.runtime import PAIR_INPUTS, WORD_INPUTS, WORD_OUTPUTS, ExportedNetwork
from whodid.families.encoder.senses import SenseIndex
from whodid.families.encoder.weights import TABLE_LEVELS, Arrays, Wanted, Weights, quantized
from whodid.learn.encoders.hub import Base
from whodid.learn.encoders.pieces import Splitter

_TRACED_OPSET = 20  # the latest that tracing gives; the next three only allow more data types
_SAMPLE = ("A", "sample", "of", "words", "to", "trace", "!")
_ENCODER = "words.transformer."
# The axes that vary, by input.
_FREE_AXES = {
    "ids": {0: "windows", 1: "pieces"},
    "shapes": {0: "windows", 1: "pieces"},
    "edges": {0: "windows", 1: "length"},
    "classes": {0: "windows", 1: "length"},
    "words": {0: "windows", 1: "length"},
    "predicates": {0: "count"},
    **{name: {0: "count", 1: "readings"} for name in PAIR_INPUTS[2:]},
}


class _Half(nn.Module):
    """One half of a network, whose weights keep their names in the whole."""

    def __init__(self, network: Network, name: str) -> None:
        super().__init__()
        self.add_module(name, network.get_submodule(name))

    def forward(self, first: Tensor, *others: Tensor) -> tuple[Tensor, ...]:
        (half,) = self.children()
        if isinstance(half, PairScorer):
            return tuple(half(first, None, *others))  # Without padding, it needs no lengths.
        return tuple(half(first, *others))


@torch.no_grad()
def export(
    network: Network,
    vocabulary: Vocabulary,
    base: Base | None = None,
    examples: Sequence[Example] = (),
    prototypes: Prototypes | None = None,
) -> ExportedNetwork:
    """With a `base`, only the delta is kept. The network cannot be trained afterwards.

    `examples` show the ranges of the activations.
    """
    splitter, senses = vocabulary.splitter, vocabulary.senses
    transformer = network.float().eval().words.transformer
    network.words.context_layers = prototypes.layers if prototypes else None
    seen = Activations.of(network, examples, _ENCODER)
    fuse_attention(transformer)
    factors = without_deltas(network, merge=base is None)
    (encoder, of_encoder), (scorer, of_scorer) = graphs_of(network, splitter, senses, seen)

    state = network.state_dict()
    state = {name: state[name] for name, _ in (*of_encoder, *of_scorer) if name in state}
    base_names = _names_in(base, state, transformer.base_model_prefix) if base else {}
    if (
        base is not None
        and not {f"{name.rpartition('.')[0]}.weight" for name in factors} <= base_names.keys()
    ):
        raise ValueError("the encoder's file does not name its matrices as its network does")
    levels = {name: most for name, most in (*of_encoder, *of_scorer) if most}
    levels |= dict.fromkeys(factors, TABLE_LEVELS)
    own = {name: w for name, w in (state | factors).items() if name not in base_names}
    config = json.dumps(shape_of(transformer.config.to_dict()), sort_keys=True)
    weights = Weights(
        _packed(own, levels, seen.balances), config, of_encoder, of_scorer, base, base_names
    )
    exported = ExportedNetwork.of(splitter, senses, encoder, scorer, weights)
    return replace(exported, widths=network.pairs.widths, prototypes=prototypes)


def graphs_of(
    network: Network, splitter: Splitter, senses: SenseIndex, seen: Activations
) -> list[tuple[bytes, Wanted]]:
    """Return the graphs of the encoder and of the scorer, each with the weights that it takes."""
    arrays = *splitter.pieces(_SAMPLE), senses.word_classes(_SAMPLE)
    word_inputs = [torch.as_tensor(np.stack([array, array])) for array in arrays]
    word_inputs[0].zero_()  # the only row that every small table has
    candidates = senses.arrays([senses.candidates(_SAMPLE, index) * 3 for index in (1, 5)], (1, 5))
    rest = np.array([(0, 1), (1, 5)]), *candidates, np.zeros(candidates.anchors.shape, np.float32)
    encoded = network.words(*word_inputs)
    pair_inputs = [encoded[0], *map(torch.as_tensor, rest)]
    words, pairs = _Half(network, "words"), _Half(network, "pairs")
    encoder = _traced(words, WORD_INPUTS, WORD_OUTPUTS[: len(encoded)], word_inputs)
    scorer = with_sums_in_order(_traced(pairs, PAIR_INPUTS, PairScores._fields, pair_inputs))
    return [_with_int8(encoder, words, seen), _with_int8(scorer, pairs, seen)]


@contextmanager
def _with_small_table(half: _Half) -> Iterator[None]:
    """Tracing copies every weight, and the table of pieces can take most of a gigabyte."""
    encoders = (own.transformer for own in half.children() if isinstance(own, WordEncoder))
    tables = {
        own.get_input_embeddings(): own.get_input_embeddings().weight.data for own in encoders
    }
    for table, whole in tables.items():
        table.weight.data = whole[: (table.padding_idx or 0) + 1]
    yield
    for table, whole in tables.items():
        table.weight.data = whole


def _traced(
    half: _Half, names: Sequence[str], outputs: Sequence[str], inputs: Sequence[Tensor]
) -> onnx.ModelProto:
    file = BytesIO()
    # The warnings are advice that is not for whoever trains a model.
    with warnings.catch_warnings(action="ignore"), _with_small_table(half):
        torch.onnx.export(
            half.eval(),
            tuple(inputs),
            file,  # type: ignore[arg-type]
            input_names=list(names),
            output_names=list(outputs),
            dynamic_axes={name: _FREE_AXES[name] for name in names if name in _FREE_AXES},
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,  # ONNX Runtime does it, and so weights keep their names
            opset_version=_TRACED_OPSET,
            dynamo=False,  # tracing needs no further package
        )
    graph = onnx.load_from_string(file.getvalue())
    for output in graph.graph.output:
        output.type.tensor_type.ClearField("shape")  # it is the sample's
    return graph


def _with_int8(graph: onnx.ModelProto, half: _Half, seen: Activations) -> tuple[bytes, Wanted]:
    shapes = {name: weight.shape for name, weight in (half.state_dict() | seen.balances).items()}
    large = {k for k, shape in shapes.items() if k.startswith(_ENCODER) and len(shape) == 2}
    return with_outside_weights(graph, shapes, large, seen.ranges)


def _names_in(base: Base, state: Mapping[str, Tensor], prefix: str) -> dict[str, str]:
    """A checkpoint with a head keeps its encoder under a prefix."""
    with safe_open(base.on_disk(), "np") as file:
        held = {_ENCODER + key.removeprefix(f"{prefix}."): key for key in file.keys()}  # noqa: SIM118
    return {name: held[name] for name in state if name in held}


def _packed(weights: Mapping[str, Tensor], levels: Mapping[str, int], balances: Arrays) -> bytes:
    arrays = dict(balances)
    for name, weight in weights.items():
        values = weight.detach().numpy()
        small = quantized(name, values, levels[name], balances) if name in levels else None
        arrays |= small or {name: values.astype(np.float16)}
    return save(arrays)
