"""Read an OpenDocument text (.odt), as LibreOffice and Google Docs save it."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.documents.archives import open_zip
from whodid.formats.documents.left_out import COMMENTS, EMBEDDED, HEADERS, HIDDEN, INDEXES, STRUCK
from whodid.formats.documents.office.elements import attribute, elements_in
from whodid.formats.documents.office.flow import RAISED, Flow
from whodid.formats.documents.office.styles import Settings, Styles, effect_of
from whodid.formats.documents.passages import Passage

_MEDIA_TYPE = b"mimetypeapplication/vnd.oasis.opendocument.text"
_SPACE = re.compile(r"[ \t\r\n]+")
_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_LEFT_OUT = {
    "annotation": COMMENTS,
    "deletion": STRUCK,
    "hidden-text": HIDDEN,
    "object": EMBEDDED,
    "object-ole": EMBEDDED,
    "alphabetical-index": INDEXES,
    "illustration-index": INDEXES,
    "table-index": INDEXES,
    "table-of-content": INDEXES,
}
# ruff: noqa: SIM905
_NOT_SHOWN = frozenset(
    "bibliography-source binary-data change-info covered-table-cell desc forms number ruby-text "
    "script scripts".split()
)
_SHAPES = frozenset("circle custom-shape ellipse frame line path polygon rect".split())


class _Context(NamedTuple):
    """What text inherits from the elements around it."""

    settings: Settings
    depth: int = 0  # This is how deeply the text is nested in lists.
    is_in_paragraph: bool = False


def is_opendocument(file: Input) -> bool:
    return file.head.startswith(b"PK\x03\x04") and _MEDIA_TYPE in file.head[:100]


def read_opendocument(file: Input) -> Iterator[Passage]:
    with open_zip(file, "an OpenDocument text") as archive:
        if _is_locked(archive):
            cause, remedy = (
                "this file is locked with a password",
                "Save a copy with no password",
            )
            raise WhodidError(cause, remedy, Place(file.name))
        body = Flow(file.omissions)
        text = _Text(body, Styles())
        for part in ("styles.xml", "content.xml"):
            if part == "content.xml" or part in archive.namelist():
                with archive.open(part) as stream:
                    for element in elements_in(stream, ("body", "text")):
                        text.read_outermost(element)
                        yield from body.finished()
        yield from body.close()


def _is_locked(archive: ZipFile) -> bool:
    manifest = "META-INF/manifest.xml"
    if manifest not in archive.namelist():
        return False
    with archive.open(manifest) as stream:
        return any(entry.find("encryption-data") is not None for entry in elements_in(stream))


def _style_settings(style: Element) -> Settings:
    properties, settings = style.find("text-properties"), {}
    if display := attribute(properties, "display"):
        settings[HIDDEN] = "on" if display == "none" else ""
    if line := attribute(properties, "text-line-through-style"):
        settings[STRUCK] = "" if line == "none" else "on"
    if position := attribute(properties, "text-position"):
        settings[RAISED] = "on" if re.match(r"super|[1-9]", position) else ""
    return settings


class _Text:
    """A reader that adds the text of elements to a flow."""

    def __init__(self, flow: Flow, styles: Styles) -> None:
        self._flow, self._styles = flow, styles

    def read_outermost(self, element: Element) -> None:
        if element.tag in ("styles", "automatic-styles"):
            for style in element.findall("style"):
                family, parent = attribute(style, "family"), attribute(style, "parent-style-name")
                name = f"{family}/{attribute(style, 'name')}"
                self._styles.define(name, f"{family}/{parent}", _style_settings(style))
        elif element.tag == "master-styles":
            margins = (margin for page in element for margin in page)
            self._flow.left_out.add(HEADERS, sum(map(_has_text, margins)))
        else:
            self._read(element, _Context({}))

    def _read(self, element: Element, context: _Context) -> None:
        tag = element.tag
        # Outside a paragraph, a title describes a picture.
        is_description = tag == "title" and not context.is_in_paragraph
        if tag in _NOT_SHOWN or is_description:
            return
        if tag in _SIGNS:
            self._flow.add(_SIGNS[tag], effect_of(context.settings))
        elif tag in _LEFT_OUT:
            self._flow.left_out.add(_LEFT_OUT[tag])
        elif tag == "section" and attribute(element, "display") == "none":
            self._flow.left_out.add(HIDDEN)
        elif tag in ("p", "h"):
            settings = {**context.settings, **self._settings(element, "paragraph")}
            self._read_inside(element, _Context(settings, context.depth, is_in_paragraph=True))
            self._flow.end_paragraph("any" if context.depth else None, context.depth - 1)
        elif tag == "span":
            settings = {**context.settings, **self._settings(element, "text")}
            self._read_inside(element, context._replace(settings=settings))
        elif tag == "note":
            self._flow.add_note(self._separate_flow(element, context))
        elif tag in _SHAPES:
            self._flow.add_box(self._separate_flow(element, context))
        elif tag == "list":
            self._read_inside(element, context._replace(depth=context.depth + 1))
        else:
            self._read_inside(element, context)

    def _read_inside(self, element: Element, context: _Context) -> None:
        self._add(element.text, context)
        for child in element:
            self._read(child, context)
            self._add(child.tail, context)

    def _add(self, text: str | None, context: _Context) -> None:
        if text and context.is_in_paragraph:
            self._flow.add(_SPACE.sub(" ", text), effect_of(context.settings))

    def _settings(self, element: Element, family: str) -> Settings:
        return self._styles.settings(f"{family}/{attribute(element, 'style-name')}")

    def _separate_flow(self, element: Element, context: _Context) -> Flow:
        """Read a text box or a note as a flow of its own. It is left out if its anchor is."""
        flow = Flow(self._flow.left_out)
        _Text(flow, self._styles)._read_inside(element, _Context({**context.settings, RAISED: ""}))
        return flow


def _has_text(element: Element) -> bool:
    return any(text.strip() for text in element.itertext())
