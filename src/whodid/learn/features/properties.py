"""The properties of a word that templates can read (Table 1 of the paper, and a few more).

Stored weights depend on these definitions: add new ones, and never change an old one.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from whodid.core.sentence import ALL_LAYERS, Sentence
from whodid.core.tags import is_punctuation, is_verb
from whodid.learn.features import contexts
from whodid.learn.features.lexicon import Lexicon

Value = str | bool | None  # None gives no feature
# These layers come with a model, and not with its input.
RESOURCES = ("clusters", "frames", "subwords")


class Property(NamedTuple):
    """A property that is computed from one string of a word, such as its form or tag."""

    layer: str  # what the model must be allowed to read; a resource reads the word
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
    "verb": Property("pos", lambda tag, _: is_verb(tag)),
    "entity": Property("entities", lambda tag, _: tag[2:] or tag),
}
_SIZED: dict[str, Callable[[int], Property]] = {
    "prefix": lambda n: Property("words", lambda w, _: w[:n] if len(w) > n else None),
    "suffix": lambda n: Property("words", lambda w, _: w[-n:].lower()),
    "stem": lambda n: Property("words", lambda w, _: w[:n].lower()),
    "cluster": lambda n: Property("clusters", lambda w, known: known.path(w)[:n]),
    "morph": lambda n: Property("morph", lambda m, _: "".join(m.split("|")[n - 1 : n])),
}
NAMES = (*_FIXED, "base", "class", "ending", *contexts.NAMES, *(f"{name}N" for name in _SIZED))
_CLASS_BITS = 8
_LONGEST_FUNCTION_WORD = 4


def _induced_class(word: str, known: Lexicon) -> str:
    """Return a stand-in for a word's tag.

    A common word stands for itself. Any other gets the start of its cluster path, or else its shape
    and last two letters.
    """
    if word.lower() in known.common:
        return "=" + word.lower()
    path = known.path(word)
    if path == "?":
        path = known.path(word.lower())
    return path[:_CLASS_BITS] if path != "?" else _shape(word)[:2] + word[-2:].lower()


def _coarse_class(word: str, known: Lexicon) -> str:
    """Return a short common word itself, and else the kind of the word's first character.

    A few hundred sentences are too few to learn how finer classes follow one another.
    """
    is_function_word = word.lower() in known.common and len(word) <= _LONGEST_FUNCTION_WORD
    return "=" + word.lower() if is_function_word else _shape(word[:1])


_FROM_SUBWORDS = {
    "base": Property("subwords", lambda word, known: known.split(word).stem),
    "ending": Property("subwords", lambda word, known: known.split(word).ending),
    "class": Property("subwords", _coarse_class),
}


def find_property(name: str, layers: frozenset[str]) -> Property | None:
    """Return the single-word property with this name, or None if there is none.

    `base` and `class` stand for the best lemma and tag that `layers` allows.
    """
    if contexts.reads_glosses(name, layers):
        return None
    is_given = {"base": "lemma", "class": "pos"}.get(name) in layers
    if name == "ending" or (name in _FROM_SUBWORDS and "subwords" in layers and not is_given):
        return _FROM_SUBWORDS[name]
    if name == "base":
        return _FIXED["lemma" if "lemma" in layers else "lower"]
    if name == "class":
        return _FIXED["pos"] if "pos" in layers else Property("words", _induced_class)
    sized = re.fullmatch(r"([a-z]+)([1-9][0-9]?)", name)
    if sized and sized[1] in _SIZED:
        return _SIZED[sized[1]](int(sized[2]))
    return _FIXED.get(name)


def layers_read(name: str, layers: frozenset[str]) -> frozenset[str] | None:
    """Return the layers that a property reads in a model that may read `layers`.

    Returns None if no property has this name.
    """
    if found := find_property(name, layers):
        return frozenset({found.layer})
    in_context = contexts.find_in_context(name, layers)
    return in_context.needs if in_context else None


def strings_of(sentence: Sentence, layer: str) -> Sequence[str]:
    """Return a layer's string for each word of a sentence."""
    if layer == "predicates":
        marks = [""] * len(sentence.words)
        for frame in sentence.frames or ():
            marks[frame.predicate.index] = "Y"
        return marks
    values: tuple[str, ...] = getattr(sentence, ALL_LAYERS.get(layer, "words"))
    return values


def word_values(
    name: str, sentence: Sentence, lexicon: Lexicon, layers: frozenset[str]
) -> Sequence[Value]:
    """Return the value of a single-word or context property for each word of a sentence."""
    if found := find_property(name, layers):
        return [found.value(text, lexicon) for text in strings_of(sentence, found.layer)]
    in_context = contexts.find_in_context(name, layers)
    assert in_context is not None  # The template parser has checked the name.
    return in_context.values(sentence, lexicon) if sentence.words else ()
