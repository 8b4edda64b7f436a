"""Map one corpus's spans onto another's words, such as CoNLL-2005's onto CoNLL-2008's.

The two split hyphenated words and spell brackets differently, so they are aligned by characters.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Sentence
from whodid.formats.penn.brackets import unescaped

_ROUND = str.maketrans("[{]}", "(())")


def span_gold(headed: Sequence[Sentence], spanned: Sequence[Sentence]) -> list[Sentence]:
    """Return the sentences in both corpora, with `spanned`'s frames on `headed`'s words."""
    by_letters = {"".join(_spelled(sentence)): sentence for sentence in headed}
    in_step = len(headed) == len(spanned)
    found = []
    for at, sentence in enumerate(spanned):
        letters = "".join(_spelled(sentence))
        is_beside = in_step and letters == "".join(_spelled(headed[at]))
        if twin := headed[at] if is_beside else by_letters.get(letters):
            found.append(_laid_over(sentence, twin))
    if not found:
        raise WhodidError(
            "the spans file shares no sentence with the test file",
            "Give the same sentences, with their words",
            spanned[0].place if spanned else None,
        )
    return found


def _spelled(sentence: Sentence) -> list[str]:
    return [unescaped(word).translate(_ROUND) for word in sentence.words]


def _laid_over(spanned: Sentence, headed: Sentence) -> Sentence:
    old, new = ([0, *accumulate(map(len, _spelled(s)))] for s in (spanned, headed))
    marked = {frame.predicate.index for frame in headed.frames or ()}

    def moved(start: int, end: int) -> tuple[int, int]:
        return bisect_right(new, old[start]) - 1, bisect_left(new, old[end])

    def word(index: int) -> int:
        pieces = range(*moved(index, index + 1))
        return next((piece for piece in pieces if piece in marked), pieces[-1])

    frames = tuple(
        Frame(
            replace(frame.predicate, index=word(frame.predicate.index), particles=()),
            tuple(Argument(a.role, span=moved(*a.span)) for a in frame.arguments if a.span),
        )
        for frame in spanned.frames or ()
    )
    return replace(headed, frames=frames)
