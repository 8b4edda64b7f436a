"""Choosing events by participant, event, status, date and file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Bools
from whodid.core.errors import WhodidError
from whodid.tasks.exploring.index import Index
from whodid.tasks.questions.statuses import STATUSES

_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?)?", re.ASCII)
_SUGGESTIONS = 20


@dataclass(frozen=True, kw_only=True)
class Filter:
    """An event must pass every part that is not empty."""

    participant: str = ""
    event: str = ""  # one word, or several with commas between them
    statuses: Sequence[str] = ()
    since: str = ""
    until: str = ""
    file: str = ""


class Selection:
    """The events that pass a filter, marked in `events`."""

    def __init__(self, index: Index, wanted: Filter) -> None:
        self.index = index
        marks = np.ones(len(index), bool)
        if participant := wanted.participant.strip():
            phrases = index.participants.matching(participant)
            marks &= np.logical_or.reduce([phrases.take(codes) for codes in index.phrases])
        if event := wanted.event.replace(",", " ").strip():
            marks &= index.lemmas.where(_lemmas(index, wanted.event))
        if dates := wanted.since.strip() + wanted.until.strip():
            marks &= index.dates.where(_dates(index, wanted.since.strip(), wanted.until.strip()))
        self._files = _files(index, wanted.file.strip())
        self._of_any_status = marks & index.files.where(self._files)
        statuses = [not wanted.statuses or s in wanted.statuses for s in index.statuses.values]
        self.events = self._of_any_status & index.statuses.where(statuses)
        self.has_whole_files = not (participant or event or dates or wanted.statuses)

    def sentences(self) -> NDArray[np.intp]:
        """Return the places of the events' sentences, or of all the sentences of whole files."""
        if self.has_whole_files:
            return np.flatnonzero(self.index.sentence_files.where(self._files))
        marks = np.zeros(len(self.index.sentence_ids), bool)
        marks[self.index.sentence_of[self.events]] = True
        return np.flatnonzero(marks)

    def summary(self) -> dict[str, Any]:
        """Count the events, and suggest what to type. A status is counted as if it were chosen."""
        index, events = self.index, self.events
        counts = dict(
            zip(index.statuses.values, index.statuses.counts(self._of_any_status), strict=True)
        )
        names = index.agents.counts(events) + index.patients.counts(events)
        return {
            "count": int(np.count_nonzero(events)),
            "total": len(index),
            "statuses": {name: int(counts[name]) for name in (*STATUSES, "") if name in counts},
            "suggestions": {
                "participant": _commonest(names, index.participants.names),
                "event": _commonest(index.lemmas.counts(events), index.lemmas.values),
                "file": _commonest(index.files.counts(events), index.files.values),
            },
        }


def largest(values: NDArray[Any], most: int) -> NDArray[np.intp]:
    """Return the places of the largest values above 0, largest first. The earlier wins a tie."""
    places = np.flatnonzero(values > 0)
    if len(places) > most:
        places = places[values[places] >= np.sort(values[places])[-most]]
    return places[np.argsort(-values[places], kind="stable")[:most]]


def _commonest(counts: NDArray[np.intp], values: Sequence[str]) -> list[str]:
    return [values[code + 1] for code in largest(counts[1:], _SUGGESTIONS)]


def _lemmas(index: Index, typed: str) -> Bools:
    """Mark the lemmas of each word. A word that no event has may be unfinished."""
    marks, known = np.zeros(len(index.lemmas.values), bool), index.lemmas_of_word
    for word in filter(None, map(str.strip, typed.casefold().split(","))):
        for form in [word] if word in known else (f for f in known if f.startswith(word)):
            marks[list(known[form])] = True
    return marks


def _files(index: Index, typed: str) -> list[bool]:
    """Mark the file of this name, or else those that have it as a part of their name."""
    if typed in index.files.values:
        return [name == typed for name in index.files.values]
    part = typed.casefold()
    return [part in name for name in index.folded_files]


def _dates(index: Index, since: str, until: str) -> list[bool]:
    """Mark the dates that lie wholly in a range. So "2019" is not known to lie in March 2019."""
    for given in filter(None, (since, until)):
        if not _DATE.fullmatch(given):
            raise WhodidError(f"{given!r} is not a date", "Write it as 2019, 2019-03 or 2019-03-14")
    first, last = _days(since or "0000")[0], _days(until or "9999")[1]
    spans = (date and _days(date) for date in index.dates.values)
    return [bool(span) and first <= span[0] and span[1] <= last for span in spans]


@lru_cache(2**16)
def _days(date: str) -> tuple[str, str]:
    """Return bounds on the days of a year, a month or a day, which compare as strings."""
    return date + "0000-01-01"[len(date) :], date + "9999-12-31"[len(date) :]
