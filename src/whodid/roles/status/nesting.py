"""How each clause hangs from another: as a complement, an adjunct, a modifier or a conjunct.

A clause's `link` is one of these:

- "to", "that", "ing", "whether", "noun" or "claim": a complement of that kind;
- "adjunct": "after it paid", "to save money";
- "modifier": a relative clause, or a noun that is no complement;
- "item": an item of a list, whose governor is in the lead-in;
- "root": it has no governor.
"""

# ruff: noqa: SIM905

from collections.abc import Sequence

from whodid.core.spelling import REFERENCE
from whodid.roles.status.clauses import (
    DETERMINERS,
    PREPOSITIONS,
    Clause,
    Part,
    form_of,
    frameless,
    innermost,
    read_verb_group,
)
from whodid.roles.status.signatures import entry_of
from whodid.roles.status.verbs import BE, is_adverb
from whodid.text.marks import before_mark

COMPLEMENTS = frozenset({"to", "that", "ing", "whether", "noun", "claim"})
COORDINATORS = frozenset({"and", "or", "nor", "but", ",", ";", "/", "&", "and/or"})
_BEFORE_COMPLEMENT = COORDINATORS | {"that", "so", "there", "it"}
_BEFORE_ADJUNCT = frozenset({"without", "after", "before", "by", "despite", "during"})
_RELATIVES = frozenset("who whom whose which".split())
_WH_WORDS = frozenset("when where whenever why how what".split())
_INTRODUCERS = {"that": ("that",), "whether": ("whether", "if"), "ing": PREPOSITIONS}
_LONGEST_NOUN_PHRASE = 5  # words before a noun, back to its determiner or preposition


def linked(words: Sequence[str], clauses: list[Clause]) -> list[Clause]:
    """Link the clauses, and return them with those of any frameless words that govern them."""
    by_index = {index: clause for clause in clauses for index in (*clause.aliases, clause.index)}
    main_verbs = {clause.index for clause in clauses if clause.parts}
    added: list[Clause] = []
    conjuncts = _Conjuncts(words)
    for clause in clauses:
        clause.start = _start(words, clause)
        if conjuncts.joins(clause):
            continue
        _link_by_frames(words, clause)
        if (found := _word_before(words, clause)) is not None:
            index, kind = found
            if index not in by_index:
                by_index[index] = frameless(words, index)
                added.append(by_index[index])
            governor = by_index[index]
            if governor is not clause and any(key[0] == kind for key in governor.entry):
                clause.governor, clause.link = governor, kind
                _lend_arguments(words, clause, governor, main_verbs)
    added.sort(key=lambda clause: clause.index)
    places = [clause.index for clause in added]
    for clause, part in zip(added, innermost(places, clauses) if added else (), strict=True):
        # A frame may take "the courage" for an argument of "leave" in "had the courage to leave".
        is_circular = part is not None and part.clause.governor is clause
        clause.within = part.clause.within if part and is_circular else part
        clause.start = _start(words, clause)
        _link_by_frames(words, clause)
    _mark_claims(clauses)
    return [*clauses, *added]


def _start(words: Sequence[str], clause: Clause) -> int:
    """Where a clause begins: at its verb group, or at the arguments that run up to that."""
    start = clause.group.start
    if clause.form == "noun":
        earliest = clause.index - _LONGEST_NOUN_PHRASE
        earliest = max(earliest, clause.within.start if clause.within else 0)
        for at in range(clause.index, earliest, -1):
            if words[at - 1] in DETERMINERS:
                return at - 1
            if words[at - 1] in PREPOSITIONS or words[at - 1] in COORDINATORS:
                return at
        return earliest
    if clause.form != "that":
        return start
    earliest = clause.within.start if clause.within else 0
    starts = {part.end: part.start for part in clause.parts if part.start >= earliest}
    while True:
        end = start - 1 if start not in starts and start - 1 in starts else start
        is_parted = end < start and words[end] != ","
        if end not in starts or is_parted or words[starts[end]] in _WH_WORDS:
            return start
        start = starts[end]


def _link_by_frames(words: Sequence[str], clause: Clause) -> None:
    within = clause.within
    if within is None:
        clause.link = "modifier" if _is_relative(words, clause) else "root"
        return
    clause.governor = governor = within.clause
    if clause.form == "noun":
        is_complement = within.is_core and _heads(words, clause, within) and _is_object(within)
        clause.link = "noun" if is_complement else "modifier"
    elif _is_relative(words, clause) or (within.role == "ARG0" and words[within.start] != "that"):
        clause.link = "modifier"
    elif not within.is_core and within.role != "ARGM-PRR":
        is_on_noun = governor.form == "noun" and within.role in ("ARGM-ADJ", "ARGM-PRD")
        clause.link = "modifier" if is_on_noun else "adjunct"
    elif _is_indirect_question(words, clause, within):
        clause.link = "whether"
    elif _only_describes(words, clause, within):
        clause.link = "modifier"
    elif _is_predicative(words, clause, within):
        clause.link = "noun"
    else:
        clause.link = "that" if clause.form == "bare" else clause.form
    if clause.link == "ing" and governor.word.startswith(("keep", "kept", "sav", "protect")):
        governor.entry = entry_of(governor.word, governor.lemma, words[clause.start - 1])


def _is_indirect_question(words: Sequence[str], clause: Clause, within: Part) -> bool:
    """Not so in "said if it rains, Acme will pay", where the "if" opens a condition."""
    if words[within.start] != "if":
        return "whether" in (words[within.start], words[clause.start - 1])
    entry = within.clause.entry
    return ("whether", "") in entry or clause.start == within.start + 1


def _only_describes(words: Sequence[str], clause: Clause, within: Part) -> bool:
    """Whether a clause in an argument is no complement, as in "has a vision of what it wants"."""
    if clause.form != "that":
        return clause.form == "ing" and not _is_object(within)
    if words[within.start] in _WH_WORDS:
        return True
    if within.head is None or within.head >= clause.start:
        return False
    before = words[clause.start - 1]
    opens_complement = before in _BEFORE_COMPLEMENT or ("that", "") in entry_of(before)
    return before.isalpha() and not opens_complement


def _is_predicative(words: Sequence[str], clause: Clause, within: Part) -> bool:
    """Whether what looked like a verb is an adjective, as in "felt safe" or "became subject"."""
    if clause.form != "that" or clause.group.is_tensed or clause.subject is None:
        return False
    is_outside = clause.subject.end <= within.start and within.start > within.clause.index
    # Not so in "Acme, Bo said, paid".
    if within.role.endswith("DSP") or "," in words[within.clause.index : within.start + 1][:2]:
        return False
    return is_outside and within.clause.lemma not in ("help", "let", "make", "see", "hear", "watch")


def _heads(words: Sequence[str], noun: Clause, within: Part) -> bool:
    """Whether a noun is the head of an argument, or is coordinated with its head."""
    if within.head == noun.index:
        return True
    if within.head is None:
        return noun.start <= within.start + 1
    return noun.start > within.head and words[noun.start - 1] in ("and", "or", "nor", ",")


def _is_object(part: Part) -> bool:
    """Whether an argument is an object, or the subject of a passive or intransitive verb."""
    clause = part.clause
    if part.role == "ARG0":
        return False
    if part.start > clause.index:
        return True
    has_object = any(other.is_core and other.start > clause.index for other in clause.parts)
    is_passive = clause.is_past_form and bool(clause.group.auxiliaries) and part.role == "ARG1"
    return clause.word not in BE and (is_passive or not has_object)


def _is_relative(words: Sequence[str], clause: Clause) -> bool:
    """Whether a verb modifies a noun, as in "the firm that paid" and "the sum paid"."""
    within = clause.within
    if clause.form == "to":
        return False
    for part in clause.parts:
        is_inside = within is None or part.start >= within.start
        if part.end > clause.index or not is_inside:
            continue
        if part.role.startswith(REFERENCE) or words[part.start] in _RELATIVES:
            return part.start > 0 and words[part.start - 1] not in ('"', "“")
        holds_head = within and within.head is not None and part.start <= within.head < part.end
        if holds_head and within and not _takes_small_clause(within.clause, clause):
            return True
    return False


def _takes_small_clause(governor: Clause, clause: Clause) -> bool:
    """Whether the two can be as in "saw the van skid" or "stopped the van skidding"."""
    if clause.form == "ing":
        return ("ing", "") in governor.entry
    return clause.is_base_form and not clause.group.is_tensed and ("that", "") in governor.entry


def _word_before(words: Sequence[str], clause: Clause) -> tuple[int, str] | None:
    """A listed word that stands just before a clause, and the kind of complement that it has."""
    at, kind = clause.start, clause.form
    if kind == "bare":
        return None
    if clause.link == "modifier" and kind == "that":
        return _noun_of_content(words, clause)
    if kind == "noun":
        if not at or words[at - 1] not in ("of", "for", "on", "with"):
            return None
        at -= 1
    elif kind == "that":
        kind = "whether" if at and words[at - 1] in _INTRODUCERS["whether"] else kind
        if not at or words[at - 1] not in _INTRODUCERS[kind]:
            return None
        at -= 1
    elif kind == "ing":
        if clause.link == "modifier" and clause.subject and clause.subject.end == at:
            return None  # "a plan outlining the steps"
        if words[at - 1] in _BEFORE_ADJUNCT:
            return None  # "left without paying"
        at -= at > 0 and words[at - 1] in PREPOSITIONS
    elif (subject := clause.subject) and subject.end == at and words[subject.start - 1] == "for":
        at = subject.start - 1  # "impossible for Acme to pay"
    elif subject and subject.end == at and clause.within is None:
        at = subject.start  # "allowed Acme to pay", where the frame stops at "Acme"
    if kind == "to" and words[at : at + 2] == ["yet", "to"]:
        at += 1
    at -= kind == "to" and at > 1 and words[at - 1] == "enough"
    if at < 1:
        return None
    is_purpose = words[at - 1] == "order" and words[at - 2] == "in"
    entry = entry_of(words[at - 1], None, words[at])
    return (at - 1, kind) if not is_purpose and any(key[0] == kind for key in entry) else None


def _noun_of_content(words: Sequence[str], clause: Clause) -> tuple[int, str] | None:
    """The noun in "no evidence that it paid", whose clause a frame may take for a relative one."""
    if clause.subject is None or clause.subject.start < 2:
        return None
    that, within = clause.subject.start - 1, clause.within
    if words[that] != "that" or ("that", "") not in entry_of(words[that - 1]):
        return None
    is_argument = within and within.is_core and within.clause.index == that - 1
    is_denied = not {"no", "not"}.isdisjoint(words[max(that - 3, 0) : that])
    return (that - 1, "that") if is_argument or is_denied else None


def _lend_arguments(
    words: Sequence[str], clause: Clause, governor: Clause, main_verbs: set[int]
) -> None:
    """In "Nobody has to pay", the frames give the subject to "pay", but it belongs with "has"."""
    if governor.parts or clause.form != "to":
        return
    if governor.word == "going":  # it only marks the future, and is no event of its own
        clause.aliases += (governor.index, *governor.aliases)
        governor.happened = None
    governor.parts = [part for part in clause.parts if part.end <= governor.index]
    read_verb_group(words, governor, main_verbs)
    if governor.lemma or governor.group.is_tensed:
        governor.form = form_of(words, governor)
        governor.start = _start(words, governor)
        _link_by_frames(words, governor)


def _mark_claims(clauses: Sequence[Clause]) -> None:
    """In "rejected claims that it paid", the noun stands for what is claimed."""
    for clause in clauses:
        noun = clause.governor
        is_claim = clause.link == "that" and noun and noun.link == "noun"
        if is_claim and noun and noun.governor and ("claim", "") in noun.governor.entry:
            noun.link = "claim"


class _Conjuncts:
    """Finds the earlier verb with which a verb is coordinated, as the clauses go by in order."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._last: dict[object, Clause] = {}  # by argument, by subject, and of a list's items

    def joins(self, clause: Clause) -> bool:
        """Link a clause as its conjunct is linked, and tell whether it has one."""
        words, start = self._words, clause.group.start
        mark = before_mark(words, start)
        is_item = mark < start or before_mark(words, clause.index) < clause.index
        if clause.form == "noun" and not (is_item and clause.is_base_form and clause.parts):
            return False
        keys: list[object] = ["item"] * is_item
        keys.append(clause.within.span if clause.within else None)
        keys += [("subject", clause.subject.span)] if clause.subject else []
        while mark and is_adverb(words[mark - 1]):
            mark -= 1
        is_joined = mark and words[mark - 1] in COORDINATORS and not clause.group.is_inverted
        first = next((self._last[key] for key in keys if key in self._last), None)
        if not is_joined or first is None or not _can_follow(clause, first):
            first = None
        if first or not _is_relative(words, clause) or keys[-1] not in self._last:
            self._last |= dict.fromkeys(keys, clause)
        if first is None:
            return False
        clause.follows, clause.governor, clause.link = first, first.governor, first.link
        clause.subject = clause.subject or first.subject
        if not clause.group.is_tensed:
            clause.form = first.form
        return True


def _can_follow(clause: Clause, first: Clause) -> bool:
    if clause.subject and clause.subject.start > first.index:
        return False
    is_past = clause.is_past_form and not clause.group.auxiliaries
    if is_past and first.form == "to" and not first.group.auxiliaries:  # "tried to pay and left"
        return False
    if clause.is_base_form and first.form == "ing":  # "read it before signing and keep it"
        return False
    if clause.group.is_tensed or clause.form == "to":
        return clause.form == first.form
    return clause.form != "ing" or first.word.endswith("ing") or first.form == "ing"
