"""Write the tables, as Markdown for reading and as JSON with every seed's figure."""

import html
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from whodid.experiments import plan
from whodid.experiments.claims import claims_of
from whodid.experiments.config import Study
from whodid.experiments.estimates import Estimate
from whodid.experiments.plan import Setting
from whodid.experiments.plots import plot_curves
from whodid.experiments.reproduce import Results
from whodid.runtime.files import write_text

Cell = Estimate | str | None
Column = Mapping[tuple[str, ...], Cell]  # by each row's headings

_METHOD = (
    "Test figures with predicates given. A cell is the mean over seeds, and half the width of its "
    "95% interval, from resampling test sentences and seeds."
)
_TABLE8 = (
    "UAS without punctuation, on Table 7's test files. The paper's Table 8 is on section 23 of the "
    "Penn Treebank."
)
_DIFFERENCES = (
    "The corpora, their trees and the text behind the clusters are the configuration's.",
    "Unless the predicted columns are read, the supervised trees are from whodid's own parser.",
    "The paper's objective has dropout 0 and miss cost 0. Any other value above is a difference.",
    "Labels start at their log frequencies, and an arc from a predicate that carries no role "
    "starts out unlikely. The paper starts from zero.",
    "AdaGrad has whodid's rate, batches and L2. Weights are averaged, and gradients under 0.02 are "
    "skipped. Each kind of factor hashes into one vector, whose size follows the corpus's.",
    "Senses have a classifier of their own, and roles do not depend on them.",
    "Roles are decoded by a threshold on their marginals. That, whether core roles may repeat, and "
    "the number of epochs are tuned on held-out sentences.",
    "Up to 32 bigrams are selected: 8 unigrams give only 28.",
    "The DMV reads at most 200 prefixes of the clusters, where the paper names no cut. It restarts "
    "5 times, for at most 20 iterations each.",
)
_ROWS_OF_TABLE6 = {(row,): setting for row, setting in plan.TABLE6.items()}


class Table(NamedTuple):
    title: str
    note: str
    headings: tuple[str, ...]
    columns: Mapping[str, Column]
    is_of_differences: bool = False


class _Report:
    def __init__(self, studies: Sequence[Study], results: Results) -> None:
        self._studies, self._results = studies, results

    def _of(self, study: Study, setting: Setting, measure: str) -> Estimate | None:
        found = self._results.get((study.name, setting))
        return Estimate.of(found, measure) if found else None

    def _columns(self, part: str | None, column: Callable[[Study], Column]) -> dict[str, Column]:
        return {s.name: column(s) for s in self._studies if part in (None, *s.parts)}

    def _rows(self, part: str, rows: Mapping[str, Setting], measure: str) -> dict[str, Column]:
        return self._columns(part, lambda s: {(k,): self._of(s, rows[k], measure) for k in rows})

    def tables(self) -> Iterator[Table]:
        claims = self._columns(None, self._claims)
        yield Table(
            "The paper's claims",
            "Paired differences. Bold ones have an interval that leaves out zero. A claim held in "
            "each corpus where it is bold and has the paper's sign.",
            ("Difference", "Paper"),
            {**claims, "Held?": _verdicts(claims)},
            is_of_differences=True,
        )
        yield Table(
            "Table 4: syntax and feature sets",
            "F1 with senses. Lemmas, tags and morphology are given.",
            ("Syntax", "Templates"),
            self._columns("table4", self._table4),
        )
        yield Table(
            "Table 4: templates",
            "The role factor's unigram templates, and its selected bigrams.",
            ("Syntax", "Templates"),
            self._columns("table4", lambda study: self._templates(study, plan.table4(study))),
        )
        yield Table(
            "Table 5: heads and spans",
            "F1 without senses, of the joint model trained on the heads of verbs' arguments. Spans "
            "are by Johansson and Nugues's Algorithm 2, which reads neither tags nor relations.",
            ("Templates", "Scored on"),
            self._columns("table5", self._table5),
        )
        yield Table(
            "Table 6: removing layers",
            "F1 without senses, with IG_C. Each row also lacks what those above it remove.",
            ("Removed",),
            self._rows("table6", plan.TABLE6, "arguments"),
        )
        yield Table(
            "Table 6: templates",
            "The role factor's unigram templates, and its selected bigrams.",
            ("Removed",),
            self._columns("table6", lambda study: self._templates(study, _ROWS_OF_TABLE6)),
        )
        for title, note, measure in (
            ("Table 7: attachment", "UAS over all words.", "uas"),
            ("Table 8: attachment of words", _TABLE8, "uas_without_punctuation"),
        ):
            yield Table(title, note, ("Trees",), self._rows("table7", plan.TABLE7, measure))

    def _table4(self, study: Study) -> Column:
        return {row: self._of(study, key, "with_senses") for row, key in plan.table4(study).items()}

    def _table5(self, study: Study) -> Column:
        measures = {
            "Heads": "arguments",
            "Spans, by its minimum-risk tree": "own_spans",
            "Spans, by the gold tree": "oracle_spans",
        }
        column: dict[tuple[str, ...], Cell] = {
            (features, name): self._of(study, setting, measure)
            for features, setting in plan.TABLE5.items()
            for name, measure in measures.items()
        }
        found = self._results.get((study.name, plan.TABLE5["IG_C"]))
        if found and (count := found[0]["unmatched"]):
            column["", "Span sentences left out, as the test file lacks them"] = str(count)
        return column

    def _templates(self, study: Study, rows: Mapping[Any, Setting]) -> Column:
        firsts = {row: self._results[study.name, system][0] for row, system in rows.items()}
        return {row: f"{run['unigrams']} + {run['bigrams']}" for row, run in firsts.items()}

    def settings(self, study: Study) -> str:
        training = ", ".join(f"{name} {value}" for name, value in study.training.items())
        runs = (results[0] for (name, _), results in self._results.items() if name == study.name)
        classes = max((run.get("classes", 0) for run in runs), default=0)
        return (
            f"seeds {', '.join(map(str, study.seeds))}; {_escaped(training)}; {study.em} EM; "
            f"{study.clusters} clusters"
            + (f", which the DMV reads as {classes} classes" if classes else "")
            + f"; {'predicted' if study.predicted_columns else 'gold'} lemmas, tags and morphology."
        )

    def _claims(self, study: Study) -> Column:
        column: dict[tuple[str, ...], Cell] = {}
        for claim in claims_of(study):
            better = self._of(study, claim.better, claim.measure)
            worse = self._of(study, claim.worse, claim.worse_measure or claim.measure)
            column[claim.what, claim.paper] = better and worse and better - worse
        return column

    def curves(self) -> dict[str, dict[str, list[tuple[int, Estimate]]]]:
        found: dict[str, dict[str, list[tuple[int, Estimate]]]] = {}
        for study in (study for study in self._studies if "figure3" in study.parts):
            for (system, _), setting in plan.figure3(study).items():
                if estimate := self._of(study, setting, "arguments"):
                    size = self._results[study.name, setting][0]["sentences"]
                    found.setdefault(study.name, {}).setdefault(system, []).append((size, estimate))
        return found


def _verdicts(claims: Mapping[str, Column]) -> Column:
    held: dict[tuple[str, ...], list[bool]] = {}
    for column in claims.values():
        for (what, paper), cell in column.items():
            if isinstance(cell, Estimate):
                low, high = cell.interval
                held.setdefault((what, paper), []).append(high < 0 if paper[0] == "-" else low > 0)
    return {
        row: "Yes" if all(cells) else f"In {sum(cells)} of {len(cells)}" if any(cells) else "No"
        for row, cells in held.items()
    }


def write_report(studies: Sequence[Study], results: Results, folder: Path) -> Path:
    """Write tables.md, tables.json and any figure to `folder`, and return the first's path."""
    report = _Report(studies, results)
    tables, curves = list(map(_filled, report.tables())), report.curves()
    lines = ["# The paper's experiments", "", _METHOD, ""]
    for study in studies:
        lines.append(
            f"- **{study.name}**: {report.settings(study)} {_escaped(study.caveat)}".rstrip()
        )
    lines += [
        "",
        "## Differences from the paper",
        "",
        *(f"- {difference}" for difference in _DIFFERENCES),
    ]
    lines += [line for table in tables if table.columns for line in _markdown(table)]
    figures: dict[str, Any] = {
        table.title: {
            corpus: {" / ".join(row): _as_json(cell) for row, cell in column.items()}
            for corpus, column in table.columns.items()
        }
        for table in tables
    }
    if curves:
        plot_curves(curves, folder / "figure3.png")
        note = "F1 without senses, from words and clusters alone, with IG_C."
        lines += ["", "## Figure 3: learning curves", "", note, "", "![Curves](figure3.png)"]
        figures["Figure 3"] = {
            corpus: {f"{name} / {n}": _as_json(e) for name, es in systems.items() for n, e in es}
            for corpus, systems in curves.items()
        }
    with write_text(folder / "tables.json") as stream:
        json.dump(figures, stream, indent=1)
    with write_text(folder / "tables.md") as stream:
        stream.writelines(f"{line}\n" for line in lines)
    return folder / "tables.md"


def _filled(table: Table) -> Table:
    columns = {
        name: {row: cell for row, cell in column.items() if cell}
        for name, column in table.columns.items()
    }
    return table._replace(columns={name: column for name, column in columns.items() if column})


def _markdown(table: Table) -> Iterator[str]:
    headings = (*table.headings, *table.columns)
    yield from ("", f"## {table.title}", "", table.note, "")
    yield f"| {' | '.join(headings)} |"
    yield "|---" * len(headings) + "|"
    fullest = sorted(table.columns.values(), key=len, reverse=True)
    for row in dict.fromkeys(row for column in fullest for row in column):
        cells = [_shown(column.get(row), table) for column in table.columns.values()]
        yield f"| {' | '.join([*row, *cells])} |"


def _shown(cell: Cell, table: Table) -> str:
    if not isinstance(cell, Estimate):
        return cell or ""
    if not table.is_of_differences:
        return f"{cell.mean:.1f} ± {cell.margin:.1f}"
    (low, high), mean = cell.interval, f"{cell.mean:+.1f}"
    return f"{mean if low <= 0 <= high else f'**{mean}**'} ± {cell.margin:.1f}"


def _as_json(cell: Cell) -> object:
    if not isinstance(cell, Estimate):
        return cell
    return {"mean": cell.mean, "interval": cell.interval, "seeds": cell.by_seed}


def _escaped(text: str) -> str:
    return "".join(
        f"\\{c}" if c in "\\`*_[]#|" else c for c in html.escape(" ".join(text.split()), False)
    )
