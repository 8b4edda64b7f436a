"""Opening a project. Each change is one transaction, and is on disk when it returns."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

from whodid.core.errors import NotSavedError, Place, WhodidError
from whodid.runtime.paths import FilePath, sqlite_uri

ENDING = ".whodid"
_APPLICATION = int.from_bytes(b"whod")
_SECONDS_TO_WAIT = 30

# What each version of the format adds to the one before. To change the format, append a step that
# adds tables, and never edit a released step. A writer runs the missing steps on the file, where
# `{db}` is "main". A reader runs them on temporary tables, and so leaves an older file as it is.
_STEPS = (
    (
        "CREATE TABLE {db}.settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE {db}.sentences (
            id INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE, searched TEXT NOT NULL,
            line TEXT NOT NULL, rank INTEGER NOT NULL DEFAULT 1000000)""",
        "CREATE INDEX {db}.by_rank ON sentences (rank, id)",
        """CREATE TABLE {db}.labels (
            sentence INTEGER NOT NULL REFERENCES sentences, annotator TEXT NOT NULL,
            version INTEGER NOT NULL, status TEXT NOT NULL, line TEXT, note TEXT NOT NULL,
            PRIMARY KEY (sentence, annotator))""",
        "CREATE TABLE {db}.rounds (sentences INTEGER NOT NULL, held_out INTEGER NOT NULL, f1 REAL)",
        "CREATE TABLE {db}.model (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
    ),
    (
        # A removed sentence keeps its row and its labels, so that it can be restored.
        "CREATE TABLE {db}.removed (sentence INTEGER PRIMARY KEY REFERENCES sentences)",
        # The files of trained models that are not in use, by the model that they started from.
        """CREATE TABLE {db}.earlier_models (
            start TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL,
            PRIMARY KEY (start, name))""",
        # ELAN files and FLEx texts. An ELAN file is kept whole, with the jobs given to its tiers.
        """CREATE TABLE {db}.sources (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL, tiers TEXT NOT NULL, content TEXT)""",
        # `is_gone` marks a sentence that was removed because its source no longer had it.
        """CREATE TABLE {db}.origins (
            sentence INTEGER PRIMARY KEY REFERENCES sentences,
            source INTEGER NOT NULL REFERENCES sources, spelling TEXT NOT NULL,
            is_gone INTEGER NOT NULL)""",
        "CREATE INDEX {db}.by_source ON origins (source)",
        "CREATE INDEX {db}.by_spelling ON origins (spelling)",
    ),
)
VERSION = len(_STEPS)


@contextmanager
def transaction(
    path: FilePath, *, writes: bool = False, creates: bool = False
) -> Iterator[sqlite3.Connection]:
    """Open a project for one transaction.

    Even a reader opens the file for writing if it can, to roll back an interrupted change.
    """
    uri = f"{sqlite_uri(Path(path).absolute())}?mode={'rwc' if creates else 'rw'}"
    place = Place(os.fspath(path))
    try:
        with closing(sqlite3.connect(uri, _SECONDS_TO_WAIT, uri=True, isolation_level=None)) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("BEGIN IMMEDIATE" if writes or creates else "BEGIN")
            if creates and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                db.execute(f"PRAGMA application_id = {_APPLICATION}")
            _migrate(db, place, in_file=writes or creates)
            yield db
            db.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_NOTADB":
            raise _not_a_project(place) from None
        if (writes or creates) and isinstance(error, sqlite3.OperationalError):
            remedy = "Make room on its disk, or allow writing. All that was saved before is intact"
            raise NotSavedError(f"nothing could be saved ({error})", remedy, place) from None
        raise WhodidError(
            f"cannot be read ({error})", "Check the path, or use a copy", place
        ) from None


def is_project(path: FilePath) -> bool:
    """Recognize a project by SQLite's header, or by its name, since it may be damaged."""
    if any(os.fspath(name).lower().endswith(ENDING) for name in (path, os.path.realpath(path))):
        return True
    with suppress(OSError), Path(path).open("rb") as file:
        header = file.read(72)
        return header.startswith(b"SQLite format 3") and int.from_bytes(header[68:]) == _APPLICATION
    return False


def _migrate(db: sqlite3.Connection, place: Place, *, in_file: bool) -> None:
    """Bring a project to today's format, within the transaction that is open."""
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise _not_a_project(place)
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        cause = f"the project has format version {version}, and this whodid reads up to {VERSION}"
        raise WhodidError(cause, "Upgrade whodid", place)
    for statement in chain.from_iterable(_STEPS[version:]):
        db.execute(statement.format(db="main" if in_file else "temp"))
    if in_file and version < VERSION:
        db.execute(f"PRAGMA user_version = {VERSION}")


def _not_a_project(place: Place) -> WhodidError:
    remedy = f"Name the project first, such as stories{ENDING}, and any files to label after it"
    return WhodidError("this is not a whodid project", remedy, place)
