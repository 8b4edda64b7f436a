"""The columns of the table of events, and the row that one event gives."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from whodid.core.sentence import Sentence
from whodid.formats.propbank import RESOURCES
from whodid.roles.rolesets import Rolesets
from whodid.roles.status import Reading
from whodid.tasks.events.cells import Cell
from whodid.tasks.events.merging import Event
from whodid.tasks.events.sorting import MODIFIER_COLUMNS, ROLE_COLUMNS
from whodid.tasks.events.wording import Wording

Row = dict[str, Any]

# Each column has its type, as Arrow names it.
ORIGIN_COLUMNS = {"file": "string", "page": "int64", "line": "int64"}
COLUMNS = {
    **dict.fromkeys(("document", "sentence", "status", "event"), "string"),
    **dict.fromkeys(("start", "end"), "int64"),
    **dict.fromkeys(("lemma", "sense", "gloss", *ROLE_COLUMNS), "string"),
    **dict.fromkeys(("agent_name", "patient_name", "agent_type", "patient_type"), "string"),
    **dict.fromkeys(("date", "according_to", "condition"), "string"),
    **dict.fromkeys(("happened", "probability"), "float64"),
    **ORIGIN_COLUMNS,
}
LINK_COLUMNS = {f"{name.lower()}{end}": "string" for name in RESOURCES for end in ("", "_roles")}

_description = lru_cache(1 << 13)(Rolesets.description)
_NAME_COLUMNS = {column: (f"{column}_name", f"{column}_type") for column in ("agent", "patient")}
_IN_FULL = {"ca": "can", "wo": "will", "sha": "shall", "n't": "not", "n’t": "not", "nt": "not"}
_IN_FULL |= {"'ll": "will", "’ll": "will", "'d": "would", "’d": "would"}


def sentence_columns(wording: Wording) -> Row:
    """Return the columns that all the events of a sentence share."""
    sentence = wording.sentence
    return {"document": sentence.document, "sentence": wording.text, **origin_of(sentence)}


def fill_predicate(row: Row, event: Event, sentence: Sentence, rolesets: Rolesets) -> None:
    """Fill the columns that say which word an event is, and where it stands."""
    predicate = event.predicate
    row["event"], row["start"], row["end"] = predicate.text, predicate.start, predicate.end
    row["lemma"] = predicate.lemma or (sentence.lemmas and sentence.lemmas[predicate.index]) or None
    row["sense"], row["gloss"] = predicate.sense, rolesets.gloss(event.sense) or None


def fill_status(row: Row, reading: Reading, sentence: Sentence) -> None:
    """Fill the columns that say whether an event happened, on whose word and on what terms."""
    row["status"], row["happened"], speaker, condition = reading
    row["according_to"] = speaker and sentence.text_of(speaker)
    row["condition"] = condition and sentence.text_of(condition)


def origin_of(sentence: Sentence) -> Row:
    """Return the file, page and line where a sentence begins, as far as its input has them."""
    return {column: getattr(sentence.place, column, None) for column in ORIGIN_COLUMNS}


def role_columns(event: Event, cells: Sequence[Cell], rolesets: Rolesets) -> Row:
    """Return the text of each column that holds participants. Several are joined by "; "."""
    texts: dict[str, str] = {}
    for cell in cells:
        if (column := cell.column) == "other":
            is_contraction = cell.role in ("ARGM-MOD", "ARGM-NEG")
            words = _IN_FULL.get(cell.whole.lower(), cell.whole) if is_contraction else cell.whole
            text = f"{role_name(event, cell, rolesets)}: {words}"
        else:
            text = cell.whole if cell.role in MODIFIER_COLUMNS else cell.text
        texts[column] = f"{texts[column]}; {text}" if column in texts else text
    return texts


def fill_names(row: Row, cells: Sequence[Cell]) -> None:
    """Fill the fullest name and the type of the agent and of the patient."""
    for cell in cells:
        if cell.column in _NAME_COLUMNS:
            name, kind = _NAME_COLUMNS[cell.column]
            if row[name] is None:
                row[name], row[kind] = cell.fullest_name, cell.name and cell.name.type
            else:
                row[name] += f"; {cell.fullest_name}"


def role_name(event: Event, cell: Cell, rolesets: Rolesets) -> str:
    """Return what a cell's role means, such as "instrument", or else its label."""
    listed = _description(rolesets, event.sense, cell.role)
    if cell.preposition == "against" and listed in ("beneficiary", "goal", "listener"):
        return "opposed to"
    given = cell.participant.description
    return ((listed or given) if event.sense in rolesets else (given or listed)) or cell.role


def link_columns(event: Event, cells: Sequence[Cell], rolesets: Rolesets) -> Row:
    """Return the classes or frames that name most of the roles, and the first one's names."""
    row: Row = {}
    for resource in RESOURCES:
        named = {}
        for link in rolesets.links(event.sense):
            if link.resource == resource:
                names = dict(pair.partition("=")[::2] for pair in link.roles.split())
                pairs = ((names.get(cell.role.removeprefix("ARG")), cell) for cell in cells)
                named[link.name] = [f"{name}: {cell.whole}" for name, cell in pairs if name]
        most = max(map(len, named.values()), default=0)
        if best := [name for name in named if len(named[name]) == most]:
            row[resource.lower()] = "; ".join(best)
            row[f"{resource.lower()}_roles"] = "; ".join(named[best[0]]) or None
    return row
