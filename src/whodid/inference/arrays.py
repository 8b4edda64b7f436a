"""Exact inference on one sentence's arrays, for scores of your own (docs/results.md).

Scores are log potentials, and -inf forbids. `arc[head, dependent]` counts words from 0, and
`arc[w, w]` scores word w as the root. `role` and `link` are [predicate, word, label], and label 0
is "no role".
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from whodid.core.arrays import Doubles, Ints, Scores, bounds
from whodid.core.errors import WhodidError
from whodid.inference import decoding, roles


class Joint(NamedTuple):
    """A log partition function or a loss, with its gradient with respect to each array of scores.

    The gradients of the log partition function are the marginals.
    """

    value: float
    role: Doubles
    link: Doubles
    arc: Doubles


def tree_marginals(arc: ArrayLike) -> tuple[float, Doubles]:
    """Return the log partition function of single-root projective trees, and the arc marginals."""
    from whodid.inference import trees  # loads Numba

    rows = _rows(arc)
    found = trees.tree_marginals(rows.ravel(), np.array(rows.shape[1:]))
    return _possible(found.log_total[0]), square(found.arc.reshape(rows.shape))


def best_tree(arc: ArrayLike) -> tuple[int | None, ...]:
    """Return each word's head in the highest-scoring tree, with None for the root.

    Given arc marginals as scores, this returns the minimum-risk tree.
    """
    from whodid.inference import trees

    tree_marginals(arc)  # This raises an error if the scores allow no tree.
    rows = _rows(arc)
    return trees.best_trees(rows.ravel(), np.array(rows.shape[1:]))[0]


def joint_marginals(
    role: ArrayLike, link: ArrayLike, arc: ArrayLike, predicates: Sequence[int]
) -> Joint:
    """Return the log partition function of the joint model, and its marginals.

    `link` is added to `role` where the tree has the arc from that predicate to that word.
    """
    return _joint(*roles.marginals(_potentials(role, link, arc, predicates)))


def joint_loss(
    role: ArrayLike, link: ArrayLike, arc: ArrayLike, predicates: Sequence[int], gold: ArrayLike
) -> Joint:
    """Return the negative log probability of the gold labels, and its gradient.

    `gold` is indexed by [predicate, word]. The tree is summed out.
    """
    potentials, labels = _potentials(role, link, arc, predicates), np.asarray(gold)
    fits = labels.shape == np.shape(role)[:2] and labels.dtype.kind in "iu"
    if not fits or ((labels < 0) | (labels >= potentials.role.shape[1])).any():
        raise WhodidError("gold does not fit the scores", "Give a label's number for each pair")
    return _joint(*roles.loss_and_gradient(potentials, labels.ravel()))


def best_roles(role: ArrayLike, *, threshold: float = 0.35, unique: Collection[int] = ()) -> Ints:
    """Choose the labels [predicate, word] with the best expected F1, given role marginals.

    A label in `unique` goes to one word of a frame at most.
    """
    count, length, labels = (table := _checked("role", role, 3)).shape
    is_unique = np.isin(np.arange(labels), [label for label in unique if label])
    frames = bounds([length] * count)
    chosen = decoding.choose_roles(table.reshape(-1, labels), frames, threshold, is_unique)
    return chosen.reshape(count, length)


def best_spans(start: ArrayLike, end: ArrayLike, heads: Sequence[int], predicate: int) -> Ints:
    """Choose a half-open span around each of the ascending `heads`, so that no spans overlap.

    `start[k, w]` and `end[k, w]` score word w as the first and the last of argument k.
    """
    first, last = _checked("start", start, 2), _checked("end", end, 2)
    inside = all(0 <= word < first.shape[1] for word in (*heads, predicate))
    fits = first.shape == last.shape and len(first) == len(heads)
    if not (fits and inside and list(heads) == sorted(set(heads))):
        raise WhodidError(
            "the heads do not fit the scores", "Give one row for each head, with the heads in order"
        )
    spans = decoding.choose_spans(first.tolist(), last.tolist(), list(heads), predicate)
    return np.array(spans, np.int64).reshape(-1, 2)


def square(rows: Scores) -> Doubles:
    """Convert n + 1 rows of arc scores, the root's first, to a square array.

    The root's scores go on the diagonal.
    """
    arc = np.array(rows[1:], np.float64)
    np.fill_diagonal(arc, rows[0])
    return arc


def _rows(arc: ArrayLike) -> Doubles:
    """Convert a square of arc scores to n + 1 rows, with the root's row first."""
    table = _checked("arc", arc, 2)
    if not 0 < len(table) == table.shape[1]:
        raise WhodidError(
            f"arc has the shape {table.shape}", "Give one row and one column for each word"
        )
    return np.vstack([table.diagonal(), table])


def _checked(name: str, scores: ArrayLike, axes: int) -> Doubles:
    table = np.array(scores, np.float64)
    if table.ndim != axes or not (table < np.inf).all():
        raise WhodidError(
            f"{name} is not an array of scores", f"Give {axes} axes, with no NaN or +inf"
        )
    return table


def _possible(value: float) -> float:
    if not np.isfinite(value):
        raise WhodidError(
            "the scores forbid every analysis, or the gold one", "Give fewer scores of -inf"
        )
    return float(value)


def _potentials(
    role: ArrayLike, link: ArrayLike, arc: ArrayLike, predicates: Sequence[int]
) -> roles.Potentials:
    unary, bonus, rows = _checked("role", role, 3), _checked("link", link, 3), _rows(arc)
    length, words = rows.shape[1], np.array(predicates, np.int64)
    fits = unary.shape == bonus.shape and unary.shape[:2] == (len(words), length)
    if not fits or len(set(predicates) & set(range(length))) < len(words):
        cause = f"role {unary.shape} and link {bonus.shape} do not fit the predicates and the arcs"
        raise WhodidError(cause, "Give [predicate, word, label], for different words as predicates")
    cells = ((words[:, None] + 1) * length + np.arange(length)).ravel()
    flat = -1, unary.shape[-1]
    tree = roles.LatentTree(rows.ravel(), bonus.reshape(flat), cells, np.array([length]))
    return roles.Potentials(unary.reshape(flat), tree)


def _joint(value: float, found: roles.Potentials) -> Joint:
    assert found.tree is not None
    length = int(found.tree.lengths[0])
    role, link = (
        np.asarray(table, np.float64).reshape(-1, length, table.shape[-1])
        for table in (found.role, found.tree.link)
    )
    return Joint(_possible(value), role, link, square(found.tree.arc.reshape(-1, length)))
