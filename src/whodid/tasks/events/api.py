"""`whodid.events`, `whodid.triples` and `whodid.events_frame`."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any
from uuid import UUID

from whodid.core.errors import WhodidError, missing_extra
from whodid.models.english import ModelOrName, chosen_model
from whodid.models.pandas_input import is_pandas, numbered_sentences, row_ids
from whodid.tasks.events.sources import Source
from whodid.tasks.events.table import Tabulating

_PANDAS_TYPES = {"string": "string", "int64": "Int64", "float64": "float64"}


def events(
    sentences: Source,
    *,
    model: ModelOrName = None,
    min_probability: float = 0.0,
    links: bool = False,
    split_lists: bool = False,
    keep_column: str | Iterable[str] = (),
    date_column: str | None = None,
    any_language: bool = False,
    abbreviations: Iterable[str] | None = None,
    threads: int | None = None,
) -> Iterator[dict[str, Any]]:
    """Stream a dictionary for each event, with the columns that docs/events.md describes.

    Args:
        sentences: what `label` takes or yields, or the `Path` of a file or a folder. A sentence
            that has frames keeps them.
        model: a model, a ready model's name or a model's folder. By default, `english`.
        min_probability: leave out rows that are less sure. A row without a probability stays.
        links: add the names that VerbNet and FrameNet have for the event and its roles.
        split_lists: give each item of a list such as "a drill and two radios" a row of its own.
        keep_column: a column of the input to copy to each row, or a list of them.
        date_column: the column with each document's date, which gives "yesterday" a `date`.
    """
    table = Tabulating(
        chosen_model(model),
        min_probability,
        links=links,
        date_column=date_column,
        split_lists=split_lists,
        keep_columns=_names(keep_column),
    )
    return table.fitted_rows(
        table.labelled(
            sentences, any_language=any_language, abbreviations=abbreviations, threads=threads
        )
    )


def triples(
    sentences: Source,
    *,
    model: ModelOrName = None,
    min_probability: float = 0.0,
    split_lists: bool = False,
    keep_column: str | Iterable[str] = (),
    any_language: bool = False,
    abbreviations: Iterable[str] | None = None,
    threads: int | None = None,
) -> Iterator[dict[str, Any]]:
    """Stream a `subject`, `relation` and `object` for the events that happened, as for `events`."""
    table = Tabulating(
        chosen_model(model),
        min_probability,
        as_triples=True,
        split_lists=split_lists,
        keep_columns=_names(keep_column),
    )
    return table.rows(
        table.labelled(
            sentences, any_language=any_language, abbreviations=abbreviations, threads=threads
        )
    )


def events_frame(
    sentences: Any, *, text_column: str | None = None, id_column: str | None = None, **options: Any
) -> Any:
    """Return the rows of `events`, which takes the `options`, as a pandas data frame.

    From a Series or a DataFrame, each row has the index of the row that it came from, so the result
    joins back to its input. Ids keep their type.

    Args:
        text_column: a DataFrame's column of text. By default, the one with the most words.
        id_column: a DataFrame's column that fills `document`. By default, the index does.
    """
    try:
        import pandas
    except ImportError:
        raise missing_extra("pandas", "a data frame") from None
    if (text_column, id_column) != (None, None) and not isinstance(sentences, pandas.DataFrame):
        remedy = "Give them to whodid.read, or pass a DataFrame"
        raise WhodidError("`text_column` and `id_column` name a DataFrame's columns", remedy)
    options["keep_column"] = kept = _names(options.get("keep_column", ()))
    types = Tabulating(links=options.get("links", False)).columns
    columns = list(Tabulating(links=options.get("links", False), keep_columns=kept).columns)

    def frame_of(source: Source) -> Any:
        frame = pandas.DataFrame(events(source, **options), columns=columns)
        return frame.astype({name: _PANDAS_TYPES[kind] for name, kind in types.items()})

    if is_pandas(sentences):
        ids = row_ids(sentences, id_column)
        frame = frame_of(numbered_sentences(sentences, text_column, options.get("abbreviations")))
        positions = frame["document"].astype(int).to_numpy()
        frame["document"], index = ids.take(positions), sentences.index.take(positions)
        # A name that is both the index's and a column's would make pandas refuse to group by it.
        return frame.set_axis(index.set_names([None if n in columns else n for n in index.names]))
    ids_by_name: dict[str, Any] = {}
    frame = frame_of(_noting_ids(sentences, ids_by_name))
    if ids_by_name:
        frame["document"] = [ids_by_name.get(name, name) for name in frame["document"]]
    return frame


def _noting_ids(source: Source, ids_by_name: dict[str, Any]) -> Source:
    """Pass an input on, and note each id that is not a string under the name that it will get."""
    if isinstance(source, Mapping):
        ids_by_name.update({str(key): key for key in source if not isinstance(key, str)})
        return source

    def noted(item: Any) -> Any:
        if isinstance(item, tuple | list) and item and isinstance(item[0], Integral | UUID):
            ids_by_name[str(item[0])] = item[0]
        return item

    if isinstance(source, list | tuple):
        return list(map(noted, source))
    return map(noted, source) if isinstance(source, Iterator) else source


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())
