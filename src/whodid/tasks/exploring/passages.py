"""One page of a store's text, with its events and the places of their words."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from whodid.tasks.events.columns import Row
from whodid.tasks.exploring.filters import Selection
from whodid.tasks.exploring.index import EVENTLESS, has_eventless

SENTENCES_A_PAGE = 100

_AMONG = "IN (SELECT value FROM json_each(?))"
_SOURCE = ("file", "document", "page", "line")


def events_with_spans(store: sqlite3.Connection, ids: Iterable[int]) -> list[Row]:
    """Read events in the order given. Each has `spans`, the first of which is its predicate."""
    wanted = list(map(int, ids))
    listed = (json.dumps(wanted),)
    found = store.execute(f"SELECT * FROM events WHERE event_id {_AMONG}", listed)
    rows: dict[int, Row] = {row["event_id"]: dict(row) | {"spans": []} for row in found}
    for span in store.execute(
        f'SELECT event_id, start, "end", cell, role FROM spans WHERE event_id {_AMONG} '
        "ORDER BY event_id, number, part",
        listed,
    ):
        cells = dict(span)
        rows[cells.pop("event_id")]["spans"].append(cells)
    return [rows[event_id] for event_id in wanted]


def text_page(
    store: sqlite3.Connection, selection: Selection, sentence_id: int, event_id: int | None
) -> dict[str, Any]:
    """Return the page that holds an event, or else the one that holds a sentence."""
    index, places = selection.index, selection.sentences()
    ids = index.sentence_ids[places]
    if event_id is not None and len(found := np.flatnonzero(index.event_ids == event_id)):
        sentence_id = index.sentence_ids[index.sentence_of[found[0]]]
    rank = min(int(np.searchsorted(ids, sentence_id)), max(len(ids) - 1, 0))
    first = rank - rank % SENTENCES_A_PAGE
    last = min(first + SENTENCES_A_PAGE, len(ids))
    is_shown = np.zeros(len(index.sentence_ids), bool)
    is_shown[places[first:last]] = True
    events = events_with_spans(
        store, index.event_ids[selection.events & is_shown.take(index.sentence_of)]
    )
    known = {s["sentence_id"]: s for s in _sentences(store, events, ids[first:last].tolist())}
    sentences = [known[key] for key in sorted(known)]
    for before, sentence in zip([None, *sentences], sentences, strict=False):
        sentence["opens_paragraph"] = before is None or _opens_paragraph(sentence, before)
    return {
        "sentences": sentences,
        "events": events,
        "first": first,
        "sentence_count": len(ids),
        "previous": int(ids[first - 1]) if first else None,
        "next": int(ids[last]) if last < len(ids) else None,
    }


def _sentences(store: sqlite3.Connection, events: list[Row], ids: list[int]) -> Iterator[Row]:
    for event in reversed(events):  # the first event of a sentence comes last, and so counts
        has_offset = event["start"] is not None and event["spans"]
        yield {
            "sentence_id": event["sentence_id"],
            "text": event["sentence"],
            "start": event["start"] - event["spans"][0]["start"] if has_offset else None,
            **{column: event[column] for column in _SOURCE},
        }
    if has_eventless(store):
        query = f"SELECT * FROM {EVENTLESS} WHERE sentence_id {_AMONG}"
        yield from map(dict, store.execute(query, (json.dumps(ids),)))


def _opens_paragraph(sentence: Row, before: Row) -> bool:
    """Guess from the gap before a sentence whether it opens a paragraph."""
    is_elsewhere = any(sentence[key] != before[key] for key in ("file", "document", "page"))
    if is_elsewhere or sentence["start"] is None or before["start"] is None:
        return True
    gap = sentence["start"] - before["start"] - len(before["text"])
    if sentence["line"] is None or before["line"] is None or sentence["page"] is not None:
        return gap not in (0, 1)
    if sentence["line"] == before["line"] + before["text"].count("\n"):
        return gap not in (0, 1, 2)  # some writers put two spaces after a full stop
    return gap != 1 or "\n" not in before["text"]  # a wrapped line may end where a sentence does
