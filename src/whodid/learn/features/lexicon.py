"""What a model knows about word forms: their clusters, their parts, and which are frequent."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from whodid.core.sentence import Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.learn.features.subwords import Split, Subwords
from whodid.learn.features.verbs import Verbs

_FREQUENT_FORMS = 800
_COMMON_WORDS = 100
_LEAST_COUNT = 4


@dataclass(frozen=True)
class Lexicon:
    clusters: Mapping[str, str]  # word to Brown path; empty if the model has none
    frequent: frozenset[str]
    common: frozenset[str]  # lower-cased; in any language, mostly function words
    verbs: Verbs | None = None  # only where a template reads them
    subwords: Subwords | None = None  # likewise

    @classmethod
    def of(cls, sentences: Iterable[Sentence], clusters: Mapping[str, str]) -> Self:
        words = [word for sentence in sentences for word in sentence.words]
        common = _commonest(map(str.lower, words), _COMMON_WORDS)
        return cls(clusters, _commonest(words, _FREQUENT_FORMS), common)

    @property
    def of_verbs(self) -> Verbs:
        assert self.verbs is not None  # The featurizer has checked this.
        return self.verbs

    def split(self, word: str) -> Split:
        assert self.subwords is not None  # the featurizer has checked
        return self.subwords.split(word)

    def path(self, word: str) -> str:
        """Return a word's cluster path, or "?".

        A multiword or a Chinese word backs off to its pieces.
        """
        if word in self.clusters:
            return self.clusters[word]
        is_wide = bool(word) and unicodedata.east_asian_width(word[0]) == "W"
        pieces = word if is_wide else word.split("_")
        return next((self.clusters[piece] for piece in pieces if piece in self.clusters), "?")

    def store(self) -> Stored:
        members: dict[str, list[str]] = {}
        for word, path in self.clusters.items():
            members.setdefault(path, []).append(word)
        return {
            "clusters": members,
            "frequent": sorted(self.frequent),
            "common": sorted(self.common),
            **({"verbs": self.verbs.store()} if self.verbs else {}),
            **({"subwords": self.subwords.store()} if self.subwords else {}),
        }

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        clusters = {word: path for path, words in stored["clusters"].items() for word in words}
        checked_strings([*clusters, *stored["frequent"], *stored["common"]])
        verbs = Verbs.restore(stored["verbs"]) if "verbs" in stored else None
        subwords = Subwords.restore(stored["subwords"]) if "subwords" in stored else None
        frequent, common = frozenset(stored["frequent"]), frozenset(stored["common"])
        return cls(clusters, frequent, common, verbs, subwords)


def _commonest(words: Iterable[str], most: int) -> frozenset[str]:
    ranked = Counter(words).most_common(most)
    return frozenset(word for word, count in ranked if count >= _LEAST_COUNT)
