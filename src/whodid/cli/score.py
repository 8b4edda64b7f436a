"""The `whodid score` command, which compares a system's frames with gold ones."""

import json
import logging
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from whodid.cli.options import Cores
from whodid.core.errors import WhodidError
from whodid.runtime.files import write_text

_method = partial(typer.Option, rich_help_panel="How to score")
_report = partial(typer.Option, rich_help_panel="What to report")


def score(
    gold: Annotated[
        str, typer.Argument(metavar="GOLD", help="The file, or folder, with the right frames.")
    ],
    system: Annotated[
        str,
        typer.Argument(
            metavar="SYSTEM", help="The same sentences as a system labelled them; - is stdin."
        ),
    ],
    *,
    as_json: Annotated[bool, _report("--json", help="Print every figure as JSON.")] = False,
    source_format: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="FORMAT", help="The format of all files, if it is not detected."
        ),
    ] = None,
    match: Annotated[
        str | None,
        _method(
            metavar="head|span",
            help="What must agree in an argument. Default: what both files have, heads first.",
        ),
    ] = None,
    rules: Annotated[
        str | None,
        _method(
            metavar="NAME",
            help="The scoring rules: conll09, conll08, conll08+su (support predicates count), "
            "conll05 or conll12. Default: the gold file's format, or else conll09.",
        ),
    ] = None,
    charge_invented: Annotated[
        bool | None,
        _method(
            "--charge-invented/--ignore-invented",
            help="Whether predicates that the gold lacks, and their arguments, lower precision. "
            "Default: they do, except under the conll05 rules.",
            show_default=False,
        ),
    ] = None,
    verbs_only: Annotated[
        bool, _method("--verbs-only", help="Score only predicates that the gold tags as verbs.")
    ] = False,
    role_map: Annotated[
        str | None,
        _method(
            metavar="FILE",
            help="Rename roles in both files: a role and its new name on each line. "
            "The usual spellings (A0, ARG0, PBArg_0) need no mapping.",
        ),
    ] = None,
    roles: Annotated[bool, _report("--roles", help="Add a row for each role.")] = False,
    errors: Annotated[
        bool,
        _report(
            "--errors", help="Add confusions, F1 by distance, and what each kind of error costs."
        ),
    ] = False,
    page: Annotated[
        str | None,
        _report(
            metavar="OUT", help="Write the error analysis as an HTML page, with its sentences."
        ),
    ] = None,
    beta: Annotated[
        float | None,
        _report(help="Add the F-score that weighs recall this many times as much as precision."),
    ] = None,
    intervals: Annotated[bool, _report("--intervals", help="Add 95% bootstrap intervals.")] = False,
    baseline: Annotated[
        str | None,
        _report(
            metavar="FILE",
            help="Test whether SYSTEM differs from this other system's output (paired bootstrap).",
        ),
    ] = None,
    seed: Annotated[int, _report(help="The random seed of the bootstrap.")] = 0,
    threads: Cores = None,
) -> None:
    """Score a system's frames and trees against gold ones, as the CoNLL scorers do.

    Prints argument F1, and F1 with senses, in which each predicate is one more item.
    """
    from whodid.formats.base import Record
    from whodid.integrations.error_page import error_page
    from whodid.metrics.errors import ErrorAnalysis, errors_as_text
    from whodid.metrics.matching import Scoring
    from whodid.metrics.report import as_text
    from whodid.metrics.role_maps import read_role_map
    from whodid.metrics.rules import RULES
    from whodid.metrics.scores import RESAMPLED, Scores
    from whodid.runtime.threads import core_count
    from whodid.tasks.jobs.scoring import one_a_sentence, score_records
    from whodid.tasks.jobs.sources import Reading, files_of

    if [gold, system, baseline, role_map].count("-") > 1:
        raise WhodidError("standard input can be read only once", "Give - for one file at most")
    open_file, (first, *others) = Reading(source_format).open, files_of([gold])
    corpus = open_file(first)
    rules = rules or (corpus.format if corpus.format in RULES else "conll09")
    renamed = None if role_map is None else read_role_map(role_map)
    method = rules, charge_invented, verbs_only, renamed
    is_read_twice = baseline is not None and not Path(first).is_file()
    errors = errors or page is not None
    in_gold = partial(one_a_sentence, [corpus, *map(open_file, others)])
    gold_records = list(in_gold()) if is_read_twice or errors else None

    def in_system(path: str) -> Iterable[Record]:
        return one_a_sentence(map(open_file, files_of([path])))

    def scored(given: Iterable[Record], match: str | None) -> Scores:
        expected = in_gold() if gold_records is None else gold_records
        return score_records(expected, given, partial(Scoring, match, *method), core_count(threads))

    found = list(in_system(system)) if errors else in_system(system)
    scores = scored(found, match)
    figures = scores.to_dict(beta=beta)
    if errors:
        sides = (
            (s for record in side for s in record.sentences())
            for side in (gold_records or [], found)
        )
        analysis = ErrorAnalysis(next(sides), next(sides), scores.method, renamed)
        figures |= analysis.to_dict()
        if page is not None:
            with write_text(page) as out:
                out.writelines(error_page(analysis))
    if intervals:
        figures["intervals"] = {m: scores.interval(m, seed=seed)._asdict() for m in RESAMPLED}
    if baseline is not None:
        other = scored(in_system(baseline), scores.method.match)
        figures["comparisons"] = {
            m: scores.compare(other, m, seed=seed)._asdict() for m in RESAMPLED
        }
    if scores.invented and not scores.method.charge_invented and charge_invented is None:
        logging.getLogger(__name__).warning(
            "The CoNLL-2005 rules ignore predicates that the gold lacks (here %d). "
            "Add --charge-invented to count them.",
            scores.invented,
        )
    report = [as_text(figures, roles=roles), *([errors_as_text(figures)] if errors else [])]
    with write_text("-") as out:
        print(json.dumps(figures, indent=2) if as_json else "\n\n".join(report), file=out)
