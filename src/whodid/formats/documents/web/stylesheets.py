"""The few rules of a page's own style sheets that hide, strike out or raise text."""

import re
from collections import Counter

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CLASS = re.compile(r"\.([\w-]+)")
_BRACE = re.compile(r"([{}])")
_OF_INTEREST = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|text-decoration[\w-]*\s*:[^;]{0,80}line-through"
    r"|vertical-align\s*:\s*super)"
)


def class_styles(sheet: str) -> dict[str, str]:
    """Return the style of each class that has one such rule, as `.old {display: none}` is.

    A class that has other rules too is passed over, since they may undo it, as for an open tab.
    """
    if not _OF_INTEREST.search(sheet):
        return {}
    sheet = _COMMENT.sub("", sheet)
    pieces, styles, depth = _BRACE.split(sheet), {}, 0
    for at in range(1, len(pieces), 2):
        depth = depth + 1 if pieces[at] == "{" else max(0, depth - 1)
        is_unconditional = pieces[at] == "{" and depth == 1  # A rule within @media is deeper.
        if is_unconditional and (declarations := _OF_INTEREST.findall(pieces[at + 1])):
            for selector in pieces[at - 1].rpartition(";")[2].split(","):
                if found := _CLASS.fullmatch(selector.strip()):
                    styles[found[1]] = ";".join(declarations)
    mentions = Counter(_CLASS.findall(sheet) if styles else ())
    return {name: style for name, style in styles.items() if mentions[name] == 1}
