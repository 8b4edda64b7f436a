"""Adding a file's events to a store, and removing them again."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from whodid.core.sentence import Sentence, Span
from whodid.tasks.events.table import Tabulated
from whodid.tasks.store.database import (
    ID_COLUMNS,
    SEARCHED_COLUMNS,
    SQL_TYPES,
    event_columns,
    quoted,
)

EVENT_CELL, EVENT_ROLE = "event", "V"  # In `spans`, these mark the word that names the event.

_SEARCHED = ", ".join(SEARCHED_COLUMNS)
_SENTENCES_OF_FILE = "SELECT sentence_id FROM sentences WHERE file_id = ?"
_EVENTS_OF_FILE = f"events WHERE sentence_id IN ({_SENTENCES_OF_FILE})"


class StoredSpan(NamedTuple):
    """A row of `spans`, without its event's id."""

    number: int  # 0 for the event's own word, and then one for each participant
    part: int  # from 0, since a participant may be in several pieces
    start: int
    end: int
    cell: str
    role: str
    preposition: str | None
    name: str | None = None  # the participant's fullest name, where that is not its own words


class Writer:
    """A writer of rows into a store. `columns` gives each column's type, as Arrow names it."""

    def __init__(self, store: sqlite3.Connection, columns: Mapping[str, str]) -> None:
        self._store = store
        self._columns = dict(columns)
        names = [quoted(self._added_column(*column)) for column in self._columns.items()]
        self._insert = (
            f"INSERT INTO events (sentence_id, {', '.join(names)}) VALUES (?{', ?' * len(names)})"
        )

    def _added_column(self, name: str, kind: str) -> str:
        """Add a column of the user's to `events` if that lacks it, and return its name there."""
        present = event_columns(self._store)
        taken = {other.lower() for other in present if other != name} | set(ID_COLUMNS)
        if name.lower() in taken:  # SQLite does not tell "Date" from "date"
            return self._added_column(f"kept_{name}", kind)
        if name not in present:
            sql_type = SQL_TYPES.get(kind, "")
            self._store.execute(f"ALTER TABLE events ADD COLUMN {quoted(name)} {sql_type}")
        return name

    def add_file(self, name: str | None, path: str | None, digest: str, options: str) -> int:
        """Record an input, and return the id under which its sentences are added."""
        values = tuple(map(storable, (name, path, digest, options)))
        added = self._store.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", values)
        return added.lastrowid or 0

    def add_sentence(self, file_id: int, sentence: Sentence, events: list[Tabulated]) -> None:
        """Add a sentence with its events. They are searched only after `make_searchable`."""
        text = events[0].row["sentence"]
        places = places_of_words(sentence, text)
        execute = self._store.execute
        added = execute("INSERT INTO sentences VALUES (NULL, ?, ?)", (file_id, storable(text)))
        for tabulated in events:
            values = (storable(tabulated.row[column]) for column in self._columns)
            event_id = execute(self._insert, (added.lastrowid, *values)).lastrowid
            self._store.executemany(
                "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                ((event_id, *span) for span in spans_of(tabulated, places)),
            )

    def make_searchable(self, file_id: int) -> None:
        """Put a file's events into the full-text index. Call this once for each file."""
        self._store.execute(
            f"INSERT INTO search (rowid, {_SEARCHED}) "
            f"SELECT event_id, {_SEARCHED} FROM {_EVENTS_OF_FILE}",
            (file_id,),
        )

    def remove_file(self, file_id: int) -> None:
        for statement in (
            f"INSERT INTO search (search, rowid, {_SEARCHED}) "
            f"SELECT 'delete', event_id, {_SEARCHED} FROM {_EVENTS_OF_FILE}",
            f"DELETE FROM spans WHERE event_id IN (SELECT event_id FROM {_EVENTS_OF_FILE})",
            f"DELETE FROM {_EVENTS_OF_FILE}",
            "DELETE FROM sentences WHERE file_id = ?",
            "DELETE FROM files WHERE file_id = ?",
        ):
            self._store.execute(statement, (file_id,))


def storable(value: Any) -> Any:
    """Return a cell as SQLite can hold it. A byte that was not UTF-8 becomes "?"."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    is_number = isinstance(value, float) or (isinstance(value, int) and value.bit_length() < 64)
    return value if value is None or is_number else json.dumps(value, default=str)


def places_of_words(sentence: Sentence, text: str) -> list[Span]:
    """Find each word in the sentence's text. A word that the text lacks gets an empty span."""
    places, end = [], 0
    for index in range(len(sentence.words)):
        word = sentence.text_of((index, index + 1))
        start = text.find(word, end)
        start, end = (end, end) if start < 0 else (start, start + len(word))
        places.append((start, end))
    return places


def spans_of(tabulated: Tabulated, places: list[Span]) -> Iterator[StoredSpan]:
    """Yield an event's rows of `spans`, given the places of its sentence's words."""
    predicate = tabulated.event.predicate
    for part, word in enumerate((predicate.index, *predicate.particles)):
        yield StoredSpan(0, part, *places[word], EVENT_CELL, EVENT_ROLE, None)
    for number, cell in enumerate(tabulated.cells, 1):
        name = None if cell.fullest_name == cell.text else storable(cell.fullest_name)
        for part, (first, last) in enumerate(cell.participant.spans):
            start, end = places[first][0], places[last - 1][1]
            preposition = None if part else cell.preposition or None
            role = storable(cell.participant.role)
            yield StoredSpan(number, part, start, end, cell.column, role, preposition, name)
