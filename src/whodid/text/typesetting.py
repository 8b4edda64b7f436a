"""What typesetting does to a word: ligatures, invisible marks and a hyphen at a line's end."""

from collections.abc import Sequence
from unicodedata import normalize

import regex

from whodid.core.sentence import Span
from whodid.text.margins import ANY_MARGIN
from whodid.text.vocabulary import ranks

SOFT_HYPHEN, HYPHENS = "\xad", "-‐"
# Zero-width spaces part the words of Thai or Khmer, and joiners spell Persian, Hindi and emoji.
# Only between the letters of these alphabets do they mean nothing.
_LETTER = r"[\p{Latin}\p{Greek}\p{Cyrillic}]"
INSIDE_A_WORD = rf"(?<={_LETTER})[\u200b-\u200d\ufeff\xad\u2060]{{1,9}}+(?={_LETTER})"
_LIGATURES = {chr(code): normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_TYPESET = regex.compile(rf"{INSIDE_A_WORD}|[\xad\u2060{''.join(_LIGATURES)}]")
# After these, a hyphen stands for the rest of a compound: "pre- and post-war".
_CONJUNCTIONS = frozenset(["and", "or", "to", "und", "oder", "ja", "tai", "och", "og", "eller"])
_ENDINGS = "s", "es", "d", "ed", "ing", "ly"
# These are in the vocabulary, but they begin many words and no compounds.
_NEVER_ALONE = frozenset(["com", "con", "dis", "en", "im", "mis", "trans", "un"])

_BREAK = rf"[ \t]*+(?:\r\n?|\n)(?:{ANY_MARGIN})?[ \t]*+"
_SKIPPED = regex.compile(rf"[{HYPHENS}{SOFT_HYPHEN}]?{_BREAK}|[\u200b-\u200d\ufeff\xad\u2060]")
_LINE_BREAK = regex.compile(_BREAK)
_SPACES = regex.compile(r"[ \t]*")
_COLOUR = regex.compile(r"\x1b\[[\d;]{0,20}m")


def plain(word: str) -> str:
    """Return a word with its ligatures expanded and its invisible marks removed."""
    return word if word.isascii() else _TYPESET.sub(lambda m: _LIGATURES.get(m[0], ""), word)


def origins(word: str) -> list[int]:
    """Return the index in the word of each character of `plain(word)`."""
    places: list[int] = []
    reached = 0
    for match in _TYPESET.finditer(word):
        places += range(reached, match.start())
        places += [match.start()] * len(_LIGATURES.get(match[0], ""))
        reached = match.end()
    return [*places, *range(reached, len(word))]


def is_one_word(first: str, second: str, *, english: bool) -> bool:
    """Return whether a hyphen between these, at a line's end, only marks a line break."""
    if not (first[-1].isalpha() and second.isalpha()):
        return False
    if not (second.islower() or (first + second).isupper()):
        return False
    first, second = first.lower(), second.lower()
    if not english:  # Finnish keeps a hyphen between two of one vowel
        doubles_vowel = first[-1] == second[0] and second[0] in "aeiouyäö"
        return second not in _CONJUNCTIONS and not doubles_vowel
    known = ranks()
    joined = first + second
    stems = (joined.removesuffix(ending) for ending in _ENDINGS if len(second) > len(ending) + 1)
    if joined in known or first in _NEVER_ALONE or any(stem in known for stem in stems):
        return True
    return second not in _CONJUNCTIONS and not (first in known and second in known)


def is_suspended(after_hyphen: str) -> bool:
    return after_hyphen in _CONJUNCTIONS


def offsets_of(words: Sequence[str], text: str, start: int) -> tuple[Span, ...] | None:
    """Return the words' offsets in a text that begins at `start`, or None if they differ."""
    offsets, end = [], 0
    for word in words:
        follows_space = text.startswith(" ", end) and not word.startswith(" ")
        first = end + 1 if follows_space else end
        if word[:1].isalnum() and text.startswith(word, first):
            end = first + len(word)
        elif found := _next_place(word, text, end):
            first, end = found
        else:
            return None
        offsets.append((start + first, start + end))
    return tuple(offsets)


def _next_place(word: str, text: str, at: int) -> Span | None:
    while at <= len(text):
        # The same sign may stand in a margin and after it, as in "// /tmp".
        skipped = _COLOUR.match(text, at) or _LINE_BREAK.match(text, at)
        for first in (skipped.end(), at) if skipped else (at,):
            if (end := _end_of(word, text, first)) is not None:
                return first, end
        if text[at : at + 1].isalnum():
            break
        if skipped and text[at] == "\x1b":
            at = skipped.end()
        else:  # over a run of spaces at once, so that time stays linear
            at = max(at + 1, _SPACES.match(text, at).end())  # type: ignore[union-attr]
    return None


def _end_of(word: str, text: str, at: int) -> int | None:
    """Return where the word ends if the text spells it from `at` on, and otherwise None."""
    if text.startswith(word, at):
        return at + len(word)
    done = 0
    while done < len(word) and at < len(text):
        letters = _LIGATURES.get(text[at], text[at])
        if word.startswith(letters, done):
            done, at = done + len(letters), at + 1
        elif done and (skipped := _SKIPPED.match(text, at)):
            at = skipped.end()
        else:
            break
    return at if done == len(word) else None
