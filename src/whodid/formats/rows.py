"""Frames as a table, with a row for each argument."""

from collections.abc import Iterator
from typing import Any

from whodid.core.sentence import Argument, Sentence

_ARGUMENT_FIELDS = ("role", "text", "description", "probability", "start", "end", "head")


def argument_rows(sentence: Sentence, number: int) -> Iterator[dict[str, Any]]:
    """A frame without arguments has a row too, whose `role` is None."""
    for position, frame in enumerate(sentence.frames or ()):
        predicate = frame.predicate
        shared = {
            "document": sentence.document,
            "sentence": number,
            "frame": position,
            "predicate": predicate.text,
            "lemma": predicate.lemma,
            "sense": predicate.sense,
            "predicate_index": predicate.index,
            "predicate_start": predicate.start,
            "predicate_end": predicate.end,
        }
        for argument in frame.arguments or (None,):
            yield shared | _fields(sentence, argument)


def _fields(sentence: Sentence, argument: Argument | None) -> dict[str, Any]:
    fields = {name: getattr(argument, name, None) for name in _ARGUMENT_FIELDS}
    head = fields["head"]
    fields["head_word"] = None if head is None else sentence.words[head]
    fields["span_start"], fields["span_end"] = (argument and argument.span) or (None, None)
    return fields
