"""The `whodid align` command, which matches the frames of two translations."""

from typing import Annotated

import typer

from whodid.cli.linking import Alignments, Encoder, MinLink, SaveAlignments, Split
from whodid.cli.options import Encoding, From, Output, Threads, model_option
from whodid.core.errors import WhodidError, one_of
from whodid.runtime.files import write_text

_ENDINGS = {
    "text": (".txt",),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "html": (".html", ".htm"),
}


def align(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A corpus, or text with one sentence per line.")
    ],
    target: Annotated[
        str,
        typer.Argument(metavar="TARGET", help="The same sentences in another language or wording."),
    ],
    *,
    output: Output = "-",
    to: Annotated[
        str | None,
        typer.Option(
            "--to",
            metavar="FORMAT",
            help="The output's format: text (a summary), json, jsonl (one sentence pair per "
            "line) or html (both sides). By default, the file's extension decides.",
            show_default="text",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --to json.")] = False,
    model: Annotated[str | None, model_option("The model that labels an unlabelled side.")] = None,
    bundled: Annotated[
        bool, typer.Option("--english", help="Label an unlabelled side with the English model.")
    ] = False,
    source_format: From = None,
    encoding: Encoding = None,
    split: Split = None,
    alignments: Alignments = None,
    encoder: Encoder = None,
    min_link: MinLink = None,
    save_alignments: SaveAlignments = None,
    threads: Threads = None,
) -> None:
    """Match the frames and arguments of two labelled translations, one to one.

    Reports frame similarity, which roles correspond, and arguments that one side leaves implicit.
    """
    if as_json and to not in (None, "json"):
        raise WhodidError(f"both --json and --to {to} were given", "Give one or the other")
    if bundled and model is not None:
        raise WhodidError("both --english and --model were given", "Give one or the other")
    name = output.lower().removesuffix(".gz")
    by_ending = next((format for format in _ENDINGS if name.endswith(_ENDINGS[format])), "text")
    format = one_of("to", "json" if as_json else to or by_ending, _ENDINGS)

    from whodid.models.english import english
    from whodid.models.loading import load
    from whodid.tasks.crosslingual import alignment

    with write_text(output) as out:
        labeller = None if model is None else load(model)
        found = alignment.align(
            source,
            target,
            model=english() if bundled else labeller,
            alignments=alignments,
            encoder=encoder,
            save_alignments=save_alignments,
            min_link=min_link,
            format=source_format,
            encoding=encoding,
            split=split,
            threads=threads,
        )
        out.writelines(alignment.rendered(found, format))
