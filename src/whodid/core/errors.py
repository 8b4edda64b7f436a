"""The one exception that a user's mistake raises."""

from collections.abc import Collection
from typing import NamedTuple


class Place(NamedTuple):
    """Where in a file something stands. Lines count from 1."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class WhodidError(Exception):
    """Something the user can put right: what is wrong, what to do about it, and where."""

    def __init__(self, cause: str, remedy: str, place: Place | None = None) -> None:
        super().__init__(cause, remedy, place)
        self.cause = cause
        self.remedy = remedy
        self.place = place

    def __str__(self) -> str:
        where = "" if self.place is None else f"{self.place}: "
        return f"{where}{self.cause}. {self.remedy}."


def missing_extra(extra: str, purpose: str) -> WhodidError:
    return WhodidError(
        f"{purpose} needs the '{extra}' extra, which is not installed",
        f'In a checkout of whodid, run: pip install ".[{extra}]"',
    )


def one_of(option: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise WhodidError(f"--{option} cannot be {value!r}", f"Choose from {', '.join(choices)}")
    return value
