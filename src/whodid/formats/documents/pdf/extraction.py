"""From a page's characters to pieces of lines, each of which lies within one column or cell."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from whodid.formats.documents.pdf.letters import is_gibberish, repaired
from whodid.formats.documents.pdf.library import Floats, Integers, LoadedPage
from whodid.formats.documents.pdf.page import NO_LETTERS, SCANNED, WIDEST_SPACE, Font, Line, Page
from whodid.formats.documents.pdf.superscripts import (
    LOWERED,
    RAISED,
    has_raised_text,
    without_marks,
)
from whodid.formats.documents.pdf.tokens import SLANTED, Tokens, measure_tokens, with_plain_hyphens

LeaveOut = Callable[[str, int], None]
Flags = NDArray[np.bool_]

_NEXT_PIECE = "\ufdd2"
_LONGEST_SUPERSCRIPT = 4  # tokens
_MOST_ON_A_SCAN = 150  # characters, as of a stamp or a header that was added to the picture


def extract_page(loaded: LoadedPage, number: int, leave_out: LeaveOut) -> Page:
    """Read the pieces of a page's lines."""
    page = Page(number, height=0.0)
    if loaded.length < _MOST_ON_A_SCAN and loaded.is_picture():
        page.problem = SCANNED
    if not loaded.length:
        return page
    codes = loaded.code_points()
    with np.errstate(all="ignore"):  # A damaged file may give infinite positions.
        tokens = measure_tokens(loaded, codes)
        if not len(tokens.start):
            return page
        pieces = _Pieces(tokens, with_plain_hyphens(codes))
    lines = pieces.lines(loaded)
    unreadable = _unreadable(lines, loaded, tokens.start[pieces.typical].tolist())
    if 4 * sum(len(line.text) for line in unreadable) > loaded.length:
        page.problem = NO_LETTERS
    else:
        leave_out("lines in a font that gives no real letters", len(unreadable))

    by_direction: dict[int, list[Line]] = defaultdict(list)
    directions = tokens.direction[pieces.first].tolist()
    are_on_page = tokens.is_on_page[pieces.first].tolist()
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


class _Pieces:
    """Runs of tokens that are drawn one after another on one line, with no wide gap."""

    def __init__(self, tokens: Tokens, codes: Integers) -> None:
        self._tokens, self._codes = tokens, codes
        left, right = tokens.left, tokens.right
        gap = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:])
        self._gap: Floats = np.append(np.inf, gap / np.maximum(tokens.size[1:], tokens.size[:-1]))
        self._opens = self._opening_tokens()
        self.first = np.flatnonzero(self._opens)
        self._piece_of = np.cumsum(self._opens) - 1
        self.typical = self._typical_tokens()

    def _typical_tokens(self) -> Integers:
        """Pick for each piece a token of its median size, which gives it a baseline and a font."""
        tokens = self._tokens
        lengths = tokens.end - tokens.start
        by_size = np.lexsort((lengths, tokens.size.round(1), self._piece_of))
        weights = (lengths * np.clip(tokens.size, 1, 100).astype(np.int64) ** 2)[by_size]
        totals = np.add.reduceat(weights, self.first)
        return by_size[np.searchsorted(np.cumsum(weights), np.cumsum(totals) - totals // 2)]

    def _opening_tokens(self) -> Flags:
        tokens = self._tokens
        larger = np.maximum(tokens.size[1:], tokens.size[:-1])
        smaller = np.minimum(tokens.size[1:], tokens.size[:-1])
        is_apart = (
            (np.abs(np.diff(tokens.baseline)) > 0.6 * larger)
            | (larger > 2.2 * smaller)
            | (np.diff(tokens.direction) != 0)
        )
        opens: Flags = np.append(True, is_apart) | ~(self._gap <= WIDEST_SPACE)
        opens[1:] &= ~self._are_subscripts_under_superscripts(larger)
        # A number that opens a line may be a line number, which can stand close to the text.
        code = self._codes[tokens.start]
        others = np.cumsum((code < ord("0")) | (code > ord("9")))
        others_before_piece = np.maximum.accumulate(np.where(opens, np.append(0, others[:-1]), 0))
        follows_number = np.append(False, (others == others_before_piece)[:-1])
        return opens | (follows_number & (self._gap > 0.4))

    def _are_subscripts_under_superscripts(self, larger: Floats) -> Flags:
        tokens = self._tokens
        padded = np.append(np.zeros(_LONGEST_SUPERSCRIPT), tokens.size[:-1])
        base_size = np.max([padded[i : i + len(larger)] for i in range(_LONGEST_SUPERSCRIPT)], 0)
        step_back = tokens.right[:-1] - tokens.left[1:]
        is_under = (step_back > 0) & (step_back < 2 * base_size)
        is_close = np.abs(np.diff(tokens.baseline)) < 0.85 * base_size
        are_small: Flags = larger < 0.85 * base_size
        return are_small & is_under & is_close

    def lines(self, loaded: LoadedPage) -> list[Line]:
        tokens, first = self._tokens, self.first
        return list(
            map(
                Line,
                self._texts(),
                np.minimum.reduceat(tokens.left, first).tolist(),
                np.maximum.reduceat(tokens.right, first).tolist(),
                tokens.baseline[self.typical].tolist(),
                tokens.size[self.typical].tolist(),
                self._fonts(loaded),
                range(len(first)),
            )
        )

    def _fonts(self, loaded: LoadedPage) -> list[Font]:
        """Give each piece its font. It counts as bold only if it also begins and ends so."""
        start = self._tokens.start
        fonts = list(map(loaded.font, start[self.typical].tolist()))
        lasts = np.append(self.first[1:], len(start)) - 1
        for piece, font in enumerate(fonts):
            if font.is_bold:
                ends = start[self.first[piece]], start[lasts[piece]]
                is_bold = all(loaded.font(int(index)).is_bold for index in ends)
                fonts[piece] = Font(font.family, is_bold)
        return fonts

    def _texts(self) -> list[str]:
        """Spell the pieces, with single spaces and with brackets around what is raised."""
        tokens, codes, opens = self._tokens, self._codes, self._opens
        main = self.typical[self._piece_of]
        rise = (tokens.baseline[main] - tokens.baseline) / tokens.size[main]
        is_raised = (rise > 0.15) & (tokens.size < 0.92 * tokens.size[main]) | (rise > 0.28)
        continues_raised = np.append(False, is_raised[:-1]) & is_raised & ~opens
        is_spaced = np.append(False, tokens.start[1:] > tokens.end[:-1])
        # PDFium also puts a line break before and after a superscript, where there is no gap.
        is_false_break = (codes[tokens.start - 1] == ord("\n")) & (self._gap < 0.12)
        has_space = (is_spaced & ~is_false_break) | (self._gap > 0.25)

        # Each character has four slots: a separator, a bracket, itself and a bracket.
        slots = np.zeros((len(codes) + 1, 4), np.int64)
        steps = np.zeros(len(codes) + 1, np.int64)
        steps[tokens.start] += 1
        steps[tokens.end] -= 1
        is_text = (codes > 0) & (codes <= 0x10FFFF) & ((codes < 0xFDD0) | (codes > 0xFDEF))
        slots[:-1, 2] = np.where(is_text, codes, 0xFFFD) * np.cumsum(steps)[:-1]
        slots[tokens.start, 0] = np.where(opens, ord(_NEXT_PIECE), has_space * ord(" "))
        slots[tokens.start[is_raised & ~continues_raised], 1] = ord(RAISED)
        slots[tokens.end[is_raised & ~np.append(continues_raised[1:], False)] - 1, 3] = ord(LOWERED)
        text = slots[slots > 0].astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        paired = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        return paired.split(_NEXT_PIECE)[1:]
