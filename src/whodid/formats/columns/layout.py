"""The base class of layouts, which say what each column of a format holds."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import mode

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.formats.base import Output
from whodid.formats.columns.id_gaps import renumber
from whodid.formats.columns.spreadsheets import has_quoted_tab, is_error_row
from whodid.formats.columns.table import NO_BLANK_LINE, Block, Table, spaced_cells

Frames = tuple[Frame, ...]
Layers = Mapping[str, tuple[str, ...]]

NO_SENSE = "?"  # This marks a predicate in formats that mark predicates only by their sense.
# The cells of a column of notes. It follows the argument columns, where scorers do not look.
UNLABELLED, GUESSED = "unlabelled", "guessed"
_BLANKS = {"PARSE": "*", "ENTITIES": "*", "PART": "0"}
_ID = re.compile(r"[1-9][0-9]{0,8}")
_NODE = re.compile(r"(\d{1,9})([-.])(\d{1,9})")
_UNFIT_BETWEEN_TABS = re.compile(r"[\t\n\r\0]|\A | \Z|\A\Z")
_UNFIT_BETWEEN_SPACES = re.compile(r"[\s\0]|\A\Z")


class Layout:
    """The fixed columns, and how frames are read from a table and written into one.

    Columns with the same name in two layouts carry over in a conversion.
    """

    format: str
    name: str
    columns: tuple[str, ...]
    least_width: int
    layers: Layers  # These are the columns of each Sentence field. The first with values is read.
    predicted: Layers | None = None  # These replace `layers` with --predicted-columns.
    ending: str | None = None  # Files with this extension are written in this layout by default.
    role_columns: tuple[str, ...] = ()
    answers: str | None = None  # the column that a blind test file leaves empty throughout
    # These are the details that the layout can hold, as named in `losses.lost_details`.
    holds: frozenset[str]
    aligned = False
    has_comments = True
    has_nodes = False
    has_note_column = True
    first_id = 1

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames | None:
        raise NotImplementedError

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        """Write frames, given in word order, into a table that `clear_frames` has emptied."""
        raise NotImplementedError

    def read_notes(self, table: Table, frames: Frames) -> Frames | None:
        """Return the frames with guessed senses marked, or None if the table is unannotated."""
        if table.width != len(self.columns) + len(frames) + 1:
            return frames
        notes = table.column(-1)
        if notes[0] != UNLABELLED:
            return with_guesses(frames, table, [w for w, x in enumerate(notes) if x == GUESSED])
        if frames:
            cause = f"this sentence has a predicate, but its last column says {UNLABELLED}"
            raise table.error(frames[0].predicate.index, cause, "Delete that column")
        return None

    def has_given_tree(self, table: Table) -> bool:
        return False

    def mark_tree(self, table: Table, *, is_given: bool) -> None:
        """Record whether the tree came from the input.

        This does nothing by default: the shared tasks' files have no room for the mark, and their
        scorers score any tree.
        """

    def write_notes(self, table: Table, sentence: Sentence) -> None:
        """Add a notes column that marks an unlabelled sentence or its guessed senses."""
        if sentence.frames is None or "senses" in self.holds:
            for column in note_columns(sentence, self.blank("")):
                table.add_column(column)

    def clear_frames(self, table: Table) -> None:
        table.keep_columns(len(self.columns))
        for name in self.columns[table.width :]:
            table.add_column([self.blank(name)] * len(table.rows))
        for name in self.role_columns:
            table.set_column(self.columns.index(name), [self.blank(name)] * len(table.rows))

    def read_layer(self, table: Table, column: str) -> list[str]:
        return table.column(self.columns.index(column))

    def layer_columns(self, layer: str, read_from: str | None, sentence: Sentence) -> set[str]:
        """Return the columns to write a layer to: the one that scorers read, and its source."""
        others = [read_from] if read_from else (self.predicted or {}).get(layer, ())
        return {self.layers[layer][0], *others}

    def read_document(self, table: Table, previous: str | None) -> str | None:
        return None

    def write_document(self, table: Table, document: str | None, previous: str | None) -> None:
        """Record the sentence's document in the table, given the previous sentence's document."""

    def new_table(self, sentence: Sentence, number: int) -> Table:
        """Return an empty table for a sentence. `number` is its index in its document."""
        blank = [self.blank(name) for name in self.columns]
        table = Table([blank.copy() for _ in sentence.words])
        if "ID" in self.columns:
            ids = [str(self.first_id + word) for word in range(len(table.rows))]
            table.set_column(self.columns.index("ID"), ids)
        return table

    def text(self, table: Table) -> str:
        return table.text(aligned=self.aligned)

    def file_text(self, sentences: Iterable[str]) -> Iterator[str]:
        return (f"{text}\n\n" for text in sentences)

    def blank(self, column: str) -> str:
        return _BLANKS.get(column, "-" if self.aligned else "_")

    def cell(self, value: str, out: Output) -> str:
        """Return a value with `_` in place of any character that would break its row."""
        unfit = _UNFIT_BETWEEN_SPACES if self.aligned else _UNFIT_BETWEEN_TABS
        cell = unfit.sub("_", value)
        if cell != value:
            out.warn(f"'_' stands for what a {self.format} cell cannot hold")
        return cell

    def role(self, role: str, sentence: Sentence, reserved: str) -> str:
        """Return the role, or raise an error if it does not fit a cell.

        Roles are scored, so they are never respelled.
        """
        if role in ("", "_", "-") or any(c in reserved or c.isspace() or c == "\0" for c in role):
            or_reserved = f" or any of {reserved}" if reserved else ""
            raise WhodidError(
                f"{self.format} cannot hold the role {role!r}",
                f"Name roles without white space{or_reserved}, or write jsonl",
                sentence.place,
            )
        return role

    def parse(self, block: Block) -> Table:
        """Split a block into cells, checking its IDs and that it is a rectangle."""
        table = Table([], place=block.place)
        text, rows, offsets = block.text, table.rows, table.line_offsets
        untidy = self.aligned or "\t\t" in text
        id_column = self.columns.index("ID") if "ID" in self.columns else None
        next_id = self.first_id
        for offset, line in enumerate(text.split("\n")):
            if not line or (line[0] == "#" and self.has_comments):
                if is_error_row(line):
                    raise table.error_at(
                        offset, "this row begins with a spreadsheet's error", "Restore its ID"
                    )
                table.comments.append((len(rows), line))
                continue
            needs_cleaning = untidy or " " in line
            cells = self.split(line) if needs_cleaning else line.rstrip("\t").split("\t")
            found = cells[id_column] if id_column is not None and id_column < len(cells) else ""
            if id_column is not None and found != str(next_id):
                # A first ID is never skipped, or a stray blank line would cut a sentence in two.
                skips_ahead = rows and _ID.fullmatch(found) and int(found) > next_id
                if not skips_ahead:
                    self._add_node(table, cells, offset, id_column, next_id)
                    continue
                next_id, table.had_gaps = int(found), True
            rows.append(cells)
            offsets.append(offset)
            next_id += 1
            if needs_cleaning and "" in cells:
                raise table.error(-1, f"column {cells.index('') + 1} is empty", "Write _ in it")
        self._check_shape(table)
        if table.had_gaps:
            renumber(table, self.columns, self.first_id)
        self._check_ranges(table)
        if len(rows) == 1 and self.is_shifted(table):
            raise table.error(0, "a tab or space in this word shifts its columns", "Remove it")
        return table

    def is_shifted(self, table: Table) -> bool:
        """Return whether the word of a one-row table is split over two cells.

        In a longer table, the other rows would show that this one is too wide.
        """
        cells = dict(zip(self.columns, table.rows[0], strict=False))
        holds_head = cells.get("DEPREL", "").isdecimal() and not cells.get("HEAD", "").isdecimal()
        return holds_head or bool(has_quoted_tab("\t".join(["", *table.rows[0], ""])))

    def opening(self, block: Block) -> Table:
        """Parse only a block's leading comments and first row, which give its document."""
        table = Table([], place=block.place)
        for line in block.text.split("\n"):
            if line and not (line[0] == "#" and self.has_comments):
                table.rows.append(self.split(line) or [""])
                break
            table.comments.append((0, line))
        return table

    def split(self, line: str) -> list[str]:
        if self.aligned:
            return spaced_cells(line)
        return [cell.strip(" ") for cell in line.rstrip("\t ").split("\t")]

    def _add_node(
        self, table: Table, cells: list[str], offset: int, id_column: int, next_id: int
    ) -> None:
        """Add a multiword range or an empty node. Any other unexpected ID raises an error."""
        if len(cells) <= max(id_column, 1):
            raise self._too_narrow(table, cells, offset)
        found, count = cells[id_column], len(table.rows)
        node = _NODE.fullmatch(found) if self.has_nodes else None
        if node and int(node[1]) == next_id - (node[2] == "."):
            table.nodes.append((count, cells))
        elif count and (node[1] if node else found) == str(self.first_id):
            raise table.error_at(
                offset, "a new sentence starts without a blank line", "Add one above it"
            )
        elif found.startswith('"'):
            raise table.error_at(
                offset, f"the cell {found[:40]} is in quotation marks", "Save it without quoting"
            )
        else:
            raise table.error_at(
                offset,
                f"the word's ID is {found[:40]!r} where {next_id} should come",
                f"Number each sentence's words from {self.first_id}, "
                "with no blank line among them, or check `format`",
            )

    def _check_shape(self, table: Table) -> None:
        if not table.rows:
            raise table.error_at(0, "this sentence has no words", "Remove it or add its words")
        widths = list(map(len, table.rows))
        if min(widths) != max(widths):
            usual = mode(widths)
            word = next(word for word, width in enumerate(widths) if width != usual)
            raise table.error(
                word,
                f"this row has {widths[word]} column(s) but others of its sentence have {usual}",
                _no_break_remedy(table.rows[word])
                or "Give every row the same columns, and leave a blank line between sentences",
            )
        if table.width < self.least_width:
            raise self._too_narrow(table, table.rows[0], table.line_offsets[0])

    def _check_ranges(self, table: Table) -> None:
        length = len(table.rows)
        for at, cells in table.nodes:
            if "-" in cells[0] and not at < int(cells[0].partition("-")[2]) <= length:
                raise table.error_at(
                    table.line_offsets[at] - 1 if at < length else table.line_offsets[-1] + 1,
                    f"the range {cells[0]} does not fit a sentence of {length} words",
                    f"Correct the range, or {NO_BLANK_LINE}",
                )

    def _too_narrow(self, table: Table, cells: list[str], offset: int) -> WhodidError:
        return table.error_at(
            offset,
            f"{self.format} needs {self.least_width} columns, but this row has {len(cells)}",
            _no_break_remedy(cells)
            or f"Separate columns with {'spaces' if self.aligned else 'tabs'}, or check `format`",
        )

    def argument_columns(self, table: Table, predicates: Sequence[int]) -> list[list[str]]:
        """Return the columns after the fixed ones, which belong to the predicates in order."""
        count = max(table.width - len(self.columns), 0)
        if count == len(predicates) + 1 and self.has_note_column:
            last = table.column(-1)
            is_placeholder = not predicates and set(last) == {"*"}
            if are_notes(last) or is_placeholder:
                count -= 1
        if count != len(predicates):
            raise table.error(
                predicates[count] if count < len(predicates) else 0,
                f"this sentence has {len(predicates)} predicate(s) but {count} argument column(s)",
                f"Give each predicate one column, {NO_BLANK_LINE}, or check `format`",
            )
        return [table.column(len(self.columns) + number) for number in range(count)]


def note_columns(sentence: Sentence, blank: str) -> list[list[str]]:
    """Return a list with the sentence's notes column, or an empty list if it has no notes."""
    if sentence.frames is None:
        return [[UNLABELLED] * len(sentence.words)]
    guessed, words = guessed_words(sentence), range(len(sentence.words))
    return [[GUESSED if word in guessed else blank for word in words]] if guessed else []


def are_notes(cells: Iterable[str]) -> bool:
    found = set(cells)
    return found == {UNLABELLED} or found - {"-", "_"} == {GUESSED}


def guessed_words(sentence: Sentence) -> list[int]:
    return sorted(f.predicate.index for f in sentence.frames or () if f.predicate.guessed)


def with_guesses(frames: Frames, table: Table, words: Sequence[int]) -> Frames:
    if not words:
        return frames
    for word in set(words).difference(frame.predicate.index for frame in frames):
        cause = "this word is marked as having a guessed sense, but is no predicate"
        raise table.error(word, cause, "Remove the mark")
    return tuple(
        replace(f, predicate=replace(f.predicate, guessed=True))
        if f.predicate.index in words
        else f
        for f in frames
    )


def _no_break_remedy(cells: list[str]) -> str:
    hidden = any("\N{NO-BREAK SPACE}" in cell for cell in cells)
    return "Replace its no-break spaces, which do not separate columns" if hidden else ""


def read_sense(cell: str) -> str | None:
    return None if cell in (NO_SENSE, "_", "-") else cell


def sense_cell(predicate: Predicate) -> str:
    return read_sense(predicate.sense or NO_SENSE) or NO_SENSE


def lemma_of(predicate: Predicate, sentence: Sentence) -> str:
    """Return the best known lemma of a predicate, for formats that mark predicates by lemma."""
    candidates = (
        predicate.lemma,
        sentence.lemmas and sentence.lemmas[predicate.index],
        (predicate.sense or "").rpartition(".")[0],
        sentence.words[predicate.index],
    )
    return next((lemma for lemma in candidates if lemma and lemma not in ("_", "-")), "_")
