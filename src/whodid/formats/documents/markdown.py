"""The prose of a Markdown file."""

import re
from collections.abc import Iterator
from typing import Any

from whodid.formats.base import Input
from whodid.formats.documents.passages import Passage, with_lines
from whodid.formats.documents.webpage import page_passages

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n(?=(?:#[^\n]*\n)*[\w\"'-]+ ?[:=]).*?\n\1[ \t]*(?=\r?\n|\Z)", re.S
)
_LINE_END = re.compile(r"\r\n?|\n")
_TARGET = re.compile(r"\](?:\((?:\\.|[^()\\]|\([^()]*\))*+\)|\[[^\]]*\])?", re.S)
_FOOTNOTE = re.compile(r"\[\^[^\]\s]{1,99}\]:?")
_BREAK = re.compile(r"<br\b", re.IGNORECASE)
_TASK = re.compile(r"\[[ xX]\] ")


def read_markdown(file: Input) -> Iterator[Passage]:
    source = file.text()
    return with_lines(markdown_passages(source), source)


def markdown_passages(source: str) -> Iterator[Passage]:
    """Front matter, blocks of code, images and links' targets are left out."""
    from markdown_it import MarkdownIt

    if matter := _FRONT_MATTER.match(source):
        source = re.sub(r"[^\r\n]", " ", matter[0]) + source[matter.end() :]
    starts = [0, *(found.end() for found in _LINE_END.finditer(source)), len(source)]
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable("text_join")
    reached = 0
    for block in parser.parse(source):
        if block.map is None or block.type not in ("inline", "html_block"):
            continue
        start, end = (starts[line] for line in block.map)
        if block.type == "inline":
            finder = _Finder(source, max(start, reached), end, Passage())
            finder.read(block.children or [])
            reached = finder.at  # the cells of a table's row share their line
            yield finder.passage
            continue
        for passage in page_passages(source[start:end]):
            passage.shift(start)
            yield passage


class _Finder:
    """The parser tells only a block's lines, so each word is found again in those."""

    def __init__(self, source: str, at: int, end: int, passage: Passage) -> None:
        self.at, self.passage = at, passage
        self._source, self._end = source, end

    def read(self, tokens: list[Any], *, is_seen: bool = True) -> None:
        for token in tokens:
            if token.type in ("text", "code_inline", "html_inline"):
                text = token.content
                if token.type == "html_inline" and _BREAK.match(text):
                    self.passage.add("\n", self.at, self.at)
                if not self.passage and _TASK.match(text):
                    text = text[4:]
                for part in _FOOTNOTE.split(text):
                    self._words(part, is_seen and token.type != "html_inline")
            elif token.type == "text_special":
                start = self._find(token.markup)
                self.passage.add(token.content.replace("\xa0", " ") * is_seen, start, self.at)
            elif token.type in ("softbreak", "hardbreak"):
                self.passage.add_collapsed(" ", self.at)
            elif token.type == "image" or (token.type == "link_close" and token.info != "auto"):
                self.read(token.children or [], is_seen=False)
                if target := _TARGET.search(self._source, self.at, self._end):
                    self.at = target.end()

    def _words(self, text: str, is_seen: bool) -> None:
        for piece in re.findall(r"\s+|\||[^\s|]+", text):  # in a table, "|" was escaped
            start = self.at if piece.isspace() else self._find(piece)
            if is_seen and (piece.isspace() or self.at > start):
                self.passage.add_collapsed(" " if piece.isspace() else piece, start)

    def _find(self, written: str) -> int:
        """Where it starts. Reading goes on after it."""
        start = self._source.find(written, self.at, self._end)
        if start < 0:
            return self.at
        self.at = start + len(written)
        return start
