"""Picking from a matching event the words that answer the question."""

import re
from collections.abc import Iterator

from whodid.tasks.questions import wording
from whodid.tasks.questions.categories import category_fit
from whodid.tasks.questions.circumstances import Answer, circumstances
from whodid.tasks.questions.context import Context
from whodid.tasks.questions.frames import SOLE_SUBJECT, SUBJECT, Mention
from whodid.tasks.questions.matching import Matching
from whodid.tasks.questions.question import Question
from whodid.tasks.questions.words import SUM, phrase_of

_AMOUNT = re.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozens?|hundreds?|thousands?|millions?"
    r"|billions?|half|several|many|few|all|most)\b"
)
# This matches the start of a side remark, which is left out of the answer.
_ASIDE = re.compile(
    r" ?, (?:who|whom|whose|which|where|including|such as|as well as|especially|notably|like|either"
    r"|when|(?:in|from|of|with) which|(?:\w+ly )?[a-z]+(?:ed|ing) )"
    r"| ?[;:] | \( ?\D[^()]*\)$| [–—] | -- | rather than "
)
# A description after a name, as in "Bo, the mayor", which is not the rest of a list.
_APPOSITION = re.compile(r"\b[A-Z]\w+(?= ?, [a-z])(?!.*\b(?:and|or)\b)")
_INFINITIVE = re.compile(r"(?: \w+)? to ((?!the |an? )[a-z].*)")
_RELATIVE_CLAUSE = re.compile(r" (?:who|which|that|whose) ")
_WORDS_THAT_STAND_ALONE = 4  # A shorter phrase keeps the relative clause that identifies it.


def best_answer(question: Question, matching: Matching, free: list[Mention]) -> Answer:
    """Choose among an event's `free` participants, and the phrases around it."""
    if matching.reading.asks_for_event:
        return _whole_event(matching)
    if question.kind in wording.PARTICIPANT_KINDS:
        found = _participants(question, matching, free)
    elif question.kind == wording.WHAT_TO_DO:
        found = _actions(matching.context)
    else:
        found = circumstances(question.kind, matching.context, free)
    text, fit = max(found, key=lambda answer: answer.fit, default=Answer("", 0.0))
    return Answer(_without_asides(text), fit)


def _whole_event(matching: Matching) -> Answer:
    """Answer with the event's own clause. A clause inside another, or a mere state, comes later."""
    frame = matching.frame
    mentions = [*frame.mentions, *matching.context.strays()]
    spans = [(m.start, m.end) for m in mentions if m.role != "ARGM-DIS"]
    starts, ends = zip((frame.start, frame.end), *spans, strict=True)
    clause = frame.row["sentence"][min(starts) : max(ends)]
    is_minor = frame.verbs[0] in ("be", "have") or matching.context.governor() is not None
    return Answer(clause, 0.8 if is_minor else 1.0)


def _actions(context: Context) -> Iterator[Answer]:
    """Yield "hire a cook" for the deciding in "They decided to hire a cook"."""
    frame, sentence = context.frame, context.frame.row["sentence"]
    if inner := context.complement():
        end = max([inner.end, *(mention.end for mention in inner.mentions)])
        yield Answer(sentence[inner.start : end], 1.0)
    for mention in frame.mentions:  # the inner verb may have no event of its own
        if found := _INFINITIVE.match(sentence, frame.end, mention.end):
            yield Answer(found[1], 0.8)


def _participants(question: Question, matching: Matching, free: list[Mention]) -> Iterator[Answer]:
    asked, context = matching.reading.asked, matching.context
    assert asked is not None
    slots = [(matching.slot_fit(asked, mention), mention) for mention in free]
    if question.kind == wording.HOW_MUCH:  # a price or an extent has many roles
        slots += [
            (0.7, m)
            for m in free
            if m.cell not in ("agent", "time", "place") and SUM.search(m.text)
        ]
    asks_for_subject = asked.marks & {SUBJECT, SOLE_SUBJECT} and not matching.relation.swaps
    if asks_for_subject and (subject := context.understood_subject()):
        slots.append((0.65, subject))
    loose_stems = {term.stem for term in matching.reading.loose_terms}
    for fit, mention in slots:
        head = phrase_of(mention.text).head
        if fit and not (head and head.stem in loose_stems):  # the question has said that itself
            named = context.identified(mention) or mention
            is_amount = question.kind in wording.AMOUNT_KINDS
            yield Answer(named.text if is_amount else named.name, fit * _kind_fit(question, named))


def _kind_fit(question: Question, mention: Mention) -> float:
    """Score how well a participant suits the question's words, such as "who" or "which prize"."""
    fit = 0.9 if mention.is_unresolved_pronoun else 1.0
    if question.kind in wording.AMOUNT_KINDS:
        counts_others = question.sought.terms and category_fit(question.sought, mention) < 1
        if not _AMOUNT.search(mention.text):
            return 0.0
        return 0.7 * fit if counts_others else fit
    if question.kind == wording.WHO and mention.type == "thing":
        fit *= 0.85
    return fit * category_fit(question.sought, mention)


def _without_asides(text: str) -> str:
    if text.startswith(("that ", '"', "“")):  # a statement is given whole
        return text
    if aside := _ASIDE.search(text, 1):
        text = text[: aside.start()]
    if name := _APPOSITION.search(text, 1):
        text = text[: name.end()]
    clause = _RELATIVE_CLAUSE.search(text)
    if clause and len(phrase_of(text[: clause.start()]).terms) >= _WORDS_THAT_STAND_ALONE:
        text = text[: clause.start()]
    return text
