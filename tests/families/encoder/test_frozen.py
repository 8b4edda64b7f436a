"""Frozen matrices in int8 give nearly the products and gradients of full precision."""

from contextlib import nullcontext

import numpy as np
import pytest

torch = pytest.importorskip("torch")


def test_outputs_and_gradients_stay_close_even_beside_an_outlying_input():
    from whodid.families.encoder.frozen import FrozenInInt8, gains_by_int8
    from whodid.families.encoder.low_rank import add_deltas

    if not gains_by_int8(256, torch.device("cpu")):
        pytest.skip("this processor trains in full precision")
    torch.manual_seed(0)
    network = torch.nn.Sequential(*(torch.nn.Linear(256, 256) for _ in range(3)))
    add_deltas(network.requires_grad_(False), 4, lambda name: name != "0")
    inputs, balance = torch.randn(2, 9, 256), np.ones(256, np.float16)
    inputs[..., 7] *= 400
    network[0].weight[:, 7] /= 400
    balance[7] = 400

    def errors(products):
        found = []
        for context in nullcontext(), products:
            with context:
                outputs = network(inputs)
            found.append(
                (outputs.detach(), *torch.autograd.grad(outputs.square().sum(), network[1].up))
            )
        return [float((a - b).norm() / a.norm()) for a, b in zip(*found, strict=True)]

    assert all(0 < e < 0.03 for e in errors(FrozenInInt8(network, {"0.weight.balance": balance})))
    assert min(errors(FrozenInInt8(network, {}))) > 0.1
