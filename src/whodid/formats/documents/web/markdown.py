"""Read Markdown by rendering it as HTML, with anchors that give each word's place in the file."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from whodid.core import limits
from whodid.formats.base import Input
from whodid.formats.documents.passages import Passage, with_lines
from whodid.formats.documents.web import tags
from whodid.formats.documents.web.anchors import anchor, with_anchors
from whodid.formats.documents.web.blocks import shown_blocks
from whodid.formats.documents.web.prose import passages_of
from whodid.formats.documents.web.snippets import closed_tags

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Front matter has only settings: each is a key, with any indented lines or items under it.
_REST = r"[^\r\n]*+(?:\r\n?|\n)"
_BLANK = r"[ \t]*+(?:\r\n?|\n)"
_KEY = r"""[\w"'$@][\w"'./:@-]*(?: [\w-]+){0,2} ?[:=]"""
_SETTING = (
    rf"{_KEY}{_BLANK}(?:-[ \r\n]{_REST}|[ \t]{_REST})*+|{_KEY}{_REST}|\[[\w.\[\]-]+\]{_BLANK}"
)
_FRONT_MATTER = re.compile(
    rf"\s*+(?:---|\+\+\+){_BLANK}(?:#{_REST}|{_BLANK})*+(?:{_SETTING})"
    rf"(?:{_SETTING}|[ \t#\]}}]{_REST}|{_BLANK})*+(?:---|\+\+\+|\.\.\.)[ \t]*+(?![^\r\n])"
)
_LINE_END = re.compile(r"\r\n?|\n")
_LINK_TARGET = re.compile(r"\](?:\((?:\\.|[^()\\]|\([^()]*\))*+\)|\[[^\]]*\])?", re.DOTALL)
_QUOTE_MARGIN = re.compile(r"^[ \t>]+", re.MULTILINE)
_START_TAG = re.compile(r"<([A-Za-z][A-Za-z0-9-]*)\s*>")
_LEVELS_OF_A_LIST = 2  # the list and its item


def read_markdown(file: Input) -> Iterator[Passage]:
    source = file.text()
    if front_matter := _FRONT_MATTER.match(source):
        file.leave_out("blocks of front matter")
        source = _blank(front_matter) + source[front_matter.end() :]
    blocks = shown_blocks(tags.with_end_tags(_anchored_html(source)), file.omissions)
    yield from with_lines(passages_of(blocks, source, file.omissions), source)


def _blank(found: re.Match[str]) -> str:
    """Replace text with spaces, so that later offsets and lines stay as they are."""
    return re.sub(r"[^\r\n]", " ", found[0])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    deepest = _LEVELS_OF_A_LIST * (limits.DEEPEST_MARKDOWN + 1) + 1
    parser = MarkdownIt("commonmark", {"maxNesting": deepest, "tasklists": True, "alerts": True})
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    return parser.use(admon_plugin).enable(["table", "strikethrough"]).disable("text_join")


def _anchored_html(source: str) -> str:
    parser = _parser()
    line_starts = [0, *(found.end() for found in _LINE_END.finditer(source)), len(source)]
    tokens = [token for token in parser.parse(source) if not token.type.startswith("footnote")]
    finder = _Finder(source)
    for token in tokens:
        if token.nesting > 0 and token.level > _LEVELS_OF_A_LIST * limits.DEEPEST_MARKDOWN:
            cause = f"lists and quotations are nested past the limit of {limits.DEEPEST_MARKDOWN}"
            raise limits.LimitError(cause, "Read the file with `format='text'`")
        if token.map and token.type in ("inline", "html_block"):
            finder.at = max(finder.at, line_starts[token.map[0]])  # A row's cells share their line.
            finder.end = line_starts[token.map[1]]
            finder.anchor_block(token)
    return str(parser.renderer.render(tokens, parser.options, {}))


class _Finder:
    """A finder of each token's offset, since the parser gives only the lines of its block."""

    def __init__(self, source: str) -> None:
        self.source, self.at, self.end = source, 0, 0

    def anchor_block(self, block: "Token") -> None:
        if block.type == "html_block":
            line_start = self.at
            start = self._find(block.content.lstrip()[:1])
            html = self.source[start : self.end]
            if ">" in self.source[line_start:start]:
                html = _QUOTE_MARGIN.sub(_blank, html)
            block.content = with_anchors(html, start)
            return
        closed = closed_tags(block.content)
        for token in block.children or []:
            self._anchor_inline(token, closed)

    def _anchor_inline(self, token: "Token", closed: set[str]) -> None:
        if token.type == "html_inline" and (bare := _START_TAG.fullmatch(token.content)):
            is_placeholder = bare[1].lower() not in closed and bare[1].lower() not in tags.VOID
            token.type = "text" if is_placeholder else token.type  # as in List<String>
        if token.type in ("text", "code_inline"):
            token.content = self._anchored(token.content)
        elif token.type == "text_special":  # an escaped sign, or a reference such as &amp;
            start = self._find(token.markup) + (token.info == "escape")
            token.type, token.content = "text", anchor(start) + token.content
        elif token.type == "html_inline":
            self._anchored(token.content)
        elif token.type == "footnote_ref":
            self._find(f"[^{token.meta['label']}]")
            token.type, token.content = "text", ""
        elif token.type == "image" or (token.type == "link_close" and token.info != "auto"):
            for inner in token.children or []:
                self._anchor_inline(inner, closed)
            if target := _LINK_TARGET.search(self.source, self.at, self.end):
                self.at = target.end()

    def _anchored(self, text: str) -> str:
        """Anchor text whole or, if a line's margin or an escaped "|" parts it, word by word."""
        is_whole = self.source.find(text, self.at, min(self.end, self.at + len(text) + 200)) >= 0
        pieces = [text] if is_whole else re.findall(r"\s+|\||[^\s|]+", text)
        return "".join(p if p.isspace() or not p else anchor(self._find(p)) + p for p in pieces)

    def _find(self, written: str) -> int:
        """Return where `written` next starts, and move past it."""
        start = self.source.find(written, self.at, self.end)
        if start < 0:
            return self.at
        self.at = start + len(written)
        return start
