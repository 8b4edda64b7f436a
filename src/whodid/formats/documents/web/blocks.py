"""Parse HTML as a browser does, and gather the text that it shows into blocks."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from whodid.formats.documents.left_out import CODE, FORMULAS, HIDDEN, STRUCK
from whodid.formats.documents.raised import raised_text
from whodid.formats.documents.web import tags
from whodid.formats.documents.web.anchors import Run, runs_of, without_anchors
from whodid.formats.documents.web.nesting import check_nesting
from whodid.formats.documents.web.stylesheets import class_styles
from whodid.runtime.omissions import Omissions

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

Attributes = Mapping[str, str | None]

LINE_BREAK = Run("\n", keeps_lines=True)

_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_STRIKING_STYLE = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.I)
_RAISING_STYLE = re.compile(r"vertical-align\s*:\s*super", re.I)
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item|table)", re.I)
_INLINE_STYLE = re.compile(r"display\s*:\s*inline\s*(?:[;!]|\Z)", re.I)
_LINE_KEEPING_STYLE = re.compile(r"white-space\s*:\s*pre", re.I)
_CODE_CLASS = re.compile(r"highlight|\blang(?:uage)?-|code|brush|prettyprint|programlisting", re.I)
_FOR_SCREEN_READERS = re.compile(r"sr-only|visually-?hidden|screen-reader|mw-editsection", re.I)
_LINKED_MARK = re.compile(r"\[\w{1,3}\]|[*†‡§¶#^↑↩\ufe0e\ufe0f🔗\ue000-\uf8ff]+")
_LETTER = re.compile(r"\w")
_LONGEST_MARK = 40  # characters, as in "[citation needed]"
_LONGEST_FALLBACK = 200  # characters, as in "Your browser cannot play this video"
_LONGEST_APOLOGY = 1000  # characters of <noscript>; more is the page itself, for want of scripts


@dataclass(eq=False)
class Region:
    """A part of a page that has a known purpose, such as a menu or the main content."""

    kind: str
    parent: "Region | None"


class Context(NamedTuple):
    """What text inherits from the elements around it."""

    tag: str = "body"  # This is the tag of the nearest block.
    region: Region | None = None
    list_depth: int = 0
    is_link: bool = False
    keeps_lines: bool = False
    is_preformatted: bool = False


@dataclass(eq=False)
class Block:
    """A paragraph, a heading, a list's item or a cell."""

    context: Context
    runs: list[Run] = field(default_factory=list)
    length: int = 0  # characters in the runs that have words
    linked: int = 0  # This counts those characters that are in links and buttons.

    @property
    def text(self) -> str:
        return "".join([run.text for run in self.runs])


RegionKind = Callable[[str, Attributes, Region | None], str | None]


def shown_blocks(
    html: str,
    left_out: Omissions,
    region_kind: RegionKind | None = None,
    *,
    keeps_lines: bool = False,
) -> list[Block]:
    """Return the blocks of text in `html`. `region_kind` names the regions that they lie in."""
    from selectolax.lexbor import LexborHTMLParser

    check_nesting(html)
    tree = LexborHTMLParser(html)
    sheets = (sheet.text() for sheet in tree.css("style:not([media=print], noscript *)"))
    page = _Page(left_out, region_kind, class_styles(without_anchors("".join(sheets))))
    if tree.body is not None:
        page.walk(tree.body, Context(keeps_lines=keeps_lines))
    return page.blocks


class _Page:
    def __init__(
        self, left_out: Omissions, region_kind: RegionKind | None, styles: dict[str, str]
    ) -> None:
        self.blocks: list[Block] = []
        self._block: Block | None = None
        self._left_out, self._region_kind = left_out, region_kind
        self._class_styles = styles

    def walk(self, body: "LexborNode", context: Context) -> None:
        """Visit the nodes in order, without recursion, since old pages nest very deeply."""
        above: list[tuple[LexborNode, Context, bool]] = []
        node = body.first_child
        while node is not None or above:
            if node is None:
                node, context, is_block = above.pop()
                if is_block:
                    self._block = None
            elif node.is_text_node:
                self._add_text(node.text_content or "", context)
            elif node.is_element_node and (entered := self._enter(node, context)):
                above.append((node, context, entered[1]))
                node, context = node.first_child, entered[0]
                continue
            node = node.next

    def _add_text(self, text: str, context: Context) -> None:
        if self._block is None and text.isspace():
            return
        for run in runs_of(text):
            self._add(run._replace(keeps_lines=True) if context.keeps_lines else run, context)

    def _add(self, run: Run, context: Context) -> None:
        length = len(run.text.strip())
        if self._block is None:
            if not length:
                return
            self.blocks.append(block := Block(context))
            self._block = block
        self._block.runs.append(run)
        if _LETTER.search(run.text):  # The bars in "Home | News" do not make it prose.
            self._block.length += length
            self._block.linked += length if context.is_link else 0

    def _enter(self, node: "LexborNode", context: Context) -> tuple[Context, bool] | None:
        """Return the context inside an element and whether it is a block, or None to skip it."""
        tag = node.tag or ""
        if tag in tags.UNSEEN:
            # If its end tag is missing, it holds the rest of the page.
            if tag in tags.EMBEDDING and len(node.text().strip()) > _LONGEST_FALLBACK:
                self._left_out.add(HIDDEN)
            return None
        attributes = node.attributes
        style = attributes.get("style") or self._style_by_class(attributes.get("class"))
        if kind := _kind_left_out(node, tag, attributes, style):
            self._left_out.add(kind, bool(node.text().strip()))
            if kind == CODE:
                self._block = None
            return None
        if tag == "br":
            self._add(LINE_BREAK, context)
            return None
        if tag == "a" and (target := attributes.get("href")) is not None:
            if "#" in target and self._is_linked_mark(node):
                return None
            links_to_itself = target.startswith("#") and context.tag in tags.HEADINGS
            context = context._replace(is_link=not links_to_itself)
        elif tag in ("button", "label"):
            context = context._replace(is_link=True)
        is_raised = tag == "sup" or (style and _RAISING_STYLE.search(style))
        if is_raised and self._add_raised(node, context):
            return None
        if style and _LINE_KEEPING_STYLE.search(style):
            context = context._replace(keeps_lines=True)
        if not _is_block(tag, style):
            return context, False
        self._block = None
        return self._inside_block(tag, attributes, context), True

    def _style_by_class(self, classes: str | None) -> str:
        if not classes or not self._class_styles:
            return ""
        return ";".join(filter(None, map(self._class_styles.get, classes.split())))

    def _inside_block(self, tag: str, attributes: Attributes, context: Context) -> Context:
        region = context.region
        if self._region_kind and (kind := self._region_kind(tag, attributes, region)):
            region = Region(kind, region)
        is_preformatted = context.is_preformatted or tag in tags.PREFORMATTED
        return Context(
            tag,
            region,
            context.list_depth + (tag in tags.LISTS),
            context.is_link,
            context.keeps_lines or is_preformatted,
            is_preformatted,
        )

    @property
    def _before(self) -> str:
        return "".join([run.text[-8:] for run in self._block.runs[-3:]]) if self._block else ""

    def _is_linked_mark(self, link: "LexborNode") -> bool:
        """Return whether a link is a footnote's mark, the way back from one, or a heading's "¶"."""
        text = _short_text(link).strip()
        is_stuck_to_word = self._before[-1:].isalpha() or self._before.endswith((".", ","))
        return bool(_LINKED_MARK.fullmatch(text)) or (text.isdigit() and is_stuck_to_word)

    def _add_raised(self, node: "LexborNode", context: Context) -> bool:
        """Read a mark or an exponent. Return False for other raised text, which reads as usual."""
        text = _short_text(node)
        if not text.strip():
            return False
        is_linked = context.is_link or node.css_first("a") is not None
        shown = raised_text(text, "." if is_linked and text.strip().isalnum() else self._before)
        if shown == text:
            return False
        self._add(Run(shown, runs_of(node.text().strip())[0].start), context)
        return True


def _short_text(node: "LexborNode") -> str:
    """Return an element's text, or nothing if it holds more than a mark could."""
    parts = []
    for count, inner in enumerate(node.traverse(include_text=True)):
        if count > _LONGEST_MARK:
            return ""
        if inner.is_text_node:
            parts.append(inner.text_content or "")
    text = without_anchors("".join(parts))
    return text if len(text.strip()) <= _LONGEST_MARK else ""


def _is_block(tag: str, style: str) -> bool:
    if tag in tags.BLOCKS or tag == "noscript":
        return not (style and _INLINE_STYLE.search(style))
    return bool(style and _BLOCK_STYLE.search(style))


def _kind_left_out(node: "LexborNode", tag: str, attributes: Attributes, style: str) -> str | None:
    """Name the kind of an element whose text is not read as prose."""
    classes = attributes.get("class") or ""
    if tag in tags.STRUCK or (style and _STRIKING_STYLE.search(style)):
        return STRUCK
    is_hidden = (
        ("hidden" in attributes and attributes["hidden"] != "until-found")
        or (style and _HIDING_STYLE.search(style))
        or (classes and _FOR_SCREEN_READERS.search(classes))
        or tag == "textarea"
        or (tag == "dialog" and "open" not in attributes)
        or (tag == "noscript" and len(node.text()) < _LONGEST_APOLOGY)
    )
    if is_hidden:
        return HIDDEN
    if tag == "pre" and (_CODE_CLASS.search(classes) or node.css_first("code") is not None):
        return CODE
    return FORMULAS if tag == "math" else None
