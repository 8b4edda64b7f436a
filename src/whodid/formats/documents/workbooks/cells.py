"""The sheets, rows and cells that every workbook reader returns."""

import datetime
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

# As in 00042, 555-0100, (555) 010-0199 and INV-7.
_LIKE_A_CODE = re.compile(r"^0\d|\d(?:-|\) ?)\d|^[^\W\d_]+[-_#/]?\d")


class Merge(NamedTuple):
    """A cell that is merged with those below it. Columns count from 0, and rows from 1."""

    column: int
    last_row: int


class Grid(NamedTuple):
    rows: Iterable[tuple[int, list[Any]]]  # each with its number
    hidden_columns: Collection[int] = ()
    merges: Mapping[int, list[Merge]] = {}  # These are keyed by the row in which they begin.


class Sheet(NamedTuple):
    title: str
    is_hidden: bool
    read: Callable[[], Grid]


class NoValue(Enum):
    """Why a cell that is not empty has no value. Each is named as the run's summary counts it."""

    ERROR = "cells with an error such as #N/A"
    UNCALCULATED = "formulas with no stored result"

    def __str__(self) -> str:
        return "0"  # A row that has such a cell is then not taken for the header.


@dataclass(frozen=True, slots=True)
class Formatted:
    """A number or a date. As an id it is `shown`, and in any other column it is `value`."""

    value: Any
    shown: str

    def __str__(self) -> str:
        return self.shown


def number_cell(value: float, shown: str) -> Formatted | float:
    """Make the cell of a number. One that is shown as a code, such as 00042, stays that code."""
    # Scientific notation would hide an id's last digits.
    if shown == f"{value:.0f}" or "E+" in shown:
        return value
    is_code = value % 1 == 0 and bool(_LIKE_A_CODE.search(shown))
    return Formatted(shown if is_code else value, shown)


def date_cell(value: datetime.datetime, shown: str | None, *, shows_time: bool) -> Formatted:
    """Make the cell of a date, which gains no time of day that it lacked."""
    has_time = shows_time or value.time() != datetime.time()
    iso = value.isoformat() if has_time else value.date().isoformat()
    return Formatted(iso, shown or iso)
