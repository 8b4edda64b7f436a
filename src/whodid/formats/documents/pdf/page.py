"""The lines of a page. Distances are in points from the top left corner, with the text upright."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

LeaveOut = Callable[[str, int], None]  # counts things of a kind that are not read

SCANNED, NO_LETTERS, DAMAGED = "scanned", "no letters", "damaged"
WIDEST_SPACE = 0.7  # in ems; a wider gap may part two columns

# A real page has fewer lines than this near any one height. The cap keeps time linear on others.
_MOST_NEIGHBOURS = 400


class Font(NamedTuple):
    family: str
    is_bold: bool


@dataclass(slots=True, eq=False)
class Line:
    """A line of one column or cell, or a piece of one."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: Font
    order: int  # This is the line's position in the page's drawing order.
    opens_note: bool = False  # whether it began with a footnote's raised number
    has_label: bool = False  # whether a tab follows its first word, as in "(a)   the tenant"

    @property
    def width(self) -> float:
        return self.right - self.left

    def overlaps(self, other: "Line") -> bool:
        """Return whether one of the two lines is at least partly above the other."""
        return self.left < other.right and other.left < self.right


@dataclass(slots=True)
class Page:
    """A page's lines, in the direction in which most of its text runs."""

    number: int
    height: float
    lines: list[Line] = field(default_factory=list)
    turned: list[list[Line]] = field(default_factory=list)  # the lines of each other direction
    problem: str | None = None  # why some or all of its text could not be read


class LinesByHeight:
    """Lines sorted from the top down, so that those near a height are found quickly."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.lines = sorted(lines, key=attrgetter("baseline"))
        self._baselines = [line.baseline for line in self.lines]

    def between(self, top: float, bottom: float) -> list[Line]:
        start = bisect_left(self._baselines, top)
        end = bisect_right(self._baselines, bottom)
        return self.lines[max(start, end - _MOST_NEIGHBOURS) : end]

    def beside(self, line: Line) -> list[Line]:
        """Return the lines at the same height as a line, itself included."""
        return self.between(line.baseline - line.size / 2, line.baseline + line.size / 2)


def is_same_size(first: float, second: float) -> bool:
    return abs(first - second) <= 0.06 * max(first, second)
