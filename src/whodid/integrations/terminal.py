"""Coloured frames on a terminal."""

from collections.abc import Iterable

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from whodid.core.sentence import Sentence
from whodid.formats.display import absence, around_head, pieces, title, whole_text

# The terminal's own palette, which its user has made readable on their background.
_STYLES = {
    "red": "bold red",
    "blue": "bright_blue",
    "green": "green",
    "orange": "yellow",
    "purple": "magenta",
    "grey": "cyan",
}


def print_frames(sentences: Iterable[Sentence], console: Console | None = None) -> None:
    """Print each sentence as it arrives, with a line for each predicate and argument."""
    console = console or Console()
    for sentence in sentences:
        if sentence.words:
            none = Text(f"  {absence(sentence).lower()}", "dim")
            frames = _table(sentence, console.width) if sentence.frames else none
            console.print(Group(Text(whole_text(sentence), "bold"), frames, Text()))


def _table(sentence: Sentence, width: int) -> Table:
    """Every cell is a `Text`, in which Rich looks for no markup."""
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
