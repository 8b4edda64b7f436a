"""Stacking lines into blocks: a stretch of one column in one size of type, or a table's cell."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from whodid.formats.documents.pdf.cues import (
    dangles,
    ends_sentence,
    has_full_stop,
    starts_in_lower_case,
    word_count,
)
from whodid.formats.documents.pdf.page import Line, LinesByHeight

_WIDEST_SPACING = 2.9  # in ems, from baseline to baseline; double spacing takes up to 2.8
_TALLEST_CELL = 6  # lines


@dataclass(slots=True, eq=False)
class Block:
    lines: list[Line]
    left: float
    right: float
    is_woven: bool = False  # whether the file draws it a line at a time, in turn with another
    is_cell: bool = False

    @classmethod
    def of(cls, lines: list[Line]) -> "Block":
        return cls(lines, min([x.left for x in lines]), max([x.right for x in lines]))

    @property
    def top(self) -> float:
        return self.lines[0].baseline - 0.7 * self.lines[0].size

    @property
    def bottom(self) -> float:
        return self.lines[-1].baseline + 0.1 * self.lines[-1].size


def blocks_of(lines: list[Line]) -> list[Block]:
    """Group a page's lines into blocks, in the order in which they are drawn."""
    blocks = [block for stack in _stacks(LinesByHeight(lines)) for block in _cut_into_cells(stack)]
    blocks.sort(key=lambda block: block.lines[0].order)
    for first, second in pairwise(blocks):
        is_beside = first.right < second.left and max(first.top, second.top) < min(
            first.bottom, second.bottom
        )
        if is_beside and max(len(first.lines), len(second.lines)) <= _TALLEST_CELL:
            first.is_cell = second.is_cell = True
    return blocks


def _stacks(page: LinesByHeight) -> list[Block]:
    """Put each line under the one above it, if neither has another neighbour on that side."""
    above = {line: _lines_above(line, page) for line in page.lines}
    below: dict[Line, list[Line]] = defaultdict(list)  # the lines of the nearest row under each
    for line, uppers in above.items():
        for upper in uppers:
            if not below[upper] or line.baseline - below[upper][0].baseline < line.size / 2:
                below[upper].append(line)
    stacks: list[Block] = []
    stack_of: dict[Line, Block] = {}
    for line, uppers in above.items():
        is_alone = len(uppers) == 1 and below[uppers[0]] == [line]
        if is_alone and _can_take(stack := stack_of[uppers[0]], line, page):
            stack.lines.append(line)
            stack.left, stack.right = min(stack.left, line.left), max(stack.right, line.right)
        else:
            stacks.append(stack := Block([line], line.left, line.right))
        stack_of[line] = stack
    return stacks


def _lines_above(line: Line, page: LinesByHeight) -> list[Line]:
    """Return the lines of the nearest row above a line that overlap it."""
    found: list[Line] = []
    top, bottom = line.baseline - _WIDEST_SPACING * line.size, line.baseline - 0.6 * line.size
    for other in reversed(page.between(top, bottom)):
        if found and other.baseline < found[0].baseline - line.size / 2:
            break
        # An indented line may begin to the right of where the short line under it ends.
        is_indented = other.order + 1 == line.order and 0 < other.left - line.left < 9 * line.size
        if other.overlaps(line) or (is_indented and word_count(other.text) >= 5):
            found.append(other)
    return found


def _can_take(stack: Block, line: Line, page: LinesByHeight) -> bool:
    """Return whether a line has the stack's size, and adding it would enclose no other text."""
    last = stack.lines[-1]
    if abs(last.size - line.size) > 0.08 * line.size:
        # A line that is mostly in small capitals or a formula has another size by accident.
        is_odd_size = len(stack.lines) > 2 and line.baseline - last.baseline < 1.05 * (
            last.baseline - stack.lines[-2].baseline
        )
        if not (_may_wrap(last, line, stack) and (is_odd_size or starts_in_lower_case(line.text))):
            return False
    slack = 2 * line.size
    if line.left < stack.left - slack or line.right > stack.right + slack:
        members = set(stack.lines)
        others = page.between(stack.top, last.baseline)
        if any(other.overlaps(line) and other not in members for other in others):
            return False
    if line.left > stack.left + slack or line.right < stack.right - slack:
        return not any(
            other is not line and other.left < stack.right and stack.left < other.right
            for other in page.beside(line)
        )
    return True


def _may_wrap(upper: Line, lower: Line, stack: Block) -> bool:
    """Return whether a sentence can run from one line into the next."""
    return (
        word_count(upper.text) >= 3
        and upper.width > 0.7 * (stack.right - stack.left)
        and abs(upper.size - lower.size) < 0.25 * lower.size
        and not ends_sentence(upper.text)
    )


def _cut_into_cells(stack: Block) -> Iterator[Block]:
    """Cut a stack wherever the file draws something else in between, as a table's other cells.

    Some producers draw columns of prose in that way too, and those stay whole.
    """
    pairs = list(pairwise(stack.lines))
    jumps = [(upper, lower) for upper, lower in pairs if lower.order != upper.order + 1]
    if not jumps:
        yield stack
        return
    has_sentences = any(has_full_stop(line.text) for line in stack.lines)
    usual_step = median_low(lower.baseline - upper.baseline for upper, lower in pairs)
    widest_step = 1.15 * usual_step if has_sentences else 1.35 * stack.lines[0].size
    wrapped = {
        lower
        for upper, lower in jumps
        if lower.baseline - upper.baseline < widest_step
        and (starts_in_lower_case(lower.text) or dangles(upper.text))
        and _may_wrap(upper, lower, stack)
    }
    if 2 * len(jumps) > len(pairs) and len(wrapped) >= 0.3 * len(jumps):
        stack.is_woven = True
        yield stack
        return
    openers = {lower for _, lower in jumps} - wrapped
    cuts = [index for index, line in enumerate(stack.lines) if line in openers]
    for start, end in pairwise([0, *cuts, len(stack.lines)]):
        yield Block.of(stack.lines[start:end])
