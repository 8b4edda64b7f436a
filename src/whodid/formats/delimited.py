"""Telling a table of delimited values from prose that has commas or tabs."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_TITLE_ROWS = 3
_NAME = re.compile(r"(?:[^\W\d]|#)[\w#()/.:-]*(?: [\w#()/-]+){0,3}(?<![.:])")
_USUAL_NAME = re.compile(r"(?:\w+[ _])?(?:id|text|sentence|utterance)", re.IGNORECASE)
# What a list, a transcript, a comment or a quotation has before a tab.
_MARKER = re.compile(r"\W*|.*:|[(\[]?\w{1,4}[.)\]]|\d+(?:\.\d+)+\.?|[QAo]")

Row = Sequence[str]


def delimited_format(text: str) -> str | None:
    """CSV or TSV, if the text is the beginning of one."""
    dialects = [("\t", False), *((delimiter, True) for delimiter in "\t,;|")]
    for delimiter, has_quotes in dialects:
        if delimiter in text:
            quoting = csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting)  # type: ignore[arg-type]
            if _is_table([row for row in rows if "".join(row).strip()], delimiter):
                return "TSV" if delimiter == "\t" else "CSV"
    return None


def _is_table(rows: Sequence[Row], delimiter: str) -> bool:
    for above, (first, *rest) in ((k, rows[k:]) for k in range(min(_TITLE_ROWS + 1, len(rows)))):
        names = [cell.strip() for cell in first if cell.strip()]
        if len(names) < 2:
            continue
        is_header = are_names(names)
        # Under a header that says what it is, rows may be ragged from unquoted commas.
        if is_header and any(map(_USUAL_NAME.fullmatch, names)):
            return 2 * sum(len(row) >= len(first) for row in rest) > len(rest) > 0
        even = [row for row in (first, *rest) if len(row) == len(first)]
        even = [row for row in even if is_cut(row, delimiter)]
        if len(even) > max(1, above) and len(even) >= 0.9 * len(rest) + is_header:
            return is_header or _has_short_column(even)
    return False


def are_names(cells: Row) -> bool:
    """Whether they could be a header of several columns."""
    return len(cells) > 1 and all(map(_NAME.fullmatch, cells))


def is_cut(row: Row, delimiter: str) -> bool:
    """Whether the delimiter is no punctuation, which has a space after it or groups digits."""
    if delimiter == "\t":
        return not (len(row) == 2 and _MARKER.fullmatch(row[0].strip()))
    return any(
        after[:1].strip() and not (before[-1:].isdecimal() and re.match(r"\d{3}\b", after))
        for before, after in pairwise(row)
    )


def _has_short_column(rows: Sequence[Row]) -> bool:
    """Without a header, it takes ids or labels, or too many even rows for chance."""
    short = Counter(k for row in rows for k, cell in enumerate(row) if len(cell.split()) == 1)
    return len(rows) > 4 or len(rows) in short.values()
