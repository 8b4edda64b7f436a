"""Putting tiers into the text of an ELAN file, so that every other byte stays as it is.

An XML library would write the whole file anew, with its own quotes, spaces and order of attributes.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, indent, tostring
from xml.parsers import expat

from whodid.core.errors import Place, WhodidError
from whodid.formats.field.elan.document import OUR_TYPES

# The order that the schema gives to the elements of a document, up to the last that is added.
_ORDER = (
    *("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE"),
    *("LOCALE", "LANGUAGE", "CONSTRAINT"),
)
_ENCODING = re.compile(r"\A(<\?xml[^>]*encoding=[\"'])(?!(?i:utf-8))[\w.-]+")
_INDENT = "    "


class _Part(NamedTuple):
    """A child of the root element, with its place in the file's bytes."""

    tag: str
    attributes: dict[str, str]
    start: int
    end: int

    @property
    def is_ours(self) -> bool:
        names = map(self.attributes.get, ("LINGUISTIC_TYPE_REF", "LINGUISTIC_TYPE_ID"))
        return any(name and name.startswith(OUR_TYPES) for name in names)


def spliced(text: str, tiers: Sequence[Element], types: Sequence[Element], place: Place) -> str:
    """Add tiers and their linguistic types, in place of any that whodid added before."""
    content = _ENCODING.sub(r"\1UTF-8", text).encode()
    parts = _parts(content)
    _check_nothing_depends_on_ours(parts, place)
    kept = [part for part in parts if not part.is_ours]
    edits = [(len(content[: part.start].rstrip()), part.end, b"") for part in parts if part.is_ours]
    newline = "\r\n" if "\r\n" in text else "\n"
    for element in *tiers, *types, *_missing_constraints(kept, types):
        earlier = _ORDER[: _ORDER.index(element.tag) + 1]
        at = max(part.end for part in kept if part.tag in earlier)
        indent(element, _INDENT, level=1)
        markup = f"\n{_INDENT}{tostring(element, 'unicode')}".replace("\n", newline)
        edits.append((at, at, markup.encode()))
    pieces, reached = [], 0
    for start, end, addition in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [content[reached:start], addition]
        reached = end
    return b"".join([*pieces, content[reached:]]).decode()


def _parts(content: bytes) -> list[_Part]:
    parser = expat.ParserCreate("utf-8")
    parts: list[_Part] = []
    depth, has_ended = 0, False

    def note_end(*_: object) -> None:
        """Record that an element ends where the next event begins, with or without an end tag."""
        nonlocal has_ended
        if has_ended:
            parts[-1], has_ended = parts[-1]._replace(end=parser.CurrentByteIndex), False

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        note_end()
        if (depth := depth + 1) == 2:
            parts.append(_Part(tag, attributes, parser.CurrentByteIndex, 0))

    def end(tag: str) -> None:
        nonlocal depth, has_ended
        note_end()
        depth -= 1
        has_ended = depth == 1

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.DefaultHandler = note_end
    parser.Parse(content, True)
    return parts


def _check_nothing_depends_on_ours(parts: Sequence[_Part], place: Place) -> None:
    tiers = [part for part in parts if part.tag == "TIER"]
    ours = {tier.attributes.get("TIER_ID") for tier in tiers if tier.is_ours}
    for tier in tiers:
        if not tier.is_ours and (parent := tier.attributes.get("PARENT_REF", "")) in ours:
            cause = f"the tier {tier.attributes.get('TIER_ID')!r} depends on {parent!r}"
            remedy = "Give it another parent in ELAN"
            raise WhodidError(f"{cause}, which whodid would replace", remedy, place)


def _missing_constraints(parts: Sequence[_Part], types: Iterable[Element]) -> list[Element]:
    """Return the CONSTRAINT elements that the schema requires and the file lacks.

    Each stereotype of a linguistic type needs one. Its description is optional, but pympi cannot
    read a file without it.
    """
    described = [*(part.attributes for part in parts), *(kind.attrib for kind in types)]
    used = {attributes["CONSTRAINTS"] for attributes in described if "CONSTRAINTS" in attributes}
    missing = used - {attributes.get("STEREOTYPE") for attributes in described}
    return [
        Element("CONSTRAINT", DESCRIPTION=name.replace("_", " "), STEREOTYPE=name)
        for name in sorted(missing)
    ]
