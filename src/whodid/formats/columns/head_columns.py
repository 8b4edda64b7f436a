"""Head columns: one per predicate, with each role on its argument's head word."""

from collections.abc import Sequence
from sys import intern

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.core.spelling import PARTICLE
from whodid.formats.base import Output
from whodid.formats.columns.layout import Layout, read_sense
from whodid.formats.columns.table import Table

VERB_LABELS = ("V", PARTICLE)
EMPTY = ("_", "-")


class HeadColumns(Layout):
    """The base layout of CoNLL-2008, CoNLL-2009 and Universal Propositions 1.0."""

    verb_labels: tuple[str, ...] = ()  # labels that mark the predicate's own words
    separator = "|"  # between the roles of one word, if it may have several

    def marked(self, table: Table, column: str) -> list[int]:
        index = self.columns.index(column)
        if index >= table.width:
            return []
        return [word for word, row in enumerate(table.rows) if row[index] not in EMPTY]

    def read_columns(
        self, table: Table, words: Sequence[str], predicates: list[int]
    ) -> tuple[Frame, ...]:
        """Read a frame from each argument column.

        Predicates and arguments get their text here, so that the Sentence need not copy them.
        """
        frames = []
        senses = self.columns.index("PRED")
        for index, cells in zip(predicates, self.argument_columns(table, predicates), strict=True):
            arguments, verb = [], []
            for word, cell in enumerate(cells):
                if cell in EMPTY:
                    continue
                for role in cell.split(self.separator) if self.separator else (cell,):
                    if role in self.verb_labels:
                        verb.append(word)
                    elif role:
                        arguments.append(Argument(intern(role), head=word, text=words[word]))
                    else:
                        raise table.error(word, f"{cell!r} has an empty role", "Remove the stray |")
            predicate = Predicate(
                index,
                sense=read_sense(intern(table.rows[index][senses])),
                particles=particles(index, verb),
                text=words[index],
            )
            frames.append(Frame(predicate, tuple(arguments)))
        return tuple(frames)

    def write_columns(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            roles: dict[int | None, list[str]] = {}
            for argument in frame.arguments:
                if argument.role in self.verb_labels:
                    out.drop("arguments labelled V or C-V")
                elif argument.head in roles and not self.separator:
                    out.drop("a word's second role in one frame")
                else:
                    role = self.role(argument.role, sentence, self.separator)
                    roles.setdefault(argument.head, []).append(role)
            if "particles" in self.holds:
                predicate = frame.predicate
                # A predicate that is its own argument needs its V only to tie particles to it.
                if predicate.particles or predicate.index not in roles:
                    roles.setdefault(predicate.index, []).append("V")
                for word in predicate.particles:
                    roles.setdefault(word, []).append(PARTICLE)
            table.add_column(["|".join(roles.get(word, "_")) for word in range(len(table.rows))])


def particles(predicate: int, verb: Sequence[int]) -> tuple[int, ...]:
    """Return the other words marked V or C-V. Marks that miss the predicate are ignored."""
    return tuple(sorted(set(verb) - {predicate})) if len(verb) > 1 and predicate in verb else ()
