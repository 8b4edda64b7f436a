"""What a clause says of its own event: its negation, its modal and its adverbs, as signatures."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from whodid.roles.status.clauses import DETERMINERS, Clause
from whodid.roles.status.modals import (
    CAN,
    MAY,
    MUST,
    WILL,
    WOULD,
    Told,
    Wording,
    is_soon,
    meaning_of,
)
from whodid.roles.status.signatures import listed, modifiers
from whodid.roles.status.stance import MIGHT, NOT, Signature
from whodid.roles.status.verbs import BE, HAVE, TENSED, is_adverb
from whodid.text.marks import before_mark

_HABITUAL = frozenset(
    {"often", "sometimes", "occasionally", "frequently", "regularly", "routinely", "always"}
)
# "We could hear it" says that they heard it.
_PERCEIVING = {("could", "see"), *product(("can", "could"), ("hear", "smell", "feel"))}
_SCALES = frozenset({"double", "triple", "treble", "quadruple", "halve"})  # "nearly doubled"


class Auxiliaries(NamedTuple):
    """What a verb's group says, together with what it shares with the verb that it follows."""

    modal: str | None = None
    is_negated: bool = False
    is_perfect: bool = False
    tense: str = "present"  # or "past" or "perfect"
    is_imperative: bool = False


def auxiliaries_of(words: Sequence[str], clause: Clause, shared: Auxiliaries) -> Auxiliaries:
    """Read a verb's group. `shared` is that of the verb it follows, if it is coordinated."""
    group, first = clause.group, clause.follows
    if first and _shares_group(clause, first):
        joint = words[before_mark(words, group.start) - 1]
        is_marked = any(part.role == "ARGM-NEG" for part in clause.parts)
        is_parted = joint == "but" or (joint == "and" and not is_marked and not shared.modal)
        is_negated = bool(group.negations) or (shared.is_negated and not is_parted)
        return shared._replace(is_negated=is_negated)
    modal = group.modal or _modal_of_frame(words, clause)
    is_perfect, is_past = False, clause.is_past_form
    if group.auxiliaries:
        found = {words[at] for at in group.auxiliaries}
        is_perfect = not HAVE.isdisjoint(found)
        is_past = not found.isdisjoint(("did", "was", "were"))
    tense = "past" if is_past else "perfect" if is_perfect and not modal else "present"
    is_negated = bool(group.negations) or _frame_is_negated(words, clause)
    if group.has_to:
        is_negated = _infinitive_is_negated(words, clause, shared, is_marked=is_negated)
    return Auxiliaries(modal, is_negated, is_perfect, tense)


def _infinitive_is_negated(
    words: Sequence[str], clause: Clause, shared: Auxiliaries, *, is_marked: bool
) -> bool:
    """It is in "not to sell or to lend". In "is not to pay", the "not" counts for "is"."""
    start, governor = clause.group.start, clause.governor
    if is_marked:
        return not (governor and governor.word in BE and start == governor.index + 1)
    return shared.is_negated and words[start - 1] in ("or", "nor")


def _shares_group(clause: Clause, first: Clause) -> bool:
    """Not so in "did not pay and left", where the second verb has a tense of its own."""
    if clause.group.is_tensed or clause.group.has_to or clause.word in TENSED - {"have", "do"}:
        return False
    is_bare = clause.is_base_form or bool(clause.group.auxiliaries)
    return is_bare or (not first.is_base_form and clause.is_past_form == first.is_past_form)


def is_imperative(words: Sequence[str], clause: Clause) -> bool:
    group = clause.group
    if not clause.is_base_form:
        return False
    if group.start < clause.index and words[group.start] == "please":
        return True
    if clause.subject or clause.word in listed("subjectless"):
        return False
    if group.has_to or any(words[at] != "do" for at in group.auxiliaries):
        return False
    start = before_mark(words, group.start)
    before = words[start - 1] if start else ""
    if clause.link == "that":
        return before in ('"', "“", ",", ":") and words[start - 2] not in DETERMINERS
    follows_adjunct = any(part.end == start for part in clause.parts)
    is_set_off = not before.isalnum() or before in ("and", "but", "so", "or")
    return clause.link in ("root", "item") and (is_set_off or follows_adjunct)


def operators_of(
    wording: Wording, clause: Clause, verb: Auxiliaries, *, negated: bool, told: Told
) -> list[Signature]:
    """The clause's own signatures, from the outermost in."""
    words = wording.plain
    places = _modifying_words(words, clause) if wording.has_modifiers else ()
    adverbs = [modifiers()[words[at]] for at in places]
    modal = _modal(wording, clause, verb, negated=negated, told=told)
    if modal is None and not negated:
        return adverbs
    if modal == WOULD and verb.is_perfect:  # "would not have paid" does not say that no one paid
        return [*adverbs, modal]
    if negated and modal in (None, WILL) and _is_delayed(words, clause):
        negated = False
    if modal is None or not negated:
        return [*adverbs, *([modal] if modal else []), *([NOT] if negated else [])]
    # "May not" denies the permission, whereas "must not" requires the absence.
    is_denied = modal in (MAY, CAN) or verb.modal == "need"
    return [*adverbs, NOT, modal] if is_denied else [*adverbs, modal, NOT]


def _modal(
    wording: Wording, clause: Clause, verb: Auxiliaries, *, negated: bool, told: Told
) -> Signature | None:
    if verb.is_imperative:
        return MUST
    if verb.modal is None:
        is_present = clause.form == "that" and verb.tense == "present"
        return WILL if is_present and is_soon(wording.plain, clause) else None
    if verb.modal == "'d" and not (clause.is_base_form or clause.group.auxiliaries):
        return None  # it stands for "had"
    if verb.modal in ("would", "'d") and not verb.is_perfect and _is_habit(wording.plain, clause):
        return None
    if (verb.modal, clause.lemma) in _PERCEIVING and not (negated or verb.is_perfect):
        return None
    if verb.is_perfect and verb.modal in ("may", "must"):
        return MIGHT
    told = None if verb.is_perfect else told
    return meaning_of(wording, clause, verb.modal, negated=negated, told=told)


def _is_habit(words: Sequence[str], clause: Clause) -> bool:
    """Whether "would" tells of a habit in the past, as in "she would often call"."""
    adverbs = [words[part.start] for part in clause.parts if part.end - part.start == 1]
    has_condition = any(words[part.start] in ("if", "unless") for part in clause.parts)
    return not _HABITUAL.isdisjoint(adverbs) and not has_condition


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
        if words[part.end - 1] == "no":  # it counts as a negative argument
            continue
        if part.start > clause.index or (_is_first_tensed(clause) and not group.is_tensed):
            return True
    if clause.word not in BE:
        return False
    after = words[clause.index + 1 : clause.index + 3]
    is_not = after[:1] in (["not"], ["never"]) and after[1:] not in (["only"], ["just"], ["merely"])
    return is_not or after == ["no", "longer"]


def _modifying_words(words: Sequence[str], clause: Clause) -> list[int]:
    """The places of words such as "perhaps" and "alleged" that bear on the clause's event."""
    is_noun = clause.form == "noun"
    places = set(range(clause.start, clause.index) if is_noun else clause.group.adverbs)
    if clause.form == "that":
        places.update([p.end - 1 for p in clause.parts if not p.is_core and p.end - p.start <= 2])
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


def _is_delayed(words: Sequence[str], clause: Clause) -> bool:
    """Whether the negation only puts the event off: "did not pay until May" says that it paid.

    Not so for a state or a habit, as in "did not attend the meetings until May".
    """
    objects = (p for p in clause.parts if p.is_core and p.start > clause.index)
    is_repeated = any(words[p.last].endswith("s") and words[p.last][-2:] != "ss" for p in objects)
    if is_repeated or clause.is_progressive or clause.lemma in listed("states"):
        return False
    return any(
        words[part.start] in ("until", "till") and words[part.end - 1] != "now"
        for part in clause.parts
    )
