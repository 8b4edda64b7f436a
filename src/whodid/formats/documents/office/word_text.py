"""The text of a Word file's paragraphs and tables, with tracked changes accepted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from whodid.formats.documents.left_out import EMBEDDED, FORMULAS, HIDDEN, INDEXES, STRUCK
from whodid.formats.documents.office.elements import attribute, whole_number
from whodid.formats.documents.office.fields import field_effect
from whodid.formats.documents.office.flow import DEEPEST_LEVEL, RAISED, Flow, stronger
from whodid.formats.documents.office.styles import Settings, Styles, effect_of

Notes = dict[tuple[str, str | None], Element]  # Notes are keyed by their tag and id.

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SWITCHES = {"vanish": HIDDEN, "strike": STRUCK, "dstrike": STRUCK}
_OFF = ("0", "false", "off")
_REMOVED = ("del", "moveFrom")
_NOT_PROSE = {"oMath": FORMULAS, "OLEObject": EMBEDDED, "chart": EMBEDDED, "relIds": EMBEDDED}
_PROPERTIES = frozenset({"pPr", "rPr", "sdtPr", "sectPr", "tblPr", "tblGrid", "tcPr", "trPr", "rt"})
_LIST_STYLE = re.compile(r"list (?:bullet|number)(?: (\d))?", re.IGNORECASE)


def read_styles(elements: Iterable[Element]) -> Styles:
    styles = Styles()
    for style in elements:
        if style.tag == "style":
            settings = _run_settings(style.find("rPr")) | _list_settings(style.find("pPr"))
            if named := _LIST_STYLE.fullmatch(_value(style, "name") or ""):
                # Each of "List Bullet 2" and its like is level 0 of a list of its own.
                settings |= {"list": "styled", "level": str(int(named[1] or 1) - 1)}
            styles.define(attribute(style, "styleId") or "", _value(style, "basedOn"), settings)
    return styles


def _value(properties: Element | None, tag: str) -> str | None:
    return None if properties is None else attribute(properties.find(tag), "val")


def _run_settings(properties: Element | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    for setting in () if properties is None else properties:
        if effect := _SWITCHES.get(setting.tag):
            is_on = attribute(setting, "val") not in _OFF
            settings[effect] = "on" if is_on else settings.get(effect, "")
        elif setting.tag == "vertAlign":
            settings[RAISED] = "on" if attribute(setting, "val") == "superscript" else ""
    return settings


def _list_settings(properties: Element | None) -> dict[str, str]:
    numbering = None if properties is None else properties.find("numPr")
    found = {"list": _value(numbering, "numId"), "level": _value(numbering, "ilvl")}
    return {key: value for key, value in found.items() if value is not None}


@dataclass
class _Field:
    """A field that has begun. Its instruction comes first, and then the text that it shows."""

    instruction: str = ""
    is_showing: bool = False
    effect: str | None = None


class WordText:
    """A reader that adds the text of elements to a flow."""

    def __init__(self, flow: Flow, styles: Styles, notes: Notes) -> None:
        self._flow, self._styles, self._notes = flow, styles, notes
        self._paragraph_style: Settings = {}
        self._fields: list[_Field] = []

    def read(self, element: Element, effect: str | None = None) -> None:
        """Read an element. `effect` is what the elements around it do to its text."""
        tag = element.tag
        if tag in _PROPERTIES:
            return
        if tag in ("t", "delText"):
            self._add(element.text or "", effect)
        elif tag == "r":
            self._read_run(element, effect)
        elif tag == "p":
            self._read_paragraph(element, effect)
        elif tag in _SIGNS:
            self._add(_SIGNS[tag], effect)
        elif tag in ("fldChar", "instrText"):
            self._follow_field(element)
        elif tag in _NOT_PROSE:
            self._flow.left_out.add(_NOT_PROSE[tag])
        elif tag == "AlternateContent":  # This repeats its content for each version of Word.
            self._read_all(element[:1], effect)
        elif tag == "txbxContent":
            self._flow.add_box(self._separate_flow(element, effect))
        elif tag in ("footnoteReference", "endnoteReference"):
            self._read_note(element, effect)
        elif tag != "moveFrom":  # Moved text appears again where it was moved to.
            self._read_all(element, stronger(effect, _effect_inside(element)))
            if tag == "tc":
                self._flow.end_paragraph()

    def _read_all(self, elements: Iterable[Element], effect: str | None) -> None:
        for element in elements:
            self.read(element, effect)

    def _add(self, text: str, effect: str | None) -> None:
        if self._fields:
            if not self._fields[-1].is_showing:
                return
            effect = stronger(effect, self._fields[-1].effect)
        self._flow.add(text, effect)

    def _read_run(self, run: Element, effect: str | None) -> None:
        settings = self._paragraph_style
        if (properties := run.find("rPr")) is not None:
            style = self._styles.settings(_value(properties, "rStyle"))
            settings = {**settings, **style, **_run_settings(properties)}
        self._read_all(run, stronger(effect, effect_of(settings)) if settings else effect)

    def _read_paragraph(self, paragraph: Element, effect: str | None) -> None:
        properties = paragraph.find("pPr")
        style = self._paragraph_style = self._styles.settings(_value(properties, "pStyle"))
        self._read_all(paragraph, effect)
        # A field whose instruction never ends must not hide the rest of the document.
        self._fields = [field for field in self._fields if field.is_showing]
        mark = None if properties is None else properties.find("rPr")
        if mark is not None and any(change.tag in _REMOVED for change in mark):
            self._flow.add(" ")  # Its end was deleted, so it runs on into the next.
            return
        frame = None if properties is None else properties.find("framePr")
        if attribute(frame, "dropCap") in ("drop", "margin"):
            return  # It is the large first letter of the next.
        settings = {**style, **_list_settings(properties)}
        list_id = settings.get("list", "0")
        level = whole_number(settings.get("level"), DEEPEST_LEVEL)
        self._flow.end_paragraph(None if list_id == "0" else list_id, level)

    def _follow_field(self, element: Element) -> None:
        step = attribute(element, "fldCharType")
        if step == "begin":
            self._fields.append(_Field())
        elif not self._fields:
            return
        elif step == "end":
            self._fields.pop()
        elif step == "separate":
            field = self._fields[-1]
            outer = self._fields[-2] if len(self._fields) > 1 else _Field(is_showing=True)
            field.is_showing = outer.is_showing
            field.effect = stronger(outer.effect, field_effect(field.instruction))
        else:
            self._fields[-1].instruction += element.text or ""

    def _read_note(self, reference: Element, effect: str | None) -> None:
        key = reference.tag.removesuffix("Reference"), attribute(reference, "id")
        if (note := self._notes.pop(key, None)) is not None:
            self._flow.add_note(self._separate_flow(note, effect))

    def _separate_flow(self, element: Element, effect: str | None) -> Flow:
        """Read a text box or a note as a flow of its own. It is left out if its anchor is."""
        flow = Flow(self._flow.left_out)
        text = WordText(flow, self._styles, {} if element.tag.endswith("note") else self._notes)
        text._read_all(element, None if effect == RAISED else effect)
        return flow


def _effect_inside(element: Element) -> str | None:
    """Return what an element that holds runs, rows or cells does to their text."""
    match element.tag:
        case "del":
            return STRUCK
        case "tr" if element.find("trPr/del") is not None:
            return STRUCK
        case "tc" if element.find("tcPr/cellDel") is not None:
            return STRUCK
        case "fldSimple":
            return field_effect(attribute(element, "instr") or "")
        case "sdt" if element.find("sdtPr/showingPlcHdr") is not None:
            return "prompts of empty form fields"
        case "sdt" if _value(element, "sdtPr/docPartObj/docPartGallery") == "Table of Contents":
            return INDEXES
    return None
