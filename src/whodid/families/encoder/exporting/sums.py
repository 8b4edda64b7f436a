"""Rewriting the scorer's sums, so that windows can share a call without changing a result.

ONNX Runtime's ReduceSum adds in an order that it chooses by the shape of the whole tensor, and the
rounding follows the order. A running sum has only one order, and zeros at its end change nothing.
"""

from onnx import ModelProto, NodeProto, TensorProto, helper
from onnx.numpy_helper import to_array

from whodid.families.encoder.exporting.int8 import needed
from whodid.families.encoder.runtime import SUMS_IN_ORDER


def with_sums_in_order(model: ModelProto) -> ModelProto:
    """Replace each ReduceSum of a scorer's graph. Each sums over one axis, which it drops."""
    makers = {name: node for node in model.graph.node for name in node.output}
    nodes: list[NodeProto] = []
    for node in model.graph.node:
        if node.op_type != "ReduceSum":
            nodes.append(node)
            continue
        (values, axes), (total,) = node.input, node.output
        if makers[values].op_type == "Gather":
            nodes += _sum_of_embeddings(makers[values], total)
        else:
            nodes += _running_sum(values, to_array(makers[axes].attribute[0].t).item(), total)
    model.graph.ClearField("node")
    model.graph.node.extend(needed(nodes, {output.name for output in model.graph.output}))
    helper.set_model_props(model, {SUMS_IN_ORDER: "yes"})
    return model


def _running_sum(values: str, axis: int, total: str) -> list[NodeProto]:
    node = helper.make_node
    return [
        node("Constant", [], [f"{total}.axis"], value_int=axis),
        node("Constant", [], [f"{total}.last"], value_int=-1),
        node("CumSum", [values, f"{total}.axis"], [f"{total}.running"]),
        node("Gather", [f"{total}.running", f"{total}.last"], [total], axis=axis),
    ]


def _sum_of_embeddings(lookup: NodeProto, total: str) -> list[NodeProto]:
    """Sum the embeddings of each row of ids. Most rows are all padding, and are not looked up.

    The table stays in int8, which is quicker to load. All rows have the same length, so the product
    of their embeddings with their scales has one order too.
    """
    node = helper.make_node
    table, ids = lookup.input
    return [
        node("Constant", [], [f"{total}.axes"], value_ints=[-1]),
        node("ReduceMax", [ids, f"{total}.axes"], [f"{total}.greatest"], keepdims=0),
        node("NonZero", [f"{total}.greatest"], [f"{total}.found"]),
        node("Transpose", [f"{total}.found"], [f"{total}.places"]),
        node("GatherND", [ids, f"{total}.places"], [f"{total}.ids"]),
        node("Gather", [f"{table}.values", f"{total}.ids"], [f"{total}.int8"]),
        node("Cast", [f"{total}.int8"], [f"{total}.values"], to=TensorProto.FLOAT),
        node("Gather", [f"{table}.scales", f"{total}.ids"], [f"{total}.scales"]),
        node("Transpose", [f"{total}.scales"], [f"{total}.factors"], perm=[0, 2, 1]),
        node("MatMul", [f"{total}.factors", f"{total}.values"], [f"{total}.product"]),
        node("Flatten", [f"{total}.product"], [f"{total}.sums"]),
        node("Shape", [ids], [f"{total}.rows"], end=-1),
        node("Shape", [f"{total}.sums"], [f"{total}.width"], start=-1),
        node("Concat", [f"{total}.rows", f"{total}.width"], [f"{total}.shape"], axis=0),
        node("ConstantOfShape", [f"{total}.shape"], [f"{total}.zeros"]),
        node("ScatterND", [f"{total}.zeros", f"{total}.places", f"{total}.sums"], [total]),
    ]
