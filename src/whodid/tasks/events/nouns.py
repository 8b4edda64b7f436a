"""Keeping the nouns that are events, and only those.

PropBank has a frame for "the Service", which is a thing, and none for "outage", which is an event.
"""

from collections.abc import Container, Iterator
from dataclasses import replace

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.core.spelling import standard_role
from whodid.tasks.names.naming import Names

_LEAST_FOR_FRAME = 0.5  # the probability of an event, below which a noun's frame is left out
_LEAST_WITH_TWO_ROLES = 0.05  # "Acme's purchase of Zenith" has the shape of an event
_LEAST_IF_CAUSED = 0.003  # nearly all that is caused or occurs is an event
_LEAST_IF_BEGUN = 0.3  # these verbs take things too: "produced a car", "the road leads to a farm"
_LOOSE_VERBS = frozenset(
    {"produce", "provoke", "trigger", "lead", "begin", "start", "last", "erupt"}
)
# The verbs that say of their object or subject that it took place, with the role that it has.
_CAUSING = dict.fromkeys(("cause", "trigger", "spark", "provoke", "produce", "unleash"), "ARG1")
_CAUSING |= {"result": "ARG2", "lead": "ARG2"}
_OCCURRING = dict.fromkeys(("occur", "happen", "begin", "start", "last", "erupt", "ensue"), "ARG1")
# A bare name before one of these is what it is done to: "the Acme takeover", "the Zenith bailout".
_NAMED_AFTER_PATIENT = frozenset(
    "takeover buyout bailout closure shutdown breakup selloff demolition privatization "  # noqa: SIM905
    "privatisation nationalization nationalisation liquidation assassination".split()
)
_PREPOSITIONS = frozenset({"in", "on", "at", "during", "near", "across"})


def with_event_nouns(
    sentence: Sentence, names: Names, notable: Container[int]
) -> tuple[Sentence, dict[int, int]]:
    """Return the sentence with a frame for each noun that is an event, and for no other noun.

    The `notable` words keep their frames in any case. Also returns, for each frame that was
    added, the verb that tells whether its event happened.
    """
    frames = {
        frame.predicate.index: _with_patient(frame, sentence)
        for frame in sentence.frames or ()
        if frame.predicate.index in notable or not _is_thing(frame, names)
    }
    verb_of, given = {}, {frame.predicate.index: frame for frame in sentence.frames or ()}
    for verb in list(frames.values()):
        for noun, causes in _caused_or_occurring(verb, names):
            if noun in given and any(a.role[3:].isdecimal() for a in given[noun].arguments):
                frames.setdefault(noun, given[noun])
            else:
                made = _frame_of(noun, verb, causes, names)
                frames[noun] = replace(made, predicate=given.get(noun, made).predicate)
                verb_of[noun] = verb.predicate.index
    if frames == given:
        return sentence, verb_of
    return replace(sentence, frames=tuple(frames[index] for index in sorted(frames))), verb_of


def _with_patient(frame: Frame, sentence: Sentence) -> Frame:
    """In "the Acme takeover", Acme is taken over. Not so in "Acme's takeover"."""
    index = frame.predicate.index
    if sentence.words[index].lower() not in _NAMED_AFTER_PATIENT:
        return frame
    numbered = [argument for argument in frame.arguments if argument.role[3:].isdecimal()]
    is_bare = sentence.words[index - 1][:1].isupper()
    if not is_bare or [(a.role, a.span and a.span[1]) for a in numbered] != [("ARG0", index)]:
        return frame
    patient = replace(numbered[0], role="ARG1", description=None)
    return replace(frame, arguments=tuple(patient if a in numbered else a for a in frame.arguments))


def _is_thing(frame: Frame, names: Names) -> bool:
    index = frame.predicate.index
    if not names.is_noun[index]:
        return False
    if names.is_proper[index]:  # "the Motor Show" is an event, but no one shows a motor in it
        return True
    if names.event[index] >= _LEAST_FOR_FRAME:
        return False
    roles = [standard_role(argument.role) for argument in frame.arguments]
    if "ARGM-LVB" in roles:  # "She made a decision"
        return False
    starts = {
        a.span[0] for a in frame.arguments if a.span and standard_role(a.role)[3:].isdecimal()
    }
    has_object = index + 1 in starts and names.is_noun[index + 1]
    if has_object and min(starts) < index:  # a verb after all, as in the headline "Wire cut tyres"
        return False
    is_own_argument = any(argument.head == index for argument in frame.arguments)  # "the owner"
    has_two_roles = sum(role[3:].isdecimal() for role in roles) > 1 and not is_own_argument
    return not (has_two_roles and names.event[index] >= _LEAST_WITH_TWO_ROLES)


def _caused_or_occurring(verb: Frame, names: Names) -> Iterator[tuple[int, list[Argument]]]:
    """Yield the noun of the event that a verb says took place, with what caused it."""
    lemma = verb.predicate.lemma or ""
    role = _CAUSING.get(lemma) or _OCCURRING.get(lemma)
    for argument in verb.arguments if role else ():
        head = argument.head
        if argument.role != role or head is None or not names.is_noun[head]:
            continue
        if names.event[head] >= (_LEAST_IF_BEGUN if lemma in _LOOSE_VERBS else _LEAST_IF_CAUSED):
            others = [a for a in verb.arguments if a.role in ("ARG0", "ARG1") and a is not argument]
            yield head, others[:1] if lemma in _CAUSING else []


def _frame_of(noun: int, verb: Frame, causes: list[Argument], names: Names) -> Frame:
    arguments = [replace(cause, role="ARGM-CAU", description=None) for cause in causes]
    arguments += [a for a in verb.arguments if a.role in ("ARGM-TMP", "ARGM-LOC")]
    holder = next(argument for argument in verb.arguments if argument.head == noun)
    arguments += _circumstances(noun, holder, names)
    word = Predicate(noun, lemma=names.sentence.words[noun].lower())
    return Frame(word, tuple(sorted(arguments, key=lambda argument: argument.head or 0)))


def _circumstances(noun: int, holder: Argument, names: Names) -> Iterator[Argument]:
    """Yield the times and places that follow the noun within its phrase: "an outage in March"."""
    words, reached = names.sentence.words, noun + 1
    end = holder.span[1] if holder.span else reached
    for mention, *_ in names.references:
        start, after = mention.span
        follows = start == reached + 1 and after <= end and words[reached].lower() in _PREPOSITIONS
        if follows and mention.kind in ("time", "place"):
            role = "ARGM-TMP" if mention.kind == "time" else "ARGM-LOC"
            span, probability = (reached, after), holder.probability
            yield Argument(role, head=mention.head, span=span, probability=probability)
            reached = after
