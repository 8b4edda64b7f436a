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
from whodid.formats.documents.columns import ROWS_TO_JUDGE, Columns, Row, is_prose, plain_name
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
    """The visible sheets that have the column of text. A formula gives its stored value."""
    from openpyxl import load_workbook

    with _reading(file, "an Excel workbook"), Path(file.path).open("rb") as stream:
        with zipfile.ZipFile(stream) as archive:  # which never unpacks more than it declares
            if sum(part.file_size for part in archive.infolist()) > limits.LARGEST_UNPACKED:
                cause = f"unpacked, this passes the limit of {limits.LARGEST_UNPACKED:,} bytes"
                raise WhodidError(cause, "Save it as CSV", Place(file.name))
        with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            yield from _sheets([s for s in book.worksheets if s.sheet_state == "visible"], file)


def _sheets(sheets: list[Any], file: Input) -> Iterator[Placed]:
    """The sheet with most prose settles the columns, since a cover may come first."""
    tables = {sheet.title: _sheet_rows(sheet, file, is_alone=len(sheets) == 1) for sheet in sheets}
    tops = {title: list(islice(rows, ROWS_TO_JUDGE)) for title, rows in tables.items()}
    samples = {title: [own.row for own in top if not own.fault] for title, top in tops.items()}
    wanted = Columns(*file.columns)

    def worth(sample: list[Row]) -> tuple[bool, int]:
        names = {plain_name(name) for row in sample for name in row}
        return plain_name(wanted.text) in names, sum(
            is_prose(c) for r in sample for c in r.values()
        )

    if not (filled := [sample for sample in samples.values() if sample]):
        return
    columns = wanted.settled(max(filled, key=worth), file.name)
    for title, sample in samples.items():
        try:
            own = (
                wanted._replace(text=columns.text).settled(sample, file.name) if sample else columns
            )
        except WhodidError as error:
            log.warning("%s: the sheet %r is left out, since %s.", file.name, title, error.cause)
            continue
        spelling = dict(zip(own, columns, strict=True))
        yield from (_respelt(row, spelling) for row in chain(tops[title], tables[title]))


def _sheet_rows(sheet: Any, file: Input, *, is_alone: bool) -> Iterator[Placed]:
    from openpyxl.utils.escape import unescape

    name = file.name if is_alone else f"{file.name}, sheet {sheet.title!r}"
    sheet.reset_dimensions()  # some programs declare too few rows
    grid = (
        Placed(Place(name, at), [unescape(c) if isinstance(c, str) else c for c in cells])
        for at, cells in enumerate(sheet.values, 1)
    )
    return named_rows(grid, Columns(*file.columns), is_ragged=True)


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
