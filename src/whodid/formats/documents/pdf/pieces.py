"""Grouping a page's tokens into pieces of lines, each within one column or cell."""

import numpy as np

from whodid.formats.documents.pdf.library import Flags, Floats, Integers, LoadedPage
from whodid.formats.documents.pdf.page import WIDEST_SPACE, Font, Line
from whodid.formats.documents.pdf.superscripts import LOWERED, RAISED
from whodid.formats.documents.pdf.tokens import Tokens

_NEXT_PIECE = "\ufdd2"
_MOST_ALIGNED_BY_CHANCE = 7
_LONGEST_SUPERSCRIPT = 4  # tokens


class Pieces:
    """Runs of tokens that are drawn one after another on one line, with no wide gap."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._codes = tokens, tokens.codes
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
        middles = np.searchsorted(np.cumsum(weights), np.cumsum(totals) - totals // 2)
        return np.asarray(by_size[middles])

    def _opening_tokens(self) -> Flags:
        tokens = self._tokens
        larger = np.maximum(tokens.size[1:], tokens.size[:-1])
        smaller = np.minimum(tokens.size[1:], tokens.size[:-1])
        is_apart = (
            (np.abs(np.diff(tokens.baseline)) > 0.6 * larger)
            | (larger > np.where(self._gap[1:] > 0.2, 1.6, 2.2) * smaller)
            | (np.diff(tokens.direction) != 0)
        )
        opens: Flags = np.append(True, is_apart)
        opens |= ~((self._gap <= WIDEST_SPACE) | self._follow_stretched_spaces(opens))
        opens[1:] &= ~self._are_subscripts_under_superscripts(larger)
        # A number that opens a line may be a line number, which can stand close to the text.
        code = self._codes[tokens.start]
        others = np.cumsum((code < ord("0")) | (code > ord("9")))
        others_before_piece = np.maximum.accumulate(np.where(opens, np.append(0, others[:-1]), 0))
        follows_number = np.append(False, (others == others_before_piece)[:-1])
        opens |= follows_number & (self._gap > 0.4)
        return opens

    def _follow_stretched_spaces(self, opens_line: Flags) -> Flags:
        """Find the gaps that are as wide as the next or the last, as in a justified line."""
        spaces = np.flatnonzero((self._gap > 0.15) | opens_line)
        widths = np.where(opens_line[spaces], np.nan, self._gap[spaces])
        is_word = self._codes[self._tokens.start[spaces]] > ord("9")  # Columns of figures are even.
        is_even = (np.abs(np.diff(widths)) < 0.02) & (is_word[1:] | is_word[:-1])
        follows = np.zeros(len(opens_line), np.bool_)
        follows[spaces] = np.append(is_even, False) | np.append(False, is_even)
        # A gutter may be as wide by chance, but many lines begin at its right edge.
        wide = np.flatnonzero((self._gap > WIDEST_SPACE) & self._tokens.is_drawn_apart)
        edges = self._tokens.left[wide].round(2)
        _, edge_of, counts = np.unique(edges, return_inverse=True, return_counts=True)
        follows[wide[counts[edge_of] > _MOST_ALIGNED_BY_CHANCE]] = False
        return follows

    def _are_subscripts_under_superscripts(self, larger: Floats) -> Flags:
        tokens = self._tokens
        padded = np.append(np.zeros(_LONGEST_SUPERSCRIPT), tokens.size[:-1])
        base_size = np.max([padded[i : i + len(larger)] for i in range(_LONGEST_SUPERSCRIPT)], 0)
        step_back = tokens.right[:-1] - tokens.left[1:]
        is_under = (step_back > 0) & (step_back < 2 * base_size)
        is_close = np.abs(np.diff(tokens.baseline)) < 0.85 * base_size
        return np.asarray((larger < 0.85 * base_size) & is_under & is_close)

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
        # PDFium also puts a line break before and after a superscript, where there is no gap.
        is_false_break = (codes[tokens.start - 1] == ord("\n")) & (self._gap < 0.12)
        has_space = (tokens.is_spaced & ~is_false_break) | (self._gap > 0.25)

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
