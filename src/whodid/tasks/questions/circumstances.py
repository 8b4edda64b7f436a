"""Answers to when, where, why and how.

The model often attaches such a phrase to a neighbouring word, or gives it another role. So the
event's own modifier comes first, and then the phrases of its sentence that also hold for it.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from whodid.tasks.questions import wording
from whodid.tasks.questions.context import Context
from whodid.tasks.questions.frames import OBJECT, Frame, Mention
from whodid.tasks.questions.words import NOUN_PHRASE, phrase_of


class Answer(NamedTuple):
    text: str
    fit: float


class _Kind(NamedTuple):
    """The roles that answer a kind of question, and the opening words of other answers to it."""

    roles: Mapping[str, float]
    opening: re.Pattern[str]


def _opening(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?:{words})\b")


_MONTHS = "January February March April May June July August September October November December"
_DATE = re.compile(
    rf"\b(?:(?:1\d|20)\d\ds?|{_MONTHS.replace(' ', '|')}|[A-Z][a-z]+day|century|yesterday)\b"
)
_VAGUE_TIME = re.compile(
    r"(?i)^(?:in|at) (?:\S+ ){1,3}(?:ages?|era|period|dynasty|reign|years|times?|beginning)\b"
    r"|^(?:still|(?:tradition|origin|initi|historic|eventu|usu|norm)ally|ordinarily|ultimately)$"
)
_DURATION = re.compile(
    r"(?i)^(?:for|until|till|since|throughout|from .* to)\b"
    r"|(?:second|minute|hour|day|week|month|year)s?$"
)
_FREQUENCY = re.compile(
    r"(?i)\b(?:once|twice|times|occasions|every|each|per|often|always|sometimes|seldom|rarely"
    r"|(?:hour|dai|week|month|quarter|year|annual|regular|frequent|repeated|occasional|usual)ly)\b"
)
_TIMES = "when|while|after|before|during|until|since|once|following|upon|as of|starting"
_PLACES = "in|at|on|inside|within|near|across|throughout|around|outside|along|under|behind|off"
_KINDS = {
    wording.WHEN: _Kind({"ARGM-TMP": 1.0}, _opening(_TIMES)),
    wording.HOW_LONG: _Kind({"ARGM-TMP": 1.0, "ARGM-EXT": 0.9}, _opening("for|until")),
    wording.HOW_OFTEN: _Kind({"ARGM-TMP": 1.0, "ARGM-ADV": 0.9}, _opening("every|each")),
    wording.WHERE: _Kind(
        {"ARGM-LOC": 1.0, "ARGM-DIR": 0.82, "ARGM-GOL": 0.8},
        _opening(f"{_PLACES}|to|into|onto|towards?|through|over|from|between|where|here|there"),
    ),
    wording.WHY: _Kind(
        {"ARGM-CAU": 1.0, "ARGM-PRP": 0.98, "ARGM-PNC": 0.98},
        _opening("because|due to|owing to|as a result|since|so|in order|for|over|to(?= [a-z]+ )"),
    ),
    wording.HOW: _Kind(
        {"ARGM-MNR": 1.0, "ARGM-EXT": 0.8}, _opening(r"by|with|through|via|using|as|like|\w+ly$")
    ),
}
_CAUSING = frozenset({"cause", "lead", "prompt", "force", "trigger", "result", "make", "provoke"})
_PHASES = frozenset({"begin", "start", "continue", "stop", "finish", "resume", "go_on"})
_WITH_PLACE_AS_OBJECT = frozenset(
    {"visit", "tour", "enter", "leave", "reach", "inhabit", "colonize"}
)
_PHRASE = re.compile(rf"\b(?P<preposition>{_PLACES}|to|into|during) {NOUN_PHRASE}")


def circumstances(kind: str, context: Context, free: list[Mention]) -> Iterator[Answer]:
    """Yield the phrases that could answer a question of this kind about an event."""
    frame = context.frame
    for mention in free:
        yield Answer(mention.whole, _fit(kind, mention))
    if kind == wording.WHY:
        yield from _causes(context)
    if kind == wording.WHEN and frame.row["condition"]:
        yield Answer(frame.row["condition"], 0.9)
    if kind not in (wording.WHEN, wording.WHERE):
        return
    if frame.verbs[0] in _PHASES and (inner := context.complement()):
        yield from (Answer(m.whole, 0.8 * _fit(kind, m)) for m in inner.mentions)
    if kind == wording.WHERE and frame.verbs[0] in _WITH_PLACE_AS_OBJECT:
        yield from (Answer(m.name, 0.8) for m in free if OBJECT in m.marks and m.type != "person")
    if governor := context.leaned_on():
        for mention in governor.mentions:
            if not mention.start <= frame.start < mention.end:
                yield Answer(mention.whole, 0.72 * _fit(kind, mention))
    for sibling in _coordinated(context):
        for mention in sibling.mentions:
            if sibling.subject and mention.end <= sibling.subject.start:  # it opens the sentence
                yield Answer(mention.whole, 0.7 * _fit(kind, mention))
    yield from _inside_participants(kind, context)


def _fit(kind: str, mention: Mention) -> float:
    """Score how well one of the event's participants answers this kind of question."""
    roles, opening = _KINDS[kind]
    text = mention.whole
    has_date = bool(_DATE.search(text))
    if text.lower() in ("when", "where", "why", "how", "while"):
        return 0.0
    if kind == wording.HOW_LONG and not _DURATION.search(text):
        return 0.0
    if kind == wording.HOW_OFTEN and not _FREQUENCY.search(text):
        return 0.0
    if kind == wording.HOW_LONG and mention.is_core and not mention.preposition:
        return 0.9  # "It lasted three hours"
    if kind == wording.WHY and mention.cell == "cause":
        return 1.0
    if kind == wording.WHEN and text.lower().endswith(("twice", " times")):
        return 0.0
    if mention.role in roles:
        if kind == wording.WHEN and not has_date:  # The time is vague, as "still" and "later" are.
            return roles[mention.role] * (0.95 if " " in text else 0.7)
        return roles[mention.role]
    if mention.cell == "agent" or mention.role in ("ARGM-TMP", "ARGM-DIS", "ARGM-MOD"):
        return 0.0
    is_date = has_date and bool(mention.preposition) and len(text.split()) <= 6
    if kind == wording.WHEN and is_date:
        return 0.85
    if kind == wording.WHEN and not mention.is_core and _VAGUE_TIME.search(text):
        return 0.8  # The model often takes these for places, or for plain adverbs.
    if not opening.match(text) or is_date:
        return 0.0
    is_infinitive = text.startswith("to ") and not mention.preposition
    if kind == wording.WHERE:
        if is_infinitive:
            return 0.0
        return 0.84 if mention.preposition == "from" else 0.88
    if kind == wording.WHY and (mention.cell == "patient" or mention.preposition == "to"):
        return 0.0
    return 0.8


def _coordinated(context: Context) -> Iterator[Frame]:
    """Yield the earlier events with the same subject, as in "In 1990 she moved and married"."""
    subject = context.frame.subject
    for sibling in context.siblings:
        has_same_subject = subject and sibling.subject and sibling.subject.start == subject.start
        if has_same_subject and sibling.start < context.frame.start:
            yield sibling


def _causes(context: Context) -> Iterator[Answer]:
    """Yield "A storm" for the falling in "A storm caused the crane to fall"."""
    if found := context.governor():
        governor, holder = found
        if governor.verbs[0] in _CAUSING and holder.cell not in ("agent", "cause"):
            causes = (m for m in governor.mentions if m.cell in ("agent", "cause"))
            yield from (Answer(mention.name, 0.85) for mention in causes)


def _inside_participants(kind: str, context: Context) -> Iterator[Answer]:
    """Yield times or places such as "in Lagos", where the patient is "a club in Lagos"."""
    frame = context.frame
    for found in _PHRASE.finditer(frame.row["sentence"]):
        at, text = found.start(), found[0]
        holder = frame.mention_at(at)
        if holder is None or holder.start == at or not holder.is_core or not phrase_of(text).terms:
            continue
        is_of_kind = bool(_DATE.search(text)) == (kind == wording.WHEN)
        is_direction = found["preposition"] in ("to", "into")
        if not is_of_kind or (is_direction and (kind == wording.WHEN or text.islower())):
            continue
        # In "sold the mill that Bo built in 1900", the phrase belongs to the inner clause.
        is_in_clause = context.has_verb(holder.start, at) and not holder.whole.startswith("to ")
        if not is_in_clause:
            yield Answer(text, 0.66 if holder.start > frame.start else 0.62)
