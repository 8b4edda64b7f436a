"""Bracket columns: one per predicate, with argument spans written as `(A0*`, `*`, `*)`."""

import re
from collections.abc import Container, Iterator, Sequence
from sys import intern

from whodid.core.sentence import Argument, Frame, Predicate, Sentence, Span
from whodid.core.spelling import PARTICLE
from whodid.formats.base import Output
from whodid.formats.columns.head_columns import VERB_LABELS, particles
from whodid.formats.columns.layout import Frames, Layout
from whodid.formats.columns.reader import Source
from whodid.formats.columns.table import Table

BRACKET_CELL = re.compile(r"((?:\([^*()]+)*)\*((?:[^*()]*\))*)")
_STARLESS = re.compile(r"(?:\([^*()]+)+\)+")


def starred(cell: str) -> str:
    """Add the star to a cell such as `(A0)`, which some tools write for `(A0*)`."""
    return cell.replace(")", "*)", 1) if _STARLESS.fullmatch(cell) else cell


class BracketColumns(Layout):
    """The base layout of CoNLL-2005, CoNLL-2012 and the PropBank release."""

    aligned = True
    holds = frozenset({"argument spans", "senses", "particles", "predicates' lemmas"})

    def read_columns(
        self, table: Table, words: Sequence[str], predicates: dict[int, tuple[str | None, ...]]
    ) -> Frames:
        """Read a frame from each bracket column.

        `predicates` maps a word to its sense and lemma.
        """
        frames = []
        columns = self.argument_columns(table, list(predicates))
        for (index, (sense, lemma)), cells in zip(predicates.items(), columns, strict=True):
            pieces = _pieces(table, cells)
            verb = [
                word
                for role, span in pieces
                # DKPro repeats every predicate's V in each column.
                if role == PARTICLE
                or (role == "V" and not _is_other_predicate(span, index, predicates))
                for word in range(*span)
            ]
            predicate = Predicate(
                index, sense=sense, lemma=lemma, particles=particles(index, verb), text=words[index]
            )
            arguments = (
                Argument(role, span=span, text=" ".join(words[slice(*span)]))
                for role, span in pieces
                if role not in VERB_LABELS
            )
            frames.append(Frame(predicate, tuple(arguments)))
        return tuple(frames)

    def write_columns(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            pieces: list[tuple[str, Span]] = []
            for argument in frame.arguments:
                if argument.role in VERB_LABELS:
                    out.drop("arguments labelled V or C-V")
                elif argument.span is None or _crosses(argument.span, pieces):
                    out.drop("arguments that cross an earlier one of their frame")
                else:
                    pieces.append((self.role(argument.role, sentence, "()*"), argument.span))
            for role, span in verb_pieces(frame.predicate):
                if not _crosses(span, pieces):
                    pieces.append((role, span))
                    continue
                for word in range(*span):
                    label = "V" if word == frame.predicate.index else PARTICLE
                    pieces.append((label, (word, word + 1)))
            opening, closing = [""] * len(table.rows), [""] * len(table.rows)
            for role, (start, end) in sorted(pieces, key=lambda piece: -piece[1][1]):
                opening[start] += f"({role}"
                closing[end - 1] += ")"
            table.add_column([f"{a}*{b}" for a, b in zip(opening, closing, strict=True)])


def runs(words: Sequence[int]) -> Iterator[Span]:
    """Yield the spans of consecutive numbers in an ascending list of word indices."""
    start = 0
    for end in range(1, len(words) + 1):
        if end == len(words) or words[end] != words[end - 1] + 1:
            yield words[start], words[end - 1] + 1
            start = end


def verb_pieces(predicate: Predicate) -> Iterator[tuple[str, Span]]:
    for start, end in runs(sorted({predicate.index, *predicate.particles})):
        yield "V" if start <= predicate.index < end else PARTICLE, (start, end)


def marks_predicates(sentence: Sentence) -> bool:
    """Return whether a V span covers each predicate in the sentence's source columns."""
    source = sentence._source
    assert isinstance(source, Source)
    table = source.table()
    predicates = [frame.predicate.index for frame in sentence.frames or ()]
    columns = source.plan.layout.argument_columns(table, predicates)
    return all(
        any(role == "V" and start <= index < end for role, (start, end) in _pieces(table, cells))
        for index, cells in zip(predicates, columns, strict=True)
    )


def _is_other_predicate(span: Span, index: int, predicates: Container[int]) -> bool:
    return span[0] in predicates and index not in range(*span)


def _crosses(span: Span, pieces: list[tuple[str, Span]]) -> bool:
    start, end = span
    return any(a < start < b < end or start < a < end < b for _, (a, b) in pieces)


def _pieces(table: Table, cells: Sequence[str]) -> list[tuple[str, Span]]:
    """Return a column's labelled spans in the order in which they open. They may nest."""
    pieces: list[tuple[str, Span]] = []
    unclosed: list[int] = []
    for word, cell in enumerate(cells):
        if cell == "*":
            continue
        match = BRACKET_CELL.fullmatch(starred(cell))
        if not match:
            raise table.error(
                word,
                f"{cell[:40]!r} is not a bracket cell",
                "Write (A0*, *, *) or (A0*), or check `format`",
            )
        for role in match[1].split("(")[1:]:
            unclosed.append(len(pieces))
            pieces.append((intern(role), (word, word)))
        for closed in match[2].split(")")[:-1]:  # the 2004 task repeats the label: *A0)
            if not unclosed or closed not in ("", pieces[unclosed[-1]][0]):
                raise table.error(
                    word, f"{cell!r} closes a bracket that is not open", "Balance the brackets"
                )
            role, (start, _) = pieces[unclosed[-1]]
            pieces[unclosed.pop()] = role, (start, word + 1)
    if unclosed:
        role, (start, _) = pieces[unclosed[-1]]
        raise table.error(start, f"the bracket ({role} is never closed", "End its span with *)")
    return pieces
