"""The marks that open the items of a list, such as "(a)", "2." and a bullet, as words."""

import re
from collections.abc import Sequence
from itertools import pairwise

COUNTER = r"(?:\d{1,4}|[a-zA-Z]|aa|bb|cc|dd|[ivxl]{2,6}|[IVXL]{2,6})"
BULLETS = "-*+•◦▪▫‣●○■·–—"
is_counter = re.compile(COUNTER).fullmatch
FIRST_COUNTERS = frozenset({"a", "A", "i", "I", "1"})
MODALS = frozenset(
    {"shall", "must", "may", "will", "should", "can", "cannot", "would", "might", "could"}
)
# A sentence that ends in one of these is unfinished, with or without a colon.
AWAITS_VERB = MODALS | {"not", "n't", "never", "to"}
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_LONGEST_ASIDE = 30  # words between the commas of "shall not, without consent,"
_is_one_word_mark = re.compile(rf"\d{{1,3}}(?:\.\d{{1,3}})+\.?|[A-Za-z]\.|[{BULLETS}]").fullmatch
_BEFORE_ITEM = frozenset({":", ";", ",", "—", "and", "or", "nor"})


def mark_length(words: Sequence[str], at: int = 0) -> int:
    """Return the number of words in the item mark that starts at `at`, or 0 if none does.

    >>> mark_length(["(", "b", ")", "pay"]), mark_length(["4.1", "Pay"]), mark_length(["Pay"])
    (3, 1, 0)
    """
    first, second, third = (*words[at : at + 3], "", "", "")[:3]
    if first == "(":
        return 3 if third == ")" and is_counter(second) else 0
    if _is_one_word_mark(first):
        return 2 if second == "." else 1
    return 2 if second in (")", ".") and is_counter(first) else 0


def before_mark(words: Sequence[str], end: int) -> int:
    """Return the start of an item mark that ends at `end`, or `end` itself if there is none."""
    if not end or words[end - 1].isalpha():
        return end
    for start in range(max(end - 3, 0), end):
        is_placed = not start or words[start - 1] in _BEFORE_ITEM or words[start] == "("
        if is_placed and start + mark_length(words, start) == end:
            return start
    return end


def awaiting_verb(words: Sequence[str], end: int) -> int | None:
    """Return where "shall not" ends, if only a colon or an aside lies between it and `end`.

    >>> awaiting_verb("we may , if asked , pay".split(), 6)
    2
    """
    has_colon = end > 0 and words[end - 1] in (":", "—", "–")
    end -= has_colon
    if end and words[end - 1] in AWAITS_VERB:
        return end
    if not has_colon and not (end and words[end - 1] in (",", ")")):
        return None
    earlier = range(end - 2, max(end - _LONGEST_ASIDE, 0), -1)
    openers = [","] if words[end - 1] != ")" else ["(", ","] if has_colon else ["("]
    return next((k for k in earlier if words[k] in openers and words[k - 1] in AWAITS_VERB), None)


def follows(counter: str, before: str) -> bool:
    """Return whether a counter is the next after another, as "iv" is after "iii"."""
    counter, before = counter.lower(), before.lower()
    if before.isdecimal():
        return counter == str(int(before) + 1)
    is_next_letter = len(before) == 1 and counter == chr(ord(before) + 1)
    return is_next_letter or (before, counter) in pairwise(_NUMERALS)
