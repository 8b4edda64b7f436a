"""Bringing files into a project."""

import hashlib
import json
import logging
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from whodid.core.limits import check_lengths
from whodid.core.sentence import Sentence
from whodid.formats.corpus import format_of_ending
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import DONE, Label, entries
from whodid.formats.unchecked import UNCHECKED, is_unchecked
from whodid.runtime.paths import FilePath
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.suggest import identity_of

logger = logging.getLogger(__name__)

_WRITTEN_BESIDE = ("translation", "glosses", "morphemes")


def line_of(sentence: Sentence) -> str:
    return json.dumps(sentence.to_dict(), ensure_ascii=False)


def bring_in(project: FilePath, files: Sequence[str], reading: Reading, annotator: str) -> None:
    """Make the project if there is none. What it has already is not added again.

    A file's own labels are the annotator's, or if there are several files, go by each one's name.
    """
    found = [
        list(_labelled(file, reading, Path(file).stem if len(files) > 1 else annotator))
        for file in files
    ]
    with transaction(project, creates=True) as db:
        counts = sum((_add(db, own) for own in found), Counter[str]())
    if files:
        logger.info(
            f"Added {counts['sentences']:,} sentences, and {counts['labels']:,} labellings."
        )
    if counts["kept"]:
        cause = f"{counts['kept']:,} labellings differ from those that their annotator has here"
        logger.warning("%s, which stay. To compare them, bring them in under another name.", cause)


def _labelled(
    file: str, reading: Reading, name: str
) -> Iterator[tuple[Sentence, dict[str, Label]]]:
    if format_of_ending(file) == "project":
        yield from ((own.sentence, dict(own.labels)) for own in entries(file))
        return
    sentences = [sentence for sentence in reading.open(file).with_unchecked() if sentence.words]
    check_lengths(sentences)
    arguments = (a for s in sentences for frame in s.frames or () for a in frame.arguments)
    by_model = any(argument.probability is not None for argument in arguments)
    for sentence in sentences:
        extra = {k: v for k, v in (sentence.extra or {}).items() if k != UNCHECKED}
        bare = replace(sentence, frames=None, partial=False, extra=extra or None)
        is_checked = not is_unchecked(sentence) and (
            not by_model or UNCHECKED in (sentence.extra or ())
        )
        is_label = sentence.frames is not None and is_checked
        yield bare, {name: Label(DONE, sentence, "")} if is_label else {}


def _add(db: sqlite3.Connection, found: list[tuple[Sentence, dict[str, Label]]]) -> Counter[str]:
    counts, seen = Counter[str](), Counter[str]()
    for sentence, labels in found:
        seen[text := identity_of(sentence)] += 1
        identity = hashlib.sha256(f"{seen[text]} {text}".encode()).hexdigest()[:32]
        beside = ((sentence.extra or {}).get(key, "") for key in _WRITTEN_BESIDE)
        searched = " ".join(map(str, [sentence.text or " ".join(sentence.words), *beside]))
        counts["sentences"] += db.execute(
            "INSERT OR IGNORE INTO sentences (identity, searched, line) VALUES (?, ?, ?)",
            (identity, searched.casefold(), line_of(sentence)),
        ).rowcount
        for name, (status, own, note) in labels.items():
            (at,) = db.execute("SELECT id FROM sentences WHERE identity = ?", [identity]).fetchone()
            values = at, name, status, line_of(own), note
            if db.execute(
                "INSERT OR IGNORE INTO labels VALUES (?, ?, 1, ?, ?, ?)", values
            ).rowcount:
                counts["labels"] += 1
            else:
                query = "SELECT line IS NOT ? FROM labels WHERE sentence = ? AND annotator = ?"
                counts["kept"] += db.execute(query, (values[3], at, name)).fetchone()[0]
    return counts
