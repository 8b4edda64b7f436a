"""Telling English from other languages, by what is known of English alone."""

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from itertools import accumulate
from math import log

import regex

from whodid.text.typesetting import plain
from whodid.text.vocabulary import ranks, spelling_log_probability

# Evidence is a log likelihood ratio of English to some other language, bounded for each word.
_MOST, _LEAST = 4.0, -3.0
_LEAST_IF_KNOWN = -1.0
_PLAINLY_FOREIGN, _PLAINLY_ENGLISH = -6.0, 2.0
_ENGLISH_STRETCH = 12.0  # some five words in a row
_FEWEST_FOREIGN = 3  # different words
_MOST_WORDS = 1000  # judged at each end of a longer sentence
_FOREIGN_FOR_SPLITTING = -4.0  # less than a refusal needs, since a mistake costs little
_OPENING = 200  # characters that splitting judges by
_KNOWN_LETTERS = 10  # in English words in a row, not counting the first letter of each
_LONGEST_WORD = 40
_LETTER_ELSEWHERE = -2.7  # the log probability of a letter in another language
_UNKNOWN = -2.0  # This is the evidence of an unlisted word, before its spelling is weighed.

_WORD = regex.compile(r"[\p{L}\p{M}]++(?:[-‐‑'’:·\u200c\u200d][\p{L}\p{M}]++)*+['’]?")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\p{Tibetan}]{1,3}")
_CODE = regex.compile(r"[={}<>|\\_`$*\[\]]|^--?[a-z]|^&&?$|[a-z]{2}\.[a-z]{2}")
_IDENTIFIER = regex.compile(r"[a-z]{2,}[A-Z][a-z]")  # as in "subPropertyOf"
_ROUGH_WORD = regex.compile(_UNSPACED.pattern + r"|[^\s\p{P}]++(?:[-_'’.:/][^\s\p{P}]++)*+|[.,!?]")
_IN_NAMES = frozenset(["van der", "van den", "van de", "de la", "de los", "de las"])
_CLITICS = frozenset(["n't", "'s", "'m", "'d", "'ll", "'re", "'ve"])
# English words that are among the commonest of some other language.
_FALSE_FRIENDS = frozenset(["die", "war", "hat", "bin", "son", "sin", "con", "per", "pour", "van"])
_ONLY_ENGLISH = frozenset(
    {"the", "and", "that", "with", "not", "n't", "shall", "would", "should", "must", "could", "did"}
    | {"does", "unless", "been", "were", "you", "your", "they", "from", "never", "nobody", "said"}
    | {"n’t"}
)
QUOTES = frozenset(['"', "“", "”", "„", "«", "»", "``", "''", "‘", "’", "'"])


class Verdict(Enum):
    ENGLISH, FOREIGN, UNTOLD = range(3)


def verdict_on(words: Sequence[str]) -> Verdict:
    """Judge whether a sentence is English. Names, numbers, code and short lines are undecided."""
    if len(words) > 2 * _MOST_WORDS:
        words = [*words[:_MOST_WORDS], *words[-_MOST_WORDS:]]
    evidence, foreign = _weighed(words)
    total = sum(evidence)
    if total >= _PLAINLY_ENGLISH:
        return Verdict.ENGLISH
    strictness = 2 if _is_informal(words) else 1
    if total > _PLAINLY_FOREIGN * strictness or foreign < _FEWEST_FOREIGN * strictness:
        return Verdict.UNTOLD
    if not _has_unknown_words(words) or any(map(_IDENTIFIER.match, words)):
        return Verdict.UNTOLD
    best_stretch = max(accumulate(evidence, lambda run, more: max(run, 0) + more))
    if best_stretch >= _ENGLISH_STRETCH or _unquoted(words, evidence) >= _PLAINLY_ENGLISH:
        return Verdict.ENGLISH
    return Verdict.FOREIGN


def is_english(lines: Sequence[str], *, otherwise: bool = True) -> bool:
    """Decide whether text is split by the rules for English. `otherwise` settles a doubt."""
    opening = " ".join(lines)[:_OPENING]
    if otherwise and _opens_with_known_words(opening):
        return True  # as most English does, which saves weighing it
    words = _ROUGH_WORD.findall(plain(opening))
    evidence, _ = _weighed(words)
    total = sum(evidence)
    if total >= _PLAINLY_ENGLISH:
        return True
    if not _has_unknown_words(words):
        return total > 0 or otherwise
    has_accents = any(word.islower() and not word.isascii() for word in words)
    if has_accents and total <= _LEAST and max(evidence) <= 0:  # no word speaks for English
        return False
    strictness = 2 if _is_informal(words) else 1
    return otherwise and total > _FOREIGN_FOR_SPLITTING * strictness


def _opens_with_known_words(text: str) -> bool:
    """Return whether the first lower-case words are English, and too many to be chance."""
    known, letters = ranks(), 0
    for word in text.split():
        if word in known:
            letters += len(word) - 1
        elif word.islower() and word.isalpha():
            return False
        if letters >= _KNOWN_LETTERS:
            return True
    return False


def is_surely_english(words: Sequence[str]) -> bool:
    """Return whether a sentence is clearly English. A doubtful one counts as not English."""
    words = words[:_MOST_WORDS]
    evidence, _ = _weighed(words)
    if _has_unknown_words(words) or not _FALSE_FRIENDS.isdisjoint(map(str.lower, words)):
        return sum(evidence) >= 2 * _PLAINLY_ENGLISH
    return sum(evidence) >= _PLAINLY_ENGLISH or min(evidence, default=0) >= _LEAST_IF_KNOWN


def reads_as_english(words: Sequence[str]) -> bool:
    """Return whether rules about English words can be applied. This is quick for most English."""
    has_marker = words[0].lower() in _ONLY_ENGLISH or not _ONLY_ENGLISH.isdisjoint(words)
    return has_marker or not _has_unknown_words(words) or is_surely_english(words)


def is_mostly_english(sentences: Iterable[Sequence[str]]) -> bool:
    return sum(1 if is_surely_english(words) else -1 for words in sentences) > 0


def _weighed(words: Sequence[str]) -> tuple[list[float], int]:
    """Return each word's evidence, and how many different words speak against English."""
    is_shouted = _has_stop(words) and all(word == word.upper() for word in words)
    evidence, foreign = [], {}
    for at, word in enumerate(words):
        weight, count = _evidence(word[:_LONGEST_WORD].lower())
        if word != word.lower() and not is_shouted:
            weight = weight / 2 if at == 0 else max(weight, 0) / 3
        elif weight < 0 and at and word.isascii() and _is_no_evidence(words, at):
            weight = 0
        if weight < 0:
            if word in foreign:  # A repeated word is no more evidence.
                weight = 0.0
            foreign[word] = count
        evidence.append(weight)
    return evidence, sum(foreign.values())


def _has_unknown_words(words: Sequence[str]) -> bool:
    """Return whether any word other than a name is missing from the English vocabulary.

    Short words count against English, but a sentence of English words and names is not foreign.
    """
    lower = (word.lower() for word in words if _WORD.fullmatch(word) and not word.istitle())
    return any(word not in ranks() and word.removesuffix("s") not in ranks() for word in lower)


def _is_informal(words: Sequence[str]) -> bool:
    """Return whether the text is ASCII with no full stop, like commands, headings and chat."""
    return all(map(str.isascii, words)) and not _has_stop(words)


def _has_stop(words: Sequence[str]) -> bool:
    return any(word.endswith((".", "!", "?")) for word in words[-2:])


def _is_no_evidence(words: Sequence[str], at: int) -> bool:
    """Return whether a word is a list item, a unit, or part of a name like "Juan de la Cruz"."""
    before, word, *after = words[at - 1 : at + 2]
    for first in (at - 1, at):
        if first and " ".join(words[first : first + 2]) in _IN_NAMES:
            return words[first - 1].istitle() and "".join(words[first + 2 : first + 3]).istitle()
    if before == ",":
        return after in ([], [","], ["."], ["and"], ["or"])
    return before[-1:].isdigit() and len(word) <= 3


@lru_cache(maxsize=1 << 14)
def _evidence(word: str) -> tuple[float, int]:
    """Return a word's evidence, and how many words it counts as in a script without spaces."""
    if word.replace("’", "'") in _CLITICS or _CODE.search(word):
        return _MOST / 2, 1
    if not _WORD.fullmatch(word):
        return 0.0, 1
    if not word.isascii():
        count = len(_UNSPACED.findall(word)) or 1
        return _LEAST * count, count
    if not word.isalpha():
        parts = [_evidence(part)[0] for part in regex.findall("[a-z]+", word)]
        return sum(parts) / len(parts), 1
    if len(word) == 1:
        return 0.0, 1
    if rank := ranks().get(word):
        # Zipf's law, against a language whose words of this length are all equally likely.
        ratio = log(0.1 / rank) - log(0.05 / 5 ** min(len(word), 6))
        # The shortest of the rare ones are mostly from foreign names, such as "de" and "los".
        return max(_LEAST if len(word) <= 3 else _LEAST_IF_KNOWN, min(_MOST, ratio)), 1
    swaps = (word[:k] + word[k + 1] + word[k] + word[k + 2 :] for k in range(len(word) - 1))
    if len(word) > 3 and any(swap in ranks() for swap in swaps):
        return 0.0, 1  # a slip of the fingers
    # A rare term is still spelt like English.
    ratio = _UNKNOWN + (spelling_log_probability(word) - _LETTER_ELSEWHERE * (len(word) + 1)) / 2
    return max(_LEAST, min(0.0, ratio)), 1


def _unquoted(words: Sequence[str], evidence: list[float]) -> float:
    """Sum the evidence that is outside quotation marks and before any colon."""
    total, is_quoted = 0.0, False
    for word, weight in zip(words, evidence, strict=True):
        if word == ":" and not is_quoted:
            break
        is_quoted ^= word in QUOTES
        total += 0 if is_quoted else weight
    return total
