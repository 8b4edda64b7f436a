"""Reading a project's labels, and combining them into a corpus."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from whodid.core.errors import Place
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Reader, Record
from whodid.formats.jsonl.line import json_object
from whodid.formats.jsonl.reader import sentence_of
from whodid.formats.project.database import transaction
from whodid.formats.propbank import Roleset
from whodid.formats.roleset_table import roleset_of
from whodid.formats.unchecked import UNCHECKED
from whodid.runtime.guard import note_read
from whodid.runtime.paths import FilePath

OPEN, DRAFT, DONE, SKIPPED = STATUSES = "open", "draft", "done", "skipped"
SETTLED = ""  # This annotator name marks the labels that settle a disagreement.
_ROWS_AT_A_TIME = 500  # Reading in batches keeps a slow reader from holding up a writer.


class Label(NamedTuple):
    status: str
    sentence: Sentence
    note: str


class Entry(NamedTuple):
    """A sentence as it came in, and each annotator's labels for it."""

    id: int
    sentence: Sentence
    labels: Mapping[str, Label]

    @property
    def done(self) -> dict[str, Sentence]:
        return {name: label.sentence for name, label in self.labels.items() if label.status == DONE}

    @property
    def agreed(self) -> Sentence | None:
        """The settled labels, or the labels on which all finished annotators agree, or None."""
        done = self.done
        if SETTLED in done:
            return done[SETTLED]
        alike = all(_are_alike(*pair) for pair in combinations(done.values(), 2))
        return next(iter(done.values()), None) if alike else None

    def in_corpus(self) -> Sentence:
        """Return the sentence for export. A draft or a disputed labelling is marked unchecked."""
        drafts = (label.sentence for label in self.labels.values() if label.status in (DRAFT, DONE))
        sentence = self.agreed or next(drafts, self.sentence)
        extra = dict(sentence.extra or {})
        if notes := [label.note for label in self.labels.values() if label.note]:
            extra["note"] = "\n".join(notes)
        if self.agreed is None and sentence.frames is not None:
            extra[UNCHECKED] = True
        return replace(sentence, extra=extra or None)


def _are_alike(one: Sentence, other: Sentence) -> bool:
    """Return whether two labellings agree. A span's head counts only if both mark it."""
    first, second = (
        {(f.predicate.index, a.role, a.span or a.head): a.head for f in frames for a in f.arguments}
        | {(f.predicate.index, f"{f.predicate.sense} {f.partial}", None): None for f in frames}
        for frames in (one.frames or (), other.frames or ())
    )
    if one.words != other.words or first.keys() != second.keys():
        return False
    return all(None in (head, second[key]) or head == second[key] for key, head in first.items())


def parsed(line: str, place: Place) -> Sentence:
    return sentence_of(json_object(line, place), place)


def entries(path: FilePath, *, labelled_only: bool = False) -> Iterator[Entry]:
    """Stream the sentences that are not removed. In messages, an id stands for a line number."""
    note_read(path)
    reached = 0
    ids = (
        "SELECT DISTINCT sentence AS id FROM labels"
        if labelled_only
        else "SELECT id FROM sentences"
    )
    query = f"""SELECT id, s.line, annotator, status, l.line, note
        FROM sentences AS s LEFT JOIN labels AS l ON sentence = id
        WHERE id IN (SELECT id FROM ({ids}) WHERE id > ? AND id NOT IN removed ORDER BY id LIMIT ?)
        ORDER BY id, annotator"""
    while True:
        with transaction(path) as db:
            rows = db.execute(query, (reached, _ROWS_AT_A_TIME)).fetchall()
        if not rows:
            return
        for (reached, line), group in groupby(rows, itemgetter(0, 1)):
            place = Place(str(path), reached)
            unlabelled = parsed(line, place)
            labels = {
                name: Label(status, parsed(label_line, place) if label_line else unlabelled, note)
                for *_, name, status, label_line, note in group
                if status is not None
            }
            yield Entry(reached, unlabelled, labels)


def open_project(file: Input) -> Reader:
    def has_frames() -> bool:
        with transaction(file.path) as db:
            query = "SELECT 1 FROM labels WHERE status = ? AND sentence NOT IN removed"
            return bool(db.execute(query, [DONE]).fetchone())

    return Reader(
        lambda: (Record.of(entry.in_corpus()) for entry in entries(file.path)), has_frames
    )


def setting(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return row and json.loads(row[0])


def project_rolesets(path: FilePath) -> list[Roleset]:
    """Return the rolesets that a project's annotators have defined."""
    with transaction(path) as db:
        defined = setting(db, "rolesets") or []
    found = (roleset_of(row["id"], row["gloss"], row["words"], row["roles"]) for row in defined)
    return list(filter(None, found))


def put_setting(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))


def folded(text: str) -> str:
    """Return text in the normalized, case-folded form in which it is searched."""
    return unicodedata.normalize("NFC", text.casefold())
