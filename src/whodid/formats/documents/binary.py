"""Excel workbooks and Parquet files."""

import logging
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from whodid.core import limits
from whodid.core.errors import Place, WhodidError, missing_extra
from whodid.formats.base import Input
from whodid.formats.documents.columns import ROWS_TO_JUDGE, Columns
from whodid.formats.documents.rows import Placed, named_rows
from whodid.runtime.guard import note_read

log = logging.getLogger(__name__)

_ROWS_AT_A_TIME = 256
_OWN_COLUMNS = {"predicate_index", "span_start", "head_word"}


@contextmanager
def _reading(file: Input, kind: str) -> Iterator[None]:
    if file.is_pipe:
        cause = (
            f"{kind} cannot be read from a pipe" if file.path == "-" else "there is no such file"
        )
        raise WhodidError(cause, "Give a file's path", Place(file.name))
    note_read(file.path)
    try:
        yield
    except WhodidError:
        raise
    except Exception as error:  # those of zip, XML and Arrow share no class
        cause = f"this cannot be read as {kind} ({' '.join(str(error).split())[:200]})"
        raise WhodidError(cause, "Save it again, with no password", Place(file.name)) from None


def read_workbook(file: Input) -> Iterator[Placed]:
    """The visible sheets that have the first one's column of text. A formula gives its value."""
    from openpyxl import load_workbook

    with _reading(file, "an Excel workbook"), Path(file.path).open("rb") as stream:
        with zipfile.ZipFile(stream) as archive:  # which never unpacks more than it declares
            if sum(part.file_size for part in archive.infolist()) > limits.LARGEST_WORKBOOK:
                cause = f"unpacked, this passes the limit of {limits.LARGEST_WORKBOOK:,} bytes"
                raise WhodidError(cause, "Save it as CSV", Place(file.name))
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield from _sheets([s for s in book.worksheets if s.sheet_state == "visible"], file)


def _sheets(sheets: list[Any], file: Input) -> Iterator[Placed]:
    columns = Columns(*file.columns)
    faults: dict[str, WhodidError] = {}
    is_settled = False
    for sheet in sheets:
        name = f"{file.name}, sheet {sheet.title!r}" if len(sheets) > 1 else file.name
        sheet.reset_dimensions()  # some programs declare too few rows
        grid = (Placed(Place(name, at), cells) for at, cells in enumerate(sheet.values, 1))
        rows = named_rows(grid, columns)
        top = list(islice(rows, ROWS_TO_JUDGE))
        try:
            if sample := [own.row for own in top if not own.fault]:
                own = columns.settled(sample, name)
                columns, is_settled = columns if is_settled else own, True
        except WhodidError as error:
            if error.cause.startswith("several"):
                raise
            faults[sheet.title] = error
        else:
            spelling = dict(zip(own, columns, strict=True)) if sample else {}
            yield from (_respelt(row, spelling) for row in chain(top, rows))
    if faults and not is_settled:
        raise next(iter(faults.values()))
    for title, fault in faults.items():
        log.warning("%s: the sheet %r is left out, since %s.", file.name, title, fault.cause)


def _respelt(own: Placed, names: dict[str | None, str | None]) -> Placed:
    if own.fault:
        return own
    return own._replace(row={names.get(name) or name: cell for name, cell in own.row.items()})


def read_parquet(file: Input) -> Iterator[Placed]:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise missing_extra("parquet", "reading Parquet") from None
    with _reading(file, "Parquet"), ParquetFile(Path(file.path), buffer_size=1 << 20) as table:
        if _OWN_COLUMNS.issubset(table.schema_arrow.names) and not file.columns[0]:
            cause = "this is whodid's table of arguments, which does not hold their sentences"
            raise WhodidError(cause, "Give the documents, or JSON Lines", Place(file.name))
        batches = table.iter_batches(_ROWS_AT_A_TIME, use_threads=False)
        for number, row in enumerate((row for own in batches for row in own.to_pylist()), 1):
            yield Placed(Place(file.name, number), row)
