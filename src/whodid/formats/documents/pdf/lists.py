"""The labels of list items and numbered clauses, and how deeply each item is nested."""

import re
from dataclasses import dataclass

from whodid.formats.documents.pdf.page import Line

_BULLETS = "•◦▪▫‣●○■□◆◇►▶➢➤✓✔❖·∙⁃"
_COUNTER = r"(?:\d{1,3}[A-Z]?|[a-z]|([a-z])\1|[ivxl]{2,6}|[A-Z]|[IVXL]{2,6})"
_LABEL = re.compile(
    rf"[{_BULLETS}]|(?:[-–—*o]|[‘“]{{0,2}}\(?{_COUNTER}\)|\d{{1,3}}(?:\.\d{{1,3}})+\.?"
    r"|(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})\.)(?= |$)"
    r"|\d{2,3}\.(?=[A-Z][a-z ])"  # Such a number leaves no room for its tab.
)
# Without a tab after it, such a word is an initial, a quantity or a minus sign.
_NO_LABEL = re.compile(
    r"[A-Zopv]\.? |[-–] \d|\d+\.\d+ (?![A-Z][a-z ]|[A-Z]{4}|[(“\"])|\d+\.\d+ [MB]illion"
)
_LEAST_INDENT, _FARTHEST_INDENT = 6, 130  # points
_ROMAN = re.compile(r"[ivxl]+", re.I)
_LETTERS_AND_DIGITS = re.compile(r"\w+")


def is_label(text: str) -> bool:
    """Return whether a text is only a bullet or a number such as "(a)" or "2.1"."""
    return len(text) < 16 and bool(_LABEL.fullmatch(text))


def item_label(line: Line) -> str:
    """Return the label with which a line opens, or an empty string."""
    found = _LABEL.match(line.text)
    if not found or found.end() == len(line.text):
        return ""
    return found[0] if line.has_label or not _NO_LABEL.match(line.text) else ""


def inner_label(text: str) -> str:
    """Return the label of an item that begins on its parent's line, as in "(2) (a) the rent"."""
    found = _LABEL.match(text)
    return found[0] if found and text[0] == "(" and found.end() < len(text) else ""


def is_bullet(label: str) -> bool:
    return len(label) == 1 and label in _BULLETS


@dataclass
class _Level:
    style: str
    label: str  # This is the label of the latest item.
    indent: float


class Outline:
    """The lists that are open. A label in a new style opens a list within the current item."""

    def __init__(self) -> None:
        self._levels: list[_Level] = []

    def depth_of(self, label: str, indent: float) -> int:
        """Take the next item, with its distance from the page's left edge, and return its depth."""
        style = self._style(label)
        levels = self._levels
        same = [index for index, level in enumerate(levels) if level.style == style]
        if same and abs(indent - levels[same[-1]].indent) > _FARTHEST_INDENT:  # a new column
            shift = indent - levels[same[-1]].indent
            for level in levels:
                level.indent += shift
        if len(label) == 1:  # The same bullet may serve at every depth.
            same = [index for index in same if indent < levels[index].indent + _LEAST_INDENT]
        if same:
            del levels[same[0] :]
        elif style.startswith("1.1"):  # Such a clause lies only within clauses with fewer parts.
            levels[:] = [level for level in levels if style.startswith(level.style)]
        else:
            while levels and _LEAST_INDENT < levels[-1].indent - indent < _FARTHEST_INDENT:
                levels.pop()
        levels.append(_Level(style, label, indent))
        return len(levels)

    def close(self, indent: float) -> None:
        """End the lists that a paragraph without a label does not lie within."""
        levels = self._levels
        while levels and not _LEAST_INDENT < indent - levels[-1].indent < _FARTHEST_INDENT:
            levels.pop()

    def _style(self, label: str) -> str:
        """Write a label as the first of its list: "(c)" as "(a)", and "4.2" as "1.1"."""
        label = label.lstrip("‘“")
        counter = _LETTERS_AND_DIGITS.search(label)
        if not counter or len(label) == 1:
            return label
        if counter[0][0].isdigit():
            style = _LETTERS_AND_DIGITS.sub("1", label)
            return style.rstrip(".") if "1.1" in style else style
        letter, numeral = "ai" if counter[0].islower() else "AI"
        if _ROMAN.fullmatch(counter[0]):
            previous_letter = label.replace(counter[0], chr(ord(counter[0][0]) - 1))
            follows_letter = any(level.label == previous_letter for level in self._levels)
            if len(counter[0]) > 1 or not follows_letter:
                return label.replace(counter[0], numeral)
        return label.replace(counter[0], letter * len(counter[0]))
