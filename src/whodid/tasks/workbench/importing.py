"""Bringing files into a project."""

import hashlib
import json
import logging
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from whodid.core.limits import check_lengths
from whodid.core.sentence import Sentence
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import DONE, OPEN, Label, entries, folded, put_setting, setting
from whodid.formats.registry import format_of_ending
from whodid.formats.unchecked import UNCHECKED, is_unchecked
from whodid.runtime.paths import FilePath
from whodid.runtime.resuming import digest_of_files
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.suggest import identity_of

logger = logging.getLogger(__name__)

Labelled = list[tuple[Sentence, dict[str, Label]]]

_WRITTEN_BESIDE = ("translation", "glosses", "morphemes")


def line_of(sentence: Sentence) -> str:
    return json.dumps(sentence.to_dict(), ensure_ascii=False)


def bring_in(project: FilePath, files: Sequence[str], reading: Reading, annotator: str) -> None:
    """Make the project if there is none. What it has already is not added again.

    A corpus's labels are the annotator's, unless several label the same sentences: then each file's
    go by its name.
    """
    found = {file: _read(file, reading, annotator) for file in files}
    corpora = [file for file in files if format_of_ending(file) != "project"]
    labelled = [{identity_of(s) for s, labels in found[file] if labels} for file in corpora]
    if any(2 * len(a & b) > min(len(a), len(b)) for a, b in combinations(labelled, 2)):
        for file in corpora:
            found[file] = [
                (s, {_name(file, corpora): own for own in labels.values()})
                for s, labels in found[file]
            ]
    counts = Counter[str]()
    with transaction(project, creates=True) as db:
        known = setting(db, "files") or []
        for file, own in found.items():
            if (digest := digest_of_files([file]) + repr(reading)) in known and Path(
                file
            ).is_file():
                continue
            known.append(digest)
            counts += _add(db, own)
            if file not in corpora:
                _add_inventory(db, file)
        put_setting(db, "files", known)
    if files:
        logger.info(
            f"Sentences added: {counts['new']:,}; here already: {counts['old']:,}. "
            f"Labellings added: {counts['labels']:,}."
        )
    if counts["kept"]:
        cause = f"{counts['kept']:,} labellings differ from those that their annotator has here"
        logger.warning("%s, which stay. To compare them, give the annotator another name.", cause)


def _name(file: str, files: Sequence[str]) -> str:
    is_clear = sum(Path(other).stem == Path(file).stem for other in files) == 1
    return Path(file).stem if is_clear else file


def _read(file: str, reading: Reading, annotator: str) -> Labelled:
    if format_of_ending(file) == "project":  # where someone else may have had the same name
        names = {annotator: f"{Path(file).stem}: {annotator}"}
        return [
            (own.sentence, {names.get(name, name): label for name, label in own.labels.items()})
            for own in entries(file)
        ]
    sentences = [sentence for sentence in reading.open(file).with_unchecked() if sentence.words]
    check_lengths(sentences)
    # A suggestion that somebody has checked says so, and may keep its probabilities.
    plain = [s for s in sentences if s.frames is not None and UNCHECKED not in (s.extra or ())]
    arguments = (a for s in plain for frame in s.frames or () for a in frame.arguments)
    if by_model := any(argument.probability is not None for argument in arguments):
        logger.warning("%s: its frames have a model's probabilities, so they are no labels.", file)
    found: Labelled = []
    for sentence in sentences:
        extra = {k: v for k, v in (sentence.extra or {}).items() if k != UNCHECKED}
        bare = replace(sentence, frames=None, partial=False, extra=extra or None)
        is_marked = UNCHECKED in (sentence.extra or ())
        is_checked = not is_unchecked(sentence) if is_marked else not by_model
        is_label = sentence.frames is not None and is_checked
        found.append((bare, {annotator: Label(DONE, sentence, "")} if is_label else {}))
    return found


def _add(db: sqlite3.Connection, found: Labelled) -> Counter[str]:
    counts, seen = Counter[str](), Counter[str]()
    for sentence, labels in found:
        beside = [str((sentence.extra or {}).get(key, "")) for key in _WRITTEN_BESIDE]
        seen[text := f"{identity_of(sentence)} {beside[0]}"] += 1
        identity = hashlib.sha256(f"{seen[text]} {text}".encode()).hexdigest()[:32]
        searched = folded(" ".join([sentence.text or " ".join(sentence.words), *beside]))
        query = "INSERT OR IGNORE INTO sentences (identity, searched, line) VALUES (?, ?, ?)"
        is_new = db.execute(query, (identity, searched, line_of(sentence))).rowcount
        counts["new" if is_new else "old"] += 1
        for name, (status, own, note) in labels.items():
            (at,) = db.execute("SELECT id FROM sentences WHERE identity = ?", [identity]).fetchone()
            values = at, name, status, None if status == OPEN else line_of(own), note
            if db.execute(
                "INSERT OR IGNORE INTO labels VALUES (?, ?, 1, ?, ?, ?)", values
            ).rowcount:
                counts["labels"] += 1
            else:
                query = "SELECT line IS NOT ? FROM labels WHERE sentence = ? AND annotator = ?"
                counts["kept"] += db.execute(query, (values[3], at, name)).fetchone()[0]
    return counts


def _add_inventory(db: sqlite3.Connection, file: str) -> None:
    with transaction(file) as other:
        for name, key in ("roles", "name"), ("rolesets", "id"):
            ours, theirs = (setting(own, name) or [] for own in (db, other))
            if new := [own for own in theirs if own[key] not in {known[key] for known in ours}]:
                put_setting(db, name, ours + new)
