"""What English word order and auxiliaries show of an event's clause, without a parser."""

from collections.abc import Sequence
from typing import NamedTuple

from whodid.tasks.events.cells import Cell
from whodid.tasks.events.merging import Event
from whodid.tasks.events.participles import may_be_participle
from whodid.tasks.events.wording import Wording

# ruff: noqa: SIM905
_BE = frozenset("be am is are was were been being 'm 're get gets got gotten getting".split())
_HAVE = frozenset("have has had having 've 'd".split())
_ADVERBS = frozenset(
    "not n't never also then still just already often always all both each now later first even "
    "soon once again since well thus further ever yet sometimes almost".split()
)
_BEFORE_INFINITIVE = frozenset(
    "to do does did will 'll wo would shall should can ca could may might must".split()
)
_AUXILIARIES = _BE | _HAVE | _BEFORE_INFINITIVE - {"to"}
_SUBJECT_PRONOUNS = frozenset("i he she we they who which that".split())


class Clause(NamedTuple):
    """The voice of a predicate, and the participants that stand where a subject and objects do."""

    voice: str | None  # "active", "passive", or None if the words do not tell
    subject: Cell | None  # the last numbered role before the predicate with no preposition
    objects: tuple[Cell, ...]  # those after it
    by_phrase: Cell | None
    is_finite: bool  # the predicate is plainly a verb with a tense, and follows its subject


def clause_of(
    event: Event, cells: Sequence[Cell], numbered: Sequence[Cell], wording: Wording
) -> Clause:
    index = event.predicate.index
    subject, objects, by_phrase = None, [], None
    for cell in numbered:
        if cell.preposition:
            by_phrase = by_phrase or (cell if cell.preposition == "by" else None)
        elif cell.start < index:
            subject = cell
        elif cell.start > index:
            objects.append(cell)
    word, lemma, before = wording.words[index], event.lemma, _skip_adverbs(index, wording)
    voice = _voice(event, subject, wording, before) if may_be_participle(word, lemma) else "active"
    if voice == "passive" and by_phrase is None:
        by_phrase = next((cell for cell in cells if _names_a_doer(cell, wording)), None)
    is_past = not word.endswith(("s", "ing")) and word != lemma
    is_tensed = is_past or wording.word(before) in _AUXILIARIES
    is_finite = subject is not None and voice is not None and is_tensed
    return Clause(voice, subject, tuple(objects), by_phrase, is_finite)


def _names_a_doer(modifier: Cell, wording: Wording) -> bool:
    """Tell "driven by the wind" from "sent by post", "paid by cheque" and "due by Friday"."""
    has_article = wording.words[modifier.spans[0][0]] in ("a", "an", "the")
    return (
        modifier.preposition == "by" and modifier.role in ("ARGM-MNR", "ARGM-CAU") and has_article
    )


def _skip_adverbs(index: int, wording: Wording) -> int:
    """Return the index of the last word before another that is not an adverb."""
    before = index - 1
    while (word := wording.word(before)) in _ADVERBS or word.endswith("ly"):
        before -= 1
    return before


def _voice(event: Event, subject: Cell | None, wording: Wording, before: int) -> str | None:
    """Return the voice of what may be a participle. The word at `before` may be its auxiliary."""
    index = event.predicate.index
    word, lemma = wording.words[index], event.lemma
    if wording.word(before) in _BE:
        return "passive"
    if wording.word(before) in _HAVE or (
        word == lemma and wording.word(before) in _BEFORE_INFINITIVE
    ):
        return "active"
    if subject is None or subject.end != before + 1:
        return None
    # "The man given the key" differs from "The man paid the rent" in being another verb's argument.
    is_embedded = wording.sentence.partial or wording.starts_argument(subject.start, covering=index)
    return "active" if wording.word(before) in _SUBJECT_PRONOUNS or not is_embedded else None
