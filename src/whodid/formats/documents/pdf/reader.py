"""Reading a PDF's pages as passages."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from whodid.core.errors import Place, WhodidError
from whodid.formats.documents.passages import Part, Passage
from whodid.formats.documents.pdf.blocks import blocks_of
from whodid.formats.documents.pdf.cues import ends_sentence
from whodid.formats.documents.pdf.flow import Flow
from whodid.formats.documents.pdf.furniture import without_furniture
from whodid.formats.documents.pdf.hyphens import Spellings
from whodid.formats.documents.pdf.joining import whole_lines
from whodid.formats.documents.pdf.lists import Outline, inner_label
from whodid.formats.documents.pdf.order import in_reading_order
from whodid.formats.documents.pdf.page import DAMAGED, NO_LETTERS, SCANNED, Page
from whodid.formats.documents.pdf.paragraphs import Paragraph, paragraphs_of
from whodid.formats.input import Input

logger = logging.getLogger(__name__)

# For each problem: what such pages are called, and the remedy.
_UNREAD_PAGES = {
    SCANNED: (
        "scanned pages or pictures without text",
        "Run OCR on the file first, for example with 'ocrmypdf --skip-text IN.pdf OUT.pdf'",
    ),
    NO_LETTERS: (
        "pages with a font that gives no real letters",
        "Run OCR on the file first, for example with 'ocrmypdf --force-ocr IN.pdf OUT.pdf'",
    ),
}
_CONTENTS_LINE = re.compile(r"(?:\. ?){5} ?[\divx]{1,5}$")
_RANGES_NAMED = 10


def read_pdf(file: Input) -> Iterator[Part]:
    """Read a PDF's paragraphs, headings, items and cells in reading order."""
    from whodid.formats.documents.pdf.pages import read_pages  # PDFium takes a while to load.

    flow, spellings, outline = Flow(), Spellings(), Outline()
    unread: dict[str, list[int]] = defaultdict(list)
    has_text = False
    for page in without_furniture(read_pages(file), file.leave_out):
        paragraphs = list(_paragraphs(page, file))
        if page.problem == SCANNED and any(ends_sentence(x.lines[-1].text) for x in paragraphs):
            page.problem = None  # The picture is only the background of a short text.
        has_text |= bool(paragraphs) and page.problem is None
        spellings.add_page(" ".join([line.text for x in paragraphs for line in x.lines]))
        is_missing = page.problem is not None and not paragraphs
        for parts in flow.finish() if is_missing else flow.add_page(page.number, paragraphs):
            yield from _passages(parts, spellings, outline)
        if page.problem == DAMAGED:
            place = Place(file.name, page=page.number)
            yield WhodidError("this page is damaged", "Download or export the file again", place)
        elif page.problem:
            unread[page.problem].append(page.number)
    for parts in flow.finish():
        yield from _passages(parts, spellings, outline)
    for problem, numbers in unread.items():
        _report(problem, numbers, file, has_text=has_text)


def _paragraphs(page: Page, file: Input) -> Iterator[Paragraph]:
    for pieces in (page.lines, *page.turned):
        lines = whole_lines(pieces, file.leave_out)
        kept = [line for line in lines if not _CONTENTS_LINE.search(line.text[-18:])]
        file.leave_out("lines of a table of contents", len(lines) - len(kept))
        for block in in_reading_order(blocks_of(kept)):
            yield from paragraphs_of(block, page.number)


def _passages(parts: list[Paragraph], spellings: Spellings, outline: Outline) -> Iterator[Passage]:
    """Make a paragraph's passage. A heading that is run into its first line gets its own."""
    first = parts[0]
    indent = first.lines[0].left
    if first.label:
        depth = outline.depth_of(first.label, indent)
    else:
        depth = 0
        if not (first.lines[0].opens_note or first.is_caption):  # These may interrupt a list.
            outline.close(indent)
    lines = [(line.text, part.page) for part in parts for line in part.lines]
    text = lines[0][0].removeprefix(first.label).lstrip()
    if first.label and (label := inner_label(text)):
        depth = outline.depth_of(label, indent + 2 * first.lines[0].size)
        text = text.removeprefix(label).lstrip()
    heading, _, text = text.rpartition("\n")
    if heading:
        yield Passage(heading, page=first.page, depth=depth)
    lines[0] = text, first.page
    passage = Passage(page=first.page, depth=depth)
    ended = [(spellings.line_before(a, b), page) for (a, page), (b, _) in pairwise(lines)]
    for page, group in groupby([*ended, lines[-1]], lambda line: line[1]):
        passage.move_to(page=page)
        passage.add("".join([text for text, _ in group]).replace("\n", " "))
    yield passage


def _report(problem: str, numbers: list[int], file: Input, *, has_text: bool) -> None:
    """Refuse a file that has no page to read, or else warn of the pages that were not read."""
    things, remedy = _UNREAD_PAGES[problem]
    if not has_text:
        raise WhodidError(f"this PDF has only {things}", remedy, Place(file.name))
    logger.warning("%s: this PDF has %s: %s. %s.", file.name, things, _ranges(numbers), remedy)
    file.leave_out(things, len(numbers))


def _ranges(numbers: list[int]) -> str:
    """Write page numbers as in "2-4, 9"."""
    ranges = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    return ", ".join(ranges[:_RANGES_NAMED]) + (" and more" if len(ranges) > _RANGES_NAMED else "")
