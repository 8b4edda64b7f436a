"""An event as questions see it, whether it was stored or was read from a question."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from whodid.core.sentence import Sentence
from whodid.models.model import Model
from whodid.tasks.events.table import Tabulating
from whodid.tasks.questions.words import BE, POSSESSIVES, PRONOUNS, Phrase, phrase_of
from whodid.tasks.store.writing import StoredSpan, places_of_words, spans_of

# A participant's slot is identified by several marks, since the model may get any one of them
# wrong: its role ("ARG1"), its column ("patient"), its preposition ("to"), and one of these three
# positions.
SUBJECT, SOLE_SUBJECT, OBJECT = "subject", "sole_subject", "object"
STRAY = "ARG?"  # the role of a phrase that the model attached to nothing
SIDES = frozenset({"agent", "patient"})

_PASSIVE_AUXILIARIES = BE | {"get", "gets", "got", "getting"}
_AUXILIARY_REACH = 3  # words before the verb
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Mention:
    """A participant. `name` is its fullest name in its document, or else the same as `text`."""

    role: str
    cell: str
    preposition: str | None
    marks: frozenset[str]
    whole: str  # This is the text with its preposition.
    text: str
    name: str
    start: int
    end: int
    type: str | None = None  # such as "person", for an agent or a patient

    @property
    def is_core(self) -> bool:
        return not self.role.startswith("ARGM")

    @property
    def is_unresolved_pronoun(self) -> bool:
        return self.name.lower() in PRONOUNS | POSSESSIVES

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase_of(text) for text in dict.fromkeys((self.text, self.name))]


@dataclass(frozen=True, slots=True)
class Frame:
    """An event's row, with the place of its word in its sentence and its participants."""

    row: Mapping[str, Any]
    start: int
    end: int
    mentions: tuple[Mention, ...]
    is_passive: bool

    @property
    def verbs(self) -> list[str]:
        """The verbs that name the event: "sell" and "sale" for a sale, or only "sell_off"."""
        row = self.row
        verb = (row["sense"] or "").rpartition(".")[0] or row["lemma"] or row["event"].lower()
        return [verb] if "_" in verb else list(dict.fromkeys([verb, row["lemma"] or verb]))

    @property
    def subject(self) -> Mention | None:
        """The last participant before the verb that has no preposition and is no modifier."""
        before = [
            m for m in self.mentions if m.is_core and not m.preposition and m.end <= self.start
        ]
        return max(before, key=lambda mention: mention.start, default=None)

    def mention_at(self, offset: int) -> Mention | None:
        return next((m for m in self.mentions if m.start <= offset < m.end), None)


def frames_in(labelled: Sentence, model: Model) -> Iterator[Frame]:
    """Yield the events of a sentence that is in no store, just as a store would hold them."""
    ((_, events),) = Tabulating(model, names=False).by_sentence([labelled])
    for tabulated in events:
        places = places_of_words(labelled, tabulated.row["sentence"])
        yield frame_of(tabulated.row, spans_of(tabulated, places))


def frame_of(row: Mapping[str, Any], spans: Iterable[StoredSpan]) -> Frame:
    """Join an event's row with its rows of `spans`, which must be in order."""
    text = row["sentence"]
    (verb, *_), *participants = (list(parts) for _, parts in groupby(spans, lambda s: s.number))
    before = _WORD.findall(text[max(verb.start - 60, 0) : verb.start].lower())[-_AUXILIARY_REACH:]
    word = row["event"].lower()
    is_passive = bool(_PASSIVE_AUXILIARIES.intersection(before)) and not word.endswith(("ing", "s"))
    places = _places([parts[0] for parts in participants], verb, is_passive)
    mentions = tuple(_mention(row, parts, places.get(parts[0].number)) for parts in participants)
    return Frame(row, verb.start, verb.end, mentions, is_passive)


def _places(spans: list[StoredSpan], verb: StoredSpan, is_passive: bool) -> dict[int, str]:
    """Find the subject and the objects of the active clause from the order of the words."""
    bare = [span for span in spans if not span.preposition and not span.role.startswith("ARGM")]
    before = sorted((span for span in bare if span.start < verb.start), key=lambda s: s.start)
    subject = before.pop() if before else None
    objects = [*before, *(span for span in bare if span.start > verb.start)]
    places = {span.number: OBJECT for span in objects}
    if is_passive:
        places |= {span.number: SUBJECT for span in spans if span.preposition == "by"}
    if subject and is_passive:
        places[subject.number] = OBJECT
    elif subject:
        places[subject.number] = SUBJECT if objects else SOLE_SUBJECT
    return places


def _mention(row: Mapping[str, Any], parts: list[StoredSpan], place: str | None) -> Mention:
    first = parts[0]
    whole = text = " ".join(row["sentence"][part.start : part.end] for part in parts)
    if first.preposition:
        preposition = re.escape(first.preposition)
        text = re.sub(rf"(?i)^{preposition}\s+|\s+{preposition}$", "", whole, count=1)
    is_in_column = first.cell in SIDES and "; " not in (row[first.cell] or "; ")
    if is_in_column:  # the column has mended what the bare words lack, as in "the board's"
        text = row[first.cell]
    marks = {first.role, first.cell, first.preposition, place} - {"other", None}
    return Mention(
        role=first.role,
        cell=first.cell,
        preposition=first.preposition,
        marks=frozenset(map(str, marks)),
        whole=whole,
        text=text,
        name=first.name or text,
        start=first.start,
        end=first.end,
        type=row.get(f"{first.cell}_type") if is_in_column else None,
    )
