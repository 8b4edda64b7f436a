"""`events` and `triples`: rows from text, or from sentences that have frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from whodid.core.errors import WhodidError, missing_extra
from whodid.core.sentence import Sentence
from whodid.models.english import english
from whodid.models.inputs import Input, sentences_of
from whodid.models.model import Model
from whodid.roles.rolesets import Rolesets
from whodid.roles.status import readings_of
from whodid.tasks.events.columns import (
    COLUMNS,
    LINK_COLUMNS,
    Cell,
    Row,
    cells_of,
    probability_of,
    row_of,
)
from whodid.tasks.events.dates import Dating
from whodid.tasks.events.merging import Event, events_of
from whodid.tasks.events.triples import TRIPLE_COLUMNS, triples_of

_PANDAS_TYPES = {"string": "string", "int64": "Int64", "float64": "float64"}


class Tabulated(NamedTuple):
    """A row of the table, with the event and the cells that it was made from."""

    row: Row
    event: Event
    cells: list[Cell]


@dataclass(frozen=True)
class Tabulating:
    model: Model | None = None
    min_probability: float = 0.0
    links: bool = False
    as_triples: bool = False
    date_column: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.min_probability <= 1:
            cause = f"`min_probability` cannot be {self.min_probability}"
            raise WhodidError(cause, "Give a number from 0 to 1")
        if self.links and self.as_triples:
            raise WhodidError("triples have no `links`", "Leave that out")

    @property
    def columns(self) -> dict[str, str]:
        return TRIPLE_COLUMNS if self.as_triples else COLUMNS | (LINK_COLUMNS if self.links else {})

    @cached_property
    def _rolesets(self) -> Rolesets:
        """A model that has no frame files may still have learnt the English senses."""
        return (self.model and self.model.rolesets) or english().rolesets

    @cached_property
    def _dating(self) -> Dating:
        return Dating(self.date_column)

    def rows(self, labelled: Iterable[Sentence]) -> Iterator[Row]:
        for sentence in labelled:
            if self.as_triples:
                for event in self._events(sentence):
                    yield from triples_of(event, sentence, self._rolesets)
            else:
                yield from (row for row, _ in self._rows_with_events(sentence))

    def by_sentence(
        self, labelled: Iterable[Sentence]
    ) -> Iterator[tuple[Sentence, list[Tabulated]]]:
        """Yield each sentence with its rows, for a store, which also keeps the cells' places."""
        for sentence in labelled:
            found = [
                Tabulated(row, event, cells_of(event, sentence, self._rolesets))
                for row, event in self._rows_with_events(sentence)
            ]
            yield sentence, found

    def _events(self, sentence: Sentence) -> Iterator[Event]:
        for event in events_of(sentence):
            if (sure := probability_of(event)) is None or sure >= self.min_probability:
                yield event

    def _rows_with_events(self, sentence: Sentence) -> Iterator[tuple[Row, Event]]:
        readings = readings_of(sentence)
        for event in self._events(sentence):
            verb = event.predicate.index
            row = row_of(event, readings[verb], sentence, self._rolesets, links=self.links)
            yield row | {"date": self._dating.date_of(row, sentence, verb)}, event

    def of(self, given: Input, *, any_language: bool, threads: int | None) -> Iterator[Row]:
        return self.rows(self.labelled(given, any_language=any_language, threads=threads))

    def labelled(
        self, given: Input, *, any_language: bool, threads: int | None
    ) -> Iterator[Sentence]:
        for is_labelled, run in groupby(sentences_of(given), lambda s: s.frames is not None):
            if not is_labelled:
                model = self.model or english()
                run = model.label(run, any_language=any_language, threads=threads)
            yield from run


def events(
    sentences: Input,
    *,
    model: Model | None = None,
    min_probability: float = 0.0,
    links: bool = False,
    date_column: str | None = None,
    any_language: bool = False,
    threads: int | None = None,
) -> Iterator[dict[str, Any]]:
    """Stream a dictionary for each event, with the columns that docs/events.md describes.

    Args:
        sentences: what `label` takes or yields. A sentence that has frames keeps them.
        model: labels the others, and has the rolesets. By default, the bundled English one.
        min_probability: leave out rows that are less sure. A row without a probability stays.
        links: add the names that VerbNet and FrameNet have for the event and its roles.
        date_column: the column with each document's date, which gives "yesterday" a `date`.
    """
    table = Tabulating(model, min_probability, links, date_column=date_column)
    return table.of(sentences, any_language=any_language, threads=threads)


def triples(
    sentences: Input,
    *,
    model: Model | None = None,
    min_probability: float = 0.0,
    any_language: bool = False,
    threads: int | None = None,
) -> Iterator[dict[str, Any]]:
    """Stream a `subject`, `relation` and `object` for the events that happened, as for `events`."""
    table = Tabulating(model, min_probability, as_triples=True)
    return table.of(sentences, any_language=any_language, threads=threads)


def events_frame(sentences: Input, **options: Any) -> Any:
    """The rows of `events`, which takes the `options`, as a pandas data frame."""
    try:
        import pandas
    except ImportError:
        raise missing_extra("pandas", "a data frame") from None
    columns = Tabulating(links=options.get("links", False)).columns
    frame = pandas.DataFrame(events(sentences, **options), columns=list(columns))
    return frame.astype({name: _PANDAS_TYPES[kind] for name, kind in columns.items()})
