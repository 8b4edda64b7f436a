"""Which column each participant of an event goes in.

In "X VERBed Y", X is the agent and Y the patient. Passives and nouns give the same cells.
"""

import re
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from whodid.formats.propbank import Role
from whodid.roles.rolesets import Rolesets
from whodid.tasks.events.cells import Cell, cell_of, drop_last_word, is_possessor
from whodid.tasks.events.clauses import Clause, clause_of
from whodid.tasks.events.linking import NO_OBJECT_FUNCTIONS, Linking, linking_of
from whodid.tasks.events.merging import Event
from whodid.tasks.events.wording import Wording

MODIFIER_COLUMNS = {
    "ARGM-TMP": "time",
    "ARGM-LOC": "place",
    "ARGM-MNR": "manner",
    "ARGM-CAU": "cause",
}
ROLE_COLUMNS = ("agent", "patient", "goal", "source", *MODIFIER_COLUMNS.values(), "other")

_FUNCTION_COLUMNS = {"GOL": "goal", "DIR": "source", "SRC": "source", "CAU": "cause"}
_TOWARDS = frozenset({"to", "into", "onto", "toward", "towards", "up to", "back to"})
_FROM = frozenset({"from", "out of"})
# ruff: noqa: SIM905
_OF_SOURCE = _FROM | {"of", "off", "off of", "away from"}
_NO_GOAL = _OF_SOURCE | set("about across against as between outside through with without".split())
_NO_PATIENT = frozenset("after against along as before by during like since until without".split())
# PropBank numbers the subject of these 1, as it does one who only undergoes an event.
_MOVING = frozenset(
    "arrive.01 come.01 come_in.07 come_out.09 get.05 go.01 move.01 return.01 settle.03 show_up.02 "
    "sit.01 sit_down.02 stand.01 stand_up.07 stay.01 turn_up.15 wait.01".split()
)
_ORDERING = frozenset({"require.01", "demand.01", "request.01"})  # their source is told to act
_WITH_NO_CAUSE = frozenset({"wait.01", "charge.01", "fight.01", "tax.01"})  # "waited for Bo"
_VERBS_OF_RESULT = frozenset({"arise", "ensue", "follow", "result", "stem"})
# PropBank numbers some undergoers 0, and only their descriptions tell them from runners.
_UNDERGOER = re.compile(
    r"(?i)^(?:thing|event|body part|experiencer)|suffer|faint|expiring|burning|injured"
)
_UNLISTED = Role("", "", "")


class SortedEvent(NamedTuple):
    """An event with its participants sorted into columns, in the order of the sentence."""

    event: Event
    cells: tuple[Cell, ...]
    clause: Clause
    linking: Linking

    def cell(self, column: str) -> Cell | None:
        """Return the first cell in a column."""
        return next((cell for cell in self.cells if cell.column == column), None)


def sorted_event(event: Event, wording: Wording, rolesets: Rolesets) -> SortedEvent:
    """Sort an event's participants into columns."""
    roles, linking = _roles_and_linking(rolesets, event.sense)
    cells = [cell_of(participant, wording) for participant in event.participants]
    numbered = [cell for cell in cells if cell.participant.is_numbered]
    clause = clause_of(event, cells, numbered, wording)

    chosen = (
        _main_columns(event, numbered, clause, linking, roles)
        if numbered or clause.by_phrase
        else {}
    )
    for cell in sorted([cell for cell in numbered if cell not in chosen], key=attrgetter("role")):
        role = roles.get(cell.role, _UNLISTED)
        column = _column_by_function(event, cell, linking, role)
        holders = {other.role for other in chosen if chosen[other] == column}
        is_free = holders <= {cell.role}
        chosen[cell] = column if is_free and _suits(cell, column, event) else "other"

    for cell in cells:
        column = chosen.get(cell) or MODIFIER_COLUMNS.get(cell.role) or cell.role.lower()
        # A role of the user's own may be named as a column is.
        cell.column = column if column in ROLE_COLUMNS else "other"
        if is_possessor(cell, wording) and _has_possessors(event, cell, clause, rolesets):
            drop_last_word(cell, wording)
    return SortedEvent(event, tuple(cells), clause, linking)


def make_mover_the_agent(found: SortedEvent) -> None:
    """A guest who arrives acts, whereas a parcel does not. The cells must have their names."""
    if found.event.predicate.sense not in _MOVING or found.clause.voice == "passive":
        return
    mover = found.cell("patient")
    is_alone = mover is found.clause.subject and found.cell("agent") is None
    if mover and is_alone and mover.name and mover.name.type in ("person", "organization"):
        mover.column = "agent"


@lru_cache(1 << 13)
def _roles_and_linking(rolesets: Rolesets, sense: str | None) -> tuple[dict[str, Role], Linking]:
    roles = {f"ARG{role.number}": role for role in rolesets.roles(sense)}
    return roles, linking_of(rolesets[sense or ""] if sense in rolesets else None)


def _main_columns(
    event: Event, cells: list[Cell], clause: Clause, linking: Linking, roles: dict[str, Role]
) -> dict[Cell, str]:
    """Find the subject and the objects of the active sentence, and return their columns."""
    if event.lemma in _VERBS_OF_RESULT:  # their origin is a cause, whatever its role
        cells = [cell for cell in cells if cell.preposition not in _FROM]
    subject = _active_subject(cells, clause, linking, roles)
    if subject and event.sense == "be.01" and subject.role == "ARG2":  # "too vague to be binding"
        subject = None
    objects = _active_objects([p for p in cells if p is not subject], subject, linking, roles)
    if not objects and event.lemma == "result":  # "result in" means "cause"
        objects = [cell for cell in cells if cell.preposition == "in"]
    columns: dict[Cell, str] = {}
    if subject is not None:
        is_undergoer = not objects and _only_undergoes(subject, roles.get(subject.role, _UNLISTED))
        is_described = event.is_state and not objects and subject.role != "ARG0"  # "It is true"
        columns[subject] = "patient" if is_undergoer or is_described else "agent"
    if len(objects) > 1:  # "gave Bo the key"
        receivers = (p for p in objects if roles.get(p.role, _UNLISTED).function == "GOL")
        if receiver := next(receivers, None):
            columns[receiver] = "goal"
    for cell in objects:
        if cell not in columns:
            columns[cell] = "patient"
            break
    return columns


def _active_subject(
    cells: list[Cell], clause: Clause, linking: Linking, roles: dict[str, Role]
) -> Cell | None:
    """Return the participant that would be the subject of the active verb."""
    for role in ("ARGA", "ARG0"):
        for cell in cells:
            if cell.role == role and (role in linking.subjects or role not in roles):
                return cell
    if by_phrase := clause.by_phrase:
        is_amount = roles.get(by_phrase.role, _UNLISTED).function == "EXT"  # "raised by 5%"
        if by_phrase.role in linking.subjects or (clause.voice != "active" and not is_amount):
            return by_phrase
    if clause.voice == "passive":
        return None
    if _shows_its_subject(clause, linking, roles):
        return clause.subject
    bare = [cell for cell in cells if not cell.preposition]
    if clause.is_finite or any(cell.role in linking.objects for cell in clause.objects):
        bare = [cell for cell in bare if cell not in clause.objects]
    return next((cell for role in linking.subjects for cell in bare if cell.role == role), None)


def _shows_its_subject(clause: Clause, linking: Linking, roles: dict[str, Role]) -> bool:
    """Tell whether word order alone gives the subject, as in "The knife cut the rope"."""
    if clause.subject is None or clause.subject.role == "ARG0":
        return False
    if clause.voice is None and clause.subject.role in linking.objects:  # "a man given the key"
        return False
    is_usual_object = clause.subject.role not in (*linking.subjects, *linking.intransitive_subjects)
    if is_usual_object and all(cell.text.startswith("to ") for cell in clause.objects):
        return False  # "Script used to build it"
    return any(
        cell.role in linking.objects or (clause.is_finite and _may_be_object(cell, roles))
        for cell in clause.objects
    )


def _active_objects(
    cells: list[Cell], subject: Cell | None, linking: Linking, roles: dict[str, Role]
) -> list[Cell]:
    """Return the participants that would follow the active verb with no preposition, best first."""
    if len(cells) == 1 and cells[0].role in linking.objects and not cells[0].preposition:
        return cells  # as is most often so
    listed = [cell for role in linking.objects for cell in cells if cell.role == role]
    unlisted = [cell for cell in cells if cell.role not in (*linking.objects, "ARG0") and subject]
    candidates = (*listed, *(cell for cell in unlisted if _may_be_object(cell, roles)))
    bare = [cell for cell in candidates if not cell.preposition]
    return bare or [cell for cell in listed if cell.preposition == "of"][:1]


def _may_be_object(cell: Cell, roles: dict[str, Role]) -> bool:
    function = roles.get(cell.role, _UNLISTED).function
    return cell.role != "ARG0" and function not in NO_OBJECT_FUNCTIONS


def _only_undergoes(subject: Cell, role: Role) -> bool:
    """Tell whether the subject of a verb with no object is its patient: "The window broke"."""
    if subject.role == "ARG0":
        return role.function == "PPT" and bool(_UNDERGOER.search(role.description))
    # The frame files tag the "thing failing" as an agent, but a pump that fails does nothing.
    is_thing = subject.role == "ARG1" and role.description.lower().startswith("thing")
    acts = role.function == "CAU" or (role.function == "PAG" and not is_thing)
    if subject.preposition == "by" or acts:
        return False
    return subject.role == "ARG1" or role.function == "PPT"


def _column_by_function(event: Event, cell: Cell, linking: Linking, role: Role) -> str:
    """Choose the column of a numbered role that is neither the subject nor an object."""
    if cell.preposition in _FROM and event.lemma in _VERBS_OF_RESULT:
        return "cause"
    if cell.role == "ARG0" and (cell.role in linking.subjects or role.function == ""):
        return "agent"
    if cell.preposition in _TOWARDS and role.function in ("DIR", "LOC"):
        return "goal"  # either end of a path has these tags
    if cell.preposition in _FROM and role.description.lower().startswith("source"):
        return "source"
    if cell.preposition in ("out of", "off", "away from") and role.function == "GOL":
        return "source"  # "got them out of the town"
    if not cell.preposition and event.sense in _ORDERING and role.function in ("DIR", "SRC"):
        return "goal"
    if role.function in _FUNCTION_COLUMNS:
        return _FUNCTION_COLUMNS[role.function]
    is_usual_object = cell.role in linking.objects[:1]
    is_intransitive_subject = not cell.preposition and cell.role in linking.intransitive_subjects
    if is_usual_object or is_intransitive_subject or role.function == "PPT":
        return "patient"
    return "other"


def _suits(cell: Cell, column: str, event: Event) -> bool:
    """Tell whether a cell still reads truly in a column, which drops its preposition.

    The frame files tag "against Bo" in "won against Bo" as a goal, but nothing went to Bo.
    """
    if event.sense is None or column == "agent":
        return True
    if column == "patient":
        return cell.preposition not in _NO_PATIENT
    if column == "goal":
        return cell.preposition not in _NO_GOAL and not (
            event.is_state and cell.preposition != "to"
        )
    if column == "source":
        return cell.preposition in _OF_SOURCE
    return cell.preposition != "" and event.sense not in _WITH_NO_CAUSE


def _has_possessors(event: Event, cell: Cell, clause: Clause, rolesets: Rolesets) -> bool:
    """Tell "the board's dismissal" from "McDonald's hired Bo", where the predicate is a verb."""
    word, lemma = event.predicate.text.lower(), event.lemma
    may_be_noun = word in (lemma, f"{lemma}s", f"{lemma}es", f"{lemma[:-1]}ies")
    is_verb_too = any("v" in entry.pos for entry in rolesets.entries(lemma))
    has_noun_phrase_object = any(p.text[:3] not in ("to ", "tha") for p in clause.objects)
    if cell.start > event.predicate.index:
        return False
    return word.endswith("ing") or (may_be_noun and not (is_verb_too and has_noun_phrase_object))
