"""Reading two sides as sentence pairs."""

import logging
import os
from collections.abc import Iterable, Sequence

from whodid.core.errors import Place, WhodidError, one_of
from whodid.core.limits import check_lengths
from whodid.core.sentence import Sentence
from whodid.formats.base import Input
from whodid.formats.detect import format_of, opener_of
from whodid.formats.registry import FORMATS
from whodid.formats.unchecked import UNCHECKED, is_unchecked
from whodid.runtime.paths import FilePath
from whodid.text.sentences import line_sentences

logger = logging.getLogger(__name__)

Side = FilePath | Iterable[str | Sequence[str] | Sentence]
Pair = tuple[Sentence, Sentence]


def read_pairs(
    source: Side,
    target: Side,
    *,
    format: str | None,
    split: str | None,
    aligned: bool,
    encoding: str | None = None,
) -> list[Pair]:
    """Read both sides completely, so that a mismatch is refused before any slow work.

    `aligned` means that links are given, and so depend on how their aligner split text.
    """
    one_of("split", split or "rules", ("rules", "spaces"))
    one_of("format", format or "text", [name for name in FORMATS if FORMATS[name].open])
    sources, targets = (
        _read(Input(side, encoding=encoding), format, split, aligned)
        if isinstance(side, str | os.PathLike)
        else _given(list(side), split, aligned)
        for side in (source, target)
    )
    for sentence in filter(is_unchecked, (*sources, *targets)):
        raise WhodidError(
            "nobody has checked this sentence's suggestions, so they are no labels",
            f"Once it is right, make its status 'done', or delete its key '{UNCHECKED}'",
            sentence.place,
        )
    pairs = list(zip(sources, targets, strict=False))
    lopsided = [n for n, (a, b) in enumerate(pairs, 1) if bool(a.words) != bool(b.words)]
    blank = describe(pairs, lopsided[0]) + " is blank on one side only" if lopsided else ""
    if len(sources) != len(targets):
        first = max(sources, targets, key=len)[len(pairs)]
        raise WhodidError(
            f"the source has {len(sources):,} sentences and the target has {len(targets):,}, so "
            f"sentence {len(pairs) + 1} ({' '.join(first.words[:6])!r}) has no translation"
            + (blank and f"; {blank}"),
            "Give the same sentences in the same order on both sides; in text, one on each line",
            first.place,
        )
    if not any(a.words and b.words for a, b in pairs):
        raise WhodidError("no sentence has words on both sides", "Check both files")
    if blank:
        logger.warning("Check that the sides are in step: %s.", blank)
    check_lengths([*sources, *targets])
    return pairs


def describe(pairs: Sequence[Pair], number: int) -> str:
    """Name a pair by its number from 1, with its lines if it came from files."""
    places = " and ".join(str(side.place) for side in pairs[number - 1] if side.place)
    return f"pair {number}" + (places and f" ({places})")


def _read(file: Input, format: str | None, split: str | None, aligned: bool) -> list[Sentence]:
    format = format or format_of(file)
    if format not in ("text", "elan", "flex") and FORMATS[format].kind != "corpus":
        raise WhodidError(
            f"this is {format.upper()}, whose documents need not be one sentence each",
            "Save each side as text, with one sentence per line",
            Place(file.name),
        )
    if format != "text":
        return list(opener_of(file, format)(file).sentences())
    lines = [line for _, line in file.lines()]
    while lines and not lines[-1].strip():
        lines.pop()
    return _split(lines, file.name, split, aligned)


def _given(
    items: list[str | Sequence[str] | Sentence], split: str | None, aligned: bool
) -> list[Sentence]:
    texts = _split([item if isinstance(item, str) else "" for item in items], None, split, aligned)
    for index, item in enumerate(items):
        if isinstance(item, Sentence):
            texts[index] = item
        elif not (isinstance(item, Sequence) and all(isinstance(word, str) for word in item)):
            raise WhodidError(
                f"item {index} is of type {type(item).__name__}, which is no sentence",
                "Give a string, a list of words or a Sentence for each",
            )
        elif not isinstance(item, str):
            texts[index] = Sentence(tuple(item))
    return texts


def _split(lines: list[str], file: str | None, split: str | None, aligned: bool) -> list[Sentence]:
    sentences = list(line_sentences(lines, file, at_spaces=split == "spaces"))
    if aligned and split is None:
        for number, (line, sentence) in enumerate(zip(lines, sentences, strict=True), 1):
            if len(sentence.words) != len(line.split()):
                raise WhodidError(
                    f"sentence {number} has {len(line.split())} words between spaces and "
                    f"{len(sentence.words)} by whodid's rules, and the alignments may count either",
                    "Add `split='spaces'` for another aligner's, or `split='rules'` for whodid's",
                    Place(file, number) if file else None,
                )
    return sentences
