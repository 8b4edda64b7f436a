"""Rewriting a traced graph to take its weights from outside, the encoder's large ones in int8.

Activations are quantized by a range that is fixed at export, or else by each piece's own, and the
products are exact. So a sentence's result is the same whatever shares its call.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper
from onnx.numpy_helper import from_array

from whodid.families.encoder.weights import MATRIX_LEVELS, TABLE_LEVELS, Wanted

_CONSTANTS: dict[str, Any] = {
    "int8.one": np.float32(1),
    "int8.zero": np.uint8(128),
    "int8.step": np.float32(1 / 127),
    "int8.tiny": np.float32(1e-12),
    "int8.last": np.array([-1]),
    "int8.flat": np.array([-1]),
}
_OPSET = 23  # the first with Attention
_RUNTIME_DOMAIN = "com.microsoft"


def with_outside_weights(
    model: ModelProto,
    shapes: Mapping[str, Sequence[int]],
    large: Set[str],
    ranges: Mapping[str, tuple[float, float]],
) -> tuple[bytes, Wanted]:
    """`model` has its weights, whose `shapes` these are, among its inputs.

    Where `shapes` has `NAME.balance`, the inputs of the matrix NAME are first divided by that.
    `ranges` holds the least and greatest inputs of the matrices whose range is fixed.
    """
    graph = model.graph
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
                inputs, rows = [rows, f"{rows}.factors"], f"{rows}.balanced"
                nodes.append(helper.make_node("Reciprocal", [f"{name}.balance"], inputs[1:]))
                nodes.append(helper.make_node("Mul", inputs, [rows]))
            nodes += _product(rows, name, node.output[0], ranges.get(name))
        elif node.op_type == "Gather" and node.input[0] in large:
            nodes += _rows(node.input[0], node.input[1], node.output[0])
        elif node.op_type == "Attention":
            node.domain = ""
            nodes.append(node)
        elif nodes and _adds_bias(node, nodes[-1], shapes):
            nodes[-1].input.extend(["", node.input[0]])
            nodes[-1].output[0] = node.output[0]
        else:
            nodes.append(node)
    nodes = needed(nodes, {output.name for output in graph.output})
    used = {name for node in nodes for name in node.input}
    tables = {node.input[0] for node in nodes if node.op_type == "Gather"}
    wanted |= {(name, TABLE_LEVELS): None for name in shapes if f"{name}.values" in tables}
    wanted |= {(name, 0): None for name in shapes if name in used}
    given = [value for value in graph.input if value.name not in shapes]
    initializers = [
        *(from_array(value, k) for k, value in _CONSTANTS.items() if k in used),
        *(part for name, levels in wanted for part in _placeholders(name, shapes[name], levels)),
    ]
    rewritten = helper.make_model(
        helper.make_graph(nodes, graph.name, given, graph.output, initializers),
        ir_version=model.ir_version,
        opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
    )
    rewritten.metadata_props.extend(model.metadata_props)
    return rewritten.SerializeToString(), list(wanted)


def _adds_bias(node: NodeProto, before: NodeProto, shapes: Mapping[str, Sequence[int]]) -> bool:
    """To the product just before it, which can then do that in the same pass."""
    return (
        (node.op_type, before.op_type) == ("Add", "MatMulIntegerToFloat")
        and node.input[1] == before.output[0]
        and len(shapes.get(node.input[0], ())) == 1
    )


def _product(
    rows: str, weight: str, output: str, fixed: tuple[float, float] | None
) -> list[NodeProto]:
    """What depends on `rows` alone is named after it, so that several products share it."""
    node, scale, matrix = helper.make_node, f"{rows}.scale", f"{weight}.columns"

    def multiplied(inputs: str, step: str, zero: str, result: str) -> list[NodeProto]:
        factors = [f"{rows}.int8", matrix, step, f"{matrix}.scales", zero]
        return [
            node("QuantizeLinear", [inputs, step, zero], [f"{rows}.int8"]),
            node("Transpose", [f"{weight}.values"], [matrix]),
            node("Reshape", [f"{weight}.scales", "int8.flat"], [f"{matrix}.scales"]),
            node("MatMulIntegerToFloat", factors, [result], domain=_RUNTIME_DOMAIN),
        ]

    if fixed is not None:
        step = (fixed[1] - fixed[0]) / 255
        zero = np.array(round(-fixed[0] / step), np.uint8)
        constants: dict[str, Any] = {scale: np.array(step, np.float32), f"{rows}.zero": zero}
        return [
            *(node("Constant", [], [k], value=from_array(v)) for k, v in constants.items()),
            *multiplied(rows, scale, f"{rows}.zero", output),
        ]
    return [
        node("Abs", [rows], [f"{rows}.abs"]),
        node("ReduceMax", [f"{rows}.abs", "int8.last"], [f"{rows}.max"]),
        node("Mul", [f"{rows}.max", "int8.step"], [f"{rows}.step"]),
        node("Add", [f"{rows}.step", "int8.tiny"], [scale]),
        node("Div", [rows, scale], [f"{rows}.steps"]),
        *multiplied(f"{rows}.steps", "int8.one", "int8.zero", f"{output}.steps"),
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


def needed(nodes: Sequence[NodeProto], outputs: set[str]) -> list[NodeProto]:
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
