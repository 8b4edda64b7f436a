"""Columns of the input that are copied to each of its rows of events."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.field.interlinear import BEGIN, END, SPEAKER
from whodid.tasks.events.columns import Row

TIME_COLUMNS = {SPEAKER: "string", BEGIN: "int64", END: "int64"}

_PREFIX = "input_"  # for a name that the table has itself, such as "status"
_PATIENCE = 1000  # sentences with other columns, after which a missing one is taken for a mistake


def times_of(sentence: Sentence) -> Row:
    """Return who said a sentence and when, if it has a time in a recording."""
    extra = sentence.extra or {}
    times = {name: extra[name] for name in (BEGIN, END) if type(extra.get(name)) is int}
    speaker = {SPEAKER: str(extra[SPEAKER])} if times and extra.get(SPEAKER) else {}
    return speaker | times


class KeptColumns:
    """Finds the named columns among each sentence's `extra` keys, in any letter case."""

    def __init__(self, names: Sequence[str], taken: Collection[str]) -> None:
        self._headers = {
            _folded(name): _PREFIX + name if _folded(name) in taken else name for name in names
        }

    @property
    def headers(self) -> list[str]:
        return list(self._headers.values())

    def of(self, sentence: Sentence) -> Row:
        """Return the sentence's values, by their names in the table of events."""
        extra = (sentence.extra or {}) if self._headers else {}
        values = {_folded(name): value for name, value in extra.items()}
        return {header: values.get(name) for name, header in self._headers.items()}

    def checked(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Pass the sentences on, and raise an error if none of them has one of the columns."""
        missing, with_columns, is_empty = set(self._headers), 0, True
        seen: dict[str, None] = {}
        for sentence in self._with_long_values(sentences) if self._headers else sentences:
            is_empty = is_empty and not sentence.words
            if missing and sentence.extra:
                seen.update(dict.fromkeys(sentence.extra))
                missing -= set(map(_folded, sentence.extra))
                with_columns += 1
                if missing and with_columns > _PATIENCE:
                    break
            yield sentence
        if missing and not is_empty:
            choices = f"Choose from {', '.join(seen)}" if seen else "Give a table that has it"
            raise WhodidError(f"the input has no column {min(missing)!r} to keep", choices)

    def _with_long_values(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Copy a long value, which only a document's first sentence has, to its other sentences."""
        previous, values = None, {}
        for sentence in sentences:
            extra = sentence.extra or {}
            if previous is not None and _continues(previous, sentence):
                previous = replace(sentence, extra={**values, **extra} or None)
            else:
                previous = sentence
                values = {name: extra[name] for name in extra if _folded(name) in self._headers}
            yield previous


def _continues(previous: Sentence, sentence: Sentence) -> bool:
    """Tell whether a sentence comes later in the same text, and not from a row with the same id."""
    is_later = (sentence.start or 0) > (previous.start or 0)
    return is_later and sentence.document is not None and sentence.document == previous.document


def _folded(name: str) -> str:
    return str(name).strip().casefold()
