"""Writing a table in the formats that spreadsheets, data frames and graph tools read."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Output
from whodid.formats.corpus import write_rendered
from whodid.formats.tables.parquet import as_parquet
from whodid.formats.tables.rows import Rows, as_text
from whodid.runtime.paths import FilePath, is_replaceable

_FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet", "sqlite", "graphml")
_OTHER_ENDINGS = {"ndjson": "jsonl", "sqlite3": "sqlite", "db": "sqlite"}
_BYTE_ORDER_MARK = "\ufeff"
_LINES_A_WRITE = 64
_BLOCK = 1 << 20  # characters
# A spreadsheet that splits at another separator than ours would start a cell after that one too.
_FORMULA = re.compile(
    r"^(?=\s*[=+\-@＝＋－＠])(?![+-]?\d+(?:\.\d+)?$)|(?<=[;,\t\r\n])(?=\"?(?:[=@]|[+-][^\s(|]{0,99}[(|]))"
)


def table_format(path: FilePath, format: str | None) -> str:
    """Return the format that is asked for, or else the one that the output's name implies."""
    if format or path == "-":
        if (format := format or "jsonl") not in _FORMATS:
            cause = f"a table cannot be written as {format!r}"
            raise WhodidError(cause, f"Choose from {', '.join(_FORMATS)}")
        return format
    ending = os.fspath(path).lower().removesuffix(".gz").rpartition(".")[2]
    if (format := _OTHER_ENDINGS.get(ending, ending)) not in _FORMATS:
        raise WhodidError(
            "the table's format cannot be detected from this file's extension",
            f"End it in one of {', '.join('.' + name for name in _FORMATS)}",
            Place(os.fspath(path)),
        )
    return format


def write_table(rows: Rows, columns: Mapping[str, str], path: FilePath, format: str) -> None:
    """Write rows to a file or a pipe. `columns` gives each column's type, as Arrow names it."""
    out = Output(os.fspath(path), format)
    write_rendered(_rendered(rows, columns, path, out), path, out)


def _rendered(
    rows: Rows, columns: Mapping[str, str], path: FilePath, out: Output
) -> Iterator[str | bytes]:
    if out.format == "parquet":
        return as_parquet(_with_text_as_text(rows, columns), columns)
    if out.format == "xlsx":
        from whodid.formats.tables.excel import as_workbook

        return as_workbook(rows, columns, out)
    if out.format == "graphml":
        from whodid.formats.tables.graphml import as_graphml

        return _in_blocks(as_graphml(rows, columns, out))
    if out.format == "jsonl":
        return _in_blocks(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in rows)
    blocks = _in_blocks(_separated(rows, columns, "," if out.format == "csv" else "\t"))
    is_csv_file = out.format == "csv" and out.name.lower().endswith(".csv") and is_replaceable(path)
    return _marked_unless_ascii(blocks) if is_csv_file else blocks


def _in_blocks(lines: Iterator[str]) -> Iterator[str]:
    """Join lines, so that an unbuffered output does not make a system call for each."""
    return iter(lambda: "".join(islice(lines, _LINES_A_WRITE)), "")


def _marked_unless_ascii(blocks: Iterator[str]) -> Iterator[str]:
    """Begin with a byte-order mark if any of the text needs it. Excel then reads it as UTF-8."""
    with SpooledTemporaryFile(_BLOCK, "w+", encoding="ascii", newline="") as ascii_start:
        for block in blocks:
            if not block.isascii():
                blocks = chain([block], blocks)
                yield _BYTE_ORDER_MARK
                break
            ascii_start.write(block)
        ascii_start.seek(0)
        yield from iter(lambda: ascii_start.read(_BLOCK), "")
    yield from blocks


def _with_text_as_text(rows: Rows, columns: Mapping[str, str]) -> Rows:
    """Convert the cells of text columns to strings, since a kept column may hold numbers."""
    names = [name for name, kind in columns.items() if kind == "string"]
    for row in rows:
        yield row | {k: as_text(row[k]) for k in names if not isinstance(row[k], str | None)}


def _separated(rows: Rows, columns: Mapping[str, str], separator: str) -> Iterator[str]:
    line = io.StringIO()
    # Its lines end in CRLF, so a lone CR is quoted too.
    writer = csv.writer(line, delimiter=separator)
    for cells in chain([columns], (row.values() for row in rows)):
        writer.writerow(map(_without_formula, cells))
        yield line.getvalue()[:-2] + "\n"
        line.seek(0)
        line.truncate()


def _without_formula(cell: Any) -> Any:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    return cell if isinstance(cell, int | float | None) else _FORMULA.sub("'", as_text(cell))
