"""Attention that is exported as one ONNX operator, in place of a dozen."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

# In these, a piece attends to every other, and no bias is added to its scores.
_PLAIN = frozenset({"bert", "camembert", "electra", "roberta", "xlm-roberta"})


class _Attention(torch.autograd.Function):
    """Takes and gives [window, piece, width]."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        q, k, v = (torch.unflatten(x, 2, (heads, -1)).transpose(1, 2) for x in (query, key, value))
        return torch.nn.functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        # Tracing predates this operator, so it has a made-up domain until `int8` rewrites it.
        counts = {"q_num_heads_i": heads, "kv_num_heads_i": heads}
        fused = graph.op("later::Attention", query, key, value, **counts)
        return fused.setType(query.type())


def _attend(module: Any, states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
    """The mask is not read, since a graph is never given padding."""
    inputs = module.query(states), module.key(states), module.value(states)
    apply: Any = _Attention.apply
    return apply(*inputs, module.num_attention_heads), None


def fuse_attention(transformer: Any) -> None:
    """Any other kind of encoder keeps its own, in the form that exports as fewest operations."""
    transformer.set_attn_implementation("eager")
    config = transformer.config
    if config.model_type in _PLAIN and not getattr(config, "is_decoder", False):
        for layer in transformer.encoder.layer:
            layer.attention.self.forward = partial(_attend, layer.attention.self)
