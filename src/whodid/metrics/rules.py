"""The conventions in which the official scorers differ: what is an item, and when two match."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Span
from whodid.core.spelling import CONTINUATION

# A role with its place: a head word, or the pieces of a span.
Item = tuple[str, Hashable]

_SUPPORT = "SU"
_VERB = "V"


@dataclass(frozen=True, kw_only=True)
class Rules:
    """One official scorer's conventions."""

    name: str
    matches: tuple[str, ...] = ("head", "span")  # in order of preference
    numeric_senses: bool = True
    skip_support: bool = False
    pair_by_lemma: bool = False
    charge_invented: bool = True
    proposition_needs_sense: bool = True

    def same_sense(self, gold: str | None, system: str | None) -> bool:
        """Tell whether two senses match. If the gold has no sense, any sense matches."""
        return gold is None or (system is not None and self._sense(gold) == self._sense(system))

    def _sense(self, roleset: str) -> str:
        lemma, _, sense = roleset.partition(".")
        if not lemma or not sense or "." in sense:
            sense = roleset
        if self.numeric_senses and sense.isascii() and sense.isdigit():
            return sense.lstrip("0")
        return sense

    def scored(self, frame: Frame) -> bool:
        sense = frame.predicate.sense
        return not (self.skip_support and sense is not None and self._sense(sense) == _SUPPORT)

    def items(self, frame: Frame | None, match: str) -> set[Item]:
        if frame is None:
            return set()
        found = _head_items(frame) if match == "head" else _span_items(frame)
        return {item for item in found if item[0] != _SUPPORT} if self.skip_support else found


_CONLL08 = Rules(name="conll08", numeric_senses=False, skip_support=True)
_CONLL12 = Rules(name="conll12", matches=("span", "head"), proposition_needs_sense=False)
RULES = {
    rules.name: rules
    for rules in (
        Rules(name="conll09"),
        _CONLL08,
        replace(_CONLL08, name="conll08+su", skip_support=False),
        replace(_CONLL12, name="conll05", pair_by_lemma=True, charge_invented=False),
        _CONLL12,
    )
}


def choose_rules(name: str, match: str | None, charge_invented: bool | None) -> Rules:
    """Return the rules with this name, changed by `match` and `charge_invented` if given."""
    if name not in RULES:
        raise WhodidError(f"there are no rules named {name!r}", f"Choose from {', '.join(RULES)}")
    rules = RULES[name]
    if match is not None:
        if match not in rules.matches:
            raise WhodidError(f"cannot match arguments by {match!r}", "Choose head or span")
        rules = replace(rules, matches=(match,))
    return rules if charge_invented is None else replace(rules, charge_invented=charge_invented)


def first_lacking(frame: Frame, match: str) -> str | None:
    """Return the role of the first argument that lacks the head or span that `match` needs."""
    if match == "span":
        return next((a.role for a in frame.arguments if a.span is None), None)
    # The later pieces of a discontinuous span need no head: the first piece has it.
    headed = {a.role.removeprefix(CONTINUATION) for a in frame.arguments if a.head is not None}
    for argument in frame.arguments:
        whole = argument.role.removeprefix(CONTINUATION)
        if argument.head is None and (whole == argument.role or whole not in headed):
            return argument.role
    return None


def _head_items(frame: Frame) -> set[Item]:
    return {(a.role, a.head) for a in frame.arguments if a.head is not None}


def _span_items(frame: Frame) -> set[Item]:
    """Return a frame's arguments as roles with their spans, leaving out the verb itself.

    A `C-X` argument joins the latest `X`, or starts a new one if there is none.
    """
    wholes: list[tuple[str, list[Span]]] = []
    latest: dict[str, list[Span]] = {}
    for span, label in sorted((a.span, a.role) for a in frame.arguments if a.span is not None):
        role = label.removeprefix(CONTINUATION)
        if role == label or role not in latest:
            latest[role] = []
            wholes.append((role, latest[role]))
        latest[role].append(span)
    return {(role, tuple(pieces)) for role, pieces in wholes if role != _VERB}
