"""Writing one description of a workbook as .xlsx, .xls or .ods."""

import datetime
import zipfile
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

ENDINGS = ["xlsx", "xls", "ods"]


class Styled(NamedTuple):
    value: object
    code: str  # Excel's number format
    shown: str  # which only .ods stores


@dataclass
class Sheet:
    title: str
    rows: list
    hidden: bool = False
    hidden_columns: tuple = ()  # all of these count from 0
    hidden_rows: tuple = ()
    merges: tuple = ()  # a column, with its first and last rows

    def cells(self):
        for at, row in enumerate(self.rows):
            for column, cell in enumerate(row):
                if cell is not None:
                    value, code, _ = cell if isinstance(cell, Styled) else (cell, "General", "")
                    yield at, column, value, code


def save(path, *sheets):
    {".xlsx": _xlsx, ".xls": _xls, ".ods": _ods}[path.suffix](path, sheets)
    return path


def _xlsx(path, sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for sheet in sheets:
        out = book.create_sheet(sheet.title)
        out.sheet_state = "hidden" if sheet.hidden else "visible"
        for row, column, value, code in sheet.cells():
            out.cell(row + 1, column + 1, value).number_format = code
        for column in sheet.hidden_columns:
            out.column_dimensions[chr(ord("A") + column)].hidden = True
        for row in sheet.hidden_rows:
            out.row_dimensions[row + 1].hidden = True
        for column, first, last in sheet.merges:
            out.merge_cells(None, first + 1, column + 1, last + 1, column + 1)
    book.save(path)


def _xls(path, sheets):
    import xlwt

    book, style = xlwt.Workbook(), cache(xlwt.easyxf)
    for sheet in sheets:
        out = book.add_sheet(sheet.title, cell_overwrite_ok=True)
        out.visibility = int(sheet.hidden)
        for column, first, last in sheet.merges:
            out.merge(first, last, column, column)
        for row, column, value, code in sheet.cells():
            out.write(row, column, value, style(num_format_str=code))
        for column in sheet.hidden_columns:
            out.col(column).hidden = True
        for row in sheet.hidden_rows:
            out.row(row).hidden = True
    book.save(path)


def _ods(path, sheets):
    save_ods(path, "".join(map(_ods_table, sheets)))


def save_ods(path, tables):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>"
            '<style:style style:name="unseen"><style:table-properties table:display="false"/>'
            f"</style:style></office:automatic-styles><office:body><office:spreadsheet>{tables}"
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def _ods_table(sheet):
    def visibility(is_hidden):
        return f'table:visibility="{"collapse" if is_hidden else "visible"}"'

    style = "unseen" if sheet.hidden else "seen"
    parts = [f'<table:table table:name={quoteattr(sheet.title)} table:style-name="{style}">']
    parts += (f"<table:table-column {visibility(k in sheet.hidden_columns)}/>" for k in range(9))
    spans = {(first, column): last - first + 1 for column, first, last in sheet.merges}
    for at, row in enumerate(sheet.rows):
        parts += f"<table:table-row {visibility(at in sheet.hidden_rows)}>"
        parts += (_ods_cell(cell, spans.get((at, k), 1)) for k, cell in enumerate(row))
        parts += '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
    parts += '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/>'
    return "".join(parts) + "</table:table-row></table:table>"


def _ods_cell(cell, spanned):
    value, _, shown = cell if isinstance(cell, Styled) else (cell, "", str(cell))
    if value is None:
        return "<table:table-cell/>"
    kind = 'office:value-type="string"'
    if isinstance(value, datetime.date):
        kind = f'office:value-type="date" office:date-value="{value.isoformat()}"'
    elif not isinstance(value, str):
        kind = f'office:value-type="float" office:value="{value}"'
    lines = "".join(f"<text:p>{escape(line)}</text:p>" for line in shown.split("\n"))
    return (
        f'<table:table-cell {kind} table:number-rows-spanned="{spanned}">{lines}</table:table-cell>'
    )
