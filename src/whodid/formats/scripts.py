"""Scripts that put no spaces between words, which rules cannot split."""

from collections.abc import Iterable

import regex

from whodid.core.errors import Place, WhodidError

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}"
_SPELLED = r"\p{Line_Break=SA}\p{Tibetan}\p{Javanese}\p{Balinese}"  # SA: Thai, Lao, Khmer, Burmese
# Each kind's letters, and how many of them a word usually has.
_KINDS = (regex.compile(f"[{_IDEOGRAPHIC}]"), 1.7), (regex.compile(f"[{_SPELLED}]"), 4.2)
_MAJORITY = 3  # unsplit words for each other word; a quotation stays well below it

UNSPLIT = "this text is in a script without spaces between words, such as Chinese, Japanese or Thai"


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
    if is_unsplit(lines):
        raise WhodidError(
            f"{UNSPLIT}, and whodid cannot split it",
            "Split it with a word segmenter, and give the words with spaces between them, "
            'or as JSON Lines: {"words": ["我", "来", "了"]}',
            Place(file) if file else None,
        )
