"""Finding candidates for an answer in a store. A question's words reach SQL only as values."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any

from whodid.tasks.questions.frames import Frame, frame_of
from whodid.tasks.questions.periods import Period
from whodid.tasks.questions.statuses import HAPPENED, STATUSES
from whodid.tasks.store.database import quoted
from whodid.tasks.store.writing import StoredSpan

# A document's neighbouring events, by their ids, in which a question's other words may stand.
_CONTEXT_BEFORE, _CONTEXT_AFTER = 300, 30
_SAME_DOCUMENT = "document IS :document AND file IS :file"
_COLUMNS_OF_WORDS = "{sentence agent_name patient_name}"
_BY_WORDS = "SELECT rowid FROM search(:query)"
_BY_DATE = "SELECT event_id FROM events WHERE date >= :start AND date < :end"
# The plus sign keeps SQLite from searching the full-text index anew for each dated event.
_IN_SHORT_PERIOD = f"{_BY_WORDS} WHERE +rowid IN ({_BY_DATE})"
_IN_LONG_PERIOD = """SELECT event_id FROM search(:query) CROSS JOIN events
    ON event_id = search.rowid WHERE date >= :start AND date < :end"""
_MOST_IN_SHORT_PERIOD = 30_000  # events


def with_verbs(verbs: Iterable[str]) -> str:
    """Return a full-text query for the events of any of these verbs."""
    return f"{{lemma sense}}: ({' OR '.join(map(quoted, verbs))})"


def with_word(word: str, cell: str | None = None) -> str:
    """Return a full-text query for the events that have a word in a cell, or else anywhere."""
    columns = f"{{{cell} {cell}_name}}" if cell in ("agent", "patient") else _COLUMNS_OF_WORDS
    return f"{columns}: {quoted(word)}"


class Search:
    """Queries on an open store. Each event is read once."""

    def __init__(self, store: sqlite3.Connection) -> None:
        self._store = store
        self._frames: dict[int, Frame] = {}
        self._sentences: dict[int, list[Frame]] = {}

    def ids(
        self,
        queries: Iterable[str],
        statuses: Collection[str],
        limit: int,
        period: Period | None = None,
    ) -> list[int]:
        """Return the first events that meet all the full-text queries and have a wanted status.

        With a `period`, they must be dated within it, and there need be no query.
        """
        query = " AND ".join(queries)
        if query and (unwanted := [status for status in STATUSES if status not in statuses]):
            query = f"({query}) NOT status: ({' OR '.join(unwanted)})"
        statement = _BY_WORDS
        if period is not None:
            statement = self._within(period) if query else _BY_DATE
        values = {"query": query, "limit": limit, **(period._asdict() if period else {})}
        found = self._store.execute(f"{statement} LIMIT :limit", values)
        return [event_id for (event_id,) in found]

    def _within(self, period: Period) -> str:
        """List a period's events if they are few, and else look up the date of each match."""
        beyond = f"{_BY_DATE} LIMIT 1 OFFSET {_MOST_IN_SHORT_PERIOD}"
        is_long = self._store.execute(beyond, period._asdict()).fetchone()
        return _IN_LONG_PERIOD if is_long else _IN_SHORT_PERIOD

    def ids_after(self, word: str, verbs: Collection[str], reach: int, limit: int) -> list[int]:
        """Return the events of these verbs that come soon after a sentence that has a word."""
        found = self._store.execute(
            """SELECT DISTINCT later.event_id
            FROM (SELECT rowid AS id FROM search(:query) LIMIT :limit)
            JOIN events AS later ON later.event_id BETWEEN id AND id + :reach
            WHERE +later.lemma IN (SELECT value FROM json_each(:verbs)) LIMIT :limit""",
            {
                "query": with_word(word),
                "verbs": json.dumps([*verbs]),
                "reach": reach,
                "limit": limit,
            },
        )
        return [event_id for (event_id,) in found]

    def frames(self, ids: Iterable[int]) -> list[Frame]:
        ids = list(ids)
        unread = json.dumps([event_id for event_id in ids if event_id not in self._frames])
        among = "WHERE event_id IN (SELECT value FROM json_each(?))"
        rows: dict[int, dict[str, Any]] = {
            row["event_id"]: dict(zip(row.keys(), row, strict=True))
            for row in self._store.execute(f"SELECT * FROM events {among}", (unread,))
        }
        spans = self._store.execute(
            f"SELECT * FROM spans {among} ORDER BY event_id, number, part", (unread,)
        )
        for event_id, parts in groupby(spans, lambda span: span[0]):
            if event_id in rows:
                stored = [StoredSpan(*part[1:]) for part in parts]
                self._frames[event_id] = frame_of(rows[event_id], stored)
        return [self._frames[event_id] for event_id in ids if event_id in self._frames]

    def in_sentence(self, frame: Frame, before: int = 0) -> list[Frame]:
        """Return the events of an event's sentence, or of the one so many `before` it."""
        sentence_id = frame.row["sentence_id"] - before
        if sentence_id not in self._sentences:
            found = self._store.execute(
                "SELECT event_id FROM events WHERE sentence_id = ?", (sentence_id,)
            )
            self._sentences[sentence_id] = self.frames(event_id for (event_id,) in found)
        return [
            other
            for other in self._sentences[sentence_id]
            if all(other.row[column] == frame.row[column] for column in ("document", "file"))
        ]

    def in_some_sentences(self, queries: Iterable[str], limit: int) -> list[Frame]:
        """Return one event from each of the first sentences that meet the full-text queries."""
        frames = self.frames(self.ids(queries, HAPPENED, 8 * limit))
        return list({frame.row["sentence_id"]: frame for frame in frames}.values())[:limit]

    def is_nearby(self, word: str, frame: Frame) -> bool:
        """Return whether a word stands near an event, in the same document."""
        event_id = frame.row["event_id"]
        # A cross join searches the index once. SQLite would otherwise do so for each event.
        found = self._store.execute(
            f"""SELECT 1 FROM search(:query) CROSS JOIN events ON event_id = search.rowid
            WHERE search.rowid BETWEEN :first AND :last AND {_SAME_DOCUMENT} LIMIT 1""",
            {
                "query": with_word(word),
                "first": event_id - _CONTEXT_BEFORE,
                "last": event_id + _CONTEXT_AFTER,
                "document": frame.row["document"],
                "file": frame.row["file"],
            },
        )
        return found.fetchone() is not None
