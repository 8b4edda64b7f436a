"""The one exception that a user's mistake raises.

A message names an option as Python does, as in `verbs_only` or `syntax='gold'`. The command line
passes every message through `with_flags`.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

_OPTION = re.compile(r"(the output's )?(?<![^\s(])`([a-z][a-z0-9_]*)(?:='([^']*)')?`")


class Place(NamedTuple):
    """A position in a file. Lines and pages count from 1."""

    file: str
    line: int | None = None
    page: int | None = None

    def __str__(self) -> str:
        if self.page is not None:
            return f"{self.file}, page {self.page}" + (f", line {self.line}" if self.line else "")
        return self.file if self.line is None else f"{self.file}:{self.line}"


class WhodidError(Exception):
    """An error that the user can fix, with its cause, its remedy and its place."""

    def __init__(self, cause: str, remedy: str, place: Place | None = None) -> None:
        super().__init__(cause, remedy, place)
        self.cause = cause
        self.remedy = remedy
        self.place = place

    def __str__(self) -> str:
        where = "" if self.place is None else f"{self.place}: "
        return f"{where}{self.cause}. {self.remedy}."


class NotSavedError(WhodidError):
    """A change could not be written to disk, and the project is unchanged."""


def missing_extra(extra: str, purpose: str) -> WhodidError:
    return WhodidError(
        f"{purpose} needs the '{extra}' extra, which is not installed",
        f'In a checkout of whodid, run: pip install ".[{extra}]"',
    )


def one_of(option: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise WhodidError(f"`{option}` cannot be {value!r}", f"Choose from {', '.join(choices)}")
    return value


def with_flags(message: str) -> str:
    """Return a message with each option spelled as on the command line."""

    def spelt(option: re.Match[str]) -> str:
        name = {"format": "to" if option[1] else "from"}.get(option[2], option[2])
        return " ".join(filter(None, ["--" + name.replace("_", "-"), option[3]]))

    return _OPTION.sub(spelt, message)
