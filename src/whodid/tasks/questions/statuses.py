"""Choosing the statuses that suit a question: "Acme paid" does not answer "Who must pay?"."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from whodid.tasks.questions.frames import Frame

UNKNOWN = ""  # stands for the empty status, from a model that cannot tell what happened
STATUSES = (
    *("fact", "reported", "negated", "denied", "possible", "future", "required", "permitted"),
    *("forbidden", "conditional", "asked"),
)
HAPPENED = ("fact", "reported", UNKNOWN)
_FUTURE_MODALS = ("will", "wo", "would", "'ll")


@dataclass(frozen=True)
class Mood:
    """The statuses that make a question's statement true, and those that make it false.

    What is `failing_that` answers only if nothing else does, as a fact does for "Who might pay?".
    """

    true: tuple[str, ...]
    false: tuple[str, ...] = ()
    failing_that: tuple[str, ...] = ()
    looks_ahead: bool | None = None  # whether it is about the future, where that matters
    allows_hearsay: bool = False

    def verdict(self, frame: Frame) -> bool | None:
        """Return True if an event supports the statement, False if it denies it, or else None."""
        status = frame.row["status"] or UNKNOWN
        if status == "reported" and _is_doubted(frame.row) and not self.allows_hearsay:
            return None
        if status == "negated" and self.looks_ahead not in (None, _looks_ahead(frame)):
            return None  # "Acme will not pay" does not say whether it paid, nor the reverse
        if status in self.true:
            return True
        return False if status in self.false else None

    def negated(self) -> "Mood":
        return replace(self, true=self.false, false=self.true, failing_that=())


# What answers "What happens if ...".
ANY_OUTCOME = Mood(("conditional", "future", "required", "permitted", "forbidden", "possible"))
_PLAIN = Mood(HAPPENED, ("negated",), looks_ahead=False)
_FUTURE = Mood(("future",), ("negated",), looks_ahead=True)
_REQUIRED = Mood(("required",), ("forbidden",))
_ABLE = Mood(("permitted", "possible"), ("forbidden", "negated"), (*HAPPENED, "conditional"))
_OF_MODAL = {
    "will": _FUTURE,
    **dict.fromkeys(("must", "shall", "should"), _REQUIRED),
    "may": Mood(("permitted", "possible"), ("forbidden",)),
    **dict.fromkeys(("can", "could"), _ABLE),
    **dict.fromkeys(
        ("might", "would"),
        Mood(
            ("possible", "conditional", "future", "permitted"),
            ("negated",),
            (*HAPPENED, "required"),
            allows_hearsay=True,
        ),
    ),
}
_OF_STATUS = {
    "future": _FUTURE,
    "required": _REQUIRED,
    "permitted": _OF_MODAL["may"],
    "forbidden": _REQUIRED.negated(),
}


def mood_of_auxiliary(auxiliary: str | None) -> Mood:
    return _OF_MODAL.get(auxiliary or "", _PLAIN)


def mood_of_status(status: str | None) -> Mood:
    """Return the mood of an event inside another, as "pay" is in "What did Acme agree to pay?"."""
    if status is None or status in HAPPENED:
        return Mood(HAPPENED, allows_hearsay=status == "reported")
    return _OF_STATUS.get(status, Mood((status,)))


def _is_doubted(row: Mapping[str, Any]) -> bool:
    return row["happened"] is not None and row["happened"] <= 0.5


def _looks_ahead(frame: Frame) -> bool:
    return any(m.role == "ARGM-MOD" and m.whole.lower() in _FUTURE_MODALS for m in frame.mentions)
