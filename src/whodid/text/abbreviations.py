"""Telling an abbreviation before a number, as in "Sched. 2", from the last word of a sentence."""

# ruff: noqa: SIM905

import re
from bisect import bisect_left
from collections import Counter
from functools import cache

from whodid.text.vocabulary import ranks

# These are ordinary words too, unless a number follows.
_KNOWN = frozenset(
    "No Nos Fig Figs fig Eq Art Arts Sec Sect sect Chap chap Tab App Ann Ref ref Prop Def Ex Op "
    "Doc Docs Dkt Par par Sub p c ca est max min Mar Wed Sat Sun".split()
)
# In legal writing, these come before a number such as "No. 7".
_BEFORE_NO = frozenset("App Appl Cat Civ Crim Dkt Doc Ex Pat Pub Ref Reg Ser".split())
_NO_AND_NUMBER = re.compile(r"\s?Nos?\.\s?\d")
_BEFORE_ROMAN = frozenset("Art Arts Chap Sec Sect".split())
_ROMAN = re.compile(r"\s(?:[IVX]{2,6}|[VX])\b")
_LONGEST = 7  # letters
_COMMON = 5000  # A word up to this frequency rank is never taken for an abbreviation.
_FEWEST_WITH_ENDING = 10  # words that must end in two letters, for those to be a usual ending
_NUMBER = re.compile(r"\s?\d")
# A number that opens a sentence counts something ("20 people"). This matches a number that is a
# reference instead.
_REFERENCE = re.compile(
    r"\s?\d[\w.]{0,9}+(?:[(),;]|\s(?:of|and|or|to|in|for|on|is|was|has|above|below)\b)"
)


def is_abbreviated_before(word: str, following: str) -> bool:
    """Return whether a word keeps its full stop, given the text that follows the stop."""
    if word in _BEFORE_NO and _NO_AND_NUMBER.match(following):
        return True
    if word in _BEFORE_ROMAN and _ROMAN.match(following):
        return True
    if not _NUMBER.match(following):
        return False
    if word in _KNOWN:
        return True
    is_acronym = len(word) > 1 and word.isupper()
    if is_acronym or not (word.isascii() and word.isalpha() and len(word) <= _LONGEST):
        return False
    word = word.lower()
    rank = ranks().get(word)
    if rank is not None and rank <= _COMMON:
        return False
    if not re.search("[aeiouy]", word):
        return True
    refers = bool(_REFERENCE.match(following))
    if rank is not None:
        return refers and _begins_a_longer_word(word)
    has_odd_ending = word[-1] not in "aeiouy" and _endings()[word[-2:]] < _FEWEST_WITH_ENDING
    return refers or has_odd_ending or _begins_a_longer_word(word)


def _begins_a_longer_word(word: str) -> bool:
    words = _sorted_words()
    at = bisect_left(words, word)
    return any(
        other.startswith(word) and len(other) > len(word) + 1 for other in words[at : at + 4]
    )


@cache
def _sorted_words() -> list[str]:
    return sorted(ranks())


@cache
def _endings() -> Counter[str]:
    return Counter(word[-2:] for word in ranks())
