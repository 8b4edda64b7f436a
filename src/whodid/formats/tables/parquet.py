"""Writing Parquet, with a row for each argument."""

import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from whodid.core.errors import missing_extra
from whodid.core.sentence import Sentence
from whodid.formats.base import Output
from whodid.formats.jsonl.writer import as_json
from whodid.formats.losses import LAYERS, lost_layers
from whodid.formats.tables.rows import argument_rows

_ROWS_A_GROUP = 5_000
_COLUMNS = {
    "document": "string",
    **dict.fromkeys(("sentence", "frame"), "int64"),
    **dict.fromkeys(("predicate", "lemma", "sense"), "string"),
    "guessed": "bool",
    "happened": "float64",
    **dict.fromkeys(("predicate_index", "predicate_start", "predicate_end"), "int64"),
    **dict.fromkeys(("role", "text", "description"), "string"),
    "probability": "float64",
    **dict.fromkeys(("start", "end", "head"), "int64"),
    "head_word": "string",
    **dict.fromkeys(("span_start", "span_end"), "int64"),
    "extra": "string",
}


def write_parquet(sentences: Iterable[Sentence], out: Output) -> Iterator[bytes]:
    return as_parquet(_rows(sentences, out), _COLUMNS)


def as_parquet(rows: Iterator[dict[str, Any]], columns: Mapping[str, str]) -> Iterator[bytes]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("parquet", "Parquet output") from None
    schema, buffer = pyarrow.schema(columns.items()), io.BytesIO()
    # Arrow counts its own offsets, so the buffer can be emptied after each group.
    with pyarrow.parquet.ParquetWriter(buffer, schema) as writer:
        while group := list(islice(rows, _ROWS_A_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _rows(sentences: Iterable[Sentence], out: Output) -> Iterator[dict[str, Any]]:
    for number, sentence in enumerate(sentences):
        out.drop("words outside frames", *lost_layers(sentence, list(LAYERS)[1:]))
        if sentence.frames == ():
            out.drop("sentences without frames")
        extra = as_json(dict(sentence.extra), sentence) if sentence.extra else None
        for row in argument_rows(sentence, number):
            yield row | {"extra": extra}
