"""The events that have a date: how many fall in each period, and a page of them in order."""

import calendar
import sqlite3
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from whodid.tasks.exploring.filters import Selection
from whodid.tasks.exploring.passages import events_with_spans

EVENTS_A_PAGE = 100

_MOST_BARS = 40
_YEARS_A_BAR = (1, 5, 10, 50, 100, 500)
_YEAR, _MONTH, _DAY = len("2019"), len("2019-03"), len("2019-03-14")

Period = tuple[str, str]  # the first and the last date of a bar, as a filter takes them


def timeline(store: sqlite3.Connection, selection: Selection, first: int) -> dict[str, Any]:
    """Return the timeline's bars and a page of events. `first` dated events precede the page."""
    index = selection.index
    counts = index.dates.counts(selection.events)
    by_date = {index.dates.values[code]: int(counts[code]) for code in np.flatnonzero(counts)}
    by_date.pop(None, None)
    in_order = index.by_date[selection.events[index.by_date]]
    first = max(min(first, len(in_order) - 1), 0) // EVENTS_A_PAGE * EVENTS_A_PAGE
    last = first + EVENTS_A_PAGE
    return {
        "bars": _bars(by_date) if by_date else [],
        "events": events_with_spans(store, index.event_ids[in_order[first:last]]),
        "first": first,
        "dated_count": len(in_order),
        "previous": first - EVENTS_A_PAGE if first else None,
        "next": last if last < len(in_order) else None,
    }


def _bars(by_date: Mapping[str, int]) -> list[dict[str, Any]]:
    """Count by years, by months or by days, as far as the dates are close and exact enough.

    A date that is vaguer than the bars, such as "2019" among months, is in none of them.
    """
    periods = _periods(by_date)
    length = len(periods[0][0])
    counts: Counter[str] = Counter()
    for date, count in by_date.items():
        counts[date[:length]] += count if len(date) >= length else 0
    return [
        {"since": since, "until": until}
        | {"count": sum(count for date, count in counts.items() if since <= date <= until)}
        for since, until in periods
    ]


def _periods(dates: Mapping[str, int]) -> list[Period]:
    first, last = int(min(dates)[:_YEAR]), int(max(dates)[:_YEAR])
    months = {date[:_MONTH] for date in dates if len(date) >= _MONTH}
    fits_months = 12 * (last - first + 1) <= _MOST_BARS and min(map(len, dates)) >= _MONTH
    if not (fits_months or (first == last and months)):
        step = next(step for step in _YEARS_A_BAR if last // step - first // step < _MOST_BARS)
        starts = range(first - first % step, last + 1, step)
        return [(f"{year:04}", f"{year + step - 1:04}") for year in starts]
    if len(months) > 1 or all(len(date) < _DAY for date in dates):
        years = range(first, last + 1)
        return [(f"{year:04}-{month:02}",) * 2 for year in years for month in range(1, 13)]
    (month,) = months
    _, days = calendar.monthrange(first, int(month[-2:]))
    return [(f"{month}-{day:02}",) * 2 for day in range(1, days + 1)]
