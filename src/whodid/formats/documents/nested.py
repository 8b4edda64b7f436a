"""Finding the documents in nested JSON: the objects themselves, or those in their lists.

An object within another gives keys such as `review.body`. The objects in a list are named in the
same way, so `comments.text` is the key `text` of each object in the list `comments`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from whodid.core.errors import Place
from whodid.formats.base import Input
from whodid.formats.documents.columns import (
    ROWS_TO_JUDGE,
    column_names,
    find_column,
    is_text_name,
    several_texts,
    text_candidates,
    text_of,
    usual_id,
    word_count,
)
from whodid.formats.documents.rows import Placed
from whodid.formats.jsonl.line import Json

# An object that only wraps a list of documents may describe it under one of these keys.
_ENVELOPE_KEY = re.compile(
    r"(?i)(?:meta\w*|info)\..*|(?:.*[._])?(?:message|description|title|notes?|detail|disclaimer"
    r"|terms|copyright|query|source|warning)"
)


def flat(row: Json, prefix: str = "") -> Json:
    """Bring the values of nested objects to the top, under keys such as `review.body`."""
    cells: Json = {}
    for key, value in row.items():
        if isinstance(value, dict) and value:
            cells |= flat(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = value
    return cells


def is_object_list(value: Any) -> bool:
    return type(value) is list and any(type(item) is dict for item in value)


def holds_text(rows: Sequence[Json]) -> bool:
    """Return whether these flat objects, or those in their lists, have a key of text."""
    return bool(_text_keys(rows) or _text_lists(rows))


def _text_keys(rows: Sequence[Json]) -> list[str]:
    named = (
        key for row in rows for key, cell in row.items() if type(cell) is str and is_text_name(key)
    )
    keys = text_candidates(rows) or list(dict.fromkeys(named))
    return [key for key in keys if any(text_of(row.get(key)) is not None for row in rows)]


def _items(rows: Sequence[Json], key: str) -> list[Json]:
    """Return the first objects in the lists under a key."""
    items = (item for row in rows if type(row.get(key)) is list for item in row[key])
    return list(islice((flat(item) for item in items if type(item) is dict), ROWS_TO_JUDGE))


def _list_keys(rows: Sequence[Json]) -> list[str]:
    return list({key: None for row in rows for key, cell in row.items() if is_object_list(cell)})


def _text_lists(rows: Sequence[Json]) -> dict[str, str]:
    """Return the keys of the lists that hold text, each with the full key of that text."""
    found = {}
    for key in _list_keys(rows):
        items = _items(rows, key)
        if inner := _text_keys(items) or list(_text_lists(items).values()):
            found[key] = f"{key}.{inner[0]}"
    return found


def _has_key(rows: Sequence[Json], wanted: str) -> bool:
    return bool(find_column(wanted, column_names(rows)) or _lists_with_key(rows, wanted))


def _lists_with_key(rows: Sequence[Json], wanted: str) -> list[str]:
    return [
        key
        for key in _list_keys(rows)
        if _has_key(_items(rows, key), wanted.removeprefix(f"{key}."))
    ]


class _Level(NamedTuple):
    """The level of nested lists that the reader has reached."""

    file: Input
    places: Mapping[int, Place]  # This maps an object's `id()` to its place, where that is known.
    path: str = ""  # the keys of the lists above, each followed by a dot

    @property
    def wanted(self) -> str | None:
        """The key of the text that the user gave, as the objects at this level have it."""
        given = self.file.columns[0]
        return given and given.removeprefix(self.path)


def documents_in(
    objects: Iterable[Placed], file: Input, places: Mapping[int, Place] | None = None
) -> Iterator[Placed]:
    """Yield the objects as flat rows or, if their text lies in lists, the objects in those."""
    return _documents(objects, _Level(file, places or {}))


def _documents(objects: Iterable[Placed], level: _Level) -> Iterator[Placed]:
    rows = (placed if placed.fault else placed._replace(row=flat(placed.row)) for placed in objects)
    top = list(islice(rows, ROWS_TO_JUDGE))
    sample = [placed.row for placed in top if not placed.fault]
    text_lists = _text_lists(sample)
    chosen = _lists_to_read(sample, text_lists, level)
    unread = {key: full for key, full in text_lists.items() if key not in chosen}
    if chosen and not level.wanted:
        unread |= {key: key for key in _text_keys(sample)}
    rows = (_counting(placed, unread, level) for placed in chain(top, rows))
    if chosen:
        inner = (item for placed in rows for item in _inner(placed, chosen, level, len(top) > 1))
        is_named = level.wanted and level.wanted.startswith(f"{chosen[0]}.")
        path = f"{level.path}{chosen[0]}." if is_named or not level.wanted else level.path
        return _documents(inner, level._replace(path=path))
    given, wanted = level.file.columns[0], level.wanted
    return rows if given == wanted else (_renamed(placed, wanted, given) for placed in rows)


def _lists_to_read(sample: list[Json], text_lists: dict[str, str], level: _Level) -> list[str]:
    """Return the keys of the lists whose objects are the documents. Usually there are none."""
    if level.wanted:
        is_here = find_column(level.wanted, column_names(sample))
        return [] if is_here else _lists_with_key(sample, level.wanted)
    if not text_lists:
        return []
    keys = [key for key in _text_keys(sample) if any(_has_words(row.get(key)) for row in sample)]
    is_one_wrapper = len(sample) == 1 and not usual_id(column_names(sample))
    if all(is_one_wrapper and _ENVELOPE_KEY.fullmatch(key) for key in keys):
        return list(text_lists)
    if any(is_text_name(key) and not _ENVELOPE_KEY.fullmatch(key) for key in keys):
        return []
    raise several_texts([*keys, *text_lists.values()], level.file.name)


def _has_words(cell: object) -> bool:
    return word_count(text_of(cell)) > 1


def _counting(placed: Placed, unread: Mapping[str, str], level: _Level) -> Placed:
    """Count the texts of an object that lie under other keys than the one that is read."""
    for key, full_key in () if placed.fault else unread.items():
        cell = placed.row.get(key)
        count = len(cell) if isinstance(cell, list) else int(bool(cell))
        remedy = "To read another key, name it as `text_column`"
        level.file.leave_out(f"texts under the key {level.path + full_key!r}", count, remedy)
    return placed


def _inner(placed: Placed, keys: list[str], level: _Level, shares_id: bool) -> Iterator[Placed]:
    """Yield the objects in an object's lists. With `shares_id`, they inherit a missing id."""
    if placed.fault:
        yield placed
        return
    id_key = level.file.columns[1] or usual_id(list(placed.row))
    inherited = {id_key: placed.row[id_key]} if shares_id and id_key in placed.row else {}
    for key in keys:
        items = placed.row.get(key)
        for item in items if isinstance(items, list) else [items]:
            if isinstance(item, dict):
                yield Placed(level.places.get(id(item), placed.place), inherited | item)
            elif item is not None:
                level.file.leave_out(f"values in the list {level.path + key!r} that are no objects")


def _renamed(placed: Placed, old: str | None, new: str | None) -> Placed:
    if placed.fault or (key := find_column(old or "", list(placed.row))) is None:
        return placed
    return placed._replace(row={new if k == key else k: cell for k, cell in placed.row.items()})
