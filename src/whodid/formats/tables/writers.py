"""Rows of any table, in the formats that spreadsheets and data frames read."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.formats.tables.parquet import as_parquet
from whodid.runtime.paths import FilePath

Rows = Iterator[dict[str, Any]]

_FORMATS = ("csv", "tsv", "jsonl", "parquet", "sqlite")
# A spreadsheet that splits at another separator than ours would start a cell after that one too.
_FORMULA = re.compile(
    r"^(?=\s*[=+\-@＝＋－＠])(?![+-]?\d+(?:\.\d+)?$)|(?<=[;,\t\r\n])(?=\"?(?:[=@]|[+-][^\s(|]{0,99}[(|]))"
)


def table_format(path: FilePath, format: str | None) -> str:
    if format or path == "-":
        if (format := format or "jsonl") not in _FORMATS:
            cause = f"a table cannot be written as {format!r}"
            raise WhodidError(cause, f"Choose from {', '.join(_FORMATS)}")
        return format
    ending = os.fspath(path).lower().removesuffix(".gz").rpartition(".")[2]
    if (
        format := {"ndjson": "jsonl", "sqlite3": "sqlite", "db": "sqlite"}.get(ending, ending)
    ) not in _FORMATS:
        raise WhodidError(
            "this name's ending does not tell a table's format",
            f"End it in one of {', '.join('.' + name for name in _FORMATS)}",
            Place(os.fspath(path)),
        )
    return format


def rendered_rows(rows: Rows, columns: Mapping[str, str], format: str) -> Iterator[str | bytes]:
    """`columns` gives each one's type, as Arrow names it."""
    if format == "parquet":
        return as_parquet(rows, columns)
    if format == "jsonl":
        return (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return _separated(rows, columns, "," if format == "csv" else "\t")


def _separated(rows: Rows, columns: Mapping[str, str], separator: str) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line, delimiter=separator)  # with CRLF, so that a lone CR is quoted too
    for cells in chain([list(columns)], (map(_inert, row.values()) for row in rows)):
        writer.writerow(cells)
        yield line.getvalue()[:-2] + "\n"
        line.seek(0)
        line.truncate()


def _inert(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running what follows as a formula."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell
