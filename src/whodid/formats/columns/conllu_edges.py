"""Layouts of CoNLL-U whose roles are edges in DEPS or MISC, from a word to its predicate."""

from collections.abc import Iterator, Sequence
from sys import intern

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats.base import Output
from whodid.formats.columns.bio import bio_tags
from whodid.formats.columns.bio_spans import is_tag, tagged_spans
from whodid.formats.columns.head_columns import VERB_LABELS, particles
from whodid.formats.columns.layout import Frames, read_sense, sense_cell
from whodid.formats.columns.table import Table
from whodid.formats.columns.universal import UD_COLUMNS, Universal

_HEAD, _DEPS, _MISC = map(UD_COLUMNS.index, ("HEAD", "DEPS", "MISC"))
_SENSE, _ROLE, _PREDICATE = "PBSENSE=", "PBARG=", "0:[prd]"


class Finnish(Universal):
    """The Finnish PropBank: `PBSENSE=alkaa.1` in MISC and `3:PBArg_1` in DEPS.

    Only its `PB` tells a role from a dependency, so other roles are written `3:PB:ARG1`.
    """

    name = "finnish"
    columns = UD_COLUMNS

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames:
        self.argument_columns(table, [])
        senses = {
            word: entry.removeprefix(_SENSE)
            for word, row in enumerate(table.rows)
            for entry in row[_MISC].split("|")
            if entry.startswith(_SENSE)
        }
        arguments: dict[int, list[Argument]] = {word: [] for word in senses}
        for word, row in enumerate(table.rows):
            for target, role in _edges(row, list(senses)):
                predicate = table.word_at(target, word, f"the predicate of {role}")
                if predicate not in senses:
                    raise table.error(
                        word,
                        f"{role} points to {words[predicate]!r}, which is not a predicate",
                        "Add PBSENSE to that word's MISC column, or correct the ID",
                    )
                if not role:
                    raise table.error(word, "this word has an empty role", "Name it")
                arguments[predicate].append(Argument(intern(role), head=word, text=words[word]))
        return tuple(
            Frame(Predicate(word, sense=read_sense(sense or "_")), tuple(arguments[word]))
            for word, sense in senses.items()
        )

    def clear_frames(self, table: Table) -> None:
        super().clear_frames(table)
        for row in table.rows:
            row[_DEPS] = _cell([e for e in _entries(row[_DEPS]) if not _is_role(e)])
            row[_MISC] = _cell(
                [e for e in _entries(row[_MISC]) if not e.startswith((_SENSE, _ROLE))]
            )

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        for frame in sentence.frames or ():
            row = table.rows[frame.predicate.index]
            sense = self.cell(sense_cell(frame.predicate).replace("|", "\t"), out)
            row[_MISC] = _cell([_SENSE + sense, *_entries(row[_MISC])])
            for argument in frame.arguments:
                role = self.role(argument.role, sentence, "|")
                self.add_role(table.rows[argument.head or 0], frame.predicate.index + 1, role)

    def add_role(self, row: list[str], predicate: int, role: str) -> None:
        entry = f"{predicate}:{'' if role.startswith('PBArg') else 'PB:'}{role}"
        roles_first = sorted([*_entries(row[_DEPS]), entry], key=lambda e: not _is_role(e))
        row[_DEPS] = _cell(sorted(roles_first, key=_by_head))


class Russian(Finnish):
    """The Russian PropBank, with senses as in the Finnish one and `PBARG=3:PBArg_1` in MISC."""

    name = "russian"

    def add_role(self, row: list[str], predicate: int, role: str) -> None:
        row[_MISC] = _cell([*_entries(row[_MISC]), f"{_ROLE}{predicate}:{role}"])


def _edges(row: list[str], predicates: Sequence[int]) -> Iterator[tuple[str, str]]:
    """Yield a (predicate ID, role) pair for each role of a word."""
    for entry in filter(_is_role, row[_DEPS].split("|")):
        target, _, role = entry.partition(":")
        yield target, role.removeprefix("PB:")
    for entry in row[_MISC].split("|"):
        if entry.startswith(_ROLE):
            target, colon, role = entry.removeprefix(_ROLE).partition(":")
            if colon:
                yield target, role
            else:  # the corpus leaves the ID out here and there
                yield str(predicates[0] + 1) if len(predicates) == 1 else row[_HEAD], target


class SuPar(Universal):
    """SuPar's DEPS: `0:[prd]` on a predicate, and `3:B-A0`, `3:I-A0` on an argument's words."""

    name = "supar"
    columns = UD_COLUMNS
    role_columns = ("DEPS",)
    holds = Universal.holds - {"senses", "argument heads"} | {"argument spans"}

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames:
        self.argument_columns(table, [])
        cells = list(map(_entries, table.column(_DEPS)))
        labels: dict[int, list[tuple[int, str]]]
        labels = {word: [] for word, entries in enumerate(cells) if _PREDICATE in entries}
        for word, entries in enumerate(cells):
            for entry in filter(_PREDICATE.__ne__, entries):
                target, _, label = entry.partition(":")
                predicate = table.word_at(target, word, f"the predicate of {entry[:40]}")
                if predicate not in labels or not label:
                    raise table.error(
                        word,
                        f"{entry[:40]} is not a role of a predicate",
                        f"Write roles as in 3:B-A0 or 3:A0, and give the predicate {_PREDICATE}",
                    )
                labels[predicate].append((word, label))
        return tuple(_supar_frame(index, roles) for index, roles in labels.items())

    def write_frames(self, table: Table, sentence: Sentence, out: Output) -> None:
        entries: list[list[str]] = [[] for _ in table.rows]
        for frame in sentence.frames or ():
            entries[frame.predicate.index].append(_PREDICATE)
            for argument in frame.arguments:
                self.role(argument.role, sentence, "|")
                if argument.role in VERB_LABELS:
                    out.drop("arguments labelled V or C-V")
            for word, label in self.labels(frame, len(entries), out):
                entries[word].append(f"{frame.predicate.index + 1}:{label}")
        table.set_column(_DEPS, list(map(_cell, entries)))

    def labels(self, frame: Frame, length: int, out: Output) -> list[tuple[int, str]]:
        tags = enumerate(bio_tags(frame, length, out))
        return [(word, tag) for word, tag in tags if tag[2:] not in ("", *VERB_LABELS)]


class SuParHeads(SuPar):
    """SuPar's layout for dependency roles, with `3:A0` on an argument's head."""

    name = "supar-heads"
    holds = Universal.holds - {"senses"}

    def labels(self, frame: Frame, length: int, out: Output) -> list[tuple[int, str]]:
        return [(a.head or 0, a.role) for a in frame.arguments if a.role not in VERB_LABELS]


def _supar_frame(index: int, labels: list[tuple[int, str]]) -> Frame:
    spans = tagged_spans((word, label) for word, label in labels if is_tag(label))
    verb = [word for role, span in spans if role in VERB_LABELS for word in range(*span)]
    arguments = [Argument(role, span=span) for role, span in spans]
    arguments += [Argument(intern(role), head=word) for word, role in labels if not is_tag(role)]
    return Frame(
        Predicate(index, particles=particles(index, [index, *verb])),
        tuple(argument for argument in arguments if argument.role not in VERB_LABELS),
    )


def _is_role(entry: str) -> bool:
    return entry.partition(":")[2].startswith("PB")


def _entries(cell: str) -> list[str]:
    return [] if cell == "_" else cell.split("|")


def _cell(entries: Sequence[str]) -> str:
    return "|".join(entries) or "_"


def _by_head(entry: str) -> tuple[int, str]:
    head = entry.partition(":")[0].partition(".")[0]
    return len(head), head
