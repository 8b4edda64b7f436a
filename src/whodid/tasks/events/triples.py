"""Events as the edges of a knowledge graph. Each edge, read as a sentence, must be true."""

from collections.abc import Iterator
from typing import NamedTuple

from whodid.roles.rolesets import Rolesets
from whodid.tasks.events.cells import Cell
from whodid.tasks.events.columns import ORIGIN_COLUMNS, Row, role_name
from whodid.tasks.events.merging import Event
from whodid.tasks.events.participles import may_be_participle, participles
from whodid.tasks.events.sorting import SortedEvent
from whodid.tasks.events.wording import Wording

TRIPLE_COLUMNS = {
    **dict.fromkeys(("document", "sentence", "status"), "string"),
    **dict.fromkeys(("subject", "relation", "object", "sense", "according_to"), "string"),
    **dict.fromkeys(("happened", "probability"), "float64"),
    **ORIGIN_COLUMNS,
}
_ASSERTED = ("fact", "reported", None)
_NO_OBJECT = ("ARGM-NEG", "ARGM-MOD", "ARGM-DIS", "ARGM-ADV", "ARGM-ADJ")
# The first object of these verbs is not given anything, so "to" would mislead.
_VERBS_OF_TAKING = frozenset({"ask", "bill", "charge", "cost", "fine", "forgive", "spare", "tax"})


class Triple(NamedTuple):
    subject: str
    relation: str
    object: str | None


def is_asserted(row: Row) -> bool:
    """Tell whether the text, or someone whom it quotes, says that a row's event happened."""
    return row["status"] in _ASSERTED and (row["happened"] is None or row["happened"] > 0.5)


def triples_of(found: SortedEvent, wording: Wording, rolesets: Rolesets) -> Iterator[Triple]:
    """Yield an edge from the agent, or else the patient, to each other participant."""
    column = "agent" if found.cell("agent") else "patient"
    if column == "patient" and _loser(found):  # "Bo was fined $50"
        column = "goal"
    for subject in (cell for cell in found.cells if cell.column == column):
        verb = _verb_phrase(found, subject, wording, rolesets)
        edges = [("be", found.event.predicate.text)] if found.event.is_state else []
        edges += _edges(found, column, verb, wording, rolesets)
        for relation, target in edges:
            yield Triple(subject.fullest_name, relation, target)
        if not edges:
            yield Triple(subject.fullest_name, verb, None)


def _edges(
    found: SortedEvent, subject_column: str, verb: str, wording: Wording, rolesets: Rolesets
) -> Iterator[tuple[str, str]]:
    """Yield each relation with its object. Only the direct object has the bare verb."""
    cells = [c for c in found.cells if c.column != subject_column and c.role not in _NO_OBJECT]
    patient = next((cell for cell in cells if cell.column == "patient"), None)
    complements = [c for c in cells if c.participant.is_numbered and not c.preposition]
    direct = patient or next((cell for cell in complements if cell.column != "goal"), None)
    # "Ana moved the box to Paris" must not say that Ana moved to Paris.
    is_ergative = patient is not None and patient.role in found.linking.intransitive_subjects
    loser = _loser(found) if subject_column == "agent" else None
    ways = rolesets.entries(found.event.lemma)
    is_noun = not found.event.is_state and any("n" in way.pos for way in ways)
    for cell in cells:
        is_object_of_noun = is_noun and cell is patient and cell.preposition == "of"
        if loser and cell is direct:  # "fine Bo", "$50"
            yield f"{verb} {loser.fullest_name}", cell.fullest_name
        elif cell is loser or (cell is direct and (not cell.preposition or is_object_of_noun)):
            yield verb, cell.fullest_name
        elif patient and cell is not patient and _is_said_of_patient(cell, is_ergative, wording):
            yield f"{verb} {patient.fullest_name} {cell.preposition}", cell.fullest_name
        elif cell.preposition:
            yield f"{verb} {cell.preposition}", cell.fullest_name
        elif cell in complements:
            yield f"{verb} {_implied_preposition(found.event, cell, rolesets)}", cell.fullest_name


def _loser(found: SortedEvent) -> Cell | None:
    """Return the first object of a verb of taking: "Bo" in "fined Bo $50"."""
    goal = found.cell("goal") if found.event.lemma in _VERBS_OF_TAKING else None
    return goal if goal and not goal.preposition else None


def _is_said_of_patient(cell: Cell, is_ergative: bool, wording: Wording) -> bool:
    """Tell whether a cell may say where the patient went, or what it did: "from stealing"."""
    first = cell.spans[0][0]
    is_deed = first in wording.frames and wording.words[first].endswith("ing")
    if is_deed and cell.preposition and cell.participant.is_numbered:
        return True
    is_candidate = cell.participant.is_numbered or cell.role in ("ARGM-DIR", "ARGM-GOL", "ARGM-EXT")
    return is_ergative and is_candidate and cell.preposition not in ("", "with", "for")


def _implied_preposition(event: Event, cell: Cell, rolesets: Rolesets) -> str:
    """Return "to" for the "Bo" of "gave Bo the key", or else the role's name in brackets."""
    name = role_name(event, cell, rolesets)
    if cell.column != "goal":
        return f"({name})"
    return "for" if name.startswith("benef") else "to"


def _verb_phrase(found: SortedEvent, subject: Cell, wording: Wording, rolesets: Rolesets) -> str:
    """Return the event's verb as its subject needs it: "attack", or "be attacked"."""
    predicate = found.event.predicate
    if found.event.is_state:
        return f"be {predicate.text}"
    lemma, word = found.event.lemma, wording.words[predicate.index]
    verb, *particles = _verb_of_roleset(found.event, rolesets) or [lemma]
    particles = [wording.words[index] for index in predicate.particles] or particles
    if subject.column == "agent" or not _is_acted_on(found, subject):
        return " ".join([verb, *particles])
    if verb == lemma and may_be_participle(word, lemma):
        return " ".join(["be", word, *particles])
    if not any("v" in entry.pos for entry in rolesets.entries(verb)):
        is_adjective = any("j" in entry.pos for entry in rolesets.entries(verb))
        return f"be {word}" if is_adjective else f"undergo {lemma}"
    return " ".join(["be", participles(verb)[0], *particles])


def _verb_of_roleset(event: Event, rolesets: Rolesets) -> list[str]:
    """Return the words of a noun's verb: "dismiss" for "dismissal". A verb has none."""
    if event.sense is None or event.sense not in rolesets:
        return []
    verbs = [alias.text.split("_") for alias in rolesets[event.sense].aliases if alias.pos == "v"]
    if any(words[0] == event.lemma for words in verbs):
        return []
    return next(iter(verbs), [])


def _is_acted_on(found: SortedEvent, patient: Cell) -> bool:
    """Tell "The guard was attacked" and "attacking the guard" from "The window broke"."""
    if found.clause.voice == "passive":
        return True
    if patient.role in found.linking.subjects[:1]:  # the verb has no higher role: "die", "arrive"
        return False
    if patient.start > found.event.predicate.index:
        is_of_phrase = patient.preposition == "of"  # "the collapse of the bridge"
        return not (is_of_phrase and patient.role in found.linking.intransitive_subjects)
    is_plain_clause = found.clause.voice == "active" and found.clause.is_finite
    return not (is_plain_clause or patient.role in found.linking.intransitive_subjects)
