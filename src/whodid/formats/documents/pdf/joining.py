"""Joining the pieces of a line, but never across the gap between two columns or cells."""

from operator import attrgetter

from whodid.formats.documents.pdf.cues import dangles
from whodid.formats.documents.pdf.lists import is_label
from whodid.formats.documents.pdf.page import (
    WIDEST_SPACE,
    LeaveOut,
    Line,
    LinesByHeight,
    is_same_size,
)
from whodid.formats.documents.pdf.superscripts import is_mark
from whodid.text.vocabulary import ranks

# Gaps are in ems.
_WIDEST_TAB = 8.0
_WIDEST_STRETCH = 14.0
_WIDEST_LOOSE_SPACE = 1.6  # Justified text stretches further, but then other lines span the gap.


def whole_lines(pieces: list[Line], leave_out: LeaveOut) -> list[Line]:
    """Join pieces into lines, and number these in the order in which they are drawn."""
    pieces = _with_drop_caps_joined(pieces)
    page = LinesByHeight(pieces)
    joins: list[tuple[Line, Line]] = []
    taken: set[Line] = set()
    for piece in sorted(pieces, key=attrgetter("left")):
        before = _piece_before(piece, page)
        if before and before not in taken and _belong_together(before, piece, page):
            taken.add(before)
            joins.append((before, piece))
    line_of: dict[Line, Line] = {}
    for before, piece in joins:
        line = line_of[piece] = line_of.get(before, before)
        if _is_raised_mark(piece, line):
            leave_out("footnote marks", 1)
            line.right = piece.right
        else:
            _append(line, piece)
    lines = [piece for piece in pieces if piece not in line_of]
    for order, line in enumerate(lines):
        line.order = order
    return lines


def _piece_before(piece: Line, page: LinesByHeight) -> Line | None:
    """Return the nearest piece to the left on the same line."""
    nearest = None
    for other in page.between(piece.baseline - 0.6 * piece.size, piece.baseline + 0.8 * piece.size):
        is_level = abs(other.baseline - piece.baseline) < 0.55 * max(other.size, piece.size)
        overlap = piece.size * (1.2 if other.order + 1 == piece.order else 0.5)
        is_before = other.left < piece.left and other.right < piece.left + overlap
        if is_level and is_before and (nearest is None or other.right > nearest.right):
            nearest = other
    return nearest


def _belong_together(before: Line, piece: Line, page: LinesByHeight) -> bool:
    size = min(before.size, piece.size)
    gap = (piece.left - before.right) / size
    if gap > 0.3 and before.size < 0.65 * piece.size and len(before.text) > 3:
        return False  # A much smaller word labels an icon beside the text.
    if gap <= WIDEST_SPACE:
        return True
    is_drawn_next = piece.order == before.order + 1
    if is_label(before.text) and _opens_line(before, page, is_drawn_next=is_drawn_next):
        if piece.text[0].isdigit() and before.text[0].isdigit():
            return False
        is_level = abs(before.baseline - piece.baseline) < 0.3
        looks_alike = len(before.text) == 1 or (is_level and is_same_size(before.size, piece.size))
        return gap < _WIDEST_TAB if is_drawn_next else gap < 3 and looks_alike
    widest = _WIDEST_STRETCH if is_drawn_next else _WIDEST_LOOSE_SPACE
    return gap < widest and _is_space(before, piece, page)


def _is_space(before: Line, piece: Line, page: LinesByHeight) -> bool:
    """Return whether a gap is a wide space, and not a gutter shared with the lines around it."""
    size = min(before.size, piece.size)
    gap = (piece.left - before.right) / size
    spans_above = spans_below = is_flush = False
    aligned = 0
    for other in page.between(piece.baseline - 5 * size, piece.baseline + 5 * size):
        distance = (other.baseline - piece.baseline) / size
        if other.left < before.right and other.right > piece.left:
            spans_above |= -2.6 < distance < -0.5
            spans_below |= 0.5 < distance < 2.6
            is_flush |= abs(other.right - piece.right) < 0.3 and " " not in piece.text
        elif abs(distance) > 0.5:
            aligned += abs(other.left - piece.left) < 0.1 * size
    if is_flush and (spans_above or spans_below) and aligned < 2:
        return True
    if aligned and piece.order != before.order + 1:
        return False
    if spans_above and spans_below:
        return gap < (4 if aligned else _WIDEST_TAB)
    if aligned >= 2:
        return False
    if spans_above or spans_below:
        return gap < (_WIDEST_LOOSE_SPACE if aligned else 4)
    return gap < _WIDEST_LOOSE_SPACE and piece.order == before.order + 1


def _opens_line(label: Line, page: LinesByHeight, *, is_drawn_next: bool) -> bool:
    """Return whether a label opens an item, and does not end the column to its left."""
    before = _piece_before(label, page)
    if before is None or before.order != label.order - 1:
        return True
    is_apart = is_label(before.text) or label.left - before.right > 1.5 * label.size
    return is_drawn_next and is_apart


def _is_raised_mark(piece: Line, line: Line) -> bool:
    is_raised = line.baseline - piece.baseline > 0.15 * line.size
    return is_raised and piece.size < 0.92 * line.size and is_mark(piece.text)


def _append(line: Line, piece: Line) -> None:
    gap = (piece.left - line.right) / piece.size
    separator = " " if gap > 0.12 else ""
    is_labelled = is_label(line.text)
    is_run_in_heading = line.font.is_bold and not piece.font.is_bold and piece.text[0].isupper()
    if _is_raised_mark(line, piece):
        line.text, separator, line.opens_note = "", "", True
    elif is_labelled or line.text.isdecimal():
        line.has_label |= gap > WIDEST_SPACE
    elif is_run_in_heading and gap > WIDEST_SPACE and not dangles(line.text):
        separator = "\n"
    if len(piece.text) > len(line.text) or is_labelled:
        line.size, line.baseline, line.font = piece.size, piece.baseline, piece.font
    if not piece.font.is_bold and line.font.is_bold:
        line.font = piece.font
    line.text += separator + piece.text
    line.right = max(line.right, piece.right)


def _with_drop_caps_joined(pieces: list[Line]) -> list[Line]:
    """Put a capital that is several lines tall at the start of the first of these lines."""
    capitals = [piece for piece in pieces if len(piece.text) <= 2 and piece.text.isupper()]
    if not capitals:
        return pieces
    page, joined = LinesByHeight(pieces), set()
    for capital in capitals:
        beside = [
            line
            for line in page.between(capital.baseline - 0.8 * capital.size, capital.baseline + 2)
            if 1.8 * line.size < capital.size and abs(line.left - capital.right) < 1.5 * line.size
        ]
        if beside:
            first = beside[0]
            space = " " if _is_word(capital.text, first.text) else ""
            first.text = capital.text + space + first.text
            for line in beside:
                line.left = capital.left
            joined.add(capital)
    return [piece for piece in pieces if piece not in joined]


def _is_word(capital: str, rest: str) -> bool:
    """Return whether a drop cap is a word, as "A" is before "storm" but not before "fter"."""
    word = rest.partition(" ")[0].rstrip(",.").lower()
    known = ranks()
    rank_apart = known.get(word, len(known) + 1)
    return capital in ("A", "I") and rank_apart < known.get(capital.lower() + word, len(known) + 1)
