"""Head rules, which find each phrase's head word and so turn phrases into dependencies."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.phrases import Phrase, children, without_empty
from whodid.core.sentence import Argument, Sentence
from whodid.roles.subtrees import spans_to_heads
from whodid.runtime.files import read_lines
from whodid.runtime.paths import FilePath

LANGUAGES = ("english", "chinese")

_ANY_PHRASE = "*"
_ROOT = "ROOT"
# These labels are specific to the Chinese Treebank, and nearly every sentence of it has one.
_CHINESE = frozenset({"IP", "DNP", "LCP", "PU", "VV", "NR"})


class _Search(NamedTuple):
    from_right: bool
    wanted: list[frozenset[str]]  # the best first


class HeadRules:
    """Head rules in the notation of docs/constituents.md. A model stores their `text`."""

    def __init__(self, text: str, file: str = "head rules") -> None:
        self.text = text
        self._punctuation: set[str] = set()
        self._conjunctions: set[str] = set()
        self._searches: dict[str, list[_Search]] = {}
        for number, line in enumerate(text.split("\n"), 1):
            match line.split():
                case []:
                    pass
                case [first, *_] if first.startswith("#"):
                    pass
                case parts if not "".join(parts).isprintable():
                    raise WhodidError(
                        f"{line.strip()[:60]!r} has an invisible character",
                        "Remove it",
                        Place(file, number),
                    )
                case ["punctuation", *tags]:
                    self._punctuation.update(tags)
                case ["conjunctions", *labels]:
                    self._conjunctions.update(labels)
                case [phrases, "left" | "right" as side, *wanted]:
                    search = _Search(side == "right", [frozenset(w.split("|")) for w in wanted])
                    for label in phrases.split("|"):
                        self._searches.setdefault(label, []).append(search)
                case _:
                    raise WhodidError(
                        f"{line.strip()[:60]!r} is not a head rule",
                        "Write a label, left or right, then the children to seek: PP left IN TO",
                        Place(file, number),
                    )
        if not self._searches:
            raise WhodidError("has no head rules", "Add some, such as: PP left IN TO", Place(file))
        self._otherwise = self._searches.get(_ANY_PHRASE, [_Search(False, [])])

    def head_words(self, phrases: Sequence[Phrase], tags: Sequence[str]) -> list[int]:
        """Return each phrase's head word. The tree must have no empty elements."""
        labels = [*(phrase.label for phrase in phrases), *tags]
        heads = [*(0 for _ in phrases), *range(len(tags))]
        for node, below in reversed(list(enumerate(children(phrases)))):
            if len(below) > 1:
                head_child = self._head_child(labels[node], [labels[c] for c in below])
                heads[node] = heads[below[head_child]]
            elif below:
                heads[node] = heads[below[0]]
        return heads[: len(phrases)]

    def _head_child(self, label: str, labels: list[str]) -> int:
        places = [n for n, child in enumerate(labels) if child not in self._punctuation]
        for from_right, wanted in self._searches.get(label, self._otherwise):
            order = range(len(labels))[:: -1 if from_right else 1]
            found = next((n for choice in wanted for n in order if labels[n] in choice), None)
            if found is not None:
                break
        else:
            found = (places or range(len(labels)))[-1 if from_right else 0]
        before = [n for n in places if n < found]
        is_later_conjunct = len(before) > 1 and labels[before[-1]] in self._conjunctions
        return before[-2] if is_later_conjunct else found


def head_rules(name: FilePath) -> HeadRules:
    """Return the bundled rules for a language, or read rules from a file."""
    if name in LANGUAGES:
        return _bundled(name)
    if not Path(name).exists():
        raise WhodidError(
            f"`head_rules` {os.fspath(name)!r} is neither a language nor a file",
            f"Give {', '.join(LANGUAGES)}, or the path of your own rules",
        )
    return HeadRules("\n".join(line for _, line in read_lines(name)), os.fspath(name))


@cache
def _bundled(language: str) -> HeadRules:
    return head_rules(Path(__file__).with_name("heads") / f"{language}.txt")


def language_of(sentences: Iterable[Sentence]) -> str:
    """Return "chinese" if most trees have Chinese Treebank labels, and otherwise "english"."""
    votes = [
        not _CHINESE.isdisjoint([*(phrase.label for phrase in s.phrases), *(s.tags or ())])
        for s in sentences
        if s.phrases
    ]
    return "chinese" if 2 * sum(votes) > len(votes) else "english"


def with_dependencies(sentence: Sentence, rules: HeadRules) -> Sentence:
    """Convert the sentence's constituent tree to dependencies, replacing any that it had.

    A word's relation is the label, with function tags, of the highest phrase that it heads, or
    else its tag. Each argument with a span gets its head from the new tree.
    """
    if sentence.phrases is None or sentence.tags is None:
        raise WhodidError(
            "head rules need a constituent tree with tags, and this sentence has "
            + ("no tree" if sentence.phrases is None else "no tags"),
            "Give the trees with `treebank`",
            sentence.place,
        )
    phrases = without_empty(sentence.phrases)
    words = [*rules.head_words(phrases, sentence.tags), *range(len(sentence.words))]
    labels = [*("-".join((p.label, *p.functions)) for p in phrases), *sentence.tags]
    heads: list[int | None] = [None] * len(sentence.words)
    relations = [_ROOT] * len(sentence.words)
    for node, daughters in enumerate(children(phrases)):
        for child in daughters:
            if words[child] != words[node]:
                heads[words[child]], relations[words[child]] = words[node], labels[child]
    frames = sentence.frames and tuple(
        replace(frame, arguments=tuple(map(_headless, frame.arguments)))
        for frame in sentence.frames
    )
    return spans_to_heads(
        replace(sentence, heads=tuple(heads), relations=tuple(relations), frames=frames)
    )


def _headless(argument: Argument) -> Argument:
    return argument if None in (argument.span, argument.head) else replace(argument, head=None)
