"""Rewriting a traced graph to take its weights from outside, the encoder's large ones in int8.

Each piece's activations are quantized by their own range, and the products are exact. So a
sentence's result is the same whatever shares its call.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from whodid.families.encoder.weights import MATRIX_LEVELS, TABLE_LEVELS, Wanted

_CONSTANTS: dict[str, Any] = {
    "int8.one": np.float32(1),
    "int8.zero": np.uint8(128),
    "int8.step": np.float32(1 / 127),
    "int8.tiny": np.float32(1e-12),
    "int8.flat": np.array([-1]),
}
_RUNTIME_DOMAIN = "com.microsoft"


def with_outside_weights(
    model: ModelProto, shapes: Mapping[str, Sequence[int]], is_large: Callable[[str], bool]
) -> tuple[bytes, Wanted]:
    """`model` has its weights, whose `shapes` these are, among its inputs.

    Where `shapes` has `NAME.balance`, the inputs of the matrix NAME are first divided by that.
    """
    graph = model.graph
    large = set(filter(is_large, shapes))
    transposed = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in large
    }
    nodes: list[NodeProto] = []
    wanted: dict[tuple[str, int], None] = {}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in transposed:
            wanted[name := transposed[node.input[1]], MATRIX_LEVELS] = None
            rows = node.input[0]
            if f"{name}.balance" in shapes:
                inputs, rows = [rows, f"{name}.balance"], f"{rows}.balanced"
                nodes.append(helper.make_node("Div", inputs, [rows]))
            nodes += _product(rows, name, node.output[0])
        elif node.op_type == "Gather" and node.input[0] in large:
            wanted[node.input[0], TABLE_LEVELS] = None
            nodes += _rows(node.input[0], node.input[1], node.output[0])
        else:
            nodes.append(node)
    nodes = _needed(nodes, {output.name for output in graph.output})
    used = {name for node in nodes for name in node.input}
    wanted |= {(name, 0): None for name in shapes if name in used}
    given = [value for value in graph.input if value.name not in shapes]
    initializers = [
        *(numpy_helper.from_array(value, k) for k, value in _CONSTANTS.items() if k in used),
        *(own for name, levels in wanted for own in _placeholders(name, shapes[name], levels)),
    ]
    rewritten = helper.make_model(
        helper.make_graph(nodes, graph.name, given, graph.output, initializers),
        ir_version=model.ir_version,
        opset_imports=[*model.opset_import, helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
    )
    return rewritten.SerializeToString(), list(wanted)


def _product(rows: str, weight: str, output: str) -> list[NodeProto]:
    """What depends on `rows` alone is named after it, so that several products share it."""
    node, scale, matrix = helper.make_node, f"{rows}.scale", f"{weight}.columns"
    factors = [f"{rows}.int8", matrix, "int8.one", f"{matrix}.scales", "int8.zero"]
    return [
        node("Abs", [rows], [f"{rows}.abs"]),
        node("ReduceMax", [f"{rows}.abs"], [f"{rows}.max"], axes=[-1]),
        node("Mul", [f"{rows}.max", "int8.step"], [f"{rows}.step"]),
        node("Add", [f"{rows}.step", "int8.tiny"], [scale]),
        node("Div", [rows, scale], [f"{rows}.steps"]),
        node("QuantizeLinear", [f"{rows}.steps", "int8.one", "int8.zero"], [f"{rows}.int8"]),
        node("Transpose", [f"{weight}.values"], [matrix]),
        node("Reshape", [f"{weight}.scales", "int8.flat"], [f"{matrix}.scales"]),
        node("MatMulIntegerToFloat", factors, [f"{output}.steps"], domain=_RUNTIME_DOMAIN),
        node("Mul", [f"{output}.steps", scale], [output]),
    ]


def _rows(table: str, indices: str, output: str) -> list[NodeProto]:
    node = helper.make_node
    return [
        node("Gather", [f"{table}.values", indices], [f"{output}.values"]),
        node("Gather", [f"{table}.scales", indices], [f"{output}.scales"]),
        node("Cast", [f"{output}.values"], [f"{output}.floats"], to=TensorProto.FLOAT),
        node("Mul", [f"{output}.floats", f"{output}.scales"], [output]),
    ]


def _needed(nodes: Sequence[NodeProto], outputs: set[str]) -> list[NodeProto]:
    """Those that the outputs depend on, each once."""
    kept = []
    for node in reversed({tuple(node.output): node for node in nodes}.values()):
        if not outputs.isdisjoint(node.output):
            outputs.update(node.input)
            kept.append(node)
    return kept[::-1]


def _placeholders(name: str, shape: Sequence[int], levels: int) -> Iterator[TensorProto]:
    parts = {name: (TensorProto.FLOAT, shape)}
    if levels:
        parts = {
            f"{name}.values": (TensorProto.INT8, shape),
            f"{name}.scales": (TensorProto.FLOAT, (shape[0], 1)),
        }
    for key, (kind, dims) in parts.items():
        tensor = TensorProto(name=key, data_type=kind, dims=dims, data_location="EXTERNAL")
        tensor.external_data.add(key="location", value="weights")
        yield tensor
