"""Splitting a word into a stem and an ending, by its glosses or by what a word list suggests.

Stored weights depend on how `Subwords.split` and `split_by_glosses` divide a word.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import regex

from whodid.core.stored import Stored, checked_numbers, checked_strings

_LONGEST_ENDING = 6
_MOST_WORDS = 50_000
_ROUNDS = 4
_NEW_STEM_WEIGHT = 0.1  # how readily a stem is accepted that no other word has
_LEAST_COUNT = 0.05
_ALPHABET_ENTROPY = 4.0  # in nats. Above it, a character is a syllable, and stems are shorter
_SPELLED = regex.compile(r"\p{L}[\p{L}\p{M}'’-]*")
_GLOSS, _MORPHEME = "Gloss=", "Morph="


class Split(NamedTuple):
    stem: str
    ending: str


@dataclass(frozen=True)
class Subwords:
    """How many words have each stem and each ending, less one.

    A part that only one word has is no evidence for splitting that word. With it left out, a word
    of the training data is split just as a new word is.
    """

    stems: Mapping[str, float]
    endings: Mapping[str, float]
    letter_probability: float  # of each character of a new stem
    new_stem_weight: float
    shortest_stem: int

    @classmethod
    def learn(cls, words: Iterable[str]) -> Self:
        """Fit P(stem) * P(ending) to the distinct words, by leave-one-out EM."""
        spelled = dict.fromkeys(word.lower() for word in words if _SPELLED.fullmatch(word))
        vocabulary = list(islice(spelled, _MOST_WORDS))
        letters = np.array([*Counter("".join(vocabulary)).values()], float)
        entropy = -float(letters @ np.log(letters / letters.sum()) / max(letters.sum(), 1))
        shortest_stem = 2 if entropy > _ALPHABET_ENTROPY else 3
        letter_probability = min(2 * float(np.exp(-entropy)), 0.5)
        new_stem_weight = _NEW_STEM_WEIGHT * len(vocabulary)

        stem_ids: dict[str, int] = {}
        ending_ids: dict[str, int] = {}
        candidates = [
            (
                number,
                cut,
                stem_ids.setdefault(word[:cut], len(stem_ids)),
                ending_ids.setdefault(word[cut:], len(ending_ids)),
            )
            for number, word in enumerate(vocabulary)
            for cut in _cuts(word, shortest_stem)
        ]
        word, cut, stem, ending = np.array(candidates, np.int64).reshape(-1, 4).T
        share = 1 / np.bincount(word)[word]
        as_new_stem = new_stem_weight * letter_probability**cut + 1e-200
        for _ in range(_ROUNDS):
            others_with_stem = np.bincount(stem, share)[stem] - share
            others_with_ending = np.bincount(ending, share)[ending] - share
            # One other word with the same ending is still chance.
            score = (others_with_stem + as_new_stem) * np.maximum(others_with_ending - 1, 1e-9)
            share = score / np.bincount(word, score)[word]
        stems = _counts_less_one(stem_ids, np.bincount(stem, share))
        endings = _counts_less_one(ending_ids, np.bincount(ending, share))
        return cls(stems, endings, round(letter_probability, 6), new_stem_weight, shortest_stem)

    def split(self, word: str) -> Split:
        """Return a word's likeliest stem and ending, in lower case. The ending may be empty."""
        word = word.lower()

        def score(cut: int) -> float:
            as_new_stem = self.new_stem_weight * self.letter_probability**cut
            return (self.stems.get(word[:cut], 0) + as_new_stem) * self.endings.get(word[cut:], 0)

        cut = max(_cuts(word, self.shortest_stem), key=score)
        return Split(word[:cut], word[cut:])

    def store(self) -> Stored:
        return {
            "stems": list(self.stems.items()),
            "endings": list(self.endings.items()),
            "numbers": [self.letter_probability, self.new_stem_weight, self.shortest_stem],
        }

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        stems, endings = dict(stored["stems"]), dict(stored["endings"])
        checked_strings([*stems, *endings])
        checked_numbers([*stems.values(), *endings.values(), *stored["numbers"]])
        letter_probability, new_stem_weight, shortest_stem = stored["numbers"]
        if not 0 <= letter_probability <= 1:
            raise ValueError("its letters have no probability")
        return cls(stems, endings, letter_probability, new_stem_weight, int(shortest_stem))


def _cuts(word: str, shortest_stem: int) -> range:
    """Return the lengths that a word's stem may have, from the longest down."""
    shortest = max(min(shortest_stem, len(word)), len(word) - _LONGEST_ENDING)
    return range(len(word), shortest - 1, -1)


def _counts_less_one(names: Iterable[str], counts: np.ndarray) -> dict[str, float]:
    pairs = zip(names, (counts - 1).round(2).tolist(), strict=True)
    return {name: count for name, count in pairs if count >= _LEAST_COUNT}


def is_glossed(morphology: str) -> bool:
    """Whether a word's morphology holds glosses or morphemes, as from ELAN or FLEx."""
    return morphology.startswith((_GLOSS, _MORPHEME))


def split_by_glosses(morphology: str) -> Split | None:
    """Return a word's lexical and grammatical parts, or None if it has no glosses or morphemes.

    `Gloss=see|Gloss=3SG|Gloss=PST` gives `see` and `3SG-PST`, since grammatical glosses are written
    in capitals. Where glosses make no such difference, the longest morpheme counts as the stem.
    """
    items = morphology.split("|")
    glosses = [item.removeprefix(_GLOSS) for item in items if item.startswith(_GLOSS)]
    morphemes = [item.removeprefix(_MORPHEME) for item in items if item.startswith(_MORPHEME)]
    if grammatical := [gloss for gloss in glosses if gloss.isupper() or gloss[:1].isdigit()]:
        lexical = [gloss for gloss in glosses if gloss not in grammatical]
        return Split("-".join(lexical or grammatical), "-".join(grammatical))
    if not (parts := morphemes or glosses):
        return None
    stem = max(parts, key=len)
    return Split(stem.lower(), "-".join(part for part in parts if part != stem))
