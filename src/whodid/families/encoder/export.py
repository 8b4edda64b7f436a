"""The trained network as two ONNX graphs, with the encoder's weights in int8."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from whodid.families.encoder.blueprint import blueprint, matrix_names
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.network import Network
from whodid.families.encoder.runtime import PAIR_INPUTS, WORD_INPUTS, ExportedNetwork, Graph

_SAMPLE = ("A", "sample", "of", "words", "to", "trace", "!")
# The axes that vary, by input. A window is never batched with another.
_FREE_AXES = {
    "ids": {1: "pieces"},
    "shapes": {1: "pieces"},
    "edges": {1: "length"},
    "classes": {1: "length"},
    "words": {1: "length"},
    "predicates": {0: "count"},
    "features": {0: "count", 1: "readings"},
    "anchors": {0: "count", 1: "readings"},
}


class _ArcsLast(nn.Module):
    """The pair scorer with its outputs in the order that the runtime takes them."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.pairs = network.pairs

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        sense, role, link, arc, start, end = self.pairs(*inputs)
        return sense, role, link, start, end, arc


class _SmallTable(nn.Module):
    """Embeddings in int8 with a scale for each row. The quantizer would use one for them all."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        scales = table.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
        self.values = nn.Buffer((table / scales).round_().to(torch.int8))
        self.scales = nn.Buffer(scales)

    def forward(self, ids: Tensor) -> Tensor:
        return self.values[ids].float() * self.scales[ids]


@torch.no_grad()
def export(network: Network, vocabulary: Vocabulary) -> ExportedNetwork:
    """This uses the network up: it cannot be trained afterwards."""
    splitter, senses, transformer = (
        vocabulary.splitter,
        vocabulary.senses,
        network.words.transformer,
    )
    transformer.set_attn_implementation("eager")  # exports as fewer operations
    table = _SmallTable(transformer.get_input_embeddings().weight)
    transformer.set_input_embeddings(table)
    table_name = next(name for name, module in network.words.named_modules() if module is table)
    arrays = *splitter.pieces(_SAMPLE), senses.word_classes(_SAMPLE)
    word_inputs = [torch.as_tensor(array[None]) for array in arrays]
    candidates = senses.arrays([senses.candidates(_SAMPLE, index) * 3 for index in (1, 5)], (1, 5))
    rest = np.array([len(_SAMPLE)]), np.array([(0, 1), (0, 5)]), *candidates
    pair_inputs = [network.words.eval()(*word_inputs)[0], *map(torch.as_tensor, rest)]
    encoder = _traced(network.words, WORD_INPUTS, word_inputs)
    plan = blueprint(network, matrix_names(network, encoder), table_name)
    return ExportedNetwork(
        splitter,
        senses,
        _quantized(encoder, "MatMul"),
        # Only tables here, so that a predicate's scores do not depend on the others in its call.
        _quantized(_traced(_ArcsLast(network), PAIR_INPUTS, pair_inputs), "Gather"),
        plan,
    )


def _traced(module: nn.Module, names: Sequence[str], inputs: Sequence[Tensor]) -> onnx.ModelProto:
    with TemporaryDirectory() as folder, _quiet():
        full = Path(folder, "float.onnx")
        torch.onnx.export(
            module.eval(),
            tuple(inputs),
            full,
            input_names=list(names),
            dynamic_axes={name: _FREE_AXES[name] for name in names if name in _FREE_AXES},
            opset_version=17,
            dynamo=False,  # tracing needs no further package
        )
        return onnx.load(full)


def _quantized(graph: onnx.ModelProto, operation: str) -> Graph:
    with TemporaryDirectory() as folder, _quiet():
        small = Path(folder, "int8.onnx")
        # Seven bits, because eight overflow on x86 processors without VNNI instructions.
        quantize_dynamic(
            graph,
            small,
            [operation],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
        return Graph(onnx.load(small).SerializeToString())


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter and the quantizer give advice that is not for whoever trains a model."""
    root, silent = logging.getLogger(), logging.NullHandler()
    level = root.level
    root.addHandler(silent)  # or the quantizer's first message would configure logging
    root.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        root.setLevel(level)
        root.removeHandler(silent)
