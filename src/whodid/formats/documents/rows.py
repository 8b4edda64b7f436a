"""A table's rows as documents, whichever kind of file holds them."""

import json
import logging
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat, takewhile
from typing import Any, NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Reader, Record
from whodid.formats.documents.columns import (
    ROWS_TO_JUDGE,
    Columns,
    Row,
    is_filled,
    is_prose,
    listed,
    text_of,
)
from whodid.formats.documents.fields import count_hidden_text, text_sentences
from whodid.formats.jsonl.line import json_object
from whodid.formats.jsonl.reader import in_document

logger = logging.getLogger(__name__)

_CHARACTERS_A_WORD = 5
_IDS_REMEMBERED = 100_000  # Repeats are sought among this many ids, which bounds memory.


class Placed(NamedTuple):
    """A row and its place. The row is a dict by column name, or raw text if it has a `fault`."""

    place: Place
    row: Any
    fault: WhodidError | None = None
    columns: Columns | None = None  # The reader chose these, or the file declares them.
    spans_lines: bool = False  # whether a line break in a cell is one in the file, as in CSV


def table_opener(read: Callable[[Input], Iterable[Placed]]) -> Callable[[Input], Reader]:
    return lambda file: Reader(lambda: document_records(read(file), file), lambda: False)


def document_records(rows: Iterable[Placed], file: Input) -> Iterator[Record]:
    """Choose the columns from the first rows, and make a record of each row."""
    rows = iter(rows)
    top = list(islice(rows, ROWS_TO_JUDGE))
    if not top:
        logger.warning("%s: this table has no rows.", file.name)
    good = [placed for placed in top if not placed.fault]
    columns = Columns()
    if good:
        wanted = good[0].columns or Columns(*file.columns)
        columns = wanted.settled([placed.row for placed in good], file.name)
    ids = _Ids(columns.id)
    for number, placed in enumerate(chain(top, rows), 1):
        row, place = placed.row, placed.place
        text = row if isinstance(row, str) else json.dumps(_as_json(row), ensure_ascii=False)
        if placed.fault:
            yield Record.failing(placed.fault, text, place)
            continue
        ids.note(row, place)
        count_hidden_text(row.get(columns.text), file.omissions)
        if columns.text not in row:
            _count_missing_text(row, columns, file)
        name = f"{file.name}:{number}" if file.is_one_of_many else str(number)
        size = len(str(row.get(columns.text))) // _CHARACTERS_A_WORD + 1
        parse = partial(_document, columns, name, file.abbreviations, placed.spans_lines)
        yield Record(text, place, parse, size)


class _Ids:
    """A check that warns once if two rows share an id, since they then count as one document."""

    def __init__(self, column: str | None) -> None:
        self._column = column
        self._seen: set[int] = set()

    def note(self, row: Row, place: Place) -> None:
        if self._column is None or not is_filled(cell := row.get(self._column)):
            return
        name = str(cell).strip()
        if hash(name) in self._seen:
            logger.warning(
                "%s: the id %r is repeated in the column %r, so its rows count as one document. "
                "If another column tells them apart, name it as `id_column`.",
                *(place, name[:60], self._column),
            )
            self._column = None
        elif len(self._seen) < _IDS_REMEMBERED:
            self._seen.add(hash(name))


def _count_missing_text(row: Row, columns: Columns, file: Input) -> None:
    """Count a JSON object that lacks the key of the text, and name any key that has its prose."""
    if str(columns.text).isdecimal():  # a blank cell in a table with no header
        return
    others = [name for name, cell in row.items() if is_prose(cell)][:1]
    remedy = f"To read the key {listed(others)}, name it as `text_column`" if others else None
    file.leave_out(f"objects without the key {columns.text!r}", remedy=remedy)


def _as_json(value: Any) -> Any:
    """Convert a cell for JSON. A whole number that is stored as a float is whole again."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _document(
    columns: Columns,
    number: str,
    abbreviations: frozenset[str],
    spans_lines: bool,
    line: str,
    place: Place,
) -> list[Sentence]:
    row = json_object(line, place)
    given = row.get(columns.id or "")
    name = str(given).strip() if is_filled(given) else str(place) if columns.id else number
    text = _text(row.get(columns.text or ""), columns.text, place)
    sentences = text_sentences(text, place, abbreviations)
    places: Iterator[Place] = repeat(place)
    if spans_lines:
        cells_before = (row[key] for key in takewhile(lambda key: key != columns.text, row))
        places = _places_on_lines(sentences, "".join(map(str, cells_before)), text, place)
    row.pop(columns.text or "", None)
    placed = zip(sentences, places, strict=False)
    return in_document([replace(s, place=at, _keeps_place=True) for s, at in placed], name, row)


def _text(cell: Any, column: str | None, place: Place) -> str:
    text = text_of(cell)
    if text is None and isinstance(cell, list | dict):
        cause = f"the column {column!r} holds a list or an object here, and no text"
        raise WhodidError(cause, "Make it a string, or name another `text_column`", place)
    if text is None:
        return "" if cell is None else str(cell)
    if len(text) > limits.LONGEST_CELL:
        raise too_long_a_cell(place, column)
    return text


def _places_on_lines(
    sentences: Iterable[Sentence], before: str, text: str, row_place: Place
) -> Iterator[Place]:
    """Yield the line of each sentence in a row of several lines. `before` is its earlier cells."""
    line, reached = (row_place.line or 1) + before.count("\n"), 0
    for sentence in sentences:
        line += text.count("\n", reached, reached := sentence.start or 0)
        yield row_place._replace(line=line)


def too_long_a_cell(place: Place, column: str | None = None) -> WhodidError:
    cell = f"the cell in the column {column!r}" if column else "a cell"
    return WhodidError(
        f"{cell} passes the limit of {limits.LONGEST_CELL:,} characters",
        "Look for a quotation mark that is never closed, or save that text as a file",
        place,
    )
