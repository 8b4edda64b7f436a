"""A model's marginals for one sentence, in the same arrays whatever its family."""

from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints
from whodid.core.sentence import Sentence
from whodid.inference.arrays import square
from whodid.roles.stages import RoleStage

NO_ROLE = "no role"


class Marginals(NamedTuple):
    """What `Model.marginals` gives.

    Attributes:
        roles: the labels' names. The first is "no role".
        predicates: each predicate's index among the words.
        role: `[predicate, word, label]`, the probability that the word heads such an argument.
        arc: `[head, dependent]`, where `arc[w, w]` is the probability that word `w` is the root.
            A tree that is given or parsed beforehand has ones and zeros. None without a tree.
    """

    roles: tuple[str, ...]
    predicates: Ints
    role: Doubles
    arc: Doubles | None


def marginals_of(stage: RoleStage, seen: Sentence) -> Marginals:
    """Phrases with one head never bear roles together, so their probabilities add up."""
    (frames,), length = stage.marginals([seen]), len(seen.words)
    role = np.zeros((len(frames), length, 1 + len(stage.role_names)))
    for table, (_, words, probability) in zip(role, frames, strict=True):
        np.add.at(table[:, 1:], words, probability[:, 1:])
    role /= np.maximum(role.sum(-1, keepdims=True), 1)
    role[..., 0] = np.maximum(1 - role.sum(-1), 0)
    rows = stage.arcs(seen)
    if rows is None and seen.heads is not None:
        rows = np.eye(length + 1)[[0 if head is None else head + 1 for head in seen.heads]].T
    predicates = np.array([frame.predicate for frame in frames], np.int64)
    return Marginals(
        (NO_ROLE, *stage.role_names), predicates, role, None if rows is None else square(rows)
    )
