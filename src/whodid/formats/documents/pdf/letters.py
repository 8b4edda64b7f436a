"""Repairing the characters that fonts give, and noticing a font that gives no real letters."""

import re
from unicodedata import normalize

from whodid.text.typesetting import plain
from whodid.text.vocabulary import ranks

# TeX's two encodings keep ligatures and quotation marks where Unicode has control characters.
_TEX_CODES = {
    **dict(zip(b"\x0b\x0c\x0e\x0f", ["ff", "fi", "ffi", "ffl"], strict=True)),
    **dict(zip(range(0x1B, 0x20), ["ff", "fi", "fl", "ffi", "ffl"], strict=True)),
    **dict(zip(b"\x10\x11\x15\x16", "“”–—", strict=True)),
}
_TEX_CODE = re.compile(r"[\x0b\x0c\x0e-\x11\x15\x16\x1b-\x1f](?=[a-z])|(?<=[a-z])[\x0b\x11\x1b]")
_NO_LETTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_SYMBOL_BULLET = re.compile(r"^[\x7f-\x9f\ue000-\uf8ff](?= |$)")
# TeX draws an accent as a character of its own, before the letter.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚¸", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
_ACCENTED = re.compile(rf"([{''.join(_ACCENTS)}])([aeiouyıAEIOU]|(?<!´)[cnszrgCSZ])")
_STRAY_ACCENT = re.compile(rf"(?:^|(?<=\w) )[{''.join(_ACCENTS)}](?: (?=[,.;)])|(?!\w))")
_TO_REPAIR = re.compile(r"[^ -~‘’“”–—•À-ÿ]")
_WORD = re.compile(r"\b(?=[a-z]*[aeiouy])[A-Za-z][a-z]+\b")
_CAPITALS = re.compile(r"\b[A-Z]{3,}\b")
_FEWEST_TO_JUDGE = 20  # characters


def repaired(text: str) -> str:
    """Return a line with plain letters for its ligatures, accents and bullets."""
    if not _TO_REPAIR.search(text):
        return text
    text = _SYMBOL_BULLET.sub("•", text)
    text = _TEX_CODE.sub(lambda found: _TEX_CODES[ord(found[0])], text)
    text = _STRAY_ACCENT.sub("", _ACCENTED.sub(_with_accent, text))
    if text.endswith("\xad"):
        return plain(_NO_LETTER.sub("", text)) + "\xad"
    return plain(_NO_LETTER.sub("", text)).strip()


def _with_accent(found: re.Match[str]) -> str:
    return normalize("NFC", found[2].replace("ı", "i") + _ACCENTS[found[1]])


def is_gibberish(text: str, *, has_no_unicode: bool) -> bool:
    """Tell whether the text that one font sets on a page is only the numbers of its shapes.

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
