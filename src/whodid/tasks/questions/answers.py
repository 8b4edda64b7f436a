"""Picking from a matching event the words that answer the question."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whodid.tasks.questions import wording
from whodid.tasks.questions.frames import Mention
from whodid.tasks.questions.matching import Matching
from whodid.tasks.questions.question import Question
from whodid.tasks.questions.words import phrase_of

_AMOUNT = re.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty"
    r"|dozens?|hundreds?|thousands?|millions?|billions?|half|several|many|few|no|all|most)\b"
)
_ROLES = {
    wording.WHEN: {"ARGM-TMP": 1.0},
    wording.HOW_LONG: {"ARGM-TMP": 1.0, "ARGM-EXT": 0.9},
    wording.WHERE: {"ARGM-LOC": 1.0, "ARGM-DIR": 0.85, "ARGM-GOL": 0.85},
    wording.WHY: {"ARGM-CAU": 1.0, "ARGM-PRP": 0.98, "ARGM-PNC": 0.98},
    wording.HOW: {"ARGM-MNR": 1.0, "ARGM-EXT": 0.8},
}


class Answer(NamedTuple):
    text: str
    fit: float


def answers_in(question: Question, matching: Matching, free: list[Mention]) -> Iterator[Answer]:
    """Yield what could answer the question, among an event's `free` participants and beyond."""
    if question.kind in wording.PARTICIPANT_KINDS:
        yield from _participants(question, matching, free)
        return
    for mention in free:
        yield Answer(mention.whole, _ROLES[question.kind].get(mention.role, 0.0))


def _participants(question: Question, matching: Matching, free: list[Mention]) -> Iterator[Answer]:
    asked = matching.reading.asked
    assert asked is not None
    for mention in free:
        fit = matching.slot_fit(asked, mention)
        if question.kind in (wording.HOW_MANY, wording.HOW_MUCH) and not _AMOUNT.search(
            mention.text
        ):
            fit = 0.0
        if question.sought.terms and not question.sought.stems & phrase_of(mention.name).stems:
            fit *= 0.85
        yield Answer(mention.name, fit * (0.9 if mention.is_unresolved_pronoun else 1.0))
