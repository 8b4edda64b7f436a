"""The role model's exact likelihood, as one PyTorch operation."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from whodid.core.arrays import Ints, Scores
from whodid.inference.roles import LatentTree, PartialLabels, Potentials, loss_and_gradient
from whodid.roles.layout import Layout

Gold = Ints | Callable[[Scores], Ints]


def as_potentials(layout: Layout, role: Tensor, *tree: Tensor) -> Potentials:
    """Wrap score tensors as potentials, in the layout of `inference.roles`.

    For a latent tree, `tree` holds the `arc` and `link` scores.
    """
    scores, *rest = (tensor.detach().cpu().numpy() for tensor in (role, *tree))
    if not rest:
        return Potentials(scores)
    return Potentials(scores, LatentTree(rest[0], rest[1], layout.arc_of_pair, layout.lengths))


class _RoleLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        layout: Layout,
        gold: Gold,
        partial_labels: PartialLabels | None,
        *scores: Tensor,
    ) -> Tensor:
        loss, (role, tree) = loss_and_gradient(as_potentials(layout, *scores), gold, partial_labels)
        gradients = (role,) if tree is None else (role, tree.arc, tree.link)
        context.save_for_backward(*map(scores[0].new_tensor, gradients))
        return scores[0].new_tensor(loss)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, None, *(outer[0] * gradient for gradient in context.saved_tensors)


def role_loss(
    layout: Layout,
    gold: Gold,
    role: Tensor,
    *tree: Tensor,
    partial_labels: PartialLabels | None = None,
) -> Tensor:
    """Return the gold roles' negative log probability. Scores are as for `as_potentials`."""
    loss: Tensor = _RoleLoss.apply(layout, gold, partial_labels, role, *tree)  # type: ignore[no-untyped-call]
    return loss
