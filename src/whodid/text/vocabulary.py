"""The frequency ranks and the spelling of English words."""

from collections import Counter
from functools import cache
from itertools import count
from math import log
from pathlib import Path

FILE = Path(__file__).with_name("english_words.txt")  # written by tools/english_words.py

_LETTERS = 27  # The end of a word counts as a letter.
_SPELLINGS_STUDIED = 12_000  # the rarer words hold many names


@cache
def ranks() -> dict[str, int]:
    """Map each lower-case word to its frequency rank, where the commonest is 1."""
    _credit, *words = FILE.read_text(encoding="utf-8").splitlines()
    return dict(zip(words, count(1)))


def spelling_log_probability(word: str) -> float:
    """Return the log probability of a lower-case word under a model of English trigrams."""
    trigrams, bigrams = _counts()
    marked = f"  {word} "
    return sum(
        log((trigrams[a, b, c] + 0.1) / (bigrams[a, b] + 0.1 * _LETTERS))
        for a, b, c in zip(marked, marked[1:], marked[2:], strict=False)
    )


@cache
def _counts() -> tuple[Counter[tuple[str, str, str]], Counter[tuple[str, str]]]:
    text = "  ".join(["", *list(ranks())[:_SPELLINGS_STUDIED], ""])
    trigrams = Counter(zip(text, text[1:], text[2:], strict=False))
    bigrams: Counter[tuple[str, str]] = Counter()
    for (a, b, c), times in trigrams.items():
        bigrams[a, b] += 0 if b == c == " " else times
    return trigrams, bigrams
