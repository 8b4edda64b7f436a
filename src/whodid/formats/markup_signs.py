"""Recognizing markup by a file's content, so that it is never taken for prose.

Each sign is one that prose does not show by chance: a comma, a tag or a `#` alone is none.
"""

import re
from collections.abc import Sequence
from itertools import islice

from whodid.formats.base import Input
from whodid.formats.delimited import delimited_format
from whodid.formats.signatures import kind_of_opening

_LINES, _CHARACTERS = 200, 100_000  # A file is judged by this much of its beginning.

_PROLOGUE = re.compile(r"(?:(?:<\?xml.*?\?>|<!--.*?-->)\s*)*+", re.DOTALL)
_TAG = re.compile(r"<(!doctype\s+)?([a-z][\w:.-]*)(?:\s[^<>]*)?/?>", re.IGNORECASE)
# Prose may begin with emphasis, and a language model's text with <s> or <unk>.
_INLINE = re.compile(r"[abisuq]|em|strong|br|code|su[bp]|unk|[be]os")
_HTML = re.compile(
    r"html|head|body|meta|title|style|script|div|p|h\d|[uo]l|li|table|span|article|section|main"
    r"|header|nav|blockquote"
)

_MARKDOWN_LINK = re.compile(r"(?<![\w\]])\[[^\[\]\n]+\]\([^\s()]*[./#][^\s()]+\)")
_MARKDOWN_BLOCK = re.compile(
    r"^```[\w+-]*\n(?:.*\n)*?```$|^\|? *:?-{3,}:? *(?:\| *:?-{3,}:? *)++\|?$", re.MULTILINE
)
_MARKDOWN_HINTS = (
    _MARKDOWN_LINK,
    re.compile(r"(?:\A|\n\n)# \w.*(?<![.:,;])\n(?!#)"),  # With a second such line, it is a comment.
    re.compile(r"(?:\A|\n\n)#{2,6} \w.*\n(?!#)"),
    re.compile(r"(?<![*\w])\*\*\w[^*\n]*(?<! )\*\*(?![*\w])"),
    re.compile(r"(?<![`\w])`[^`'\s][^`'\n]*(?<! )`(?![`\w])"),
)

_KEY = r"[a-z_][\w-]*:"
_NESTED_KEY = re.compile(rf"^(?:{_KEY}\n *(?: |- )|- {_KEY} .*\n +){_KEY}\s", re.MULTILINE)
_RECORD_KEY = re.compile(r"^(?:- )?(?:id|texts?|sentences?|documents?):\s", re.MULTILINE)


def beginning(file: Input) -> str:
    text = ""
    for _, line in islice(file.peek(), _LINES):
        text += line[: _CHARACTERS - len(text)].rstrip("\r\n ") + "\n"
        if len(text) >= _CHARACTERS:
            break
    return text


def markup_format(text: str) -> str | None:
    """Return the name of the format that begins with this text, or None for prose."""
    opening = text.lstrip()
    if kind := kind_of_opening(opening):
        return kind.name
    lines = [line for line in text.split("\n") if line.strip()]
    if name := _tagged_format(opening) or _line_format(lines):
        return name
    return "Markdown" if _is_markdown(opening, lines) else delimited_format(text)


def _tagged_format(text: str) -> str | None:
    is_declared = text.startswith("<?xml")
    prologue = _PROLOGUE.match(text)
    tag = _TAG.match(text, prologue.end() if prologue else 0)
    if tag is None:
        return "XML" if is_declared else None
    root = tag[2].lower()
    is_closed = f"</{root}>" in text.lower() or len(re.findall(r"</\w+>|/>", text)) > 2
    is_element = is_closed and not _INLINE.fullmatch(root)
    if not (is_declared or tag[1] or root == "html" or is_element):
        return None
    if root == "annotation_document":
        return "ELAN"
    if "<interlinear-text" in text:
        return "FLEx"
    return "HTML" if _HTML.fullmatch(root) else "XML"


def _line_format(lines: Sequence[str]) -> str | None:
    def count(pattern: str) -> int:
        return sum(bool(re.match(pattern, line)) for line in lines)

    if count(r"T\d+\t\S+ \d+ \d+") and 2 * count(r"[TERAMN#*]\d*\t") > len(lines):
        return "brat"
    if 2 * count(r"\\[a-z_]\w*(?:\s|$)") > max(len(lines), 2):
        return "Toolbox"
    if count(r"\s*\\(?:begin|end|(?:sub)*section|label)\*?\{") > 1:
        return "LaTeX"
    if count(r"\.\. (?:[\w-]+::|_[\w -]+:)"):
        return "reStructuredText"
    section, setting = r"\[+[\w. -]+\]+$", r"[\w.-]+ ?= ?\S"
    if count(section) and count(setting) and count(rf"{section}|{setting}|[\s#;\]]") == len(lines):
        return "TOML or INI"
    # A transcript or a list of options has a word and a colon on each line too, but is flat.
    if len(lines) > 1 and count(rf"{_KEY}(?:\s|$)|- |\s|#|---") == len(lines):
        text = "\n".join(lines) + "\n"
        if _NESTED_KEY.search(text) or _RECORD_KEY.search(text):
            return "YAML"
    return None


def _is_markdown(text: str, lines: Sequence[str]) -> bool:
    """Return whether a text is Markdown. One pasted link in a long text is not enough."""
    if _MARKDOWN_BLOCK.search(text) or 10 * len(_MARKDOWN_LINK.findall(text)) > len(lines):
        return True
    return sum(bool(hint.search(text)) for hint in _MARKDOWN_HINTS) > 1
