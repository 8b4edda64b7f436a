"""The visible prose of an HTML page."""

import re
from collections.abc import Iterator
from html import unescape
from html.parser import HTMLParser
from typing import NamedTuple

from whodid.formats.base import Input
from whodid.formats.documents.passages import Passage, with_lines

# ruff: noqa: SIM905
_INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q rb ruby s "
    "samp small span strike strong sub sup time tt u var wbr rp rt script style svg math".split()
)
_UNSEEN = frozenset(
    "script style title template noscript svg math pre textarea select iframe object nav rp rt "
    "canvas audio video".split()
)
_EMPTY = frozenset("area base br col embed hr img input link meta source track wbr".split())
_ENDED_BY_NEXT = frozenset("p li dt dd td th tr option rp rt".split())
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_REFERENCE = re.compile(r"&#?\w{1,32};?")
_DEEPEST = 200  # open elements that an end tag may close
_CHARACTERS_AT_A_TIME = 1 << 16


class _Element(NamedTuple):
    tag: str
    is_hidden: bool
    first: int  # of its letters in the passage


class _Page(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.passages = [Passage()]
        self._source, self._text_from = source, -1
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", source))]
        self._open: list[_Element] = []

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _end_text(self, end: int | None = None) -> None:
        """The parser undoes references in text, so it is read again from the source."""
        start, end, self._text_from = self._text_from, end or self._offset(), -1
        if start < 0:
            return
        passage = self.passages[-1]
        for found in _REFERENCE.finditer(self._source, start, end):
            if (shown := unescape(found[0])) != found[0]:
                passage.add_collapsed(self._source[start : found.start()], start)
                passage.add(shown.replace("\xa0", " "), *found.span())
                start = found.end()
        passage.add_collapsed(self._source[start:end], start)

    def _end_passage(self) -> None:
        if self.passages[-1]:
            self.passages.append(Passage())

    def handle_data(self, data: str) -> None:
        if self._text_from < 0 and not self._is_hidden:
            self._text_from = self._offset()

    @property
    def _is_hidden(self) -> bool:
        return bool(self._open) and self._open[-1].is_hidden

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._end_text()
        last = self._open[-1].tag if self._open else None
        if last in _ENDED_BY_NEXT and (
            last == tag or (last == "p" and tag not in _INLINE | _EMPTY)
        ):
            self._open.pop()
        settings, was_hidden = dict(attrs), self._is_hidden
        is_styled_away = "hidden" in settings or _HIDING.search(settings.get("style") or "")
        if tag == "br" and not was_hidden:
            self.passages[-1].add("\n", self._offset(), self._offset())
        elif tag not in _INLINE and not is_styled_away and not was_hidden:
            self._end_passage()
        if tag == "a" and last == "sup":  # the mark of a footnote
            is_styled_away = True
        if tag not in _EMPTY:
            is_hidden = bool(was_hidden or is_styled_away or tag in _UNSEEN)
            self._open.append(_Element(tag, is_hidden, len(self.passages[-1])))

    def handle_endtag(self, tag: str) -> None:
        """It also ends whatever was left open inside its element."""
        self._end_text()
        if not any(own.tag == tag for own in self._open[-_DEEPEST:]):
            return
        while (element := self._open.pop()).tag != tag:
            pass
        passage = self.passages[-1]
        if tag == "sup" and passage.text.startswith("[", element.first):
            passage.truncate(element.first)
        elif tag not in _INLINE and not self._is_hidden:
            self._end_passage()

    def handle_comment(self, data: str) -> None:
        self._end_text()

    def handle_decl(self, decl: str) -> None:
        self._end_text()

    def handle_pi(self, data: str) -> None:
        self._end_text()

    def unknown_decl(self, data: str) -> None:
        self._end_text()

    def close(self) -> None:
        super().close()
        self._end_text(len(self._source))


def read_webpage(file: Input) -> Iterator[Passage]:
    source = file.text()
    return with_lines(page_passages(source), source)


def page_passages(source: str) -> Iterator[Passage]:
    """Scripts, styles, menus, blocks of code and hidden elements are left out."""
    page = _Page(source)
    for start in range(0, len(source), _CHARACTERS_AT_A_TIME):
        page.feed(source[start : start + _CHARACTERS_AT_A_TIME])
        yield from page.passages[:-1]
        del page.passages[:-1]
    page.close()
    yield from page.passages
