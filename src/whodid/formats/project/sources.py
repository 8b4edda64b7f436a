"""The ELAN files and FLEx texts that a project's sentences came from."""

import json
import sqlite3
from typing import NamedTuple

from whodid.formats.field.elan.choice import TierNames


class Source(NamedTuple):
    """An ELAN file, or one text of a FLEx file, which has its title as its `name`."""

    name: str
    content: str | None = None  # an ELAN file's whole text
    tiers: TierNames = ()  # the jobs that the user gave to its tiers


def source_names(db: sqlite3.Connection, *, elan_only: bool = False) -> dict[int, str]:
    query = "SELECT id, name FROM sources WHERE content IS NOT NULL OR NOT ? ORDER BY id"
    return dict(db.execute(query, [elan_only]))


def stored_source(db: sqlite3.Connection, key: int) -> Source:
    query = "SELECT name, content, tiers FROM sources WHERE id = ?"
    name, content, tiers = db.execute(query, [key]).fetchone()
    return Source(name, content, tuple((job, tier) for job, tier in json.loads(tiers)))


def store_source(db: sqlite3.Connection, source: Source, key: int | None) -> int:
    """Add a source, or replace the one that has the key. Return its key."""
    values = key, source.name, json.dumps(source.tiers), source.content
    return db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?)", values).lastrowid or 0


def origins(db: sqlite3.Connection) -> dict[int, int]:
    """Map the id of each sentence that has a source to the source's key."""
    return dict(db.execute("SELECT sentence, source FROM origins"))
