"""Storing a sentence in a project as it was imported."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from itertools import count

from whodid.core.sentence import Sentence
from whodid.formats.field.interlinear import GLOSSES, LINE, MORPHEMES, TRANSLATION
from whodid.formats.project.labels import folded
from whodid.tasks.suggest import identity_of


def line_of(sentence: Sentence) -> str:
    return json.dumps(sentence.to_dict(), ensure_ascii=False)


def wording_of(sentence: Sentence) -> str:
    """Return a key of a sentence's letters and translation, which together identify it."""
    return f"{identity_of(sentence)} {(sentence.extra or {}).get(TRANSLATION, '')}"


def identities(wording: str) -> Iterator[str]:
    """Yield the keys of a sentence's first occurrence in a text, of its second, and so on."""
    return (hashlib.sha256(f"{n} {wording}".encode()).hexdigest()[:32] for n in count(1))


def id_of(db: sqlite3.Connection, identity: str) -> int | None:
    row = db.execute("SELECT id FROM sentences WHERE identity = ?", [identity]).fetchone()
    return row[0] if row else None


def insert(db: sqlite3.Connection, identity: str, sentence: Sentence) -> int:
    query = "INSERT INTO sentences (identity, searched, line) VALUES (?, ?, ?)"
    return db.execute(query, (identity, _searched(sentence), line_of(sentence))).lastrowid or 0


def update(db: sqlite3.Connection, at: int, sentence: Sentence) -> None:
    identity = next(key for key in identities(wording_of(sentence)) if id_of(db, key) in (None, at))
    query = "UPDATE sentences SET identity = ?, searched = ?, line = ? WHERE id = ?"
    db.execute(query, (identity, _searched(sentence), line_of(sentence), at))


def _searched(sentence: Sentence) -> str:
    beside = [
        " ".join(map(str, value)) if isinstance(value, list) else str(value)
        for key, value in (sentence.extra or {}).items()
        if key.partition(":")[0] in (TRANSLATION, GLOSSES, MORPHEMES, LINE)
    ]
    return folded(" ".join([sentence.text or " ".join(sentence.words), *beside]))
