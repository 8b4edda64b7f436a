"""The `whodid corpus` commands, which build training corpora from public sources."""

from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, help="Build a training corpus from public sources.")

PropBank = Annotated[
    str,
    typer.Argument(
        metavar="PROPBANK_CHECKOUT", help="A clone of github.com/propbank/propbank-release."
    ),
]
Folder = Annotated[
    str,
    typer.Option(
        "--output", "-o", metavar="FOLDER", help="Where train, dev and test.jsonl are written."
    ),
]


@app.command()
def ewt(
    propbank: PropBank,
    ud: Annotated[
        str,
        typer.Argument(
            metavar="UD_CHECKOUT",
            help="A clone of github.com/UniversalDependencies/UD_English-EWT.",
        ),
    ],
    output: Folder,
    happened: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="Add whether each event happened, from Universal Decompositional Semantics. "
            "PATH is the wheel that 'pip download --no-deps --python-version 3.12 decomp==0.3.2' "
            "saves. It need not be installed.",
        ),
    ] = None,
) -> None:
    """Join the English Web Treebank's words and trees to PropBank's senses and roles."""
    from whodid.tasks.corpora.ewt import build_ewt

    build_ewt(propbank, ud, output, happened)


@app.command()
def masc(
    propbank: PropBank,
    treebank: Annotated[
        str,
        typer.Argument(
            metavar="MASC_TREEBANK",
            help="A folder with MASC's Penn Treebank files (.mrg), "
            "such as a clone of github.com/lyonssp/cunning-linguist.",
        ),
    ],
    output: Folder,
) -> None:
    """Join the words of MASC, a corpus of many genres, to PropBank's senses and roles."""
    from whodid.tasks.corpora.masc import build_masc

    build_masc(propbank, treebank, output)


@app.command()
def examples(
    frames: Annotated[
        str,
        typer.Argument(
            metavar="FRAMES",
            help="A folder or .tar.gz of frame files, from github.com/propbank/propbank-frames.",
        ),
    ],
    output: Folder,
) -> None:
    """Gather the annotated examples in PropBank's frame files."""
    from whodid.tasks.corpora.examples import build_examples

    build_examples(frames, output)


@app.command()
def unlabelled(
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="Tokenized text, one sentence per line.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="OUT", help="The JSON Lines file to write.")
    ],
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Leave out this corpus's sentences, and lines that share a long run of words "
            "with one. Give it once for each file.",
        ),
    ] = None,
) -> None:
    """Prepare raw text for a teacher model to label.

    Leaves out repeats, lines with <unk>, and lines of under 3 or over 60 words.
    """
    from whodid.tasks.corpora.unlabelled import build_unlabelled

    build_unlabelled(text, without or (), output)
