"""Finding exactly where annotators' labels of a sentence differ."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from whodid.core.sentence import Sentence, Span, extent_of
from whodid.formats.project.labels import Label
from whodid.tasks.workbench.inventory import Json
from whodid.tasks.workbench.spans import overlaps

_PREDICATE = "V"


class _Claim(NamedTuple):
    """A predicate or an argument. Its places count letters, since the sides' words may differ."""

    predicate: Span
    role: str
    letters: Span
    head: Span | None = None
    sense: str | None = None
    is_partial: bool = False


def differences(sides: Mapping[str, Label]) -> dict[str, Json]:
    """Return, for each side, the words that are split differently and the pieces that differ.

    A piece is named by its predicate's word, its role and its first word, and has a `reason`.
    """
    claims = {name: dict(_claims(label.sentence)) for name, label in sides.items()}
    letters = {name: _letters(label.sentence) for name, label in sides.items()}
    shared_words = set.intersection(*map(set, letters.values()))
    found = {}
    for name in sides:
        rivals = [list(theirs.values()) for other, theirs in claims.items() if other != name]
        pieces = [
            {"predicate": predicate, "role": role, "start": start, "reason": reason}
            for (predicate, role, start), claim in claims[name].items()
            if (reason := next(filter(None, (_reason(claim, rival) for rival in rivals)), None))
        ]
        words = [at for at, word in enumerate(letters[name]) if word not in shared_words]
        found[name] = {"differing_pieces": pieces, "differing_words": words}
    return found


def _letters(sentence: Sentence) -> list[Span]:
    """Return each word's span among the sentence's letters, not counting spaces."""
    ends = list(accumulate(len("".join(word.split())) for word in sentence.words))
    return list(zip([0, *ends], ends, strict=False))


def _claims(sentence: Sentence) -> Iterator[tuple[tuple[int, str, int], _Claim]]:
    letters = _letters(sentence)
    for frame in sentence.frames or ():
        index, sense = frame.predicate.index, frame.predicate.sense
        verb = letters[index]
        yield (index, _PREDICATE, index), _Claim(verb, _PREDICATE, verb, None, sense, frame.partial)
        for argument in frame.arguments:
            start, end = extent_of(argument)
            span = letters[start][0], letters[end - 1][1]
            head = None if argument.head is None else letters[argument.head]
            yield (index, argument.role, start), _Claim(verb, argument.role, span, head)


def _reason(claim: _Claim, rival: Sequence[_Claim]) -> str | None:
    """Return how a rival's labels differ from one claim, or None if the rival agrees."""
    near = [
        other
        for other in rival
        if overlaps(other.predicate, claim.predicate)
        and overlaps(other.letters, claim.letters)
        and (other.role == _PREDICATE) == (claim.role == _PREDICATE)
    ]
    same_words = [other for other in near if other.letters == claim.letters]
    same = next((other for other in same_words if other.role == claim.role), None)
    if same is None and same_words:
        return "other role"
    if same is None:
        return "other words" if near else "only here"
    if same.sense != claim.sense:
        return "other roleset"
    if same.is_partial != claim.is_partial:
        return "partial" if claim.is_partial else "not partial"
    return "other head" if same.head and claim.head and same.head != claim.head else None
