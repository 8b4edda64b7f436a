"""Reading JSON and JSON Lines whose objects are documents, with keys that the user chose."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice
from typing import Any

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.documents.columns import (
    ROWS_TO_JUDGE,
    is_prose,
    is_usual,
)
from whodid.formats.documents.headers import named_rows
from whodid.formats.documents.nested import documents_in, flat, holds_text, is_object_list
from whodid.formats.documents.rows import Placed
from whodid.formats.jsonl.dialects import is_indented_allennlp, objects, too_long_an_object
from whodid.formats.jsonl.line import Json, json_object, json_value

_CORPUS_KEYS = ("words", "frames", "doc_key")
_CORPUS_KEY = re.compile(rf'"(?:{"|".join(_CORPUS_KEYS)})"\s*:')
_LIST_OF_TEXTS_OR_ROWS = re.compile(r'\s*\[\s*(?:"|\[\s*[^\s{])')
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_STRING_OR_NOT_A_NUMBER = re.compile(rf"({_STRING})|NaN|-?Infinity")
_STRING_OR_OPENING = re.compile(rf"{_STRING}|[{{\[]")
_REMEDY = 'Write a list of objects, such as [{"id": 1, "text": "Owls hunt."}]'


def read_json(file: Input) -> Iterator[Placed]:
    """Read JSON in any usual shape. A list of objects streams, and the others are read whole."""
    opening = "".join(islice((line[:200] for _, line in file.peek() if line.strip()), 3))
    if _LIST_OF_TEXTS_OR_ROWS.match(opening):
        return _rows_of_whole(file.text(), Place(file.name, 1), file)
    if opening.lstrip().startswith("{") and not file.is_pipe:
        _check_length(file)
    found = objects(file.raw(), file.name, are_documents=True)
    top = list(islice(found, 2))
    if len(top) == 1 and not opening.lstrip().startswith("["):
        return _rows_of_whole(*top[0], file)
    return documents_in((_placed(*each) for each in chain(top, found)), file)


def _check_length(file: Input) -> None:
    """Refuse a file that is one huge object early, without parsing up to the limit."""
    with file.binary() as stream:
        breaks = accumulate(block.count(b"\n") for block in iter(lambda: stream.read(1 << 20), b""))
        is_long = any(count > limits.LONGEST_OBJECT for count in breaks)
    if is_long:
        first_lines = islice(file.peek(), limits.LONGEST_RECORD)
        first, *more = islice(objects(first_lines, file.name, are_documents=True), 2)
        if not more:
            raise too_long_an_object(first[1])


def read_json_lines(file: Input) -> Iterator[Placed]:
    lines = ((line.rstrip("\r\n"), Place(file.name, n)) for n, line in file.raw() if line.strip())
    return documents_in((_placed(*line) for line in lines), file)


def _first_objects(file: Input) -> Iterator[Json]:
    with suppress(WhodidError):
        for number, line in islice(file.peek(), ROWS_TO_JUDGE):
            if line.strip():
                yield json_object(_with_nulls(line), Place(file.name, number))


def _has_corpus_keys(row: Json) -> bool:
    has_text = any(isinstance(row.get(key), str) for key in ("text", "sentence"))
    return has_text or not row.keys().isdisjoint(_CORPUS_KEYS)


def is_corpus(file: Input) -> bool:
    """Return whether a file begins like a whodid JSON Lines corpus, with the same keys."""
    if top := list(islice(_first_objects(file), 2)):
        is_one_document = (
            len(top) == 1 and "text" in top[0] and top[0].keys().isdisjoint(_CORPUS_KEYS)
        )
        return _has_corpus_keys(top[0]) and not is_one_document
    opening = next((line for _, line in file.peek() if line.strip()), "")
    return is_indented_allennlp(file) or bool(_CORPUS_KEY.search(opening))


def is_list(file: Input) -> bool:
    """Return whether a file is a single JSON list of documents, despite its .jsonl extension."""
    opening = "".join(islice((line[:2000] for _, line in file.peek() if line.strip()), 10))
    return bool(re.match(r"\s*\[\s*\{", opening)) and not _CORPUS_KEY.search(opening)


def has_custom_keys(file: Input) -> bool:
    """Return whether JSON Lines hold text, and not under a key that a corpus would have."""
    rows = []
    for row in _first_objects(file):
        if _has_corpus_keys(row):
            return False
        rows.append(flat(row))
    return holds_text(rows)


def _with_nulls(text: str) -> str:
    """Write null for NaN, which is not JSON, but which Python writes for an empty cell."""
    if "NaN" not in text and "Infinity" not in text:
        return text
    return _STRING_OR_NOT_A_NUMBER.sub(lambda found: found[1] or "null", text)


def _placed(text: str, place: Place, parse: Any = json_object) -> Placed:
    try:
        return Placed(place, parse(_with_nulls(text), place))
    except WhodidError as error:
        cause = error.cause.replace("this line's", "this").replace("this line", "this")
        return Placed(place, text, WhodidError(cause, _REMEDY, error.place))


def _rows_of_whole(text: str, place: Place, file: Input) -> Iterator[Placed]:
    """Read a file that is one value: a document, or a table of them in some shape."""
    placed = _placed(text, place, json_value)
    whole = placed.row
    if placed.fault or not isinstance(whole, dict | list):
        return iter([placed if placed.fault else _placed(text, place)])
    places = _places(whole, text, place)

    def located(rows: Iterable[Any], parts: Iterable[Any]) -> Iterator[Placed]:
        pairs = zip(rows, parts, strict=False)
        return (Placed(places.get(id(part), Place(file.name)), row) for row, part in pairs)

    match whole:
        case {"columns": list(names), "data": list(grid), **others} if _is_grid([names, *grid]):
            rows = [dict(zip(map(str, names), cells, strict=False)) for cells in grid]
            return documents_in(located(_with_index(rows, others.get("index")), grid), file)
        case {"values": list(grid)} | list(grid) if _is_grid(grid):
            return named_rows(located(grid, grid), file, is_ragged=True)
        case list(texts):
            return located(({"text": text} for text in texts), texts)
    if (table := _keyed_table(whole, file.columns[0] or "text")) is not None:
        return documents_in(located(*table), file, places)
    return documents_in([placed], file, places)


def _is_grid(rows: list[Any]) -> bool:
    return bool(rows) and all(type(row) is list and not is_object_list(row) for row in rows)


def _with_index(rows: list[Json], index: object) -> list[Json]:
    """Give the rows the ids in a pandas index, unless that index only counts the rows."""
    if not isinstance(index, list) or len(index) != len(rows):
        return rows
    if list(map(str, index)) == list(map(str, range(len(rows)))):
        return rows
    return [{"id": name} | row for name, row in zip(index, rows, strict=True)]


def _keyed_table(whole: Json, text_key: str) -> tuple[list[Json], list[Any]] | None:
    """Return the rows of an object keyed by column or by id, or None if it is neither.

    Each row comes with the JSON value that gives its place in the file.
    """
    values = list(whole.values())
    cells = flat(whole)
    if not values or isinstance(cells.get(text_key), str):
        return None
    if all(isinstance(value, dict) for value in values):
        first = values[0]
        is_by_column = any(map(is_usual, whole)) or all(key.isdecimal() for key in first)
        is_even = all(value.keys() == first.keys() for value in values)
        if is_by_column and is_even and not any(map(is_usual, first)):
            rows = [{name: column[key] for name, column in whole.items()} for key in first]
            return _with_index(rows, list(first)), [None] * len(rows)
        is_envelope = any(map(is_object_list, cells.values())) and not _are_ids(whole)
        if not is_envelope and (len(values) == 1 or first.keys() & values[1].keys()):
            return [{"id": name} | row for name, row in whole.items()], values
    is_of_lists = all(isinstance(value, list) and not is_object_list(value) for value in values)
    if is_of_lists and len(set(map(len, values))) == 1:
        rows = [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
        return rows, [None] * len(rows)
    if _are_ids(whole) and any(map(is_prose, values)):
        return [{"id": name, "text": text} for name, text in whole.items()], values
    return None


def _are_ids(keys: Json) -> bool:
    return len(keys) > 1 and all(re.search(r"\d", key) for key in keys)


def _places(whole: Any, text: str, place: Place) -> dict[int, Place]:
    """Return where each object, list and string of a decoded value begins, by its `id()`."""
    places: dict[int, Place] = {}
    waiting, reached = [whole], 0
    for token in _STRING_OR_OPENING.finditer(text):  # They come in the order of this walk.
        if breaks := text.count("\n", reached, token.start()):
            place = place._replace(line=(place.line or 1) + breaks)
        reached, value = token.start(), waiting.pop()
        places[id(value)] = place
        if not isinstance(value, str):
            parts = [*chain.from_iterable(value.items())] if isinstance(value, dict) else value
            waiting += (part for part in reversed(parts) if isinstance(part, str | dict | list))
    return places
