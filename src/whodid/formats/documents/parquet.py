"""Parquet files whose rows are documents."""

from collections.abc import Iterator
from typing import Any

from whodid.core.errors import Place, WhodidError, missing_extra
from whodid.formats.base import Input
from whodid.formats.documents.archives import reading_as
from whodid.formats.documents.columns import Columns, usual_id
from whodid.formats.documents.rows import Placed

_ROWS_AT_A_TIME = 256
_OUR_COLUMNS = {"predicate_index", "span_start", "head_word"}
_UNNAMED_INDEX = "__index_level_0__"  # as pandas calls it


def is_parquet(file: Input) -> bool:
    return file.head.startswith(b"PAR1\x15")


def read_parquet(file: Input) -> Iterator[Placed]:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise missing_extra("parquet", "reading Parquet") from None
    with file.binary() as stream, reading_as(file, "Parquet"):
        table = ParquetFile(stream, buffer_size=1 << 20)
        names = table.schema_arrow.names
        if _OUR_COLUMNS.issubset(names) and not file.columns[0]:
            cause = "this is whodid's table of arguments, which does not hold their sentences"
            raise WhodidError(cause, "Give the documents, or JSON Lines", Place(file.name))
        index, numbers = _pandas_index(table.schema_arrow.pandas_metadata or {})
        text_column, id_column = file.columns
        columns = Columns(text_column, id_column or usual_id(names) or index)
        batches = table.iter_batches(_ROWS_AT_A_TIME, use_threads=False)
        for at, row in enumerate(row for batch in batches for row in _rows(batch)):
            if index and at < len(numbers):
                row = {index: numbers[at]} | row
            yield Placed(Place(file.name, at + 1), row, columns=columns)


def _pandas_index(metadata: dict[str, Any]) -> tuple[str | None, range]:
    """Return the name of a data frame's index, and its values if they are stored as a range.

    The default index, which only counts the rows from 0, is no id.
    """
    match metadata.get("index_columns"):
        case [str(name)]:
            return name, range(0)
        case [{"kind": "range", "name": name, "start": start, "stop": stop, "step": step}]:
            if name is not None or (start, step) != (0, 1):
                return _UNNAMED_INDEX if name is None else str(name), range(start, stop, step)
    return None, range(0)


def _rows(batch: Any) -> Iterator[dict[str, Any]]:
    names = batch.schema.names
    return (dict(zip(names, row, strict=True)) for row in zip(*map(_values, batch), strict=True))


def _values(column: Any) -> list[Any]:
    """Convert a column to Python, whose own types for times stop at microseconds."""
    import pyarrow

    in_microseconds = _in_microseconds(column.type)
    try:
        values: list[Any] = column.cast(in_microseconds).to_pylist()
    except pyarrow.ArrowInvalid:
        if not pyarrow.types.is_timestamp(column.type):
            return list(column.cast(in_microseconds, safe=False).to_pylist())
        texts = column.cast(pyarrow.string()).to_pylist()
        return [text and text.replace(" ", "T") for text in texts]
    return values


def _in_microseconds(kind: Any) -> Any:
    import pyarrow
    from pyarrow import types

    if types.is_struct(kind):
        return pyarrow.struct([part.with_type(_in_microseconds(part.type)) for part in kind])
    if types.is_list(kind) or types.is_large_list(kind):
        inner = _in_microseconds(kind.value_type)
        return kind if inner == kind.value_type else pyarrow.large_list(inner)
    if getattr(kind, "unit", None) != "ns":
        return kind
    if types.is_timestamp(kind):
        return pyarrow.timestamp("us", kind.tz)
    return pyarrow.duration("us") if types.is_duration(kind) else pyarrow.time64("us")
