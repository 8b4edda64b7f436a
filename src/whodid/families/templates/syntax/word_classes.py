"""The word classes that an induced grammar generates: tags, coarse clusters or frequent words."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from whodid.core.arrays import Ints
from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.core.tags import is_punctuation

SOURCES = ("tags", "clusters", "words")
_FEWEST, _MOST = 10, 200
# A word that no name covers falls into one of two classes, which come before the named ones.
_OTHER, _OTHER_PUNCTUATION, _UNNAMED = 0, 1, 2


class WordClasses:
    """Numbers words by `names`: tags, prefixes of cluster paths, or words in lower case."""

    def __init__(
        self, source: str, names: Sequence[str], clusters: Mapping[str, str] | None
    ) -> None:
        self.source = source
        self.names = tuple(names)
        self._clusters = clusters or {}
        self._numbers = {name: number for number, name in enumerate(names, _UNNAMED)}
        if source == "clusters":
            self._numbers = {
                path: self._numbers[path[:end]]
                for path in set(self._clusters.values())
                for end in range(len(path) + 1)  # the longest prefix comes last, and stays
                if path[:end] in self._numbers
            }

    @classmethod
    def choose(
        cls, sentences: Sequence[Sentence], source: str, clusters: Mapping[str, str] | None
    ) -> Self:
        """Choose about as many classes as the sentences can support.

        A grammar's size is the square of their number.
        """
        keys = cls(source, (), clusters)._keys
        counts = Counter(key for each in sentences for key in keys(each) if key is not None)
        words = sum(len(sentence.words) for sentence in sentences)
        size = min(max(math.isqrt(words) // 2, _FEWEST), _MOST)
        if source == "clusters":
            return cls(source, _cut_hierarchy(counts, size), clusters)
        frequent = counts.most_common(_MOST if source == "tags" else size)
        return cls(source, sorted(name for name, _ in frequent), clusters)

    def __len__(self) -> int:
        return _UNNAMED + len(self.names)

    def of(self, sentence: Sentence) -> Ints:
        numbers = [
            self._numbers[key]
            if key is not None and key in self._numbers
            else (_OTHER_PUNCTUATION if is_punctuation(word) else _OTHER)
            for word, key in zip(sentence.words, self._keys(sentence), strict=True)
        ]
        return np.array(numbers, np.int64)

    def _keys(self, sentence: Sentence) -> Sequence[str | None]:
        if self.source == "words":
            return [word.lower() for word in sentence.words]
        if self.source == "clusters":
            paths = self._clusters
            return [paths.get(word, paths.get(word.lower())) for word in sentence.words]
        if sentence.tags is None:
            raise WhodidError(
                "this sentence lacks the layer 'pos', which the grammar reads",
                "Add part-of-speech tags, or train with a `use` that leaves out pos",
                sentence.place,
            )
        return sentence.tags


def _cut_hierarchy(counts: Counter[str], size: int) -> list[str]:
    """Return up to `size` prefixes that cover the paths, by repeatedly splitting the commonest.

    Prefixes of one length would not do, since Brown's trees are far from balanced.
    """
    below = {"": sorted(counts)}
    weights = {"": counts.total()}
    while len(below) < size and (splittable := [p for p in below if len(below[p]) > 1]):
        prefix = max(splittable, key=weights.__getitem__)
        del weights[prefix]
        for path in below.pop(prefix):
            longer = path[: len(prefix) + 1]
            below.setdefault(longer, []).append(path)
            weights[longer] = weights.get(longer, 0) + counts[path]
    return sorted(below)
