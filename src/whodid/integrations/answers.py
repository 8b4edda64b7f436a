"""Printing the answers to a question on a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from whodid.formats.display import printable

Row = Mapping[str, Any]


def print_answers(answers: Sequence[Row], near_misses: Sequence[Row]) -> None:
    """Print each answer over its sentence and its source. With none, show any near misses."""
    headed = [(row["answer"], row) for row in answers]
    headed += [(f"Near miss ({row['why_not']})", row) for row in near_misses]
    blocks = [] if answers else [Text("No answer.", "bold")]
    for heading, row in headed:
        lines = [
            Text(_one_line(heading), "bold" if answers else "yellow"),
            Text(f"  {_one_line(row['sentence'])}"),
            Text(f"  {_one_line(_source(row))}", "dim"),
        ]
        blocks.append(Text("\n").join(line for line in lines if line.plain.strip()))
    Console(soft_wrap=True).print(Text("\n\n").join(blocks))


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _source(row: Row) -> str:
    """Describe an event's source and date, who claims it, and its status if it is not a fact."""
    names_document = row["document"] and not row["document"].startswith(row["file"] or "\0")
    parts = [
        row["file"],
        row["page"] and f"page {row['page']}",
        row["line"] and f"line {row['line']}",
        names_document and f"document {row['document']}",
        row["date"],
        row["status"] != "fact" and row["status"],
        row["according_to"] and f"according to {row['according_to']}",
        row["condition"],
    ]
    return ", ".join(part for part in parts if part)
