"""Reading and saving one sentence's labels, so that no save overwrites what it has not seen."""

import sqlite3
from dataclasses import dataclass
from typing import Any, NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.jsonl.reader import sentence_of
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import DONE, DRAFT, OPEN, SETTLED, Label
from whodid.runtime.paths import FilePath
from whodid.tasks.suggest import identity_of
from whodid.tasks.workbench.corrections import carried
from whodid.tasks.workbench.edits import as_checked
from whodid.tasks.workbench.errors import ConflictError
from whodid.tasks.workbench.sentences import unlabelled
from whodid.tasks.workbench.storing import line_of


class Row(NamedTuple):
    """One annotator's stored labels of a sentence. Each save adds one to the version."""

    version: int = 0
    status: str = OPEN
    line: str | None = None
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Save:
    """New labels for a sentence, with the `version` that they replace.

    A settlement also gives the `basis` that it was made on.
    """

    version: int
    status: str
    sentence: Sentence
    note: str = ""
    basis: int | None = None


def rows_of(db: sqlite3.Connection, at: int) -> dict[str, Row]:
    """Return a sentence's labels, by annotator."""
    query = "SELECT annotator, version, status, line, note FROM labels WHERE sentence = ?"
    return {name: Row(*values) for name, *values in db.execute(f"{query} ORDER BY 1", [at])}


def basis_of(rows: dict[str, Row]) -> int:
    """Return a number that grows whenever any annotator changes the sentence."""
    return sum(row.version for name, row in rows.items() if name != SETTLED)


def save_labels(project: FilePath, at: int, annotator: str, save: Save) -> None:
    """Store labels, or a settlement. A save that is sent again, after a lost reply, succeeds."""
    kept = as_checked(save.sentence) if save.status == DONE else save.sentence
    with transaction(project, writes=True) as db:
        imported = unlabelled(db, project, at)
        is_spelt_alike = identity_of(imported) == identity_of(kept)
        if db.execute("SELECT 1 FROM origins WHERE sentence = ?", [at]).fetchone():
            # Its file may have been corrected since the page got the sentence.
            if not is_spelt_alike:
                raise ConflictError(f"sentence {at} was corrected in its file", "Look at it again")
            fresh = carried(Label(DRAFT, kept, ""), imported, imported).sentence
            kept = fresh if fresh.words == kept.words else kept
        if not is_spelt_alike:
            raise WhodidError("these words do not spell the sentence", "Only split or join them")
        line = None if save.status == OPEN else line_of(kept)
        new, rows = Row(save.version + 1, save.status, line, save.note), rows_of(db, at)
        old = rows.get(annotator, Row())
        if old == new:
            return
        if old.version != save.version:
            raise ConflictError(
                f"sentence {at} was changed in another tab, or by an import", "Look at it again"
            )
        if annotator == SETTLED and save.basis != basis_of(rows):
            cause = f"an annotator has changed sentence {at} since this page showed it"
            raise ConflictError(cause, "Look at it again")
        if annotator != SETTLED and old.line != new.line:  # A change reopens any settlement.
            reopen = """UPDATE labels SET status = ?, version = version + 1
                WHERE sentence = ? AND annotator = ? AND status = ?"""
            db.execute(reopen, (DRAFT, at, SETTLED, DONE))
        db.execute("REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?)", (at, annotator, *new))


def sentence_sent(line: dict[str, Any]) -> Sentence:
    """Read a sentence as the page sends it. One without `frames` has no predicates."""
    return sentence_of({"frames": []} | line, Place("the sentence"))
