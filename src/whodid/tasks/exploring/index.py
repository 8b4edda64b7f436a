"""A store's events as arrays of small integers, in which a filter takes milliseconds.

SQLite can use one index for a query, so it would read whole rows to count by any other column.
"""

import sqlite3
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Bools
from whodid.tasks.exploring.participants import NOBODY, Participants

Codes = NDArray[np.int32]

# A store has only the sentences that have an event. One in memory has the others in this table.
EVENTLESS = "whodid_sentences_without_events"

_PARTICIPANT_COLUMNS = (
    *("coalesce(agent_name, agent)", "coalesce(patient_name, patient)"),
    *("agent", "patient", "goal", "source"),
)
_ROWS_AT_A_TIME = 20_000


class _Coder(dict[Any, int]):
    """A dictionary that numbers values in order of first appearance. None is 0."""

    def __init__(self) -> None:
        super().__init__({None: 0})

    def __missing__(self, value: Hashable) -> int:
        self[value] = code = len(self)
        return code


class Column:
    """A dictionary-encoded column: a code for each row, and a value for each code."""

    def __init__(self, codes: Codes, values: Iterable[Any]) -> None:
        self.codes, self.values = codes, list(values)

    def where(self, wanted: Sequence[bool] | Bools) -> Bools:
        """Mark the rows, given a mark for each value."""
        return np.asarray(wanted, bool).take(self.codes)

    def counts(self, rows: Bools) -> NDArray[np.intp]:
        """Count each value among the marked rows."""
        return np.bincount(self.codes[rows], minlength=len(self.values))


class Index:
    """The events in the order of their ids, which within a file is that of the text."""

    def __init__(self, store: sqlite3.Connection) -> None:
        phrases, verbs, statuses, dates, files = (_Coder() for _ in range(5))
        coders = {
            **dict.fromkeys(_PARTICIPANT_COLUMNS, phrases),
            # Line breaks separate the lemma, the word as it is written and the sense.
            "printf('%s\n%s\n%s', coalesce(lemma, event), event, sense)": verbs,
            "coalesce(status, '')": statuses,
            "date": dates,
            "coalesce(file, name)": files,
        }
        self.event_ids, sentence_ids, self.starts, *coded = _arrays(
            store,
            dict.fromkeys(("event_id", "sentence_id", "coalesce(start, -1)")) | coders,
            "events LEFT JOIN sentences USING (sentence_id) LEFT JOIN files USING (file_id) "
            "ORDER BY event_id",
        )
        *self.phrases, verb_codes, status_codes, date_codes, file_codes = coded
        self.participants = Participants(list(phrases))
        self.agents, self.patients = (
            Column(self.participants.name_of[codes], self.participants.names)
            for codes in self.phrases[:2]
        )
        self.statuses, self.dates = Column(status_codes, statuses), Column(date_codes, dates)
        self._index_verbs(Column(verb_codes, verbs))
        self._index_sentences(store, sentence_ids, file_codes, files)
        self._index_pairs()
        ranks = np.argsort(np.argsort([date or "" for date in self.dates.values]))
        dated = np.flatnonzero(date_codes)
        self.by_date = dated[np.argsort(ranks[date_codes[dated]], kind="stable")]

    def __len__(self) -> int:
        return len(self.event_ids)

    def _index_verbs(self, verbs: Column) -> None:
        """Note the lemmas that a word stands for: "bought" for "buy", "approve" for "approval"."""
        lemmas, lemma_codes = _Coder(), [0]
        self.lemmas_of_word: dict[str, set[int]] = {}
        for verb in verbs.values[1:]:
            lemma, *_, word, sense = verb.casefold().split("\n")
            lemma_codes.append(code := lemmas[lemma])
            for form in lemma, word, sense, sense.partition(".")[0].replace("_", " "):
                self.lemmas_of_word.setdefault(form, set()).add(code)
        self.lemmas = Column(np.array(lemma_codes, np.int32)[verbs.codes], lemmas)

    def _index_sentences(
        self, store: sqlite3.Connection, of_events: Codes, file_codes: Codes, files: _Coder
    ) -> None:
        """List the sentences, with the place of each event's sentence in that list."""
        ids, codes = of_events, file_codes
        if has_eventless(store):
            other_ids, other_codes = _arrays(store, {"sentence_id": None, "file": files}, EVENTLESS)
            ids, codes = np.concatenate([ids, other_ids]), np.concatenate([codes, other_codes])
        self.sentence_ids, firsts, places = np.unique(ids, return_index=True, return_inverse=True)
        self.sentence_of = places[: len(of_events)]
        self.files, self.sentence_files = Column(file_codes, files), Column(codes[firsts], files)
        self.folded_files = [(name or "").casefold() for name in files]

    def _index_pairs(self) -> None:
        """Code each event by its agent and its patient. The code is 0 unless both have a name."""
        agents, patients = self.agents.codes, self.patients.codes
        size = len(self.participants.names)
        is_pair = (agents != NOBODY) & (patients != NOBODY) & (agents != patients)
        keys = np.where(is_pair, agents.astype(np.int64) * size + patients, 0)
        distinct, codes = np.unique(np.append(keys, 0), return_inverse=True)
        self.pair_of = codes[:-1].astype(np.int32)
        self.pair_agents, self.pair_patients = np.divmod(distinct, size)

    def id_of(self, store: sqlite3.Connection, row: Mapping[str, Any]) -> int | None:
        """Find the event that a row was read from."""
        lemmas = self.lemmas_of_word.get(row["event"].casefold(), ())
        places = np.flatnonzero(self.starts == (-1 if row["start"] is None else row["start"]))
        cells = [row[column] for column in ("sentence", "event", "file", "document", "line")]
        for event_id in self.event_ids[places[np.isin(self.lemmas.codes[places], [*lemmas])]]:
            query = "SELECT sentence, event, file, document, line FROM events WHERE event_id = ?"
            if list(store.execute(query, (int(event_id),)).fetchone()) == cells:
                return int(event_id)
        return None


def has_eventless(store: sqlite3.Connection) -> bool:
    found = store.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (EVENTLESS,))
    return found.fetchone() is not None


def _arrays(
    store: sqlite3.Connection, coders: Mapping[str, _Coder | None], source: str
) -> list[Codes]:
    """Read SQL expressions, each through its coder. One that has no coder gives integers."""
    cursor = store.cursor()
    cursor.row_factory = None
    cursor.execute(f"SELECT {', '.join(coders)} FROM {source}")
    pieces = [[np.zeros(0, np.int32)] for _ in coders]
    while rows := cursor.fetchmany(_ROWS_AT_A_TIME):
        columns = zip(*rows, strict=True)
        for column_pieces, coder, values in zip(pieces, coders.values(), columns, strict=True):
            codes = values if coder is None else map(coder.__getitem__, values)
            column_pieces.append(np.fromiter(codes, np.int32, len(rows)))
    return [np.concatenate(column_pieces) for column_pieces in pieces]
