"""The words of a participant: its preposition, and the text that goes into its cell."""

from collections.abc import Iterable
from dataclasses import dataclass

from whodid.core.sentence import Span
from whodid.tasks.events.merging import Participant
from whodid.tasks.events.wording import Wording
from whodid.tasks.names.naming import Name, Names

# ruff: noqa: SIM905
PREPOSITIONS = frozenset(
    "about above across after against along among amongst around as at before behind below beneath "
    "beside between beyond by during for from in inside into like near of off on onto outside over "
    "since through throughout to toward towards under until upon via with within without "
    "concerning regarding".split()
)
_TWO_WORD_PREPOSITIONS = frozenset({"out of", "away from", "off of", "up to", "back to"})
_FIRST_WORDS = PREPOSITIONS | {phrase.split()[0] for phrase in _TWO_WORD_PREPOSITIONS}
_ROUGHLY = frozenset({"about", "above", "around", "below", "between", "over", "under", "up to"})
_AMOUNTS = frozenset(
    "half one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty "
    "forty fifty sixty seventy eighty ninety $ £ €".split()
)
_AS_MANY = frozenset({"at least", "at most", "as many", "as much", "as few", "as little"})
_POSSESSIVE_ENDINGS = frozenset({"'s", "'"})


@dataclass(slots=True, eq=False)
class Cell:
    """A participant as the sentence words it. In "to Bo", `text` is "Bo"."""

    participant: Participant
    role: str
    start: int  # of its first part, with any preposition
    preposition: str  # in lower case, or empty
    spans: tuple[Span, ...]  # the words of `text`
    text: str
    whole: str  # with its preposition
    column: str = "other"
    name: Name | None = None  # once the document has been searched for it

    @property
    def fullest_name(self) -> str:
        return (self.name and self.name.text) or self.text

    @property
    def end(self) -> int:
        """The end of its first part, or of the relative pronoun that follows that."""
        return (self.participant.relative or self.participant.spans[0])[1]


def cell_of(participant: Participant, wording: Wording) -> Cell:
    """Split a participant's preposition from its text, wherever the preposition stands."""
    text_of = wording.sentence.text_of
    (start, end), *others = participant.spans
    skipped = _preposition_length(wording, (start, end))
    if not (skipped or others or participant.relative):  # as most are
        text = text_of((start, end))
        return Cell(participant, participant.role, start, "", participant.spans, text, text)
    preposition = text_of((start, start + skipped)) if skipped else ""
    if not skipped and others and _is_preposition(wording, others[-1]):  # "the firm he works for"
        preposition = text_of(others.pop())
    skipped += start + skipped + 1 < end and wording.words[start + skipped] == ":"  # "by: Bo"
    spans = ((start + skipped, end), *others)
    text = " ".join(map(text_of, spans))
    if relative := participant.relative:
        first, last = relative
        if not preposition and (skipped := _preposition_length(wording, relative)):  # "to whom"
            preposition, first = text_of((first, first + skipped)), first + skipped
        if wording.words[first] == "whose" and first + 1 < last:
            spans = (*spans, (first + 1, last))
            text = f"{text}'s {text_of(spans[-1])}"
        elif last - first > 2 and wording.words[last - 2] == "of":  # "some of which"
            text = f"{text_of((first, last - 1))} {text}"
    whole = f"{preposition} {text}" if preposition else text
    return Cell(participant, participant.role, start, preposition.lower(), spans, text, whole)


def name_cells(cells: Iterable[Cell], names: Names) -> None:
    """Give a name to each cell that is in one piece and is no modifier."""
    for cell in cells:
        if not cell.role.startswith("ARGM"):
            cell.name = names.of(cell.spans[0]) if len(cell.spans) == 1 else Name(None, "thing")


def is_possessor(cell: Cell, wording: Wording) -> bool:
    """Tell whether a cell ends as "the board's" does."""
    start, end = cell.spans[-1]
    words = wording.words
    return words[end - 1] in _POSSESSIVE_ENDINGS and end - start > 1 and words[start] not in "'‘`"


def drop_last_word(cell: Cell, wording: Wording) -> None:
    *others, (start, end) = cell.spans
    cell.spans = (*others, (start, end - 1))
    text = " ".join(map(wording.sentence.text_of, cell.spans))
    cell.text, cell.whole = text, cell.whole.replace(cell.text, text)


def _is_preposition(wording: Wording, span: Span) -> bool:
    return span[1] - span[0] == 1 and wording.words[span[0]] in PREPOSITIONS


def _preposition_length(wording: Wording, span: Span) -> int:
    """Count the words of a span's preposition.

    The "to" of an infinitive is none, and nor is the "about" of "about ten people".
    """
    if wording.words[span[0]] not in _FIRST_WORDS:
        return 0
    words = wording.words[span[0] : min(span[1], span[0] + 3)]
    length = 2 if " ".join(words[:2]) in _TWO_WORD_PREPOSITIONS else int(words[0] in PREPOSITIONS)
    if not 0 < length < len(words):
        return 0
    preposition, following = " ".join(words[:length]), words[length]
    if f"{preposition} {following}" in _AS_MANY:
        return 0
    if preposition in _ROUGHLY and (following[:1].isdecimal() or following in _AMOUNTS):
        return 0
    return 0 if preposition == "to" and _is_infinitive(wording, span) else length


def _is_infinitive(wording: Wording, span: Span) -> bool:
    """Tell "to work late" from "to work", where the frame is a noun's."""
    verb = span[0] + 1
    while verb + 1 < span[1] and (
        wording.words[verb].endswith("ly") or wording.words[verb] == "not"
    ):
        verb += 1
    frame = wording.frames.get(verb)
    if frame is None or frame.predicate.lemma not in (wording.words[verb], None):
        return False
    has_outside_subject = any(a.span and a.span[1] <= span[0] for a in frame.arguments)
    return has_outside_subject or span[1] - span[0] > 2
