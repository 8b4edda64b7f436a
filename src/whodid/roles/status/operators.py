"""What a clause says of its own event: its negation, its modal and its adverbs, as signatures."""

# ruff: noqa: SIM905

from collections.abc import Sequence
from typing import NamedTuple

from whodid.roles.status.clauses import PREPOSITIONS, Clause, Part
from whodid.roles.status.signatures import base_forms, listed, modifiers
from whodid.roles.status.stance import NOT, Signature
from whodid.roles.status.verbs import BE, HAVE, VerbGroup, is_adverb

_WILL, _WOULD = Signature("future", "possible"), Signature("conditional", "possible")
_MUST, _MIGHT = Signature("required", "possible"), Signature("possible", "possible")
_MAY, _CAN = Signature("permitted", "forbidden"), Signature("possible", "negated")
_WIDER_NEGATION = (_MAY, _CAN)  # "may not" denies the permission; "must not" requires the absence

_NEGATIVE_PRONOUNS = frozenset("no nobody noone no-one none nothing neither nowhere never".split())
_NOT_NEGATIVE = frozenset("but less fewer more later earlier sooner doubt matter wonder .".split())
_NEGATIVE_ADJUNCTS = frozenset(
    "circumstances circumstance event case point stage way means account occasion condition".split()
)
_SCALES = frozenset({"double", "triple", "treble", "quadruple", "halve"})  # "nearly doubled"
_SOON = frozenset({"tomorrow", "tonight", "next"})
_PERSON_ENDINGS = ("er", "or", "ee", "ist", "ian")


class Wording(NamedTuple):
    """A sentence's words as they are written, and in plain lower case."""

    written: Sequence[str]
    plain: Sequence[str]


class Auxiliaries(NamedTuple):
    """What a verb's group says, together with what it shares with the verb that it follows."""

    modal: str | None = None
    is_negated: bool = False
    is_perfect: bool = False
    is_passive: bool = False
    is_past: bool = False
    is_imperative: bool = False


def auxiliaries_of(words: Sequence[str], clause: Clause, shared: Auxiliaries) -> Auxiliaries:
    """Read a verb's group. `shared` is that of the verb it follows, if it is coordinated."""
    group = clause.group
    found = [words[at] for at in group.auxiliaries]
    is_perfect = not HAVE.isdisjoint(found)
    is_tensed_itself = not found and group.modal is None and not group.has_to
    own = Auxiliaries(
        modal=group.modal or _modal_of_frame(words, clause),
        is_negated=bool(group.negations) or _frame_is_negated(words, clause),
        is_perfect=is_perfect,
        is_passive=bool(found) and found[0] in BE and clause.is_past_form,
        is_past=not {"did", "was", "were"}.isdisjoint(found)
        or (is_perfect and group.modal is None)
        or (is_tensed_itself and clause.is_past_form),
    )
    first = clause.follows
    if first is None or group.is_tensed or group.has_to:
        return own
    if not found and clause.is_past_form != first.is_past_form and not clause.is_base_form:
        return own  # "did not pay and left"
    if not found and not clause.is_base_form and first.is_base_form:
        return own  # "does not pay and leaves"
    joint = words[max(group.start - 1, 0)]
    is_marked = any(part.role == "ARGM-NEG" for part in clause.parts)
    keeps_negation = joint != "but" and (joint != "and" or is_marked or shared.modal is not None)
    return shared._replace(
        is_negated=bool(group.negations) or (shared.is_negated and keeps_negation),
        is_passive=own.is_passive or (shared.is_passive and clause.is_past_form),
    )


def _is_first_tensed(clause: Clause) -> bool:
    return clause.form == "that" and clause.follows is None and clause.link != "modifier"


def _modal_of_frame(words: Sequence[str], clause: Clause) -> str | None:
    """The frame's nearest modal, for a verb that stands too far from it for the verb group."""
    if clause.group.is_tensed or not _is_first_tensed(clause):
        return None
    if not (clause.is_base_form or clause.group.auxiliaries):
        return None
    places = [p.start for p in clause.parts if p.role == "ARGM-MOD" and p.start < clause.index]
    return words[max(places)] if places else None


def _frame_is_negated(words: Sequence[str], clause: Clause) -> bool:
    """Whether the frame has a negation that the verb group lacks, as in "is not" and "paid not"."""
    group = clause.group
    for part in clause.parts:
        if part.role != "ARGM-NEG" or words[part.end : part.end + 1] in (["only"], ["just"]):
            continue
        if part.start > clause.index:
            return True
        if _is_first_tensed(clause) and not group.is_tensed and words[part.start] != "no":
            return True
    after = words[clause.index + 1 : clause.index + 3]
    is_copula = clause.word in BE
    return is_copula and after[:1] in (["not"], ["never"]) and after[1:] not in (["only"], ["just"])


def negative_word(words: Sequence[str], part: Part) -> int | None:
    """The word by which an argument negates its clause, as "nobody" and "at no time" do."""
    at = part.start
    if words[at] in PREPOSITIONS and at + 1 < part.end:
        at += 1
        if not part.is_core:
            following = words[at + 1] if at + 1 < part.end else ""
            is_never = following in _NEGATIVE_ADJUNCTS or (following, words[at - 1]) == (
                "time",
                "at",
            )
            return at if words[at] == "no" and is_never else None
    elif not part.is_core and words[at] != "nowhere":
        return None
    following = words[at + 1] if at + 1 < part.end else ""
    if words[at] == "not":
        return at if following in ("a", "one", "even") and at < part.clause.index else None
    is_answer = words[at] == "no" and (not following or following[0].isdigit())
    if words[at] in _NEGATIVE_PRONOUNS and following not in _NOT_NEGATIVE and not is_answer:
        return at
    return None


def operators_of(
    wording: Wording, clause: Clause, verb: Auxiliaries, *, is_negated: bool, is_told: bool
) -> list[Signature]:
    """The clause's own signatures, from the outermost in.

    `is_told` means that it lies in past speech, where "would" stands for "will".
    """
    words = wording.plain
    operators = [modifiers()[words[at]] for at in _modifying_words(words, clause)]
    modal = _modal(wording, clause, verb, is_told=is_told)
    if modal is None and clause.form == "that" and not verb.is_past and _is_soon(words, clause):
        modal = _WILL
    if is_negated and modal not in (_MUST, _MAY, _CAN) and _is_delayed(words, clause):
        is_negated = False
    if modal is None:
        return [*operators, NOT] if is_negated else operators
    if not is_negated or (modal is _WOULD and verb.is_perfect):  # "would not have" denies nothing
        return [*operators, modal]
    if verb.modal == "need":
        return [*operators, NOT, _MUST]
    return [*operators, NOT, modal] if modal in _WIDER_NEGATION else [*operators, modal, NOT]


def _modifying_words(words: Sequence[str], clause: Clause) -> list[int]:
    """The places of words such as "perhaps" and "alleged" that bear on the clause's event."""
    if clause.form == "noun":
        places = set(range(clause.start, clause.index))
    else:
        places = set(clause.group.adverbs)
        if clause.form == "that":
            adverbs = (p for p in clause.parts if p.end - p.start <= 2 and not p.is_core)
            places |= {part.end - 1 for part in adverbs}
    return [
        at
        for at in sorted(places)
        if words[at] in modifiers() and not _is_degree(words, at, clause)
    ]


def _is_degree(words: Sequence[str], at: int, clause: Clause) -> bool:
    """Whether "almost" measures something else than the event, as in "almost always paid"."""
    if words[at] not in ("almost", "nearly"):
        return False
    if at > clause.index or clause.form == "noun" or clause.lemma in _SCALES:
        return True
    return is_adverb(words[at + 1]) or words[at + 1] in ("never", "all", "every")


def _is_soon(words: Sequence[str], clause: Clause) -> bool:
    return any(
        part.role == "ARGM-TMP"
        and words[part.start] in _SOON
        and (words[part.start] != "next" or part.end - part.start == 2)
        for part in clause.parts
    )


def _is_delayed(words: Sequence[str], clause: Clause) -> bool:
    """Whether the negation only puts the event off: "did not pay until May" says that it paid."""
    return any(
        words[part.start] in ("until", "till") and words[part.end - 1] != "now"
        for part in clause.parts
    )


def _modal(
    wording: Wording, clause: Clause, verb: Auxiliaries, *, is_told: bool
) -> Signature | None:
    modal = verb.modal
    if modal is None:
        return _MUST if verb.is_imperative else None
    if modal == "'d" and not (clause.is_base_form or clause.group.auxiliaries):
        return None  # it stands for "had"
    if modal in ("would", "'d"):
        return _WILL if is_told and not verb.is_perfect else _WOULD
    subject = wording.plain[_head(clause.subject)] if clause.subject else ""
    is_voluntary = _is_voluntary(wording.plain, clause)
    match modal:
        case "will":
            return _WILL
        case "shall":
            return _MUST if is_voluntary and subject not in ("i", "we") else _WILL
        case "must":
            return _MIGHT if verb.is_perfect else _MUST
        case "should" | "ought" | "need":
            return _MUST
        case "may" if is_voluntary and not verb.is_perfect:
            is_agent = verb.is_passive or not clause.subject or is_person(wording, clause.subject)
            return _MAY if is_agent and not _is_forecast(wording.plain, clause) else _MIGHT
        case "can" if is_voluntary and not listed("parties").isdisjoint(base_forms(subject)):
            return _MAY
        case "can" | "could" | "dare":
            return _CAN
    return _MIGHT


def _is_voluntary(words: Sequence[str], clause: Clause) -> bool:
    """Whether someone can choose to do it, so that it can be permitted or required."""
    group: VerbGroup = clause.group
    is_progressive = clause.word.endswith("ing") and bool(group.auxiliaries)
    forms = (clause.lemma,) if clause.lemma else base_forms(clause.word)
    return bool(clause.aliases and clause.entry) or (
        not is_progressive and listed("involuntary").isdisjoint(forms)
    )


def _is_forecast(words: Sequence[str], clause: Clause) -> bool:
    hedges = ("well", "soon", "yet", "never", "even", "eventually")
    return any(words[at] in hedges for at in clause.group.adverbs + clause.group.negations) or (
        _is_soon(words, clause)
    )


def _head(part: Part) -> int:
    return part.end - 1 if part.head is None else part.head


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
    is_name = wording.written[head][0].isupper() and (head > 0 or not is_plural)
    return is_name or forms[0].removesuffix("s").endswith(_PERSON_ENDINGS)
