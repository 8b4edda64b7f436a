"""The two collections that the page can show: a store on disk, and documents that were added."""

import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import count
from pathlib import PurePath
from typing import Any

from whodid.runtime.paths import FilePath
from whodid.tasks.exploring.index import EVENTLESS, Index
from whodid.tasks.store import database
from whodid.tasks.store.writing import Writer

_STATE = """SELECT group_concat(file_id || digest || options), (SELECT max(event_id) FROM events)
    FROM files"""


class Collection(ABC):
    """Events that can be opened as a store."""

    def __init__(self) -> None:
        self._indexing = threading.Lock()
        self._indexed: tuple[tuple[Any, ...], Index] | None = None

    @abstractmethod
    def opened(self, *, for_long: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        """Open the store, which does not change meanwhile."""

    def index(self, store: sqlite3.Connection) -> Index:
        """Return the index of the opened store, which is made again whenever that has changed."""
        state = tuple(store.execute(_STATE).fetchone())
        with self._indexing:
            if self._indexed is None or self._indexed[0] != state:
                self._indexed = None  # frees the old one first
                self._indexed = state, Index(store)
            return self._indexed[1]


class Stored(Collection):
    """A store on disk. The page never changes it, and `whodid events` may do so at any time."""

    def __init__(self, path: FilePath) -> None:
        super().__init__()
        self.path = path

    def opened(self, *, for_long: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return database.reading(self.path)


def store_with_all_sentences() -> sqlite3.Connection:
    """Return an empty store in memory, with a table for the sentences that have no event."""
    store = database.in_memory()
    store.execute("PRAGMA temp_store = MEMORY")
    store.execute(
        f"""CREATE TABLE {EVENTLESS} (
            sentence_id INTEGER PRIMARY KEY, text TEXT, start INTEGER,
            file TEXT, document TEXT, page INTEGER, line INTEGER
        )"""
    )
    return store


class Added(Collection):
    """Text that was pasted and files that were dropped. They are kept in memory only."""

    def __init__(self) -> None:
        super().__init__()
        self._store, self._lock = store_with_all_sentences(), threading.Lock()
        self._file_ids = count(1)  # none is used twice, so an old tab cannot remove a new file

    @contextmanager
    def opened(self, *, for_long: bool = False) -> Iterator[sqlite3.Connection]:
        """Lock the store while it is used. Long work gets a copy, so that others need not wait."""
        if not for_long:
            with self._lock:
                yield self._store
            return
        with closing(database.in_memory()) as copy:
            with self._lock:
                self._store.backup(copy)
            yield copy

    def files(self) -> list[dict[str, Any]]:
        with self._lock:
            return list(map(dict, self._store.execute("SELECT file_id, name FROM files")))

    def free_name(self, name: str, digest: str) -> str:
        """Number a name that another file has. The same file keeps its name, and is replaced."""
        with self._lock:
            digests = dict(self._store.execute("SELECT name, digest FROM files").fetchall())
        path = PurePath(name)
        numbered = (f"{path.stem} ({number}){path.suffix}" for number in count(2))
        while digests.get(name, digest) != digest:
            name = next(numbered)
        return name

    def take(self, staged: sqlite3.Connection, name: str, digest: str) -> int:
        """Copy one file's sentences and events in, and return the id of its first sentence."""
        with self._lock, self._store as store:
            store.execute("BEGIN")
            same = "SELECT file_id FROM files WHERE name = ? AND digest = ?"
            for (file_id,) in store.execute(same, (name, digest)).fetchall():
                self._remove(file_id)
            file_id = next(self._file_ids)
            store.execute("INSERT INTO files VALUES (?, ?, NULL, ?, '')", (file_id, name, digest))
            shifts = {"file_id": file_id}
            for key, table in ("sentence_id", "sentences"), ("event_id", "events"):
                (shifts[key],) = store.execute(f"SELECT max({key}) FROM {table}").fetchone()
            for table in "sentences", EVENTLESS, "events", "spans":
                columns = [
                    column["name"] for column in store.execute(f"PRAGMA table_info({table})")
                ]
                values = (
                    f"{column} + {shifts[column] or 0}" if column in shifts else f'"{column}"'
                    for column in columns
                )
                store.executemany(
                    f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})",
                    staged.execute(f"SELECT {', '.join(values)} FROM {table}"),
                )
            Writer(store, {}).make_searchable(file_id)
        return (shifts["sentence_id"] or 0) + 1

    def remove(self, file_id: int) -> None:
        with self._lock:
            self._remove(file_id)

    def _remove(self, file_id: int) -> None:
        of_file = "SELECT sentence_id FROM sentences WHERE file_id = ?"
        self._store.execute(f"DELETE FROM {EVENTLESS} WHERE sentence_id IN ({of_file})", (file_id,))
        Writer(self._store, {}).remove_file(file_id)
