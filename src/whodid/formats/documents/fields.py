"""A row or a JSON object as a document: the sentences of its text, with its other fields."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from whodid.core.errors import Place
from whodid.core.sentence import Sentence
from whodid.text.sentences import split_document

_LONGEST_REPEATED = 500  # characters of one field
_MOST_REPEATED = 5000  # characters of all the fields


def text_sentences(text: str, place: Place, abbreviations: frozenset[str]) -> list[Sentence]:
    """Split the text of a cell or a JSON string. A blank text is one sentence with no words."""
    sentences = list(split_document(text, place, abbreviations))
    return sentences or [Sentence((), text=text, start=0, offsets=(), place=place)]


def with_fields(sentences: list[Sentence], name: str, fields: Mapping[str, Any]) -> list[Sentence]:
    """Give a document's first sentence all of its fields, and the others only the short ones.

    If each sentence repeated a long field, the output would grow as the square of the input.
    """
    first, *rest = sentences
    short = _short_fields(fields) if rest else {}
    return [
        replace(first, document=name, extra=fields or None),
        *(replace(sentence, document=name, extra=short or None) for sentence in rest),
    ]


def _short_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    short, total = {}, 0
    for key, value in fields.items():
        size = len(str(value))
        if size <= _LONGEST_REPEATED and total + len(key) + size <= _MOST_REPEATED:
            short[key] = value
            total += len(key) + size
    return short
