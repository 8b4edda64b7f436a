"""The body of a message as lines, whether it is plain text or HTML."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby, repeat
from typing import NamedTuple

from whodid.formats.documents.passages import Passage
from whodid.formats.documents.web.anchors import with_anchors
from whodid.formats.documents.web.blocks import Attributes, Region, shown_blocks
from whodid.formats.documents.web.prose import passages_of
from whodid.runtime.omissions import Omissions

SIGNATURES = "signatures and disclaimers"

_LINE_END = re.compile(r"\r\n?|\n")
_QUOTE_MARKS = re.compile(r" ?>(?![=\d.]|[:;]\S)(?: ?>)*+")  # ">5 people" quotes nobody
# Outlook and Gmail write these into the plain copy of a message, for links and pictures.
_STAND_IN = re.compile(r"(?<=\S) ?<(?:mailto:|https?://)[^<>\s]*>|\[(?:cid|image):[^\[\]]*\]")
_NO_BAR = re.compile(r"border: ?none")
_QUOTE = "quote"


class Line(NamedTuple):
    """A line of a message, without its quote marks. A blank line separates two paragraphs."""

    text: str
    number: int | None = None  # in the file
    quote_level: int = 0
    ending: str = "\n"  # This is empty where the line only wraps.
    list_depth: int = 0


def plain_lines(
    body: str, numbers: Iterable[int], *, is_flowed: bool = False, deletes_space: bool = False
) -> Iterator[Line]:
    """Cut plain text into lines. In flowed text (RFC 3676), a line that ends in a space wraps."""
    for text, number in zip(_LINE_END.split(body), numbers, strict=False):
        marks = _QUOTE_MARKS.match(text)
        text = text[marks.end() :] if marks else text
        if marks or is_flowed:
            text = text.removeprefix(" ")
        wraps = is_flowed and text.endswith(" ") and text != "-- "
        if wraps and deletes_space:
            text = text[:-1]
        level = marks[0].count(">") if marks else 0
        yield Line(_STAND_IN.sub("", text), number, level, "" if wraps else "\n")


def html_lines(body: str, number: int, left_out: Omissions, *, is_reply: bool) -> Iterator[Line]:
    """Cut HTML into the lines that a mail program shows."""
    blocks = shown_blocks(with_anchors(body), left_out, partial(_region_kind, is_reply))
    for region, run in groupby(blocks, lambda block: block.context.region):
        kinds = _kinds_around(region)
        level = kinds.count(_QUOTE)
        if SIGNATURES in kinds:
            left_out.add(SIGNATURES, not level)
            continue
        for passage in passages_of(run, body, left_out):
            for line in plain_lines(passage.text + "\n", repeat(number)):
                yield line._replace(quote_level=line.quote_level + level, list_depth=passage.depth)


def _region_kind(
    is_reply: bool, tag: str, attributes: Attributes, outer: Region | None
) -> str | None:
    classes, style = attributes.get("class") or "", attributes.get("style") or ""
    if "gmail_signature" in classes or "moz-signature" in classes:
        return SIGNATURES
    # A blockquote with no bar only indents the writer's text.
    if tag != "blockquote" or _NO_BAR.search(style):
        return None
    is_marked = attributes.get("type") == "cite" or "quote" in classes or "border-left" in style
    return _QUOTE if is_marked or is_reply else None


def _kinds_around(region: Region | None) -> list[str]:
    kinds = []
    while region is not None:
        kinds.append(region.kind)
        region = region.parent
    return kinds


def paragraphs(lines: Iterable[Line]) -> Iterator[Passage]:
    for is_blank, run in groupby(lines, lambda line: not line.text.strip()):
        if not is_blank:
            paragraph = list(run)
            passage = Passage(line=paragraph[0].number, depth=paragraph[0].list_depth)
            for line in paragraph:
                passage.move_to(line=line.number)
                passage.add(line.text + line.ending)
            yield passage
