"""Removing what is printed around the text: running headers and footers, page and line numbers."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import chain, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from whodid.formats.documents.pdf.cues import ends_sentence
from whodid.formats.documents.pdf.page import LeaveOut, Line, Page, is_same_size

_PAGES_COMPARED = 4  # before a page, and after it
_MOST_ROWS = 6  # A header or a footer has at most this many rows.
_MARGIN = 0.2  # the share of the page's height in which they may stand
_LINES_OF_A_PAGE = 20  # at the least
_NUMBER = re.compile(r"\d{1,9}")
_PAGE_NUMBER = re.compile(
    r"[-–—\[(| ]*(?:(?:page|p\.|seite|página|pagina|sivu) ?)?"
    r"(?:(?:[A-Z][-–])?\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?: ?(?:of|/|von|de|sur) ?\d{1,4})?[-–—\])| ]*",
    re.I,
)
_INNER_PAGE_NUMBER = re.compile(r"- ?\d{1,4} ?-|Page \d{1,4} of \d{1,4}")


class _Row(NamedTuple):
    """The pieces at one height near the top or the bottom of a page."""

    lines: list[Line]
    text: str
    pattern: str  # the text without its numbers and spaces
    numbers: list[int]
    distance: float  # from the nearer edge of the page
    size: float
    is_set_off: bool  # whether more than a line's spacing parts it from the next row inward


class _Edges(NamedTuple):
    """A page with its outermost rows, from the outside in."""

    page: Page
    sides: tuple[list[_Row], list[_Row]]
    body_size: float
    turned: set[str]  # the patterns of the lines that run in another direction


def without_furniture(pages: Iterable[Page], leave_out: LeaveOut) -> Iterator[Page]:
    """Strip each page by comparing it with the pages around it."""
    window: deque[_Edges | None] = deque([None] * _PAGES_COMPARED, maxlen=2 * _PAGES_COMPARED + 1)
    edges = (_edges(page, leave_out) for page in pages)
    for entry in chain(edges, [None] * _PAGES_COMPARED):
        window.append(entry)
        if len(window) == window.maxlen and (current := window[_PAGES_COMPARED]):
            _strip(
                current, [other for other in window if other and other is not current], leave_out
            )
            yield current.page


def _edges(page: Page, leave_out: LeaveOut) -> _Edges:
    if numbers := _line_numbers(page.lines):
        leave_out("line numbers", len(numbers))
        page.lines = [line for line in page.lines if line not in numbers]
    rows: list[list[Line]] = []
    sizes: Counter[float] = Counter()
    for line in sorted(page.lines, key=attrgetter("baseline")):
        sizes[round(line.size, 1)] += len(line.text)
        if rows and line.baseline - rows[-1][0].baseline < 0.4 * line.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    steps = sorted(below[0].baseline - above[0].baseline for above, below in pairwise(rows))
    spacing = steps[len(steps) // 3] if len(steps) > 5 else 0.0
    sides = _side(rows, 0.0, page, spacing), _side(rows[::-1], page.height, page, spacing)
    turned = {_pattern(line.text) for lines in page.turned for line in lines}
    return _Edges(page, sides, max(sizes, key=sizes.__getitem__, default=0.0), turned)


def _side(rows: list[list[Line]], edge: float, page: Page, spacing: float) -> list[_Row]:
    side = []
    for index, lines in enumerate(rows[:_MOST_ROWS]):
        baseline, size = lines[0].baseline, lines[0].size
        if abs(baseline - edge) > (0.5 if edge and not index else _MARGIN) * page.height:
            break
        step = abs(rows[index + 1][0].baseline - baseline) if index + 1 < len(rows) else page.height
        text = " ".join(line.text for line in sorted(lines, key=attrgetter("left")))
        numbers = [int(number) for number in _NUMBER.findall(text)]
        is_set_off = step > max(1.5 * size, min(1.2 * spacing, 3 * size))
        side.append(
            _Row(lines, text, _pattern(text), numbers, abs(baseline - edge), size, is_set_off)
        )
    return side


def _pattern(text: str) -> str:
    return _NUMBER.sub("", text).replace(" ", "")


def _strip(edges: _Edges, others: list[_Edges], leave_out: LeaveOut) -> None:
    page = edges.page
    removed: set[Line] = set()
    for side, rows in enumerate(edges.sides):
        count = 0
        for index, row in enumerate(rows):
            is_number = bool(_PAGE_NUMBER.fullmatch(row.text)) and len(row.lines) <= 3
            if not (is_number and index == 0) and not _is_running(row, side, edges, others):
                break
            # Rows count only as far as a gap, since a text may itself repeat from page to page.
            if row.is_set_off or not is_same_size(row.size, edges.body_size):
                count = index + 1
        for row in rows[:count]:
            is_number = bool(_PAGE_NUMBER.fullmatch(row.text))
            leave_out("page numbers" if is_number else "running headers and footers", 1)
            removed.update(row.lines)
    page.lines = [line for line in page.lines if line not in removed]
    if numbers := _inner_page_numbers(page):
        leave_out("page numbers", len(numbers))
        page.lines = [line for line in page.lines if line not in numbers]
    for lines in page.turned:
        kept = [x for x in lines if sum(_pattern(x.text) in o.turned for o in others) < 2]
        leave_out("running headers and footers", len(lines) - len(kept))
        lines[:] = kept


def _inner_page_numbers(page: Page) -> set[Line]:
    """Find the old page numbers of a document that was printed again, which may be anywhere."""
    found = {line for line in page.lines if _INNER_PAGE_NUMBER.fullmatch(line.text)}
    if len(page.lines) > 1:
        last, above = nlargest(2, page.lines, key=attrgetter("baseline"))
        if last.text == str(page.number) and last.baseline - above.baseline > 2 * last.size:
            found.add(last)
    return found


def _is_running(row: _Row, side: int, edges: _Edges, others: list[_Edges]) -> bool:
    """Return whether other pages have the same row, or their page number, at the same height."""
    is_body_size = is_same_size(row.size, edges.body_size)
    is_far_out = row.distance < 0.07 * edges.page.height
    may_be_prose = is_body_size and ends_sentence(row.text) and not is_far_out
    is_heading = row.size > 1.15 * edges.body_size and not is_far_out
    repeats = 0
    for other in others:
        pages_apart = other.page.number - edges.page.number
        for twin in other.sides[side]:
            if abs(twin.distance - row.distance) > row.size or not is_same_size(
                twin.size, row.size
            ):
                continue
            if twin.text == row.text:
                repeats += 1
            elif not (may_be_prose or is_heading) and _counts_pages(row, twin, pages_apart):
                return True
    if may_be_prose:
        return repeats >= min(3, max(1, len(others))) and len(edges.page.lines) > 2 * len(row.lines)
    return repeats > 0


def _counts_pages(row: _Row, twin: _Row, pages_apart: int) -> bool:
    """Return whether a number in two rows differs by as much as their pages do."""
    if row.pattern == twin.pattern:
        steps = [b - a for a, b in zip(row.numbers, twin.numbers, strict=False)]
        return pages_apart in steps or (len(row.pattern) > 20 and steps.count(0) > 2)
    # The title beside the page number may change, and the two may swap sides.
    return any(a + pages_apart == b for a in _outer_numbers(row) for b in _outer_numbers(twin))


def _outer_numbers(row: _Row) -> list[int]:
    """Return the page numbers that stand apart at either end of a row."""
    ends = min(row.lines, key=attrgetter("left")), max(row.lines, key=attrgetter("right"))
    is_wide = len(row.lines) == 1 or ends[1].left - ends[0].right > 2 * row.size
    texts = [line.text for line in ends if is_wide and _PAGE_NUMBER.fullmatch(line.text)]
    return [int(number) for text in texts for number in _NUMBER.findall(text)[:1]]


def _line_numbers(lines: list[Line]) -> set[Line]:
    """Find columns of numbers that count the lines beside them, by ones, fives or tens."""
    columns: dict[int, list[Line]] = defaultdict(list)
    numbers = [line for line in lines if line.text.isdecimal() and len(line.text) < 6]
    column, reached = 0, float("-inf")
    for line in sorted(numbers, key=attrgetter("left")):
        column += line.left > reached
        reached = max(reached, line.right)
        columns[column].append(line)
    found: set[Line] = set()
    for candidates in columns.values():
        candidates.sort(key=attrgetter("baseline"))
        for step in (1, 5, 10):
            pairs = [(a, b) for a, b in pairwise(candidates) if int(b.text) - int(a.text) == step]
            if len(pairs) >= (4 if step == 1 else 2) and _are_line_numbers(pairs, step, lines):
                found.update(chain.from_iterable(pairs))
    return found


def _are_line_numbers(pairs: list[tuple[Line, Line]], step: int, lines: list[Line]) -> bool:
    """Return whether numbers count lines, and not a table's rows, paragraphs or an axis."""
    spacing = median(b.baseline - a.baseline for a, b in pairs) / step
    first, last = pairs[0][0], pairs[-1][1]
    beside = [x for x in lines if first.baseline <= x.baseline <= last.baseline]
    prose = [line for line in beside if line.text.count(" ") >= 3]
    is_mostly_prose = bool(prose) and 4 * len(prose) >= len(beside) - len(pairs)
    are_years = 1500 < int(first.text) < 2100
    if not ((is_mostly_prose and not are_years) or len(pairs) >= _LINES_OF_A_PAGE):
        return False
    size = (prose or beside)[0].size
    crossing = sum(line.overlaps(last) for line in prose)
    return 0.9 * size < spacing < 2.8 * size and 4 * crossing <= len(prose)
