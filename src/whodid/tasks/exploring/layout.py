"""Placing a graph's nodes. NetworkX shapes each connected part, and the parts are set in rows."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Doubles, Ints

_GAP, _MARGIN = 10.0, 36.0  # pixels between two boxes, and around a part
_ARROW = 14.0  # more pixels between a label and a node, for the arrow
_TURNS = np.linspace(0, np.pi, 24, endpoint=False)
_STRETCHES = (0.6, 1.0, 1.5, 2.2, 3.0)  # names are wider than they are high
_LONGEST_EDGE = 320.0  # pixels; a label may rather touch another than make the drawing vast


class Box(NamedTuple):
    width: float
    height: float


class _Part(NamedTuple):
    centres: dict[str, Doubles]
    size: Box


def laid_out(
    nodes: Mapping[str, Box], edges: Mapping[tuple[str, str], Box], width: float
) -> tuple[dict[str, tuple[float, float]], Box]:
    """Return each node's centre, and the size of the drawing. An edge's box is its label's."""
    import networkx

    parts = []
    for members in networkx.connected_components(networkx.Graph(list(edges))):
        names = [name for name in nodes if name in members]
        links = [edge for edge in edges if edge[0] in members]
        graph = networkx.Graph()
        graph.add_nodes_from(names)  # A fixed order makes the same graph look the same.
        graph.add_edges_from(links)
        shape = np.array(list(networkx.kamada_kawai_layout(graph).values()))
        # Edges in opposite directions have their labels side by side.
        labels = {
            frozenset(link): np.add(edges[link], edges.get(link[::-1], (0, 0))) for link in links
        }
        ends = {frozenset(link): [names.index(name) for name in link] for link in links}
        boxes = np.array([*map(nodes.get, names), *labels.values()], float)
        points, size = _spread(shape, np.array(list(ends.values())), boxes, width)
        parts.append(_Part(dict(zip(names, points, strict=True)), Box(*size)))
    return _in_rows(parts, width)


def _in_rows(parts: list[_Part], width: float) -> tuple[dict[str, tuple[float, float]], Box]:
    """Put each part, from the tallest down, in the first row with room. Rows are centred."""
    rows: list[list[_Part]] = []

    def length(row: list[_Part]) -> float:
        return sum(part.size.width for part in row)

    for part in sorted(parts, key=lambda part: -part.size.height):
        if row := next((row for row in rows if length(row) + part.size.width <= width), None):
            row.append(part)
        else:
            rows.append([part])
    centres, top, widest = {}, 0.0, max(map(length, rows), default=0.0)
    for row in rows:
        left, height = (widest - length(row)) / 2, row[0].size.height
        for part in row:
            above = top + (height - part.size.height) / 2
            for name, (x, y) in part.centres.items():
                centres[name] = round(float(left + x), 1), round(float(above + y), 1)
            left += part.size.width
        top += height
    return centres, Box(round(widest), round(top))


def _spread(shape: Doubles, ends: Ints, boxes: Doubles, width: float) -> tuple[Doubles, Doubles]:
    """Turn, stretch and enlarge a shape until no boxes overlap, and keep the smallest result.

    `boxes` has the nodes' sizes and then the labels'. Returns the nodes' centres, and the size.
    """
    (first, second), count = np.triu_indices(len(boxes), 1), len(shape)
    shape = shape / np.linalg.norm(shape[ends[:, 0]] - shape[ends[:, 1]], axis=1).mean()
    shape = np.concatenate([shape, shape[ends].mean(axis=1)])
    needed = (boxes[first] + boxes[second]) / 2 + _GAP
    needed[(first < count) & (second >= count)] += _ARROW
    # Each try is one turn with one stretch. The arrays below have a row for each try.
    turns, stretches = (grid.ravel() for grid in np.meshgrid(_TURNS, _STRETCHES))
    turned = (shape[:, 0] + 1j * shape[:, 1]) * np.exp(1j * turns)[:, None]
    points = np.stack([turned.real * stretches[:, None], turned.imag], axis=-1)
    apart = np.maximum(abs(points[:, first] - points[:, second]), 1e-6)
    scales = np.minimum(needed[:, 0] / apart[..., 0], needed[:, 1] / apart[..., 1])
    scale = np.minimum(scales.max(axis=1), _LONGEST_EDGE / np.maximum(stretches, 1))
    points *= scale[:, None, None]
    points -= (points - boxes / 2).min(axis=1, keepdims=True) - _MARGIN / 2
    sizes = (points + boxes / 2).max(axis=1) + _MARGIN / 2
    overlaps = np.count_nonzero(scales > scale[:, None], axis=1)
    # Height costs more than width, which is there to be filled but should not be passed.
    excess = np.maximum(sizes[:, 0] / width, 1)
    best = np.argmin(sizes[:, 1] * (sizes[:, 0] + 2 * width) * excess**4 * (1 + overlaps))
    centres, size = points[best, :count], sizes[best]
    is_backward = (centres[ends[:, 1]] - centres[ends[:, 0]]).sum(axis=0) < 0
    return np.where(is_backward, size - centres, centres), size  # arrows run right and down
