"""The schema of a store of events, and opening one to read or to change it.

docs/questions.md describes the tables. Any change to them needs a new `VERSION`.
"""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.runtime.paths import FilePath, sqlite_uri

ENDINGS = (".sqlite", ".sqlite3", ".db")
VERSION = 1
# The columns of `events` whose words the full-text index `search` holds.
SEARCHED_COLUMNS = (
    *("lemma", "sense", "status", "agent", "patient", "goal", "source"),
    *("agent_name", "patient_name", "sentence"),
)
# The other columns of `events` are those of the table of events.
ID_COLUMNS = ("event_id", "sentence_id")
# The SQL type for each of a table's types, as Arrow names them.
SQL_TYPES = {"string": "TEXT", "int64": "INTEGER", "float64": "REAL"}

_TOKENIZER = "porter unicode61 remove_diacritics 2"

_APPLICATION, _APPLICATION_AT = b"whoe", 68  # the id in an SQLite file's header, and its offset
_LOG_ENDING = re.compile(r"-(wal|shm|journal)$")
_SECONDS_TO_WAIT = 30
_HOW_TO_MAKE_ONE = "Check the path, or make a store with 'whodid events FILE... -o OUT.sqlite'"
_INDEXED_COLUMNS = ("sentence_id", "lemma", "status", "date", "file", "agent_name", "patient_name")
_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)",
    """CREATE TABLE files (
        file_id INTEGER PRIMARY KEY, name TEXT, path TEXT, digest TEXT NOT NULL,
        options TEXT NOT NULL
    )""",
    """CREATE TABLE sentences (
        sentence_id INTEGER PRIMARY KEY, file_id INTEGER NOT NULL REFERENCES files (file_id),
        text TEXT NOT NULL
    )""",
    """CREATE TABLE events (
        event_id INTEGER PRIMARY KEY,
        sentence_id INTEGER NOT NULL REFERENCES sentences (sentence_id),
        document TEXT, sentence TEXT, status TEXT, event TEXT, start INTEGER, "end" INTEGER,
        lemma TEXT, sense TEXT, gloss TEXT, agent TEXT, patient TEXT, goal TEXT, source TEXT,
        time TEXT, place TEXT, manner TEXT, cause TEXT, other TEXT, date TEXT,
        agent_name TEXT, patient_name TEXT, agent_type TEXT, patient_type TEXT,
        according_to TEXT, condition TEXT, happened REAL, probability REAL,
        file TEXT, page INTEGER, line INTEGER
    )""",
    """CREATE TABLE spans (
        event_id INTEGER NOT NULL REFERENCES events (event_id), number INTEGER NOT NULL,
        part INTEGER NOT NULL, start INTEGER NOT NULL, "end" INTEGER NOT NULL,
        cell TEXT NOT NULL, role TEXT NOT NULL, preposition TEXT, name TEXT,
        PRIMARY KEY (event_id, number, part)
    ) WITHOUT ROWID""",
    f"""CREATE VIRTUAL TABLE search USING fts5 (
        {", ".join(SEARCHED_COLUMNS)},
        content="events", content_rowid="event_id", tokenize="{_TOKENIZER}"
    )""",
    "CREATE INDEX sentences_by_file ON sentences (file_id)",
    *(f"CREATE INDEX events_by_{column} ON events ({column})" for column in _INDEXED_COLUMNS),
    f"PRAGMA application_id = {int.from_bytes(_APPLICATION)}",
    f"PRAGMA user_version = {VERSION}",
)


def is_store(file: Path) -> bool:
    """Return whether a file has the header of a store.

    Call this before the store is opened, since closing a file drops the process's locks on it.
    """
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                header = stream.read(_APPLICATION_AT + len(_APPLICATION))
            return header.startswith(b"SQLite format 3\0") and header.endswith(_APPLICATION)
    return False


def is_store_or_its_log(file: Path) -> bool:
    """Return whether a file is a store, or a log that SQLite keeps beside one."""
    name = _LOG_ENDING.sub("", file.name)
    return name.lower().endswith(ENDINGS) and is_store(file.with_name(name))


def in_memory() -> sqlite3.Connection:
    """Return an empty store that has no file."""
    store = _connect(":memory:")
    _create_tables(store)
    return store


@contextmanager
def reading(path: FilePath, remedy: str = _HOW_TO_MAKE_ONE) -> Iterator[sqlite3.Connection]:
    """Open a store for queries, which all see the same state of it. Rows are `sqlite3.Row`s.

    `remedy` is what to tell the user if the file is not a store.
    """
    place = Place(os.fspath(path))
    if not Path(path).is_file():
        cause = "this is a folder, not a store" if Path(path).is_dir() else "there is no such file"
        raise WhodidError(cause, remedy, place)
    try:
        # SQLite falls back to read-only. If it may write, it also recovers after a kill.
        with closing(_connect(f"{sqlite_uri(Path(path).absolute())}?mode=rw")) as store:
            store.execute("PRAGMA query_only = ON")
            store.execute("BEGIN")
            _require_store(store, place, remedy)
            yield store
    except sqlite3.DatabaseError as error:
        remedy = "Check its permissions, or make the store again with 'whodid events'"
        raise WhodidError(f"cannot be read ({error})", remedy, place) from None


@contextmanager
def changing(path: FilePath) -> Iterator[sqlite3.Connection]:
    """Open or create a store for one transaction, which is committed if the block succeeds.

    The changes go to a write-ahead log. So readers are not held up, and the file itself is sound
    whenever the process is killed. Afterwards the log is folded in, which leaves a single file.
    """
    place, is_new = Place(os.fspath(path)), not os.path.lexists(path)
    try:
        with closing(_connect(f"{sqlite_uri(Path(path).absolute())}?mode=rwc")) as store:
            if Path(path).stat().st_size:
                _require_store(store, place, "Give the output another name")
            else:
                _create_tables(store)
            store.execute("PRAGMA journal_mode = WAL")
            store.execute("PRAGMA cache_size = -65536")  # kilobytes
            try:
                store.execute("BEGIN IMMEDIATE")
                yield store
                store.execute("COMMIT")
                is_new = False
            finally:
                with suppress(sqlite3.OperationalError):  # the log stays while a reader needs it
                    store.rollback()
                    store.execute("PRAGMA busy_timeout = 0")
                    store.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.DatabaseError as error:
        remedy = "Check that its folder is writable and has room. What it held before is intact"
        raise WhodidError(f"cannot be written ({error})", remedy, place) from None
    finally:
        if is_new:
            for ending in "", "-wal", "-shm":
                Path(os.fspath(path) + ending).unlink(missing_ok=True)


def event_columns(store: sqlite3.Connection) -> dict[str, str]:
    """Return the columns of `events` other than its ids, with their types as Arrow names them."""
    kinds = {sql_type: kind for kind, sql_type in SQL_TYPES.items()}
    return {
        column["name"]: kinds.get(column["type"], "string")
        for column in store.execute("PRAGMA table_info(events)")
        if column["name"] not in ID_COLUMNS
    }


def setting(store: sqlite3.Connection, name: str) -> str | None:
    """Return a value from the table of settings, or None if the store has none by this name."""
    found = store.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return None if found is None else found["value"]


def quoted(name: str) -> str:
    """Quote a column's name for SQL, or a word for a full-text query. The two rules agree."""
    return '"' + name.replace('"', '""') + '"'


def _connect(uri: str) -> sqlite3.Connection:
    store = sqlite3.connect(
        uri, _SECONDS_TO_WAIT, uri=True, isolation_level=None, check_same_thread=False
    )
    store.row_factory = sqlite3.Row
    store.execute("PRAGMA trusted_schema = OFF")
    return store


def _create_tables(store: sqlite3.Connection) -> None:
    store.executescript(f"BEGIN IMMEDIATE; {'; '.join(_SCHEMA)}; COMMIT")


def _require_store(store: sqlite3.Connection, place: Place, remedy: str) -> None:
    try:
        application = store.execute("PRAGMA application_id").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname != "SQLITE_NOTADB":
            raise
        application = None
    if application != int.from_bytes(_APPLICATION):
        raise WhodidError("this file is not a store of events that whodid wrote", remedy, place)
    if (version := store.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        cause = f"the store has format version {version}, and this whodid reads up to {VERSION}"
        raise WhodidError(cause, "Upgrade whodid", place)
