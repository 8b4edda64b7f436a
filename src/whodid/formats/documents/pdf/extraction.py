"""Reading one page: its pieces of lines, without what a reader of the page would not read."""

from collections import defaultdict

import numpy as np

from whodid.formats.documents.pdf.letters import is_gibberish, repaired
from whodid.formats.documents.pdf.library import LoadedPage
from whodid.formats.documents.pdf.page import (
    NO_LETTERS,
    SCANNED,
    Font,
    LeaveOut,
    Line,
    Page,
)
from whodid.formats.documents.pdf.pieces import Pieces
from whodid.formats.documents.pdf.superscripts import (
    has_raised_text,
    without_marks,
)
from whodid.formats.documents.pdf.tokens import SLANTED, measure_tokens

_MOST_ON_A_SCAN = 150  # characters, as of a stamp or a header that was added to the picture


def extract_page(loaded: LoadedPage, number: int, leave_out: LeaveOut) -> Page:
    """Read the pieces of a page's lines."""
    page = Page(number, height=0.0)
    if loaded.length < _MOST_ON_A_SCAN and loaded.is_picture():
        page.problem = SCANNED
    if not loaded.length:
        return page
    with np.errstate(all="ignore"):  # A damaged file may give infinite positions.
        tokens = measure_tokens(loaded)
        if not len(tokens.start):
            return page
        pieces = Pieces(tokens)
    lines = pieces.lines(loaded)
    unreadable = _unreadable(lines, loaded, tokens.start[pieces.typical].tolist())
    if 4 * sum(len(line.text) for line in unreadable) > loaded.length:
        page.problem = NO_LETTERS
    else:
        leave_out("lines in a font that gives no real letters", len(unreadable))

    by_direction: dict[int, list[Line]] = defaultdict(list)
    directions = tokens.direction[pieces.first].tolist()
    are_on_page = np.logical_or.reduceat(tokens.is_on_page, pieces.first).tolist()
    for line, direction, is_on_page in zip(lines, directions, are_on_page, strict=True):
        if not is_on_page:
            leave_out("lines outside the page", 1)
        elif line not in unreadable:
            _clean(line, leave_out)
            if line.text:
                by_direction[direction].append(line)
    if by_direction.pop(SLANTED, None):
        leave_out("watermarks and other slanted text", 1)
    if by_direction:
        main = max(by_direction, key=lambda key: sum(len(x.text) for x in by_direction[key]))
        left, top, right, bottom = loaded.box
        page.height = right - left if main % 2 else top - bottom
        page.lines = by_direction.pop(main)
        page.turned = list(by_direction.values())
    return page


def _clean(line: Line, leave_out: LeaveOut) -> None:
    if has_raised_text(line.text):
        line.text, marks, line.opens_note = without_marks(line.text)
        leave_out("footnote marks", marks)
    line.text = repaired(line.text)


def _unreadable(lines: list[Line], loaded: LoadedPage, samples: list[int]) -> set[Line]:
    """Find the lines whose font gives no real letters. `samples` has a character of each."""
    groups: dict[tuple[Font, bool], list[Line]] = defaultdict(list)
    for line, sample in zip(lines, samples, strict=True):
        groups[line.font, loaded.has_no_unicode(sample)].append(line)
    unreadable: set[Line] = set()
    for (_, has_no_unicode), group in groups.items():
        # The symbols of a formula have no letters either, but they stand alone.
        text = " ".join([line.text for line in group if len(line.text) > 10])
        if is_gibberish(text, has_no_unicode=has_no_unicode):
            unreadable.update(group)
    return unreadable
