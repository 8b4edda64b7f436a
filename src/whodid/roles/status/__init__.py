"""The status of each event: whether the text says that it happened, and on whose word.

    >>> from whodid import Argument, Frame, Predicate, Sentence
    >>> failed = Frame(Predicate(1), (Argument("ARG1", head=0), Argument("ARG2", span=(2, 4))))
    >>> sentence = Sentence(("Acme", "failed", "to", "pay"), frames=(failed, Frame(Predicate(3))))
    >>> readings_of(sentence)[3].status
    'negated'

docs/events.md describes the rules. `clauses` and `nesting` find the chain of clauses that contain
an event, `scopes`, `operators` and `stretches` say what each link implies, and `composer`
composes those with the algebra of `stance`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from whodid.core.sentence import Frame, Sentence, Span
from whodid.core.spelling import standard_role
from whodid.roles.status.composer import Composer
from whodid.roles.status.scopes import SETTLED
from whodid.roles.status.signatures import base_forms
from whodid.roles.status.stance import FACT, POSSIBLE, STATUSES, Stance
from whodid.text.englishness import reads_as_english
from whodid.text.vocabulary import ranks

__all__ = [
    "STATUSES",
    "Reading",
    "is_read_as_english",
    "readings_of",
    "with_readings",
]

# Where the rules and the learned probability disagree, the probability is moved to one of these.
_IF_REAL, _MOST_IF_OPEN, _MOST_IF_DENIED = 0.9, 0.3, 0.05
# The network hovers around 0.5 on nouns and on the present tense, which its raters seldom saw or
# agreed on. When it labels, a plainly asserted event is a fact unless it is well below that.
_LEAST_IF_ASSERTED = 0.2
# Many languages negate with an affix, which has no role. The multilingual model is taught a
# `happened` of 0.01 for a negated event and of 0.33 for an open one, and this lies between them.
_MOST_IF_NEGATED = 0.17


class Reading(NamedTuple):
    """What the text says of one event. The spans are of the sentence's words.

    `status` is None if no rule applies and the predicate has no `happened`. `happened` is the
    predicate's own, moved where it would disagree with the status.
    """

    status: str | None
    happened: float | None
    according_to: Span | None = None
    condition: Span | None = None


def readings_of(sentence: Sentence) -> dict[int, Reading]:
    """The reading of each frame of a labelled sentence, by the index of its predicate."""
    return _readings(sentence.words, sentence.frames or (), least=0.5)


def with_readings(
    words: Sequence[str], frames: Sequence[Frame]
) -> tuple[tuple[Frame, ...], dict[int, Reading] | None]:
    """Make each `happened` of a model's frames agree with its status. This is idempotent.

    Also return what `readings_of` would give for the new frames. That is None if no frame has a
    `happened`, since nothing was worked out then.
    """
    if all(frame.predicate.happened is None for frame in frames):
        return tuple(frames), None
    readings = _readings(words, frames, _LEAST_IF_ASSERTED)
    agreeing = [
        frame
        if (happened := readings[frame.predicate.index].happened) == frame.predicate.happened
        else replace(frame, predicate=replace(frame.predicate, happened=happened))
        for frame in frames
    ]
    return tuple(agreeing), readings


def _readings(words: Sequence[str], frames: Sequence[Frame], least: float) -> dict[int, Reading]:
    if not frames:
        return {}
    # The sentence alone decides, so that a labelled file is read as it was when it was labelled.
    if not is_read_as_english(words, frames):
        return {frame.predicate.index: _by_negation_alone(frame) for frame in frames}
    learned = {frame.predicate.index: frame.predicate.happened for frame in frames}
    readings = {}
    for clause, scope in Composer(words, frames, least).scopes.items():
        stance, is_settled = scope.stance, scope.certainty == SETTLED
        if stance.mode == "denied" and clause.form == "noun" and clause.entry:
            stance = FACT  # a claim or a request that is denied was still made
        condition = scope.condition
        if condition and condition[0] <= clause.index < condition[1]:
            condition = None  # nothing depends on itself
        for index in (clause.index, *clause.aliases):
            if index in learned:
                status, happened = _agreeing(stance, learned[index], is_settled=is_settled)
                speaker = None if status == "fact" else scope.speaker
                readings[index] = Reading(status, happened, speaker, condition)
        clause.parts, clause.subject = [], None  # Without these cycles, it is freed at once.
    return readings


def is_read_as_english(words: Sequence[str], frames: Sequence[Frame]) -> bool:
    """Whether rules about English suit a labelled sentence.

    They suit jargon too, if each predicate is spelt as its English roleset is: "Suspend VM on A".
    """
    if reads_as_english(words):
        return True
    stems = [(frame.predicate.sense or "").partition(".")[0].partition("_")[0] for frame in frames]
    return (
        bool(frames)
        and all(map(str.isascii, words))
        and all(
            len(stem) > 3
            and stem in ranks()
            and stem in base_forms(words[f.predicate.index].lower())
            for stem, f in zip(stems, frames, strict=True)
        )
    )


def _by_negation_alone(frame: Frame) -> Reading:
    """For a language whose words the rules do not know."""
    learned = frame.predicate.happened
    has_negator = any(standard_role(argument.role) == "ARGM-NEG" for argument in frame.arguments)
    if has_negator or (learned is not None and learned < _MOST_IF_NEGATED):
        return Reading(*_agreeing(Stance("fact", is_negative=True), learned, is_settled=True))
    stance = POSSIBLE if learned is not None and learned <= 0.5 else FACT
    return Reading(*_agreeing(stance, learned, is_settled=False))


def _agreeing(
    stance: Stance, learned: float | None, *, is_settled: bool
) -> tuple[str | None, float | None]:
    """A status, and a probability that is over 0.5 just if the stance is that it happened."""
    status = stance.status
    if learned is None:
        return (status if is_settled or stance != FACT else None), None
    if stance.is_real:
        return status, learned if learned > 0.5 else _IF_REAL
    if status in ("negated", "denied", "forbidden"):
        return status, min(learned, _MOST_IF_DENIED)
    return status, learned if learned <= 0.5 else _MOST_IF_OPEN
