"""A row or a JSON object as a document: the sentences of its text, with its other fields."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.documents.parts import within_lists
from whodid.formats.documents.web.snippets import snippet_passages
from whodid.runtime.omissions import Omissions
from whodid.text.lists import Lists
from whodid.text.sentences import split_document

_LONGEST_REPEATED = 500  # characters of one field
_MOST_REPEATED = 5000  # characters of all the fields
_HIDING_MARKUP = re.compile(
    r"<(?:del|s|strike|pre|math|textarea|dialog|noscript)[\s>]|hidden|display|line-through", re.I
)


def text_sentences(text: str, place: Place, abbreviations: frozenset[str]) -> list[Sentence]:
    """Split a cell or a JSON string, as a reader would see any HTML in it.

    Offsets count in the text as it is written. A blank text is one sentence with no words.
    """
    try:
        passages = snippet_passages(text, Omissions())
    except WhodidError as error:
        raise WhodidError(error.cause, error.remedy, place) from None
    if passages is None:
        sentences = list(split_document(text, place, abbreviations))
    else:
        sentences, lists = [], Lists()
        for passage in passages:
            found = passage.sentences(place.file, 0, abbreviations)
            placed = (replace(sentence, place=place, _keeps_place=False) for sentence in found)
            sentences += within_lists(placed, passage.depth, lists)
    blank = text if passages is None else ""
    return sentences or [Sentence((), text=blank, start=0, offsets=(), place=place)]


def may_hide_text(text: str) -> bool:
    """Check quickly whether a text may have markup, such as <del>, whose words are left out."""
    return "<" in text and bool(_HIDING_MARKUP.search(text))


def count_hidden_text(text: object, left_out: Omissions) -> None:
    """Count what `text_sentences` will leave out, which it cannot do from another process."""
    if isinstance(text, str) and may_hide_text(text):
        with suppress(WhodidError):  # it will be reported when its turn comes
            snippet_passages(text, left_out)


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
