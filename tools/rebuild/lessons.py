"""Lessons: sentences with all that the teachers believe about them, and not only their best labels.

A lesson is a `Sentence`. Each frame lists every argument that has some chance, with its
probability, so one head may have several roles and spans. Its `extra` holds:

    marks   for each word, the thousandths of its being a predicate, a verb and a fact, or UNKNOWN
    senses  for each frame, rows of a sense, its number of particles and its probability
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from whodid import Argument, Frame, Predicate, Sentence
from whodid.core.arrays import Floats, Ints
from whodid.families.encoder.examples import CERTAIN, UNKNOWN
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.lemmas import with_fitting_lemma
from whodid.families.encoder.runtime import Encoded, Scored

_LEAST_ROLE, _LEAST_SPAN, _LEAST_SENSE = 0.02, 0.04, 0.01  # the least probabilities that are kept
_MOST_SPANS = 4  # of one head
_SENTENCES_AT_ONCE = 3000  # enough for sentences of one length to share the encoder's calls
_BEST_ROLE = 0.4


def lessons_of(
    sentences: Sequence[Sentence], teachers: Sequence[EncoderLabeller]
) -> Iterator[Sentence]:
    """Average the teachers' beliefs. Whatever labels a sentence has already are taken as certain.

    A sentence is left out if it is too long for one window, or if it gives a predicate only a
    sense, which the teachers reject.
    """
    splitters = [teacher.network.splitter for teacher in teachers]
    short = [s for s in sentences if all(len(list(t.windows(s.words))) == 1 for t in splitters)]
    for first in range(0, len(short), _SENTENCES_AT_ONCE):
        group = short[first : first + _SENTENCES_AT_ONCE]
        encodings = [teacher.network.encode([s.words for s in group]) for teacher in teachers]
        for sentence, *encoded in zip(group, *encodings, strict=True):
            lesson = _lesson(sentence, teachers, encoded)
            senses = {frame.predicate.index: frame.predicate.sense for frame in lesson.frames}
            given = (frame.predicate for frame in sentence.frames or ())
            if all(word.sense in (None, senses[word.index]) for word in given):
                yield lesson


def _lesson(
    sentence: Sentence, teachers: Sequence[EncoderLabeller], encoded: Sequence[Encoded]
) -> Sentence:
    given = {frame.predicate.index: frame for frame in sentence.frames or ()}
    marks = _marks(sentence, encoded)
    predicates = np.flatnonzero(marks[:, 0] > CERTAIN / 2).tolist()
    frames, senses = [], []
    if predicates:
        pairs = zip(teachers, encoded, strict=True)
        scored = [teacher.network.score([(words, predicates)])[0] for teacher, words in pairs]
        names = teachers[0].decoder.roles  # all the teachers have one lexicon
        roles = sum(each.role for each in scored)[:, :, 1:] / len(scored)
        starts = sum(np.exp(each.start) for each in scored) / len(scored)
        ends = sum(np.exp(each.end) for each in scored) / len(scored)
        for k, index in enumerate(predicates):
            predicate, chances = _senses(scored, k, encoded[0], index)
            if index in given and not given[index].partial:
                arguments = _certain(given[index], names, roles[k])
                if (known := given[index].predicate).sense is not None:
                    predicate, chances = known, [[known.sense, len(known.particles), 1.0]]
            else:
                arguments = _arguments(names, roles[k], starts[k], ends[k])
            frames.append(Frame(predicate, tuple(arguments)))
            senses.append(chances)
    extra = {"marks": marks.tolist(), "senses": senses}
    return replace(sentence, frames=tuple(frames), partial=False, extra=extra)


def _marks(sentence: Sentence, encoded: Sequence[Encoded]) -> Ints:
    marks = np.mean([(each.predicate, each.verb, each.happened) for each in encoded], axis=0)
    predicate, verb, happened = marks
    if sentence.frames is not None and not sentence.partial:
        predicate[:] = 0
    for word in (frame.predicate for frame in sentence.frames or ()):
        predicate[word.index] = 1
        if word.happened is not None:
            happened[word.index] = word.happened
    thousandths = np.rint(CERTAIN * marks.round(2)).astype(np.int64).T
    # People rated only verbs, so the teachers know nothing of whether a noun's event happened.
    thousandths[(predicate <= 0.5) | (verb <= 0.5), 2] = UNKNOWN
    return thousandths


def _certain(frame: Frame, names: Sequence[str], roles: Floats) -> Iterator[Argument]:
    """Yield a gold frame's arguments. The teachers choose the head of one that has only a span."""
    for argument in frame.arguments:
        (start, end), head = argument.span, argument.head
        if head is None:
            head = start + int(roles[start:end].sum(1).argmax())
        if argument.role in names:
            yield Argument(argument.role, head=head, span=argument.span, probability=1.0)


def _senses(
    scored: Sequence[Scored], k: int, encoded: Encoded, index: int
) -> tuple[Predicate, list[list[object]]]:
    """Return the k-th predicate with its likeliest reading, and the chances of its senses."""
    chances: Counter[tuple[str | None, int]] = Counter()
    readings = {}
    for each in scored:
        for reading, chance in zip(each.readings[k], np.exp(each.sense[k]).tolist(), strict=False):
            key = reading.sense, len(reading.particles)
            chances[key] += chance / len(scored)
            readings.setdefault(key, reading)
    best, is_verb = readings[chances.most_common(1)[0][0]], encoded.verb[index] > 0.5
    best = with_fitting_lemma(encoded.words[index], best, scored[0].readings[k], is_verb=is_verb)
    lemma, sense, particles, *_ = best
    rows = [[*key, round(chance, 3)] for key, chance in chances.items() if chance > _LEAST_SENSE]
    return Predicate(index, sense=sense, lemma=lemma, particles=particles), rows


def _arguments(
    names: Sequence[str], roles: Floats, starts: Floats, ends: Floats
) -> Iterator[Argument]:
    for head, role in np.argwhere(roles > _LEAST_ROLE).tolist():
        chances = np.outer(starts[head], ends[head]).ravel()
        best = np.flatnonzero(chances >= min(_LEAST_SPAN, chances.max()))
        best = best[np.argsort(-chances[best])[:_MOST_SPANS]]
        for cell, share in zip(best.tolist(), chances[best] / chances[best].sum(), strict=True):
            first, last = divmod(cell, len(roles))
            probability = round(float(roles[head, role] * share), 3)
            yield Argument(names[role], head=head, span=(first, last + 1), probability=probability)


def best_labels(lesson: Sentence) -> Sentence:
    """Return the lesson with only the likely roles, each on its likeliest span."""

    def best(frame: Frame) -> Frame:
        chances: Counter[tuple[int | None, str]] = Counter()
        likeliest = {}
        for argument in sorted(frame.arguments, key=lambda argument: argument.probability):
            chances[argument.head, argument.role] += argument.probability
            likeliest[argument.head, argument.role] = argument
        kept: list[Argument] = []
        for key, chance in chances.most_common():
            start, end = likeliest[key].span
            overlaps = any(start < other.span[1] and other.span[0] < end for other in kept)
            if chance > _BEST_ROLE and not overlaps:
                kept.append(likeliest[key])
        return replace(frame, arguments=tuple(sorted(kept, key=lambda argument: argument.span)))

    return replace(lesson, frames=tuple(map(best, lesson.frames)), extra=None)
