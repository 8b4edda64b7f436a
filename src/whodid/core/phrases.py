"""Constituent trees, held flat so that nothing recurses however deep they are.

A tree is its phrases in preorder. The first is labelled TOP and covers the sentence. Words and
their tags are not phrases: a word hangs from the lowest phrase that covers it.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

TOP = "TOP"
EMPTY = "-NONE-"


class Phrase(NamedTuple):
    """A node over the words from `start` up to `end`. `parent` is its parent's place in the tree.

    `NP-SBJ-1` has the label `NP`, the functions `("SBJ",)` and the coindex `-1`. An empty element
    has the label `-NONE-`, covers no word, and keeps its spelling, such as `*T*-1`, in `empty`.
    """

    label: str
    start: int
    end: int
    parent: int | None
    functions: tuple[str, ...] = ()
    coindex: str = ""
    empty: str | None = None

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def full_label(self) -> str:
        return "-".join((self.label, *self.functions)) + self.coindex


class WellFormed(tuple[Phrase, ...]):
    """Phrases known to form a tree, so that copying their sentence need not check them again."""

    __slots__ = ()


def well_formed(phrases: Iterable[Phrase], length: int) -> WellFormed:
    """Return the phrases as a tree over `length` words, or raise ValueError with the cause."""
    tree = phrases if isinstance(phrases, WellFormed) else WellFormed(phrases)
    if tree is not phrases and not all(isinstance(phrase, Phrase) for phrase in tree):
        raise ValueError("'phrases' holds something that is not a Phrase")
    if not tree or tree[0][:4] != (TOP, 0, length, None):
        raise ValueError(f"the first phrase is not a {TOP} over all {length} words")
    if tree is phrases:
        return tree
    ancestors, reached = [0], 0
    for number, phrase in enumerate(tree[1:], 1):
        while ancestors and ancestors[-1] != phrase.parent:
            reached = tree[ancestors.pop()].end
        if not ancestors or tree[ancestors[-1]].empty is not None:
            raise ValueError(f"phrase {number} does not follow its parent in preorder")
        if not reached <= phrase.start <= phrase.end <= tree[ancestors[-1]].end:
            raise ValueError(f"phrase {number} leaves its parent or overlaps its sister")
        is_leaf = number + 1 == len(tree) or tree[number + 1].parent != number
        if (phrase.empty is not None) != (is_leaf and phrase.start == phrase.end):
            raise ValueError(f"phrase {number} must either hold something or be an empty element")
        ancestors.append(number)
        reached = phrase.start
    return tree


def children(phrases: Sequence[Phrase]) -> list[list[int]]:
    """Return each phrase's children in order. Word `w` is the node `len(phrases) + w`."""
    count = len(phrases)
    found: list[list[int]] = [[] for _ in phrases]
    reached = [phrase.start for phrase in phrases]
    for number, phrase in enumerate(phrases):
        if (parent := phrase.parent) is not None:
            found[parent] += [*range(count + reached[parent], count + phrase.start), number]
            reached[parent] = phrase.end
    for daughters, first, phrase in zip(found, reached, phrases, strict=True):
        daughters += range(count + first, count + phrase.end)
    return found


def without_empty(phrases: tuple[Phrase, ...]) -> tuple[Phrase, ...]:
    """Return the tree without its empty elements and the phrases that hold nothing else."""
    kept = [n for n, phrase in enumerate(phrases) if n == 0 or phrase.start < phrase.end]
    if len(kept) == len(phrases):
        return phrases
    renumbered: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return WellFormed(phrases[n]._replace(parent=renumbered.get(phrases[n].parent)) for n in kept)
