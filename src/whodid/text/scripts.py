"""Scripts that put no spaces between words, which ICU's dictionaries split."""

from collections.abc import Iterable

import regex

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}"
_SPELLED = r"\p{Line_Break=SA}"  # Thai, Lao, Khmer, Burmese
# Each kind's letters, and how many of them a word usually has.
_KINDS = (regex.compile(f"[{_IDEOGRAPHIC}]"), 1.7), (regex.compile(f"[{_SPELLED}]"), 4.2)
_UNSPACED = regex.compile(f"[{_IDEOGRAPHIC}{_SPELLED}]")
_CHUNK = regex.compile(r"[^\s\u200b]+")
_MOST_WORDS_A_CHUNK = 2  # on average, in a line that someone has split
_JAPANESE_STEM = regex.compile(r"\p{Han}+\p{Hiragana}*")
_HIRAGANA = regex.compile(r"\p{Hiragana}+")
_PARTICLE = regex.compile("[がをにはでともへのやかねよお]|から|まで|より|[にでと][はも]|です")


def is_unsplit(line: str) -> bool:
    """Return whether a line has words run together in a script that is written without spaces."""
    if line.isascii() or not _UNSPACED.search(line):
        return False
    chunks = list(filter(_UNSPACED.search, _CHUNK.findall(line)))
    words = sum(len(kind.findall(line)) / size for kind, size in _KINDS)
    return len(chunks) == 1 or words > _MOST_WORDS_A_CHUNK * len(chunks)


def segmented(pieces: Iterable[str]) -> tuple[str, ...]:
    """Split each piece that is in a script without spaces into its words."""
    from icu4py.breakers import WordBreaker

    words: list[str] = []
    for piece in pieces:
        for at, word in enumerate(
            WordBreaker(piece, "und") if _UNSPACED.search(piece) else [piece]
        ):
            if at and _is_ending(word, words[-1]):
                words[-1] += word
            else:
                words.append(word)
    return tuple(words)


def _is_ending(word: str, stem: str) -> bool:
    """Return whether a word is part of a Japanese verb's inflection, which ICU cuts into bits."""
    is_kana = _HIRAGANA.fullmatch(word) and not _PARTICLE.fullmatch(word)
    return bool(is_kana and _JAPANESE_STEM.fullmatch(stem[-20:]))
