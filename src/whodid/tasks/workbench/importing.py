"""Importing files into a project."""

import hashlib
import logging
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

from whodid.core.errors import WhodidError
from whodid.core.limits import check_lengths
from whodid.core.sentence import Sentence
from whodid.formats.corpus import Corpus
from whodid.formats.field.elan.reader import given_tiers, transcript_in, transcript_of
from whodid.formats.field.interlinear import xml_text
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import DONE, OPEN, Label, entries, put_setting, setting
from whodid.formats.project.sources import Source, origins, source_names, stored_source
from whodid.formats.registry import format_of_ending
from whodid.formats.unchecked import UNCHECKED, is_unchecked
from whodid.runtime.paths import FilePath
from whodid.runtime.resuming import digest_of_files
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.suggest import identity_of
from whodid.tasks.workbench import storing
from whodid.tasks.workbench.corrections import carried
from whodid.tasks.workbench.versions import Placing

logger = logging.getLogger(__name__)

Labelled = list[tuple[Sentence, dict[str, Label]]]

_REPORTS = {
    "new": "Sentences added: {:,}.",
    "old": "Here already: {:,}.",
    "corrected": "Corrected, with their labels kept: {:,}.",
    "reopened": "Of those, to be checked again as drafts: {:,}.",
    "removed": "No longer in their file, and so removed: {:,}.",
    "orphaned": "No longer in their file, but kept for their labels: {:,}.",
    "labels": "Labellings added: {:,}.",
    "kept": "Labellings that differ from their annotator's here, and are left out: {:,}.",
}


class Batch(NamedTuple):
    """Sentences with their labels, and the ELAN file or FLEx text that they all come from."""

    found: Labelled
    source: Source | None = None


def bring_in(
    project: FilePath,
    files: Sequence[str],
    reading: Reading,
    annotator: str,
    *,
    again: bool = False,
) -> str:
    """Add files to a project, which is made if it is new, and say what that changed.

    A corpus's labels are the annotator's, unless several label the same sentences: then each file's
    go by its name. A file that came in before is passed over, unless it is to be read `again`.
    """
    batches = {file: _read(project, file, reading, annotator) for file in files}
    corpora = [file for file in files if format_of_ending(file) != "project"]
    _name_labels_by_file({file: batches[file] for file in corpora})
    counts = Counter[str]()
    with transaction(project, creates=True) as db:
        for file in batches:
            if _note_import(db, file, reading) and not (again or reading.tiers):
                counts["old"] += sum(len(batch.found) for batch in batches[file])
                continue
            for batch in batches[file]:
                _add(db, batch, counts, corrects=file in corpora)
            if file not in corpora:
                _add_inventory(db, file)
    shown = [kind for kind in _REPORTS if counts[kind] or kind == "new"]
    report = " ".join(_REPORTS[kind].format(counts[kind]) for kind in shown)
    if files:
        logger.info(report)
    if counts["kept"]:
        logger.warning("To compare labellings that differ, give the annotator another name.")
    return report


def _note_import(db: sqlite3.Connection, file: str, reading: Reading) -> bool:
    """Note that a file comes in, and tell whether it is as it was when it last came in.

    A command that is run each day must not undo what a later version of its file has corrected.
    """
    digest = digest_of_files([file]) + repr(reading)
    place = hashlib.sha256(os.fsencode(Path(file).resolve())).hexdigest()[:16]
    known, latest = setting(db, "files") or [], setting(db, "latest files") or {}
    put_setting(db, "files", known if digest in known else [*known, digest])
    put_setting(db, "latest files", latest | {place: digest})
    return digest in known and latest.get(place, digest) == digest and Path(file).is_file()


def _name_labels_by_file(batches: dict[str, list[Batch]]) -> None:
    """If the corpora label the same sentences, take each file for an annotator."""
    found = {file: [x for batch in batches[file] for x in batch.found] for file in batches}
    labelled = [{identity_of(s) for s, labels in each if labels} for each in found.values()]
    if not any(2 * len(a & b) > min(len(a), len(b)) for a, b in combinations(labelled, 2)):
        return
    stems = Counter(Path(file).stem for file in found)
    for file, pairs in found.items():
        name = Path(file).stem if stems[Path(file).stem] == 1 else file
        for _, labels in pairs:
            for annotator in list(labels):
                labels[name] = labels.pop(annotator)


def opened(project: FilePath, file: str, reading: Reading) -> Corpus:
    """Open a file. An ELAN file gets the tiers last chosen under its name, if they still fit."""
    corpus = reading.open(file)
    if corpus.format == "elan" and not given_tiers(corpus.file) and not corpus.file.is_pipe:
        with suppress(WhodidError), transaction(project) as db:  # the project may not exist yet
            keys = [key for key, name in source_names(db).items() if name == Path(file).name]
            if keys and (tiers := stored_source(db, keys[-1]).tiers):
                transcript_of(xml_text(corpus.file), tiers, file)
                corpus.file.tiers = tiers
    return corpus


def _read(project: FilePath, file: str, reading: Reading, annotator: str) -> list[Batch]:
    if format_of_ending(file) == "project":
        return _read_project(file, annotator)
    corpus = opened(project, file, reading)
    if corpus.format == "elan":
        transcript = transcript_in(corpus.file)
        corpus.file.omissions.report()
        source = Source(Path(file).name, transcript.text, given_tiers(corpus.file))
        return [Batch(_with_labels(transcript.sentences, file, annotator), source)]
    sentences = list(corpus.with_unchecked())
    if corpus.format != "flex":
        return [Batch(_with_labels(sentences, file, annotator))]
    return [
        Batch(_with_labels(list(text), file, annotator), Source(title or Path(file).name))
        for title, text in groupby(sentences, lambda sentence: sentence.document)
    ]


def _read_project(file: str, annotator: str) -> list[Batch]:
    names = {annotator: f"{Path(file).stem}: {annotator}"}  # someone else may have had this name
    with transaction(file) as db:
        source_of = origins(db)
        sources = {key: stored_source(db, key) for key in source_names(db)}
    batches: dict[int, Batch] = {}
    for entry in entries(file):
        key = source_of.get(entry.id, 0)
        labels = {names.get(name, name): label for name, label in entry.labels.items()}
        batches.setdefault(key, Batch([], sources.get(key))).found.append((entry.sentence, labels))
    return list(batches.values())


def _with_labels(sentences: list[Sentence], file: str, annotator: str) -> Labelled:
    sentences = [sentence for sentence in sentences if sentence.words]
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


def _add(db: sqlite3.Connection, batch: Batch, counts: Counter[str], *, corrects: bool) -> None:
    if batch.source:
        sentences = [sentence for sentence, _ in batch.found]
        placed = Placing(db, counts).place(batch.source, sentences, corrects=corrects)
        for (sentence, labels), (at, stored) in zip(batch.found, placed, strict=True):
            moved = {name: carried(label, sentence, stored) for name, label in labels.items()}
            _add_labels(db, at, moved, counts)
        return
    occurrences: dict[str, Iterator[str]] = {}
    for sentence, labels in batch.found:
        wording = storing.wording_of(sentence)
        identity = next(occurrences.setdefault(wording, storing.identities(wording)))
        known = storing.id_of(db, identity)
        counts["old" if known else "new"] += 1
        _add_labels(db, known or storing.insert(db, identity, sentence), labels, counts)


def _add_labels(
    db: sqlite3.Connection, at: int, labels: dict[str, Label], counts: Counter[str]
) -> None:
    for name, (status, sentence, note) in labels.items():
        line = None if status == OPEN else storing.line_of(sentence)
        query = "INSERT OR IGNORE INTO labels VALUES (?, ?, 1, ?, ?, ?)"
        if db.execute(query, (at, name, status, line, note)).rowcount:
            counts["labels"] += 1
        else:
            query = "SELECT line IS NOT ? FROM labels WHERE sentence = ? AND annotator = ?"
            counts["kept"] += db.execute(query, (line, at, name)).fetchone()[0]


def _add_inventory(db: sqlite3.Connection, file: str) -> None:
    with transaction(file) as other:
        for name, key in ("roles", "name"), ("rolesets", "id"):
            ours, theirs = (setting(each, name) or [] for each in (db, other))
            if new := [row for row in theirs if row[key] not in {known[key] for known in ours}]:
                put_setting(db, name, ours + new)
