"""Markup inside a table's cell or a JSON string, where most text is plain."""

import re
from html.entities import html5

from whodid.formats.documents.passages import Passage
from whodid.formats.documents.web import tags
from whodid.formats.documents.web.anchors import LITERALS, with_anchors
from whodid.formats.documents.web.blocks import shown_blocks
from whodid.formats.documents.web.prose import passages_of
from whodid.runtime.omissions import Omissions

_VALUE = r"""(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
_FLAG = "allowfullscreen|async|checked|controls|defer|disabled|hidden|nowrap|open|selected"
_SIGN = re.compile(
    rf"<(?P<slash>/?)(?P<name>[A-Za-z][A-Za-z0-9:]*+)"
    rf"(?P<attributes>(?:\s++(?:[\w:.-]++\s*+=\s*+{_VALUE}|{_FLAG}|data-[\w-]++))*+)\s*+/?>"
    r"|(?P<declaration><!--(?=[^<]*?-->|\[if )|<!\[endif\]|<!(?i:doctype) )"
    r"|&(?:(?P<number>#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};)|(?P<entity>\w{2,31};))"
    r"|[<&]"
)
_END_TAG = re.compile(r"</([A-Za-z][A-Za-z0-9:-]*)")
_OFTEN_UNCLOSED = frozenset("b br div em hr i li ol p span strong td tr u ul wbr".split())  # noqa: SIM905
_PARAGRAPH_TAG = re.compile(r"<(?:p|div)[\s>]", re.IGNORECASE)


def snippet_passages(text: str, left_out: Omissions) -> list[Passage] | None:
    """Return what a reader sees of `text`, with offsets in it, or None if it has no markup.

    Only HTML's own tags and references count as markup. `List<String>`, `a < b`, `R&D` and
    `<bo@example.com>` stay as they are.
    """
    if "<" not in text and "&" not in text:
        return None
    closed, has_markup = closed_tags(text), False

    def marked_or_literal(sign: re.Match[str]) -> str:
        nonlocal has_markup
        if _is_markup(sign, closed):
            has_markup = True
            return sign[0]
        return LITERALS[sign[0][0]] + sign[0][1:]

    html = _SIGN.sub(marked_or_literal, text)
    if not has_markup:
        return None
    keeps_lines = _PARAGRAPH_TAG.search(html) is None
    blocks = shown_blocks(with_anchors(html), left_out, keeps_lines=keeps_lines)
    return list(passages_of(blocks, text, left_out))


def closed_tags(text: str) -> set[str]:
    """Return the names of the end tags in `text`."""
    return {name.lower() for name in _END_TAG.findall(text)}


def _is_markup(sign: re.Match[str], closed: set[str]) -> bool:
    if not (written := sign["name"]):
        return bool(sign["declaration"] or sign["number"] or sign["entity"] in html5)
    name = written.lower()
    if name not in tags.KNOWN:
        return False
    if sign["attributes"] or name in closed or name == "br":
        return True
    # A bare tag that nothing closes may be a type or a placeholder: Pair<A>, "enter <address>".
    is_like_a_type = written != name and (len(name) == 1 or not written.isupper())
    follows_a_word = sign.string[sign.start() - 1 : sign.start()].isalnum()
    return name in _OFTEN_UNCLOSED and not (is_like_a_type and follows_a_word)
