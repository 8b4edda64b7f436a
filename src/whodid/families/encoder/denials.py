"""Events that their sentence plainly denies.

The ratings that teach `happened` cannot teach this. Asked whether "paid" happened in "never paid",
half the raters judged the paying and half its absence, so a network learns to say 0.5.
"""

from collections.abc import Sequence
from dataclasses import replace

from whodid.core.sentence import Frame

DENIED = 0.05
# Whether the verb denies its infinitive when it is itself negated: "did not manage to pay".
_DENIES_WHEN_NEGATED = dict.fromkeys(("fail", "refuse", "decline", "forget", "neglect"), False)
_DENIES_WHEN_NEGATED |= dict.fromkeys(("manage", "bother", "dare"), True)


def with_denials(frames: Sequence[Frame], words: Sequence[str]) -> tuple[Frame, ...]:
    lower = [word.lower() for word in words]
    denied = set()
    for frame in frames:
        if is_negated := _is_negated(frame, lower):
            denied.add(frame.predicate.index)
        if _DENIES_WHEN_NEGATED.get(frame.predicate.lemma or "") == is_negated:
            denied |= {
                argument.head
                for argument in frame.arguments
                if argument.role in ("ARG1", "ARG2")
                and argument.head
                and lower[argument.span[0] if argument.span else argument.head - 1] == "to"
            }
    return tuple(_capped(frame) if frame.predicate.index in denied else frame for frame in frames)


def _is_negated(frame: Frame, words: list[str]) -> bool:
    """Not so in "not only paid" and "did not pay until May"."""
    marks = [(a.role, a.head, a.span) for a in frame.arguments if a.head is not None]
    return any(
        role == "ARGM-NEG" and words[head + 1 : head + 2] != ["only"] for role, head, _ in marks
    ) and not any(span and words[span[0]] in ("until", "till") for _, _, span in marks)


def _capped(frame: Frame) -> Frame:
    if (happened := frame.predicate.happened) is None:
        return frame
    return replace(frame, predicate=replace(frame.predicate, happened=min(happened, DENIED)))
