"""The `date` column: when an event took place, read from its `time` and its document's date."""

import logging
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence

if TYPE_CHECKING:
    from whodid.tasks.events.calendar import Tense

logger = logging.getLogger(__name__)

_YEAR = re.compile(r"(?:1\d|20)\d\d")
_AUXILIARY_REACH = 3  # words before the verb
_PAST_AUXILIARIES = frozenset({"was", "were", "did", "had"})
_PRESENT_AUXILIARIES = frozenset({"is", "are", "am", "be", "'s", "'re"})
_STATUSES_AHEAD = ("future", "required")
_STATUSES_BEHIND = ("fact", "reported", "negated", "denied", None)


@dataclass
class Dating:
    """Gives events their dates. `column` holds each document's own date, if it is a table's row."""

    column: str | None = None
    _has_warned: bool = False

    def date_of(self, row: dict[str, Any], sentence: Sentence, verb: int) -> str | None:
        """Return the date for a row, whose event is at the index `verb` in its sentence."""
        written = self._written_date(sentence) if self.column or row["time"] else None
        if not row["time"]:
            return None
        from whodid.tasks.events import calendar  # dateutil is loaded only once it is needed

        written_on = calendar.whole_date(written) if written else None
        if written and not written_on and not self._has_warned:
            self._has_warned = True
            logger.warning(
                f"{sentence.place or sentence.document}: the date {written[:40]!r} does not name "
                "one day for certain, so words such as 'yesterday' get no date in documents like "
                "this one. Write dates as 2019-03-14."
            )
        tense = _tense(row, sentence, verb) if written_on else None
        found = {calendar.iso_date(time, written_on, tense) for time in row["time"].split("; ")}
        dates = sorted(filter(None, found), key=len)
        return dates[-1] if dates and all(map(dates[-1].startswith, dates)) else None

    def _written_date(self, sentence: Sentence) -> str | None:
        """Return the date of the sentence's document as it is written, if it has one."""
        extra = sentence.extra or {}
        if self.column is None:
            value = extra.get("date") if _is_mail(sentence) else None
        else:
            names = [name for name in extra if _folded(name) == _folded(self.column)]
            if not names and extra and not _is_mail(sentence):
                remedy = f"Choose `date_column` from {', '.join(map(repr, extra))}"
                raise WhodidError(f"there is no column {self.column!r}", remedy, sentence.place)
            value = extra.get(names[0] if names else "date")
        return None if value is None else str(value).strip()


def _folded(name: str) -> str:
    return name.strip().casefold()


def _is_mail(sentence: Sentence) -> bool:
    return not {"from", "subject"}.isdisjoint(sentence.extra or ())


def _tense(row: dict[str, Any], sentence: Sentence, verb: int) -> "Tense":
    """Tell whether the event lies before or after the document's date, if the sentence shows it."""
    if any(map(_YEAR.fullmatch, sentence.words)):
        return None  # its "in June" may belong to that year
    if row["status"] in _STATUSES_AHEAD:
        return "future"
    before = {word.lower() for word in sentence.words[max(verb - _AUXILIARY_REACH, 0) : verb]}
    if row["status"] not in _STATUSES_BEHIND or before & _PRESENT_AUXILIARIES:
        return None
    word = sentence.words[verb].lower()
    is_past_form = word != (row["lemma"] or word) and not word.endswith(("s", "ing"))
    return "past" if is_past_form or before & _PAST_AUXILIARIES else None
