"""A pandas Series or DataFrame as the input of labelling. pandas itself is never imported."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.text.sentences import split_text
from whodid.text.words import given_abbreviations

_SAMPLE = 1000  # rows, in which the column of text is sought


def is_pandas(given: object) -> bool:
    return any(
        kind.__name__ in ("Series", "DataFrame") and kind.__module__.startswith("pandas")
        for kind in type(given).__mro__
    )


def numbered_sentences(
    table: Any, text_column: str | None, abbreviations: Iterable[str] | None
) -> Iterator[Sentence]:
    """Split each row's text. `document` is the row's position, and `extra` has its other cells."""
    if table.ndim == 1:
        table = table.to_frame("text")
        text_column = "text"
    name = _wordiest_column(table) if text_column is None else _column(table, text_column)
    known = given_abbreviations(abbreviations)
    cells = table.astype(object).where(table.notna(), None)
    for position, values in enumerate(cells.itertuples(index=False, name=None)):
        row = dict(zip(table.columns, values, strict=True))
        text = row.pop(name)
        extra = {str(column): value for column, value in row.items()} or None
        for sentence in split_text(
            "" if text is None else str(text), document=str(position), abbreviations=known
        ):
            yield replace(sentence, extra=extra)


def row_ids(table: Any, id_column: str | None) -> Any:
    """Return each row's id: its cell in `id_column`, or else its label in the index."""
    return (
        table.index.to_flat_index() if id_column is None else table[_column(table, id_column)].array
    )


def _column(table: Any, name: str) -> str:
    if name not in table.columns:
        choices = ", ".join(map(str, table.columns))
        raise WhodidError(f"the DataFrame has no column {name!r}", f"Choose from {choices}")
    return name


def _wordiest_column(table: Any) -> Any:
    words = {
        name: sum(
            len(cell.split()) for cell in cells.dropna().head(_SAMPLE) if isinstance(cell, str)
        )
        for name, cells in table.items()
    }
    if len(table) and not any(words.values()):
        raise WhodidError("the DataFrame has no column of text", "Pass a table of texts")
    return max(words, key=words.__getitem__, default=None)
