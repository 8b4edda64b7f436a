"""Joining sentences to constituent trees from a separate treebank."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.columns.reader import Source
from whodid.formats.penn.brackets import NO_TAG, Parse, escaped, flat_tree, unescaped

log = logging.getLogger(__name__)

_UNKNOWN_TAG = "XX"
_WITHHELD_WORD = "[WORD]"  # in the skeleton files of OntoNotes and PropBank
# Treebanks and parsers respell quotation marks, and some write every bracket as a round one.
_ALIKE = str.maketrans("[{]}“”`‘’", "(())\"\"'''")
_ONE_EACH = "Give one tree a sentence, in order; to use several corpus files, join them first"


def with_trees(
    sentences: Iterable[Sentence], trees: Iterable[Parse], treebank: str
) -> Iterator[Sentence]:
    """Pair sentences with trees in order. A sentence without words takes no tree."""
    trees, count = iter(trees), 0
    failures: list[Place] = []
    for sentence in sentences:
        if not sentence.words:
            yield replace(sentence, tags=(), phrases=flat_tree(0))
            continue
        tree = next(trees, None)
        if tree is None:
            cause = f"{treebank} ends after {count:,} tree(s), with none for this sentence"
            raise WhodidError(cause, _ONE_EACH, sentence.place)
        count += 1
        if not tree.leaves:
            failures.append(tree.place)
        yield with_tree(sentence, tree)
    if (tree := next(trees, None)) is not None:
        cause = f"this tree is left over after the last of {count:,} sentence(s)"
        raise WhodidError(cause, _ONE_EACH, tree.place)
    if failures:
        log.warning(
            "%s: this tree is empty, so its sentence gets no phrases or tags (%d of %d trees are)",
            *(failures[0], len(failures), count),
        )


def with_tree(sentence: Sentence, tree: Parse) -> Sentence:
    """Return the sentence with the tree's phrases and tags.

    The tree's tags replace the sentence's, so that a parser's output gets no help from gold tags.
    """
    words = sentence.words
    if not tree.leaves:
        return replace(sentence, tags=(_UNKNOWN_TAG,) * len(words), phrases=flat_tree(len(words)))
    if len(tree.leaves) == len(words) and _lacks_words(sentence):
        words = tuple(map(unescaped, tree.leaves))
    else:
        _check_leaves(sentence, tree)
    tags = sentence.tags
    if set(tree.tags) != {NO_TAG} and not (tags and set(tree.tags) == {_UNKNOWN_TAG}):
        pairs = zip(tags or tree.tags, tree.tags, strict=True)
        tags = tuple(old if old == new or escaped(old) == new else new for old, new in pairs)
    return replace(sentence, words=words, tags=tags, phrases=tree.phrases)


def _lacks_words(sentence: Sentence) -> bool:
    source = sentence._source
    has_no_column = isinstance(source, Source) and "words" not in source.plan.columns
    return has_no_column or set(sentence.words) == {_WITHHELD_WORD}


def _spelling(word: str) -> str:
    return unescaped(escaped(word)).translate(_ALIKE).replace("''", '"')


def _check_leaves(sentence: Sentence, tree: Parse) -> None:
    other = "the sentence" + (f" at {sentence.place}" if sentence.place != tree.place else "")
    remedy = "Parse the sentences' own words, without splitting them again, and keep their order"
    pairs = () if _lacks_words(sentence) else zip(tree.leaves, sentence.words, strict=False)
    for number, (leaf, word) in enumerate(pairs):
        if leaf != word and _spelling(leaf) != _spelling(word):
            raise WhodidError(
                f"the tree's word {number + 1} is {leaf[:40]!r}, but {other} has {word[:40]!r}",
                remedy,
                Place(tree.place.file, tree.lines[number]),
            )
    if len(tree.leaves) != len(sentence.words):
        cause = f"the tree has {len(tree.leaves)} word(s), but {other} has {len(sentence.words)}"
        raise WhodidError(cause, remedy, tree.place)
