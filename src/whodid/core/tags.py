"""What can be told from a tag or a word without knowing the tag set."""

import unicodedata


def is_verb(tag: str) -> bool:
    """Verb tags begin with V in the Penn, STTS, Prague, AnCora and Universal sets."""
    return tag.startswith(("V", "v")) or tag == "AUX"


def is_noun(tag: str) -> bool:
    return (tag.startswith(("N", "n")) and tag != "NUM") or tag == "PROPN"


def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in word)
