"""Who did what to whom: the main pairs of an agent and a patient, with their events."""

import sqlite3
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from whodid.core.arrays import Ints
from whodid.tasks.events.triples import is_asserted
from whodid.tasks.exploring.filters import Selection, largest
from whodid.tasks.exploring.layout import Box, laid_out

MOST_EDGES = 24

_CANDIDATES = 2000
_EDGES_A_NODE = 7  # past these, a participant's other pairs wait until all others have had a turn
_LONGEST_LABEL = 24  # characters
_NODE_HEIGHT, _LABEL_HEIGHT, _PADDING = 30, 16, 18  # pixels


def graph(store: sqlite3.Connection, selection: Selection, width: int) -> dict[str, Any]:
    """Return nodes and edges, placed to fit a drawing of this width as far as they can."""
    index = selection.index
    counts = np.bincount(index.pair_of[selection.events], minlength=len(index.pair_agents))
    counts[0] = 0
    pairs = _chosen_pairs(selection, counts)
    is_chosen = np.zeros(len(counts), bool)
    is_chosen[pairs] = True
    places = np.flatnonzero(selection.events & is_chosen.take(index.pair_of))
    pair_of = index.pair_of[places]
    edges = [_edge(store, selection, pair, places[pair_of == pair]) for pair in pairs]
    names = dict.fromkeys(edge[end] for edge in edges for end in ("agent", "patient"))
    labels = {name: _shortened(name) for name in names}
    boxes = {name: Box(_width(label) + _PADDING, _NODE_HEIGHT) for name, label in labels.items()}
    links = {
        (edge["agent"], edge["patient"]): Box(_width(edge["label"]), _LABEL_HEIGHT)
        for edge in edges
    }
    centres, size = laid_out(boxes, links, width)
    nodes = [
        {"name": name, "label": labels[name], "x": x, "y": y} | boxes[name]._asdict()
        for name, (x, y) in centres.items()
    ]
    pair_count = int(np.count_nonzero(counts))
    return {"nodes": nodes, "edges": edges, "pair_count": pair_count} | size._asdict()


def _chosen_pairs(selection: Selection, counts: Ints) -> list[int]:
    """Take pairs that are common and whose participants have other pairs, so that they join up."""
    present = np.flatnonzero(counts)
    agents, patients = selection.index.pair_agents[present], selection.index.pair_patients[present]
    degrees = np.bincount(np.concatenate([agents, patients]))
    scores = counts[present] * np.sqrt(degrees[agents] * degrees[patients])
    edges_of: Counter[int] = Counter()
    first, waiting = [], []
    for pair in largest(scores, _CANDIDATES).tolist():
        ends = agents[pair], patients[pair]
        if max(edges_of[end] for end in ends) < _EDGES_A_NODE:
            first.append(pair)
            edges_of.update(ends)
        else:
            waiting.append(pair)
    chosen = present[(first + waiting[:_EDGES_A_NODE])[:MOST_EDGES]]
    return sorted(map(int, chosen), key=lambda pair: -counts[pair])


def _edge(
    store: sqlite3.Connection, selection: Selection, pair: int, places: Ints
) -> dict[str, Any]:
    """Name an edge after its commonest event. One that is not a fact says what it is instead."""
    index = selection.index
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


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1].rstrip() + "…"


def _width(text: str) -> int:
    """Estimate a label's width in pixels. The page's font is not known, so assume a wide one."""

    def width_of(letter: str) -> float:
        if letter in "mwMW…" or unicodedata.east_asian_width(letter) in "WF":
            return 13
        return 4.8 if letter in " fijlrtI.,'-()" else 9.5 if letter.isupper() else 8

    return round(sum(map(width_of, text)))
