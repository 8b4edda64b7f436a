"""Finding a table's header among its first rows, and naming each row's cells by it."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import regex

from whodid.core.errors import WhodidError
from whodid.formats.base import Input
from whodid.formats.documents.columns import (
    ROWS_TO_JUDGE,
    has_stop,
    is_filled,
    is_prose,
    is_usual,
    plain_name,
    word_count,
)
from whodid.formats.documents.rows import Placed

logger = logging.getLogger(__name__)

Cells = Sequence[Any]

_MOST_TITLE_ROWS = 20
_ROWS_TO_COMPARE = 5
_LONGEST_NAME = 8  # words
_LONG_NAME = regex.compile(
    r"(?i)\s*(?:\w+ )?(?:description|summary|details|text|comments|notes|nature|name|date|type"
    r"|cause|reason|location|number) (?:of|for|on|about|from) "
)
_VALUE = regex.compile(r"[^\p{L}]*\d[^\p{L}]*")  # a number, a date or a time
_LIKE_A_NAME = regex.compile(
    r"(?i)(?:\w+[ _]){0,2}(?:name|date|time|year|user|author|speaker|customer|ticket|key|number"
    r"|title|subject|summary|status|type|category|label|source|rating|score|question|answer"
    r"|response|reason)s?|(?:who|what|why|how|please|describe|your)\b.*|.*[?:]|\w+_\w+"
)


class Header(NamedTuple):
    """The columns' names. Without a header, they are 1, 2 and so on, and `row` is None."""

    names: list[str]
    row: int | None
    first_data_row: int
    doubt: str | None = None  # a warning, if the first row could be a header as well as data


class Table(NamedTuple):
    names: list[str]
    rows: Iterator[Placed]
    rows_above: int = 0  # titles, and any further rows of the header
    warning: str | None = None

    def report(self, file: Input) -> None:
        """Tell the user how the header was read, once it is known that the table will be."""
        if self.warning:
            logger.warning("%s", self.warning)
        file.leave_out("rows above or within a table's header", self.rows_above)


def named_rows(grid: Iterable[Placed], file: Input, *, is_ragged: bool = False) -> Iterator[Placed]:
    """Return the rows of a file that holds one table."""
    table = table_of(grid, (*file.columns, *file.kept_columns), is_ragged=is_ragged)
    table.report(file)
    return table.rows


def table_of(grid: Iterable[Placed], given: Iterable[str | None], *, is_ragged: bool) -> Table:
    """Name the cells of each row. Titles, empty rows and a repeated header are passed over.

    Unless the grid `is_ragged`, a cell beyond the header's is a separator that went unquoted.
    """
    filled = (placed for placed in grid if placed.fault or extent(placed.row))
    top = list(islice(filled, ROWS_TO_JUDGE))
    good = [placed for placed in top if not placed.fault]
    if not good:
        return Table([], chain(top, filled))
    header = find_header([placed.row for placed in good], given)
    header_cells = None if header.row is None else good[header.row].row
    above = header.first_data_row
    start = top.index(good[above - 1]) + 1 if above else 0
    rows = (
        placed if placed.fault else _named(placed, header.names, is_ragged=is_ragged)
        for placed in chain(top[start:], filled)
        if placed.row != header_cells
    )
    first = good[header.first_data_row if header.row is None else header.row]
    warning = header.doubt and f"{first.place}: {header.doubt}"
    return Table(header.names, rows, start - (header.row is not None), warning)


def _named(placed: Placed, names: list[str], *, is_ragged: bool) -> Placed:
    count = extent(placed.row)
    if count > len(names) and not is_ragged:
        cause = f"this row has {count} cells, and the table has {len(names)} columns"
        remedy = "Put double quotes round each cell that holds the separator, or name the column"
        return placed._replace(fault=WhodidError(cause, remedy, placed.place))
    if count > len(names):
        names = unique_names([*names, *[None] * (count - len(names))])
    cells = zip(names, chain(placed.row, [None] * len(names)), strict=False)
    row = {
        name: cell
        for number, (name, cell) in enumerate(cells, 1)
        if name != str(number) or is_filled(cell)  # a column with no name has only filled cells
    }
    return placed._replace(row=row)


def extent(cells: Cells) -> int:
    """Count the cells up to the last that is filled."""
    return next((at for at in range(len(cells), 0, -1) if is_filled(cells[at - 1])), 0)


def unique_names(cells: Iterable[Any]) -> list[str]:
    """Name a blank header cell by its number, and add the number to a name that comes again."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = str(cell).strip() if is_filled(cell) else str(number)
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def find_header(rows: Sequence[Cells], given: Iterable[str | None]) -> Header:
    """Find the header among rows that are not empty. `given` are names that the user gave."""
    top = rows[:_MOST_TITLE_ROWS]
    if survey := _survey_header(top):
        return survey
    widths = [sum(map(is_filled, row)) for row in rows]
    counts = Counter(widths)
    full = max(counts, key=lambda width: (counts[width], width))
    wide = [at for at in range(len(top)) if widths[at] >= min(full, 2)]
    first = next((at for at in wide if widths[at] >= full - 1), 0)

    def follows_data(at: int) -> bool:
        """Return whether a full row of prose comes earlier, which rules out a header here."""
        return any(widths[k] >= full and any(map(is_prose, rows[k])) for k in range(first, at))

    def header_at(at: int, doubt: str | None = None) -> Header:
        return Header(unique_names(rows[at]), at, at + 1, doubt)

    wanted = {plain_name(name) for name in given if name and not name.isdecimal()}
    for at in wide:
        if wanted and not wanted.isdisjoint(map(plain_name, rows[at])):
            return header_at(at)
    possible = [at for at in wide if not follows_data(at)]
    for at in possible:
        if _has_usual_name(rows[at], rows[at + 1 :]):
            return header_at(at)
    numbered = Header(unique_names([None] * max(map(extent, rows))), None, first)
    for at in possible:
        cells, below = rows[at], rows[at + 1 : at + 1 + _ROWS_TO_COMPARE]
        is_full = widths[at] >= full - (not is_filled(cells[0]))  # pandas leaves the first blank
        if at < first or not is_full:
            continue
        if _has_word_above_values(cells, below):
            return header_at(at)
        if _is_data(cells, below):
            continue
        if any(map(_is_like_a_name, cells)):
            return header_at(at)
        if at == first and _has_phrase_above_prose(cells, below):
            doubt = "this row is read as data. If it is the header, give its `text_column`."
            return numbered._replace(doubt=doubt)
        return header_at(at, "this row is taken as the header. If it is data, add one above it.")
    return numbered


def _survey_header(rows: Sequence[Cells]) -> Header | None:
    """Recognize the header of Qualtrics or SurveyMonkey, which has one or two more rows."""

    def is_more_of_header(at: int) -> bool:
        cells = {cell for cell in rows[at] if isinstance(cell, str)}
        has_import_ids = any(cell.startswith('{"ImportId":') for cell in cells)
        is_spelt_out = ("Response ID" in cells and "ResponseId" in rows[at - 1]) or (
            "ResponseID" in cells and "V1" in rows[at - 1]
        )
        is_spelt_out |= "Start Date" in cells and "StartDate" in rows[at - 1]
        return has_import_ids or is_spelt_out or "Open-Ended Response" in cells

    last = max((at for at in range(1, min(len(rows), 3)) if is_more_of_header(at)), default=None)
    if last is None:
        return None
    width = max(map(len, rows[: last + 1]))
    return Header(unique_names([*rows[0], *[None] * (width - len(rows[0]))]), 0, last + 1)


def shape(cell: object) -> str:
    """Return a cell with 0 for each number in it, so that "a1" and "a27" have one shape."""
    return regex.sub(r"\d+", "0", str(cell)[:60])


def _columns(cells: Cells, below: Sequence[Cells]) -> list[tuple[Any, list[Any]]]:
    return [(cell, under) for cell, *under in zip(cells, *below, strict=False) if under]


def _is_like_a_name(cell: object) -> bool:
    return bool(_LIKE_A_NAME.fullmatch(str(cell).strip()[-200:]) or _LONG_NAME.match(str(cell)))


def _has_usual_name(cells: Cells, below: Sequence[Cells]) -> bool:
    return any(map(is_usual, cells)) and not _has_statement(cells, below)


def _has_statement(cells: Cells, below: Sequence[Cells]) -> bool:
    """Return whether a row has prose that is no question, and no name such as "Date of birth"."""
    for at, cell in enumerate(cells):
        if not is_prose(cell) or cell.rstrip().endswith(("?", ":")):
            continue
        if has_stop(cell) or word_count(cell) > _LONGEST_NAME or not below:
            return True
        under = [row[at] for row in below if at < len(row) and is_filled(row[at])]
        is_like_its_column = 2 * sum(word_count(other) > 1 for other in under) > len(under)
        if is_like_its_column and not _LONG_NAME.match(cell):
            return True
    return False


def _has_word_above_values(cells: Cells, below: Sequence[Cells]) -> bool:
    """Return whether a word stands above a column of numbers, dates or ids."""
    return any(
        all("0" in shape(value) and not is_prose(value) for value in under)
        for cell, under in _columns(cells, below)
        if is_filled(cell) and "0" not in shape(cell) and not is_prose(cell)
    )


def _is_data(cells: Cells, below: Sequence[Cells]) -> bool:
    """Return whether a row has a statement, an id like the one below it, or mostly numbers."""
    filled = [cell for cell in cells if is_filled(cell)]
    has_id = any("0" in shape(cell) == shape(under[0]) for cell, under in _columns(cells, below))
    numbers = sum(bool(_VALUE.fullmatch(str(cell))) for cell in filled)
    return _has_statement(cells, below) or has_id or 2 * numbers >= len(filled)


def _has_phrase_above_prose(cells: Cells, below: Sequence[Cells]) -> bool:
    """Return whether a cell such as "Printer jammed again" could be one of the texts below it."""
    columns = _columns(cells, below)
    return any(word_count(cell) > 1 and any(map(is_prose, under)) for cell, under in columns)
