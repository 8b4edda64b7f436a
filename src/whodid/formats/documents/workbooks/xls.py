"""The .xls workbooks of Excel 2003 and earlier, through xlrd."""

import io
from collections import defaultdict
from functools import partial
from typing import Any

from whodid.formats.documents.workbooks.cells import Grid, Merge, NoValue, Sheet
from whodid.formats.documents.workbooks.number_formats import formatted


def xls_sheets(content: bytes) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content,
        formatting_info=True,
        ragged_rows=True,
        logfile=io.StringIO(),  # it would print its notes to standard output
    )
    return [
        Sheet(sheet.name, bool(sheet.visibility), partial(_grid, book, sheet))
        for sheet in book.sheets()
    ]


def _grid(book: Any, sheet: Any) -> Grid:
    hidden = {at for at, column in sheet.colinfo_map.items() if column.hidden or not column.width}
    merges = defaultdict(list)
    for first_row, end_row, column, _ in sheet.merged_cells:
        merges[first_row + 1].append(Merge(column, end_row))
    rows = (
        (number, [_cell(book, cell) for cell in cells])
        for number, cells in enumerate(sheet.get_rows(), 1)
    )
    return Grid(rows, hidden, merges)


def _cell(book: Any, cell: Any) -> Any:
    import xlrd

    value = cell.value
    match cell.ctype:
        case xlrd.XL_CELL_TEXT:
            return value
        case xlrd.XL_CELL_ERROR:
            return NoValue.ERROR
        case xlrd.XL_CELL_BOOLEAN:
            return bool(value)
        case xlrd.XL_CELL_EMPTY | xlrd.XL_CELL_BLANK:
            return None
        case xlrd.XL_CELL_DATE:
            try:
                value = xlrd.xldate_as_datetime(value, book.datemode)
            except (OverflowError, ValueError):
                return NoValue.ERROR
            if 0 <= cell.value < 1:
                return value.time()
    style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    return formatted(value, getattr(style, "format_str", None) or "General")
