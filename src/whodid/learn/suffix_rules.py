"""Guess a word's base form from the endings of words whose base forms are known."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

_LONGEST_CONTEXT = 3


def _rule(word: str, base: str) -> tuple[str, str]:
    """Return the ending to cut from the word and the ending to add, to get its base."""
    shared, shortest = 0, min(len(word), len(base))
    while shared < shortest and word[shared] == base[shared]:
        shared += 1
    return word[shared:], base[shared:]


class SuffixLemmatizer:
    """Gives a known word its stored base, and rewrites any other like words with its ending."""

    def __init__(self, bases: dict[str, str]) -> None:
        self.bases = bases

    @staticmethod
    def commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
        """Map each word to the base that it has most often among the (word, base) pairs."""
        return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.bases.values())

    @cached_property
    def _rules(self) -> dict[str, Counter[tuple[str, str]]]:
        """For each ending, how many words with that ending took each rule that fits in it."""
        rules: dict[str, Counter[tuple[str, str]]] = {}
        for word, base in self.bases.items():
            cut, added = rule = _rule(word, base)
            # A base that shares nothing with its word gives no rule.
            if len(cut) < len(word) or not added:
                for length in range(len(cut), min(len(cut) + _LONGEST_CONTEXT + 2, len(word)) + 1):
                    rules.setdefault(word[len(word) - length :], Counter())[rule] += 1
        return rules

    def base(self, word: str) -> str:
        if word in self.bases:
            return self.bases[word]
        votes: dict[str, float] = {word: 1e-9}
        # Go from the shortest ending to the longest. Each ending's votes outweigh the earlier ones
        # in proportion to how often that ending was seen.
        for start in range(len(word), 0, -1):
            rules = self._rules.get(word[start:], Counter())
            total = rules.total() + 2
            votes = {guess: 2 * vote / total for guess, vote in votes.items()}
            for (cut, added), count in rules.most_common(8):
                guess = word[: len(word) - len(cut)] + added
                votes[guess] = votes.get(guess, 0) + count / total
        return max(votes, key=lambda guess: votes[guess] * (20 if guess in self._known else 1))
