"""Superscript text, which may be a footnote's mark, an exponent or the end of "1st"."""

import re

_MARK = re.compile(r"\[.*\]|\(\w{1,3}\)|[*†‡§¶]+|\d{1,3}(?:\s*[,\u2013-]\s*\d{1,3})+", re.DOTALL)
_NUMBER = re.compile(r"[+\u2212\u2013-]?[0-9]{1,3}")
_SUPERSCRIPTS = str.maketrans("0123456789+-\u2212\u2013", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
# What an exponent follows: a number that is no year, a unit, a variable, or the space before "¹⁴C".
_BASE = re.compile(
    r"(?:(?<!\d)\d{1,3}|(?<![^\W\d])(?<!['’])(?:[ckmnµμ]?m|ft|mi|yd|[^\W\d])|\w\s)\Z"
)


def raised_text(text: str, before: str) -> str:
    """Return what to read for superscript `text` that follows `before`. A mark gives nothing."""
    bare = text.strip()
    is_number = _NUMBER.fullmatch(bare) is not None
    if is_number and (_BASE.search(before[-8:]) or not bare.isdigit()):
        return text.translate(_SUPERSCRIPTS)
    is_letter_mark = len(bare) == 1 and bare.islower() and before.endswith((".", ",", ";", ":"))
    if is_number or is_letter_mark or _MARK.fullmatch(bare):
        return " " if bare != text else ""
    is_variable = bare in ("k", "n", "x", "y") and before[-1:].isalnum()
    return f"^{text}" if is_variable else text
