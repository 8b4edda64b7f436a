"""Measuring where a page's words stand, with a few calls into PDFium for each word."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whodid.formats.documents.pdf.library import Flags, Floats, Integers, LoadedPage
from whodid.formats.documents.pdf.spaces import missed_spaces

SLANTED = 4  # the direction of text that runs along no edge of the page, as a watermark does

# A token is a word, except that these characters stand alone, since each may be a footnote mark.
_MARKS = "0123456789*†‡§¶∗[("
_SPACES = " \t\r\n\xa0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u3000"
_PDFIUM_HYPHENS = (0x2, 0xFFFE)  # PDFium writes one of these for a hyphen and a line break.
_LETTER, _SPACE, _MARK = range(3)
_KINDS = np.full(0x10000, _LETTER, np.int8)
_KINDS[[ord(space) for space in _SPACES]] = _SPACE
_KINDS[[*map(ord, _MARKS), *_PDFIUM_HYPHENS]] = _MARK
_COSINES, _SINES = np.array([1, 0, -1, 0, 1]), np.array([0, 1, 0, -1, 0])


class Tokens(NamedTuple):
    """A page's tokens in drawing order. Each is measured with the page turned to set it upright."""

    codes: Integers  # These are the codes of all the page's characters.
    start: Integers  # the index of each token's first character
    end: Integers
    left: Floats
    right: Floats
    baseline: Floats
    size: Floats
    direction: Integers  # in quarter turns anticlockwise, or SLANTED
    is_on_page: Flags
    is_drawn_apart: Flags  # whether another command draws it than draws the token before
    is_spaced: Flags  # whether a space comes before it


def measure_tokens(page: LoadedPage) -> Tokens:
    """Split a page's characters into tokens, and measure them."""
    tokens = _measure_words(page)
    main_direction = int(np.bincount(tokens.direction, minlength=SLANTED)[:SLANTED].argmax())
    return _measure_words(page) if page.turn(main_direction) else tokens


def _measure_words(page: LoadedPage) -> Tokens:
    codes = page.code_points()
    kinds = _KINDS[np.minimum(codes, 0xFFFF)]
    codes[(codes == _PDFIUM_HYPHENS[0]) | (codes == _PDFIUM_HYPHENS[1])] = ord("-")
    codes[_drawn_soft_hyphens(page, codes)] = ord("-")
    spaces = np.array(missed_spaces(page, codes), np.int64)
    tokens, rise = _measure(page, codes, kinds, spaces)
    last = codes[tokens.end - 1]
    ends_in_letter = (last >= ord("a")) & (last <= ord("z"))
    # A footnote mark may be a letter or a roman numeral, and PDFium may miss a line break.
    is_uneven = ((rise > 0.1) & ends_in_letter) | (rise < -1)
    suspects = np.flatnonzero(is_uneven & (tokens.end - tokens.start > 1))
    if not len(suspects):
        return tokens
    for start, end in zip(tokens.start[suspects], tokens.end[suspects], strict=True):
        kinds[start:end] = _MARK  # Each character is then measured separately.
    return _measure(page, codes, kinds, spaces)[0]


def _drawn_soft_hyphens(page: LoadedPage, codes: Integers) -> Integers:
    """Find the hyphens within a line that are named as soft ones, but take room like any other."""
    inside = np.flatnonzero((codes[:-1] == 0xAD) & (codes[1:] > ord(" ")))
    left, top, right, bottom = page.boxes(inside.tolist()).T
    return np.extract(right - left > 0.1 * np.abs(top - bottom), inside)


def _measure(
    page: LoadedPage, codes: Integers, kinds: NDArray[np.int8], spaces: Integers
) -> tuple[Tokens, Floats]:
    """Return the tokens, and how many ems each one's last character is above its baseline."""
    is_letter, is_visible = kinds == _LETTER, kinds != _SPACE
    is_joined = is_letter[1:] & is_letter[:-1]
    is_joined[spaces - 1] = False
    start = np.flatnonzero(is_visible & np.append(True, ~is_joined))
    end = np.flatnonzero(is_visible & np.append(~is_joined, True)) + 1
    firsts = start.tolist()
    a, b, c, d, e, f = page.matrices(firsts).T
    is_drawn_apart = (np.diff(e, prepend=np.inf) != 0) | (np.diff(f, prepend=np.inf) != 0)
    font_size = page.font_sizes(firsts)
    size = np.abs(font_size * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
    turns = np.arctan2(b, a) / (np.pi / 2) + 2 * (font_size < 0)
    is_slanted = np.abs(turns - np.rint(turns)) > 0.12
    direction = np.where(is_slanted, SLANTED, np.rint(turns).astype(np.int64) % 4)

    x, y = page.origins(firsts).T
    page_left, page_top, page_right, page_bottom = page.box
    is_on_page = (x > page_left - 1) & (x < page_right) & (y > page_bottom) & (y < page_top)
    left, baseline, _, _ = _upright((x, y, x, y), direction)
    last_left, _, right, last_bottom = _upright(tuple(page.boxes((end - 1).tolist()).T), direction)
    _, top, _, _ = _upright(page.box, direction)
    is_backward = last_left < left - size / 4  # as in Arabic and Hebrew
    right = np.where(is_backward, left + size / 2, right)
    left = np.where(is_backward, last_left, left)
    size = _believable(size, (right - left) / (end - start))
    is_spaced = np.isin(start, spaces)
    is_spaced[1:] |= start[1:] > end[:-1]
    tokens = Tokens(
        codes,
        start,
        end,
        left,
        right,
        baseline - top,
        size,
        direction,
        is_on_page,
        is_drawn_apart,
        is_spaced,
    )
    return tokens, (baseline - last_bottom) / size


def _upright(
    box: tuple[Floats | float, ...], direction: Integers
) -> tuple[Floats, Floats, Floats, Floats]:
    """Turn boxes so that their text runs to the right, and let y grow downward."""
    cosine, sine = _COSINES[direction], _SINES[direction]
    x0, y0, x1, y1 = box
    across = x0 * cosine + y0 * sine, x1 * cosine + y1 * sine
    down = x0 * sine - y0 * cosine, x1 * sine - y1 * cosine
    return np.minimum(*across), np.minimum(*down), np.maximum(*across), np.maximum(*down)


def _believable(size: Floats, letter_width: Floats) -> Floats:
    """Replace the sizes of bitmap fonts, which state any number, by one that suits the letters."""
    is_wrong = (letter_width > 2 * size) | (letter_width < size / 20)
    if 2 * is_wrong.sum() > len(size):
        size = np.where(is_wrong, 2.1 * np.median(letter_width[is_wrong]), size)
    return np.fmax(size, 0.5)
