"""Marking a model's suggestions, so that they are not mistaken for a person's labels."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence

log = logging.getLogger(__name__)

UNCHECKED = "unchecked"  # a key of JSON Lines, and a worksheet's status
_FORMATS_WITH_MARK = ("worksheet", "jsonl", "html")  # a page is never read back


class Suggested(NamedTuple):
    """What a worksheet shows beyond the sentence."""

    roles: tuple[str, ...]  # all that the model knows


def as_unchecked(sentence: Sentence, roles: tuple[str, ...]) -> Sentence:
    extra = {**(sentence.extra or {}), UNCHECKED: True}
    return replace(sentence, extra=extra, _source=Suggested(roles))


def is_unchecked(sentence: Sentence) -> bool:
    """Return whether a sentence is marked unchecked.

    Any value but false counts, so that a typing mistake lets no suggestion through.
    """
    return (sentence.extra or {}).get(UNCHECKED, False) is not False


def checked_only(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    count, first = 0, None
    for sentence in sentences:
        if is_unchecked(sentence):
            count, first = count + 1, first or sentence.place
        else:
            yield sentence
    warn_of_unchecked(count, first)


def warn_of_unchecked(count: int, first: Place | None) -> None:
    if count:
        log.warning(
            "Left out %s that nobody has checked%s. Once one is right, make its status 'done', "
            "or in JSON Lines delete its key '%s'.",
            f"{count:,} sentences" if count > 1 else "1 sentence",
            f", starting at {first}" if first else "",
            UNCHECKED,
        )


def require_mark(format: str, place: Place | None) -> None:
    if format not in _FORMATS_WITH_MARK:
        raise WhodidError(
            f"{format} cannot mark suggestions as unchecked, so they would pass for labels",
            "Write a worksheet (.sheet) or JSON Lines, and convert that once it is corrected",
            place,
        )


def kept_marked(sentences: Iterable[Sentence], format: str, place: Place) -> Iterator[Sentence]:
    """Yield the sentences, and raise an error if the format would lose an unchecked mark."""
    for sentence in sentences:
        if is_unchecked(sentence):
            require_mark(format, place)
        yield sentence
