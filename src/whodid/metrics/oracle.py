"""Correct one kind of error at a time, following He, Lee, Lewis and Zettlemoyer (2017).

Each fix changes only arguments that are wrong, into ones that the gold has, or else drops them. So
F1 never falls.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from whodid.core.sentence import Span
from whodid.metrics.rules import Item


class Fix(NamedTuple):
    """A correction, which replaces the `wrong` arguments by the `right` ones."""

    wrong: tuple[Item, ...]
    right: tuple[Item, ...]


# A finder proposes fixes, given a frame's wrong arguments, its missed ones, and all the gold ones.
Finder = Callable[[list[Item], list[Item], set[Item]], Iterator[Fix]]


def extent(item: Item) -> Span:
    """Return the span from an item's first word to its last."""
    place: Any = item[1]
    return (place, place + 1) if isinstance(place, int) else (place[0][0], place[-1][1])


def _overlap(one: Item, other: Item) -> bool:
    return extent(one)[0] < extent(other)[1] and extent(other)[0] < extent(one)[1]


def _are_halves(parts: tuple[Item, Item], whole: Item) -> bool:
    """Tell whether the parts are the two halves of `whole`, with at most one word between."""
    (start, middle), (resumed, end) = sorted(map(extent, parts))
    return 0 <= resumed - middle <= 1 and (start, end) == extent(whole)


def _labels(wrong: list[Item], missed: list[Item], _: set[Item]) -> Iterator[Fix]:
    return (Fix((a,), (b,)) for a in wrong for b in missed if a[1] == b[1])


def _moves(wrong: list[Item], missed: list[Item], gold: set[Item]) -> Iterator[Fix]:
    counts = Counter(role for role, _ in gold)
    core = [item for item in missed if any(map(str.isdigit, item[0]))]
    alone = [item for item in core if counts[item[0]] == 1]
    return (Fix((a,), (b,)) for a in wrong for b in alone if a[0] == b[0] and not _overlap(a, b))


def _merges(wrong: list[Item], missed: list[Item], _: set[Item]) -> Iterator[Fix]:
    return (Fix(two, (b,)) for two in combinations(wrong, 2) for b in missed if _are_halves(two, b))


def _splits(wrong: list[Item], missed: list[Item], _: set[Item]) -> Iterator[Fix]:
    return (Fix((a,), two) for a in wrong for two in combinations(missed, 2) if _are_halves(two, a))


def _boundaries(wrong: list[Item], missed: list[Item], _: set[Item]) -> Iterator[Fix]:
    return (Fix((a,), (b,)) for a in wrong for b in missed if a[0] == b[0] and _overlap(a, b))


def _drops(wrong: list[Item], _: list[Item], __: set[Item]) -> Iterator[Fix]:
    return (Fix((a,), ()) for a in wrong)


def _adds(_: list[Item], missed: list[Item], __: set[Item]) -> Iterator[Fix]:
    return (Fix((), (b,)) for b in missed)


_FINDERS: dict[str, Finder] = {
    "fix labels": _labels,
    "move core arguments": _moves,
    "merge spans": _merges,
    "split spans": _splits,
    "fix boundaries": _boundaries,
    "drop arguments": _drops,
    "add arguments": _adds,
}
_OF_SPANS = (_merges, _splits, _boundaries)


def kinds(match: str) -> list[str]:
    """List the kinds of fix that apply when matching by head or by span, in order."""
    return [name for name, finder in _FINDERS.items() if match == "span" or finder not in _OF_SPANS]


def fixes(gold: set[Item], system: set[Item], match: str) -> Iterator[tuple[str, Fix]]:
    """Yield, in order, the fixes that make one frame right, each with its kind."""
    wrong, missed = sorted(system - gold), sorted(gold - system)
    for kind in kinds(match) if wrong or missed else ():
        for fix in list(_FINDERS[kind](wrong, missed, gold)):
            if set(fix.wrong) <= set(wrong) and set(fix.right) <= set(missed):
                wrong = [item for item in wrong if item not in fix.wrong]
                missed = [item for item in missed if item not in fix.right]
                yield kind, fix
