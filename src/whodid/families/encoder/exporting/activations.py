"""How the inputs of an encoder's matrices are best put into eight bits, as examples show."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from whodid.families.encoder.examples import Example
from whodid.families.encoder.low_rank import LowRankLinear
from whodid.families.encoder.network import Network
from whodid.families.encoder.weights import Arrays

_EXAMPLES_TO_WATCH = 48
_OUTLYING = 12  # times the median size; below this, balancing costs time and gains nothing
_FEWEST_PIECES = 500  # to tell a range by
_HEADROOM = 1.1
_COARSEST = 8  # a fixed range's steps, beside those of a usual piece's own range


class Activations(NamedTuple):
    """By the name of each matrix."""

    balances: Arrays  # what to divide its inputs by, where a few of them dwarf the rest
    ranges: dict[str, tuple[float, float]]  # of its inputs, where one serves all pieces

    @classmethod
    def of(cls, network: Network, examples: Sequence[Example], prefix: str) -> Self:
        """In RoBERTa the outliers would leave the other inputs almost no bits.

        Half of their size moves into the matrix, after SmoothQuant (Xiao et al., 2023).
        """
        found = cls({}, {})
        for name, parts in _inputs(network, examples, prefix).items():
            rows = torch.cat(parts)
            squares = rows.square().mean(0)
            size = (squares / squares.median().clamp(min=1e-12)).sqrt()
            if size.max() > _OUTLYING:
                balance = size.clamp(0.5, 1e4).sqrt().half()
                found.balances[f"{name}.weight.balance"], rows = balance.numpy(), rows / balance
            low, high = _HEADROOM * min(float(rows.min()), 0), _HEADROOM * max(float(rows.max()), 0)
            usual = 2 * float(rows.abs().amax(1).median())
            if len(rows) >= _FEWEST_PIECES and 0 < high - low < _COARSEST * usual:
                found.ranges[f"{name}.weight"] = low, high
        return found


def _inputs(network: Network, examples: Sequence[Example], prefix: str) -> dict[str, list[Tensor]]:
    seen: dict[str, list[Tensor]] = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen.setdefault(name, []).append(inputs[0].flatten(0, -2))

    with ExitStack() as stack:
        for name, module in network.named_modules():
            if name.startswith(prefix) and isinstance(module, nn.Linear | LowRankLinear):
                stack.enter_context(module.register_forward_pre_hook(partial(note, name)))
        for example in examples[:: len(examples) // _EXAMPLES_TO_WATCH + 1]:
            network.words(*(torch.as_tensor(array[None]) for array in example.inputs[:-1]))
    return seen
