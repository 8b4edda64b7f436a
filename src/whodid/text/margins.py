"""Removing the marks that begin each line of a quoted email or a comment block."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

Lines = Iterator[tuple[int, str]]  # each with its number and its ending

# These are margins on any line. ">=", ">5" and ">:(" are not.
_SURE = r"(?:>(?:[ ]?>)*+(?![=\d.]|[:;]\S)|//[/!]*+(?!\S)|/\*[*!]*+(?!\S))"
# These are margins beside another of their kind. Alone, "#" is a heading.
_REPEATED = r"(?:\#++|;++|%++)(?!\S)"
_IN_BLOCK = r"\*++/?(?!\S)"  # between /* and */, and elsewhere a list's bullet
_MARGIN = re.compile(rf"[ \t]*+(?:(?P<sure>{_SURE})|(?P<mark>{_REPEATED})|(?P<star>{_IN_BLOCK}))")
ANY_MARGIN = rf"[ \t]*+(?:{_SURE}|{_REPEATED}|{_IN_BLOCK})"
_LONGEST_HEADING = 3  # words, of one that "#" opens among comments


class Line(NamedTuple):
    """A line whose text is `whole[start:end]`. Lines of one passage have the same `passage`."""

    number: int
    whole: str
    start: int
    end: int
    passage: int

    @property
    def text(self) -> str:
        return self.whole[self.start : self.end]


def without_margins(lines: Lines) -> Iterator[Line]:
    matched = ((number, line, _MARGIN.match(line)) for number, line in lines)
    passage, margin_above, mark_above, above, in_block = 0, "", None, "", False
    for this, below in pairwise(chain(matched, [None])):
        assert this is not None
        number, line, found = this
        mark = found and found["mark"]
        if found and mark:
            is_repeated = mark in (mark_above, below and below[2] and below[2]["mark"])
            found = found if is_repeated or (mark == "#" and line.rstrip()[-1] == ".") else None
        elif found and found["star"] and not in_block:
            found = None
        margin, start, end = "", 0, len(line)
        if found:
            margin, start = "".join(found[0].split()), found.end()
        if in_block or margin.startswith("/*"):
            in_block, margin = "*/" not in line and not line.isspace(), "/*"
            if line.rstrip().endswith("*/"):
                end = max(start, len(line.rstrip()[:-1].rstrip("*")))
        first = line[start:end].lstrip()[:1] if margin or margin_above else ""
        if not margin and margin_above.startswith(">") and first.islower():
            margin = margin_above  # a quoted line that was wrapped again
        is_heading = mark and first.isupper() and len(above.split()) <= 1 + _LONGEST_HEADING
        passage += margin != margin_above or bool(is_heading)
        yield Line(number, line, start, end, passage)
        margin_above, mark_above, above = margin, mark, line
