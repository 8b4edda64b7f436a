"""The days that a question asks about, as in "before March 2021", for comparing with `date`."""

import re
from typing import NamedTuple

from whodid.tasks.events.calendar import iso_date
from whodid.tasks.questions.frames import Mention

_EARLIEST, _LATEST = "0", "9"
_AFTER_ITS_DAYS = "~"  # "2021~" sorts after every date in 2021
_DECADE = re.compile(r"the (\d{3})0s")
_TWO_DATES = re.compile(r"(?:between|from) (.+) (?:and|to|until) (.+)")
_ONLY_OF_TIMES = ("before", "after", "since", "until", "during", "on", "in")


class Period(NamedTuple):
    """The dates in ISO 8601 that sort from `start` up to, but not including, `end`."""

    start: str
    end: str

    def holds(self, date: str) -> bool:
        """Return whether all of a day, a month or a year lies within it."""
        return self.start <= date and date + _AFTER_ITS_DAYS <= self.end


def period_of(given: Mention) -> Period | None:
    """Return None unless this participant of a question is a date, or a range of dates."""
    if given.cell != "time" and given.preposition not in _ONLY_OF_TIMES:
        return None
    text = re.sub(r" ?([-/]) ?", r"\1", given.text)  # as it was before it was split into words
    if both := _TWO_DATES.fullmatch(given.whole):
        first, last = map(iso_date, both.groups())
    elif decade := _DECADE.fullmatch(text):
        first, last = f"{decade[1]}0", f"{decade[1]}9"
    else:
        first = last = iso_date(text)
    if first is None or last is None:
        return None
    match given.preposition:
        case "before":
            return Period(_EARLIEST, first)
        case "by" | "until":
            return Period(_EARLIEST, last + _AFTER_ITS_DAYS)
        case "after":
            return Period(last + _AFTER_ITS_DAYS, _LATEST)
        case "since":
            return Period(first, _LATEST)
    return Period(first, last + _AFTER_ITS_DAYS)
