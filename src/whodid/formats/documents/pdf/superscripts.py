"""Telling a footnote mark from other raised text, such as an exponent."""

import re

# Extraction puts raised text between these two characters, which no text may hold.
RAISED, LOWERED = "\ufdd0", "\ufdd1"

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_TO_SUPERSCRIPT = str.maketrans("0123456789-+−–", _SUPERSCRIPTS + "⁻⁻", " ")
_FROM_SUPERSCRIPT = str.maketrans(_SUPERSCRIPTS, "0123456789-+")
_RAISED_SIGN = re.compile(f"[{RAISED}{_SUPERSCRIPTS}]")
_RAISED_TEXT = re.compile(rf"( ?)(?:{RAISED}([^{LOWERED}]*){LOWERED}|([{_SUPERSCRIPTS}]+))")
_BRACKETED = re.compile(rf"\( ?({RAISED}\d{{1,3}}{LOWERED}) ?\)")
_MARK = re.compile(r"(?:[\d*∗†‡§¶,;–\-\[\]() ]|(?<![a-z])(?:[ivx]{2,5}|[a-z])(?![a-z]))++")
_POWER = re.compile(r"[-+−–]? ?\d{1,3}|[a-z]")
_BASE = re.compile(r"(?:(?<![\w.,])(?:10|2)|(?<![^\W\d])(?<!['’])(?:[^\W\d]|[kcmd]m|ft))$")


def has_raised_text(text: str) -> bool:
    return not text.isascii() and bool(_RAISED_SIGN.search(text))


def without_marks(text: str) -> tuple[str, int, bool]:
    """Take the footnote marks out of a line.

    Return the line, the number of marks, and whether one of them opened the line.
    """
    marks, opens_note = 0, False

    def replacement(found: re.Match[str]) -> str:
        nonlocal marks, opens_note
        space, raised = found[1], found[2] or (found[3] or "").translate(_FROM_SUPERSCRIPT)
        start = found.start()
        if not space and _POWER.fullmatch(raised) and _BASE.search(text[max(0, start - 4) : start]):
            return "^" + raised if raised.isalpha() else raised.translate(_TO_SUPERSCRIPT)
        if raised.isdigit() and text.startswith(("/", "⁄"), found.end()):  # as in "5 1/2"
            return " " + raised
        is_ending = raised in ("e", "o") and text[start - 1 : start].isdigit()  # as in "2e"
        if is_ending or not _MARK.fullmatch(raised):
            return space + raised
        marks += 1
        opens_note |= start == 0
        return space if text[found.end() : found.end() + 1].isalnum() else ""

    # The European Union prints a mark between brackets that are not raised.
    text = _BRACKETED.sub(r"\1", text)
    return _RAISED_TEXT.sub(replacement, text).strip(), marks, opens_note


def is_mark(text: str) -> bool:
    return bool(_MARK.fullmatch(text))
