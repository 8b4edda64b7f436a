"""Read the main content of an HTML page."""

import re
from collections.abc import Iterator

from whodid.formats.base import Input
from whodid.formats.documents.charsets import declared_codec
from whodid.formats.documents.passages import Passage, with_lines
from whodid.formats.documents.web import tags
from whodid.formats.documents.web.anchors import with_anchors
from whodid.formats.documents.web.blocks import shown_blocks
from whodid.formats.documents.web.content import main_content, region_kind
from whodid.formats.documents.web.prose import passages_of
from whodid.runtime.encodings import telling_block

_DECLARATION = re.compile(
    rb"""<!--.*?-->|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)""",
    re.IGNORECASE | re.DOTALL,
)
_XHTML = re.compile(r"<\?xml\s|<html\s[^<>]*xmlns=")


def read_webpage(file: Input) -> Iterator[Passage]:
    file.declared_encoding = file.declared_encoding or _declared_encoding(file)
    source = file.text()
    html = with_anchors(source)
    if _XHTML.search(source, 0, 1024):
        html = tags.with_end_tags(html)
    blocks = main_content(shown_blocks(html, file.omissions, region_kind), file.omissions)
    yield from with_lines(passages_of(blocks, source, file.omissions), source)


def _declared_encoding(file: Input) -> str | None:
    label = next(filter(None, _DECLARATION.findall(file.head)), b"").decode()
    # A declaration that could be read as ASCII cannot be in UTF-16.
    if not label or label.lower().startswith(("utf-16", "unicode")):
        return None
    with file.binary() as stream:
        return declared_codec(label, telling_block(stream))
