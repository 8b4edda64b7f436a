"""Joining a paragraph's lines, and the words that a hyphen broke between them."""

import re
from collections import deque
from functools import cached_property

from whodid.formats.documents.pdf.cues import HYPHENS
from whodid.text.englishness import is_english
from whodid.text.typesetting import SOFT_HYPHEN, is_one_word, is_suspended

_PAGES_REMEMBERED = 8
_LAST_LETTERS = re.compile(r"[^\W\d_]*$")
_FIRST_LETTERS = re.compile(r"[^\W\d_]*")
_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/.:_=]$")
_REST_OF_ADDRESS = re.compile(r"[a-z\d/]\S*[/._]\w")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


class Spellings:
    """The text of the latest pages, which shows whether this document writes "co-op" or "coop"."""

    def __init__(self) -> None:
        self._pages: deque[str] = deque(maxlen=_PAGES_REMEMBERED)

    def add_page(self, text: str) -> None:
        self._pages.append(text.lower()[:20_000])
        self.__dict__.pop("_is_english", None)

    @cached_property
    def _is_english(self) -> bool:
        return is_english([self._pages[-1][:600], self._pages[0][-600:]])

    def line_before(self, line: str, following: str) -> str:
        """Return a line with the ending that joins it to the next: a space, a hyphen or nothing."""
        if line[-1].isascii() and line[-1].isalnum():
            return line + " "
        last_word = line[line.rfind(" ") + 1 :][-100:]
        if line.endswith(HYPHENS) and len(last_word) > 1:
            first = _matched(_LAST_LETTERS.search(last_word[:-1]))
            second = _matched(_FIRST_LETTERS.match(following))
            is_soft = line.endswith(SOFT_HYPHEN)
            if is_soft or (first and second and self._is_one_word(first, second)):
                return line[:-1]
            keeps_space = is_suspended(second) and not following.startswith(f"{second}-")
            return f"{line} " if keeps_space else line
        is_closed_up = len(last_word) > 1 and line.endswith(("—", "–", "/"))
        is_address = _ADDRESS.search(last_word) and _REST_OF_ADDRESS.match(following)
        is_unspaced = _UNSPACED.match(line[-1] + following[0])
        return line if is_closed_up or is_address or is_unspaced else line + " "

    def _is_one_word(self, first: str, second: str) -> bool:
        joined, hyphenated = (first + second).lower(), f"{first}-{second}".lower()
        as_joined = sum(page.count(joined) for page in self._pages)
        as_hyphenated = sum(page.count(hyphenated) for page in self._pages)
        if as_joined != as_hyphenated:
            return as_joined > as_hyphenated
        return is_one_word(first, second, english=self._is_english)


def _matched(found: re.Match[str] | None) -> str:
    return found[0] if found else ""
