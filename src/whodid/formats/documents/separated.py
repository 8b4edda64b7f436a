"""CSV and TSV, with whichever separator the file uses."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.delimited import are_names, is_cut
from whodid.formats.documents.columns import ROWS_TO_JUDGE, Columns, extent, is_prose, is_usual
from whodid.formats.documents.rows import Placed, named_rows, too_long_a_cell

_SEPARATORS = "\t;,|"  # a tie goes to the earlier
_NONE = "\x1f"  # for a file of one column
_TOP_ROWS = 5
_FENCE = re.compile(r"```\w*\s*")  # round a table that was copied from a chat or a README


def read_separated(file: Input) -> Iterator[Placed]:
    if csv.field_size_limit() < limits.LONGEST_CELL:
        csv.field_size_limit(limits.LONGEST_CELL)
    top = list(islice(file.peek(), 5 * ROWS_TO_JUDGE))
    fits = {
        separator: _fit(top, separator)
        for separator in _SEPARATORS
        if any(separator in line for _, line in top)
    }
    best = max({_NONE: 0.0} | fits, key=lambda separator: fits.get(separator, 0.0))
    rows = _rows(file.raw(), best, file.name, is_spaced=_is_spaced(top, best))
    return named_rows(rows, Columns(*file.columns))


def _is_spaced(top: Sequence[tuple[int, str]], separator: str) -> bool:
    """As under the header `id, text`, or in: 1, "It broke, so we left."."""
    lines = [line for _, line in top if separator in line]
    if lines and are_names(lines[0].strip().split(f"{separator} ")):
        return True
    return all(f"{separator} " in line for line in lines) and any(
        f'{separator} "' in line and not line.startswith('"') and f'{separator}"' not in line
        for line in lines
    )


def _fit(lines: Sequence[tuple[int, str]], separator: str) -> float:
    """The share of the rows that it cuts alike, and more if that gives a header of usual names."""
    read = _rows(lines, separator, "", is_spaced=_is_spaced(lines, separator))
    rows = [own.row for own in read if not own.fault and extent(own.row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    ((width, count),) = widths.most_common(1)
    top = rows[:_TOP_ROWS]
    if any(len(row) > 1 and any(map(is_usual, row)) and not any(map(is_prose, row)) for row in top):
        return 1 + count / len(rows)
    even = [row for row in rows if len(row) == width]
    if are_names(even[0]) and count >= max(len(rows) - 2, 3):
        return count / len(rows)
    is_separator = separator == "\t" or 2 * sum(is_cut(row, separator) for row in even) > count
    return count / len(rows) if is_separator and 2 * count >= len(rows) - 2 else 0.0


def _rows(
    lines: Iterable[tuple[int, str]], separator: str, file: str, *, is_spaced: bool
) -> Iterator[Placed]:
    """After a row whose quotation marks do not pair, reading goes on at its second line."""
    coming, again = iter(lines), deque[tuple[int, str]]()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(coming, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, strict=True, skipinitialspace=is_spaced
            ):
                tabs = {line.count("\t") for _, line in taken}
                if separator == "\t" and len(taken) > 1 and len(tabs) == 1 and 0 not in tabs:
                    raise csv.Error  # whole rows, between two quotation marks that pair by chance
                if not _FENCE.fullmatch(taken[0][1]):
                    yield Placed(Place(file, taken[0][0]), cells)
                taken.clear()
            return
        except csv.Error as error:
            (number, line), *rest = taken
            taken.clear()
            again.extendleft(reversed(rest))
            yield _unquoted(line.rstrip("\r\n"), separator, str(error), Place(file, number))


def _unquoted(line: str, separator: str, error: str, place: Place) -> Placed:
    """A row that was typed, or written as TSV, takes quotation marks for letters like others."""
    if len(line) > limits.LONGEST_CELL or ("field limit" in error and separator != "\t"):
        return Placed(place, line, too_long_a_cell(place))
    if separator in ("\t", _NONE) or line.count('"') % 2 == 0:
        return Placed(place, line.split(separator))
    column = len(next(csv.reader([line], delimiter=separator)))
    cause = f"the quotation mark that opens column {column} is never closed"
    return Placed(place, line, WhodidError(cause, 'Close it, and write "" for one inside', place))
