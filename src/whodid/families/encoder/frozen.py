"""Multiply by frozen matrices in int8, forwards and backwards, while a delta is trained.

These products are most of a step's work. On an x86 processor they take half the time in int8 that
they take in full precision or in bfloat16, unless it has matrix instructions (AMX) for bfloat16.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from whodid.core.arrays import Floats
from whodid.families.encoder.low_rank import LowRankLinear
from whodid.families.encoder.weights import MATRIX_LEVELS, Arrays, quantized
from whodid.runtime.kernel import kernel

_ZERO = 128  # of the unsigned bytes that rows become
_NARROWEST = 256  # narrower products are too small a part of a step


def gains_by_int8(width: int, device: torch.device) -> bool:
    """Return whether an encoder of this width trains faster with its frozen matrices in int8."""
    instructions = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    suits = bool(instructions.get("avx2")) and not instructions.get("amx_bf16")
    return suits and width >= _NARROWEST and bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


@kernel
def _round_rows(rows: Floats, factors: Floats, into: Any, scales: Floats) -> None:
    """Quantize `rows` times `factors` to unsigned bytes, with a separate scale for each row."""
    for i in range(len(rows)):
        row, rounded, largest = rows[i], into[i], np.int32(0)
        for k in range(len(row)):  # compared as integers, which vectorizes
            largest = max(largest, np.float32(abs(row[k] * factors[k])).view(np.int32))
        scales[i, 0] = np.maximum(np.int32(largest).view(np.float32), 1e-30) / (_ZERO - 1)
        inverse = np.float32(1) / scales[i, 0]
        for k in range(len(row)):
            rounded[k] = np.int32(row[k] * factors[k] * inverse + np.float32(_ZERO + 0.5))


class _Matrix:
    def __init__(self, weight: Tensor, balance: Floats | None = None) -> None:
        ones = np.ones(weight.shape[1], np.float32)
        self._factors: Floats = ones if balance is None else ones / balance
        arrays = quantized("", weight.numpy() / self._factors, MATRIX_LEVELS, {})
        self._packed = torch.ops.onednn.qlinear_prepack(torch.as_tensor(arrays[".values"]), None)
        self._scales = torch.as_tensor(arrays[".scales"][:, 0])
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)

    def times(self, inputs: Tensor) -> Tensor:
        rows = inputs.detach().flatten(0, -2).float().contiguous().numpy()
        rounded, scales = np.empty(rows.shape, np.uint8), np.empty((len(rows), 1), np.float32)
        _round_rows(rows, self._factors, rounded, scales)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(torch.as_tensor(rounded), 1.0, _ZERO),
            *(self._packed, self._scales, self._zeros, None),
            *(1.0, 0, inputs.dtype, "none", [], ""),
        )
        return product.mul_(torch.as_tensor(scales).to(inputs.dtype)).reshape(
            *inputs.shape[:-1], -1
        )


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, bias: Tensor | None, matrix: _Matrix, back: _Matrix
    ) -> Tensor:
        context.back, product = back, matrix.times(inputs)
        return product if bias is None else product.add_(bias.to(product.dtype))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        return context.back.times(gradients[0]), None, None, None


class FrozenInInt8(TorchFunctionMode):
    """A context in which the frozen matrices of `network` multiply in int8."""

    def __init__(self, network: nn.Module, balances: Arrays) -> None:
        super().__init__()
        self._matrices = {
            id(module.weight): (
                _Matrix(module.weight, balances.get(f"{name}.weight.balance")),
                _Matrix(module.weight.T) if isinstance(module, LowRankLinear) else None,
            )
            for name, module in network.named_modules()
            if isinstance(module, nn.Linear | LowRankLinear) and not module.weight.requires_grad
            if "pooler" not in name  # its output is never read, and its weights may be unset
        }

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if func is functional.linear and (matrices := self._matrices.get(id(args[1]))):
            inputs, _, bias = args
            if matrices[1] or not inputs.requires_grad:
                return _Product.apply(inputs, bias, *matrices)  # type: ignore[no-untyped-call]
        return func(*args, **kwargs or {})
