"""Finding the separator of CSV or TSV, splitting lines at it, and telling a table from prose."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.documents.columns import is_prose, is_usual
from whodid.formats.documents.headers import extent, shape
from whodid.formats.documents.rows import Placed, too_long_a_cell

_SEPARATORS = "\t;,|"  # a tie goes to the earlier
_NO_SEPARATOR = "\x1f"  # A file of one column gets this separator.
_TITLE_ROWS = 4
# A code fence surrounds a table that was copied from a chat or a README.
_FENCE = re.compile(r"```\w*\s*")
_NAME = re.compile(r"(?:[^\W\d]|#)[\w#()/.:-]*(?: [\w#()/-]+){0,3}(?<![.:])")
_USUAL_NAME = re.compile(r"(?:\w+[ _])?(?:id|text|sentence|utterance)", re.IGNORECASE)
# This matches what a list, a transcript, a comment or a quotation has before a tab.
_MARKER = re.compile(r"\W*|.*:|[(\[]?\w{1,4}[.)\]]|\d+(?:\.\d+)+\.?|[QAo]")

Row = Sequence[str]
Line = tuple[int, str]  # A line has its number and its text.


class Dialect(NamedTuple):
    separator: str
    is_spaced: bool = False  # whether a space follows each separator, as in `id, text`


def sniff(lines: Sequence[Line]) -> Dialect:
    """Return the dialect that cuts a file's first lines most like a table."""
    fits = {Dialect(_NO_SEPARATOR): 0.0}
    for separator in _SEPARATORS:
        if having := [line for _, line in lines if separator in line]:
            dialect = Dialect(separator, _is_spaced(having, separator))
            fits[dialect] = _fit(_filled_rows(lines, dialect), separator)
    return max(fits, key=fits.__getitem__)


def delimited_format(text: str) -> str | None:
    """Return "CSV" or "TSV" if the text begins one, and None if it could as well be prose."""
    lines = list(enumerate(io.StringIO(text), 1))
    dialect = sniff(lines)
    if not _is_table(_filled_rows(lines, dialect), dialect.separator):
        return None
    return "TSV" if dialect.separator == "\t" else "CSV"


def cut_rows(
    lines: Iterable[Line], dialect: Dialect, file: str, warn: Callable[[Place, str], None]
) -> Iterator[Placed]:
    """Cut lines into rows of cells. After a stray quotation mark, the next line is a new row."""
    separator = dialect.separator
    if csv.field_size_limit() < limits.LONGEST_CELL:
        csv.field_size_limit(limits.LONGEST_CELL)
    unread, to_reread = iter(lines), deque[Line]()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        while line := to_reread.popleft() if to_reread else next(unread, None):
            taken.append(line)
            yield line[1]

    while True:
        rows = csv.reader(
            feed(), delimiter=separator, strict=True, skipinitialspace=dialect.is_spaced
        )
        try:
            for cells in rows:
                place = Place(file, taken[0][0])
                if len(taken) > 1:
                    yield from _rows_of_lines(taken, Placed(place, cells), separator, warn)
                elif not _FENCE.fullmatch(taken[0][1]):
                    yield Placed(place, cells)
                taken.clear()
            return
        except csv.Error as error:
            (number, line), *rest = taken
            taken.clear()
            to_reread.extendleft(reversed(rest))
            yield _unquoted(line.rstrip("\r\n"), separator, str(error), Place(file, number))


def _rows_of_lines(
    lines: Sequence[Line], joined: Placed, separator: str, warn: Callable[[Place, str], None]
) -> list[Placed]:
    """Return the one row that spans these lines, unless two stray quotation marks joined them."""
    split = {number: line.rstrip("\r\n").split(separator) for number, line in lines if line.strip()}
    width = len(joined.row)
    are_whole_rows = width > 1 and all(
        len(cells) >= width and _separates_cells(cells, separator) for cells in split.values()
    )
    if are_whole_rows:
        cause = f"a quotation mark opens here and closes on line {lines[-1][0]}"
        shapes = [set(map(shape, column)) for column in zip(*split.values(), strict=False)]
        has_ids = any(len(found) == 1 and re.fullmatch(r"\S*0\S*", min(found)) for found in shapes)
        if has_ids or separator == "\t":
            warn(joined.place, f"{cause}, but each line is a whole row, and is read as one")
            return [Placed(joined.place._replace(line=at), cells) for at, cells in split.items()]
        warn(joined.place, f"{cause}, so these lines are one row, though each looks like a row")
    return [joined._replace(spans_lines=True)]


def _unquoted(line: str, separator: str, error: str, place: Place) -> Placed:
    """Cut a row that was typed, or written as TSV, in which quotation marks are only text."""
    if len(line) > limits.LONGEST_CELL or ("field limit" in error and separator != "\t"):
        return Placed(place, line, too_long_a_cell(place))
    if separator in ("\t", _NO_SEPARATOR) or line.count('"') % 2 == 0:
        return Placed(place, line.split(separator))
    column = len(next(csv.reader([line], delimiter=separator)))
    cause = f"the quotation mark that opens column {column} is never closed"
    return Placed(place, line, WhodidError(cause, 'Close it, and write "" for one inside', place))


def _filled_rows(lines: Sequence[Line], dialect: Dialect) -> list[Row]:
    rows = cut_rows(lines, dialect, "", warn=lambda place, message: None)
    return [placed.row for placed in rows if not placed.fault and extent(placed.row)]


def _is_spaced(lines: Sequence[str], separator: str) -> bool:
    """Look for a header such as `id, text`, or for rows such as `1, "It broke, so we left."`."""
    if _are_names(lines[0].strip().split(f"{separator} ")):
        return True
    return all(f"{separator} " in line for line in lines) and any(
        f'{separator} "' in line and not line.startswith('"') and f'{separator}"' not in line
        for line in lines
    )


def _fit(rows: Sequence[Row], separator: str) -> float:
    """Return the share of the rows that are cut alike, plus 1 for a header of usual names."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    ((width, count),) = widths.most_common(1)
    share = count / len(rows)
    for row in rows[: _TITLE_ROWS + 1]:
        if len(row) > 1 and any(map(is_usual, row)) and not any(map(is_prose, row)):
            return 1 + share
    even = [row for row in rows if len(row) == width]
    if _are_names(even[0]) and count >= max(len(rows) - 2, 3):
        return share
    is_separator = (
        separator == "\t" or 2 * sum(_separates_cells(row, separator) for row in even) > count
    )
    return share if is_separator and 2 * count >= len(rows) - 2 else 0.0


def _is_table(rows: Sequence[Row], separator: str) -> bool:
    """Return whether the rows are clearly a table, whatever the file's extension."""
    for above, (first, *rest) in ((k, rows[k:]) for k in range(min(_TITLE_ROWS, len(rows)))):
        names = [cell.strip() for cell in first if cell.strip()]
        if len(names) < 2:
            continue
        is_header = _are_names(names)
        # Under a header that says what it is, rows may be ragged from unquoted commas.
        if is_header and any(map(_USUAL_NAME.fullmatch, names)):
            return 2 * sum(len(row) >= len(first) for row in rest) > len(rest) > 0
        even = [row for row in (first, *rest) if len(row) == len(first)]
        even = [row for row in even if _separates_cells(row, separator)]
        if len(even) > max(1, above) and len(even) >= 0.9 * len(rest) + is_header:
            return is_header or _has_short_column(even)
    return False


def _are_names(cells: Row) -> bool:
    """Return whether these cells could be a header of several columns."""
    return len(cells) > 1 and all(map(_NAME.fullmatch, cells))


def _separates_cells(row: Row, separator: str) -> bool:
    """Return whether the separator divides cells, and is not a comma in prose or in "1,200"."""
    if separator == "\t":
        return not (len(row) == 2 and _MARKER.fullmatch(row[0].strip()))
    return any(
        after[:1].strip() and not (before[-1:].isdecimal() and re.match(r"\d{3}\b", after))
        for before, after in pairwise(row)
    )


def _has_short_column(rows: Sequence[Row]) -> bool:
    """Return whether rows without a header are a table.

    They must have a column of ids or labels, or too many rows of equal width to be chance.
    """
    short = Counter(k for row in rows for k, cell in enumerate(row) if len(cell.split()) == 1)
    return len(rows) > 4 or len(rows) in short.values()
