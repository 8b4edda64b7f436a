"""Importing an ELAN file or a FLEx text, which may be a new version of an earlier one."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from whodid.core.errors import Place
from whodid.core.sentence import Sentence
from whodid.formats.field.matching import Traits, paired
from whodid.formats.project.labels import DONE, DRAFT, OPEN, SETTLED, Label, parsed
from whodid.formats.project.sources import Source, store_source
from whodid.tasks.workbench import storing
from whodid.tasks.workbench.corrections import carried
from whodid.tasks.workbench.labels import rows_of

_PLACE = Place("the project")


class Stored(NamedTuple):
    id: int
    sentence: Sentence


class Earlier(NamedTuple):
    """A source's earlier version: its key, its sentences, and the new ones that match them."""

    key: int | None
    stored: list[Stored]
    pairs: dict[int, int]


class Placing:
    """An importer that finds or adds a row for each of a source's sentences, and counts changes."""

    def __init__(self, db: sqlite3.Connection, counts: Counter[str]) -> None:
        self._db, self._counts = db, counts

    def place(
        self, source: Source, sentences: Sequence[Sentence], *, corrects: bool
    ) -> list[Stored]:
        """Return each sentence's row. With `corrects`, the sentences replace earlier versions."""
        db, traits = self._db, list(map(Traits.of, sentences))
        earlier = _earlier_version(db, source.name, traits) or _without_source(db, traits)
        key = earlier.key if earlier.key and not corrects else store_source(db, source, earlier.key)
        occurrences: dict[str, Iterator[str]] = {}
        placed = []
        for index, sentence in enumerate(sentences):
            if index in earlier.pairs:
                stored = earlier.stored[earlier.pairs[index]]
                stored = self._correct(stored, sentence) if corrects else self._keep(stored)
            else:
                wording = storing.wording_of(sentence)
                keys = occurrences.setdefault(wording, storing.identities(wording))
                stored = self._add(sentence, keys, key)
            values = stored.id, key, Traits.of(stored.sentence).spelling
            db.execute("INSERT OR IGNORE INTO origins VALUES (?, ?, ?, 0)", values)
            placed.append(stored)
        if earlier.key and corrects:
            gone = {stored.id for stored in earlier.stored} - {stored.id for stored in placed}
            self._take_out(gone)
        return placed

    def _keep(self, stored: Stored) -> Stored:
        self._counts["old"] += 1
        return stored

    def _add(self, sentence: Sentence, identities: Iterable[str], source: int) -> Stored:
        """Add a sentence, unless another source has it with the same speaker and time."""
        for identity in identities:
            if (at := storing.id_of(self._db, identity)) is None:
                break
            query = """SELECT line, source FROM sentences LEFT JOIN origins ON sentence = id
                WHERE id = ?"""
            line, its_source = self._db.execute(query, [at]).fetchone()
            stored = Stored(at, parsed(line, _PLACE))
            is_same = Traits.of(stored.sentence).is_surely(Traits.of(sentence))
            if is_same and its_source != source and stored.sentence.document == sentence.document:
                return self._keep(stored)
        self._counts["new"] += 1
        return Stored(storing.insert(self._db, identity, sentence), sentence)

    def _correct(self, stored: Stored, sentence: Sentence) -> Stored:
        db, at = self._db, stored.id
        if db.execute(
            "UPDATE origins SET is_gone = 0 WHERE sentence = ? AND is_gone", [at]
        ).rowcount:
            db.execute("DELETE FROM removed WHERE sentence = ?", [at])
        if json.loads(storing.line_of(sentence)) == json.loads(storing.line_of(stored.sentence)):
            return self._keep(stored)
        self._counts["corrected"] += 1
        storing.update(db, at, sentence)
        query = "UPDATE origins SET spelling = ? WHERE sentence = ?"
        db.execute(query, (Traits.of(sentence).spelling, at))
        reopened = False
        for annotator, row in rows_of(db, at).items():
            labelled = parsed(row.line, _PLACE) if row.line else stored.sentence
            label = carried(Label(row.status, labelled, row.note), stored.sentence, sentence)
            line = row.line and storing.line_of(label.sentence)
            values = at, annotator, row.version + 1, label.status, line, label.note
            db.execute("REPLACE INTO labels VALUES (?, ?, ?, ?, ?, ?)", values)
            reopened |= annotator != SETTLED and (row.status, label.status) == (DONE, DRAFT)
        self._counts["reopened"] += reopened
        return Stored(at, sentence)

    def _take_out(self, ids: Iterable[int]) -> None:
        """Remove the sentences that the file has lost, but for those that somebody worked on."""
        db = self._db
        for at in ids:
            if any(row.status != OPEN or row.note for row in rows_of(db, at).values()):
                self._counts["orphaned"] += 1
            elif db.execute("INSERT OR IGNORE INTO removed VALUES (?)", [at]).rowcount:
                db.execute("UPDATE origins SET is_gone = 1 WHERE sentence = ?", [at])
                self._counts["removed"] += 1


def _stored(rows: Iterable[tuple[int, str]]) -> list[Stored]:
    return [Stored(at, parsed(line, _PLACE)) for at, line in rows]


def _earlier_version(db: sqlite3.Connection, name: str, traits: list[Traits]) -> Earlier | None:
    """Find the source of which half or more comes again, by the same speakers at the same times.

    Under the same name, it is enough that the words are similar.
    """
    sharing = """SELECT source FROM origins WHERE spelling IN (SELECT value FROM json_each(?))
        GROUP BY source ORDER BY count(*) DESC LIMIT 5"""
    query = f"SELECT id, name = ? AS is_named FROM sources WHERE is_named OR id IN ({sharing})"
    spellings = json.dumps([each.spelling for each in traits])
    best, most = None, 0
    for key, is_named in db.execute(query, (name, spellings)).fetchall():
        of_source = """SELECT id, line, is_gone FROM sentences JOIN origins ON sentence = id
            WHERE source = ? ORDER BY id"""
        rows = db.execute(of_source, [key]).fetchall()
        stored = _stored(row[:2] for row in rows)
        old = [Traits.of(each.sentence) for each in stored]
        pairs = paired(old, traits)
        sure = sum(old[k].is_surely(traits[at]) for at, k in pairs.items())
        alike = sum(old[k].resembles(traits[at]) for at, k in pairs.items()) if is_named else sure
        size = sum(not row[2] for row in rows)
        if 2 * alike >= (min(size, len(traits)) if is_named else size) and sure + alike > most:
            best, most = Earlier(key, stored, pairs), sure + alike
    return best


def _without_source(db: sqlite3.Connection, traits: list[Traits]) -> Earlier:
    """Find the sentences among those of a project of format 1, which noted no sources."""
    query = """SELECT id, line FROM sentences WHERE id NOT IN (SELECT sentence FROM origins)
        AND (instr(line, '"begin_ms"') OR instr(line, '"translation"') OR instr(line, '"glosses"'))
        ORDER BY id"""
    stored = _stored(db.execute(query))
    old = [Traits.of(each.sentence) for each in stored]
    sure = sorted((k, at) for at, k in paired(old, traits).items() if old[k].is_surely(traits[at]))
    if 2 * len(sure) < len(traits):
        return Earlier(None, [], {})
    # A file's sentences were added in one run, so its changed ones lie in or beside that run.
    run = slice(max(sure[0][0] - sure[0][1], 0), sure[-1][0] + len(traits) - sure[-1][1])
    return Earlier(None, stored[run], paired(old[run], traits))
