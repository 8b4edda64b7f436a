"""Low-rank adaptation (Hu et al., 2022): a frozen matrix plus the product of two thin ones."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional


class LowRankLinear(nn.Module):
    """A linear layer whose matrix is `weight + up @ down`."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self.down = nn.Parameter(torch.randn(rank, linear.in_features) / linear.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        if torch.is_autocast_enabled(rows.device.type):
            # Casting here does it once for both products.
            rows = rows.to(torch.get_autocast_dtype(rows.device.type))
        outputs = functional.linear(rows, self.weight, self.bias)
        outputs = torch.addmm(outputs, functional.linear(rows, self.down), self.up.T)
        return outputs.reshape(*inputs.shape[:-1], -1)


def add_deltas(encoder: nn.Module, rank: int, is_adapted: Callable[[str], bool]) -> None:
    """Add a low-rank delta to each linear layer whose name passes `is_adapted`.

    Dropout is switched off, because it is slow and the thin factors do not need it.
    """
    for name, module in list(encoder.named_modules()):
        if isinstance(module, nn.Linear) and is_adapted(name):
            encoder.set_submodule(name, LowRankLinear(module, rank))
        elif isinstance(module, nn.Dropout):
            module.p = 0.0


def without_deltas(network: nn.Module, *, merge: bool) -> dict[str, Tensor]:
    """Restore plain linear layers. The deltas are merged into them, or else returned by name."""
    factors: dict[str, Tensor] = {}
    for name, module in list(network.named_modules()):
        if isinstance(module, LowRankLinear):
            plain = nn.Linear(module.down.shape[1], module.up.shape[0], device="meta")
            plain.weight, plain.bias = module.weight, module.bias
            network.set_submodule(name, plain)
            if merge:
                plain.weight.data += module.up @ module.down
            else:
                factors |= {f"{name}.up": module.up.data, f"{name}.down": module.down.data}
    return factors
