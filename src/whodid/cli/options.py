"""Options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from whodid.tasks.jobs.sources import Reading

READABLE = (
    "conllu, conllup, conll09, conll08, conll05, conll12, jsonl, worksheet, project, ptb, bio, "
    "deepsrl, text, csv, tsv, xlsx, xls, ods, parquet, json, html, markdown, elan or flex"
)


def files_argument(what: str) -> Any:
    help = f"{what}. '-' or no file is standard input."
    return typer.Argument(metavar="FILE", help=help, show_default=False)


def model_option(help: str, default: str | bool = False) -> Any:
    return typer.Option("--model", "-m", metavar="MODEL", help=help, show_default=default)


def output_option(metavar: str, help: str, default: str | bool = True) -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=help, show_default=default)


BUNDLED = "the bundled English model"
Output = Annotated[str, output_option("OUT", "The file to write.", "standard output")]
From = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help=f"The input's format, if it is not detected: {READABLE}.",
    ),
]
To = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        help="The output's format, if its extension does not show it: "
        "conllu, conllup, conll09, conll08, conll05, conll12, jsonl, worksheet, ptb, bio, html, "
        "parquet, or in 'whodid convert' elan.",
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The table column or ELAN tier that holds the text, if it is not detected.",
    ),
]
IdColumn = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The table column that holds each document's id.",
        show_default="one named id or document, else the row's number",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The encoding of text files, such as cp1251 or shift_jis.",
        show_default="as declared, else UTF-8, UTF-16 or Windows-1252",
    ),
]
Sheet = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The sheet of a workbook to read, by its name or its number.",
        show_default="each that has the column of text",
    ),
]
Tiers = Annotated[
    list[str] | None,
    typer.Option(
        "--tier",
        metavar="JOB=TIER",
        help="Give an ELAN tier its job, as in words=mot. The jobs are text, words, morphemes, "
        "glosses, tags, translation and skip. Repeatable.",
    ),
]
Hidden = Annotated[
    bool, typer.Option("--hidden", help="Read a workbook's hidden columns and sheets too.")
]
Abbreviations = Annotated[
    str | None,
    typer.Option(
        metavar="WORDS",
        help="More abbreviations whose full stop does not end a sentence, as in 'Insp.,Hosp.'.",
    ),
]
Treebank = Annotated[
    str | None,
    typer.Option(
        metavar="PATH",
        help="The sentences' constituent trees: a file of Penn brackets, or a folder of parsed "
        "folds. For Universal Propositions 2.0, the CoNLL-U file with the words.",
    ),
]
PredictedColumns = Annotated[
    bool,
    typer.Option(
        "--predicted-columns",
        help="Read CoNLL-2009's PLEMMA, PPOS, PFEAT, PHEAD and PDEPREL, not the gold columns.",
    ),
]
WhichColumns = Annotated[
    bool | None,
    typer.Option(
        "--predicted-columns/--gold-columns",
        help="Which of CoNLL-2009's columns to read. Default: as in training.",
        show_default=False,
    ),
]
Predicates = Annotated[
    str | None,
    typer.Option(
        metavar="given|find",
        help="Use the input's predicates, or find them. By default, they are found only in "
        "sentences that are not annotated.",
    ),
]
Threads = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many threads to use.", show_default="all, up to 8"),
]

LONG_RUNS = "Long runs"
_long_run = partial(typer.Option, rich_help_panel=LONG_RUNS)
Cores = Annotated[
    int | None,
    _long_run("--threads", metavar="N", help="How many cores to use.", show_default="all"),
]
OnError = Annotated[
    str,
    _long_run(
        metavar="stop|skip",
        help="Whether to stop at a bad record, or write it to the rejects file and continue.",
    ),
]
Rejects = Annotated[
    str | None,
    _long_run(
        metavar="FILE",
        help="The file for skipped records and their reasons. It may replace only an earlier "
        "rejects file.",
        show_default="OUT.rejects.jsonl",
    ),
]
Restart = Annotated[
    bool,
    _long_run("--restart", help="Drop the progress that an unfinished run left in OUT.resume."),
]
Scheduler = Annotated[
    str | None,
    _long_run(
        metavar="ADDRESS",
        help="Run on this Dask scheduler's workers. The text and the model are sent to them, "
        "encrypted if the address is tls://.",
    ),
]
LocalWorkers = Annotated[
    int | None,
    _long_run(
        "--workers",
        metavar="N",
        help="Run in N worker processes on this machine.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """Each field becomes an option of a command that is decorated with `with_input_options`."""

    source_format: From = None
    text_column: TextColumn = None
    id_column: IdColumn = None
    sheet: Sheet = None
    tiers: Tiers = None
    encoding: Encoding = None
    hidden: Hidden = False
    abbreviations: Abbreviations = None

    def reading(self, **more: Any) -> "Reading":
        """Return these options as a `Reading`, with `more` of its fields."""
        from whodid.tasks.jobs.sources import Reading

        fields = dict(vars(self))
        return Reading(format=fields.pop("source_format"), **fields, **more)


def with_input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `InputOptions` in place of the command's parameter `inputs`."""
    options = inspect.signature(InputOptions).parameters
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        parameters += options.values() if name == "inputs" else [parameter]

    @wraps(command)
    def run(**values: Any) -> None:
        inputs = InputOptions(**{name: values.pop(name) for name in options if name in values})
        command(**values, inputs=inputs)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
