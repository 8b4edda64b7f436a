"""The multilingual model's last round, which is short and mends three weaknesses of its lessons.

- Projection misses many obliques and adverbs, and so teaches that they have no role.
- A negating prefix changes all the pieces of a verb, so it needs more examples than a word does.
- Some treebanks tag as verbs the words that serve as prepositions, which are no events.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import whodid
from rebuild.distillation import SOME_ROLE
from rebuild.projection import HAPPENED, NEGATED, with_ruled_events
from rebuild.students import write_lesson_batches
from rebuild.trees import Tree
from whodid import Argument, Frame, Sentence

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
    each_treebank: int,
) -> None:
    """Mix so many sentences of each treebank and each language's news with those for negation."""

    def of_file(file: Path, rng: Random) -> Iterator[Sentence]:
        short = [lesson for lesson in whodid.read(file) if len(lesson.words) <= _LONGEST]
        rng.shuffle(short)
        has_trees = file.name.startswith("tree")
        short = list(map(_with_every_dependent if has_trees else _without_doubtful_gaps, short))
        yield from map(
            _without_prepositions, short[: each_treebank if has_trees else each_language]
        )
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


def _with_every_dependent(lesson: Sentence) -> Sentence:
    """Teach that each subject, object, oblique and adverb of a predicate bears some role."""
    tree = Tree(lesson)

    def completed(frame: Frame) -> Frame:
        index, labelled = frame.predicate.index, {argument.head for argument in frame.arguments}
        added = [
            Argument(SOME_ROLE, head=head, span=span, probability=1.0)
            for head, span in tree.candidates(index).items()
            if head in tree.content_dependents(index) and head not in labelled
            if tree.relations[head] not in ("nmod", "dep")
        ]
        return replace(frame, arguments=(*frame.arguments, *added))

    return replace(lesson, frames=tuple(map(completed, lesson.frames)))


def _without_doubtful_gaps(lesson: Sentence) -> Sentence:
    """Without a tree, a word surely has no role only if it is punctuation or in an argument."""

    def cautious(frame: Frame) -> Frame:
        inside = {word for a in frame.arguments for word in range(*a.span or (0, 0))}
        sure = [
            word
            for word in frame.no_role
            if word in inside or not any(map(str.isalnum, lesson.words[word]))
        ]
        return replace(frame, no_role=tuple(sure))

    return replace(lesson, frames=tuple(map(cautious, lesson.frames)))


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
