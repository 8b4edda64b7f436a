"""The noise that real text has, added to labelled sentences so that their labels still hold."""

import random
from collections.abc import Set
from dataclasses import replace

from whodid import Argument, Frame, Sentence
from whodid.core.sentence import WORD_LAYERS

# The share of sentences that gets each kind.
_HEADLINES, _NO_FINAL_STOP, _TYPOS, _OTHER_CASE = 0.06, 0.12, 0.1, 0.06
_ARTICLES = ("a", "an", "the")
_SHORTEST_MISTYPED = 3  # letters


def noisy(sentence: Sentence, rng: random.Random) -> Sentence:
    words, is_headline = list(sentence.words), rng.random() < _HEADLINES
    dropped = {i for i, word in enumerate(words) if is_headline and word.lower() in _ARTICLES}
    if words[-1] in (".", "?") and (is_headline or rng.random() < _NO_FINAL_STOP):
        dropped.add(len(words) - 1)
    if rng.random() < _TYPOS:
        predicates = {frame.predicate.index for frame in sentence.frames or ()}
        index = rng.randrange(len(words))
        is_plain = words[index].isalpha() and len(words[index]) >= _SHORTEST_MISTYPED
        if is_plain and index not in predicates:  # a predicate's spelling gives its senses
            words[index] = _mistyped(words[index], rng)
    if rng.random() < (0.7 if is_headline else _OTHER_CASE):
        recase = rng.choice([str.lower, str.upper, lambda word: word[:1].upper() + word[1:]])
        words = list(map(recase, words))
    if tuple(words) != sentence.words:
        sentence = replace(sentence, words=tuple(words), text=None, start=None, offsets=None)
    dropped -= _anchors(sentence)
    return without_words(sentence, dropped) if 0 < len(dropped) < len(words) else sentence


def _mistyped(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return rng.choice([swapped, word[:at] + word[at + 1 :], word[: at + 1] + word[at:]])


def _anchors(sentence: Sentence) -> set[int | None]:
    """Return the words that a label depends on, which cannot be dropped."""
    anchors = set(sentence.heads or ())
    for frame in sentence.frames or ():
        anchors |= {frame.predicate.index, *frame.predicate.particles}
        for argument in frame.arguments:
            anchors.add(argument.span[0] if argument.head is None else argument.head)
    return anchors


def without_words(sentence: Sentence, dropped: Set[int]) -> Sentence:
    """Return the sentence less these words, with every layer and frame renumbered."""
    kept = [index for index in range(len(sentence.words)) if index not in dropped]

    def moved(index: int | None) -> int | None:
        return None if index is None else index - sum(other < index for other in dropped)

    def moved_argument(argument: Argument) -> Argument:
        span = argument.span and (moved(argument.span[0]), moved(argument.span[1]))
        return replace(argument, head=moved(argument.head), span=span)

    def moved_frame(frame: Frame) -> Frame:
        index, particles = frame.predicate.index, tuple(map(moved, frame.predicate.particles))
        return Frame(
            replace(frame.predicate, index=moved(index), particles=particles),
            tuple(map(moved_argument, frame.arguments)),
            partial=frame.partial,
            no_role=tuple(moved(word) for word in frame.no_role if word not in dropped),
        )

    layers = {
        name: [values[index] for index in kept]
        for name in ("words", "entities", *WORD_LAYERS.values())
        if (values := getattr(sentence, name)) is not None
    }
    if "heads" in layers:
        layers["heads"] = list(map(moved, layers["heads"]))
    extra = sentence.extra
    if extra and "marks" in extra:  # a lesson has these for each word
        extra = {**extra, "marks": [extra["marks"][index] for index in kept]}
    frames = sentence.frames and tuple(map(moved_frame, sentence.frames))
    return Sentence(**layers, frames=frames, partial=sentence.partial, extra=extra)
