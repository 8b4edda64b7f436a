"""Joining PropBank's skeleton files, which have roles but no words, to a treebank's sentences."""

from collections.abc import Iterator
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats import open_corpus
from whodid.formats.columns.brackets import marks_predicates
from whodid.runtime.paths import FilePath

PROPBANK = "propbank/propbank-release"
WHOLE_CHECKOUTS = "Check that both checkouts are whole"


def inside(checkout: FilePath, part: str, repository: str) -> Path:
    if not Path(checkout, part).is_dir():
        raise WhodidError(
            f"this has no folder {part}",
            f"Give a checkout of https://github.com/{repository}; PropBank's comes first",
            Place(str(checkout)),
        )
    return Path(checkout, part)


def joined(
    source: Path, format: str, skeleton: Path | None
) -> Iterator[tuple[Sentence, Sentence] | str]:
    """Yield each tree of a document with its role sentence, or the reason why it has none."""
    trees = list(_sentences(source, format))
    roles = list(_sentences(skeleton, "conll12")) if skeleton else []
    if len(trees) != len(roles):
        cause = "has another number of sentences" if skeleton else "is not in PropBank"
        yield from [f"their document {cause}"] * len(trees)
        return
    for tree, marked in zip(trees, roles, strict=True):
        if tree is None or marked is None:
            yield "a source has them malformed"
        elif len(tree.words) != len(marked.words):
            yield "the numbers of words differ"
        elif not marks_predicates(marked):
            yield "a V span misses its predicate"
        else:
            yield tree, marked


def _sentences(path: Path, format: str) -> Iterator[Sentence | None]:
    """Yield a file's sentences, with None for a malformed one so that positions are kept."""
    for record in open_corpus(path, format).records():
        try:
            yield from record.sentences()
        except WhodidError:
            yield None
