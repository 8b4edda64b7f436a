"""The `whodid folds` command, which splits a corpus for jackknifing a parser."""

import logging
from typing import Annotated

import typer

from whodid.cli.options import From, Treebank, output_option
from whodid.core.errors import Place, WhodidError
from whodid.runtime.paths import display_name

logger = logging.getLogger(__name__)


def folds(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A corpus with gold trees. '-' is standard input.")
    ] = "-",
    *,
    output: Annotated[str, output_option("DIR", "The folder to write.")],
    count: Annotated[
        int, typer.Option("--folds", metavar="N", min=2, help="How many folds to make.")
    ] = 5,
    source_format: From = None,
    treebank: Treebank = None,
) -> None:
    """Split a corpus by documents, so that your constituent parser can be jackknifed.

    In each fold's folder, train it on train.ptb and parse test.txt into parsed.ptb.
    Then give DIR to 'whodid train' as --treebank.
    """
    from whodid import formats
    from whodid.formats.penn.folds import write_folds
    from whodid.roles.folds import assign_folds

    sentences = [s for s in formats.read(file, source_format, treebank=treebank) if s.words]
    if len(sentences) < 2:
        raise WhodidError(
            "has fewer than two sentences", "Give a larger corpus", Place(display_name(file))
        )
    has_documents = len({sentence.document for sentence in sentences}) > 1
    assigned = assign_folds(sentences, min(count, len(sentences)), whole=has_documents)
    write_folds(sentences, assigned, output)
    if not has_documents:
        logger.warning("The file does not tell documents apart, so folds are runs of sentences.")
    sizes = [assigned.count(fold) for fold in sorted(set(assigned))]
    if len(sizes) < count:
        unit = "documents" if has_documents else "sentences"
        logger.warning("There are too few %s for %d folds.", unit, count)
    logger.info(
        "Wrote %d folds of %d to %d sentences. In each, train your parser on train.ptb and parse "
        "test.txt into parsed.ptb. Then train with --treebank %s.",
        *(len(sizes), min(sizes), max(sizes), output),
    )
