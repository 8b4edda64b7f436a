"""The graph of who did what to whom: the main agent-patient pairs, with their events."""

import sqlite3
import unicodedata
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from whodid.core.arrays import Ints
from whodid.tasks.events.triples import is_asserted
from whodid.tasks.exploring.filters import Selection, largest
from whodid.tasks.exploring.index import Index
from whodid.tasks.exploring.layout import Box, laid_out

MOST_LISTED = 50  # pairs, of which fewer are drawn

_CANDIDATES = 2000
_NODE_HEIGHT, _LABEL_HEIGHT, _PADDING = 30, 16, 18  # pixels
_NARROW = 600  # pixels


class _DrawingLimits(NamedTuple):
    """The limits within which a drawing stays legible."""

    edges: int
    edges_a_node: int
    characters_a_name: int


def graph(store: sqlite3.Connection, selection: Selection, width: int) -> dict[str, Any]:
    """Return nodes and edges, placed to fit a drawing of this width as far as they can."""
    index, room = (
        selection.index,
        _DrawingLimits(12, 3, 16) if width < _NARROW else _DrawingLimits(24, 8, 24),
    )
    counts = np.bincount(index.pair_of[selection.events], minlength=len(index.pair_agents))
    counts[0] = 0
    ranked = _ranked_pairs(index, counts)
    drawn = _drawn_pairs(index, ranked, room)
    pairs = list(dict.fromkeys(drawn + ranked))[:MOST_LISTED]
    is_listed = np.zeros(len(counts), bool)
    is_listed[pairs] = True
    places = np.flatnonzero(selection.events & is_listed.take(index.pair_of))
    pair_of = index.pair_of[places]
    edges: list[dict[str, Any]] = [
        _edge(store, index, pair, places[pair_of == pair]) | {"is_drawn": pair in drawn}
        for pair in sorted(pairs, key=lambda pair: -counts[pair])
    ]
    links = {
        (edge["agent"], edge["patient"]): Box(_width(edge["label"]), _LABEL_HEIGHT)
        for edge in edges
        if edge["is_drawn"]
    }
    labels = {name: _shortened(name, room.characters_a_name) for link in links for name in link}
    boxes = {name: Box(_width(label) + _PADDING, _NODE_HEIGHT) for name, label in labels.items()}
    centres, size = laid_out(boxes, links, width)
    nodes = [
        {"name": name, "label": labels[name], "x": x, "y": y} | boxes[name]._asdict()
        for name, (x, y) in centres.items()
    ]
    pair_count = int(np.count_nonzero(counts))
    return {"nodes": nodes, "edges": edges, "pair_count": pair_count} | size._asdict()


def _ranked_pairs(index: Index, counts: Ints) -> list[int]:
    """Prefer pairs that are common and whose participants have others, so that they join up."""
    present = np.flatnonzero(counts)
    agents, patients = index.pair_agents[present], index.pair_patients[present]
    degrees = np.bincount(np.concatenate([agents, patients]))
    scores = counts[present] * np.sqrt(degrees[agents] * degrees[patients])
    return list(map(int, present[largest(scores, _CANDIDATES)]))


def _drawn_pairs(index: Index, ranked: list[int], room: _DrawingLimits) -> list[int]:
    edges_of: Counter[int] = Counter()
    drawn: list[int] = []
    for pair in ranked:
        ends = index.pair_agents[pair], index.pair_patients[pair]
        if len(drawn) < room.edges and max(edges_of[end] for end in ends) < room.edges_a_node:
            drawn.append(pair)
            edges_of.update(ends)
    return drawn


def _edge(store: sqlite3.Connection, index: Index, pair: int, places: Ints) -> dict[str, Any]:
    """Name an edge after its commonest event. One that is not a fact says what it is instead."""
    kinds = index.lemmas.codes[places].astype(np.int64) * len(index.statuses.values)
    kinds += index.statuses.codes[places]
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    place = places[firsts[np.lexsort((firsts, -counts))[0]]]
    event_id = int(index.event_ids[place])
    found = store.execute("SELECT status, happened FROM events WHERE event_id = ?", (event_id,))
    row = dict(found.fetchone())
    label = index.lemmas.values[index.lemmas.codes[place]]
    label += "" if is_asserted(row) else f" ({row['status'] or 'in doubt'})"
    return {
        "agent": index.participants.names[index.pair_agents[pair]],
        "patient": index.participants.names[index.pair_patients[pair]],
        "label": label + (f" +{len(counts) - 1}" if len(counts) > 1 else ""),
        "count": len(places),
        "is_asserted": is_asserted(row),
        "event_id": event_id,
    }


def _shortened(name: str, longest: int) -> str:
    return name if len(name) <= longest else name[: longest - 1].rstrip() + "…"


def _width(text: str) -> int:
    """Estimate a label's width in pixels. The page's font is not known, so assume a wide one."""

    def width_of(letter: str) -> float:
        if letter in "mwMW…" or unicodedata.east_asian_width(letter) in "WF":
            return 13
        if letter in " fijlrtI.,'-()":
            return 4.8
        return 9.5 if letter.isupper() else 8

    return round(sum(map(width_of, text)))
