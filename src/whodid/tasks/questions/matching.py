"""Scoring how well a stored event fits a reading of a question, from 0 to 1.

The score is a product, with a factor for the verb and one for each participant that the question
gives. So a participant that is missing, or is on the wrong side of the verb, rules the event out.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from whodid.tasks.questions.context import Context
from whodid.tasks.questions.frames import (
    OBJECT,
    SIDES,
    SOLE_SUBJECT,
    STRAY,
    SUBJECT,
    Frame,
    Mention,
)
from whodid.tasks.questions.question import Reading
from whodid.tasks.questions.search import Search
from whodid.tasks.questions.verbs import Relation
from whodid.tasks.questions.words import (
    OPPOSITE_PREPOSITION,
    PARTICLES,
    PREPOSITIONS,
    SUM,
    Phrase,
    Term,
    phrase_of,
)

_SUBJECTS = frozenset({SUBJECT, SOLE_SUBJECT})
_PLACES = _SUBJECTS | {OBJECT}
_PREPOSITION_OF_CELL = {"goal": "to", "source": "from"}
_WRONG_SLOT = 0.3  # low enough for no answer, and high enough for a near miss
_MISSING = 0.35
_ONLY_MENTIONED = 0.48  # as Acme is in "Acme's lawyer"


class Match(NamedTuple):
    score: float
    free: list[Mention]  # the event's participants that the question does not give


@dataclass(frozen=True)
class Matching:
    """A comparison of one reading with one event, whose verb has `relation` to the question's."""

    reading: Reading
    frame: Frame
    relation: Relation
    search: Search

    @property
    def context(self) -> Context:
        return Context(self.frame, self.search)

    def match(self) -> Match:
        score, free = (
            self.reading.weight * self.relation.weight,
            [*self.frame.mentions, *self.context.strays()],
        )
        if self.frame.row["sense"] != self.reading.frame.row["sense"]:
            score *= 0.97
        for given in sorted(self.reading.given, key=lambda given: not phrase_of(given.text).terms):
            fit, mention = self._fit_of(given, free)
            score *= fit
            if mention is not None:
                free.remove(mention)
            if score < _WRONG_SLOT / 2:
                return Match(0.0, free)
        return Match(score * prod(map(self._fit_of_loose, self.reading.loose_terms)), free)

    def slot_fit(self, wanted: Mention, mention: Mention) -> float:
        """Score how likely it is that a participant of the event fills a slot of the question."""
        marks = wanted.marks
        if self.relation.swaps:
            if swapped := {new for old, new in self.relation.swaps if old in marks}:
                swapped |= {_PREPOSITION_OF_CELL.get(mark, mark) for mark in swapped}
                return float(bool(swapped & mention.marks))
            if any(new in mention.marks for _, new in self.relation.swaps):
                return 0.0
        shared = marks & mention.marks
        is_same_sense = self.frame.row["sense"] == self.reading.frame.row["sense"]
        has_other_side = {wanted.cell, mention.cell} == SIDES
        if self.frame.verbs[0] == self.reading.frame.verbs[0] and wanted.preposition:
            has_preposition = mention.whole.lower().startswith(f"{wanted.preposition} ")
            if has_preposition and mention.role not in (STRAY, "ARGM-TMP"):
                return 0.99  # the words agree, whatever roles the model gave them
            if mention.marks & _SUBJECTS and wanted.marks.isdisjoint({"by", "of", *SIDES}):
                return 0.0
        fits = [0.0]
        if wanted.role in shared:
            if is_same_sense or not wanted.is_core:
                fits.append(0.96)
            else:
                fits.append(0.0 if has_other_side else 0.7)
        # "Who arrived?" cannot show whether its subject is an agent, as a person would be.
        if wanted.cell in shared or {wanted.role, SOLE_SUBJECT} <= shared:
            fits.append(0.95)
        if shared & PREPOSITIONS and not has_other_side:
            fits.append(0.9)
        if STRAY in (mention.role, wanted.role):
            is_either_subject = marks & _SUBJECTS and mention.marks & _SUBJECTS
            is_sure = mention.role != STRAY  # A question's subject is known by its position.
            if not (shared or is_either_subject):
                return 0.0
            return 0.9 if is_sure else 0.75
        if shared & _PLACES:
            fits.append(0.6 if has_other_side and SOLE_SUBJECT not in shared else 0.85)
        if {wanted.cell, mention.cell} <= {"goal", "source", "place"} and not mention.preposition:
            fits.append(0.6)
        return min(max(fits) + 0.02 * (len(fits) - 2), 1.0) if any(fits) else 0.0

    def _fit_of(self, given: Mention, free: list[Mention]) -> tuple[float, Mention | None]:
        """Find the participant that a given one stands for, and how well it fits."""
        phrase = phrase_of(given.text)
        if any(_says_the_opposite(given, mention) for mention in free):
            return _WRONG_SLOT, None
        if (period := self.reading.periods.get(given)) and (date := self.frame.row["date"]):
            return 1.0 if period.holds(date) else _MISSING, None
        if given.whole in PARTICLES:  # "step down" is a resigning, and is not any stepping
            is_bare_verb = self.frame.verbs[0] == self.reading.frame.verbs[0]
            is_stated = any(mention.whole == given.whole for mention in free)
            return _MISSING if is_bare_verb and not is_stated else 1.0, None
        if phrase.terms and given.whole.startswith("according to "):
            speaker = phrase_of(self.frame.row["according_to"] or "")
            return self._phrase_fit(phrase, speaker) or _MISSING, None
        if not phrase.terms:  # "something" takes up its slot, if the event has it
            slots = [(self.slot_fit(given, mention), mention) for mention in free]
            fit, mention = max(slots, key=lambda pair: pair[0], default=(0.0, None))
            is_asked_for = (
                mention and self.reading.asked and self.slot_fit(self.reading.asked, mention) > fit
            )
            return (1.0, mention) if fit and not is_asked_for else (0.95, None)
        fits: list[tuple[float, Mention | None]] = []
        is_circumstance = given.cell not in SIDES and bool(given.preposition or not given.is_core)
        for mention in free:
            slot = self.slot_fit(given, mention)
            if words := self._words_fit(phrase, mention, is_in_slot=slot > 0.9):
                is_either_circumstance = is_circumstance and not (given.is_core and mention.is_core)
                fits.append(
                    (words * (slot or (0.85 if is_either_circumstance else _WRONG_SLOT)), mention)
                )
        if is_circumstance:
            fits.append((self._fit_of_circumstance(given, phrase), None))
        return max(fits, key=lambda pair: pair[0], default=(0.0, None))

    def _words_fit(self, phrase: Phrase, mention: Mention, *, is_in_slot: bool) -> float:
        """Compare with a participant's own words, or else with those of what it stands for."""
        fit = self._best_fit(phrase, mention)
        if fit or not is_in_slot:
            return fit
        if identified := self.context.identified(mention):
            return 0.9 * self._words_fit(
                phrase, identified, is_in_slot=identified.is_unresolved_pronoun
            )
        if mention.is_unresolved_pronoun and (antecedent := self.context.antecedent(mention)):
            return 0.78 * self._best_fit(phrase, antecedent)
        return 0.0

    def _best_fit(self, phrase: Phrase, mention: Mention) -> float:
        written, named = mention.phrases[0], mention.phrases[-1]
        if phrase.stems == {"monei"} and SUM.search(mention.text):  # the stem of "money"
            return 0.95
        if phrase.head and phrase.head.stem in named.stems and not phrase.stems <= written.stems:
            return self._phrase_fit(phrase, named)  # "Geary" is not Ann Geary, if he is Tom Geary
        return max(self._phrase_fit(phrase, other) for other in mention.phrases)

    def _phrase_fit(self, phrase: Phrase, other: Phrase) -> float:
        """Score how well the event's phrase says what the question's phrase does."""
        head = phrase.head
        assert head is not None
        heads = [term for term in other.terms if term.stem == head.stem]
        if not heads:  # "Acme" still stands for "Acme Corp"
            names = {term.stem for term in phrase.group(head) if term.is_name}
            group = other.group(other.head) if other.head else []
            is_short_name = head.is_name and group and all(term.stem in names for term in group)
            return 0.75 if is_short_name and self.search.is_nearby(head.word, self.frame) else 0.0
        found = max(heads, key=lambda term: term.central)
        group = other.group(found)
        is_inside_clause = other.is_clause and len(other.terms) > 1 and not phrase.is_clause
        fit = 1.0 if found.central and not is_inside_clause else _ONLY_MENTIONED
        if not group[-1].is_name and group[-1].stem not in phrase.stems:
            fit *= 0.75  # "the pump seal" is not quite "the pump"
        for term in phrase.terms:
            if term.stem not in other.stems:
                is_contradicted = _is_contradicted(term, phrase, other, found)
                fit *= 0.45 if is_contradicted else self._fit_of_loose(term, is_modifier=True)
        return fit * 0.995 ** min(len(other.stems - phrase.stems), 10)

    def _fit_of_circumstance(self, given: Mention, phrase: Phrase) -> float:
        """Look in the whole sentence for what the question says of a time, a place or the like."""
        if given in self.reading.periods and given.whole.startswith(("before", "after")):
            return _MISSING  # a year in the sentence does not show which side of it the event is on
        stated = self.frame.row[given.cell] if given.cell in ("time", "place") else None
        if stated and (given.cell == "time" or not stated[1:].islower()):  # another time or town
            return _MISSING
        sides = [m for m in self.frame.mentions if m.cell in SIDES]
        if given.is_core and _is_head_of_any(phrase, sides):
            return _WRONG_SLOT
        return 0.85 * prod(map(self._fit_of_loose, phrase.terms))

    def _fit_of_loose(self, term: Term, *, is_modifier: bool = False) -> float:
        """Look for a word in the event's sentence, and then in the sentences around it."""
        sentence = phrase_of(self.frame.row["sentence"])
        if term.stem in sentence.stems:
            return 0.92
        if term.is_identifier and any(other.is_identifier for other in sentence.terms):
            return _MISSING  # the sentence is about another invoice, or another sum
        if self.search.is_nearby(term.word, self.frame):
            return 0.85 if is_modifier else 0.7
        return _MISSING if term.is_name else 0.6


def _is_contradicted(term: Term, phrase: Phrase, other: Phrase, found: Term) -> bool:
    """Return whether the event's phrase, whose noun is `found`, rules out a word of the question's.

    "The fuel pump" is not "the cooling pump", "Ann's car" is not "Bo's car", and "Ann" is not
    "Ann and Bo".
    """
    head = phrase.head
    assert head is not None
    rivals = [rival for rival in other.terms if rival.stem not in phrase.stems]
    if term.group == head.group:
        before = other.terms[: other.terms.index(found)]
        modifiers = (rival for rival in rivals if rival.group == found.group and rival in before)
        return any(rival.is_name == term.is_name for rival in modifiers)
    if term.central:
        return " and " in phrase.text
    # Look at the phrase that follows, or else at the owner.
    step = 1 if term.group > head.group else -1
    neighbours = (rival for rival in rivals if rival.group == found.group + step)
    return term.is_name and any(rival.is_name and not rival.central for rival in neighbours)


def _says_the_opposite(given: Mention, mention: Mention) -> bool:
    """Return whether two phrases are opposites, like "for the bill" and "against the bill"."""
    asked, stated = (each.whole.lower().partition(" ")[0] for each in (given, mention))
    if OPPOSITE_PREPOSITION.get(asked) != stated:
        return False
    heads = (phrase_of(each.whole).head for each in (given, mention))
    return len({head and head.stem for head in heads}) == 1


def _is_head_of_any(phrase: Phrase, mentions: Iterable[Mention]) -> bool:
    heads = (other.head for mention in mentions for other in mention.phrases)
    return any(head and phrase.head and head.stem == phrase.head.stem for head in heads)
