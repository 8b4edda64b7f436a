"""Lessons that teach negation: written pairs of sentences, and verbs given a negating prefix."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import whodid
from rebuild.projection import HAPPENED, NEGATED
from rebuild.text import held_out
from whodid import Sentence
from whodid.families.encoder.examples import CERTAIN, UNKNOWN
from whodid.tasks.corpora.unlabelled import Excluded
from whodid.text.sentences import one_sentence

NEGATIONS = Path(__file__).with_name("negations")
# By the file's name: the prefix, and the forms of verbs that take it without any other change.
_PREFIXES = {
    "tree-cs": ("ne", r"\w+l[aioy]?"),
    "news-ces": ("ne", r"\w+(l[aioy]?|uje|ují)"),
    "news-lit": ("ne", r"(?!\w+si$)\w+[ėoa]"),
}
_LONGEST = 26  # words; a short sentence teaches as much, and sooner


def prepare_negations(folder: Path, corpora: Path) -> None:
    """Turn the written affirmations and negations into lessons that teach only their marks."""
    lines = (
        line for f in sorted(NEGATIONS.glob("*.tsv")) for line in f.read_text("utf-8").splitlines()
    )
    excluded = held_out(corpora).whole
    lessons = [_negation(*line.split("\t")) for line in lines]
    kept = [s for s in lessons if excluded.isdisjoint(Excluded([s.words]).whole)]
    whodid.write(kept, folder / "negations.jsonl")


def _negation(answer: str, marked: str) -> Sentence:
    """The answer is "yes" or "no", and the sentence has its verb in square brackets."""
    sentence = one_sentence(marked.replace("[", "").replace("]", ""))
    first, last = marked.index("["), marked.index("]") - 1
    marks = [
        [UNKNOWN if start < last and first < end else 0, UNKNOWN, UNKNOWN]
        for start, end in sentence.offsets
    ]
    verb = next(index for index, of_word in enumerate(marks) if of_word[0] == UNKNOWN)
    marks[verb] = [CERTAIN, CERTAIN, HAPPENED if answer == "yes" else NEGATED]
    return Sentence(sentence.words, frames=(), extra={"marks": marks, "senses": []})


def with_negating_prefix(
    file: Path, lessons: Iterable[Sentence], rng: Random
) -> Iterator[Sentence]:
    """Yield copies of a file's lessons with one verb negated, if its language uses a prefix.

    A prefix changes all the pieces of a verb, so it needs more examples than a word does.
    """
    if (language := file.name.split(".")[0]) not in _PREFIXES:
        return
    prefix, forms = _PREFIXES[language]
    for lesson in lessons:
        words, marks = list(lesson.words), [list(of_word) for of_word in lesson.extra["marks"]]
        verbs = [
            index
            for index, word in enumerate(words)
            if marks[index][2] == HAPPENED and re.fullmatch(forms, word) and word.islower()
            if not word.startswith(prefix)
        ]
        if verbs and len(words) <= _LONGEST:
            verb = rng.choice(verbs)
            words[verb], marks[verb][2] = prefix + words[verb], NEGATED
            yield replace(lesson, words=tuple(words), extra={**lesson.extra, "marks": marks})
