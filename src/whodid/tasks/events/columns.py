"""The columns of the table of events, and the row that one event gives."""

from collections.abc import Sequence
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

_IN_FULL = {"ca": "can", "wo": "will", "sha": "shall", "n't": "not", "n’t": "not", "nt": "not"}


def predicate_columns(event: Event, wording: Wording, rolesets: Rolesets) -> Row:
    """Return the columns that say which word an event is, and where it stands."""
    predicate, sentence = event.predicate, wording.sentence
    lemma = predicate.lemma or (sentence.lemmas and sentence.lemmas[predicate.index])
    return {
        "document": sentence.document,
        "sentence": wording.text,
        "event": predicate.text,
        "start": predicate.start,
        "end": predicate.end,
        "lemma": lemma or None,
        "sense": predicate.sense,
        "gloss": rolesets.gloss(event.sense) or None,
        **origin_of(sentence),
    }


def status_columns(reading: Reading, sentence: Sentence) -> Row:
    """Return the columns that say whether an event happened, on whose word and on what terms."""
    return {
        "status": reading.status,
        "according_to": reading.according_to and sentence.text_of(reading.according_to),
        "condition": reading.condition and sentence.text_of(reading.condition),
        "happened": reading.happened,
    }


def origin_of(sentence: Sentence) -> Row:
    """Return the file, page and line where a sentence begins, as far as its input has them."""
    return {column: getattr(sentence.place, column, None) for column in ORIGIN_COLUMNS}


def role_columns(event: Event, cells: Sequence[Cell], rolesets: Rolesets) -> Row:
    """Return the text of each column that holds participants. Several are joined by "; "."""
    texts: dict[str, list[str]] = {}
    for cell in cells:
        if cell.column == "other":
            is_contraction = cell.role in ("ARGM-MOD", "ARGM-NEG")
            words = _IN_FULL.get(cell.whole.lower(), cell.whole) if is_contraction else cell.whole
            text = f"{role_name(event, cell, rolesets)}: {words}"
        else:
            text = cell.whole if cell.role in MODIFIER_COLUMNS else cell.text
        texts.setdefault(cell.column, []).append(text)
    return {column: "; ".join(texts[column]) for column in texts}


def name_columns(cells: Sequence[Cell]) -> Row:
    """Return the fullest name and the type of the agent and of the patient."""
    row: Row = {}
    for column in ("agent", "patient"):
        if held := [cell for cell in cells if cell.column == column]:
            row[f"{column}_name"] = "; ".join(cell.fullest_name for cell in held)
            row[f"{column}_type"] = held[0].name and held[0].name.type
    return row


def role_name(event: Event, cell: Cell, rolesets: Rolesets) -> str:
    """Return what a cell's role means, such as "instrument", or else its label."""
    listed = rolesets.description(event.sense, cell.role)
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
