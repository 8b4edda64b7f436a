"""Pair up the sentences of two files, and the frames of two sentences."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Sentence, has_words

_REMEDY = "Score files with the same sentences, in the same order and split into the same words"


def paired_sentences(
    gold: Iterable[Sentence], system: Iterable[Sentence], before: int = 0
) -> Iterator[tuple[Sentence, Sentence]]:
    """Yield the pairs of sentences, and raise an error where the two sides first differ."""
    if isinstance(gold, str | os.PathLike) or isinstance(system, str | os.PathLike):
        raise WhodidError("score takes sentences, not paths", "Pass whodid.read(path)")
    for number, (expected, given) in enumerate(zip_longest(gold, system), before + 1):
        if expected is None or given is None:
            short, long, rest = (
                ("gold", "system", given) if expected is None else ("system", "gold", expected)
            )
            opening = " ".join(rest.words[:6])
            raise WhodidError(
                f"the {short} ends before sentence {number} of the {long} ({opening!r})",
                _REMEDY,
                rest.place,
            )
        word = _first_difference(expected.words, given.words)
        if word is not None:
            where = "" if expected.place is None else f" (the sentence at {expected.place})"
            raise WhodidError(
                f"sentence {number} differs at word {word + 1}: the system has "
                f"{_word(given, word)} and the gold has {_word(expected, word)}{where}",
                _REMEDY,
                given.place,
            )
        yield expected, given


def _first_difference(gold: Sequence[str], system: Sequence[str]) -> int | None:
    if gold == system:
        return None
    if has_words(gold) and has_words(system):
        return next(i for i, (a, b) in enumerate(zip_longest(gold, system)) if a != b)
    return None if len(gold) == len(system) else min(len(gold), len(system))


def _word(sentence: Sentence, index: int) -> str:
    return repr(sentence.words[index]) if index < len(sentence.words) else "no more words"


def paired_frames(
    gold: Sequence[Frame], system: Sequence[Frame], *, by_lemma: bool
) -> Iterator[tuple[Frame | None, Frame | None]]:
    """Pair frames by position. A missed or an invented one is paired with `None`."""
    waiting: dict[int, list[Frame]] = {}
    for frame in system:
        waiting.setdefault(frame.predicate.index, []).append(frame)
    for frame in gold:
        at_same_word = waiting.get(frame.predicate.index)
        if at_same_word and not (by_lemma and _lemmas_differ(frame, at_same_word[0])):
            yield frame, at_same_word.pop(0)
        else:
            yield frame, None
    for at_same_word in waiting.values():
        for frame in at_same_word:
            yield None, frame


def _lemmas_differ(gold: Frame, system: Frame) -> bool:
    lemmas = gold.predicate.lemma, system.predicate.lemma
    return None not in lemmas and lemmas[0] != lemmas[1]
