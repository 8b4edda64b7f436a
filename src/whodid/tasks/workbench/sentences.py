"""Finding a project's sentences, and removing them."""

import os
import sqlite3

from whodid.core.errors import Place
from whodid.core.sentence import Sentence
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import DONE, DRAFT, OPEN, folded, parsed
from whodid.runtime.paths import FilePath
from whodid.tasks.workbench.errors import MissingError
from whodid.tasks.workbench.inventory import Json

PAGE = 50  # sentences in a list
REMOVED = "removed"  # In a list, this takes the place of the annotator's status.


def unlabelled(db: sqlite3.Connection, project: FilePath, at: int) -> Sentence:
    """Return a sentence as it was imported."""
    if not (row := db.execute("SELECT line FROM sentences WHERE id = ?", [at]).fetchone()):
        raise MissingError(f"there is no sentence {at}", "Choose one from the list")
    return parsed(row[0], Place(os.fspath(project), at))


def whereabouts(db: sqlite3.Connection, at: int) -> Json:
    """Return whether a sentence is removed, and the ids of the sentences around it."""
    neighbour = "SELECT id FROM sentences WHERE id NOT IN removed AND id"
    query = f"""SELECT ?1 IN removed,
        ({neighbour} < ?1 ORDER BY id DESC LIMIT 1), ({neighbour} > ?1 ORDER BY id LIMIT 1)"""
    is_removed, before, after = db.execute(query, [at]).fetchone()
    return {"is_removed": bool(is_removed), "before": before, "after": after}


def next_id(project: FilePath, annotator: str, *, again: bool) -> int | None:
    """Return the annotator's first draft, or else the best sentence that nobody has finished.

    With `again`, it is the best that only others have finished.
    """
    labels = "SELECT 1 FROM labels WHERE sentence = id"
    by_others = f"{labels} AND annotator != ?1 AND status = '{DONE}'"
    by_annotator = f"{labels} AND annotator = ?1 AND status != '{OPEN}'"
    drafts = f"""SELECT sentence FROM labels
        WHERE annotator = ?1 AND status = '{DRAFT}' AND sentence NOT IN removed"""
    waiting = f"""SELECT id FROM sentences WHERE id NOT IN removed AND NOT EXISTS ({by_annotator})
        AND {"" if again else "NOT"} EXISTS ({by_others}) ORDER BY rank, id"""
    with transaction(project) as db:
        for query in drafts, waiting:
            if found := db.execute(f"{query} LIMIT 1", [annotator]).fetchone():
                return int(found[0])
    return None


def search(project: FilePath, annotator: str, text: str, status: str, after: int) -> list[Json]:
    """List the sentences whose words, glosses, translation or note hold the text."""
    query = f"""SELECT id, s.line, coalesce(note, ''),
            CASE WHEN id IN removed THEN '{REMOVED}' ELSE coalesce(status, '{OPEN}') END AS state
        FROM sentences AS s LEFT JOIN labels ON sentence = id AND annotator = :annotator
        WHERE id > :after AND (state = :status OR (:status = '' AND state != '{REMOVED}'))
        AND (instr(searched, :text) OR (note != '' AND instr(folded(note), :text)))
        ORDER BY id LIMIT {PAGE}"""
    values = {"text": folded(text.strip()), "status": status, "after": after}
    with transaction(project) as db:
        db.create_function("folded", 1, folded)
        rows = db.execute(query, values | {"annotator": annotator}).fetchall()
    found = []
    for at, line, note, state in rows:
        sentence = parsed(line, Place(os.fspath(project), at))
        shown = {"id": at, "text": sentence.text or " ".join(sentence.words)}
        translation = (sentence.extra or {}).get("translation")
        found.append(shown | {"translation": translation, "status": state, "note": note})
    return found


def set_removed(project: FilePath, at: int, *, is_removed: bool) -> None:
    """Leave a sentence out for every annotator, or restore it with its labels."""
    with transaction(project, writes=True) as db:
        unlabelled(db, project, at)
        remove, restore = (
            "REPLACE INTO removed VALUES (?)",
            "DELETE FROM removed WHERE sentence = ?",
        )
        db.execute(remove if is_removed else restore, [at])
