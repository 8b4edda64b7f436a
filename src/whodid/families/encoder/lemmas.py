"""Giving predicates their lemmas, in training data that has none and in a model's output."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from whodid.core.sentence import Frame, Sentence
from whodid.families.encoder.senses import Readings, SenseCandidate, SenseIndex


@lru_cache(1 << 13)
def with_fitting_lemmas(word: str, readings: Readings, *, is_verb: bool) -> Readings:
    """Give the readings of each sense the lemma that best fits the word and its part of speech.

    The frame files list "hire" and "hiring" under one sense, and suffix rules lead from "hired" to
    both. A teacher's lessons name only the sense, so a student has not learnt which to prefer.
    """
    if all(reading.lemma == readings[0].lemma for reading in readings):
        return readings

    def fit(reading: SenseCandidate) -> tuple[bool, bool, int]:
        lemma, tags = reading.lemma or "", reading.parts_of_speech
        # "Openings" is a form of the noun "opening", but "opened" is not.
        is_noun_or_adjective = bool(tags.replace("v", "")) and word.lower().startswith(lemma[:-1])
        return is_noun_or_adjective and not is_verb, "v" in tags, -len(lemma)

    best = {
        (reading.sense, reading.particles): reading.lemma for reading in sorted(readings, key=fit)
    }
    return tuple(
        SenseCandidate(best[sense, particles], sense, particles, features)
        for _, sense, particles, features in readings
    )


def with_lemmas(sentences: Sequence[Sentence], index: SenseIndex) -> list[Sentence]:
    def named(sentence: Sentence, frame: Frame) -> Frame:
        word = sentence.words[frame.predicate.index]
        return replace(frame, predicate=index.with_lemma(word, frame.predicate))

    return [
        s if s.lemmas else replace(s, frames=tuple(named(s, frame) for frame in s.frames or ()))
        for s in sentences
    ]
