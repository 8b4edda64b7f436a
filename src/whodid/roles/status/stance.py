"""The stance that a text takes towards an event, and how one stance composes with another.

This extends the polarities of Nairn, Condoravdi and Karttunen (2006) with a mode, so that "must
not forget to pay" is worked out in the same way as "did not forget to pay".
"""

from functools import cache
from typing import NamedTuple

STATUSES = (
    *("asked", "denied", "forbidden", "negated", "required", "permitted", "possible", "future"),
    *("conditional", "reported", "fact"),
)
# Where two modes hold of one event, the later one wins. "Alleged" is reported with doubt.
MODES = (
    *("fact", "reported", "alleged", "conditional", "future", "permitted", "required"),
    *("possible", "denied", "asked"),
)
EFFECTS = frozenset({*MODES, "negated", "forbidden", "attempted", "presupposed"})
RULES = ("required", "permitted")
_UNSETTLED = ("possible", "denied", "asked")  # nothing that lies inside these is settled either


class Signature(NamedTuple):
    """What a word implies about its complement when the word is affirmed, and when it is negated.

    "Forget to" is `Signature("negated", "fact")`. Each half is one of the `EFFECTS`.
    """

    affirmed: str
    negated: str
    has_speaker: bool = False  # the complement is the words or the belief of the word's subject


class Stance(NamedTuple):
    """A mode with a polarity. "Must not pay" is the mode `required`, and is negative."""

    mode: str
    is_negative: bool = False

    @property
    def is_real(self) -> bool:
        """Whether the event is presented as having taken place."""
        return not self.is_negative and self.mode in ("fact", "reported")

    @property
    def status(self) -> str:
        if not self.is_negative or self.mode in _UNSETTLED:
            return "reported" if self.mode == "alleged" else self.mode
        return {"required": "forbidden", "permitted": "possible"}.get(self.mode, "negated")

    def at_least(self, mode: str) -> "Stance":
        """This stance in another mode, if that mode wins over its own."""
        return Stance(max(self.mode, mode, key=MODES.index), self.is_negative)


FACT, REPORTED, POSSIBLE = Stance("fact"), Stance("reported"), Stance("possible")
NOT = Signature("negated", "fact")
SAME = Signature("fact", "negated")
MIGHT = Signature("possible", "possible")


def effect_of(signature: Signature, outer: Stance) -> str:
    return signature.negated if outer.is_negative else signature.affirmed


@cache
def composed(outer: Stance, signature: Signature) -> Stance:
    """The stance towards a word's complement, given the stance towards the word.

    >>> composed(composed(Stance("required"), NOT), Signature("negated", "fact")).status
    'required'
    """
    effect = effect_of(signature, outer)
    if effect == "attempted":  # to forbid the attempt is to forbid the deed
        return outer if outer.mode in RULES else Stance(outer.mode).at_least("possible")
    if effect in ("fact", "negated"):
        return Stance(outer.mode, is_negative=effect == "negated")
    inner = Stance("required", is_negative=True) if effect == "forbidden" else Stance(effect)
    if outer.mode in _UNSETTLED:
        return Stance(outer.mode)
    if outer.mode not in RULES:
        return inner.at_least(outer.mode)
    if inner.mode in ("future", "conditional", outer.mode):  # "must agree to pay"
        return Stance(outer.mode, inner.is_negative)
    # "Shall be entitled to pay" grants a right, but "must say that it paid" settles nothing.
    return inner if inner.mode == "permitted" else POSSIBLE
