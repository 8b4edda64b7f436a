"""A table as an Excel workbook, with a frozen header and filters. Text is always stored as text."""

from collections.abc import Iterator, Mapping
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from whodid.formats.base import Output
from whodid.formats.tables.rows import Rows, as_text

ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header
LONGEST_TEXT = 32_767  # Excel's limit for a cell, in characters

_EXACT_INTEGERS = 10**11  # Excel shows a longer number as 1.23E+11, and keeps only 15 digits
_WIDTHS = {"sentence": 60, "other": 40, "status": 12, "event": 14, "lemma": 12, "sense": 14}
_TEXT_WIDTH, _NUMBER_WIDTH = 22, 13
_BLOCK = 1 << 20  # bytes


def as_workbook(rows: Rows, columns: Mapping[str, str], out: Output) -> Iterator[bytes]:
    """Yield a workbook's bytes. Rows that do not fit on one sheet go on to further sheets."""
    import xlsxwriter

    with TemporaryDirectory() as folder:  # the rows wait there, so that memory stays flat
        path = Path(folder, "table.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(path, options) as book:
            for number in count(1):
                _add_sheet(book, number, islice(rows, ROWS_A_SHEET), columns, out)
                if (following := next(rows, None)) is None:
                    break
                rows = chain([following], rows)
                out.warn(f"a sheet holds {ROWS_A_SHEET:,} rows, so the rest are on further sheets")
        with path.open("rb") as file:
            yield from iter(lambda: file.read(_BLOCK), b"")


def _add_sheet(book: Any, number: int, rows: Rows, columns: Mapping[str, str], out: Output) -> None:
    sheet = book.add_worksheet("events" if number == 1 else f"events {number}")
    bold, plain_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    for index, (name, kind) in enumerate(columns.items()):
        width = _WIDTHS.get(name, _TEXT_WIDTH if kind == "string" else _NUMBER_WIDTH)
        # In a column that is formatted as text, an id such as 007 survives being edited.
        sheet.set_column(index, index, width, plain_text if name == "document" else None)
        sheet.write_string(0, index, name, bold)
    last = 0
    for last, row in enumerate(rows, 1):
        for index, value in enumerate(row.values()):
            if type(value) in (int, float) and abs(value) < _EXACT_INTEGERS:
                sheet.write_number(last, index, value)
            elif value is not None:
                _write_text(sheet, last, index, as_text(value), out)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, last, len(columns) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _write_text(sheet: Any, row: int, column: int, text: str, out: Output) -> None:
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # a file's name may hold stray bytes
    if len(text) > LONGEST_TEXT:
        out.warn(f"a cell holds {LONGEST_TEXT:,} characters, so longer text is cut short")
        text = text[: LONGEST_TEXT - 1] + "…"
    sheet.write_string(row, column, text)
