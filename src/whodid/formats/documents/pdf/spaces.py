"""Finding the narrow spaces that PDFium misses, and for which it gives "avoidsimpacting".

To measure every letter would take several times as long. So only those words are measured that
are unknown and could be two known ones. The gap on the page then decides, and not the vocabulary.
"""

import re
from functools import lru_cache

import numpy as np

from whodid.formats.documents.pdf.library import Integers, LoadedPage
from whodid.text.vocabulary import ranks

_WORD = re.compile(r"[A-Za-z]{4,40}")
# A space is wider than the word's usual gap by this share of a letter's height.
_NARROWEST_SPACE = 0.1


def missed_spaces(page: LoadedPage, codes: Integers) -> list[int]:
    """Return the index of each letter that a space parts from the letter before it."""
    text = np.minimum(codes, 0x7F).astype(np.uint8).tobytes().decode()
    found = []
    for word in _WORD.finditer(text):
        if cuts := _possible_cuts(word[0]):
            boxes = page.boxes(list(range(*word.span())))
            left, top, right, bottom = boxes.T
            gaps = left[1:] - right[:-1]
            least = np.median(gaps) + _NARROWEST_SPACE * abs(top[0] - bottom[0])
            found += [word.start() + cut for cut in cuts if gaps[cut - 1] > max(least, 0)]
    return found


@lru_cache(maxsize=1 << 15)
def _possible_cuts(word: str) -> tuple[int, ...]:
    known, lower = ranks(), word.lower()
    if lower in known:
        return ()
    return tuple(
        cut
        for cut in range(1, len(word))
        if (word[cut - 1].islower() and word[cut].isupper())
        or (_is_word(lower[:cut]) and _is_word(lower[cut:]))
    )


def _is_word(letters: str) -> bool:
    return letters in ranks() if len(letters) > 1 else letters == "a"
