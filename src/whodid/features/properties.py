"""The properties of a word that templates can read (Table 1 of the paper, and a few more).

Stored weights depend on these definitions: add new ones, and never change an old one.
"""

import re
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from whodid.core.tags import is_punctuation
from whodid.features.lexicon import Lexicon

Value = str | bool | None  # None gives no feature


class Property(NamedTuple):
    layer: str  # what the model must be allowed to read; "clusters" and "words" read the word
    value: Callable[[str, Lexicon], Value]


def _shape(word: str) -> str:
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word
    )
    return "".join(kind for kind, _ in groupby(kinds))[:6]


def _itself(text: str, _: Lexicon) -> str:
    return text


_FIXED = {
    "form": Property("words", _itself),
    "lower": Property("words", lambda word, _: word.lower()),
    "capital": Property("words", lambda word, _: word[:1].isupper()),
    "shape": Property("words", lambda word, _: _shape(word)),
    "punctuation": Property("words", lambda word, _: is_punctuation(word)),
    "frequent": Property("words", lambda word, known: word if word in known.frequent else None),
    "common": Property("words", lambda word, known: word.lower() in known.common),
    "cluster": Property("clusters", lambda word, known: known.path(word)),
    "lemma": Property("lemma", _itself),
    "pos": Property("pos", _itself),
    "morph": Property("morph", _itself),
    "label": Property("label", _itself),
    "predicate": Property("predicates", lambda mark, _: bool(mark)),
}
_SIZED: dict[str, Callable[[int], Property]] = {
    "prefix": lambda n: Property("words", lambda w, _: w[:n] if len(w) > n else None),
    "suffix": lambda n: Property("words", lambda w, _: w[-n:].lower()),
    "stem": lambda n: Property("words", lambda w, _: w[:n].lower()),
    "cluster": lambda n: Property("clusters", lambda w, known: known.path(w)[:n]),
    "morph": lambda n: Property("morph", lambda m, _: "".join(m.split("|")[n - 1 : n])),
}
NAMES = (*_FIXED, "base", "class", *(f"{name}N" for name in _SIZED))
_CLASS_BITS = 8


def _induced_class(word: str, known: Lexicon) -> str:
    """A stand-in for a tag: a common word itself, else its short cluster, else its looks."""
    if word.lower() in known.common:
        return "=" + word.lower()
    path = known.path(word)
    if path == "?":
        path = known.path(word.lower())
    return path[:_CLASS_BITS] if path != "?" else _shape(word)[:2] + word[-2:].lower()


def find_property(name: str, layers: frozenset[str]) -> Property | None:
    """`base` and `class` stand for the best lemma and tag that `layers` allows."""
    if name == "base":
        return _FIXED["lemma" if "lemma" in layers else "lower"]
    if name == "class":
        return _FIXED["pos"] if "pos" in layers else Property("words", _induced_class)
    sized = re.fullmatch(r"([a-z]+)([1-9][0-9]?)", name)
    if sized and sized[1] in _SIZED:
        return _SIZED[sized[1]](int(sized[2]))
    return _FIXED.get(name)
