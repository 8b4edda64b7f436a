"""Cutting a block into paragraphs, headings, captions and list items.

A cut after a full stop changes no sentence. The hard case is a line that ends without one: it is
either wrapped or the end of a heading, an item or a cell.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from whodid.formats.documents.pdf.blocks import Block
from whodid.formats.documents.pdf.cues import (
    HYPHENS,
    dangles,
    ends_sentence,
    has_full_stop,
    starts_caption,
    starts_in_lower_case,
    word_count,
)
from whodid.formats.documents.pdf.lists import is_bullet, item_label
from whodid.formats.documents.pdf.page import Line

_ENDS_ITEM = re.compile(r"(?:;|[;,] (?:and|or|and/or|but|plus))$")
_FIELD = re.compile(r"[A-Z][\w/ ]{0,20}: ")


@dataclass(slots=True, eq=False)
class Paragraph:
    """A paragraph, or as much of one as lies in one block."""

    lines: list[Line]
    page: int
    block: Block
    label: str  # This is the bullet or number, if the paragraph is a list item.

    @property
    def is_caption(self) -> bool:
        return starts_caption(self.lines[0].text)


def paragraphs_of(block: Block, page: int) -> Iterator[Paragraph]:
    lines = block.lines
    steps = [lower.baseline - upper.baseline for upper, lower in pairwise(lines)]
    start = 0
    for index in range(1, len(lines) + 1):
        if index == len(lines) or _opens_paragraph(block, index, start, steps):
            yield Paragraph(lines[start:index], page, block, item_label(lines[start]))
            start = index


def _opens_paragraph(block: Block, index: int, start: int, steps: list[float]) -> bool:
    """Return whether a line opens a new paragraph. The current one began at line `start`."""
    first, upper, line = block.lines[start], block.lines[index - 1], block.lines[index]
    label = item_label(line)
    if line.opens_note or is_bullet(label):
        return True
    is_spaced = steps[index - 1] > 1.2 * min(steps[max(0, index - 3) : index + 2]) + 0.5
    is_full = _is_full(block, index)
    is_dash_of_aside = label in ("–", "—") and item_label(first) != label and not line.has_label
    if is_dash_of_aside and is_full and not is_spaced and upper.text[-1].islower():
        return not starts_in_lower_case(line.text[1:].lstrip())
    if label:
        return (
            is_spaced
            or not is_full
            or word_count(upper.text) < 5
            or _opens_item(first, upper, line)
        )
    if is_spaced and starts_caption(first.text):
        return True
    is_lower_case = starts_in_lower_case(line.text)
    is_aligned = upper.font == line.font and abs(upper.left - line.left) < 1
    is_long_and_open = upper.text[-1].isalpha() and word_count(upper.text) >= 8
    if is_aligned and is_long_and_open and (is_lower_case or dangles(upper.text)):
        return False
    if is_lower_case:
        return _opens_in_lower_case(upper, line, is_spaced=is_spaced, is_full=is_full)
    if is_spaced or (starts_caption(line.text) and not dangles(upper.text)):
        return True
    if upper.text.endswith(HYPHENS):
        return False
    if ends_sentence(upper.text):
        is_shifted = abs(line.left - upper.left) > line.size / 2 and upper is not first
        is_after_item = bool(item_label(upper)) and word_count(upper.text) < 6
        return is_shifted or is_after_item or not is_full or upper.font != line.font
    if dangles(upper.text):  # A short line that ends in a comma is a greeting.
        return not is_full and upper.text.endswith(",") and word_count(upper.text) < 5
    are_fields = bool(_FIELD.match(line.text) and _FIELD.match(first.text))
    return not is_full or are_fields or _is_heading(first, upper, line) or _is_listed(block, index)


def _opens_item(first: Line, upper: Line, line: Line) -> bool:
    """Return whether a number opens an item, and is not wrapped text as in "clause / (a)"."""
    if line.has_label or ends_sentence(upper.text) or upper.text.endswith((":", "—")):
        return True
    is_beside_last_label = bool(item_label(first)) and abs(line.left - first.left) < 1
    if _ENDS_ITEM.search(upper.text):
        return is_beside_last_label or (upper is not first and abs(line.left - upper.left) > 1)
    return is_beside_last_label and upper.left >= first.left and not dangles(upper.text)


def _opens_in_lower_case(upper: Line, line: Line, *, is_spaced: bool, is_full: bool) -> bool:
    """Return whether a line in lower case is an item without a bullet, or a line of code."""
    if is_full or dangles(upper.text):
        return is_spaced and (not is_full or upper.text.endswith((":", ".", ";")))
    is_centred = abs(upper.left + upper.right - line.left - line.right) < line.size
    is_shifted = abs(upper.left - line.left) > line.size / 2 and not is_centred
    is_set_apart = is_spaced or is_shifted or upper.font != line.font
    return is_set_apart or upper.text.endswith((":", ";", ".")) or word_count(upper.text) < 3


def _is_full(block: Block, index: int) -> bool:
    """Return whether a line's first word would not have fitted on the line above it."""
    upper, line = block.lines[index - 1], block.lines[index]
    first_word = line.text.find(" ") + 1 or min(len(line.text), 20)
    needed = line.width * (first_word + 2) / len(line.text)
    if upper.right + needed > block.right - 0.12 * (block.right - block.left):
        return True
    # A quotation, or text beside a picture, is narrower than its block.
    around = block.lines[max(0, index - 2) : index + 2]
    matching = [x for x in around if abs(x.right - upper.right) < needed and x is not upper]
    is_flush = any(abs(x.right - upper.right) < 0.3 for x in matching)
    is_ragged = len(matching) >= 2 and any(starts_in_lower_case(x.text) for x in around)
    return (is_flush or is_ragged) and word_count(upper.text) >= 5


def _is_heading(first: Line, upper: Line, line: Line) -> bool:
    """Return whether a change of weight parts a heading from the text, rather than stressing it."""
    if upper.font.is_bold:
        return first.font.is_bold and not line.font.is_bold
    return line.font.is_bold and upper is first and not ends_sentence(line.text)


def _is_listed(block: Block, index: int) -> bool:
    """Return whether a line is full only in that it is the longest of an address, title or list."""
    upper = block.lines[index - 1]
    around = block.lines[max(0, index - 4) : index + 4]
    is_justified = sum(abs(line.right - upper.right) < 0.3 for line in around) > 2
    if word_count(upper.text) < (2 if is_justified else 3):
        return True
    if upper.width > 26 * upper.size or (upper.text.isupper() and len(block.lines) > 3):
        return False
    return not any(
        starts_in_lower_case(line.text) or has_full_stop(line.text) or dangles(line.text)
        for line in around
    )
