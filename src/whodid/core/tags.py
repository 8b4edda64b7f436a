"""Tests on tags and words that work without knowing the tag set."""

import unicodedata


def is_verb(tag: str) -> bool:
    """Return whether a tag is a verb's in the Penn, STTS, Prague, AnCora or Universal set."""
    return tag.startswith(("V", "v")) or tag == "AUX"


def is_noun(tag: str) -> bool:
    return (tag.startswith(("N", "n")) and tag != "NUM") or tag == "PROPN"


def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in word)
