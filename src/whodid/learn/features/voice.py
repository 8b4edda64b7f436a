"""Detect active and passive voice with patterns over words and tags (see docs/training.md)."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from whodid.core.errors import Place, WhodidError
from whodid.core.stored import Stored
from whodid.runtime.files import read_lines
from whodid.runtime.paths import FilePath, display_name

ACTIVE, PASSIVE = "active", "passive"
_BUILT_IN = Path(__file__).with_name("voice.txt")
_RUN = "..."
_EXAMPLE = "Write it like passive: $be $adverb... [/VBN], or $be = is was"


class _Word(NamedTuple):
    form: str  # in lower case
    tag: str
    morphology: frozenset[str]

    def fits(self, test: "_Word") -> bool:
        return (
            _like(self.form, test.form)
            and _like(self.tag, test.tag)
            and test.morphology <= self.morphology
        )


def _like(text: str, pattern: str) -> bool:
    start, star, end = pattern.partition("*")
    if star:
        return text.startswith(start) and text[len(start) :].endswith(end)
    return not pattern or text == pattern


class _Item(NamedTuple):
    tests: frozenset[_Word]
    negated: bool
    is_run: bool

    def takes(self, word: _Word) -> bool:
        return any(map(word.fits, self.tests)) != self.negated


class _Rule(NamedTuple):
    voice: str
    before: tuple[_Item, ...]  # from the verb outwards
    verb: _Item
    after: tuple[_Item, ...]


def _begins(words: Sequence[_Word], items: Sequence[_Item]) -> bool:
    """Tell whether `words` begins with `items`, following all ways at once without backtracking."""
    reached = {0}
    for item in items:
        starts, reached = reached, set(reached) if item.is_run else set()
        for at in starts:
            while at < len(words) and at + 1 not in reached and item.takes(words[at]):
                at += 1
                reached.add(at)
                if not item.is_run:
                    break
    return bool(reached)


class Voice:
    """Decides a word's voice by trying each rule in turn until one fits."""

    def __init__(self, files: Iterable[Iterable[tuple[Place | None, str]]]) -> None:
        """Parse rule files. A later file extends earlier classes, and its rules are tried first."""
        self._files: list[list[str]] = []
        self._classes: dict[str, frozenset[_Word]] = {}
        rules: list[tuple[Place | None, str]] = []
        for file in files:
            lines = [(at, text) for at, line in file if (text := line.partition("#")[0].strip())]
            self._files.append([text for _, text in lines])
            for place, text in lines:
                if text.startswith("$"):
                    self._define(text, place)
            rules[:0] = [line for line in lines if not line[1].startswith("$")]
        self._rules = [self._rule(text, place) for place, text in rules]
        self._rules_for = lru_cache(maxsize=2**16)(self._rules_matching)

    @classmethod
    def read(cls, path: FilePath | None = None) -> Self:
        """Read the built-in patterns, extended by those in `path`."""
        voice = cls(
            [(Place(display_name(file), number), line) for number, line in read_lines(file)]
            for file in ([_BUILT_IN] if path is None else [_BUILT_IN, path])
        )
        if path is not None and not voice._files[-1]:
            raise WhodidError("has no voice patterns", _EXAMPLE, Place(display_name(path)))
        return voice

    def of(
        self, words: Sequence[str], tags: Sequence[str], morphology: Sequence[str] | None = None
    ) -> list[str]:
        """Return each word's voice."""
        known = zip(words, tags, morphology or [""] * len(words), strict=True)
        seen = [_Word(word.lower(), tag, frozenset(morph.split("|"))) for word, tag, morph in known]
        return [self._at(seen, index) for index in range(len(seen))]

    def _rules_matching(self, word: _Word) -> tuple[_Rule, ...]:
        return tuple(rule for rule in self._rules if rule.verb.takes(word))

    def _at(self, words: list[_Word], index: int) -> str:
        for rule in self._rules_for(words[index]):
            fits_before = _begins(words[:index][::-1], rule.before)
            if fits_before and _begins(words[index + 1 :], rule.after):
                return rule.voice
        return ACTIVE

    def _define(self, line: str, place: Place | None) -> None:
        if (parts := re.fullmatch(r"(\$\w+)\s*=(.+)", line)) is None:
            raise WhodidError(f"{line!r} is not a class of words", _EXAMPLE, place)
        members = [self._tests(member, place) for member in parts[2].split()]
        self._classes[parts[1]] = self._classes.get(parts[1], frozenset()).union(*members)

    def _tests(self, text: str, place: Place | None) -> frozenset[_Word]:
        if text.startswith("$") and len(text) > 1:
            if text not in self._classes:
                raise WhodidError(f"{text} is not defined", f"Define it: {text} = ...", place)
            return self._classes[text]
        form, tag, morphology = [*text.split("/", 2), "", ""][:3]
        if not text.strip("/") or max(form.count("*"), tag.count("*")) > 1 or "[" in text:
            raise WhodidError(
                f"{text!r} does not describe a word",
                "Write word/TAG/Feature=Value, with at most one * in the word and one in the tag",
                place,
            )
        features = frozenset(filter(None, morphology.split("|")))
        return frozenset({_Word(form.lower(), tag, features)})

    def _item(self, text: str, place: Place | None) -> _Item:
        is_run, negated = text.endswith(_RUN) and text != _RUN, text.startswith("!") and text != "!"
        test = text[negated : -len(_RUN) if is_run else None]
        return _Item(self._tests(test, place), negated, is_run)

    def _rule(self, line: str, place: Place | None) -> _Rule:
        parts = re.fullmatch(rf"({ACTIVE}|{PASSIVE})\s*:([^[]*)\[([^]\s]+)\]([^[]*)", line)
        if parts is None:
            cause = f"{line!r} is not 'active:' or 'passive:' and a pattern with one [verb]"
            raise WhodidError(cause, _EXAMPLE, place)
        before, after = ([self._item(x, place) for x in parts[k].split()] for k in (2, 4))
        return _Rule(parts[1], tuple(before[::-1]), self._item(parts[3], place), tuple(after))

    def __reduce__(self) -> tuple[Callable[[Stored], Self], tuple[Stored]]:
        return self.restore, (self.store(),)  # its cache cannot be sent to another process

    def store(self) -> Stored:
        return {"files": self._files}

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        return cls([(None, line) for line in lines] for lines in stored["files"])
