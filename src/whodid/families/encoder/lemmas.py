"""Giving predicates their lemmas, in training data that has none and in a model's output."""

from collections.abc import Sequence
from dataclasses import replace

from whodid.core.sentence import Frame, Sentence
from whodid.families.encoder.senses import Readings, SenseCandidate, SenseIndex


def with_fitting_lemma(
    word: str, chosen: SenseCandidate, readings: Readings, *, is_verb: bool
) -> SenseCandidate:
    """Give a reading the lemma of its sense that best fits the word and its part of speech.

    The frame files list "hire" and "hiring" under one sense, and suffix rules lead from "hired" to
    both. A teacher's lessons name only the sense, so a student has not learnt which to prefer.
    """
    alike = [r for r in readings if r.sense == chosen.sense and r.particles == chosen.particles]
    if len(alike) == 1:
        return chosen

    def fit(reading: SenseCandidate) -> tuple[bool, bool, int]:
        lemma, tags = reading.lemma or "", reading.parts_of_speech
        # "Openings" is a form of the noun "opening", but "opened" is not.
        is_noun_or_adjective = bool(tags.replace("v", "")) and word.lower().startswith(lemma[:-1])
        return is_noun_or_adjective and not is_verb, "v" in tags, -len(lemma)

    return chosen._replace(lemma=max(reversed(alike), key=fit).lemma)


def with_lemmas(sentences: Sequence[Sentence], index: SenseIndex) -> list[Sentence]:
    def named(sentence: Sentence, frame: Frame) -> Frame:
        word = sentence.words[frame.predicate.index]
        return replace(frame, predicate=index.with_lemma(word, frame.predicate))

    return [
        s if s.lemmas else replace(s, frames=tuple(named(s, frame) for frame in s.frames or ()))
        for s in sentences
    ]
