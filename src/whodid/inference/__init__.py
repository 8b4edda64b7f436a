"""Exact inference and decoding. The names in `__all__` are public; the submodules are not."""

from whodid.inference.arrays import (
    Joint,
    best_roles,
    best_spans,
    best_tree,
    joint_loss,
    joint_marginals,
    tree_marginals,
)

__all__ = [
    "Joint",
    "best_roles",
    "best_spans",
    "best_tree",
    "joint_loss",
    "joint_marginals",
    "tree_marginals",
]
