"""Adding a pasted text or a dropped file to the page's documents, completely or not at all."""

import hashlib
import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.tasks.events.columns import origin_of
from whodid.tasks.events.table import Tabulating
from whodid.tasks.exploring.collections import Added, store_with_all_sentences
from whodid.tasks.exploring.index import EVENTLESS
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.serving import Job
from whodid.tasks.store.database import is_store
from whodid.tasks.store.writing import Writer, storable

# This limits one file, whose sentences are all in memory while it is labelled.
MOST_WORDS = 1_000_000

_STAGED_FILE = 0  # the id that a file has until it joins the others


@dataclass
class Progress:
    """The progress of a long task. `total` is 0 until it is known."""

    done: int = 0
    total: int = 0


@dataclass
class Addition:
    """One file being added to a collection. `path` is temporary, and ends in the file's name."""

    path: Path
    reading: Reading
    table: Tabulating
    any_language: bool = False
    progress: Progress = field(default_factory=Progress)

    def run(self, job: Job, added: Added) -> dict[str, Any]:
        """Add the file, and return its name, its first sentence's id and its reader's warnings."""
        if is_store(self.path):
            remedy = "Open it with 'whodid serve --events STORE'"
            raise WhodidError("this is a store of events", remedy, Place(self.path.name))
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        name = added.free_name(storable(self.path.name), digest)
        with _notes_of_this_thread() as notes, closing(store_with_all_sentences()) as staged:
            sentences = self._read(job, name)
            with suppress(OSError):  # Deleting it now means that not even a kill leaves it behind.
                self.path.unlink()
            self._write(staged, self._labelled(job, sentences))
            job.stop_if_cancelled()
            first = added.take(staged, name, digest)
        notes = [note.replace(str(self.path), name) for note in dict.fromkeys(notes)]
        notes = [note if name in note else f"{name}: {note}" for note in notes]
        return {"name": name, "sentence_id": first, "notes": notes}

    def _read(self, job: Job, name: str) -> list[Sentence]:
        sentences, words, path = [], 0, str(self.path)
        for sentence in self.reading.open(self.path):
            job.stop_if_cancelled()
            if (words := words + len(sentence.words)) > MOST_WORDS:
                raise WhodidError(
                    f"this passes the page's limit of {MOST_WORDS:,} words for a file",
                    "Make a store with 'whodid events FILE -o OUT.sqlite', and open that with "
                    "'whodid serve --events OUT.sqlite'",
                    Place(name),
                )
            if sentence.words:
                place = sentence.place or Place(path)
                place = place._replace(file=place.file.replace(path, name))
                document = sentence.document and sentence.document.replace(path, name)
                sentences.append(replace(sentence, place=place, document=document))
        if not sentences:
            raise WhodidError("this has no text", "Check that it is the right file", Place(name))
        self.progress.total = words
        return sentences

    def _labelled(self, job: Job, sentences: list[Sentence]) -> Iterator[Sentence]:
        """Label the sentences. As in `whodid events`, a sentence that has frames keeps them."""
        for has_frames, run in groupby(sentences, lambda sentence: sentence.frames is not None):
            for sentence in run if has_frames else job.label(run, any_language=self.any_language):
                job.stop_if_cancelled()
                self.progress.done += len(sentence.words)
                yield sentence

    def _write(self, store: sqlite3.Connection, labelled: Iterable[Sentence]) -> None:
        writer = Writer(store, self.table.columns)
        for sentence, events in self.table.by_sentence(labelled):
            if events:
                writer.add_sentence(_STAGED_FILE, sentence, events)
                continue
            text = storable(sentence.text or " ".join(sentence.words))
            row = store.execute("INSERT INTO sentences VALUES (NULL, ?, ?)", (_STAGED_FILE, text))
            file, page, line = origin_of(sentence).values()
            cells = row.lastrowid, text, sentence.start, file, sentence.document, page, line
            insert = f"INSERT INTO {EVENTLESS} VALUES (?, ?, ?, ?, ?, ?, ?)"
            store.execute(insert, tuple(map(storable, cells)))


@contextmanager
def _notes_of_this_thread() -> Iterator[list[str]]:
    """Divert what this thread logs into a list. It is for the page, and may quote the document."""
    notes: list[str] = []
    thread, logger = threading.get_ident(), logging.getLogger("whodid")

    def diverted(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            notes.append(record.getMessage())
        return record.thread != thread

    handlers = list(logger.handlers)
    for handler in handlers:
        handler.addFilter(diverted)
    try:
        yield notes
    finally:
        for handler in handlers:
            handler.removeFilter(diverted)
