"""Splitting and joining words, and updating everything that refers to word positions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Sentence, Span, extent_of
from whodid.formats.field.interlinear import is_by_word
from whodid.tasks.workbench.spans import overlaps, trimmed


def split_word(sentence: Sentence, index: int, parts: Sequence[str]) -> Sentence:
    """Split a word into parts. The first part keeps the word's role, tag and gloss."""
    word = sentence.words[index] if 0 <= index < len(sentence.words) else ""
    if len(parts) < 2 or not all(parts) or "".join(parts) != "".join(word.split()):
        raise WhodidError(
            f"these parts do not spell {word!r}", "Only put spaces between its letters"
        )
    sources = [range(at, at + 1) for at in range(len(sentence.words))]
    sources[index:index] = [sources[index]] * (len(parts) - 1)
    words = (*sentence.words[:index], *parts, *sentence.words[index + 1 :])

    def cut(places: tuple[Span, ...] | None) -> tuple[Span, ...] | None:
        if places is None:
            return None
        (start, end), edges, at = places[index], [], 0
        for part in parts:
            edges.append((first := word.index(part, at), at := first + len(part)))
        part_spans = [(min(start + a, end), min(start + b, end)) for a, b in edges]
        return (*places[:index], *part_spans[:-1], (part_spans[-1][0], end), *places[index + 1 :])

    return _reworded(sentence, words, sources, cut(sentence.offsets), cut(sentence._shown))


def join_words(sentence: Sentence, span: Span) -> Sentence:
    """Join a span of words. In each frame, the result goes to the predicate or first argument."""
    start, end = span
    if not 0 <= start < end - 1 < len(sentence.words):
        raise WhodidError("there are no two words to join here", "Select two or more")
    frames = sentence.frames and tuple(_with_one_owner(frame, span) for frame in sentence.frames)
    sentence = replace(sentence, frames=frames)
    sources = [range(at, at + 1) for at in range(len(sentence.words))]
    sources[start:end] = [range(start, end)]
    is_spaced = [a[1] < b[0] for a, b in pairwise(sentence.offsets or ())] or [False] * end
    word = sentence.words[start]
    for at in range(start + 1, end):
        word += f" {sentence.words[at]}" if is_spaced[at - 1] else sentence.words[at]
    words = (*sentence.words[:start], word, *sentence.words[end:])
    offsets, shown = (
        places and tuple((places[source[0]][0], places[source[-1]][1]) for source in sources)
        for places in (sentence.offsets, sentence._shown)
    )
    return _reworded(sentence, words, sources, offsets, shown)


def _with_one_owner(frame: Frame, span: Span) -> Frame:
    """Trim a frame's arguments so that joining the words of the span makes none overlap."""
    touched = sorted((a for a in frame.arguments if overlaps(extent_of(a), span)), key=extent_of)
    verbs = [(word, word + 1) for word in (frame.predicate.index, *frame.predicate.particles)]
    owners = [verb for verb in verbs if overlaps(verb, span)] or list(map(extent_of, touched[:1]))
    arguments = []
    for argument in frame.arguments:
        is_rival = argument in touched and not overlaps(extent_of(argument), owners[0])
        kept = trimmed(argument, span) if is_rival else argument
        if kept is None:
            cause = (
                f"joining these words would leave nothing of “{argument.text}”, "
                f"which is {argument.role} of “{frame.predicate.text}”"
            )
            raise WhodidError(cause, "Remove that role first")
        arguments.append(kept)
    return replace(frame, arguments=tuple(arguments))


def _reworded(
    old: Sentence,
    words: tuple[str, ...],
    sources: list[range],
    offsets: tuple[Span, ...] | None,
    shown: tuple[Span, ...] | None,
) -> Sentence:
    """Return the sentence with new words, dropping its tree, which no longer fits.

    `sources` gives the old words behind each new one.
    """
    last = {word: new for new, source in enumerate(sources) for word in source}
    first = {word: new for new, source in reversed(list(enumerate(sources))) for word in source}

    def moved(frame: Frame) -> Frame:
        arguments = [
            replace(
                a,
                head=None if a.head is None else first[a.head],
                span=a.span and (first[a.span[0]], last[a.span[1] - 1] + 1),
            )
            for a in frame.arguments
        ]
        index = first[frame.predicate.index]
        particles = tuple(sorted({first[at] for at in frame.predicate.particles} - {index}))
        predicate = replace(frame.predicate, index=index, particles=particles)
        no_role = tuple(sorted({first[at] for at in frame.no_role}))
        return replace(frame, predicate=predicate, arguments=tuple(arguments), no_role=no_role)

    frames = old.frames and tuple(map(moved, old.frames))
    if frames and len({frame.predicate.index for frame in frames}) < len(frames):
        raise WhodidError("these words hold two predicates", "Remove one of them first")
    extra = dict(old.extra or {})
    for key, values in extra.items():
        if is_by_word(key, values) and len(values) == len(old.words):
            extra[key] = [
                " ".join(str(values[at]) for at in source if first[at] == new).strip()
                for new, source in enumerate(sources)
            ]
    lemmas, tags, morphology = (
        layer and tuple(layer[source[0]] for source in sources)
        for layer in (old.lemmas, old.tags, old.morphology)
    )
    return Sentence(
        words,
        lemmas=lemmas,
        tags=tags,
        morphology=morphology,
        frames=frames,
        partial=old.partial,
        document=old.document,
        text=old.text,
        start=old.start,
        offsets=offsets,
        extra=extra or None,
        _shown=shown,
    )
