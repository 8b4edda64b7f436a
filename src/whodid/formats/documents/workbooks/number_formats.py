"""Showing a number or a date by its Excel format (ECMA-376, part 1, section 18.8.31).

This covers the formats that ids have: padding, fixed decimals, literal text and dates. A value
in any other format, such as a percentage, is left as it is stored.
"""

import datetime
import re
from functools import lru_cache
from typing import Any

from whodid.formats.documents.workbooks.cells import date_cell, number_cell

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|AM/PM|y+|m+|d+|h+|s+|[0#?,]+(?:\.[0#?]+)?|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=?|>=?)(\d+)\]")
# Excel shows these in the reader's own regional style, so ISO 8601 stands in for them.
_REGIONAL_DATES = ("mm-dd-yy", "m/d/yy", "m/d/yy h:mm")
_LONGEST_FORMAT = 255  # characters, as in Excel
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def formatted(value: Any, code: str) -> Any:
    """Return the cell for a stored value and its format, such as 42 and "00000"."""
    code = code if len(code) <= _LONGEST_FORMAT else "General"
    if isinstance(value, datetime.datetime):
        tokens = _sections(code)[0]
        shown = None if code in _REGIONAL_DATES else _date(value, tokens)
        return date_cell(value, shown, shows_time=any(token[0] in "hH" for token in tokens))
    if code != "General" and type(value) in (int, float) and value >= 0:
        shown = _number(value, _section_for(value, _sections(code)))
        return value if shown is None else number_cell(value, shown)
    return value


@lru_cache(256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section_for(value: float, sections: list[list[str]]) -> list[str]:
    """Pick a section of a format such as that of phone numbers, `[<=9999999]###-####;...`."""
    for tokens in sections:
        condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        if condition is None:
            return tokens
        sign, bound = condition[1], int(condition[2])
        is_met = "=" in sign if value == bound else ("<" in sign) == (value < bound)
        if is_met:
            return tokens
    return []


def _literal(token: str) -> str:
    """Return the text that a token shows. Colours, conditions and padding show none."""
    if token[0] in '"\\':
        return token[1:-1] if token[0] == '"' else token[1:]
    return "" if token[0] in "[_*" else token


def _number(value: float, tokens: list[str]) -> str | None:
    if not {"%", "E", "e", "/"}.isdisjoint(tokens):
        return None
    tokens = [
        "0" if token.lower() in ("general", "@") and value % 1 == 0 else token for token in tokens
    ]
    masks = [at for at, token in enumerate(tokens) if token[0] in "0#?"]
    if not masks or any("." in tokens[at] or tokens[at].endswith(",") for at in masks[:-1]):
        return None
    pieces = list(map(_literal, tokens))
    whole_mask, _, decimal_mask = tokens[masks[-1]].partition(".")
    digits, _, decimals = f"{value:.{len(decimal_mask)}f}".partition(".")
    for at in reversed(masks):  # digits fill the masks from the right, and the first takes the rest
        mask = whole_mask if at == masks[-1] else tokens[at]
        taken = digits if at == masks[0] else digits[-len(mask) :]
        digits = digits.removesuffix(taken)
        grouped = f"{int(taken):,}" if "," in mask and taken else taken
        pieces[at] = grouped.zfill(mask.count("0"))
    if decimals := decimals.rstrip("0").ljust(decimal_mask.count("0"), "0"):
        pieces[masks[-1]] += f".{decimals}"
    return "".join(pieces).strip()


def _date(value: datetime.datetime, tokens: list[str]) -> str | None:
    if any(token.upper() in ("[$-F800]", "[$-X-SYSDATE]") for token in tokens):
        return None  # the regional style again
    month, weekday = _MONTHS.split()[value.month - 1], _WEEKDAYS.split()[value.weekday()]
    has_half_days = any(token.upper() == "AM/PM" for token in tokens)
    names = {"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": weekday[:3]}
    names |= {"dddd": weekday, "yyyy": str(value.year), "am/pm": "AM" if value.hour < 12 else "PM"}
    numbers = {"y": value.year % 100, "m": value.month, "d": value.day, "s": value.second}
    numbers["h"] = (value.hour - 1) % 12 + 1 if has_half_days else value.hour
    fields = [at for at, token in enumerate(tokens) if token[0].lower() in numbers]
    letters = "".join(tokens[at][0].lower() for at in fields)
    pieces = [names.get(token.lower()) or _literal(token) for token in tokens]
    for order, at in enumerate(fields):
        if tokens[at].lower() not in names:
            is_minute = letters[: order + 1].endswith("hm") or letters[order:].startswith("ms")
            number = value.minute if is_minute else numbers[letters[order]]
            pieces[at] = str(number).zfill(len(tokens[at]))
    return "".join(pieces).strip()
