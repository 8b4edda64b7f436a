"""Reading a phrase such as "in March 2019" or "last Tuesday" as a date in ISO 8601.

Patterns decide whether the whole phrase names one day, month or year, so "since 2019" and "in the
1990s" give nothing. The dateutil library reads the date and does the calendar's arithmetic.
Nothing depends on today, or on the machine's locale or time zone.
"""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal

from dateutil.parser import parser, parserinfo
from dateutil.relativedelta import relativedelta

# Whether an event lies before or after its document's date, which settles "on Monday".
Tense = Literal["past", "future"] | None

_LONGEST_PHRASE = 200  # characters
_LENGTHS = {"year": 4, "month": 7, "week": 10, "day": 10}  # of a date that is given to that unit
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_DAYS_AWAY = {
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0),
    **{"day before yesterday": -2, "yesterday": -1, "last night": -1},
    **{"tomorrow": 1, "day after tomorrow": 2},
}
_STEPS = {"last": -1, "this": 0, "next": 1}

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:1\d|2[01])\d\d"
_DAY_OR_MONTH = (
    rf"(?:{_WEEKDAY} (?:the )?)?(?:{_DAY}(?: of |[ -]){_MONTH}|{_MONTH}(?: (?:the )?{_DAY})?)"
)
_PART_OF_DAY = "morning|afternoon|evening|night"

_WITH_YEAR = re.compile(
    rf"{_DAY_OR_MONTH}(?: of | in |[ -]){_YEAR}"
    rf"|{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
)
_BARE_YEAR = re.compile(rf"(?:year )?({_YEAR})")
_WITHOUT_YEAR = re.compile(
    rf"(?:(last|this|next) )?({_DAY_OR_MONTH})(?: (?:of )?(last|this|next) year)?"
)
_NAMED_DAY = re.compile(rf"(?:(last|this|next) )?({_WEEKDAY})(?: (?:of )?(last|this|next) week)?")
_NEIGHBOURING_UNIT = re.compile(r"(last|this|next) (week|month|year)")
_UNITS_AGO = re.compile(rf"(\d{{1,3}}|a|{'|'.join(_COUNTS)}) (day|week|month|year)s? ago")
_HAS_DAY = re.compile(r"(?<!\d)\d\d?(?!\d)")
_HAS_YEAR = re.compile(r"\d{4}|\d\d?[-/. ]\w+[-/. ]\d\d")

# These may stand around a date without moving it to another day, month or year.
_CLOCK = re.compile(
    r"(?:\b(?:at|about|around|approximately) )*\b"
    r"(?:noon\b|\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b\.?|\d\d?:\d\d(?::\d\d)?)"
    r"(?: (?:utc|gmt|[a-z]{1,2}[sd]t|local time)\b)?"
)
_BEFORE = re.compile(
    r"(?:(?:on|in|during|early|earlier|late|later|mid|back|just|only|sometime)[ -]"
    r"|the (?!(?:last|next) (?!half|quarter))"  # "the last week" is any seven days
    r"|(?:(?:at|towards?|near) the )?(?:start|beginning|middle|end) of "
    rf"|(?:spring|summer|autumn|fall|{_PART_OF_DAY})(?: of)? "
    r"|(?:first|second|third|fourth|last) (?:half|quarter) of |q[1-4] (?:of )?)*"
)
_AFTER = re.compile(
    rf"(?<!this)(?<!last) (?:in the )?(?:{_PART_OF_DAY})$| (?:when|while|at the age|aged) .*|\.$"
)


class _FixedCenturies(parserinfo):  # type: ignore[misc]  # dateutil has no annotations
    """Reads a year of two digits as POSIX does. dateutil's own rule moves with today's date."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if century_specified or year >= 100:
            return year
        return year + (1900 if year >= 69 else 2000)


_PARSER = parser(_FixedCenturies())


@lru_cache(1 << 12)
def iso_date(phrase: str, written_on: date | None = None, tense: Tense = None) -> str | None:
    """Return the year, month or day that a phrase names, or None if it names none or several."""
    words = " ".join(phrase[:_LONGEST_PHRASE].lower().replace(",", " ").split())
    words = _AFTER.sub("", " ".join(_CLOCK.sub("", words).split()))
    words = _BEFORE.sub("", words, count=1)
    if year := _BARE_YEAR.fullmatch(words):
        return year[1]
    if _WITH_YEAR.fullmatch(words):
        day = _unambiguous(words, datetime(2000, 1, 1))
        return _to_unit(day, _unit_of(words)) if day else None
    try:
        return _relative(words, written_on, tense) if written_on else None
    except (OverflowError, ValueError):  # it lies outside the years 1 to 9999
        return None


@lru_cache(1 << 12)
def whole_date(text: str) -> date | None:
    """Read a document's date, which must give one day of one year. It may have a time of day."""
    if len(text) > _LONGEST_PHRASE or not _HAS_YEAR.search(text):
        return None
    # A part that the text lacks is taken from the default, so two defaults show that it is lacking.
    first, second = (_unambiguous(text, datetime(*parts)) for parts in ((2000, 1, 1), (2004, 3, 2)))
    return first if first == second else None


def _unambiguous(text: str, default: datetime) -> date | None:
    """Parse a date, unless it could have its day or its month first, as "03/04/2019" could."""
    orders = [True, False]
    if re.match(r"\s*\d{4}", text):
        orders = [False]
    elif re.match(r"\s*\d\d?\.\d", text):  # no country writes its months first with dots
        orders = [True]
    try:
        days = {_PARSER.parse(text, default, ignoretz=True, dayfirst=o).date() for o in orders}
    except (OverflowError, ValueError):
        return None
    return days.pop() if len(days) == 1 else None


def _unit_of(words: str) -> str:
    return "day" if _HAS_DAY.search(words) else "month"


def _to_unit(day: date, unit: str) -> str:
    return day.isoformat()[: _LENGTHS[unit]]


def _moved(day: date, count: int, unit: str) -> date:
    steps = {"year": relativedelta(years=1), "month": relativedelta(months=1)}
    moved: date = day + steps.get(unit, relativedelta(days=7 if unit == "week" else 1)) * count
    return moved


def _relative(words: str, written_on: date, tense: Tense) -> str | None:
    if words in _DAYS_AWAY:
        return _moved(written_on, _DAYS_AWAY[words], "day").isoformat()
    if found := _UNITS_AGO.fullmatch(words):
        count, unit = found.groups()
        number = (
            int(count) if count.isdecimal() else 1 if count == "a" else _COUNTS.index(count) + 1
        )
        return _to_unit(_moved(written_on, -number, unit), unit)
    if found := _NEIGHBOURING_UNIT.fullmatch(words):
        step, unit = found.groups()
        day = _moved(written_on, _STEPS[step], unit)
        return _month_or_year_of_week(day) if unit == "week" else _to_unit(day, unit)
    if found := _NAMED_DAY.fullmatch(words):
        return _named_day(found, written_on, tense)
    if found := _WITHOUT_YEAR.fullmatch(words):
        return _in_some_year(found, written_on, tense)
    return None


def _monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def _month_or_year_of_week(day: date) -> str | None:
    monday = _monday_of(day)
    for unit in "month", "year":
        if _to_unit(monday, unit) == _to_unit(monday + timedelta(6), unit):
            return _to_unit(monday, unit)
    return None


def _named_day(found: re.Match[str], written_on: date, tense: Tense) -> str | None:
    """Resolve "last Tuesday", "on Tuesday" or "on Tuesday of next week"."""
    step, name, week = found.groups()
    this_week = _monday_of(written_on) + timedelta(_PARSER.info.weekday(name[:3]) or 0)
    if week:
        return _moved(this_week, _STEPS[week], "week").isoformat()
    days = [_moved(this_week, count, "week") for count in (-1, 0, 1)]
    return _chosen([day.isoformat() for day in days], written_on.isoformat(), step, tense)


def _in_some_year(found: re.Match[str], written_on: date, tense: Tense) -> str | None:
    """Resolve "last March", "on 14 March" or "in March of last year"."""
    step, words, year = found.groups()
    unit, in_years = _unit_of(words), []
    for count in -1, 0, 1:
        if (
            day := _unambiguous(f"{words} {written_on.year + count}", datetime(2000, 1, 1))
        ) is None:
            return None
        in_years.append(_to_unit(day, unit))
    if year:
        return in_years[1 + _STEPS[year]]
    return _chosen(in_years, _to_unit(written_on, unit), step, tense)


def _chosen(dates: list[str], now: str, step: str | None, tense: Tense) -> str | None:
    """Choose one of three dates, which lie in the last week or year, in this one and the next."""
    last, current, following = dates
    if step == "last":
        return current if current < now else last
    if step == "next":  # on a Monday, people disagree on which day "next Friday" is
        return following if current <= now else None
    if tense == "past":
        return current if current <= now else last
    if tense == "future":
        return current if current >= now else following
    return current if step == "this" and current >= now else None
