"""Repairing the characters that fonts give, and noticing a font that gives no real letters."""

import re
from unicodedata import normalize

from whodid.text.typesetting import SOFT_HYPHEN, is_one_word, plain
from whodid.text.vocabulary import ranks

# A font may give a ligature the code of no letter at all. These codes are those of TeX's two
# encodings, and of Calibri as Windows prints it. For any other, the English vocabulary decides.
_KNOWN_CODES = {
    **dict(zip("\x0b\x0c\x0e\x0f", ["ff", "fi", "ffi", "ffl"], strict=True)),
    **dict(zip("\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"], strict=True)),
    **dict(zip("\x10\x11\x15\x16", "“”–—", strict=True)),
    **dict(zip("ƟƩƫ", ["ti", "tt", "tti"], strict=True)),
}
_LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ti", "tt", "ft", "Th")
_NO_LETTERS = r"\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff"
_WORD_WITH_GAP = re.compile(rf"([A-Za-z]{{0,20}}+)([{_NO_LETTERS}ƟƩƫ])([a-z]*)")
_NO_LETTER = re.compile(f"[{_NO_LETTERS}]")
_SYMBOL_BULLET = re.compile(r"^[\x7f-\x9f\ue000-\uf8ff](?= |$)")
# TeX draws an accent as a character of its own, before the letter.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚¸", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
_ACCENTED = re.compile(rf"([{''.join(_ACCENTS)}])([aeiouyıAEIOU]|(?<!´)[cnszrgCSZ])")
_STRAY_ACCENT = re.compile(rf"(?:^|(?<=\w) )[{''.join(_ACCENTS)}](?: (?=[,.;)])|(?!\w))")
_TO_REPAIR = re.compile(r"[^ -~‘’“”–—•À-ÿ]")
_SOFT_HYPHEN = re.compile(r"([^\W\d_]{0,30}+)\xad(?!$)(?=([^\W\d_]*))")
_WORD = re.compile(r"\b(?=[a-z]*[aeiouy])[A-Za-z][a-z]+\b")
_CAPITALS = re.compile(r"\b[A-Z]{3,}\b")
_FEWEST_TO_JUDGE = 20  # characters


def repaired(text: str) -> str:
    """Return a line with plain letters for its ligatures, accents and bullets."""
    if not _TO_REPAIR.search(text):
        return text
    text = _SYMBOL_BULLET.sub("•", text)
    text = _WORD_WITH_GAP.sub(_with_ligature, text)
    text = _STRAY_ACCENT.sub("", _ACCENTED.sub(_with_accent, text))
    # Some producers name the semicolon as Greek's question mark, and every hyphen as a soft one.
    text = _SOFT_HYPHEN.sub(_with_hyphen, text.replace("\u037e", ";"))
    ending = SOFT_HYPHEN if text.endswith(SOFT_HYPHEN) else ""
    text = plain(_NO_LETTER.sub("", text)).strip()
    return text + ending if text else ""


def _with_hyphen(found: re.Match[str]) -> str:
    before, after = found.groups()
    is_invisible = before and after and is_one_word(before, after, english=True)
    return before if is_invisible else before + "-"


def _with_ligature(found: re.Match[str]) -> str:
    before, code, after = found.groups()
    if len(before + after) < 2:
        return found[0]
    known = ranks()
    words = [word for x in _LIGATURES if (word := before + x + after).lower() in known]
    by_code = before + _KNOWN_CODES.get(code, "") + after
    is_punctuation = not by_code.isalpha() and (before + after).lower() in known
    if by_code in words or is_punctuation or not words:
        return by_code
    return min(words, key=lambda word: known[word.lower()])


def _with_accent(found: re.Match[str]) -> str:
    return normalize("NFC", found[2].replace("ı", "i") + _ACCENTS[found[1]])


def is_gibberish(text: str, *, has_no_unicode: bool) -> bool:
    """Return whether the text that one font sets on a page is only the numbers of its shapes.

    A font that does not name its letters may still number them as ASCII does.
    """
    length = len(text) - text.count(" ")
    if length < _FEWEST_TO_JUDGE:
        return False
    if has_no_unicode:
        in_words = sum(map(len, _WORD.findall(text)))
        in_numbers = sum(map(text.count, "0123456789.,"))
        in_capitals = sum(len(word) for word in _CAPITALS.findall(text) if word.lower() in ranks())
        return in_words + in_numbers + in_capitals < 0.4 * length
    # Some producers number the letters from "!" on, in the order in which they first use them.
    first_codes = [text.count(sign) for sign in '!"#$%&']
    if all(first_codes) and sum(first_codes) > 0.2 * length:
        return True
    return not text.isprintable() and len(_NO_LETTER.findall(text)) > 0.6 * length
