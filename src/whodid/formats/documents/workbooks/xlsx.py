"""Excel's .xlsx workbooks, through openpyxl."""

import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any
from xml.parsers import expat
from zipfile import ZipFile

from whodid.core import limits
from whodid.formats.documents.workbooks.cells import Grid, Merge, NoValue, Sheet
from whodid.formats.documents.workbooks.number_formats import formatted

_ROWS_AT_A_TIME = 200
_OPENING = 1 << 20  # bytes of a part, within which its namespaces are declared
_STRICT, _USUAL = b"http://purl.oclc.org/ooxml/", b"http://schemas.openxmlformats.org/"
_NAMESPACES = {
    _STRICT + b"spreadsheetml/main": _USUAL + b"spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": _USUAL + b"officeDocument/2006/relationships",
}


@contextmanager
def xlsx_sheets(archive: ZipFile) -> Iterator[list[Sheet]]:
    from openpyxl import load_workbook

    settings = b""
    if "xl/workbook.xml" in archive.namelist():
        with archive.open("xl/workbook.xml") as part:
            settings = part.read(_OPENING)
    with ExitStack() as stack:
        stream = archive.fp
        if _STRICT in settings:
            stream = _in_usual_namespaces(archive, stack.enter_context(TemporaryFile()))
        # openpyxl warns of styles that it does not know.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        stack.enter_context(closing(book))
        # Programs that cannot calculate ask Excel to, and some store 0 for every result.
        is_uncalculated = b'fullCalcOnLoad="1"' in settings
        yield [
            Sheet(
                sheet.title, sheet.sheet_state != "visible", partial(_grid, sheet, is_uncalculated)
            )
            for sheet in book.worksheets
        ]


def _in_usual_namespaces(archive: ZipFile, copy: IO[bytes]) -> IO[bytes]:
    """Copy a Strict Open XML workbook, whose namespaces openpyxl does not know."""
    with ZipFile(copy, "w") as target:
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as source, target.open(name, "w", force_zip64=True) as part:
                opening = source.read(_OPENING)
                for strict, usual in _NAMESPACES.items():
                    opening = opening.replace(strict, usual)
                part.write(opening)
                shutil.copyfileobj(source, part)
    return copy


class _Layout:
    """The details of a sheet that openpyxl omits when streaming, read from the sheet's XML."""

    def __init__(self, source: IO[bytes]) -> None:
        self.hidden_columns: set[int] = set()
        self.merges: dict[int, list[Merge]] = defaultdict(list)
        # These are the cells, such as "B2", whose formula has no string result.
        self.formulas: set[str] = set()
        self._cell: dict[str, str] = {}
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.ParseFile(source)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._cell = attributes
            case "v" if self._cell.get("t") == "str":
                self.formulas.discard(self._cell.get("r", ""))
            case "f":
                self.formulas.add(self._cell.get("r", ""))
            case "row":
                limits.check_sheet_size(rows=int(float(attributes.get("r", 1))))
            case "col" if _is_hidden(attributes):
                last = min(int(attributes["max"]), limits.MOST_SHEET_COLUMNS)
                self.hidden_columns.update(range(max(int(attributes["min"]) - 1, 0), last))
            case "mergeCell":
                from openpyxl.utils.cell import range_boundaries

                column, first_row, _, last_row = range_boundaries(attributes["ref"])
                if column and first_row and last_row > first_row:
                    self.merges[first_row].append(Merge(column - 1, last_row))


def _is_hidden(column: dict[str, str]) -> bool:
    return column.get("hidden") in ("1", "true") or float(column.get("width", 1)) == 0


def _grid(sheet: Any, is_uncalculated: bool) -> Grid:
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.utils.escape import unescape

    with sheet._get_source() as source:
        layout = _Layout(source)

    def cell_of(cell: Any) -> Any:
        value = cell.value
        if isinstance(value, str):
            return NoValue.ERROR if cell.data_type == "e" else unescape(value)
        may_lack_result = cell is not EMPTY_CELL and (
            value is None or (is_uncalculated and value == 0)
        )
        if may_lack_result and cell.coordinate in layout.formulas:
            return NoValue.UNCALCULATED
        return None if value is None else formatted(value, _number_format(cell))

    def rows() -> Iterator[tuple[int, list[Any]]]:
        sheet.reset_dimensions()  # some programs declare too few rows
        numbered = enumerate(sheet.rows, 1)
        while True:
            # openpyxl warns of extensions that it does not know.
            with warnings.catch_warnings(action="ignore"):
                batch = list(islice(numbered, _ROWS_AT_A_TIME))
            if not batch:
                return
            yield from ((number, list(map(cell_of, cells))) for number, cells in batch if cells)

    return Grid(rows(), layout.hidden_columns, layout.merges)


def _number_format(cell: Any) -> str:
    try:
        return str(cell.number_format or "General")
    except (IndexError, TypeError):  # some programs refer to styles that they never write
        return "General"
