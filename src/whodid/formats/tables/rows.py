"""Turning frames into a table with a row for each argument."""

import json
from collections.abc import Iterator
from typing import Any

from whodid.core.sentence import Argument, Sentence

Rows = Iterator[dict[str, Any]]

_PREDICATE_FIELDS = {
    "predicate": "text",
    **{name: name for name in ("lemma", "sense", "guessed", "happened")},
    **{f"predicate_{name}": name for name in ("index", "start", "end")},
}
_ARGUMENT_FIELDS = ("role", "text", "description", "probability", "start", "end", "head")


def as_text(cell: object) -> str:
    """Return any cell as text. A list or an object, as JSON input may have, is written as JSON."""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)


def argument_rows(sentence: Sentence, number: int) -> Iterator[dict[str, Any]]:
    """Yield a row per argument. An empty frame or an unlabelled sentence also gets one row."""
    where = {"document": sentence.document, "sentence": number}
    if sentence.frames is None:
        yield where | {"frame": None} | dict.fromkeys(_PREDICATE_FIELDS) | _fields(sentence, None)
    for position, frame in enumerate(sentence.frames or ()):
        predicate = {key: getattr(frame.predicate, name) for key, name in _PREDICATE_FIELDS.items()}
        for argument in frame.arguments or (None,):
            yield where | {"frame": position} | predicate | _fields(sentence, argument)


def _fields(sentence: Sentence, argument: Argument | None) -> dict[str, Any]:
    fields = {name: getattr(argument, name, None) for name in _ARGUMENT_FIELDS}
    head = fields["head"]
    fields["head_word"] = None if head is None else sentence.words[head]
    fields["span_start"], fields["span_end"] = (argument and argument.span) or (None, None)
    return fields
