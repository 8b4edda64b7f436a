"""Carrying a paragraph across a column or page break, past footnotes, figures and captions."""

from collections import deque
from collections.abc import Iterable, Iterator

from whodid.formats.documents.pdf.cues import (
    dangles,
    ends_sentence,
    starts_in_lower_case,
    word_count,
)
from whodid.formats.documents.pdf.lists import is_bullet
from whodid.formats.documents.pdf.page import is_same_size
from whodid.formats.documents.pdf.paragraphs import Paragraph

_MOST_PAGES_APART = 4  # Pages of figures and tables may lie between the halves of a sentence.
_MOST_OPEN = 8
_MOST_PARTS = 200  # A text without paragraphs is cut at a full stop or here, to bound memory.
_NARROWEST_COLUMN = 11  # ems


class Flow:
    """Paragraphs in the order in which they begin. Each is a list of its parts."""

    def __init__(self) -> None:
        self._waiting: deque[list[Paragraph]] = deque()
        self._open: list[list[Paragraph]] = []  # those that stop in the middle of a sentence
        self._headings = 0
        self._headings_before: dict[Paragraph, int] = {}

    def add_page(self, number: int, paragraphs: Iterable[Paragraph]) -> Iterator[list[Paragraph]]:
        """Take a page's paragraphs, and give out those that nothing more can be added to."""
        for paragraph in paragraphs:
            self._add(paragraph)
        self._open = [parts for parts in self._open if _may_wait(parts, number)]
        self._headings_before = {x[-1]: self._headings_before[x[-1]] for x in self._open}
        while self._waiting and not any(self._waiting[0] is parts for parts in self._open):
            yield self._waiting.popleft()

    def finish(self) -> Iterator[list[Paragraph]]:
        """Give out all that is waiting, at the end of the file or before a page that is missing."""
        self._open.clear()
        return self.add_page(0, [])

    def _add(self, paragraph: Paragraph) -> None:
        candidates = [parts for parts in reversed(self._open) if self._continues(parts, paragraph)]
        if candidates:
            parts = max(candidates, key=lambda parts: _is_cut_off(parts[-1]))
            parts.append(paragraph)
        else:
            parts = [paragraph]
            self._waiting.append(parts)
            self._headings += _is_heading(paragraph)
        if candidates or _is_prose(paragraph):
            self._open = [
                other
                for other in self._open
                if other is not parts and not _has_same_type(other[-1], paragraph)
            ]
        if _is_unfinished(paragraph):
            self._headings_before[paragraph] = self._headings
            self._open.append(parts)
            if len(self._open) > _MOST_OPEN:
                self._open.remove(min(self._open, key=lambda parts: _is_cut_off(parts[-1])))

    def _continues(self, parts: list[Paragraph], after: Paragraph) -> bool:
        before = parts[-1]
        last, first = before.lines[-1], after.lines[0]
        if not is_same_size(last.size, first.size) or first.opens_note or after.is_caption:
            return False
        is_after_break = after.page > before.page or first.baseline < last.baseline
        if after.label and (first.has_label or is_bullet(after.label) or not _is_reference(before)):
            return False
        if after.block is before.block or _is_narrow_cell(after):
            return False
        if starts_in_lower_case(first.text):
            looks_like_text = word_count(first.text) >= 4 or _has_full_stop(after)
            is_same_text = _has_same_type(before, after) or _is_prose(after)
            return looks_like_text and is_same_text and (is_after_break or _is_cut_off(before))
        if not ((_has_same_type(before, after) and _has_full_stop(after)) or _is_prose(after)):
            return False
        if dangles(last.text):
            return _has_same_type(before, after) and (_is_cut_off(before) or is_after_break)
        is_indented = len(after.lines) > 1 and first.left > after.lines[1].left + first.size / 2
        return (
            _is_cut_off(before)
            and _has_same_type(before, after)
            and (is_after_break or self._waiting[-1] is not parts)
            and self._headings_before[before] == self._headings
            and not (is_indented or before.block.is_cell or last.text.endswith((":", ";")))
        )


def _may_wait(parts: list[Paragraph], page: int) -> bool:
    patience = _MOST_PAGES_APART if _is_cut_off(parts[-1]) else 1
    return page - parts[-1].page < patience and len(parts) < _MOST_PARTS


def _is_unfinished(paragraph: Paragraph) -> bool:
    last = paragraph.lines[-1].text
    has_words = len(paragraph.lines) > 1 or word_count(last) >= 3 or dangles(last)
    is_apart = paragraph.is_caption or _is_narrow_cell(paragraph)
    return has_words and not is_apart and not ends_sentence(last)


def _is_cut_off(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph's last line reaches the right edge of a column of text."""
    block, last = paragraph.block, paragraph.lines[-1]
    width = block.right - block.left
    is_column = width > (_NARROWEST_COLUMN if len(block.lines) > 1 else 17) * last.size
    return is_column and block.right - last.right < max(0.2 * width, 5 * last.size)


def _is_reference(before: Paragraph) -> bool:
    """Tell whether a number that opens the next column belongs to the sentence before it."""
    text = before.lines[-1].text
    return _is_cut_off(before) and not text.endswith((":", ";", ",", " and", " or", "—"))


def _is_narrow_cell(paragraph: Paragraph) -> bool:
    block = paragraph.block
    return block.is_cell and block.right - block.left < _NARROWEST_COLUMN * block.lines[0].size


def _has_full_stop(paragraph: Paragraph) -> bool:
    return any(ends_sentence(line.text) or ". " in line.text for line in paragraph.lines)


def _is_heading(paragraph: Paragraph) -> bool:
    first = paragraph.lines[0]
    is_stressed = first.font.is_bold or first.text.isupper()
    return is_stressed and not (paragraph.block.is_cell or paragraph.is_caption)


def _is_prose(paragraph: Paragraph) -> bool:
    """Tell running text from what may interrupt it: a caption, a cell, a footnote or a label."""
    first = paragraph.lines[0]
    if paragraph.is_caption or paragraph.block.is_cell or first.opens_note:
        return False
    if paragraph.label:
        return True
    return len(paragraph.lines) > 1 and word_count(first.text) >= 4


def _has_same_type(before: Paragraph, after: Paragraph) -> bool:
    fonts = {line.font for line in before.lines[-3:]}
    is_same_font = any(line.font in fonts for line in after.lines[:3])
    return is_same_font and is_same_size(before.lines[-1].size, after.lines[0].size)
