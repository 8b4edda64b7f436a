"""Composing the stance towards each event along the chain of clauses that contain it."""

from collections.abc import Sequence

from whodid.core.sentence import Frame, Span
from whodid.roles.status.clauses import Clause, clauses_of
from whodid.roles.status.modals import WILL, Told, Wording
from whodid.roles.status.negation import negative_words
from whodid.roles.status.nesting import linked
from whodid.roles.status.operators import Auxiliaries, auxiliaries_of, is_imperative, operators_of
from whodid.roles.status.repairs import link_items, link_speech
from whodid.roles.status.scopes import ASSERTED, DOUBTED, SETTLED, Scope, entered
from whodid.roles.status.signatures import base_forms, listed, modifiers
from whodid.roles.status.stance import FACT, POSSIBLE, REPORTED, Stance, composed
from whodid.roles.status.stretches import Stretches
from whodid.roles.status.verbs import plain_words

_TOP, _NO_AUXILIARIES = Scope(), Auxiliaries()
_LEAST_IF_OPEN, _LEAST_IF_DOUBTED = 0.5, 0.75
_PRESUPPOSING_QUESTIONS = frozenset({"why", "when", "where", "how"})


class Composer:
    """Works out the scope of each clause of one English sentence, governors first.

    An asserted event is a fact if its learned probability is over `least`.
    """

    def __init__(self, written: Sequence[str], frames: Sequence[Frame], least: float) -> None:
        self._words = words = plain_words(written)
        self._wording = Wording(written, words, not modifiers().keys().isdisjoint(words))
        self._least = least
        clauses = linked(words, clauses_of(words, frames))
        link_speech(words, clauses)
        link_items(words, clauses)
        self._stretches = Stretches(words, clauses)
        self._clausal = {
            clause.within.span
            for clause in clauses
            if clause.link in ("that", "whether") and clause.within
            if clause.within.clause is clause.governor  # not so in "no evidence that it paid"
        }
        self.scopes: dict[Clause, Scope] = {}
        for clause in clauses:
            if clause not in self.scopes:
                self._resolve(clause)

    def _resolve(self, clause: Clause) -> None:
        """Work out a clause after those that it depends on, with no recursion and no cycle."""
        path, on_path = [clause], {clause}
        while clause not in self.scopes:
            last = path[-1]
            for needed in (last.governor, last.follows):
                if needed and needed not in self.scopes and needed not in on_path:
                    path.append(needed)
                    on_path.add(needed)
                    break
            else:
                self.scopes[last] = self._scope(path.pop())

    def _scope(self, clause: Clause) -> Scope:
        outer = self.scopes.get(clause.governor, _TOP) if clause.governor else _TOP
        verb = self._auxiliaries(clause, outer)
        scope = entered(self._wording, clause, outer)
        if not self._stretches.is_empty or clause.group.is_inverted:
            scope = self._in_stretches(clause, scope, verb)
        stance, certainty = scope.stance, scope.certainty
        negations = negative_words(self._words, clause, outer.negations, self._clausal)
        told = self._told(clause, outer, scope) if verb.modal else None
        is_negated = verb.is_negated != bool(negations)
        operators = operators_of(self._wording, clause, verb, negated=is_negated, told=told)
        if operators and _has_had_effect(clause, outer):
            operators = [operator for operator in operators if operator != WILL]
        for operator in operators:
            stance, certainty = composed(stance, operator), SETTLED
        if self._stretches.is_supposed[clause.index]:
            stance, certainty = Stance("conditional"), SETTLED
        # The learned probability has a say only where no rule could move it, so that working out
        # a labelled sentence again gives the same result.
        if certainty != SETTLED and stance.is_real and clause.happened is not None:
            if certainty == ASSERTED and not clause.is_progressive:
                least = self._least
            else:
                least = _LEAST_IF_DOUBTED if certainty == DOUBTED else _LEAST_IF_OPEN
            stance = stance if clause.happened > least else POSSIBLE
        tense = verb.tense if clause.form == "that" else outer.tense
        return Scope(stance, certainty, *scope[2:5], tense, verb, negations)

    def _told(self, clause: Clause, outer: Scope, scope: Scope) -> Told:
        """What "the lease says" is a rule, and no one's forecast."""
        if clause.link != "that" or scope.condition is not None:
            return None
        if outer.tense != "present":
            return "past"
        speaker = self._words[slice(*scope.speaker)] if scope.speaker else ()
        is_rule = any(not listed("rules").isdisjoint(base_forms(word)) for word in speaker)
        return "present" if speaker and not is_rule else None

    def _auxiliaries(self, clause: Clause, outer: Scope) -> Auxiliaries:
        if clause.form == "noun":
            return _NO_AUXILIARIES
        if clause.follows:
            return auxiliaries_of(self._words, clause, self.scopes.get(clause.follows, _TOP).verb)
        verb = auxiliaries_of(self._words, clause, _NO_AUXILIARIES)
        is_free = clause.link != "item" or outer.stance.is_real  # its lead-in leaves it open
        if is_free and verb.modal is None and is_imperative(self._words, clause):
            return verb._replace(is_imperative=True)
        return verb

    def _in_stretches(self, clause: Clause, scope: Scope, verb: Auxiliaries) -> Scope:
        """The scope with what the clause's question, quotation, source and condition add."""
        stretches = self._stretches
        if self._is_question(clause, verb):
            scope = scope.settled(Stance("asked"))
        source = _shared(stretches.source_of, clause)
        can_be_quoted = clause.governor is None or (clause.form == "that" and scope.stance == FACT)
        if source or (can_be_quoted and stretches.is_quoted[clause.index]):
            scope = scope.settled(scope.stance.at_least("reported"))
            scope = scope._replace(background=REPORTED, speaker=source or scope.speaker)
        if condition := _shared(stretches.condition_of, clause):
            scope = scope.settled(scope.stance.at_least("conditional"))._replace(
                condition=condition
            )
        return scope

    def _is_question(self, clause: Clause, verb: Auxiliaries) -> bool:
        words, group, is_asked = self._words, clause.group, self._stretches.is_asked
        if clause.link not in ("root", "that") or clause.form == "noun":
            return False
        if not is_asked[clause.index]:  # it may have been typed without its mark
            opens = group.is_inverted and group.start == 0 and not self._stretches.is_supposed[0]
            return opens and words[0] != "may" and words[-1] not in (".", "!")
        if clause.governor and is_asked[clause.governor.index]:
            return False  # it has its stance from the governor
        opener = words[group.start - 1] if group.start else ""
        return verb.tense == "present" or opener not in _PRESUPPOSING_QUESTIONS


def _has_had_effect(clause: Clause, outer: Scope) -> bool:
    """Whether a noun is as in "a planned upgrade broke it", which is no longer only planned."""
    is_in_past = clause.form == "noun" and outer.tense == "past" and outer.stance.is_real
    return is_in_past and clause.within is not None and clause.within.role in ("ARG0", "ARGM-TMP")


def _shared(stretch_of: dict[Clause, Span], clause: Clause) -> Span | None:
    """A clause's condition or source, or else one that stands before the verb that it follows."""
    first = clause.follows
    if clause not in stretch_of and first in stretch_of and stretch_of[first][0] < first.index:
        stretch_of[clause] = stretch_of[first]
    return stretch_of.get(clause)
