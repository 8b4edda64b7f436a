"""Guessing a word's base form from the endings of words seen with theirs."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

_LONGEST_CONTEXT = 3


def _rule(word: str, base: str) -> tuple[str, str]:
    """The ending to cut from the word, and the one to add."""
    shared = 0
    while word[shared : shared + 1] == base[shared : shared + 1] != "":
        shared += 1
    return word[shared:], base[shared:]


class SuffixLemmatizer:
    """A seen word gets its commonest base. Any other is rewritten as its likes were."""

    def __init__(self, bases: dict[str, str]) -> None:
        self.bases = bases

    @staticmethod
    def commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
        return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.bases.values())

    @cached_property
    def _rules(self) -> dict[str, Counter[tuple[str, str]]]:
        """For each ending, how many words with it took each rule that fits within it."""
        rules: dict[str, Counter[tuple[str, str]]] = {}
        for word, base in self.bases.items():
            cut, added = rule = _rule(word, base)
            if len(cut) < len(word) or not added:  # a wholly different word teaches nothing
                for length in range(len(cut), min(len(cut) + _LONGEST_CONTEXT + 2, len(word)) + 1):
                    rules.setdefault(word[len(word) - length :], Counter())[rule] += 1
        return rules

    def base(self, word: str) -> str:
        if word in self.bases:
            return self.bases[word]
        votes: dict[str, float] = {word: 1e-9}
        # From the shortest ending to the longest, each takes over as far as its evidence goes.
        for start in range(len(word), 0, -1):
            rules = self._rules.get(word[start:], Counter())
            total = rules.total() + 2
            votes = {guess: 2 * vote / total for guess, vote in votes.items()}
            for (cut, added), count in rules.most_common(8):
                guess = word[: len(word) - len(cut)] + added
                votes[guess] = votes.get(guess, 0) + count / total
        return max(votes, key=lambda guess: votes[guess] * (20 if guess in self._known else 1))
