"""Updating a store: finding which inputs it already has, and replacing the others."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.models import ready
from whodid.runtime.guard import real_path, writing
from whodid.runtime.paths import FilePath, is_replaceable
from whodid.tasks.events.table import Tabulating
from whodid.tasks.store.database import changing, reading
from whodid.tasks.store.writing import Writer, storable

logger = logging.getLogger(__name__)

# A new release of a library may change a last digit, which is not worth labelling anything again.
_ROWS_DEPEND_ON = ("model", "settings", "version of whodid")


class _Input(NamedTuple):
    """A row of `files`. A pipe or a given text has no path, and is known by its digest alone."""

    name: str | None
    path: str | None  # from the store's folder, so that the two can be moved together
    digest: str
    options: str


class Update:
    """One run of `whodid events` into a store. All its changes are made in one transaction.

    The `model` and its `frames` are noted in the store, so that questions are labelled alike.
    """

    def __init__(
        self, path: FilePath, table: Tabulating, model: str | None, frames: str | None
    ) -> None:
        if not is_replaceable(path):
            cause = "a store of events must be written to a file"
            raise WhodidError(cause, "Give an output such as events.sqlite")
        if table.as_triples:
            remedy = "Write triples to another format, such as CSV"
            raise WhodidError("a store holds events, not triples", remedy, Place(os.fspath(path)))
        self._path, self._table, self._folder = path, table, real_path(path).parent
        self._settings = {
            "model": model if model is None or model in ready.NAMES else self._relative(model),
            "frames": frames and self._relative(frames),
        }
        self._changed: dict[str | None, _Input] = {}
        self._outdated: list[int] = []
        self._unchanged_count = 0
        self._stored: dict[int, _Input] = {}
        if Path(path).exists() and Path(path).stat().st_size:
            with reading(path, remedy="Give the output another name") as store:
                self._stored = _stored_inputs(store)

    def unchanged(self, files: Sequence[str], labelling: Mapping[str, str]) -> frozenset[str]:
        """Return the files that the store already has, as they are and with the same options.

        `labelling` is the identity of the run, which names what a file's labels depend on.
        """
        described = ascii([*map(labelling.get, _ROWS_DEPEND_ON), replace(self._table, model=None)])
        options = hashlib.sha256(described.encode()).hexdigest()[:16]
        by_path = {stored.path: file_id for file_id, stored in self._stored.items()}
        skipped, seen = set(), set()
        for file in files:
            if file == "-" or not Path(file).is_file():
                continue
            found = _Input(storable(file), self._relative(file), _digest(file), options)
            file_id = by_path.get(found.path)
            is_stored = file_id is not None and self._stored[file_id][1:] == found[1:]
            if is_stored or found.path in seen:  # as when a link leads to another input
                skipped.add(file)
            else:
                self._changed[file] = found
                if file_id is not None:
                    self._outdated.append(file_id)
            seen.add(found.path)
        self._outdated += self._moved()
        self._unchanged_count = len(skipped)
        return frozenset(skipped)

    def _relative(self, file: str) -> str:
        path = real_path(file)
        with suppress(ValueError):  # on Windows, another drive has no relative path
            path = Path(os.path.relpath(path, self._folder))
        return str(storable(path.as_posix()))

    def _moved(self) -> list[int]:
        """Find stored files that have gone, and come again under another path or name."""
        names = {found.name for found in self._changed.values()}
        digests = {found.digest for found in self._changed.values()}
        moved, gone = [], []
        for file_id, stored in self._stored.items():
            if stored.path is None or (self._folder / stored.path).exists():
                continue
            if stored.name in names or stored.digest in digests:
                moved.append(file_id)
            else:
                gone.append(stored.name)
        if gone:
            logger.info(
                f"The store keeps the events of {len(gone):,} file(s) that are no longer there, "
                f"such as {gone[0]}. To drop them, delete the store and run this again."
            )
        return moved

    def write_text(self, labelled: Iterable[Sentence]) -> None:
        """Store the events of a text that was given in place of files."""
        self.write((None, sentence) for sentence in labelled)

    def write(self, labelled: Iterable[tuple[str | None, Sentence]]) -> None:
        """Store the events of the new and changed inputs, in place of their old ones.

        Each sentence comes after its input. An input that has none, as when it was rejected, is
        not recorded, so the next run tries it again.
        """
        with writing(self._path), changing(self._path) as store:
            store.executemany("REPLACE INTO settings VALUES (?, ?)", self._settings.items())
            writer = Writer(store, self._table.columns)
            for file_id in set(self._outdated):
                writer.remove_file(file_id)
            count = 0
            for file, pairs in groupby(labelled, itemgetter(0)):
                count += 1
                sentences = (sentence for _, sentence in pairs)
                if (found := self._changed.get(file)) is None:
                    self._add_stream(store, writer, sentences)
                else:
                    table, fitted = self._table.fitted_to(sentences)
                    of_file = Writer(store, table.columns)
                    add_events(of_file, of_file.add_file(*found), table, fitted)
            (events,) = store.execute("SELECT count(*) FROM events").fetchone()
        logger.info(
            f"{os.fspath(self._path)} holds {events:,} events. "
            f"Inputs read: {count:,}. Inputs unchanged: {self._unchanged_count:,}."
        )

    def _add_stream(
        self, store: sqlite3.Connection, writer: Writer, sentences: Iterable[Sentence]
    ) -> None:
        """Add what came from no file, in place of any earlier copy of the same sentences."""
        digest = hashlib.sha256()

        def digested() -> Iterator[Sentence]:
            for sentence in sentences:
                digest.update(ascii((sentence.document, sentence.words)).encode())
                yield sentence

        file_id = writer.add_file(None, None, "", "")
        add_events(writer, file_id, self._table, digested())
        for earlier_id, earlier in _stored_inputs(store).items():
            if earlier.path is None and earlier.digest == digest.hexdigest():
                writer.remove_file(earlier_id)
        change = "UPDATE files SET digest = ? WHERE file_id = ?"
        store.execute(change, (digest.hexdigest(), file_id))


def add_events(
    writer: Writer, file_id: int, table: Tabulating, labelled: Iterable[Sentence]
) -> None:
    """Add the events of one input's sentences to a store, and index their words."""
    for sentence, events in table.by_sentence(labelled):
        if events:
            writer.add_sentence(file_id, sentence, events)
    writer.make_searchable(file_id)


def _stored_inputs(store: sqlite3.Connection) -> dict[int, _Input]:
    rows = store.execute("SELECT file_id, name, path, digest, options FROM files")
    return {file_id: _Input(*fields) for file_id, *fields in rows}


def _digest(file: str) -> str:
    """Return the SHA-256 of a file, or nothing if it cannot be read. Its reader will say why."""
    try:
        with Path(file).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""
