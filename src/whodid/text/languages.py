"""Telling English from other languages, whose words English rules would cut apart."""

# ruff: noqa: SIM905

from collections.abc import Iterable

import regex

# Each list leaves out the words that are common on the other side too, such as "in" and "die".
_ENGLISH = frozenset(
    "the and that with you this are have has had not from they she his it its were been would "
    "which their there what who my your our can but or be by about if when".split()
)
_OTHER = frozenset(
    "der das und ist nicht ein eine einen einem dem des sich sie ich wir zu auf von für auch nach "
    "ja ei oli ovat olla että se hän kun mutta myös tai niin el los las la que una por del es "
    "un le les et une est pas je il di che het een niet och att det og ikke nie na ve bir yang "
    "dan um uma den mit vom bei aus wird wurde kuin joka jotka".split()
)
_CLITICS = ("'s", "’s", "n't", "n’t")
# Only in lower case, since English text is full of foreign names.
_BORROWED = regex.compile(r"\p{Ll}*[àâçèéêëîïñô]")
_FOREIGN = regex.compile(
    r"^\P{Lu}*(?![a-zàâçèéêëîïñô])(?=\p{Latin})\p{Ll}|(?:(?!\p{Latin})[\p{L}\p{M}]){2}|\p{Han}"
)
_ENOUGH = 2  # words of another language, for each English one and at the least


def is_english(lines: Iterable[str], *, otherwise: bool = True) -> bool:
    """`otherwise` is the answer for lines whose words do not tell."""
    english = other = 0
    for line in lines:
        for position, word in enumerate(line.split()):
            if word.lower() in _ENGLISH or word.endswith(_CLITICS):
                english += 1
            elif (word if position else word.lower()) in _OTHER:
                other += 1
            elif not word.isascii():
                other += _ENOUGH if _FOREIGN.search(word) else bool(_BORROWED.match(word))
    if other >= _ENOUGH and other > _ENOUGH * english:
        return False
    return english > other or otherwise
