"""Format scores as plain text. The text is made from the JSON figures, so the two always agree."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Figures = Mapping[str, Any]

_HEADLINES = {"arguments": "Arguments", "with_senses": "With senses"}
_F_SCORES = _HEADLINES | {
    "unlabelled": "Unlabelled arguments",
    "predicates": "Predicates found",
    "propositions": "Whole propositions",
}
_ACCURACIES = {"senses": "Senses of found predicates", "exact_sentences": "Whole sentences"}
_ATTACHMENT = {"uas": "UAS", "las": "LAS", "label_accuracy": "Label accuracy"}
_JOINED = {"macro": "Macro F1, frames and LAS", "micro": "Micro F1, frames and LAS"}


def as_text(figures: Figures, *, roles: bool = False) -> str:
    """Format the result of `Scores.to_dict()`, with any `intervals` and `comparisons` in it."""
    beta = figures["method"].get("beta")
    blocks = []
    if figures["sentences"]:
        blocks.append(_f_table("", ((name, figures[key]) for key, name in _F_SCORES.items()), beta))
        blocks.append(_accuracy_table(figures))
    if roles and figures["roles"]:
        blocks.append(_f_table("Role", figures["roles"].items(), beta))
    if figures["syntax"]:
        blocks.append(_tree_table(figures["syntax"], figures["syntax_without_punctuation"]))
    elif figures["copied_trees"]:
        blocks.append("Trees are not scored: labelling copied them from the gold.")
    if "intervals" in figures or "comparisons" in figures:
        blocks.append(_resampling_table(figures))
    return "\n\n".join([*blocks, "\n".join(_notes(figures))])


def table(header: Sequence[str], rows: Iterable[Sequence[str | int | float]]) -> str:
    """Format rows as aligned columns, with the first on the left and the others on the right."""
    cells = [
        [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in (header, *rows)
    ]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, values, others)]) for name, *values in cells
    )


def _f_table(title: str, rows: Iterable[tuple[str, Figures]], beta: float | None) -> str:
    columns = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    if beta is not None:
        columns["f_beta"] = f"F(beta={beta:g})"
    columns |= {"correct": "Correct", "system": "System", "gold": "Gold"}
    return table(
        [title, *columns.values()],
        # A role may hold control characters, which must not reach a terminal.
        (
            [name if name.isprintable() else repr(name), *(row[key] for key in columns)]
            for name, row in rows
        ),
    )


def _accuracy_table(figures: Figures) -> str:
    return table(
        ["", "Accuracy", "Correct", "Total"],
        (
            [name, *(figures[key][column] for column in ("percent", "correct", "total"))]
            for key, name in _ACCURACIES.items()
            if figures[key]["total"]
        ),
    )


def _tree_table(every_word: Figures, no_punctuation: Figures) -> str:
    return table(
        ["Trees", "All words", "No punctuation"],
        (
            [name, every_word[key][column], no_punctuation[key][column]]
            for names, column in ((_ATTACHMENT, "percent"), (_JOINED, "f1"))
            for key, name in names.items()
            if key in every_word
        ),
    )


def _resampling_table(figures: Figures) -> str:
    rows: list[list[str | float]] = []
    for key, each in figures.get("intervals", {}).items():
        rows.append([f"{_HEADLINES[key]}, F1", figures[key]["f1"], each["low"], each["high"], ""])
    for key, each in figures.get("comparisons", {}).items():
        gain = [f"{each[column]:+.2f}" for column in ("difference", "low", "high")]
        rows.append([f"{_HEADLINES[key]}, F1 over baseline", *gain, f"{each['p_value']:.4f}"])
    header = ["Bootstrap", "Observed", "95% from", "to", "p" if "comparisons" in figures else ""]
    return "\n".join(line.rstrip() for line in table(header, rows).split("\n"))


def _notes(figures: Figures) -> Iterable[str]:
    if figures["sentences"]:
        yield "Arguments: senses are not scored. With senses: each predicate is one more item."
    if figures["predicates"]["correct"] and not figures["senses"]["total"]:
        yield "The gold has no senses, so a predicate's item is right if it was found."
    if figures["invented"]:
        fate = "charged" if figures["method"]["charge_invented"] else "ignored"
        yield f"Invented predicates, {fate} with their arguments: {figures['invented']}"
    if figures["unannotated"]:
        yield f"Sentences left out, having no gold role annotation: {figures['unannotated']}"
    if figures["method"]["role_map"]:
        used = ", ".join(f"{old!r} as {new!r}" for old, new in figures["mapped_roles"].items())
        yield f"Role mapping used on both sides: {used or 'none of its roles is in the files'}."
    if figures["method"]["respelled"]:
        yield "The files spell roles differently, so a built-in mapping respelled both like ARG0."
    yield f"{figures['signature']}|sentences:{figures['sentences']}"
