"""Describe one pair's features in words, each beside the hash that the model used.

The kernel gives the hashes and says which words each atom read. Only the wording is made here.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise, product

import numpy as np

from whodid.core.sentence import Sentence
from whodid.learn.features.atoms import reading
from whodid.learn.features.codes import BINS, HIGHEST_COUNT, OFFSET_BINS
from whodid.learn.features.corpus import one_to_one
from whodid.learn.features.featurizer import Featurizer, extracted
from whodid.learn.features.murmur import NOTHING
from whodid.learn.features.positions import PLACEHOLDERS
from whodid.learn.features.program import atom_codes, compile_templates
from whodid.learn.features.properties import Value, word_values
from whodid.learn.features.tables import MOST_MORPH_ITEMS, YES
from whodid.learn.features.templates import Atom, Template

_OFF_THE_WORDS = ("<none>", "<start>", "<end>", "<root>")
_ARROWS = ("", "↑", "↓", "")
_SIDES = ("same", "after", "before")  # where a stands
_KINSHIPS = ("self", "child", "descendant", "parent", "", "", "ancestor", "sibling", "none")
_NOT_TEXT: dict[Value, str] = {None: "<none>", True: "yes", False: "no", "": '""'}


def _bin_name(number: int, thresholds: tuple[int, ...]) -> str:
    low = (0, *thresholds)[number]
    if number == len(thresholds):
        return f"{low}+"
    return str(low) if thresholds[number] == low + 1 else f"{low}-{thresholds[number] - 1}"


def _standalone(kind: str, code: int) -> str:
    match kind:
        case "side":
            return _SIDES[code]
        case "kinship":
            return _KINSHIPS[code]
        case "offset":
            return f"{_bin_name(code // 3, OFFSET_BINS)} {_SIDES[code % 3]}"
        case "sentence_length" | "binned_distance":
            return _bin_name(code, BINS)
    return str(code)


class Readable:
    """Describes the features of one sentence's pairs in words."""

    def __init__(self, featurizer: Featurizer, sentence: Sentence) -> None:
        self._factors = featurizer.templates
        self._corpus = featurizer.encode([sentence])
        self._columns = featurizer.columns
        self._values = cache(
            lambda name: word_values(name, sentence, featurizer.lexicon, featurizer.layers)
        )

    def features(self, factor: str, predicate: int, word: int) -> Iterator[tuple[str, int]]:
        p, a = (PLACEHOLDERS + 1 + index for index in (predicate, word))
        pairs = one_to_one(np.array([p]), np.array([a]))
        values = cache(lambda atom: self._atom(atom, p, a))
        for template in self._factors[factor]:
            alone = compile_templates(factor, [template], self._columns)
            hashes = extracted(alone, self._corpus, pairs).hashes.tolist()
            # The kernel runs through the values of the first many-valued atom fastest.
            found = product(*map(values, reversed(template.atoms)))
            yield from zip((_worded(template, item[::-1]) for item in found), hashes, strict=True)

    def _text(self, names: Sequence[str], token: int) -> str:
        if token <= PLACEHOLDERS:
            return _OFF_THE_WORDS[token] if names else ""
        values = (self._values(name)[token - PLACEHOLDERS - 1] for name in names)
        return "/".join(_NOT_TEXT.get(value, str(value)) for value in values)

    def _atom(self, atom: Atom, p: int, a: int) -> list[str]:
        """Return a text for each value that the atom gives."""
        codes = np.array(atom_codes(atom, self._columns), np.int32)
        words, number = reading(codes, self._corpus.tokens.steps, p, a)
        tokens, ways = words.tolist()
        if atom.positions:
            return self._of_words(atom, tokens, ways if atom.directed else [0] * len(tokens))
        if atom.kind == "path_grams":
            ways_to_read = [[self._text([name], t) for name in ("form", "pos")] for t in tokens]
            return [
                " ".join(ways_to_read[first + k][mix >> k & 1] for k in range(width))
                for width in (1, 2, 3)
                for first in range(len(tokens) - width + 1)
                for mix in range(1 << width)
            ]
        if atom.kind == "path_length":
            return [_bin_name(bisect_right(BINS, len(tokens)), BINS)]
        if atom.kind == "continuity":
            number = sum(abs(x - y) != 1 for x, y in pairwise(tokens))
        return [_standalone(atom.kind, number)]

    def _of_words(self, atom: Atom, tokens: list[int], ways: list[int]) -> list[str]:
        if atom.kind == "morph_item":
            items = self._text(["morph"], tokens[0]).split("|")[:MOST_MORPH_ITEMS]
            return items if tokens[0] > PLACEHOLDERS else []
        # Values are told apart by their codes, as in the kernel.
        codes = self._corpus.tokens.values[self._columns.properties[atom.properties], tokens]
        keys = list(zip(codes.tolist(), ways, strict=True))
        texts = {
            key: self._text(atom.properties, token) + _ARROWS[key[1]]
            for key, token in zip(keys, tokens, strict=True)
        }
        match atom.kind:
            case "word" | "each":
                return [text for key, text in texts.items() if key != (NOTHING, 0)]
            case "set":
                return ["{" + " ".join(sorted(texts.values())) + "}"]
            case "count" | "repeats":
                counted, wanted = (
                    (keys, [(YES, 0)]) if atom.kind == "count" else (keys[1:], keys[:1])
                )
                count = sum(key in wanted for key in counted)
                return [f"{HIGHEST_COUNT}+" if count >= HIGHEST_COUNT else str(count)]
            case "collapsed":
                keys = [key for key, _ in groupby(keys)]
        return ["[" + " ".join(texts[key] for key in keys) + "]"]


def _worded(template: Template, values: Sequence[str]) -> str:
    parts = zip(template.text.split(" + "), values, strict=True)
    return " + ".join(name if name == "bias" else f"{name}={value}" for name, value in parts)
