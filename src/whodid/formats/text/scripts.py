"""Scripts that put no spaces between words, which rules cannot split."""

import logging
from collections.abc import Iterable
from itertools import chain, islice

import regex

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Lines

log = logging.getLogger(__name__)

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}"
_SPELLED = r"\p{Line_Break=SA}\p{Tibetan}\p{Javanese}\p{Balinese}"  # SA: Thai, Lao, Khmer, Burmese
# Each kind's letters, and how many of them a word usually has.
_KINDS = (regex.compile(f"[{_IDEOGRAPHIC}]"), 1.7), (regex.compile(f"[{_SPELLED}]"), 4.2)
_MAJORITY = 3  # unsplit words for each other word; a quotation stays well below it
_OPENING_LINES = 100

_UNSPLIT = "whodid cannot split a script without spaces, such as Chinese, Japanese or Thai"
_REMEDY = (
    "Split the text with a word segmenter, and give the words with spaces between them, "
    'or as JSON Lines: {"words": ["我", "来", "了"]}'
)


def is_unsplit(lines: Iterable[str]) -> bool:
    """Whether nearly all the words are run together. Text already split by spaces is not."""
    hidden, apart = 0.0, 0
    for line in lines:
        if line.isascii():
            apart += len(line.split())
            continue
        for chunk in line.split():
            runs = [
                len(kind.findall(chunk)) / size for kind, size in _KINDS if len(chunk) > 2 * size
            ]
            hidden += sum(runs)
            apart += not any(runs)
    return hidden > _MAJORITY * apart


def require_spaces(lines: Iterable[str], file: str | None) -> None:
    """A text is judged by its opening, so that a quotation further on stops nothing."""
    if is_unsplit(islice(lines, _OPENING_LINES)):
        raise WhodidError(_UNSPLIT, _REMEDY, Place(file) if file else None)


def warn_if_unsplit(text: str, where: object) -> bool:
    unsplit = not text.isascii() and is_unsplit([text])
    if unsplit:
        log.warning("%s: %s, so its words stay joined. %s.", where, _UNSPLIT, _REMEDY)
    return unsplit


def splittable(lines: Lines, file: str) -> Lines:
    """A file's lines, unless it opens unsplit. The first unsplit line after that gets a warning."""
    opening = list(islice(lines, _OPENING_LINES))
    require_spaces((line for _, line in opening), file)
    warned = False
    for number, line in chain(opening, lines):
        warned = warned or warn_if_unsplit(line, Place(file, number))
        yield number, line
