"""Choosing the sheets of a workbook that hold its documents, and reading their rows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.core.limits import LimitError
from whodid.formats.base import Input
from whodid.formats.documents.archives import open_zip, reading_as, zip_names
from whodid.formats.documents.columns import (
    ROWS_TO_JUDGE,
    Columns,
    Row,
    column_names,
    find_column,
    is_filled,
    listed,
    plain_name,
    text_candidates,
)
from whodid.formats.documents.headers import table_of
from whodid.formats.documents.rows import Placed
from whodid.formats.documents.separated import read_separated
from whodid.formats.documents.workbooks.cells import Formatted, NoValue, Sheet
from whodid.formats.documents.workbooks.ods import ods_sheets
from whodid.formats.documents.workbooks.xls import xls_sheets
from whodid.formats.documents.workbooks.xlsx import xlsx_sheets

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ODS_TYPE = b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet"
_COVER_TITLE = re.compile(
    r"(?i)\W*(?:about\b.*|read[ _]?me|cover(?: sheet| page)?|info(?:rmation)?|instructions|notes"
    r"|intro(?:duction)?|(?:table of )?contents|metadata|legend|key|help)\W*"
)
_SHEETS_SHOWN = 20
_WIDEST_COVER = 2  # columns
_SHOW_HIDDEN = "To read hidden columns and sheets, give `hidden`"
_RECALCULATE = "Open the workbook in Excel or LibreOffice and save it, which stores the results"


def is_xlsx(file: Input) -> bool:
    return "xl/workbook.xml" in zip_names(file)


def is_ods(file: Input) -> bool:
    return file.head.startswith(_ZIP) and _ODS_TYPE in file.head[:100]


def read_workbook(file: Input) -> Iterator[Placed]:
    """Read the rows of each chosen sheet. The file's content tells its kind, not its ending."""
    if b"\0" not in file.head[:8] and not file.head.startswith((_ZIP, _COMPOUND_FILE)):
        yield from _text_saved_as_workbook(file)
        return
    try:
        yield from _rows(file)
    except LimitError as error:
        raise LimitError(error.cause, error.remedy, Place(file.name)) from None


def _rows(file: Input) -> Iterator[Placed]:
    with _opened(file) as sheets:
        numbers = {sheet.title: number for number, sheet in enumerate(sheets, 1)}
        has_several = sum(not sheet.is_hidden or file.hidden for sheet in sheets) > 1
        tables = [
            _SheetTable(sheet, file, numbers[sheet.title] if has_several or file.sheet else None)
            for sheet in _offered(sheets, file)
        ]
        chosen = _chosen([table for table in tables if table.sample], file)
        for table in chosen:
            yield from table.rows(chosen[0].columns, names_sheet=len(chosen) > 1)


def _text_saved_as_workbook(file: Input) -> Iterator[Placed]:
    """Read what many programs export under the ending .xls, which Excel opens all the same."""
    if re.match(rb"(?:\xef\xbb\xbf)?\s*(?:<|MIME-Version)", file.head):
        cause = "this is a web page or XML, under the ending of a workbook"
        raise WhodidError(cause, "Open it in Excel and save it as .xlsx", Place(file.name))
    return read_separated(file)


@contextmanager
def _opened(file: Input) -> Iterator[list[Sheet]]:
    if not file.head.startswith(_ZIP):
        content = file.content()
        if "EncryptedPackage".encode("utf-16-le") in content:
            cause = "this workbook is locked with a password"
            raise WhodidError(cause, "Save a copy with no password", Place(file.name))
        with reading_as(file, "an Excel workbook"):
            yield xls_sheets(content)
    elif "content.xml" in zip_names(file):
        with open_zip(file, "an OpenDocument spreadsheet") as archive:
            yield ods_sheets(archive)
    else:
        with open_zip(file, "an Excel workbook") as archive, xlsx_sheets(archive) as sheets:
            yield sheets


def _offered(sheets: list[Sheet], file: Input) -> list[Sheet]:
    """Return the sheet that the user names by its title or number, or else the visible ones."""
    titles = [sheet.title for sheet in sheets]
    if file.sheet is None:
        offered = [sheet for sheet in sheets if file.hidden or not sheet.is_hidden]
        file.leave_out("hidden sheets", len(sheets) - len(offered), _SHOW_HIDDEN)
        return offered
    if title := find_column(file.sheet, titles):
        return [sheets[titles.index(title)]]
    if file.sheet.isdecimal() and 0 < int(file.sheet) <= len(sheets):
        return [sheets[int(file.sheet) - 1]]
    cause = f"there is no sheet {file.sheet!r}"
    raise WhodidError(cause, f"Choose from {listed(titles)}", Place(file.name))


class _SheetTable:
    """A sheet whose first rows have been read, to judge it by."""

    def __init__(self, sheet: Sheet, file: Input, page: int | None) -> None:
        self.title, self._file, self._grid = sheet.title, file, sheet.read()
        cells = (Placed(Place(file.name, number, page), row) for number, row in self._grid.rows)
        self._table = table_of(cells, (*file.columns, *file.kept_columns), is_ragged=True)
        self._hidden = self._hidden_names()
        self._top = list(islice(self._table.rows, ROWS_TO_JUDGE))
        self.sample = [self._visible(placed.row) for placed in self._top]
        self.columns = Columns(*file.columns)
        if wanted := self.columns.text:
            self.candidates = [*filter(None, [find_column(wanted, column_names(self.sample))])]
        else:
            self.candidates = text_candidates(self.sample)

    def _hidden_names(self) -> set[str]:
        if self._file.hidden:
            return set()
        named = {
            plain_name(name) for name in (*self._file.columns, *self._file.kept_columns) if name
        }
        hidden = map(self._name_at, self._grid.hidden_columns)
        return {name for name in hidden if plain_name(name) not in named}

    def _name_at(self, column: int) -> str:
        names = self._table.names
        return names[column] if column < len(names) else str(column + 1)

    def _visible(self, row: Row) -> dict[str, Any]:
        return {name: cell for name, cell in row.items() if name not in self._hidden}

    @property
    def is_cover(self) -> bool:
        """Whether the sheet only describes the workbook, judging by its title or one heading."""
        names = column_names(self.sample)
        has_cover_heading = len(names) == 1 and plain_name(names[0]) in ("about", "readme")
        is_titled_so = bool(_COVER_TITLE.fullmatch(self.title)) or has_cover_heading
        return is_titled_so and len(names) <= _WIDEST_COVER and not find_column("id", names)

    def settle(self, text: str | None) -> None:
        """Choose the columns of text and ids, or say why that cannot be done."""
        try:
            wanted = self.columns._replace(text=text or self.columns.text)
            self.columns = wanted.settled(self.sample, self._file.name)
        except WhodidError as error:
            cause, remedy = f"in the sheet {self.title!r}, {error.cause}", error.remedy
            if hidden := [name for name in self._table.names if name in self._hidden]:
                remedy += f". The sheet hides {listed(hidden)}"
            if any(NoValue.UNCALCULATED in row.values() for row in self.sample):
                remedy += f". Some of its formulas have no stored result. {_RECALCULATE}"
            raise WhodidError(cause, remedy, error.place) from None

    def rows(self, spelling: Columns, *, names_sheet: bool) -> Iterator[Placed]:
        """Yield its rows, with the columns of text and ids spelt as the first sheet spells them."""
        renamed = {old: new for old, new in zip(self.columns, spelling, strict=True) if new}
        self._table.report(self._file)
        filled_hidden: set[str] = set()
        merged: dict[str, tuple[Any, int]] = {}  # a merged cell and its last row, by column
        for placed in chain(self._top, self._table.rows):
            filled_hidden.update(
                name
                for name, cell in placed.row.items()
                if name in self._hidden and is_filled(cell)
            )
            row = self._visible(placed.row)
            self._fill_merged(row, placed.place.line or 0, merged)
            fault = self._fault(row, placed.place)
            row = {renamed.get(name, name): self._value(name, cell) for name, cell in row.items()}
            row = {"sheet": self.title} | row if names_sheet else row
            yield Placed(placed.place, row, fault, spelling)
        self._file.leave_out("hidden columns", len(filled_hidden), _SHOW_HIDDEN)

    def _fill_merged(self, row: dict[str, Any], number: int, merged: dict[str, Any]) -> None:
        """Give a merged cell to each row that it spans. A merged text is still read only once."""
        for name, (cell, last_row) in merged.items():
            if number <= last_row:
                row[name] = cell
        for column, last_row in self._grid.merges.get(number, ()):
            if (name := self._name_at(column)) in row and name != self.columns.text:
                merged[name] = row[name], last_row

    def _fault(self, row: Row, place: Place) -> WhodidError | None:
        for name in filter(None, self.columns):
            if row.get(name) is NoValue.UNCALCULATED:
                cause = f"the cell in the column {name!r} is a formula with no stored result"
                return WhodidError(cause, _RECALCULATE, place)
        return None

    def _value(self, name: str, cell: Any) -> Any:
        if isinstance(cell, Formatted):
            return cell.shown if name in self.columns else cell.value
        if isinstance(cell, NoValue):
            self._file.leave_out(cell.value)
            return None
        return cell


def _chosen(tables: Sequence[_SheetTable], file: Input) -> list[_SheetTable]:
    """Return the sheets that share one column of text, and count the others as left out."""
    if not tables:
        return []
    with_text = [table for table in tables if table.candidates]
    chosen = [table for table in with_text if not table.is_cover] or with_text
    chosen = [table for table in chosen if find_column("text", table.candidates)] or chosen
    first = chosen[0] if chosen else max(tables, key=lambda table: len(table.sample))
    shared = [
        name
        for name in first.candidates
        if all(find_column(name, table.candidates) for table in chosen)
    ]
    if chosen and not shared:
        found = "; ".join(
            f"{table.title!r} has {listed(table.candidates)}" for table in chosen[:_SHEETS_SHOWN]
        )
        remedy = "Name one as `sheet`, or name the `text_column`"
        raise WhodidError(f"several sheets hold text: {found}", remedy, Place(file.name))
    first.settle(shared[0] if len(shared) == 1 else None)
    text = first.columns.text or ""
    read = []
    for table in tables:
        has_column = not text.isdecimal() and find_column(text, column_names(table.sample))
        if table is first or table in chosen or (has_column and not table.is_cover):
            table.settle(text)
            read.append(table)
        else:
            remedy = "To read another sheet, name it as `sheet`"
            file.leave_out(f"sheets named {table.title!r}", remedy=remedy)
    return read
