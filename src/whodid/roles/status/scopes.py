"""The scope in which a clause stands, given that of its governor and the link between them."""

# ruff: noqa: SIM905

from collections.abc import Sequence
from typing import NamedTuple

from whodid.core.sentence import Span
from whodid.roles.status.clauses import DETERMINERS, Clause, Part
from whodid.roles.status.modals import CAN, Wording, is_party, is_person
from whodid.roles.status.nesting import COMPLEMENTS
from whodid.roles.status.operators import Auxiliaries
from whodid.roles.status.signatures import Entry, entry_of, listed
from whodid.roles.status.stance import (
    FACT,
    MIGHT,
    NOT,
    POSSIBLE,
    REPORTED,
    RULES,
    SAME,
    Signature,
    Stance,
    composed,
    effect_of,
)
from whodid.roles.status.verbs import BE, is_adverb

# How far the rules settle an event. An asserted one is stated or presupposed with no rule to say
# so. The learned probability decides it, and an open one too. A doubted one, such as a purpose, is
# a fact only if that probability is high.
SETTLED, ASSERTED, OPEN, DOUBTED = "settled", "asserted", "open", "doubted"

_NO_AUXILIARIES = Auxiliaries()
_TIMES = frozenset("when whenever once until till where after before while upon".split())
_DEFINITE = frozenset("the this these those its their his her our your my 's '".split())
_QUOTES = frozenset({"“", '"', "``"})
_RELATIVE_ASIDES = ([",", "who"], [",", "which"], [",", "whose"])
_OF_PAST_DEEDS = ("by", "after", "while")  # "left after paying" says that someone paid
_OF_AIMS = frozenset("for of on to toward towards about".split())  # "a tool for cutting"
_NEEDED = frozenset("necessary essential vital crucial critical important imperative".split())
_RANKS = frozenset("first second third fourth fifth last only latest youngest oldest".split())
_STATED = ("fact", "reported", "alleged")
_TENSES_TRIED = {"perfect": ("perfect", "past"), "past": ("past",), "present": ("present",)}
_SAID = Signature("reported", "possible", has_speaker=True)


class Scope(NamedTuple):
    """What holds of a clause, and so of what lies inside it."""

    stance: Stance = FACT
    certainty: str = ASSERTED
    background: Stance = FACT  # the stance towards what the clause takes for granted
    speaker: Span | None = None
    condition: Span | None = None
    tense: str = "present"
    verb: Auxiliaries = _NO_AUXILIARIES
    negations: tuple[int, ...] = ()  # words such as "nobody" that negate it

    def granted(self, certainty: str) -> "Scope":
        """The scope of something that the clause takes for granted, whatever its own stance."""
        speaker = None if self.background == FACT else self.speaker
        return Scope(self.background, certainty, self.background, speaker, None, self.tense)

    def settled(self, stance: Stance) -> "Scope":
        return Scope(stance, SETTLED, *self[2:])

    def unsettled(self, certainty: str) -> "Scope":
        """The scope of something that no rule speaks of, inside a clause that is real."""
        return Scope(self.stance, certainty, *self[2:])


def entered(wording: Wording, clause: Clause, outer: Scope) -> Scope:
    """The scope of a clause before its own negation and modal count. `outer` is its governor's."""
    words, governor, link = wording.plain, clause.governor, clause.link
    if governor and link in COMPLEMENTS:
        if signature := _signature(wording, clause, governor, outer):
            return _embedded(wording, governor, outer, signature)
    elif governor and link == "item":
        kinds = ("to", "ing", "noun", "that")
        found = (_chosen(wording, governor.entry, kind, governor, outer) for kind in kinds)
        scope = _embedded(wording, governor, outer, next(filter(None, found), SAME))
        return outer.granted(OPEN) if scope.stance.is_real else scope
    before = words[max(clause.start - 2, 0) : clause.start]
    opener = before[-1] if before else ""
    if opener == "without":
        return outer.settled(_without(outer))
    if before in (["instead", "of"], ["rather", "than"]):
        return outer.settled(composed(outer.background, NOT))
    if outer.stance.is_negative and _describes_nothing(words, clause):
        return outer.settled(outer.stance)
    if not outer.stance.is_real and _describes_subject(clause):
        return outer.settled(POSSIBLE if outer.stance.is_negative else outer.stance)
    if clause.form == "noun":
        return _of_noun(wording, clause, outer)
    if clause.form == "to":
        return _of_infinitive(wording, clause, outer)
    is_doubted = opener == "whether" or before in (["as", "if"], ["as", "though"])
    if link == "whether" or is_doubted:
        return outer.settled(composed(outer.stance, MIGHT))
    if outer.stance.is_real:
        is_stated = (
            clause.form == "that"
            and bool(clause.subject)
            and (link != "that" or clause.is_past_form)
        )
        is_stated |= link == "adjunct" and outer.tense == "past" and opener in _OF_PAST_DEEDS
        is_aim = clause.form == "ing" and opener in _OF_AIMS
        return outer.unsettled(ASSERTED if is_stated else DOUBTED if is_aim else OPEN)
    return _beside_unreal(words, clause, outer, opener)


def _without(outer: Scope) -> Stance:
    """The stance towards "asking" in "left without asking" and in "may leave without asking"."""
    stance = outer.stance
    if stance.is_negative or stance.mode in ("asked", "denied"):
        return POSSIBLE
    return composed(outer.background if stance.mode in ("permitted", "possible") else stance, NOT)


def _describes_subject(clause: Clause) -> bool:
    """Whether a word is said of its governor's subject, as "open" is in "it was left open"."""
    within, subject = clause.within, clause.subject
    if within is None or subject is None or within.span != (clause.index, clause.index + 1):
        return False
    return subject.end <= within.clause.index < clause.index


def _describes_nothing(words: Sequence[str], clause: Clause) -> bool:
    """Whether a relative clause is as in "there was no one who paid"."""
    within = clause.within
    if within is None or clause.link != "modifier" or clause.form != "that":
        return False
    is_its_argument = any(part.start == within.start for part in clause.parts)
    is_nothing = words[within.start] in ("no", "nobody", "nothing", "none")
    return is_its_argument and is_nothing and within.start > within.clause.index


def _describes_any(words: Sequence[str], clause: Clause) -> bool:
    """Whether a relative clause is as in "I did not meet anyone who paid"."""
    is_relative = clause.link == "modifier" and clause.form == "that"
    starts = (words[part.start] for part in clause.parts if part.end <= clause.index)
    return is_relative and not {"any", "anyone", "anybody", "anything"}.isdisjoint(starts)


def _beside_unreal(words: Sequence[str], clause: Clause, outer: Scope, opener: str) -> Scope:
    """The scope of a verb that no signature governs, in a clause that may never come true."""
    if outer.stance.is_negative and _describes_any(words, clause):
        return outer.settled(POSSIBLE)
    if outer.stance.is_negative and outer.stance.mode not in RULES:
        return outer.granted(OPEN)
    if clause.link == "adjunct" and opener == "by" and not outer.stance.is_negative:
        return outer.settled(outer.stance)
    is_time = opener in _TIMES and (opener != "where" or clause.link != "modifier")
    is_over = any(words[at] in ("was", "were", "did") for at in clause.group.auxiliaries)
    is_time &= opener != "after" or outer.stance.mode != "possible"
    if is_time and outer.tense == "present" and not (clause.is_past_form or is_over):
        return outer.settled(Stance("conditional"))
    is_stated = clause.group.is_tensed or clause.is_past_form
    if clause.link in COMPLEMENTS and not is_stated:
        return outer.settled(POSSIBLE)
    if clause.form == "ing" and clause.link == "adjunct":  # "may burst, flooding the road"
        return outer.granted(DOUBTED)
    is_past = clause.form == "that" and clause.is_past_form and clause.link not in COMPLEMENTS
    return outer.granted(ASSERTED if is_past and clause.group.is_tensed else OPEN)


def _signature(
    wording: Wording, clause: Clause, governor: Clause, outer: Scope
) -> Signature | None:
    """What a governor implies about this complement, if the lists say."""
    words, entry, kind = wording.plain, governor.entry, clause.link
    needs_adjacency = not listed("adjacent").isdisjoint((governor.word, governor.lemma))
    if kind == "to" and needs_adjacency and not _is_adjacent(words, clause, governor, outer):
        return None
    if kind == "to" and words[clause.start - 1] == "enough":  # "was kind enough to pay"
        implied = entry.get((kind, "past")) or entry.get((kind, ""))
        return SAME if implied and implied.affirmed in ("fact", "presupposed") else None
    if governor.word in BE and clause.within and kind != "noun":
        # The word that counts is on the other side: "the plan is to pay", "to pay is illegal".
        others = (p for p in governor.parts if p.is_core and p.span != clause.within.span)
        other = next(others, None)
        entry = entry_of(words[other.last if other.head is None else other.head]) if other else {}
        has_its_subject = other and clause.subject and other.span == clause.subject.span
        if kind == "to" and has_its_subject and clause.start == governor.index + 1:
            is_order = clause.subject and is_party(wording, clause.subject)
            return (
                Signature("required", "forbidden") if is_order else Signature("future", "negated")
            )
    if governor.word == "guilty" and words[governor.index - 1] == "not" and "pleaded" in words:
        return Signature("denied", "denied")
    if kind == "to" and _is_needed_for(words, clause, governor):
        return None
    signature = _chosen(wording, entry, kind, governor, outer) if entry else None
    if signature is None and kind == "that" and clause.within and clause.group.start:
        start = clause.within.start  # whatever verb has a quotation for its object reports it
        return _SAID if not _QUOTES.isdisjoint(words[max(start - 1, 0) : start + 1]) else None
    return signature


def _is_needed_for(words: Sequence[str], clause: Clause, governor: Clause) -> bool:
    """Whether an infinitive is an aim and no duty: "a filter is needed to cut the noise"."""
    if governor.word in _NEEDED:  # but "it is necessary to pay" and "necessary for Bo to pay"
        lead = words[max(governor.index - 6, 0) : governor.index]
        return "it" not in lead and clause.start == governor.index + 1 and governor.index > 1
    if governor.word == "required":
        return governor.subject is not None and governor.subject.role == "ARG1"
    return governor.word == "needed" and not _agent(governor)


def _is_adjacent(words: Sequence[str], clause: Clause, governor: Clause, outer: Scope) -> bool:
    """Whether an infinitive follows its governor at once, or as in "got Bo to pay"."""
    if governor.is_light:
        return True
    doer = clause.subject
    has_doer = doer is not None and doer.role == "ARG0" and doer.start == governor.index + 1
    if has_doer and governor.lemma == "get" and outer.tense != "perfect":
        return True
    between = words[governor.index + 1 : clause.start]
    return clause.start > governor.index and all(w == "on" or is_adverb(w) for w in between)


def _chosen(
    wording: Wording, entry: Entry, kind: str, governor: Clause, outer: Scope
) -> Signature | None:
    """Of a word's signatures for a kind of complement, the one that suits its subject and tense."""
    if outer.verb.is_imperative and governor.word in ("let", "allow"):  # "let it dry"
        return SAME
    is_plain_let = governor.word == "let" and governor.form == "that" and outer.stance.is_real
    if is_plain_let and governor.subject and is_person(wording, governor.subject):
        return SAME  # "they let us in" is in the past, which its spelling does not show
    if (kind, "thing") in entry and _only_enables(wording, governor):
        return CAN if outer.tense == "present" else entry[kind, "thing"]
    verb = governor.governor if governor.link == "noun" else None
    for name in ("taken", "missed", "dropped") if verb else ():
        if (kind, name) in entry and verb and verb.lemma in listed(name):
            return entry[kind, name]
    is_stated = outer.stance.mode in _STATED  # "will agree to pay" binds no one yet
    is_binding = is_stated and outer.tense == "present" and (kind, "party") in entry
    if is_binding and governor.subject and is_party(wording, governor.subject):
        return entry[kind, "party"]
    for tense in _TENSES_TRIED[outer.tense] if is_stated else ():
        if (kind, tense) in entry:
            return entry[kind, tense]
    return entry.get((kind, ""))


def _only_enables(wording: Wording, allow: Clause) -> bool:
    """Whether no one grants anything: "the gap allows water in", "was cut to allow water in"."""
    if agent := _agent(allow):
        return not is_person(wording, agent, or_rule=True)
    return allow.link == "adjunct" and allow.form in ("to", "ing") and not allow.is_past_form


def _embedded(wording: Wording, governor: Clause, outer: Scope, signature: Signature) -> Scope:
    effect = effect_of(signature, outer.stance)
    if effect == "presupposed":
        return outer.granted(SETTLED)
    if effect == "reported" and outer.stance.mode in RULES and governor.lemma == "note":
        return outer.granted(ASSERTED)  # "note that" tells the reader, and asks for no report
    speaker, background = outer.speaker, outer.background
    is_said = outer.stance.mode not in RULES and not outer.stance.is_negative
    if signature.has_speaker and (is_said or effect == "reported"):
        agent = _agent(governor)
        if agent and wording.plain[agent.last] not in ("this", "that", "these"):
            speaker = _named(wording, agent)
            if effect == "alleged" and wording.plain[agent.start] in ("i", "we"):
                signature = _SAID  # writers do not doubt what they think themselves
        if effect in ("reported", "alleged"):
            background = REPORTED
    # "Red" is no surer than the "is" before it.
    is_support = signature == SAME and governor.word in BE
    certainty = outer.certainty if is_support and outer.stance.is_real else SETTLED
    stance = composed(outer.stance, signature)
    return Scope(stance, certainty, background, speaker, outer.condition, outer.tense)


def _agent(clause: Clause) -> Part | None:
    """Who says, believes or allows. A passive without "by" has no one."""
    agent = next((part for part in clause.parts if part.role == "ARG0"), None)
    copula = clause.governor if clause.link == "noun" else None
    if agent is None and copula and copula.word in BE and copula.lemma and clause.lemma is None:
        return copula.subject
    return agent


def _named(wording: Wording, agent: Part) -> Span:
    """An agent without its "by", its "'s" or a relative clause after a comma."""
    start = agent.start + (wording.plain[agent.start] in ("by", "from", "of"))
    end = agent.end - (wording.plain[agent.last] in ("'s", "'"))
    asides = (at for at in range(start, end - 1) if wording.plain[at : at + 2] in _RELATIVE_ASIDES)
    end = next(asides, end)
    return (start, end) if start < end else agent.span


def _of_noun(wording: Wording, clause: Clause, outer: Scope) -> Scope:
    """A noun's event is taken for granted, unless its clause is about what may never be."""
    words = wording.plain
    if ruling := _ruling_on_subject(words, clause):
        return outer.settled(composed(outer.stance, ruling))
    if outer.stance.is_real:
        may_be_verb = not clause.is_derived and clause.start == clause.index and clause.is_base_form
        may_be_verb |= clause.within is None and words[clause.start] not in DETERMINERS
        return outer.unsettled(OPEN if may_be_verb else ASSERTED)
    embeds = bool(clause.entry) and words[clause.index + 1 : clause.index + 2] == ["to"]
    is_possessed = words[clause.start] in _DEFINITE - {"the"}  # "does not limit our right to pay"
    if embeds and clause.link == "noun" and not is_possessed:  # "does not grant the right to pay"
        return outer.settled(outer.stance)
    is_definite = not _DEFINITE.isdisjoint(words[clause.start : clause.index])
    is_stated = outer.stance.mode in _STATED
    if is_definite and (is_stated or outer.tense != "present" or outer.stance.mode == "possible"):
        return outer.granted(ASSERTED)
    is_general = outer.verb.modal is not None and clause.start == 0  # "Failure to pay may ..."
    if is_definite or is_stated or (embeds and not is_general):
        return outer.granted(OPEN)
    return outer.settled(POSSIBLE)


def _ruling_on_subject(words: Sequence[str], noun: Clause) -> Signature | None:
    """The signature of the adjective in "Swimming is forbidden", if it has no frame of its own."""
    subject = noun.within
    if subject is None or subject.clause.word not in BE or subject.head not in (None, noun.index):
        return None
    copula = subject.clause
    complements = (p for p in copula.parts if p.is_core and p.start > copula.index >= subject.end)
    signatures = (entry_of(words[part.last]).get(("noun", "")) for part in complements)
    return next((s for s in signatures if s and s.affirmed in (*RULES, "forbidden")), None)


def _ranks_its_doer(words: Sequence[str], clause: Clause) -> bool:
    """Whether an infinitive is as in "the first woman to win", and not "the first thing to do"."""
    phrase = words[max(clause.start - 4, 0) : clause.start]
    has_subject = (clause.subject and clause.subject.role == "ARG0") or clause.group.auxiliaries
    return bool(has_subject) and not _RANKS.isdisjoint(phrase[:-1]) and "the" in phrase


def _of_infinitive(wording: Wording, clause: Clause, outer: Scope) -> Scope:
    """An infinitive that no listed word governs, such as one of purpose."""
    words, start = wording.plain, clause.start
    if "too" in words[max(start - 3, 0) : max(start - 1, 0)]:  # "too heavy to lift"
        return outer.settled(composed(outer.stance, Signature("negated", "possible")))
    is_headline = clause.link == "root" and words[-1] != "."  # "Acme to pay"
    if is_headline and clause.subject and clause.subject.span == (0, start):
        return outer.settled(Stance("future"))
    if outer.stance.is_real and _ranks_its_doer(words, clause):
        return outer.unsettled(OPEN)
    # Most verbs and adjectives leave their infinitive open, so that is the rule for unlisted ones.
    # The outcome of a past deed may be another matter: "spent $20 to get home".
    governor = clause.governor
    is_deed = governor and governor.form == "that" and not governor.group.auxiliaries
    is_apart = governor and start > governor.index + 2 and outer.tense == "past"
    if not outer.stance.is_real or (clause.link == "to" and not (is_deed and is_apart)):
        return outer.settled(POSSIBLE)
    is_fronted = governor and clause.link == "adjunct" and start < governor.index
    is_only_aim = is_fronted or words[max(start - 2, 0) : start] in (["in", "order"], ["so", "as"])
    return outer.settled(POSSIBLE) if is_only_aim else outer.unsettled(DOUBTED)
