"""Which column each participant goes in, and the words that stand there."""

from math import exp, log, prod
from typing import Any, NamedTuple

from whodid.core.sentence import Sentence, Span
from whodid.formats.propbank import RESOURCES
from whodid.roles.rolesets import Rolesets
from whodid.roles.status import Reading
from whodid.tasks.events.merging import Event, Participant

Row = dict[str, Any]

_OF_FUNCTION = {"PAG": "agent", "PPT": "patient", "GOL": "goal", "DIR": "source"}
_OF_MODIFIER = {"ARGM-TMP": "time", "ARGM-LOC": "place", "ARGM-MNR": "manner", "ARGM-CAU": "cause"}
_IN_GENERAL = {"ARG0": "agent", "ARG1": "patient"}  # for a sense that has no roleset
ROLE_COLUMNS = (*_OF_FUNCTION.values(), *_OF_MODIFIER.values(), "other")
# Each column has its type, as Arrow names it.
ORIGIN_COLUMNS = {"file": "string", "page": "int64", "line": "int64"}
COLUMNS = {
    **dict.fromkeys(("document", "sentence", "status", "event"), "string"),
    **dict.fromkeys(("start", "end"), "int64"),
    **dict.fromkeys(("lemma", "sense", "gloss", *ROLE_COLUMNS), "string"),
    **dict.fromkeys(("date", "according_to", "condition"), "string"),
    **dict.fromkeys(("happened", "probability"), "float64"),
    **ORIGIN_COLUMNS,
}
LINK_COLUMNS = {f"{name.lower()}{end}": "string" for name in RESOURCES for end in ("", "_roles")}

# ruff: noqa: SIM905
_PREPOSITIONS = frozenset(
    "about across after against along among around as at before behind between by during for from "
    "in inside into near of off on onto over since through to toward towards under until upon via "
    "with within without".split()
)
_BEFORE_PREPOSITION = {("out", "of"), ("away", "from"), ("off", "of"), ("up", "to"), ("back", "to")}
_ROUGHLY = frozenset({"about", "around", "over", "under", "between", "up to"})
_AMOUNTS = frozenset("half one two three four five six seven eight nine ten twenty $".split())
_AS_MANY = {("at", "least"), ("at", "most"), ("as", "many"), ("as", "much")}
_TOWARDS = frozenset({"to", "into", "onto", "toward", "towards"})
_IN_FULL = {"ca": "can", "wo": "will", "sha": "shall", "n't": "not", "n’t": "not", "nt": "not"}
# From `evidence_of` to a row's log odds of being right. `benchmarks/events.py fit` finds these.
_WEIGHTS = 0.84, 0.19, 1.66, -0.61


class Cell(NamedTuple):
    participant: Participant
    column: str
    preposition: str  # if its words begin with one
    text: str  # after that
    whole: str


def cells_of(event: Event, sentence: Sentence, rolesets: Rolesets) -> list[Cell]:
    """Of two roles with one function tag, the lower number has the column."""
    sense = None if event.predicate.guessed else event.predicate.sense
    tagged = {
        f"ARG{role.number}": _OF_FUNCTION.get(role.function) for role in rolesets.roles(sense)
    }
    columns = _OF_MODIFIER | (tagged if sense in rolesets else _IN_GENERAL)
    cells: dict[Participant, Cell] = {}
    holders: dict[str, str] = {}
    for own in sorted(event.participants, key=lambda own: own.role):
        (start, end), *others = own.spans
        skipped = _preposition_length(sentence, (start, end))
        preposition = " ".join(sentence.words[start : start + skipped]).lower()
        column = columns.get(own.role) or own.role.lower()  # a user's role may be named "agent"
        if column == "source" and preposition in _TOWARDS:  # DIR tags either end of a path
            column = "goal"
        if column not in ROLE_COLUMNS or holders.setdefault(column, own.role) != own.role:
            column = "other"
        texts = (
            [sentence.text_of((start + k, end)), *map(sentence.text_of, others)]
            for k in (skipped, 0)
        )
        cells[own] = Cell(own, column, preposition, *map(" ".join, texts))
    return [cells[own] for own in event.participants]


def _preposition_length(sentence: Sentence, span: Span) -> int:
    """Not so the "to" of an infinitive, nor the "about" of "about ten people"."""
    words = [word.lower() for word in sentence.words[span[0] : min(span[1], span[0] + 3)]]
    length = 2 if tuple(words[:2]) in _BEFORE_PREPOSITION else int(words[0] in _PREPOSITIONS)
    if not 0 < length < len(words):
        return 0
    first, following = " ".join(words[:length]), words[length]
    if (first, following) in _AS_MANY:
        return 0
    if first in _ROUGHLY and (following[:1].isdecimal() or following in _AMOUNTS):
        return 0
    for frame in sentence.frames or () if first == "to" else ():
        if frame.predicate.index == span[0] + 1 and frame.predicate.lemma in (following, None):
            is_controlled = any(a.span and a.span[1] <= span[0] for a in frame.arguments)
            return int(not (is_controlled or span[1] - span[0] > 2))
    return length


def row_of(
    event: Event, reading: Reading, sentence: Sentence, rolesets: Rolesets, *, links: bool
) -> Row:
    word, cells = event.predicate, cells_of(event, sentence, rolesets)
    sense = None if word.guessed else word.sense
    filled: dict[str, list[str]] = {}
    for own, column, _, text, whole in cells:
        if column == "other":
            if own.role in ("ARGM-MOD", "ARGM-NEG"):
                whole = _IN_FULL.get(whole.lower(), whole)
            text = (
                f"{own.description or rolesets.description(sense, own.role) or own.role}: {whole}"
            )
        filled.setdefault(column, []).append(whole if column in _OF_MODIFIER.values() else text)
    row = {
        "document": sentence.document,
        "sentence": sentence.text or " ".join(sentence.words),
        "status": reading.status,
        "event": word.text,
        "start": word.start,
        "end": word.end,
        "lemma": word.lemma or (sentence.lemmas and sentence.lemmas[word.index]) or None,
        "sense": word.sense,
        "gloss": rolesets.gloss(sense) or None,
        **{column: "; ".join(filled.get(column, ())) or None for column in ROLE_COLUMNS},
        "date": None,
        "according_to": reading.according_to and sentence.text_of(reading.according_to),
        "condition": reading.condition and sentence.text_of(reading.condition),
        "happened": reading.happened,
        "probability": probability_of(event),
        **origin_of(sentence),
    }
    return row | _linked(cells, rolesets, sense) if links else row


def origin_of(sentence: Sentence) -> Row:
    """Return the file, page and line where a sentence begins, as far as its input has them."""
    return {column: getattr(sentence.place, column, None) for column in ORIGIN_COLUMNS}


def evidence_of(event: Event) -> tuple[float, ...] | None:
    """The log odds of all its arguments together, their number, and whether there are none.

    None unless a model has labelled it, and says how sure it is.
    """
    each = [p for own in event.participants for p in own.probabilities]
    if None in each or not (each or event.predicate.happened is not None):
        return None
    together = min(max(prod(p or 0.0 for p in each), 1e-4), 0.999) if each else 0.5
    return log(together / (1 - together)), len(each), not each, 1.0


def probability_of(event: Event) -> float | None:
    """That all of its arguments are right, and that none is missing."""
    if (evidence := evidence_of(event)) is None:
        return None
    odds = sum(weight * value for weight, value in zip(_WEIGHTS, evidence, strict=True))
    return round(1 / (1 + exp(-odds)), 4)


def _linked(cells: list[Cell], rolesets: Rolesets, sense: str | None) -> Row:
    """The classes or frames that name most of its roles, and those roles as the first does."""
    row: Row = dict.fromkeys(LINK_COLUMNS)
    for resource in RESOURCES:
        named = {}
        for link in rolesets.links(sense):
            if link.resource == resource:
                roles = dict(pair.partition("=")[::2] for pair in link.roles.split())
                own = (
                    (roles.get(cell.participant.role.removeprefix("ARG")), cell) for cell in cells
                )
                named[link.name] = [f"{role}: {cell.whole}" for role, cell in own if role]
        most = max(map(len, named.values()), default=0)
        if best := [name for name in named if len(named[name]) == most]:
            row[resource.lower()] = "; ".join(best)
            row[f"{resource.lower()}_roles"] = "; ".join(named[best[0]]) or None
    return row
