"""A sentence's frames as clauses: each with its verb group, form and enclosing argument."""

# ruff: noqa: SIM905

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from whodid.core.sentence import Frame, Predicate, Span, extent_of
from whodid.core.spelling import CONTINUATION, REFERENCE, standard_role
from whodid.roles.status.signatures import Entry, base_forms, entry_of
from whodid.roles.status.verbs import BE, DO, HAVE, TENSED, VerbGroup, verb_group

DETERMINERS = frozenset("the a an no any every its their his our your my whose another".split())
PREPOSITIONS = frozenset(
    "of in on at by for from with without into about against to over after before during upon "
    "through under despite".split()
)
_AUXILIARIES = BE | HAVE | DO | {"get", "got", "gets", "getting"}
_SUBJECT_PRONOUNS = frozenset({"i", "we", "he", "she", "they"})
_ALWAYS_TENSED = TENSED - HAVE
_BASES_IN_ED = ("need", "ceed", "feed", "speed", "breed", "bleed", "heed", "embed", "shred")
_BASES_IN_ING = frozenset("bring cling fling ping ring sing spring sting string swing".split())
_NOUN_ENDINGS = ("ion", "ment", "ance", "ence", "al", "ure")
_BEFORE_BARE_VERB = frozenset(
    {"and", "or", "nor", "but", "so", "then", "than", "please", "not", "never"}
)


@dataclass(slots=True, eq=False)
class Part:
    """An argument. `role` is spelt as in today's PropBank, and without "C-"."""

    start: int
    end: int
    span: Span
    head: int | None
    role: str
    is_core: bool
    clause: "Clause"

    @property
    def last(self) -> int:
        return self.end - 1


class _Spelling(NamedTuple):
    """What a predicate's word, lemma and sense show, wherever it stands."""

    lemma: str | None
    listed_as: str | None  # the lemma whose signatures it shares
    is_base_form: bool
    is_past_form: bool
    is_derived: bool


@dataclass(slots=True, eq=False)
class Clause:
    """A predicate with its arguments, or a word that embeds an event and has no frame.

    `form` is "that" for a tensed verb, "to", "ing", "bare" for any other verb, or "noun", which
    takes in adjectives. `link` says how the clause hangs from its `governor`: see nesting.py.
    """

    index: int
    word: str
    lemma: str | None
    happened: float | None
    group: VerbGroup
    entry: Entry
    is_base_form: bool
    is_past_form: bool
    is_derived: bool  # its word is no form of its verb, as "theft" is none of "thieve"
    parts: list[Part]
    aliases: tuple[int, ...] = ()  # other predicates that share its reading
    subject: Part | None = None
    form: str = "bare"
    within: Part | None = None  # the smallest argument of another clause that holds it
    start: int = 0  # of the clause, after any word that introduces it
    governor: "Clause | None" = None
    link: str = "root"
    follows: "Clause | None" = None  # the verb with which it is coordinated

    @property
    def is_light(self) -> bool:
        """Whether a noun after it names its event, as in "have a look"."""
        return any(index > self.index for index in self.aliases)

    @property
    def is_progressive(self) -> bool:
        return self.word.endswith("ing") and bool(self.group.auxiliaries)


def clauses_of(words: Sequence[str], frames: Sequence[Frame]) -> list[Clause]:
    """The clauses in the order of their words. An auxiliary or a light verb has none of its own."""
    clauses = {frame.predicate.index: _clause(words, frame) for frame in frames}
    for noun in [c for c in clauses.values() for part in c.parts if part.role == "ARGM-LVB"]:
        _merge_with_light_verb(noun, clauses)
    main_verbs = {
        index
        for index, clause in clauses.items()
        if clause.parts and clause.word in _AUXILIARIES
        if any(part.is_core for part in clause.parts)
    }
    for clause in list(clauses.values())[::-1]:
        if clause.index not in clauses:  # it has turned out to be an auxiliary
            continue
        read_verb_group(words, clause, main_verbs)
        for index in clause.group.auxiliaries:
            if index in clauses and not clauses[index].parts:
                clause.aliases += (index, *clauses.pop(index).aliases)
    ordered = [clauses[index] for index in sorted(clauses)]
    for clause, part in zip(ordered, innermost([c.index for c in ordered], ordered), strict=True):
        clause.within = part
        clause.form = form_of(words, clause)
    return ordered


def frameless(words: Sequence[str], index: int) -> Clause:
    """A clause for a word such as "unable", to which the model gave no frame."""
    clause = _clause(words, Frame(Predicate(index)))
    clause.form, clause.is_derived = "noun", False
    return clause


def _clause(words: Sequence[str], frame: Frame) -> Clause:
    predicate = frame.predicate
    index, word = predicate.index, words[predicate.index]
    lemma, listed_as, is_base, is_past, is_derived = _spelling(
        word, predicate.lemma, predicate.sense
    )
    after = predicate.particles[0] if predicate.particles else index + 1
    entry = entry_of(word, listed_as, words[after] if after < len(words) else "")
    group, happened = VerbGroup(index), predicate.happened
    clause = Clause(index, word, lemma, happened, group, entry, is_base, is_past, is_derived, [])
    for argument in frame.arguments:
        start, end = span = argument.span or extent_of(argument)
        if not start <= index < end:
            role, is_core = _role(argument.role)
            clause.parts.append(Part(start, end, span, argument.head, role, is_core, clause))
    return clause


@lru_cache(maxsize=1 << 14)
def _spelling(word: str, given_lemma: str | None, sense: str | None) -> _Spelling:
    stem = (sense or "").rpartition(".")[0].lower().partition("_")[0]
    lemma = (given_lemma or "").lower().partition("_")[0] or stem
    is_derived = (bool(stem) and lemma != stem and word not in (stem, *_AUXILIARIES)) or (
        lemma not in ("", *base_forms(word)) and word.removesuffix("s").endswith(_NOUN_ENDINGS)
    )
    if word.endswith("ing"):
        is_base = word in _BASES_IN_ING
    elif word.endswith("ed") and not word.endswith(_BASES_IN_ED):
        is_base = False
    else:
        is_base = word == lemma if lemma else not word.endswith("s") or word.endswith("ss")
    if word in BE or word in HAVE:
        is_past = word in ("was", "were", "been", "had")
    else:
        is_past = not is_base and not word.endswith(("s", "ing"))
    # "Permission" may be given the lemma "permit", but does not share its signatures.
    listed_as = None if is_derived else lemma or None
    is_derived = is_derived and not word.endswith(("ed", "ing"))
    return _Spelling(lemma or None, listed_as, is_base, is_past, is_derived)


@lru_cache(maxsize=1 << 10)
def _role(label: str) -> tuple[str, bool]:
    """A role as a `Part` has it, and whether it is a core one."""
    role = standard_role(label).removeprefix(CONTINUATION)
    return role, not role.startswith(("ARGM", REFERENCE))


def _merge_with_light_verb(noun: Clause, clauses: dict[int, Clause]) -> None:
    """In "made no payment", the verb takes over the noun's arguments and signatures."""
    verb = clauses.get(next(part.start for part in noun.parts if part.role == "ARGM-LVB"))
    if verb and noun.index in clauses and not any(part.is_core for part in verb.parts):
        others = (part for part in noun.parts if not part.start <= verb.index < part.end)
        verb.parts += [replace(part, clause=verb) for part in others]
        verb.aliases += (noun.index, *noun.aliases)
        verb.entry = noun.entry
        del clauses[noun.index]


def read_verb_group(words: Sequence[str], clause: Clause, main_verbs: set[int]) -> None:
    """Find the clause's subject and its verb group."""
    adjuncts, subjects = {}, {}
    for part in clause.parts:
        if part.end > clause.index:
            continue
        # A phrase such as "For jury duty," is no subject, whatever its role.
        if part.is_core and (words[part.end] != "," or words[part.start] not in PREPOSITIONS):
            subjects[part.end] = part.start
            if clause.subject is None or part.end > clause.subject.end:
                clause.subject = part
        elif part.is_core or part.role.startswith("ARGM"):
            adjuncts[part.end] = part.start
    before = words[clause.index - 1] if clause.index else ""
    is_possessed = before == "'s" and not clause.word.endswith(("ing", "ed", "en"))
    if before not in DETERMINERS and not is_possessed:
        clause.group = verb_group(words, clause.index, main_verbs, adjuncts, subjects)


def innermost(places: Sequence[int], clauses: Sequence[Clause]) -> list[Part | None]:
    """For each of some ascending places, the smallest argument that holds it.

    Of two frames that share an argument, one with signatures wins, and then the nearer one.
    """
    waiting = [
        part
        for clause in clauses
        for part in clause.parts
        if bisect_left(places, part.start) < bisect_left(places, part.end) and _encloses(part)
    ]
    waiting.sort(key=_outermost_last)
    opened: list[Part] = []
    found = []
    for place in places:
        while waiting and waiting[-1].start <= place:
            opened.append(waiting.pop())
        while opened and opened[-1].end <= place:
            opened.pop()
        found.append(opened[-1] if opened else None)
    return found


def _outermost_last(part: Part) -> tuple[int, int, bool, int]:
    clause = part.clause
    embeds = bool(clause.entry) and clause.word not in BE
    return -part.start, part.end, not embeds, abs(clause.index - part.start)


def _encloses(part: Part) -> bool:
    """Whether an argument's events lie within its clause. Those of an antecedent lie outside it."""
    pronoun = REFERENCE + part.role
    return part.role != "ARGM-LVB" and pronoun not in [other.role for other in part.clause.parts]


def form_of(words: Sequence[str], clause: Clause) -> str:
    group = clause.group
    if clause.is_derived and not group.auxiliaries and group.modal is None:
        return "noun"
    if group.is_tensed or clause.word in _ALWAYS_TENSED:
        return "that"
    first = words[group.auxiliaries[-1]] if group.auxiliaries else clause.word
    if group.has_to and (group.auxiliaries or clause.is_base_form) and not first.endswith("ing"):
        return "to"
    if not group.auxiliaries and _is_nominal(words, clause):
        return "noun"
    if first.endswith("ing") and not (first == clause.word and clause.lemma == first):
        return "ing"
    return "that" if clause.subject else "bare"


def _is_nominal(words: Sequence[str], clause: Clause) -> bool:
    """Whether a predicate with no auxiliary is a noun or an adjective. Frames do not tell."""
    word, within = clause.word, clause.within
    if word in BE or word in HAVE:
        return False
    before = words[clause.index - 1] if clause.index else ""
    if before in _SUBJECT_PRONOUNS and clause.subject and clause.subject.end == clause.index:
        return False
    if before in DETERMINERS or any(part.role == "ARGM-ADJ" for part in clause.parts):
        return True
    if word.endswith("ing") and not clause.is_base_form:
        is_named_so = clause.lemma == word and words[clause.index + 1 : clause.index + 2] == ["of"]
        return is_named_so or before == "'s" or not (clause.parts or before in PREPOSITIONS)
    if before in PREPOSITIONS and not (clause.subject and clause.subject.end == clause.index):
        return not word.endswith("ed")
    has_no = any(p.role == "ARGM-NEG" and words[p.end - 1] == "no" for p in clause.parts)
    if before == "'s" or (has_no and not clause.aliases):
        return True
    if within and within.clause.word in BE and within.start > within.clause.index:
        is_predicative = clause.subject is None or clause.subject.start < within.start
        if is_predicative and within.head in (None, clause.index):
            return True
    if clause.is_past_form:
        return False
    if clause.subject is None:
        start = clause.group.start
        opener = words[start - 1] if start else ""
        is_governed = within and within.start == start and ("that", "") in within.clause.entry
        can_be_verb = not opener.isalnum() or opener in _BEFORE_BARE_VERB or is_governed
        is_after_adjunct = any(
            part.end == start > part.start + 1 and not part.is_core for part in clause.parts
        )
        is_alone = not clause.parts and (within is not None or start > 0)
        has_of = words[clause.index + 1 : clause.index + 2] == ["of"]
        return is_alone or has_of or not (can_be_verb or is_after_adjunct)
    # What is left is "a bank transfer" or "said banks transfer it".
    if within is None or within.head != clause.index or clause.subject.start < within.start:
        return False
    takes_clause = ("that", "") in within.clause.entry and within.role != "ARG0"
    if words[within.start] in PREPOSITIONS:
        is_conjunction = words[within.start + 1] in ("case", "that", "condition")
        is_event = words[within.start + 1 : within.start + 3] == ["the", "event"]
        return not (is_conjunction or is_event or words[within.start] in ("after", "before"))
    is_subject = within.is_core and within.end <= within.clause.index
    return not takes_clause and (words[within.start] in DETERMINERS or is_subject)
