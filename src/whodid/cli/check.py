"""The `whodid check` command, which lists a corpus's problems and contents."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from whodid.cli.console import printable
from whodid.cli.options import (
    Cores,
    InputOptions,
    PredictedColumns,
    Treebank,
    files_argument,
    with_input_options,
)
from whodid.core.errors import with_flags
from whodid.runtime.files import write_text

if TYPE_CHECKING:
    from whodid.tasks.jobs.checking import Census

_COUNTS = ("sentences", "words", "predicates", "arguments")


@with_input_options
def check(
    files: Annotated[list[str] | None, files_argument("Corpora, text or folders of them")] = None,
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    inputs: InputOptions,
    predicted_columns: PredictedColumns = False,
    treebank: Treebank = None,
    threads: Cores = None,
) -> None:
    """List a corpus's problems and contents. The command fails if any record cannot be read."""
    from whodid.runtime.threads import core_count
    from whodid.tasks.jobs import checking
    from whodid.tasks.jobs.sources import files_of

    census, listed = checking.Census(), []
    reading = inputs.reading(predicted_columns=predicted_columns, treebank=treebank)
    files = files_of(files or ["-"], format=reading.format)
    problems = checking.check(files, reading, core_count(threads), census)
    with write_text("-") as out:
        for is_error, what in problems:
            level = "error" if is_error else "warning"
            census.counts[f"{level}s"] += 1
            if as_json:
                file, line, _ = what.place or (None, None, None)
                place = {"level": level, "file": file, "line": line}
                listed.append(
                    place | {"cause": with_flags(what.cause), "remedy": with_flags(what.remedy)}
                )
            else:
                print(printable(with_flags(f"{level.title()}: {what}")), file=out)
        if as_json:
            counts = {name: census.counts[name] for name in (*_COUNTS, "errors", "warnings")}
            tables = {"roles": dict(census.roles.most_common()), "layers": census.layers}
            report = {"formats": list(census.formats), **counts, **tables, "problems": listed}
            print(json.dumps(report, indent=2), file=out)
        else:
            print(printable(_summary(census)), file=out)
    if census.counts["errors"]:
        raise typer.Exit(1)


def _summary(census: "Census") -> str:
    counts, sentences = census.counts, census.counts["sentences"]
    layers = [
        name if count == sentences else f"{name} (in {count:,} sentences)"
        for name, count in census.layers.items()
    ]
    roles = [f"{role} {count:,}" for role, count in census.roles.most_common()]
    lines = {
        "Format": ", ".join(census.formats) or "unknown",
        **{name.title(): f"{counts[name]:,}" for name in _COUNTS},
        "Roles": f"{len(roles):,}" + (f": {', '.join(roles)}" if roles else ""),
        "Layers": ", ".join(["words", *layers]),
        "Problems": f"{counts['errors']:,} error(s), {counts['warnings']:,} warning(s)",
    }
    return "\n".join(f"{name:<12}{value}" for name, value in lines.items())
