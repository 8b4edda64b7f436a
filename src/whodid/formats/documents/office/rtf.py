"""Read Rich Text Format.

The usual library, striprtf, keeps deleted and hidden text and drops footnotes and text boxes.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.documents.archives import reading_as
from whodid.formats.documents.left_out import HEADERS, HIDDEN, STRUCK
from whodid.formats.documents.office import rtf_words as words
from whodid.formats.documents.office.fields import field_effect
from whodid.formats.documents.office.flow import DEEPEST_LEVEL, RAISED, Flow, stronger
from whodid.formats.documents.passages import Passage

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")
_TOKEN = re.compile(
    r"\\(?P<word>[A-Za-z]{1,32})(?P<number>-?[0-9]{1,10})? ?"
    r"|(?P<text>(?:[^\\{}]++|\\'[0-9A-Fa-f]{2})++)"
    r"|\\(?P<symbol>.)"
    r"|(?P<brace>[{}])",
    re.DOTALL,
)
_SKIPPED_TOKEN = re.compile(r"\\bin([0-9]{1,10}) ?|\\.|[{}]", re.DOTALL)
_BYTE = re.compile(r"\\'([0-9A-Fa-f]{2})|[\r\n\0]")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_EFFECTS = {
    "deleted": STRUCK,
    "mvf": STRUCK,
    "strike": STRUCK,
    "striked": STRUCK,
    "v": HIDDEN,
    "super": RAISED,
}


@dataclass(slots=True)
class _Group:
    """The state within a pair of braces. An inner group starts with a copy of it."""

    flow: Flow
    flow_word: str = ""  # the word that began the flow, such as "footnote"
    destination: str = ""  # "fonttbl", "fldinst", "upr", or nothing for text that is shown
    switches: frozenset[str] = frozenset()  # the words of _EFFECTS that are on
    field_effect: str | None = None
    font: int | None = None
    stand_in_length: int = 1  # characters that follow each \u, for programs without Unicode
    list_id: str | None = None
    level: int = 0

    def copy(self) -> "_Group":
        return _Group(*[getattr(self, name) for name in self.__slots__])

    @property
    def effect(self) -> str | None:
        return reduce(stronger, map(_EFFECTS.get, sorted(self.switches)), self.field_effect)


def is_rtf(file: Input) -> bool:
    return _START.match(file.head) is not None


def read_rtf(file: Input) -> Iterator[Passage]:
    if not is_rtf(file):
        cause = "this does not start as an RTF file does"
        raise WhodidError(cause, "Name its real format with `format`", Place(file.name))
    source = _source(file.content())
    with reading_as(file, "RTF"):
        parser = _Parser(source, Flow(file.omissions), file.encoding)
        yield from parser.passages()
    if not parser.is_whole:
        cause = "this RTF file stops before its end"
        raise WhodidError(cause, "Get a whole copy, or save it again", Place(file.name))


def _source(content: bytes) -> str:
    """Give a character for each byte, to be decoded later, unless a script wrote plain UTF-8."""
    if not content.isascii() and b"\\bin" not in content:
        with suppress(UnicodeDecodeError):
            return _NOT_ASCII.sub(_escaped, content.decode("utf-8-sig"))
    return content.decode("latin-1")


def _escaped(letters: re.Match[str]) -> str:
    units = struct.iter_unpack("<H", letters[0].encode("utf-16-le"))
    return "{\\uc0" + "".join(f"\\u{unit}" for (unit,) in units) + "}"


@dataclass
class _Fonts:
    """The encoding of each font. An encoding that the user chose overrides them all."""

    chosen: str | None
    usual: str = "cp1252"
    default_font: int | None = None
    encodings: dict[int | None, str | None] = field(default_factory=dict)

    def decode(self, text: str, font: int | None) -> str:
        if text.isascii():
            return text
        of_font = self.encodings.get(self.default_font if font is None else font)
        return text.encode("latin-1").decode(self.chosen or of_font or self.usual, "replace")


class _Parser:
    def __init__(self, source: str, body: Flow, encoding: str | None) -> None:
        self._source, self._at = source, source.index("{")
        self._body, self._fonts = body, _Fonts(encoding)
        self._group, self._outer = _Group(body), list[_Group]()
        self._bytes = ""  # These are not decoded yet, since a letter may take several tokens.
        self._to_skip = 0  # characters that stand in for the last \u
        self._high_surrogate = ""
        self._instruction = ""  # This is the last field's instruction.
        self._is_optional = False  # whether the group has just opened with \*

    @property
    def is_whole(self) -> bool:
        return not self._outer

    def passages(self) -> Iterator[Passage]:
        while token := _TOKEN.match(self._source, self._at):
            self._at = token.end()
            word, number, text, symbol, brace = token.groups()
            if text or symbol in ("\\", "{", "}"):
                self._add_bytes(symbol or _BYTE.sub(_byte, text))
                continue
            if self._bytes:
                self._end_bytes()
            if brace == "{":
                self._open_group()
            elif brace:
                self._close_group()
            else:
                self._control(word or symbol, None if number is None else int(number))
                if (word or symbol) in words.PARAGRAPH_ENDS:
                    yield from self._body.finished()
        self._end_bytes()
        yield from self._body.close()

    def _end_bytes(self) -> None:
        self._add(self._fonts.decode(self._bytes, self._group.font))
        self._bytes = ""

    def _add_bytes(self, text: str) -> None:
        self._bytes += text[self._to_skip :]
        self._to_skip = max(0, self._to_skip - len(text))

    def _add(self, text: str) -> None:
        group = self._group
        if group.destination == "fldinst":
            self._instruction += text
        elif not group.destination:
            has_effect = group.switches or group.field_effect
            group.flow.add(text, group.effect if has_effect else None)

    def _open_group(self) -> None:
        if len(self._outer) >= limits.DEEPEST_RTF:
            cause = f"groups are nested past the limit of {limits.DEEPEST_RTF:,} levels"
            raise limits.LimitError(cause, "Save the document as text")
        self._outer.append(self._group)
        self._group, self._to_skip = self._group.copy(), 0

    def _close_group(self) -> None:
        if not self._outer:
            return
        inner, self._group, self._to_skip = self._group, self._outer.pop(), 0
        if inner.flow is not self._group.flow:
            self._end_flow(inner)
        elif not self._outer:
            inner.flow.end_paragraph(inner.list_id, inner.level)
            if self._source.find("\\par", self._at) < 0:
                self._at = len(self._source)  # What follows the last brace is padding.

    def _end_flow(self, inner: _Group) -> None:
        outer = self._group.flow
        if inner.flow_word == "footnote":
            outer.add_note(inner.flow)
        elif inner.flow_word in words.BOXES:
            outer.add_box(inner.flow)
        else:
            outer.left_out.add(HEADERS, bool(inner.flow.close()))

    def _skip_group(self) -> None:
        depth = 1
        while depth and (token := _SKIPPED_TOKEN.search(self._source, self._at)):
            self._at = token.end() + int(token[1] or 0)
            depth += (token[0] == "{") - (token[0] == "}")
        if depth:
            self._at = len(self._source)
        else:
            self._close_group()

    def _control(self, word: str, number: int | None) -> None:
        is_optional = self._is_optional
        before_word = self._source[self._at - 5 : self._at - 2]
        self._is_optional = word == "*" and before_word.rstrip().endswith("{")
        group = self._group
        if word == "bin":
            self._at += max(0, number or 0)
        elif self._to_skip:
            self._to_skip -= 1
        elif word in words.COUNTED:
            group.flow.left_out.add(words.COUNTED[word])
            self._skip_group()
        elif word in words.SKIPPED or (is_optional and word not in words.UNDERSTOOD):
            self._skip_group()
        elif word in words.SIGNS:
            self._add(words.SIGNS[word])
        elif word in words.PARAGRAPH_ENDS:
            if word == "par" and "deleted" in group.switches:
                group.flow.add(" ")  # The paragraph runs on into the next.
            elif not group.destination:
                group.flow.end_paragraph(group.list_id, group.level)
        elif word == "u" and number is not None:
            self._add_unicode(number % 0x10000)
        elif word in _EFFECTS:
            group.switches = group.switches - {word} if number == 0 else group.switches | {word}
        elif word == "footnote" or word in words.BOXES or word in words.MARGINS:
            group.flow, group.flow_word = Flow(group.flow.left_out), word
            group.switches, group.list_id = group.switches - {"super"}, None
        else:
            self._set(word, number or 0)

    def _add_unicode(self, code: int) -> None:
        """Add a UTF-16 code unit. A letter beyond the first 65,536 takes two."""
        high, self._high_surrogate = self._high_surrogate, ""
        if 0xD800 <= code < 0xDC00:
            self._high_surrogate = chr(code)
        elif code:
            units = (high + chr(code)).encode("utf-16-le", "surrogatepass")
            self._add(units.decode("utf-16-le", "replace"))
        self._to_skip = self._group.stand_in_length

    def _set(self, word: str, number: int) -> None:
        """Follow a word that changes the state. Most are of layout, and change nothing here."""
        group = self._group
        match word:
            case "f":
                group.font = number
            case "plain":
                group.switches, group.font = frozenset(), None
            case "nosupersub" | "sub":
                group.switches -= {"super"}
            case "pard":
                group.list_id, group.level = None, 0
            case "ls":
                group.list_id = str(number) if number else None
            case "ilvl":
                group.level = max(0, min(number, DEEPEST_LEVEL))
            case "pnlvlblt" | "pnlvlbody" if self._outer:  # a list, as WordPad writes it
                self._outer[-1].list_id = word
            case "uc":
                group.stand_in_length = max(0, number)
            case "fldinst":
                group.destination, self._instruction = word, ""
            case "fldrslt":
                group.field_effect = stronger(group.field_effect, field_effect(self._instruction))
            case "fonttbl" | "upr":  # \upr holds its text twice, the second time under \ud
                group.destination = group.destination or word
            case "ud" if group.destination == "upr":
                group.destination = ""
            case "deff":
                self._fonts.default_font = number
            case "fcharset":
                self._fonts.encodings[group.font] = words.FONT_ENCODINGS.get(number)
            case "ansicpg" if number:
                self._fonts.usual = "mac_roman" if number == 10000 else f"cp{number}"
            case "mac" | "pc" | "pca":
                self._fonts.usual = words.DOCUMENT_ENCODINGS[word]


def _byte(escape: re.Match[str]) -> str:
    """Return the byte that an escape writes. A line break in the file is no part of the text."""
    return chr(int(escape[1], 16)) if escape[1] else ""
