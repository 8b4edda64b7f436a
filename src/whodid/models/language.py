"""Refusing what is plainly not English, while a quotation in an English document passes."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.text.englishness import QUOTES, Verdict, verdict_on

MULTILINGUAL = "mul"  # the code of ISO 639 for several languages
NEIGHBOURS = 8  # on each side of a sentence, the sentences of its document that count
_MOST_FRAGMENTS = 3  # that tell no language, for each foreign sentence among them
_WORDS_SHOWN = 8


def judged(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, WhodidError | None]]:
    """Each sentence, with the reason why a model of English must refuse it, if there is one."""
    for _, document in groupby(_numbered_by_document(sentences), lambda pair: pair[0]):
        verdicts: deque[Verdict | None] = deque([None] * NEIGHBOURS, 2 * NEIGHBOURS + 1)
        waiting: deque[Sentence] = deque()
        for _, sentence in chain(document, [(0, None)] * NEIGHBOURS):
            verdicts.append(None if sentence is None else verdict_on(sentence.words))
            if sentence is not None:
                waiting.append(sentence)
            if len(verdicts) == verdicts.maxlen:
                middle = waiting.popleft()
                yield middle, _refusal(middle) if _is_foreign(middle, verdicts) else None


def goes_on(before: Sentence, after: Sentence) -> bool:
    """Whether two sentences in a row are known to be of one document."""
    files = {sentence.place and sentence.place.file for sentence in (before, after)}
    if before.document != after.document or len(files) > 1:
        return False
    if before.end is None or after.start is None:
        return after.document is not None
    return before.end <= after.start


def _numbered_by_document(sentences: Iterable[Sentence]) -> Iterator[tuple[int, Sentence]]:
    number, before = 0, None
    for sentence in sentences:
        number += before is None or not goes_on(before, sentence)
        before = sentence
        yield number, sentence


def _is_foreign(sentence: Sentence, verdicts: deque[Verdict | None]) -> bool:
    """Its own verdict is the middle one."""
    verdict = verdicts[NEIGHBOURS]
    if verdict is Verdict.ENGLISH or Verdict.FOREIGN not in verdicts:
        return False
    foreign = verdicts.count(Verdict.FOREIGN)
    if verdicts.count(Verdict.UNTOLD) > _MOST_FRAGMENTS * foreign:
        return False  # A table, a figure or a listing has an odd cell or line.
    english = verdicts.count(Verdict.ENGLISH)
    if verdict is Verdict.UNTOLD or QUOTES.intersection([sentence.words[0], *sentence.words[-2:]]):
        return not english
    return english <= foreign


def _refusal(sentence: Sentence) -> WhodidError:
    opening = " ".join(sentence.words[:_WORDS_SHOWN])[:80]
    where = (
        f" in document {sentence.document!r}" if sentence.document and not sentence.place else ""
    )
    return WhodidError(
        f"this model is for English, and the text at {opening!r}{where} is not English",
        "Fetch the model multilingual with 'whodid download multilingual' and give that, or label "
        "it anyway with `any_language`. 'whodid label --on-error skip' sets such text aside",
        sentence.place,
    )
