"""Fields, such as a cross-reference or a table of contents, which Word and RTF write alike."""

from whodid.formats.documents.left_out import INDEXES
from whodid.formats.documents.office.flow import RAISED


def field_effect(instruction: str) -> str | None:
    """Return the effect of a field on the text that it shows."""
    name, *switches = instruction.upper().split() or [""]
    if name in ("TOC", "TOA", "INDEX"):
        return INDEXES
    is_footnote_mark = name == "NOTEREF" and "\\F" in switches
    return RAISED if is_footnote_mark else None
