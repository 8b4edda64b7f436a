"""Printing coloured frames and events on a terminal."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from whodid.core.sentence import Sentence
from whodid.formats.display import absence, around_head, pieces, printable, title, whole_text

# The terminal's own palette, which its user has made readable on their background.
_STYLES = {
    "red": "bold red",
    "blue": "bright_blue",
    "green": "green",
    "orange": "yellow",
    "purple": "magenta",
    "grey": "cyan",
}
_UNSHOWN = (
    "document",
    "sentence",
    *("agent_name", "patient_name", "agent_type", "patient_type"),
    "start",
    "end",
    "lemma",
    "sense",
    "gloss",
    "file",
    "page",
    "line",
)
_SHORTER = {"probability": "prob."}


def print_frames(sentences: Iterable[Sentence], console: Console | None = None) -> None:
    """Print each sentence as it arrives, with a line for each predicate and argument."""
    console = console or Console()
    for sentence in sentences:
        if sentence.words:
            none = Text(f"  {absence(sentence).lower()}", "dim")
            frames = _table(sentence, console.width) if sentence.frames else none
            console.print(Group(Text(whole_text(sentence), "bold"), frames, Text()))


def print_rows(rows: Iterable[dict[str, Any]], console: Console | None = None) -> None:
    """Print each sentence's events or triples as they arrive, without their empty columns."""
    console = console or Console()
    for (document, sentence), group in groupby(rows, itemgetter("document", "sentence")):
        shown = list(map(_with_names, group))
        names = [k for k in shown[0] if k not in _UNSHOWN and any(r[k] is not None for r in shown)]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim", pad_edge=False)
        for name in names:
            table.add_column(_SHORTER.get(name, name), overflow="fold")
        for row in shown:
            table.add_row(*(_cell(row[name], name in ("event", "relation")) for name in names))
        heading = Text(printable(sentence), "bold")
        if document is not None:
            heading = Text.assemble((printable(document), "dim"), "  ", heading)
        console.print(Group(heading, table, Text()))


def _with_names(row: dict[str, Any]) -> dict[str, Any]:
    """Put a name that says more behind its participant, as in "She (Ana Ruiz)"."""
    named = {side: row.get(f"{side}_name") for side in ("agent", "patient")}
    return row | {
        side: f"{row[side]} ({name})"
        for side, name in named.items()
        if name and name not in row[side]
    }


def _cell(value: Any, is_verb: bool) -> Text:
    if isinstance(value, float):
        return Text(f"{value:.2f}", "dim")
    return Text(printable(value or ""), _STYLES["red"] if is_verb else "")


def _table(sentence: Sentence, width: int) -> Table:
    """Lay out a sentence's frames. Every cell is a `Text`, so Rich looks for no markup in it."""
    rows: list[list[Text]] = []
    for frame in sentence.frames or ():
        if rows:
            rows.append([Text()] * len(rows[0]))
        for number, piece in enumerate(pieces(frame)):
            style = _STYLES[piece.colour]
            before, head, after = around_head(sentence, piece)
            rows.append(
                [
                    Text("" if number else title(frame), "bold"),
                    Text(piece.role, style),
                    Text.assemble(before, (head, "underline"), after, style=style),
                    Text(piece.description, "italic"),
                    Text(piece.probability, "dim"),
                ]
            )
    filled = [column for column in zip(*rows, strict=True) if any(column)]
    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    for column in filled:
        short = max(cell.cell_len for cell in column) <= width // 6
        table.add_column(no_wrap=short, overflow="fold")  # folding loses no letter of a long word
    for row in zip(*filled, strict=True):
        table.add_row(*row)
    return table
