"""The rows of a table of events or triples, from sentences that have frames."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, groupby, islice
from typing import NamedTuple

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.models.english import english
from whodid.models.model import Model
from whodid.roles.rolesets import Rolesets
from whodid.roles.status import Reading, readings_of
from whodid.tasks.events.cells import Cell, name_cells
from whodid.tasks.events.columns import (
    COLUMNS,
    LINK_COLUMNS,
    Row,
    fill_names,
    fill_predicate,
    fill_status,
    link_columns,
    role_columns,
    sentence_columns,
)
from whodid.tasks.events.dates import Dating
from whodid.tasks.events.kept import TIME_COLUMNS, KeptColumns, times_of
from whodid.tasks.events.lists import split_lists
from whodid.tasks.events.merging import Event, events_of
from whodid.tasks.events.nouns import with_event_nouns
from whodid.tasks.events.probability import DEFAULT_WEIGHTS, probability_of
from whodid.tasks.events.quotations import Quotation
from whodid.tasks.events.sorting import SortedEvent, make_mover_the_agent, sorted_event
from whodid.tasks.events.sources import Source, refuse_file_name, sentences_in
from whodid.tasks.events.triples import TRIPLE_COLUMNS, is_asserted, triples_of
from whodid.tasks.events.wording import Wording
from whodid.tasks.names.naming import Names, with_names
from whodid.text.lists import behind_lead_in

_RULED_ON = frozenset({"negated", "denied", "required", "permitted", "forbidden"})


class Tabulated(NamedTuple):
    """A row of events, with the event and the cells that it was made from."""

    row: Row
    event: Event
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Tabulating:
    """The settings of one table. They are the arguments of `whodid.events`."""

    model: Model | None = None
    min_probability: float = 0.0
    links: bool = False
    as_triples: bool = False
    split_lists: bool = False
    keep_columns: Sequence[str] = ()
    date_column: str | None = None
    with_times: bool = False  # whether rows say who spoke and when, as for a transcript
    names: bool = True  # whether to follow pronouns, and to tell events from things

    def __post_init__(self) -> None:
        if not 0 <= self.min_probability <= 1:
            cause = f"`min_probability` cannot be {self.min_probability}"
            raise WhodidError(cause, "Give a number from 0 to 1")
        if self.links and self.as_triples:
            raise WhodidError("triples have no `links`", "Leave that out")

    @cached_property
    def columns(self) -> dict[str, str]:
        """Each column's name and type, in order."""
        return TRIPLE_COLUMNS | self._kept_types if self.as_triples else self._event_columns

    @cached_property
    def _event_columns(self) -> dict[str, str]:
        columns = COLUMNS | (LINK_COLUMNS if self.links else {})
        return columns | (TIME_COLUMNS if self.with_times else {}) | self._kept_types

    @cached_property
    def _empty_row(self) -> Row:
        return dict.fromkeys(self._event_columns)

    @cached_property
    def _kept(self) -> KeptColumns:
        taken = TRIPLE_COLUMNS if self.as_triples else LINK_COLUMNS if self.links else {}
        return KeptColumns(self.keep_columns, {*COLUMNS, *taken})

    @property
    def _kept_types(self) -> dict[str, str]:
        return dict.fromkeys(self._kept.headers, "string")

    @cached_property
    def labeller(self) -> Model:
        """The model to label with. Its sentences keep their vectors, so none is encoded twice."""
        return (self.model or english()).keeping_vectors()

    @cached_property
    def _rolesets(self) -> Rolesets:
        """A model that has no frame files may still have learnt the English senses."""
        return (self.model and self.model.rolesets) or english().rolesets

    @cached_property
    def _weights(self) -> Sequence[float]:
        return (self.model or english()).row_calibration or DEFAULT_WEIGHTS

    @cached_property
    def _dating(self) -> Dating:
        return Dating(self.date_column)

    def labelled(
        self,
        source: Source,
        *,
        any_language: bool,
        threads: int | None,
        abbreviations: Iterable[str] | None = None,
    ) -> Iterator[Sentence]:
        """Stream the sentences of a source, and label those that have no frames."""
        refuse_file_name(source)
        label = partial(self.labeller.label, any_language=any_language, threads=threads)
        runs = groupby(sentences_in(source, abbreviations), lambda s: s.frames is not None)
        return chain.from_iterable(run if has_frames else label(run) for has_frames, run in runs)

    def fitted_to(self, labelled: Iterable[Sentence]) -> tuple["Tabulating", Iterator[Sentence]]:
        """Look at the first sentence, and add the columns of a transcript if it is from one."""
        sentences = iter(labelled)
        first = list(islice(sentences, 1))
        is_timed = any(map(times_of, first))
        return replace(self, with_times=True) if is_timed else self, chain(first, sentences)

    def fitted_rows(self, labelled: Iterable[Sentence]) -> Iterator[Row]:
        table, sentences = self.fitted_to(labelled)
        yield from table.rows(sentences)

    def rows(self, labelled: Iterable[Sentence]) -> Iterator[Row]:
        """Yield the rows of events, or of triples."""
        for wording, rows in self._tabulated(labelled):
            for row, found in rows:
                if not self.as_triples:
                    yield row
                elif is_asserted(row):
                    for triple in triples_of(found, wording, self._rolesets):
                        values = row | triple._asdict()
                        yield {column: values[column] for column in self.columns}

    def by_sentence(
        self, labelled: Iterable[Sentence]
    ) -> Iterator[tuple[Sentence, list[Tabulated]]]:
        """Yield each sentence with its rows of events, for code that needs their cells' spans."""
        for wording, rows in self._tabulated(labelled):
            yield (
                wording.sentence,
                [Tabulated(row, found.event, found.cells) for row, found in rows],
            )

    def _tabulated(
        self, labelled: Iterable[Sentence]
    ) -> Iterator[tuple[Wording, list[tuple[Row, SortedEvent]]]]:
        sentences, quotation = self._kept.checked(labelled), Quotation()
        unnamed = ((sentence, None) for sentence in sentences)
        for given, names in with_names(sentences, self.labeller) if self.names else unnamed:
            sentence, first = behind_lead_in(given)
            readings = given._readings or readings_of(sentence)
            if names is not None and readings:
                sentence, verb_of = with_event_nouns(sentence, names, _notable(sentence, readings))
                readings = {noun: readings[verb] for noun, verb in verb_of.items()} | readings
            wording = Wording(sentence)
            rows = list(self._rows_with_events(wording, first, readings, names))
            quotation.read(sentence, readings)
            for row, found in rows:
                quotation.complete(row, found.event.predicate.index)
            yield wording, rows

    def _rows_with_events(
        self, wording: Wording, first: int, readings: dict[int, Reading], names: Names | None
    ) -> Iterator[tuple[Row, SortedEvent]]:
        """Yield the events from the word `first` on. Those of a list's lead-in have had rows."""
        rolesets, sentence = self._rolesets, wording.sentence
        if not wording.frames:
            return
        of_sentence = self._empty_row | sentence_columns(wording)
        of_sentence |= (times_of(sentence) if self.with_times else {}) | self._kept.of(sentence)
        notable = _notable(sentence, readings)
        for event in events_of(wording, rolesets, notable):
            if (index := event.predicate.index) < first:
                continue
            if not event.participants and index not in notable and _is_title(index, wording, names):
                continue
            probability = probability_of(event, self._weights)
            if probability is not None and probability < self.min_probability:
                continue
            reading = readings[index]
            whole = sorted_event(event, wording, rolesets)
            parts = split_lists(whole, wording, reading.status) if self.split_lists else [whole]
            for found in parts:
                if names is not None:
                    name_cells(found.cells, names)
                    make_mover_the_agent(found)
                row = of_sentence.copy()
                fill_predicate(row, event, sentence, rolesets)
                fill_status(row, reading, sentence)
                row |= role_columns(event, found.cells, rolesets)
                fill_names(row, found.cells)
                row["probability"] = probability
                row["date"] = self._dating.date_of(row, sentence, index)
                if self.links:
                    row |= link_columns(event, found.cells, rolesets)
                yield row, found


def _notable(sentence: Sentence, readings: dict[int, Reading]) -> set[int]:
    """Return the gerunds that have a row though no one acts in them: "Smoking is prohibited"."""
    return {
        index
        for index, reading in readings.items()
        if reading.status in _RULED_ON and sentence.words[index].lower().endswith("ing")
        if sentence.words[index - 1] != "in"  # "must be in writing"
    }


def _is_title(index: int, wording: Wording, names: Names | None) -> bool:
    """Tell whether a predicate with no participants is a heading or a label, and no statement."""
    if names is None:  # It is not English, and many languages need no subject.
        return False
    has_stop = not {".", "!", "?"}.isdisjoint(wording.words[-2:])
    is_statement = has_stop or len(wording.words) == 1 or wording.words[0] == "it"  # "It rained"
    return bool(names.is_noun[index]) or not is_statement
