"""Matching two ways of dividing one utterance, such as its words and its morphemes."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

import regex

AFFIX_SIGNS = ("-", "=", "–", "‐", "‑")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{N}]|\p{Lm}")


@lru_cache(2**14)
def letters(text: str) -> str:
    """Keep the letters and digits, without the case and accents in which tiers often differ."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFD", text.casefold()))


def likeness(pairs: Iterable[tuple[str, str]]) -> float:
    """Say how alike the two texts of each pair are spelt, from 0 to 1.

    This is Dice's coefficient over pairs of letters. A translation scores about 0.3.
    """
    shared = total = 0
    for pair in pairs:
        one, other = (Counter(map(str.__add__, f"^{x}", f"{x}$")) for x in map(letters, pair))
        shared += 2 * (one & other).total()
        total += one.total() + other.total()
    return shared / total if total else 0.0


def shared_letters(forms: Sequence[str], words: Sequence[str]) -> list[Counter[int]]:
    """For each form, count the letters that it shares with each word, by the word's index."""
    texts, owners = [], []
    for pieces in forms, words:
        spellings = [letters(piece) or piece for piece in pieces]
        texts.append("".join(spellings))
        owners.append([at for at, spelling in enumerate(spellings) for _ in spelling])
    blocks: Sequence[tuple[int, int, int]] = [(0, 0, len(texts[0]))]
    if texts[0] != texts[1]:
        blocks = SequenceMatcher(None, texts[0], texts[1], autojunk=False).get_matching_blocks()
    shared = [Counter[int]() for _ in forms]
    for in_forms, in_words, size in blocks:
        for step in range(size):
            shared[owners[0][in_forms + step]][owners[1][in_words + step]] += 1
    return shared


def lettered(words: Sequence[str]) -> list[int]:
    """List the indices of the words that are not mere punctuation."""
    return [at for at, word in enumerate(words) if letters(word)]


def word_of_each(forms: Sequence[str], words: Sequence[str]) -> list[int]:
    """Give the index of the word that each form belongs to. A form may be a part of its word."""
    runs: list[list[int]] = []  # the forms that their hyphens bind together
    for at, form in enumerate(forms):
        is_bound = at > 0 and (form.startswith(AFFIX_SIGNS) or forms[at - 1].endswith(AFFIX_SIGNS))
        if is_bound:
            runs[-1].append(at)
        else:
            runs.append([at])
    spellings = ["".join(forms[at] for at in run) for run in runs]
    places: Sequence[int] = range(len(words)) if len(runs) == len(words) else lettered(words)
    is_plain = len(runs) == len(places) and all(
        likeness([(spelling, words[at])]) > 0
        for spelling, at in zip(spellings, places, strict=True)
    )
    if is_plain:
        return [at for run, at in zip(runs, places, strict=True) for _ in run]
    shared = shared_letters(forms, words)
    owners: list[int] = []
    for at, (form, counts) in enumerate(zip(forms, shared, strict=True)):
        # A form that is not spelt out, such as a zero suffix, goes with its neighbour.
        if not counts and (not at or form.endswith(AFFIX_SIGNS)):
            counts = next(filter(None, shared[at:]), counts)
        previous = owners[-1] if owners else 0
        owners.append(counts.most_common(1)[0][0] if counts else previous)
    return owners


def counterparts(old: Sequence[str], new: Sequence[str]) -> list[list[int]]:
    """For each word of a sentence, list the words that stand for it after a correction."""
    found: list[list[int]] = []
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for _, first, last, new_first, new_last in changes:
        before, after = old[first:last], new[new_first:new_last]
        is_redivided = letters("".join(before)) == letters("".join(after))
        if before == after or (len(before) == len(after) and not is_redivided):
            found += [[at] for at in range(new_first, new_last)]
            continue
        for word, counts in zip(before, shared_letters(before, after), strict=True):
            # A stray letter in common does not make two words the same.
            found.append(
                [
                    new_first + at
                    for at, count in sorted(counts.items())
                    if 2 * count >= min(len(letters(word)), len(letters(after[at])))
                ]
            )
    return found
