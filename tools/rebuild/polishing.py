"""The multilingual model's last round, which is short and mends two weaknesses of its lessons.

A negating prefix changes all the pieces of a verb, so it needs far more examples than a word for
"not". And some treebanks tag as verbs the words that serve as prepositions, which are no events.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import whodid
from rebuild.projection import HAPPENED, NEGATED, with_ruled_events
from rebuild.students import write_lesson_batches
from whodid import Sentence

# By the file's name: the prefix, and the forms of verbs that take it without any other change.
_PREFIXES = {
    "tree-cs": ("ne", r"\w+l[aioy]?"),
    "news-ces": ("ne", r"\w+(l[aioy]?|uje|ují)"),
    "news-lit": ("ne", r"(?!\w+si$)\w+[ėoa]"),
}
_PREPOSITIONS = {"在", "用", "從", "从", "以", "對", "对", "向", "於", "于", "通過", "通过", "根據"}
_PREPOSITIONS |= {"根据", "통해", "위해", "대해", "대한", "위한", "따라", "따르면"}
_LONGEST = 26  # words; a short sentence teaches as much, and sooner


def prepare_last_batches(
    folder: Path,
    lexicon: Path,
    lessons: Path,
    projected: Path,
    negations: Path,
    *,
    encoder: str,
    pieces: int,
    each_language: int,
) -> None:
    """Mix the mended lessons with `each_language` others of each file, lest any be forgotten."""

    def of_file(file: Path, rng: Random) -> Iterator[Sentence]:
        short = [lesson for lesson in whodid.read(file) if len(lesson.words) <= _LONGEST]
        rng.shuffle(short)
        yield from map(_without_prepositions, short[:each_language])
        mended = [new for old in short if (new := _without_prepositions(old)) is not old]
        yield from mended[: 3 * each_language]
        if prefix := _PREFIXES.get(file.name.split(".")[0]):
            for lesson in short[: 8 * each_language]:
                if negated := _negated(lesson, *prefix, rng):
                    yield from (negated, lesson)

    def sentences(rng: Random) -> Iterator[Sentence]:
        for file in sorted([*projected.glob("news-*"), *projected.glob("tree-*")]):
            yield from of_file(file, rng)
        yield from whodid.read(negations / "negations.jsonl")
        for shard in ("ewt-000.jsonl.gz", "written-000.jsonl.gz"):
            english = list(whodid.read(lessons / shard))[: 12 * each_language]
            yield from map(with_ruled_events, english)

    write_lesson_batches(folder, {"all": sentences}, lexicon, encoder, pieces)


def _negated(lesson: Sentence, prefix: str, forms: str, rng: Random) -> Sentence | None:
    """Return the lesson with one of its affirmed verbs negated, if it has one of these forms."""
    words, marks = list(lesson.words), [list(of_word) for of_word in lesson.extra["marks"]]
    verbs = [
        index
        for index, word in enumerate(words)
        if marks[index][2] == HAPPENED and re.fullmatch(forms, word) and word.islower()
        if not word.startswith(prefix)
    ]
    if not verbs:
        return None
    verb = rng.choice(verbs)
    words[verb], marks[verb][2] = prefix + words[verb], NEGATED
    return replace(lesson, words=tuple(words), extra={**lesson.extra, "marks": marks})


def _without_prepositions(lesson: Sentence) -> Sentence:
    """Such a word is an event only if it is its sentence's one predicate, as in "He is at home"."""
    frames = [f for f in lesson.frames if lesson.words[f.predicate.index] not in _PREPOSITIONS]
    if not frames or len(frames) == len(lesson.frames):
        return lesson
    marks = [
        [0, *of_word[1:]] if word in _PREPOSITIONS else of_word
        for word, of_word in zip(lesson.words, lesson.extra["marks"], strict=True)
    ]
    extra = {"marks": marks, "senses": [[] for _ in frames]}
    return replace(lesson, frames=tuple(frames), extra=extra)
