"""Clues in the first and last words of a line about whether a sentence continues."""

import re

from whodid.text.words import TITLES

HYPHENS = ("-", "‐", "\xad")

_CLOSERS = "\"'”’»)]"
_STOPS = tuple(".!?…。！？؟।")
_INNER_STOP = re.compile(r"[^\WA-Z]{3}[)\]”’\"]?[.!?][)”’\"]? ")
_OPENERS = "\"'“‘«(["
_DANGLING = re.compile(
    r"(?:(?:^| )(?:an?|the|of|and|or|but|to|in|on|at|by|for|from|with|as|that|than|its|their"
    r"|is|are|was|were|be|has|have|had|which|between|under|into|any|such|this)|[,&(]|\w[-‐\xad–—/])$"
)
_CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Table|TABLE|Chart|Exhibit|Listing|Algorithm|Photo|Box|Map"
    r"|Abbildung|Tabelle|Tableau|Figura|Tabla) ?[A-Z]?[\dIVX][-.\dIVX]*+"
    r"(?:$|[:|]| ?[-–—:|]|(?<=\.) | [A-Z])|(?:Sources?|Notes?): "
)


def ends_sentence(text: str) -> bool:
    """Return whether a line ends in a full stop or the like, other than that of "Mr." or "J."."""
    if not text.rstrip(_CLOSERS).endswith(_STOPS):
        return False
    word = text[text.rfind(" ") + 1 : -1].lstrip(_OPENERS)
    is_initial = len(word) == 1 and word.isupper()
    return not (is_initial or word.lower() in TITLES or word in ("al", "No", "Fig", "U.S", "St"))


def has_full_stop(text: str) -> bool:
    """Return whether a sentence ends anywhere in a line."""
    return ends_sentence(text) or bool(_INNER_STOP.search(text))


def dangles(text: str) -> bool:
    """Return whether a line ends where no sentence or heading can, as after "of" or a comma."""
    return bool(_DANGLING.search(text, max(0, len(text) - 9)))


def starts_in_lower_case(text: str) -> bool:
    return text.lstrip(_OPENERS)[:1].islower()


def starts_caption(text: str) -> bool:
    """Return whether a line opens a caption, as "Table 2: Costs" does but "Table 2 shows" does
    not.
    """
    return bool(_CAPTION.match(text))


def word_count(text: str) -> int:
    """Count a line's words, roughly. Chinese and Japanese have about two characters to a word."""
    if text[len(text) // 2] >= "\u3000":
        return len(text) // 2
    return text.count(" ") + 1
