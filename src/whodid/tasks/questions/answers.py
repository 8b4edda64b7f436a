"""Picking from a matching event the words that answer the question."""

import re
from collections.abc import Iterator

from whodid.tasks.questions import wording
from whodid.tasks.questions.circumstances import Answer, circumstances
from whodid.tasks.questions.frames import SOLE_SUBJECT, SUBJECT, Mention
from whodid.tasks.questions.matching import Matching
from whodid.tasks.questions.question import Question
from whodid.tasks.questions.words import phrase_of

_AMOUNT = re.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozens?|hundreds?|thousands?|millions?"
    r"|billions?|half|several|many|few|all|most)\b"
)
_SUM = re.compile(r"[$£€%]|\b(?:dollars|euros|pounds|percent|per cent|[mb]illion)\b")
# What only says more about an answer, and is left to its sentence.
_ASIDE = re.compile(
    r" ?, (?:who|whom|whose|which|where|including|such as|(?:\w+ly )?[a-z]+(?:ed|ing) )"
    r"| ?[;:] | \( ?\D[^()]*\)$| [–—] | -- "
)
_RELATIVE_CLAUSE = re.compile(r" (?:who|which|that|whose) ")
_WORDS_THAT_STAND_ALONE = 4  # so a shorter phrase keeps a clause that tells which one is meant


def best_answer(question: Question, matching: Matching, free: list[Mention]) -> Answer:
    """Choose among an event's `free` participants, and the phrases around it."""
    if matching.reading.asks_for_event:
        return _whole_event(matching)
    if question.kind in wording.PARTICIPANT_KINDS:
        found = _participants(question, matching, free)
    else:
        found = circumstances(question.kind, matching.context, free)
    text, fit = max(found, key=lambda answer: answer.fit, default=Answer("", 0.0))
    return Answer(_without_asides(text), fit)


def _whole_event(matching: Matching) -> Answer:
    """Answer with the event's own clause. A clause inside another, or a mere state, comes later."""
    frame = matching.frame
    parts = [frame, *(mention for mention in frame.mentions if mention.role != "ARGM-DIS")]
    clause = frame.row["sentence"][min(p.start for p in parts) : max(p.end for p in parts)]
    is_minor = frame.verbs[0] in ("be", "have") or matching.context.governor() is not None
    return Answer(clause, 0.8 if is_minor else 1.0)


def _participants(question: Question, matching: Matching, free: list[Mention]) -> Iterator[Answer]:
    asked, context = matching.reading.asked, matching.context
    assert asked is not None
    slots = [(matching.slot_fit(asked, mention), mention) for mention in free]
    if question.kind == wording.HOW_MUCH:  # a price or an extent has many roles
        slots += [
            (0.7, m)
            for m in free
            if m.cell not in ("agent", "time", "place") and _SUM.search(m.text)
        ]
    asks_for_subject = asked.marks & {SUBJECT, SOLE_SUBJECT} and not matching.relation.swaps
    if asks_for_subject and (subject := context.understood_subject()):
        slots.append((0.65, subject))
    loose_stems = {term.stem for term in matching.reading.loose_terms}
    for fit, mention in slots:
        head = phrase_of(mention.text).head
        if fit and not (head and head.stem in loose_stems):  # the question has said that itself
            named = context.identified(mention) or mention
            yield Answer(named.name, fit * _kind_fit(question, named, matching))


def _kind_fit(question: Question, mention: Mention, matching: Matching) -> float:
    """Tell how well a participant suits the question's words, such as "who" or "which prize"."""
    fit = 0.9 if mention.is_unresolved_pronoun else 1.0
    stems = frozenset().union(*(phrase.stems for phrase in mention.phrases))
    is_amount = question.kind in (wording.HOW_MANY, wording.HOW_MUCH)
    if is_amount and not _AMOUNT.search(mention.text):
        return 0.0
    if question.sought.terms and not question.sought.stems & stems:
        fit *= 0.7 if is_amount else 0.85
    if question.kind == wording.WHO and matching.frame.row.get(f"{mention.cell}_type") == "thing":
        fit *= 0.85
    return fit


def _without_asides(text: str) -> str:
    if text.startswith(("that ", '"', "“")):  # a statement is given whole
        return text
    if aside := _ASIDE.search(text, 1):
        text = text[: aside.start()]
    clause = _RELATIVE_CLAUSE.search(text)
    if clause and len(phrase_of(text[: clause.start()]).terms) >= _WORDS_THAT_STAND_ALONE:
        text = text[: clause.start()]
    return text
