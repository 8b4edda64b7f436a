"""JSON and JSON Lines whose objects are documents, under keys of the user's own."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.documents.columns import ROWS_TO_JUDGE, is_prose, is_usual, prose_columns
from whodid.formats.documents.rows import Placed
from whodid.formats.jsonl.dialects import is_indented_allennlp, objects
from whodid.formats.jsonl.line import Json, json_object, json_value

_OUR_KEYS = ("words", "frames", "doc_key")
_OUR_KEY = re.compile(rf'"(?:{"|".join(_OUR_KEYS)})"\s*:')
_LIST_OF_TEXTS = re.compile(r'\s*\[\s*"')


def read_json(file: Input) -> Iterator[Placed]:
    """A list of objects streams. One object, which may hold that list, is read whole."""
    opening = "".join(islice((line[:200] for _, line in file.peek() if line.strip()), 2))
    if _LIST_OF_TEXTS.match(opening):
        texts = json_value("".join(line for _, line in file.lines()), Place(file.name, 1))
        yield from (Placed(Place(file.name, 1), {"text": text}) for text in texts)
        return
    found = (_placed(*each) for each in objects(file.raw(), file.name, are_documents=True))
    top = list(islice(found, 2))
    if len(top) == 1 and not top[0].fault and not opening.lstrip().startswith("["):
        top = [top[0]._replace(row=row) for row in _rows_in(top[0].row, file.columns[0])]
    yield from map(_flattened, chain(top, found))


def read_json_lines(file: Input) -> Iterator[Placed]:
    lines = ((line.rstrip("\r\n"), Place(file.name, n)) for n, line in file.raw() if line.strip())
    return (_flattened(_placed(*line)) for line in lines)


def _first_objects(file: Input) -> Iterator[Json]:
    with suppress(WhodidError):
        for number, line in islice(file.peek(), ROWS_TO_JUDGE):
            if line.strip():
                yield json_object(line, Place(file.name, number))


def _is_ours(row: Json) -> bool:
    has_text = any(isinstance(row.get(key), str) for key in ("text", "sentence"))
    return has_text or not row.keys().isdisjoint(_OUR_KEYS)


def is_corpus(file: Input) -> bool:
    """Whether it opens as JSON Lines do, under the keys that they have."""
    if (first := next(_first_objects(file), None)) is not None:
        return _is_ours(first)
    opening = next((line for _, line in file.peek() if line.strip()), "")
    return is_indented_allennlp(file) or bool(_OUR_KEY.search(opening))


def has_own_keys(file: Input) -> bool:
    """Whether JSON Lines hold prose, and not under a key that a corpus would have."""
    rows = []
    for row in _first_objects(file):
        if _is_ours(row):
            return False
        rows.append(row)
    return _has_text(rows, "text")


def _placed(text: str, place: Place) -> Placed:
    try:
        return Placed(place, json_object(text, place))
    except WhodidError as error:
        remedy = 'Write a list of objects, such as [{"id": 1, "text": "Owls hunt."}]'
        cause = error.cause.replace("this line", "this")
        return Placed(place, text, WhodidError(cause, remedy, error.place))


def _rows_in(whole: Json, text_column: str | None) -> list[Json]:
    """One document; or a list of them under a key; or ids and their texts; or pandas' columns."""
    wanted, values = text_column or "text", list(whole.values())
    lists = (own for own in _flat(whole).values() if isinstance(own, list) and own)
    tables = [own for own in lists if all(type(row) is dict for row in own)]
    if tables := [own for own in tables if _has_text(own[:ROWS_TO_JUDGE], wanted)]:
        return [row for own in tables for row in own]
    if isinstance(_flat(whole).get(wanted), str):
        return [whole]
    if values and all(isinstance(value, dict) for value in values):
        is_by_column = any(map(is_usual, whole)) or all(key.isdecimal() for key in values[0])
        if is_by_column and not any(map(is_usual, values[0])):
            return [{name: own.get(key) for name, own in whole.items()} for key in values[0]]
        return [{"id": name} | own for name, own in whole.items()]
    if values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    is_by_id = len(values) > 1 and all(re.search(r"\d", key) for key in whole)
    if is_by_id and any(map(is_prose, values)):
        return [{"id": name, "text": text} for name, text in whole.items()]
    return [whole]


def _has_text(rows: list[Json], wanted: str) -> bool:
    flat = list(map(_flat, rows))
    names = {name for row in flat for name, cell in row.items() if isinstance(cell, str)}
    is_named = any(
        name == wanted or (is_usual(name) and name[-2:].lower() != "id") for name in names
    )
    return is_named or bool(prose_columns(flat))


def _flattened(own: Placed) -> Placed:
    return own if own.fault else own._replace(row=_flat(own.row))


def _flat(row: Json, prefix: str = "") -> Json:
    """An object inside another gives names such as review.body."""
    flat: dict[str, Any] = {}
    for key, value in row.items():
        is_nested = isinstance(value, dict) and value
        flat |= _flat(value, f"{prefix}{key}.") if is_nested else {prefix + key: value}
    return flat
