"""OpenDocument spreadsheets (.ods), which store the text that each cell shows beside its value."""

import datetime
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from whodid.core import limits
from whodid.formats.documents.workbooks.cells import (
    Formatted,
    Grid,
    Merge,
    NoValue,
    Sheet,
    date_cell,
    number_cell,
)

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_BLANKS = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_MOST_SPACES = 200  # A file gives a run of spaces as a number, which is capped at this.

Run = tuple[Any, int]  # a cell, and how many columns in a row hold it


@dataclass
class _Table:
    """A sheet as it is stored, where one element may stand for many equal rows or cells."""

    rows: list[tuple[range, list[Run]]] = field(default_factory=list)
    hidden_columns: set[int] = field(default_factory=set)
    merges: dict[int, list[Merge]] = field(default_factory=lambda: defaultdict(list))
    height: int = 0
    width: int = 0
    size: int = 0  # in characters, if each repeat were written out

    def add_columns(self, element: Element) -> None:
        end = min(self.width + _count(element, "columns-repeated"), limits.MOST_SHEET_COLUMNS)
        if element.get(f"{_TABLE}visibility", "visible") != "visible":
            self.hidden_columns.update(range(self.width, end))
        self.width = end

    def add_rows(self, element: Element) -> None:
        numbers = range(self.height + 1, self.height + 1 + _count(element, "rows-repeated"))
        self.height = numbers.stop - 1
        runs: list[Run] = []
        column = 0
        for cell in element:
            if (spanned := _count(cell, "rows-spanned")) > 1:
                self.merges[numbers.start].append(Merge(column, numbers.start + spanned - 1))
            # Any other cell is covered by a merged one.
            is_shown = cell.tag == f"{_TABLE}table-cell"
            runs.append((_cell(cell) if is_shown else None, _count(cell, "columns-repeated")))
            column += runs[-1][1]
        while runs and runs[-1][0] is None:  # a sheet is padded to its last column and row
            column -= runs.pop()[1]
        if runs:
            self.size += len(numbers) * sum(len(str(cell)) * count for cell, count in runs)
            limits.check_sheet_size(rows=self.height, columns=column, characters=self.size)
            self.rows.append((numbers, runs))

    def grid(self) -> Grid:
        rows = (
            (number, [cell for cell, count in runs for _ in range(count)])
            for numbers, runs in self.rows
            for number in numbers
        )
        return Grid(rows, self.hidden_columns, self.merges)


def ods_sheets(archive: ZipFile) -> list[Sheet]:
    sheets, table, hiding_styles = [], _Table(), set()
    with archive.open("content.xml") as content:
        for element in _finished_elements(content):
            if element.tag == f"{_TABLE}table-row":
                table.add_rows(element)
                element.clear()
            elif element.tag == f"{_TABLE}table-column":
                table.add_columns(element)
            elif element.tag == f"{_TABLE}table":
                is_hidden = element.get(f"{_TABLE}style-name") in hiding_styles
                sheets.append(Sheet(element.get(f"{_TABLE}name", ""), is_hidden, table.grid))
                table = _Table()
                element.clear()
            elif element.tag == f"{_STYLE}style" and _hides_sheet(element):
                hiding_styles.add(element.get(f"{_STYLE}name", ""))
    return sheets


def _finished_elements(content: IO[bytes]) -> Iterator[Element]:
    depth = 0
    for event, element in iterparse(content, ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > limits.DEEPEST_XML:
            cause = f"its XML is nested past the limit of {limits.DEEPEST_XML} levels"
            raise limits.LimitError(cause, "Save it again")
        if event == "end":
            yield element


def _hides_sheet(style: Element) -> bool:
    return any(part.get(f"{_TABLE}display") == "false" for part in style)


def _count(element: Element, name: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{name}", 1)), 1)


def _cell(cell: Element) -> Any:
    # A comment's paragraphs lie deeper, within an annotation.
    shown = "\n".join("".join(_pieces(line)) for line in cell.iterfind(f"{_TEXT}p"))
    if cell.get(f"{_CALC}value-type") == "error":
        return NoValue.ERROR
    match cell.get(f"{_OFFICE}value-type"):
        case "float" | "percentage" | "currency" if value := cell.get(f"{_OFFICE}value"):
            return number_cell(float(value), shown or value)
        case "date" if value := cell.get(f"{_OFFICE}date-value"):
            try:
                moment = datetime.datetime.fromisoformat(value)
            except ValueError:  # a year after 9999, or before 1
                return Formatted(value, shown or value)
            return date_cell(moment, shown, shows_time=":" in shown)
        case "boolean":
            return cell.get(f"{_OFFICE}boolean-value") == "true"
        case None if cell.get(f"{_TABLE}formula") and cell.find(f"{_TEXT}p") is None:
            return NoValue.UNCALCULATED
    return shown or cell.get(f"{_OFFICE}string-value") or None


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag in _BLANKS:
            yield _BLANKS[child.tag] * min(int(child.get(f"{_TEXT}c", 1)), _MOST_SPACES)
        elif child.tag != f"{_OFFICE}annotation":
            yield from _pieces(child)
        yield child.tail or ""
