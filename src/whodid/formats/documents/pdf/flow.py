"""Carrying a paragraph across a column or page break, past footnotes, figures and captions."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from whodid.formats.documents.pdf.cues import (
    HYPHENS,
    dangles,
    ends_sentence,
    has_full_stop,
    starts_in_lower_case,
    word_count,
)
from whodid.formats.documents.pdf.lists import is_bullet
from whodid.formats.documents.pdf.page import is_same_size
from whodid.formats.documents.pdf.paragraphs import Paragraph

_MOST_PAGES_APART = 4  # Pages of figures and tables may lie between the halves of a sentence.
_MOST_OPEN = 8
_MOST_PARTS = 200  # A paragraph that fills more columns than this is cut, to bound memory.
_NARROWEST_COLUMN = 11  # ems


@dataclass(slots=True, eq=False)
class _Unfinished:
    """A paragraph that stops in the middle of a sentence, and what has been read since."""

    parts: list[Paragraph]
    is_cut_off: bool
    paragraphs_since: int = 0
    has_heading_since: bool = False
    is_heading_latest: bool = False
    has_prose_since: bool = False  # in the same type, as a box in the text may be


class Flow:
    """A queue of paragraphs in the order in which they begin. Each is a list of its parts."""

    def __init__(self) -> None:
        self._waiting: deque[list[Paragraph]] = deque()
        self._open: list[_Unfinished] = []

    def add_page(self, number: int, paragraphs: Iterable[Paragraph]) -> Iterator[list[Paragraph]]:
        """Add a page's paragraphs, and yield those that can no longer be continued."""
        for paragraph in paragraphs:
            self._add(paragraph)
        self._open = [unfinished for unfinished in self._open if _may_wait(unfinished, number)]
        while self._waiting and not any(self._waiting[0] is x.parts for x in self._open):
            yield self._waiting.popleft()

    def finish(self) -> Iterator[list[Paragraph]]:
        """Yield all waiting paragraphs, at the end of the file or before a missing page."""
        self._open.clear()
        return self.add_page(0, [])

    def _add(self, paragraph: Paragraph) -> None:
        is_narrow_cell = _is_narrow_cell(paragraph)
        candidates = [] if is_narrow_cell else [x for x in self._open if _continues(x, paragraph)]
        if candidates:
            best = max(reversed(candidates), key=lambda x: _likelihood(x, paragraph))
            self._open.remove(best)
            parts = best.parts
            parts.append(paragraph)
        else:
            parts = [paragraph]
            self._waiting.append(parts)
        is_prose = bool(candidates) or _is_prose(paragraph)
        is_heading = not candidates and _is_heading(paragraph)
        if not (paragraph.is_caption or paragraph.lines[0].opens_note):
            self._open = [x for x in self._open if x.parts[-1].block is not paragraph.block]
        for other in self._open:
            other.paragraphs_since += 1
            other.is_heading_latest = is_heading or _is_larger_title(paragraph, other.parts[-1])
            other.has_heading_since |= other.is_heading_latest
            other.has_prose_since |= is_prose and _has_same_type(other.parts[-1], paragraph)
        if is_prose:
            self._open = [x for x in self._open if _outlasts_prose(x, paragraph)]
        if not is_narrow_cell and _is_unfinished(paragraph):
            self._open.append(_Unfinished(parts, _is_cut_off(paragraph)))
            if len(self._open) > _MOST_OPEN:
                self._open.remove(min(self._open, key=lambda x: _likelihood(x, x.parts[-1])))


def _likelihood(unfinished: _Unfinished, after: Paragraph) -> tuple[bool, ...]:
    before = unfinished.parts[-1]
    return (
        _has_same_type(before, after),
        unfinished.is_cut_off and before.lines[-1].text.endswith(HYPHENS),
        not unfinished.has_prose_since,
        len(before.block.lines) > 1 and not before.block.is_cell,
        unfinished.is_cut_off,
    )


def _continues(unfinished: _Unfinished, after: Paragraph) -> bool:
    """Return whether a paragraph can be the rest of an unfinished one."""
    before = unfinished.parts[-1]
    last, first = before.lines[-1], after.lines[0]
    if not is_same_size(last.size, first.size) or after.block is before.block:
        return False
    if first.opens_note or after.is_caption or _is_label_in_figure(after, before):
        return False
    if (
        after.block.is_cell
        and unfinished.has_heading_since
        and not starts_in_lower_case(first.text)
    ):
        return False
    if last.text.endswith(":") and unfinished.paragraphs_since:
        return False  # What it announces, such as a figure, has come.
    if "://" in last.text.rpartition(" ")[2] and first.text[0].isupper() and " " in first.text[:12]:
        return False  # A footnote that is only an address has no full stop.
    if after.label and (first.has_label or is_bullet(after.label) or not _is_reference(before)):
        return False
    is_after_break = after.page > before.page or first.baseline < last.baseline
    is_same_type = _has_same_type(before, after)
    # Two short columns of prose look like a row of cells, but a sentence ends in them.
    is_in_table = before.block.is_cell and after.page == before.page
    if is_in_table and (unfinished.paragraphs_since or not _has_full_stop(after)):
        return False
    if unfinished.has_prose_since and not (is_after_break and first is after.block.lines[0]):
        return False
    if starts_in_lower_case(first.text):
        looks_like_text = word_count(first.text) >= 4 or _has_full_stop(after)
        is_other_prose = _is_prose(after) and _has_full_stop(after) and not _is_heading(before)
        is_same_text = looks_like_text and (is_same_type or is_other_prose)
        return is_same_text and (is_after_break or unfinished.is_cut_off)
    if unfinished.has_prose_since or unfinished.is_heading_latest or not is_same_type:
        return False
    if not (_has_full_stop(after) or _is_prose(after) or after.label):
        return False
    if dangles(last.text):
        return unfinished.is_cut_off or is_after_break
    # Nothing in the words says that the sentence goes on, so all else must.
    is_indented = len(after.lines) > 1 and first.left > after.lines[1].left + first.size / 2
    is_running_text = len(before.block.lines) > 1 or unfinished.paragraphs_since <= 1
    is_last_on_page = unfinished.paragraphs_since == 0 and after.page == before.page + 1
    has_sentences = len(before.lines) > 2 and not before.label
    return (
        (unfinished.is_cut_off or (is_last_on_page and has_sentences))
        and is_running_text
        and (is_after_break or unfinished.paragraphs_since > 0)
        and not (unfinished.has_heading_since or is_indented or before.block.is_cell)
        and not (_is_heading(before) or _is_in_title_case(unfinished.parts))
        and not last.text.endswith((":", ";"))
    )


def _outlasts_prose(unfinished: _Unfinished, prose: Paragraph) -> bool:
    """Return whether a sentence may still go on after other running text, such as a footnote."""
    before = unfinished.parts[-1]
    if unfinished.is_cut_off and len(before.block.lines) > 1 and not _is_heading(before):
        return True
    return prose.lines[0].size < 0.94 * before.lines[-1].size and not _is_heading(before)


def _may_wait(unfinished: _Unfinished, page: int) -> bool:
    is_likely = unfinished.is_cut_off and not unfinished.has_prose_since
    pages_waited = page - unfinished.parts[-1].page
    return (
        pages_waited < (_MOST_PAGES_APART if is_likely else 1)
        and len(unfinished.parts) < _MOST_PARTS
    )


def _is_unfinished(paragraph: Paragraph) -> bool:
    last = paragraph.lines[-1].text
    has_words = (
        len(paragraph.lines) > 1 or word_count(last) >= 3 or dangles(last) or _is_cut_off(paragraph)
    )
    return has_words and not ends_sentence(last) and not paragraph.is_caption


def _is_cut_off(paragraph: Paragraph) -> bool:
    """Return whether a paragraph's last line reaches the right edge of a column of text."""
    block, last = paragraph.block, paragraph.lines[-1]
    width = block.right - block.left
    is_column = width > (_NARROWEST_COLUMN if len(block.lines) > 1 else 17) * last.size
    return is_column and block.right - last.right < max(0.2 * width, 6 * last.size)


def _is_reference(before: Paragraph) -> bool:
    """Return whether a number that opens the next column belongs to the sentence before it."""
    text = before.lines[-1].text
    return _is_cut_off(before) and not text.endswith((":", ";", ",", " and", " or", "—"))


def _is_narrow_cell(paragraph: Paragraph) -> bool:
    block = paragraph.block
    return block.is_cell and block.right - block.left < _NARROWEST_COLUMN * block.lines[0].size


def _is_label_in_figure(paragraph: Paragraph, before: Paragraph) -> bool:
    """Return whether a text wraps at far too small a width to carry on a column of prose."""
    width = paragraph.block.right - paragraph.block.left
    is_narrow = width < 0.5 * _NARROWEST_COLUMN * paragraph.lines[0].size
    return len(paragraph.lines) > 1 and is_narrow and before.lines[-1].width > 3 * width


def _has_full_stop(paragraph: Paragraph) -> bool:
    return any(has_full_stop(line.text) for line in paragraph.lines)


def _is_heading(paragraph: Paragraph) -> bool:
    first = paragraph.lines[0]
    is_stressed = (first.font.is_bold or first.text.isupper()) and len(paragraph.lines) <= 2
    is_stressed &= paragraph.lines[-1].font == first.font
    return is_stressed and not (paragraph.block.is_cell or paragraph.is_caption)


def _is_in_title_case(parts: list[Paragraph]) -> bool:
    lines = parts[0].lines
    is_one_line = len(parts) == len(lines) == 1
    return is_one_line and not any(word.islower() for word in lines[0].text.split() if word[3:])


def _is_larger_title(paragraph: Paragraph, before: Paragraph) -> bool:
    """Return whether a paragraph is a heading by its size, compared with the text before it."""
    is_short = len(paragraph.lines) <= 2 and word_count(paragraph.lines[0].text) > 0
    is_larger = paragraph.lines[0].size > 1.15 * before.lines[-1].size
    return is_short and is_larger and not (paragraph.block.is_cell or paragraph.is_caption)


def _is_prose(paragraph: Paragraph) -> bool:
    """Return whether a paragraph is running text, not a caption, cell, footnote or label."""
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
