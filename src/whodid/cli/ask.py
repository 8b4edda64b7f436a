"""The `whodid ask` command, which answers a question from a store of events."""

import logging
from typing import Annotated

import typer

from whodid.cli.labelling import chosen_model
from whodid.cli.options import Output, model_option

logger = logging.getLogger(__name__)


def ask(
    store: Annotated[
        str,
        typer.Argument(
            metavar="STORE", help="A file that 'whodid events FILE... -o OUT.sqlite' wrote."
        ),
    ],
    question: Annotated[
        str,
        typer.Argument(
            metavar="QUESTION",
            help="A who, what, when, where, why, how or yes-no question, in quotes.",
        ),
    ],
    *,
    output: Output = "-",
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="Write the answers' rows as jsonl, csv or tsv."),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="Give at most this many answers.")] = 10,
    model: Annotated[
        str | None,
        model_option("The model that labels the question.", "the one that wrote the store"),
    ] = None,
) -> None:
    """Answer a question in plain English from a store of events, with the sentences that say so."""
    from whodid.core.errors import WhodidError
    from whodid.formats.tables.writers import table_format, write_table
    from whodid.integrations.answers import print_answers
    from whodid.runtime.guard import note_read
    from whodid.tasks.questions.asking import Asker, answer_columns, model_of
    from whodid.tasks.store.database import reading

    format = None if to is None and output == "-" else table_format(output, to)
    if format in ("sqlite", "graphml"):
        raise WhodidError(f"answers cannot be written as {format}", "Choose jsonl, csv or tsv")
    note_read(store)
    with reading(store) as opened:
        asker = Asker(chosen_model(model, None) if model else model_of(opened, store))
        result, columns = asker.answer(opened, question, limit), answer_columns(opened)
    if format is None:
        print_answers(result.answers, result.near_misses)
        return
    if not result.answers:
        logger.info("No answer.")
    write_table(iter(result.answers), columns, output, format)
