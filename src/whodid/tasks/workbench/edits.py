"""The changes that an annotator can make to a sentence. None makes two arguments overlap."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence, Span, extent_of
from whodid.roles.rolesets import Rolesets
from whodid.tasks.workbench.rewording import join_words, split_word
from whodid.tasks.workbench.spans import holds, only_word, overlaps, trimmed

Kind = Literal[
    "add frame",
    "remove frame",
    "sense",
    "partial",
    "complete",
    "role",
    "head's role",
    "no role",
    "head",
    "split",
    "join",
]


@dataclass(frozen=True, kw_only=True)
class Change:
    """One change, to the frame of the word `predicate` or to the words from `start` to `end`.

    `value` is a role, a sense, or a word with spaces where it should be split.
    """

    kind: Kind
    predicate: int | None = None
    start: int = 0
    end: int = 1
    value: str = ""


def changed(
    sentence: Sentence, change: Change, rolesets: Rolesets, new_frame: Callable[[int], Frame]
) -> Sentence:
    """Apply a change. `new_frame` gives the frame with which a new predicate starts."""
    span = change.start, change.end
    if change.kind == "split":
        return split_word(sentence, change.start, change.value.split())
    if change.kind == "join":
        return join_words(sentence, span)
    frames = {frame.predicate.index: frame for frame in sentence.frames or ()}
    index = change.predicate
    if change.kind == "add frame" and index is not None:
        frames[index] = frames.get(index) or new_frame(index)
    elif index is None or index not in frames:
        raise WhodidError("no frame is chosen", "Click a bold word, or select a verb and press P")
    elif change.kind == "remove frame":
        del frames[index]
    else:
        frames[index] = _changed_frame(sentence, frames[index], change, rolesets)
    return replace(sentence, frames=tuple(frames[word] for word in sorted(frames)))


def _changed_frame(sentence: Sentence, frame: Frame, change: Change, rolesets: Rolesets) -> Frame:
    span = change.start, change.end
    match change.kind:
        case "sense":
            return _with_sense(sentence, frame, change.value or None, rolesets)
        case "partial" | "complete":
            return replace(frame, partial=change.kind == "partial", no_role=())
        case "role" | "head's role":
            return _with_role(frame, change.value, span, has_span=change.kind == "role")
        case "head":
            return _with_head(frame, change.start)
        case _:
            others = (a for a in frame.arguments if not overlaps(extent_of(a), span))
            return replace(frame, arguments=tuple(others))


def _with_role(frame: Frame, role: str, span: Span, *, has_span: bool) -> Frame:
    """Add an argument, which replaces an overlapping one of its role and trims any other."""
    predicate = frame.predicate
    if holds(span, predicate.index):
        raise WhodidError(
            f"“{predicate.text}” is this frame's predicate, so it cannot be in its argument",
            "Select the argument's words first. If an affix is the argument, split the word with D",
        )
    replaced = [a for a in frame.arguments if a.role == role and overlaps(extent_of(a), span)]
    kept = filter(None, (trimmed(a, span) for a in frame.arguments if a not in replaced))
    heads = (a.head for a in (*replaced, *frame.arguments) if holds(span, a.head))
    new = Argument(role, head=next(heads, only_word(span)), span=span if has_span else None)
    particles = tuple(word for word in predicate.particles if not holds(span, word))
    return replace(
        frame,
        predicate=replace(predicate, particles=particles),
        arguments=tuple(sorted([*kept, new], key=extent_of)),
        no_role=tuple(word for word in frame.no_role if not holds(span, word)),
    )


def _with_head(frame: Frame, word: int) -> Frame:
    if not any(holds(extent_of(argument), word) for argument in frame.arguments):
        raise WhodidError("a head is a word of an argument", "Give the argument its role first")
    arguments = (replace(a, head=word) if holds(extent_of(a), word) else a for a in frame.arguments)
    return replace(frame, arguments=tuple(arguments))


def _with_sense(sentence: Sentence, frame: Frame, sense: str | None, rolesets: Rolesets) -> Frame:
    """Set a frame's sense, and update its particles and any derived lemma to match."""
    old = frame.predicate
    lemma = sentence.lemmas[old.index] if sentence.lemmas else _lemma(old, rolesets.lemmas(sense))
    entries = rolesets.entries(lemma or "")
    allowed = {name for entry in entries if entry.sense == sense for name in entry.particles}
    particles = tuple(at for at in old.particles if sentence.words[at].lower() in allowed)
    predicate = replace(old, sense=sense, lemma=lemma, particles=particles, guessed=False)
    arguments = tuple(replace(argument, description=None) for argument in frame.arguments)
    return replace(frame, predicate=predicate, arguments=arguments)


def _lemma(predicate: Predicate, aliases: list[str]) -> str | None:
    """Return the predicate's lemma if the roleset has it, or else the most similar alias."""
    if predicate.lemma and predicate.lemma.lower() in aliases:
        return predicate.lemma
    return next(iter(get_close_matches(predicate.text.lower(), aliases, cutoff=0)), None)


def as_checked(sentence: Sentence) -> Sentence:
    """Keep only what a person can check on the page. A model's probabilities no longer apply."""

    def checked(frame: Frame) -> Frame:
        old = frame.predicate
        predicate = Predicate(
            old.index,
            sense=old.sense,
            lemma=old.lemma,
            particles=old.particles,
            guessed=old.guessed,
        )
        arguments = tuple(Argument(a.role, head=a.head, span=a.span) for a in frame.arguments)
        return replace(frame, predicate=predicate, arguments=arguments)

    return replace(sentence, frames=tuple(map(checked, sentence.frames or ())))
