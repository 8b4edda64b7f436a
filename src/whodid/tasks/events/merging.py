"""From a sentence's frames to its events. PropBank tells apart some things that a reader does not.

"She took a walk" has two frames and one event, and so has "The soup is cold".
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from whodid.core.sentence import Argument, Frame, Predicate, Span, extent_of
from whodid.core.spelling import CONTINUATION, REFERENCE, standard_role
from whodid.roles.rolesets import AUXILIARY_SENSES, Rolesets
from whodid.tasks.events.wording import Wording

_SEMI_MODALS = frozenset({"have.02", "go.13", "use.02", "get.24"})  # "has to", "is going to"
_COPULA = "be.01"
_LIGHT_VERB, _ITS_NOUN = "ARGM-LVB", "ARGM-PRR"
_LIGHT_SENSE = ".LV"
_USUAL_LIGHT_VERBS = frozenset({"do", "get", "give", "have", "make", "take"})
_UNLISTED_LIGHT_VERBS = {("pay", "visit"), ("hold", "meeting"), ("hold", "discussion")}
_TAKE_PLACE = "take_place.03"
# Frames give these adjectives the role of an adverb.
_OF_TIME_OR_MANNER = frozenset(
    "annual brief constant continuous current early final frequent future initial lengthy live "  # noqa: SIM905
    "manual automatic next past periodic previous prior recent regular subsequent sudden".split()
)
_MARKS = frozenset({"ARGM-MOD", "ARGM-NEG"})
# A numbered role that is one of these words and no more has lost the rest of its phrase.
_STUMPS = frozenset("as at by for from in of on to with and or $".split())  # noqa: SIM905
_RELATIVE_PRONOUNS = frozenset({"who", "whom", "whose", "which", "that"})
_RELATIVE_ADVERBS = frozenset({"when", "whenever", "where", "wherever", "whereby", "why", "how"})
_SPECIAL_WORDS = _RELATIVE_PRONOUNS | _RELATIVE_ADVERBS | _STUMPS
_LONGEST_NOUN_PHRASE = 4  # words
_LONGEST_COMPLEMENT = 12  # words from the start of a copula's complement to its adjective or noun


class Participant(NamedTuple):
    """An argument, with its continuations."""

    role: str  # as PropBank spells it today
    spans: tuple[Span, ...]
    probabilities: tuple[float | None, ...]
    description: str | None
    relative: Span | None = None  # the phrase that refers back to it: "to whom", "whose car"

    @property
    def is_numbered(self) -> bool:
        return _is_numbered(self.role)

    def covers(self, word: int) -> bool:
        return any(start <= word < end for start, end in self.spans)

    def overlaps(self, other: "Participant") -> bool:
        return any(a < d and c < b for a, b in self.spans for c, d in other.spans)


@dataclass(slots=True)
class Event:
    predicate: Predicate
    participants: tuple[Participant, ...]
    support: Predicate | None = None  # the light verb or copula that bears its tense

    @property
    def is_state(self) -> bool:
        """Whether it is what a copula says of its subject."""
        return self.support is not None and self.support.sense == _COPULA

    @property
    def sense(self) -> str | None:
        """Its roleset's id, unless that is a guess."""
        return None if self.predicate.guessed else self.predicate.sense

    @property
    def lemma(self) -> str:
        """Its lemma in lower case. Where the input has none, that of its roleset's id serves."""
        predicate = self.predicate
        lemma = predicate.lemma or re.split("[._]", predicate.sense or "")[0] or predicate.text
        return lemma.lower()

    def having(self, role: str) -> Participant | None:
        for participant in self.participants:
            if participant.role == role:
                return participant
        return None

    def without(self, role: str) -> "Event":
        if self.having(role) is None:
            return self
        return replace(self, participants=tuple(p for p in self.participants if p.role != role))


def events_of(wording: Wording, rolesets: Rolesets, notable: Container[int] = ()) -> list[Event]:
    """Return a sentence's events in order.

    One with no participant counts only if it is alone, or if its predicate is among the `notable`.
    """
    events = {
        index: _event(frame, wording)
        for index, frame in sorted(wording.frames.items())
        if not _is_auxiliary(frame)
    }
    noun_of_light_verb = {
        light_verb.spans[0][0]: index
        for index, event in events.items()
        if (light_verb := event.having(_LIGHT_VERB))
    }
    for index in list(events):
        verb = events[index]
        main = events.get(noun_of_light_verb.get(index, -1)) or _supported_by(verb, events)
        if main is None or main is verb:
            continue
        if _is_full_verb(verb.predicate, main, rolesets):
            events[index], events[main.predicate.index] = _separated(verb, main)
        else:
            events[main.predicate.index] = _merged(main, events.pop(index))
    found = [_as_full_verb(event.without(_LIGHT_VERB), rolesets) for event in events.values()]
    found = [e for e in found if not _is_thing(e, wording) and not _is_in_term(e, wording)]
    kept = [event for event in found if event.participants or event.predicate.index in notable]
    return kept or found[-1:]


@lru_cache(1 << 10)
def _is_numbered(role: str) -> bool:
    return role.startswith("ARG") and (role[3:].isdecimal() or role == "ARGA")


def _is_thing(event: Event, wording: Wording) -> bool:
    """Tell whether it is a noun that has only adjectives: "steep prices", "two early chances"."""
    index, has_adjective = event.predicate.index, False
    for role, spans, *_ in event.participants:
        if _is_numbered(role):
            return False
        is_adjective = role == "ARGM-ADJ"
        if spans == ((index - 1, index),) and role in ("ARGM-TMP", "ARGM-MNR", "ARGM-PRD"):
            follows_article = role != "ARGM-TMP" and wording.word(index - 2) in ("a", "an", "the")
            is_adjective = follows_article or wording.words[index - 1] in _OF_TIME_OR_MANNER
        if not is_adjective and role != "ARGM-PRD":
            return False
        has_adjective |= is_adjective
    return has_adjective


def _is_in_term(event: Event, wording: Wording) -> bool:
    """Tell whether it is part of a term in running text: "the Shares Reserved", "web-based"."""
    index, words = event.predicate.index, wording.sentence.words
    if wording.words[index] == "based":
        return wording.word(index - 1) == "-"
    if index < 2 or not (words[index].istitle() and words[index - 1].istitle()):
        return False
    is_heading = sum(word.islower() and len(word) > 4 for word in words) < 2
    return not is_heading and words[index].endswith("ed")


def _is_auxiliary(frame: Frame) -> bool:
    if frame.predicate.sense in _SEMI_MODALS:
        return not any(_is_numbered(standard_role(a.role)) for a in frame.arguments)
    return frame.predicate.sense in AUXILIARY_SENSES


def _event(frame: Frame, wording: Wording) -> Event:
    event = Event(frame.predicate, _participants(frame, wording))
    index = frame.predicate.index
    if event.predicate.lemma == "take" and wording.word(index + 1) == "place":  # part of the verb
        others = tuple(p for p in event.participants if p.spans != ((index + 1, index + 2),))
        verb = replace(event.predicate, sense=_TAKE_PLACE, guessed=False, particles=(index + 1,))
        return Event(verb, tuple(p._replace(role="ARG1") if p.is_numbered else p for p in others))
    return event


def _participants(frame: Frame, wording: Wording) -> tuple[Participant, ...]:
    """Join each argument to its continuations, and let a relative pronoun's antecedent stand."""
    arguments = sorted(frame.arguments, key=extent_of)
    labels = [standard_role(argument.role) for argument in arguments]
    if not _MARKS.isdisjoint(labels):
        arguments = _without_borrowed(arguments, frame, wording)
        labels = [standard_role(argument.role) for argument in arguments]
    plain_roles = set(labels)
    found: list[Participant] = []
    latest: dict[str, int] = {}  # each role's last place in `found`
    for label, argument in zip(labels, arguments, strict=True):
        role, span = label.removeprefix(REFERENCE).removeprefix(CONTINUATION), extent_of(argument)
        if role == label and wording.words[span[0]] not in _SPECIAL_WORDS:  # as most are
            latest[role] = len(found)
            found.append(Participant(role, (span,), (argument.probability,), argument.description))
        elif label.startswith(REFERENCE) and role in plain_roles:
            if role in latest:
                relative = _with_possessed(span, frame, wording)
                found[latest[role]] = found[latest[role]]._replace(relative=relative)
        elif label.startswith(CONTINUATION) and role in latest:
            begun = found[latest[role]]
            found[latest[role]] = begun._replace(
                spans=(*begun.spans, span),
                probabilities=(*begun.probabilities, argument.probability),
            )
        elif label.startswith(CONTINUATION) and span[1] - span[0] == 1 and role not in plain_roles:
            continue  # a stranded preposition whose noun the frame lacks: "the firm he works for"
        elif not _is_stump(label, span, plain_roles, wording):
            description = argument.description and argument.description.split(" (reference)")[0]
            participant = Participant(role, (span,), (argument.probability,), description)
            if span[1] > frame.predicate.index:
                resolved: Participant | None = participant
            else:
                resolved = _resolved(participant, wording, label.startswith(REFERENCE))
            is_repeated = resolved and resolved.relative and any(map(resolved.overlaps, found))
            if found and resolved and resolved.spans == ((found[-1].spans[-1][1], span[0] + 1),):
                # In "the laws which apply", a frame may give the pronoun a role of its own.
                is_repeated = is_repeated or wording.words[span[0]] in ("which", "who")
            if resolved is not None and not is_repeated:
                latest[role] = len(found)
                found.append(resolved)
    return tuple(found)


def _is_stump(label: str, span: Span, labels: Container[str], wording: Wording) -> bool:
    """Tell whether an argument is only the "with" of "agrees with and supports the plan"."""
    is_lone = span[1] - span[0] == 1 and CONTINUATION + label not in labels
    return is_lone and _is_numbered(label) and wording.words[span[0]] in _STUMPS


def _without_borrowed(arguments: list[Argument], frame: Frame, wording: Wording) -> list[Argument]:
    """Leave out a modal or a negation that belongs to an earlier, coordinated verb.

    "Sell" has no "must" in "must pay and may sell", and "sold" no "not" in "did not pay but sold".
    """
    verb = frame.predicate.index
    marks = [
        argument
        for argument in arguments
        if standard_role(argument.role) in _MARKS and extent_of(argument)[0] < verb
    ]
    if not marks:
        return arguments
    modals = [extent_of(mark)[0] for mark in marks if standard_role(mark.role) == "ARGM-MOD"]

    def is_borrowed(mark: Argument) -> bool:
        at = extent_of(mark)[0]
        if standard_role(mark.role) == "ARGM-NEG" and wording.word(verb - 1) == "but":
            return True
        nearest = modals[-1] if modals else 0
        return at < nearest and wording.word(nearest - 1) in ("and", "but", "or", ",", ";")

    return [argument for argument in arguments if not (argument in marks and is_borrowed(argument))]


def _with_possessed(relative: Span, frame: Frame, wording: Wording) -> Span:
    """Extend a lone "whose" over the noun that follows it, unless that is the predicate itself."""
    if wording.words[relative[0] : relative[1]] != ["whose"]:
        return relative
    starts = (start for start, _ in map(extent_of, frame.arguments) if start >= relative[1])
    end = min([frame.predicate.index, *starts])
    while (
        end > relative[1] and end - 1 in wording.frames and _is_auxiliary(wording.frames[end - 1])
    ):
        end -= 1
    return relative[0], max(end, relative[1])


def _resolved(participant: Participant, wording: Wording, is_marked: bool) -> Participant | None:
    """Replace a relative pronoun by its antecedent. A bare "when" or "where" is left out.

    `is_marked` says that the frame labels the participant as a reference.
    """
    start, end = span = participant.spans[0]
    first, last = wording.words[start], wording.words[end - 1]
    if end - start == 1 and first in _RELATIVE_ADVERBS and not participant.is_numbered:
        return None
    is_alone = end - start == 1 and (
        is_marked or wording.sentence.words[start] in _RELATIVE_PRONOUNS
    )
    follows_preposition = end - start == 2 and is_marked and last in _RELATIVE_PRONOUNS
    is_relative = is_alone or follows_preposition or first == "whose"
    if is_relative and (antecedent := wording.antecedent(start)):
        return participant._replace(spans=(antecedent,), relative=span)
    # In "regret that Acme paid", the word opens the clause and stands for nothing.
    opens_clause = is_alone and first == "that" and start - 1 in wording.frames
    return None if opens_clause and wording.starts_argument(end, covering=end) else participant


def _events_within(participant: Participant, events: dict[int, Event]) -> Iterator[Event]:
    for start, end in participant.spans:
        nearby = range(start, min(end, start + _LONGEST_COMPLEMENT))
        yield from (events[index] for index in nearby if index in events)


def _supported_by(verb: Event, events: dict[int, Event]) -> Event | None:
    """Return the noun that a light verb points to, or the adjective or noun of a copula."""
    is_light = (verb.predicate.sense or "").endswith(_LIGHT_SENSE)
    if noun := verb.having(_ITS_NOUN) or (verb.having("ARG1") if is_light else None):
        return next(reversed(list(_events_within(noun, events))), None)
    if verb.predicate.sense != _COPULA or (complement := verb.having("ARG2")) is None:
        return None
    subject = verb.having("ARG1")
    for other in _events_within(complement, events):
        index = other.predicate.index
        shares_subject = subject and any(map(subject.overlaps, other.participants))
        if shares_subject or complement.spans == ((index, index + 1),):
            return other
    return None


def _is_full_verb(verb: Predicate, noun: Event, rolesets: Rolesets) -> bool:
    """Tell whether a supposed light verb is none, as "pay" is not in "pay the claim".

    A verb other than the usual six is light only with the nouns that the frame files list for it.
    """
    if verb.sense == _COPULA or verb.lemma in _USUAL_LIGHT_VERBS or noun.sense not in rolesets:
        return False
    is_listed = any(
        alias.text.startswith(f"{verb.lemma}_") for alias in rolesets[noun.sense or ""].aliases
    )
    return not is_listed and (verb.lemma, noun.lemma) not in _UNLISTED_LIGHT_VERBS


def _separated(verb: Event, noun: Event) -> tuple[Event, Event]:
    """Give a full verb what stands before it, and the noun's phrase as its object."""
    verb, noun = verb.without(_ITS_NOUN), noun.without(_LIGHT_VERB)
    verb_at, noun_at = verb.predicate.index, noun.predicate.index
    outside = [p for p in noun.participants if p.spans[0][1] <= verb_at < noun_at]
    participants = [*verb.participants, *(p for p in outside if verb.having(p.role) is None)]
    if not any(participant.covers(noun_at) for participant in participants):
        span = (verb_at + 1 if verb_at < noun_at else noun_at, noun_at + 1)
        participants.append(Participant("ARG1", (span,), (), None))
    participants.sort(key=lambda participant: participant.spans)
    remaining = tuple(
        participant for participant in noun.participants if participant not in outside
    )
    return Event(verb.predicate, tuple(participants)), replace(noun, participants=remaining)


def _as_full_verb(event: Event, rolesets: Rolesets) -> Event:
    """Give a light verb that joined no noun its first sense, and that noun as its object."""
    if not (event.predicate.sense or "").endswith(_LIGHT_SENSE):
        return event
    senses = (sense for sense in rolesets.senses(event.lemma) if sense not in AUXILIARY_SENSES)
    predicate, participants = event.predicate, event.participants
    if sense := next((sense for sense in senses if rolesets.roles(sense)), None):
        predicate = replace(predicate, sense=sense, guessed=False)
    if (noun := event.having(_ITS_NOUN)) and not event.having("ARG1"):
        start, end = noun.spans[0]
        others = [p for p in participants if p is not noun]
        # The frame has only the noun itself, and not "no" or "a good" before it.
        if 0 < start - predicate.index <= _LONGEST_NOUN_PHRASE:
            start = max(
                predicate.index + 1, *(b for p in others for _, b in p.spans if b <= start), 0
            )
        as_object = Participant("ARG1", ((start, end),), noun.probabilities, None)
        participants = tuple(as_object if p is noun else p for p in participants)
    return Event(predicate, participants)


def _merged(main: Event, support: Event) -> Event:
    """Join a noun or an adjective with its verb, which tells whether the event happened."""
    added = [
        participant
        for participant in support.participants
        if not participant.covers(main.predicate.index)
        if not any(map(participant.overlaps, main.participants))
        if participant.role.startswith("ARGM") or main.having(participant.role) is None
    ]
    happened = support.predicate.happened
    if main.having("ARGM-NEG") and main.predicate.happened is not None:
        happened = main.predicate.happened
    participants = sorted([*main.participants, *added], key=lambda participant: participant.spans)
    predicate = replace(main.predicate, happened=happened)
    return Event(predicate, tuple(participants), support.predicate)
