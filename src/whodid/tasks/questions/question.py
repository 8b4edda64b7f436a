"""Labelling a question, and reading from its frames what an event must have to answer it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from whodid.core import sentence as core
from whodid.models.model import Model
from whodid.roles.rolesets import Rolesets
from whodid.tasks.questions.frames import (
    OBJECT,
    SOLE_SUBJECT,
    STRAY,
    SUBJECT,
    Frame,
    Mention,
    frames_in,
)
from whodid.tasks.questions.periods import Period, period_of
from whodid.tasks.questions.statuses import ANY_OUTCOME, Mood, mood_of_auxiliary, mood_of_status
from whodid.tasks.questions.wording import PARTICIPANT_KINDS, YES_OR_NO, Statement, wording_of
from whodid.tasks.questions.words import (
    AUXILIARIES,
    PARTICLES,
    PREPOSITIONS,
    Phrase,
    Term,
    phrase_of,
)
from whodid.tasks.store.writing import places_of_words

_NO_CONDITION = ("ARGM-MOD", "ARGM-NEG", "ARGM-DIS", "ARGM-LVB")
_OCCURRING = ("be", "happen", "occur", "take_place")
_OCCURRING_SENSES = ("take.14",)  # "take place" has two
_UNDERGOING = frozenset({"patient", OBJECT, SOLE_SUBJECT})
_SECOND_READING = 0.95


@dataclass(frozen=True)
class Reading:
    """One interpretation of a question, as a frame whose `asked` participant may be missing."""

    frame: Frame
    asked: Mention | None
    given: tuple[Mention, ...]
    loose_terms: tuple[Term, ...]  # the question's words that are in no participant
    mood: Mood
    weight: float = 1.0

    @cached_property
    def periods(self) -> dict[Mention, Period]:
        """The participants that are dates, such as "before 2021"."""
        return {given: period for given in self.given if (period := period_of(given))}

    @property
    def verbs(self) -> list[str]:
        """The words for its event. The model may not have seen that "step down" is one verb."""
        frame = self.frame
        particles = [m.whole.lower() for m in self.given if m.whole.lower() in PARTICLES]
        phrasal = [f"{frame.verbs[0]}_{particle}" for particle in particles]
        return [*frame.verbs, frame.row["event"].lower(), *phrasal]

    @property
    def names_a_participant(self) -> bool:
        return any(phrase_of(given.text).terms for given in self.given)

    @property
    def asks_for_event(self) -> bool:
        """Whether any verb will do, as in "What did Bo do?" and "What happened to the pump?"."""
        if self.asked is None or not self.names_a_participant:
            return False
        return self.frame.verbs[0] in ("happen", "occur") or (
            self.frame.verbs[0] == "do" and OBJECT in self.asked.marks
        )


@dataclass(frozen=True)
class Question:
    kind: str
    sought: Phrase  # the "company" of "Which company"
    readings: tuple[Reading, ...]


class _Found(NamedTuple):
    """An event in a labelled statement."""

    statement: Statement
    frame: Frame
    at_gap: Mention | None
    is_main_verb: bool


def question_of(text: str, model: Model, rolesets: Rolesets) -> Question:
    """Label a question as it stands and as statements, and keep the readings that fit it best.

    The text is as `plainly` gives it.
    """
    wording = wording_of(text)
    (as_asked,) = _labelled([wording.as_asked], model)
    start = wording.end_of_asking(as_asked)
    statements = list(wording.statements(start, as_asked, rolesets))
    labelled = _labelled(statements, model)
    unfound = [
        statement
        for statement, sentence in zip(statements, labelled, strict=True)
        if statement.verb not in [frame.predicate.index for frame in sentence.frames or ()]
    ][:1]
    found = [
        event
        for statement, sentence in zip(
            [*statements, *unfound, wording.as_asked],
            [*labelled, *_labelled(unfound, model, gives_verbs=True), as_asked],
            strict=True,
        )
        for event in _events(statement, sentence, model)
    ]
    mood = mood_of_auxiliary(wording.auxiliary(start))
    if wording.is_negated and wording.kind != YES_OR_NO:
        mood = mood.negated()
    if wording.allows_hearsay:
        mood = replace(mood, allows_hearsay=True)
    asking = phrase_of(" ".join(wording.words[:start]))
    readings = _best_readings(found, wording.kind, asking, mood)
    sought = phrase_of(" ".join(wording.words[wording.asking : start]))
    return Question(wording.kind, sought, tuple(readings))


def _labelled(
    statements: Sequence[Statement], model: Model, *, gives_verbs: bool = False
) -> list[core.Sentence]:
    sentences = [
        core.Sentence(
            words, frames=(core.Frame(core.Predicate(verb or 0)),) if gives_verbs else None
        )
        for words, _, verb, _ in statements
    ]
    return list(model.label(sentences, any_language=True, threads=1))


def _events(statement: Statement, sentence: core.Sentence, model: Model) -> Iterator[_Found]:
    places = places_of_words(sentence, " ".join(sentence.words))
    for frame in frames_in(sentence, model):
        is_main_verb = statement.verb is not None and frame.start == places[statement.verb][0]
        if is_main_verb and statement.subject_length:
            frame = _with_subject(frame, places[statement.subject_length - 1][1])
        if is_main_verb and statement.gap is not None:
            frame = _with_placeholder(frame, statement, places[statement.gap])
        at_gap = None if statement.gap is None else frame.mention_at(places[statement.gap][0])
        yield _Found(statement, frame, at_gap, is_main_verb)


def _with_subject(frame: Frame, end: int) -> Frame:
    """Add the subject, which ends at the offset `end`, if the model gave none of it a role."""
    if any(mention.start < end for mention in frame.mentions):
        return frame
    has_object = any(OBJECT in mention.marks for mention in frame.mentions)
    subject_mark = SUBJECT if has_object else SOLE_SUBJECT
    marks = frozenset({OBJECT if frame.is_passive else subject_mark})
    text = frame.row["sentence"][:end]
    subject = Mention(STRAY, "other", None, marks, text, text, text, start=0, end=end)
    return replace(frame, mentions=(subject, *frame.mentions))


def _with_placeholder(frame: Frame, statement: Statement, place: core.Span) -> Frame:
    """Add the placeholder after a preposition, if the model gave it no role."""
    preposition = statement.words[(statement.gap or 0) - 1]
    if frame.mention_at(place[0]) or preposition not in PREPOSITIONS:
        return frame
    text, marks = frame.row["sentence"][slice(*place)], frozenset({preposition})
    added = Mention(STRAY, "other", preposition, marks, text, text, text, *place)
    return replace(frame, mentions=(*frame.mentions, added))


def _best_readings(found: list[_Found], kind: str, asking: Phrase, mood: Mood) -> list[Reading]:
    """Choose the frames that leave the fewest words out, and add those that they stand for."""
    read = [(event, reading) for event in found if (reading := _reading(event, kind, asking, mood))]
    if not read:
        return []
    best_event, best = min(
        read, key=lambda pair: (len(pair[1].loose_terms), not pair[0].is_main_verb)
    )
    if best.loose_terms and _is_embedded(best_event, found):
        best = replace(best, mood=mood_of_status(best.frame.row["status"]))
    if best.asks_for_event and any(m.whole.startswith(("if ", "unless ")) for m in best.given):
        best = replace(best, mood=ANY_OUTCOME)
    readings = [best]
    for event, reading in read:
        if event.statement is not best_event.statement:
            is_as_good = len(reading.loose_terms) <= len(best.loose_terms)
            if event.statement.verb is None and is_as_good:  # the question as it was asked
                readings.append(replace(reading, mood=best.mood, weight=_SECOND_READING))
        elif event is not best_event and (inner := _stood_for(best, reading)):
            readings.append(inner)
    return readings


def _reading(event: _Found, kind: str, asking: Phrase, mood: Mood) -> Reading | None:
    """Return None if the question asks for a participant, and the event lacks it."""
    frame, at_gap = event.frame, event.at_gap
    if at_gap and not phrase_of(at_gap.text).stems <= asking.stems:
        at_gap = None  # the placeholder is only a part of it
    if kind in PARTICIPANT_KINDS and at_gap is None:
        return None
    given = tuple(m for m in frame.mentions if m is not at_gap and m.role not in _NO_CONDITION)
    explained = asking.stems.union(
        phrase_of(" ".join([frame.row["event"], *frame.verbs])).stems,
        *(phrase_of(mention.whole).stems for mention in given),
    )
    loose = tuple(t for t in phrase_of(frame.row["sentence"]).terms if t.stem not in explained)
    if frame.verbs[0] == "happen":  # what happens to a thing is what it undergoes
        given = tuple(
            replace(m, cell="patient", marks=_UNDERGOING) if m.preposition == "to" else m
            for m in given
        )
    return Reading(frame, at_gap if kind in PARTICIPANT_KINDS else None, given, loose, mood)


def _is_embedded(event: _Found, found: list[_Found]) -> bool:
    return any(
        other.statement is event.statement and other.frame.mention_at(event.frame.start)
        for other in found
        if other.frame.row["lemma"] not in AUXILIARIES
    )


def _stood_for(outer: Reading, inner: Reading) -> Reading | None:
    """Read "When did the sale happen?" as about selling."""
    holder = outer.frame.mention_at(inner.frame.start)
    if holder is None:
        return None
    verb = outer.frame.row["event"].lower()
    is_occurrence = (
        outer.frame.verbs[0] in _OCCURRING or outer.frame.row["sense"] in _OCCURRING_SENSES
    )
    is_head = (head := phrase_of(holder.text).head) and head.word == inner.frame.row["event"]
    loose = tuple(term for term in inner.loose_terms if term.word.lower() not in (verb, "place"))
    if is_occurrence and is_head and outer.asked is None:
        return replace(inner, loose_terms=loose, weight=_SECOND_READING)
    return None
