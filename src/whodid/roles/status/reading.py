"""Composing the stance towards each event along the chain of clauses that contain it."""

# ruff: noqa: SIM905

from collections.abc import Sequence
from typing import NamedTuple

from whodid.core.sentence import Frame, Span
from whodid.roles.status.clauses import Clause, Part, clauses_of
from whodid.roles.status.nesting import linked
from whodid.roles.status.operators import (
    Auxiliaries,
    Wording,
    auxiliaries_of,
    is_person,
    negative_word,
    operators_of,
)
from whodid.roles.status.signatures import entry_of, listed
from whodid.roles.status.stance import (
    FACT,
    NOT,
    POSSIBLE,
    REPORTED,
    SAME,
    Signature,
    Stance,
    composed,
    effect_of,
)
from whodid.roles.status.stretches import Stretches
from whodid.roles.status.verbs import BE, before_item_mark, plain_words

_NO_AUXILIARIES = Auxiliaries()
_COMPLEMENTS = frozenset({"to", "that", "ing", "whether", "noun", "claim"})
_TIMES = frozenset("when whenever once until till where after before while upon".split())
_DEFINITE = frozenset("the this these those its their his her our your my 's '".split())
_PRESUPPOSING_QUESTIONS = frozenset({"why", "when", "where", "how"})
_SAID = Signature("reported", "possible", has_speaker=True)
_IS_TO = Signature("future", "forbidden")

# How far the rules settle an event. The learned probability decides an open one.
SETTLED, ASSERTED, OPEN = "settled", "asserted", "open"


class Scope(NamedTuple):
    """What holds of a clause, and so of what lies inside it."""

    stance: Stance = FACT
    certainty: str = ASSERTED
    background: Stance = FACT  # the stance towards what the clause takes for granted
    speaker: Span | None = None
    condition: Span | None = None
    verb: Auxiliaries = _NO_AUXILIARIES
    negations: tuple[int, ...] = ()  # words such as "nobody" that have been counted
    is_past: bool = False

    def granted(self, certainty: str) -> "Scope":
        """The scope of something that the clause takes for granted, whatever its own stance."""
        speaker = None if self.background == FACT else self.speaker
        return Scope(self.background, certainty, self.background, speaker, is_past=self.is_past)

    def with_stance(self, stance: Stance) -> "Scope":
        return Scope(stance, SETTLED, *self[2:])


_TOP = Scope()


class Composer:
    """Works out the scope of each clause of one English sentence, governors first."""

    def __init__(self, written: Sequence[str], frames: Sequence[Frame], least: float) -> None:
        """A plainly asserted event is a fact if its learned probability is over `least`."""
        self._words = words = plain_words(written)
        self._wording = Wording(written, words)
        self._least = least
        self.clauses = linked(words, clauses_of(words, frames))
        self._link_loose_roots()
        self.stretches = Stretches(words, self.clauses)
        self._clausal = {
            clause.within.span
            for clause in self.clauses
            if clause.link in ("that", "whether") and clause.within
        }
        self.scopes: dict[Clause, Scope] = {}
        for clause in self.clauses:
            self._resolve(clause)

    def _link_loose_roots(self) -> None:
        """Link what the frames leave apart: speech to "he said", and items to their lead-in."""
        words = self._words
        roots = [clause for clause in self.clauses if clause.link == "root"]
        if len(self.clauses) < 2:
            return
        governors = {clause.governor for clause in self.clauses if clause.link in _COMPLEMENTS}
        tags = (c for c in roots if c not in governors and _is_speech_tag(words, c))
        if tag := next(tags, None):
            for clause in roots:
                if clause is not tag and clause.form == "that" and clause.follows is not tag:
                    clause.governor, clause.link = tag, "that"
        if ":" not in words:
            return
        colon = words.index(":")
        before = [c for c in self.clauses if c.index < colon and c.link != "modifier"]
        leads = [c for c in before if c.form != "noun" or (c.link == "noun" and c.entry)]
        if not leads:
            return
        lead = max(leads, key=lambda clause: clause.index)
        for clause in self.clauses:
            lacks_subject = clause.subject is None or clause.subject.start < colon
            is_first = clause.follows is None and not clause.group.is_tensed
            opens_item = before_item_mark(words, clause.start) == colon + 1
            if (opens_item and lacks_subject and is_first) or (
                clause.follows and clause.follows.link == "item"
            ):
                clause.governor, clause.link = lead, "item"

    def _resolve(self, clause: Clause) -> None:
        """Work out a clause after those that it depends on, with no recursion and no cycle."""
        path, on_path = [clause], {clause}
        while path and clause not in self.scopes:
            last = path[-1]
            for needed in (last.governor, last.follows):
                if needed and needed not in self.scopes and needed not in on_path:
                    path.append(needed)
                    on_path.add(needed)
                    break
            else:
                self.scopes[last] = self._scope(path.pop())

    def _scope(self, clause: Clause) -> Scope:
        words, stretches = self._words, self.stretches
        outer = self.scopes.get(clause.governor, _TOP) if clause.governor else _TOP
        first = self.scopes.get(clause.follows) if clause.follows else None
        stance, certainty, background, speaker, condition, *_ = self._entered(clause, outer)
        entered = stance
        verb = _NO_AUXILIARIES
        if clause.form != "noun":
            verb = auxiliaries_of(words, clause, first.verb if first else _NO_AUXILIARIES)
            if first is None and self._is_imperative(clause, verb):
                verb = verb._replace(is_imperative=True)
        if self._is_question(clause, verb):
            stance = Stance("asked")
        elif clause.link == "root" and stretches.is_quoted[clause.index]:
            stance, background = stance.at_least("reported"), REPORTED
        source = stretches.source_of.get(clause)
        if first and clause.follows in stretches.source_of:
            source = stretches.source_of.setdefault(clause, stretches.source_of[clause.follows])
        if source:
            stance, background, speaker = stance.at_least("reported"), REPORTED, source
        shared = first.condition if first and first.condition else None
        is_shared = shared and clause.follows and shared[0] < clause.follows.index
        if own := stretches.condition_of.get(clause, shared if is_shared else None):
            stance, condition = stance.at_least("conditional"), own
        negations = self._negative_words(clause, outer)
        is_negated = verb.is_negated != bool(negations)
        is_told = outer.is_past and clause.link == "that" and condition is None
        operators = operators_of(
            self._wording, clause, verb, is_negated=is_negated, is_told=is_told
        )
        for operator in operators:
            stance = composed(stance, operator)
        if operators or stance != entered:
            certainty = SETTLED
        if certainty != SETTLED and stance.is_real and clause.happened is not None:
            least = self._least if certainty == ASSERTED else 0.5
            stance = stance if clause.happened > least else POSSIBLE
        is_past = verb.is_past if clause.form == "that" else outer.is_past
        return Scope(stance, certainty, background, speaker, condition, verb, negations, is_past)

    def _entered(self, clause: Clause, outer: Scope) -> Scope:
        """The scope in which a clause stands, before its own negation and modal count."""
        governor, link = clause.governor, clause.link
        if link in _COMPLEMENTS and governor:
            signature = self._signature(clause, governor, outer)
            if signature is not None:
                return self._embedded(governor, outer, signature)
        if link == "item" and governor:
            kinds = (governor.entry.get((kind, "")) for kind in ("to", "ing", "noun", "that"))
            signature = next(filter(None, kinds), SAME)
            scope = self._embedded(governor, outer, signature)
            return scope if not scope.stance.is_real else outer.granted(OPEN)
        before = self._words[max(clause.start - 2, 0) : clause.start]
        if before[-1:] == ["without"] or before in (["instead", "of"], ["rather", "than"]):
            is_real = outer.stance.is_real or before[-1] != "without"
            return outer.with_stance(composed(outer.background, NOT) if is_real else POSSIBLE)
        if clause.form == "noun":
            return self._noun(clause, outer)
        if clause.form == "to":
            return self._infinitive(clause, outer)
        if link == "whether" or before in (["as", "if"], ["as", "though"], ["so", "that"]):
            return outer.with_stance(composed(outer.stance, Signature("possible", "possible")))
        if link == "root":
            return _TOP if clause.form == "that" else _TOP._replace(certainty=OPEN)
        is_past = clause.is_past_form and not clause.group.auxiliaries
        if outer.stance.is_real:
            is_plain = clause.form == "that" and (link != "that" or is_past)
            return outer._replace(certainty=ASSERTED if is_plain else OPEN, condition=None)
        if link == "adjunct" and not outer.stance.is_negative and not outer.is_past:
            if before[-1:] == ["by"]:
                return outer.with_stance(outer.stance)
            if before and before[-1] in _TIMES and not is_past:
                return outer.with_stance(Stance("conditional"))
        if link in _COMPLEMENTS and not outer.stance.is_negative:
            return outer.with_stance(POSSIBLE)
        return outer.granted(OPEN)

    def _signature(self, clause: Clause, governor: Clause, outer: Scope) -> Signature | None:
        """What the governor implies about this complement, if the lists say."""
        entry, kind = governor.entry, clause.link
        if governor.word in BE and clause.within and kind != "noun":
            # The word that counts is on the other side: "the plan is to pay", "to pay is illegal".
            others = (p for p in governor.parts if p.is_core and p.span != clause.within.span)
            other = next(others, None)
            entry = entry_of(self._words[other.head or other.end - 1]) if other else {}
            if not entry and kind == "to" and clause.start <= governor.index + 2:
                return _IS_TO if governor.index < clause.start else None
        if not entry:
            return None
        signature = entry.get((kind, "past" if outer.is_past else "present"))
        if signature and not outer.is_past and outer.stance.mode not in ("fact", "reported"):
            signature = None  # "will agree to pay" binds no one yet
        subject = _agent(governor) if (kind, "thing") in entry else None
        if subject and not is_person(self._wording, subject, or_rule=True):
            return entry[kind, "thing"] if outer.is_past else Signature("possible", "negated")
        return signature or entry.get((kind, ""))

    def _embedded(self, governor: Clause, outer: Scope, signature: Signature) -> Scope:
        effect = effect_of(signature, outer.stance)
        if effect == "presupposed":
            return outer.granted(SETTLED)
        speaker, background = outer.speaker, outer.background
        if signature.has_speaker and not (outer.stance.is_negative and effect == "possible"):
            agent = _agent(governor)
            speaker = self._named(agent) if agent else speaker
            if effect == "alleged" and agent and self._words[agent.start] in ("i", "we"):
                signature = _SAID  # writers do not doubt what they think themselves
            if effect in ("reported", "alleged"):
                background = REPORTED
        stance = composed(outer.stance, signature)
        is_unknown = outer.certainty != SETTLED and signature == SAME and governor.word in BE
        certainty = outer.certainty if is_unknown and governor.happened is None else SETTLED
        return Scope(stance, certainty, background, speaker, outer.condition, is_past=outer.is_past)

    def _named(self, part: Part) -> Span:
        """An agent without its "by" or its "'s"."""
        start = part.start + (self._words[part.start] in ("by", "from", "of"))
        end = part.end - (self._words[part.end - 1] in ("'s", "'"))
        return (start, end) if start < end else part.span

    def _noun(self, clause: Clause, outer: Scope) -> Scope:
        """A noun's event is taken for granted, unless its clause is about what may never be."""
        if outer.stance.is_real:
            return outer._replace(certainty=ASSERTED, condition=None)
        words = self._words
        is_definite = not _DEFINITE.isdisjoint(words[clause.start : clause.index])
        embeds = bool(clause.entry) and words[clause.index + 1 : clause.index + 2] == ["to"]
        if embeds and clause.link == "noun":  # "does not grant the right to pay"
            return outer.with_stance(outer.stance)
        if is_definite and (outer.is_past or outer.stance.mode in ("fact", "reported", "alleged")):
            return outer.granted(ASSERTED)
        if is_definite or outer.stance.mode in ("fact", "reported") or embeds:
            return outer.granted(OPEN)
        return outer.with_stance(POSSIBLE)

    def _infinitive(self, clause: Clause, outer: Scope) -> Scope:
        """An infinitive that no listed word governs, such as one of purpose."""
        words, start = self._words, clause.start
        if "too" in words[max(start - 3, 0) : start] and words[start - 1] != "too":
            return self._embedded(clause, outer, Signature("negated", "possible"))
        if clause.link == "root" and clause.subject and clause.subject.end == start:
            return outer.with_stance(Stance("future"))  # the headline "Acme to pay"
        if outer.stance.is_real and clause.governor:
            return outer._replace(certainty=OPEN)
        return outer.with_stance(POSSIBLE)

    def _negative_words(self, clause: Clause, outer: Scope) -> tuple[int, ...]:
        """Words such as "nobody" that negate the clause, less those that its governor counted."""
        words, governor = self._words, clause.governor
        if clause.form == "noun":
            is_negative = words[clause.start] == "no" and clause.start < clause.index
            is_counted = clause.link == "noun" and not outer.stance.is_real and outer.negations
            return (clause.start,) if is_negative and not is_counted else ()
        found = []
        for part in clause.parts:
            at = negative_word(words, part) if part.span not in self._clausal else None
            if at is None or at in outer.negations:
                continue
            is_lent = governor and clause.form != "that" and at < governor.index
            is_antecedent = clause.link == "modifier" and at < clause.index and clause.within
            if not is_lent and not is_antecedent:
                found.append(at)
        for noun in clause.aliases:  # "made no payment"
            found += [at for at in range(clause.index + 1, noun) if words[at] == "no"]
        return tuple(found)

    def _is_question(self, clause: Clause, verb: Auxiliaries) -> bool:
        words, group = self._words, clause.group
        if clause.link not in ("root", "that") or clause.form == "noun":
            return False
        if not self.stretches.is_asked[clause.index]:
            opens = group.is_inverted and group.start == 0 and words[0] not in ("may", "never")
            return opens and not self.stretches.is_supposed[0] and words[-1] not in ".!"
        if clause.governor and self.stretches.is_asked[clause.governor.index]:
            return False  # it has its stance from the governor
        opener = words[group.start - 1] if group.start else ""
        return not (verb.is_past and opener in _PRESUPPOSING_QUESTIONS)

    def _is_imperative(self, clause: Clause, verb: Auxiliaries) -> bool:
        words, group = self._words, clause.group
        if not clause.is_base_form or verb.modal or group.has_to or verb.is_past:
            return False
        is_quoted = clause.link == "that" and words[group.start - 1] in ('"', "“", ",", ":")
        if clause.link not in ("root", "item") and not is_quoted:
            return False
        if (
            clause.link == "item"
            and not self.scopes.get(clause.governor or clause, _TOP).stance.is_real
        ):
            return False
        if clause.subject or clause.word in listed("subjectless"):
            return False
        start = before_item_mark(words, group.start)
        follows_adjunct = any(part.end == start for part in clause.parts)
        return (
            not start
            or follows_adjunct
            or not words[start - 1].isalnum()
            or (words[start - 1] in ("and", "but", "so", "or"))
        )


def _agent(clause: Clause) -> Part | None:
    """Who says, believes or allows. A passive without "by" has none."""
    agent = next((part for part in clause.parts if part.role == "ARG0"), None)
    is_adjective = clause.form == "noun" and clause.governor and clause.governor.word in BE
    if agent is None and is_adjective and clause.governor and clause.link == "noun":
        subject = clause.governor.subject
        return subject
    return agent


def _is_speech_tag(words: Sequence[str], clause: Clause) -> bool:
    """Whether a clause is a bare "he said" that a comma sets off from what was said."""
    signature = clause.entry.get(("that", ""))
    if not signature or not signature.has_speaker or clause.form == "noun":
        return False
    if [part.role for part in clause.parts if part.is_core] != ["ARG0"]:
        return False
    return clause.start > 0 and words[clause.start - 1] in (",", "”", '"')
