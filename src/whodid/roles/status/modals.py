"""What a modal means. "May" permits in "You may pay", and guesses in "It may rain"."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from whodid.roles.status.clauses import Clause, Part
from whodid.roles.status.signatures import base_forms, listed
from whodid.roles.status.stance import MIGHT, NOT, Signature
from whodid.roles.status.verbs import BE

WILL, WOULD = Signature("future", "possible"), Signature("conditional", "possible")
MUST = Signature("required", "possible")
MAY, CAN = Signature("permitted", "forbidden"), Signature("possible", "negated")

# The tense of the speech that a clause lies in. In past speech, "would" stands for "will".
Told = Literal["past", "present"] | None

_SOON = frozenset({"tomorrow", "tonight", "next"})
_PERSON_ENDINGS = ("er", "or", "ee", "ist", "ian")
_ABSTRACT_ENDINGS = ("ion", "ure", "ment", "ing", "ity", "ness", "age", "ance", "ence")


class Wording(NamedTuple):
    """A sentence's words as they are written, and in plain lower case."""

    written: Sequence[str]
    plain: Sequence[str]
    has_modifiers: bool  # words such as "perhaps", which few sentences have


def meaning_of(
    wording: Wording, clause: Clause, modal: str, *, negated: bool, told: Told
) -> Signature:
    """The signature of a modal that is not followed by a perfect."""
    subject = wording.plain[_head(clause.subject)] if clause.subject else ""
    opener = wording.plain[clause.subject.start] if clause.subject else ""
    is_addressed = bool(clause.subject and is_party(wording, clause.subject))
    is_addressed |= modal == "may" and opener in ("neither", "no")
    is_action = not _is_listed(clause, "states") and not clause.is_progressive
    # "You may damage it" is a warning, but "you may not damage it" is a ban.
    is_chosen = is_addressed and (negated or subject != "you")
    is_voluntary = is_action and (is_chosen or not _is_listed(clause, "mishaps"))
    match modal:
        case "will":
            return WILL
        case "would" | "'d":
            return WILL if told == "past" and clause.word != "like" else WOULD
        case "shall":
            return WILL if subject in ("i", "we") or _declares(wording.plain, clause) else MUST
        case "must" | "should" | "ought" | "need":
            return MUST
        case "may" if _is_left_open(wording.plain, clause):
            return MIGHT
        case "may" if told and not is_addressed:  # in the news, it is a forecast
            return MIGHT
        case "could" if wording.plain[clause.start - 1] == "before":
            return NOT
        case "may" if is_voluntary and not _is_forecast(wording.plain, clause):
            is_passive = clause.is_past_form
            is_agent = is_passive or not clause.subject or is_person(wording, clause.subject)
            return MAY if is_agent or is_addressed else MIGHT
        case "can" if is_voluntary and is_addressed:
            return MAY
        case "can" | "could" | "dare":
            return CAN
    return MIGHT


def is_soon(words: Sequence[str], clause: Clause) -> bool:
    """Whether a clause has a time such as "tomorrow" or "next week"."""
    for part in clause.parts:
        if part.role == "ARGM-TMP" and words[part.start] in _SOON:
            return words[part.start] != "next" or part.end - part.start == 2
    return False


def _is_listed(clause: Clause, name: str) -> bool:
    """Whether the verb is in one of the plain lists. A light verb, as in "have a look", is not."""
    forms = (clause.word, clause.lemma) if clause.lemma else base_forms(clause.word)
    return not clause.is_light and not listed(name).isdisjoint(forms)


def _declares(words: Sequence[str], clause: Clause) -> bool:
    """Whether "shall" declares how things stand, as in "shall be liable" and "shall apply"."""
    following = words[clause.index + 1 : clause.index + 3] if clause.word in BE else ()
    has_object = any(part.is_core and part.start == clause.index + 1 for part in clause.parts)
    if clause.word in ("apply", "terminate") and has_object and words[clause.index + 1] != "to":
        return False
    return _is_listed(clause, "declared") or not listed("declared").isdisjoint(following)


def _is_left_open(words: Sequence[str], clause: Clause) -> bool:
    """Whether "may" is as in "may or may not pay" or in "any claim that may be made"."""
    start = clause.group.start
    is_passive = clause.is_past_form and bool(clause.group.auxiliaries)
    is_any = clause.subject is not None and words[clause.subject.start] in ("any", "all", "such")
    has_both = words[max(start - 2, 0) : start] == ["may", "or"]
    return has_both or (clause.link == "modifier" and is_passive and is_any)


def _is_forecast(words: Sequence[str], clause: Clause) -> bool:
    hedges = ("well", "soon", "yet", "never", "even", "eventually")
    return any(words[at] in hedges for at in clause.group.adverbs + clause.group.negations) or (
        is_soon(words, clause)
    )


def is_party(wording: Wording, part: Part) -> bool:
    """Whether an argument names one to whom rules are addressed, such as "you" or "the Company"."""
    head = _head(part)
    is_defined_term = wording.plain[head - 1] == "the" and wording.written[head].istitle()
    is_listed = not listed("parties").isdisjoint(base_forms(wording.plain[head]))
    return is_listed or (is_defined_term and wording.plain[head] in listed("persons"))


def _head(part: Part) -> int:
    return part.last if part.head is None else part.head


def is_person(wording: Wording, part: Part, *, or_rule: bool = False) -> bool:
    """Whether an argument names a person or an organization, or else a rule if `or_rule`."""
    head = _head(part)
    forms = base_forms(wording.plain[head])
    names = ("parties", "persons", "rules") if or_rule else ("parties", "persons")
    if any(not listed(name).isdisjoint(forms) for name in names):
        return True
    if not listed("things").isdisjoint(forms) or forms[0] in ("it", "this", "that", "these"):
        return False
    is_plural = len(forms) > 1 and forms[0].endswith("s")
    is_common = is_plural or forms[0].endswith(_ABSTRACT_ENDINGS)
    is_capital_telling = head > 0 and not wording.written[head - 1].isupper()
    is_name = wording.written[head][0].isupper() and (is_capital_telling or not is_common)
    return is_name or forms[0].removesuffix("s").endswith(_PERSON_ENDINGS)
