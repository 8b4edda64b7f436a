"""The paths through a tree from one word, in full and compressed forms.

Stored weights depend on these definitions: add new ones, and never change an old one.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from whodid.families.constituents.tree import Tree

CLAUSES = frozenset({"S", "SQ", "SINV", "SBAR", "SBARQ", "IP", "CP"})  # IP and CP are Chinese
_LONGEST_LIST = 12


def listed(labels: Sequence[str], separator: str = " ") -> str:
    """Join labels into one string. A very long list keeps only its two ends."""
    if len(labels) > _LONGEST_LIST:
        labels = [*labels[: _LONGEST_LIST // 2], "…", *labels[-_LONGEST_LIST // 2 :]]
    return separator.join(labels)


class Climb(NamedTuple):
    """The path up from a word to one of its ancestors, written in several forms."""

    whole: str
    short: str  # without repeats, or the tag's details
    clauses: str  # with only its two ends and its clauses
    barriers: str  # what it passes that could be the word's subject: as "S:NP" or "VP:NP"


class Paths:
    """Finds the paths from one word to the other nodes of its tree."""

    def __init__(self, tree: Tree, word: int) -> None:
        self._tree, self.line = tree, tree.ancestry(word)
        self._labels = [tree.labels[node] for node in self.line]
        self._heights = {node: height for height, node in enumerate(self.line)}
        self._climbs: dict[int, Climb] = {}
        self._barriers = [""]
        for below, node in zip(self.line, self.line[1:], strict=False):
            daughters = tree.children[node]
            earlier = [tree.labels[child] for child in daughters[: daughters.index(below)]]
            kind = next((label for label in ("NP", "WHNP") if label in earlier), None)
            self._barriers.append(f"{tree.labels[node]}:{kind}" if kind else "")

    def to(self, node: int) -> tuple[int, str]:
        """Return the height at which the path to a node turns, and the path down from there."""
        labels, parents, down = self._tree.labels, self._tree.parents, []
        while node not in self._heights:
            down.append(labels[node])
            node = parents[node]
        return self._heights[node], "↓" * bool(down) + listed(down[::-1], "↓")

    def climb(self, height: int) -> Climb:
        if height not in self._climbs:
            tag, *above = self._labels[: height + 1]
            clauses = [label for label in above[:-1] if label in CLAUSES]
            self._climbs[height] = Climb(
                listed([tag, *above], "↑"),
                listed([tag[:1], *(label for label, _ in groupby(above))], "↑"),
                listed([tag[:1], *clauses, *above[-1:]], "↑"),
                " ".join([*filter(None, self._barriers[:height])][:3]) or "-",
            )
        return self._climbs[height]
