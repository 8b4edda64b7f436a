"""The `whodid project` command, which projects frames onto a translation."""

from typing import Annotated

import typer

from whodid.cli.linking import Alignments, Encoder, MinLink, SaveAlignments, Split
from whodid.cli.options import Encoding, From, Output, Threads, model_option
from whodid.core.errors import Place, WhodidError
from whodid.runtime.files import write_text


def project(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="The English side: a corpus, or text with one sentence per line."
        ),
    ],
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="The same sentences in another language.")
    ],
    *,
    output: Output = "-",
    model: Annotated[
        str | None,
        model_option(
            "The model that labels the source.",
            "the source's own frames, or else the bundled English model",
        ),
    ] = None,
    min_probability: Annotated[
        float, typer.Option(metavar="P", help="Treat less probable source arguments as unknown.")
    ] = 0.7,
    verbs_only: Annotated[
        bool, typer.Option("--verbs-only", help="Find verbal predicates only in the source.")
    ] = False,
    source_format: From = None,
    encoding: Encoding = None,
    split: Split = None,
    words_only: Annotated[
        bool,
        typer.Option(
            "--words-only", help="Neither read nor keep the target's lemmas, tags and trees."
        ),
    ] = False,
    alignments: Alignments = None,
    encoder: Encoder = None,
    min_link: MinLink = None,
    save_alignments: SaveAlignments = None,
    threads: Threads = None,
) -> None:
    """Carry frames from English to its translation, as training data for a new language.

    Writes JSON Lines with partial frames: what did not carry over is unknown, not "no role".
    """
    from whodid.formats.corpus import output_to
    from whodid.formats.jsonl.writer import write_jsonl
    from whodid.formats.registry import format_of_ending
    from whodid.models.loading import load
    from whodid.tasks.crosslingual import projecting

    if format_of_ending(output) not in (None, "jsonl"):
        raise WhodidError(
            "only JSON Lines can tell an unknown role from no role",
            "Name the output .jsonl; 'whodid convert' makes other formats from it",
            Place(output),
        )
    with write_text(output) as out:
        sentences = projecting.project(
            source,
            target,
            model=None if model is None else load(model),
            alignments=alignments,
            encoder=encoder,
            save_alignments=save_alignments,
            min_link=min_link,
            min_probability=min_probability,
            verbs_only=verbs_only,
            format=source_format,
            encoding=encoding,
            split=split,
            words_only=words_only,
            threads=threads,
        )
        out.writelines(write_jsonl(sentences, output_to(output, "jsonl", None)))
