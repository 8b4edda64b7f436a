"""From a sentence's frames to its events: what PropBank tells apart and a reader does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from whodid.core.sentence import Argument, Frame, Predicate, Sentence, Span
from whodid.core.spelling import CONTINUATION, REFERENCE, standard_role
from whodid.core.tags import is_punctuation
from whodid.roles.rolesets import AUXILIARY_SENSES

_SEMI_MODALS = frozenset({"have.02", "go.13", "use.02", "get.24"})  # "has to", "is going to"
_COPULA = "be.01"
_LIGHT_VERB, _ITS_NOUN = "ARGM-LVB", "ARGM-PRR"
_RELATIVES = frozenset({"who", "whom", "which", "that"})


class Participant(NamedTuple):
    """An argument, with its continuations."""

    role: str  # as PropBank spells it today
    spans: tuple[Span, ...]
    probabilities: tuple[float | None, ...]
    description: str | None

    def covers(self, word: int) -> bool:
        return any(start <= word < end for start, end in self.spans)

    def overlaps(self, other: "Participant") -> bool:
        return any(a < d and c < b for a, b in self.spans for c, d in other.spans)


@dataclass(frozen=True)
class Event:
    predicate: Predicate
    participants: tuple[Participant, ...]
    is_state: bool = False  # it is what a copula says of its subject

    def having(self, role: str) -> Participant | None:
        return next((own for own in self.participants if own.role == role), None)


def events_of(sentence: Sentence) -> list[Event]:
    """In the order of their predicates. One with no participant counts only if it stands alone."""
    frames = sorted(sentence.frames or (), key=lambda frame: frame.predicate.index)
    events = {
        frame.predicate.index: Event(frame.predicate, _participants(frame, sentence))
        for frame in frames
        if not _is_auxiliary(frame)
    }
    for index in list(events):
        if (main := _supported_by(events[index], events)) is not None:
            events[main.predicate.index] = _merged(main, events.pop(index))
    found = [
        replace(own, participants=tuple(p for p in own.participants if p.role != _LIGHT_VERB))
        for own in events.values()
    ]
    found = [own for own in found if not _is_thing(own)]
    return [own for own in found if own.participants] or found[-1:]


def _is_thing(event: Event) -> bool:
    """A noun that has only adjectives, as in "steep prices"."""
    return {own.role for own in event.participants} == {"ARGM-ADJ"}


def _is_auxiliary(frame: Frame) -> bool:
    has_core = any(standard_role(a.role)[3:].isdecimal() for a in frame.arguments)
    sense = frame.predicate.sense
    return sense in AUXILIARY_SENSES or (sense in _SEMI_MODALS and not has_core)


def _span(argument: Argument) -> Span:
    return argument.span or (argument.head or 0, (argument.head or 0) + 1)


def _participants(frame: Frame, sentence: Sentence) -> tuple[Participant, ...]:
    arguments = sorted(frame.arguments, key=_span)
    roles = [standard_role(argument.role) for argument in arguments]
    found: list[Participant] = []
    for role, argument in zip(roles, arguments, strict=True):
        bare, span = role.removeprefix(REFERENCE).removeprefix(CONTINUATION), _span(argument)
        if role.startswith(REFERENCE) and bare in roles:
            continue  # its antecedent is an argument too
        earlier = next((k for k in reversed(range(len(found))) if found[k].role == bare), None)
        if role.startswith(CONTINUATION) and earlier is not None:
            own = found[earlier]
            found[earlier] = own._replace(
                spans=(*own.spans, span), probabilities=(*own.probabilities, argument.probability)
            )
            continue
        if span[1] <= frame.predicate.index and span[1] - span[0] == 1:
            is_relative = role.startswith(REFERENCE) or sentence.words[span[0]] in _RELATIVES
            span = next(_antecedents(span[0], sentence), span) if is_relative else span
        description = argument.description and argument.description.split(" (reference)")[0]
        found.append(Participant(bare, (span,), (argument.probability,), description))
    return tuple(found)


def _antecedents(pronoun: int, sentence: Sentence) -> Iterator[Span]:
    """What precedes a pronoun in the arguments that hold it, from the shortest on."""
    end = pronoun
    while end and is_punctuation(sentence.words[end - 1]):
        end -= 1
    if not end or (sentence.words[pronoun] == "that" and end < pronoun):
        return
    frames = sentence.frames or ()
    spans = (a.span for frame in frames for a in frame.arguments if a.span and a.span[1] > pronoun)
    verbs = [f.predicate.index for f in frames if f.arguments and f.predicate.index == end - 1]
    for start in sorted({start for start, _ in spans if start < end}, reverse=True):
        if not verbs or sentence.words[pronoun] != "that":  # as in "said that was all"
            yield start, end
    if end < pronoun:  # as in "It cracked, which annoyed me"
        yield 0, end


def _supported_by(event: Event, events: dict[int, Event]) -> Event | None:
    """The noun of a light verb, or the adjective or noun of a copula."""
    index = event.predicate.index
    others: Sequence[Event] = [own for at, own in events.items() if at != index]
    for other in others:
        if (verb := other.having(_LIGHT_VERB)) and verb.covers(index):
            return other
    if noun := event.having(_ITS_NOUN):
        return next((own for own in reversed(others) if noun.covers(own.predicate.index)), None)
    subject, complement = event.having("ARG1"), event.having("ARG2")
    if event.predicate.sense != _COPULA or complement is None:
        return None
    for other in others:
        at = other.predicate.index
        shares = subject and any(own.overlaps(subject) for own in other.participants)
        if complement.covers(at) and (shares or complement.spans == ((at, at + 1),)):
            return other
    return None


def _merged(main: Event, support: Event) -> Event:
    """The verb bears the tense and the negation, so it tells whether the event happened."""
    is_copula = support.predicate.sense == _COPULA
    added = [
        own
        for own in support.participants
        if not own.covers(main.predicate.index) and not any(map(own.overlaps, main.participants))
        if own.role.startswith("ARGM") or main.having(own.role) is None
    ]
    happened = support.predicate.happened
    if main.having("ARGM-NEG") and main.predicate.happened is not None:
        happened = main.predicate.happened
    participants = sorted([*main.participants, *added], key=lambda own: own.spans)
    return Event(replace(main.predicate, happened=happened), tuple(participants), is_copula)
