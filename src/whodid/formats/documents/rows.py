"""A table's rows as documents, whichever kind of file holds them."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Reader, Record
from whodid.formats.documents.columns import (
    ROWS_TO_JUDGE,
    Columns,
    Row,
    extent,
    header_of,
    is_filled,
    unique_names,
)
from whodid.formats.jsonl.line import json_object
from whodid.formats.jsonl.reader import document_sentences

_CHARACTERS_A_WORD = 5


class Placed(NamedTuple):
    """A row by its columns' names, or as it stands if it has a `fault`."""

    place: Place
    row: Any
    fault: WhodidError | None = None


def named_rows(
    grid: Iterable[Placed], wanted: Columns, *, is_ragged: bool = False
) -> Iterator[Placed]:
    """From rows of cells. Titles, empty rows and a header that comes again are passed over.

    Unless the grid `is_ragged`, a cell beyond the header's is a separator that went unquoted.
    """
    filled = (own for own in grid if own.fault or extent(own.row))
    top = list(islice(filled, ROWS_TO_JUDGE))
    if not (good := [own for own in top if not own.fault]):
        yield from top
        return
    names, above = header_of([own.row for own in good], wanted)
    start = top.index(good[above - 1]) + 1 if above else 0
    for own in chain(top[start:], filled):
        cells: Sequence[Any] = own.row
        if is_ragged and extent(cells) > len(names):
            names = unique_names([*names, *[None] * (extent(cells) - len(names))])
        if own.fault:
            yield own
        elif (count := extent(cells)) > len(names):
            cause = f"this row has {count} cells, and the table has {len(names)} columns"
            remedy = (
                "Put double quotes round each cell that holds the separator, or name the column"
            )
            yield own._replace(fault=WhodidError(cause, remedy, own.place))
        elif not above or own.row != good[above - 1].row:
            padded = chain(cells, [None] * len(names))
            yield own._replace(row=_named(names, padded))


def _named(names: list[str], cells: Iterable[Any]) -> dict[str, Any]:
    """An empty cell of a column that has only its number is none."""
    pairs = enumerate(zip(names, cells, strict=False), 1)
    return {name: cell for at, (name, cell) in pairs if name != str(at) or is_filled(cell)}


def document_records(rows: Iterable[Placed], file: Input) -> Iterator[Record]:
    rows = iter(rows)
    top = list(islice(rows, ROWS_TO_JUDGE))
    sample: list[Row] = [own.row for own in top if not own.fault]
    columns = Columns(*file.columns).settled(sample, file.name) if sample else Columns()
    for number, (place, row, fault) in enumerate(chain(top, rows), 1):
        text = row if isinstance(row, str) else json.dumps(_as_json(row), ensure_ascii=False)
        if fault:
            yield Record.failing(fault, text, place)
            continue
        name = f"{file.name}:{number}" if file.is_one_of_many else str(number)
        size = len(str(row.get(columns.text))) // _CHARACTERS_A_WORD + 1
        yield Record(text, place, partial(_document, columns, name), size)


def table_opener(read: Callable[[Input], Iterable[Placed]]) -> Callable[[Input], Reader]:
    return lambda file: Reader(lambda: document_records(read(file), file), lambda: False)


def _as_json(value: Any) -> Any:
    """A whole number that a spreadsheet holds as a float is whole again."""
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if value is None or isinstance(value, str | int):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _document(columns: Columns, number: str, line: str, place: Place) -> list[Sentence]:
    row = json_object(line, place)
    text = row.pop(columns.text or "", None)
    if isinstance(text, list | dict):
        cause = f"the column {columns.text!r} holds a list or an object here, and no text"
        raise WhodidError(cause, "Make it a string, or name another `text_column`", place)
    text = "" if text is None else str(text)
    if len(text) > limits.LONGEST_CELL:
        raise too_long_a_cell(place, columns.text)
    given = row.get(columns.id or "")
    name = str(given).strip() if is_filled(given) else str(place) if columns.id else number
    return document_sentences(text, name, row, place)


def too_long_a_cell(place: Place, column: str | None = None) -> WhodidError:
    cell = f"the cell in the column {column!r}" if column else "a cell"
    return WhodidError(
        f"{cell} passes the limit of {limits.LONGEST_CELL:,} characters",
        "Look for a quotation mark that is never closed, or save that text as a file",
        place,
    )
