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


def clause_of(event: Event, cells: Sequence[Cell], wording: Wording) -> Clause:
    index = event.predicate.index
    numbered = [cell for cell in cells if cell.participant.is_numbered]
    bare = [cell for cell in numbered if not cell.preposition]
    subject = next((cell for cell in reversed(bare) if cell.start < index), None)
    objects = tuple(cell for cell in bare if cell.start > index)
    voice = _voice(event, subject, wording)
    by_phrases = (
        cell
        for cell in (*numbered, *cells)
        if cell.preposition == "by"
        if cell.participant.is_numbered or (voice == "passive" and _names_a_doer(cell, wording))
    )
    by_phrase = next(by_phrases, None)
    word, lemma = wording.words[index], event.lemma
    is_past = not word.endswith(("s", "ing")) and word != lemma
    has_auxiliary = wording.word(_skip_adverbs(index, wording)) in _AUXILIARIES
    is_finite = subject is not None and voice is not None and (is_past or has_auxiliary)
    return Clause(voice, subject, objects, by_phrase, is_finite)


def _names_a_doer(modifier: Cell, wording: Wording) -> bool:
    """Tell "driven by the wind" from "sent by post", "paid by cheque" and "due by Friday"."""
    has_article = wording.words[modifier.spans[0][0]] in ("a", "an", "the")
    return modifier.role in ("ARGM-MNR", "ARGM-CAU") and has_article


def _skip_adverbs(index: int, wording: Wording) -> int:
    """Return the index of the last word before another that is not an adverb."""
    before = index - 1
    while wording.word(before) in _ADVERBS or wording.word(before).endswith("ly"):
        before -= 1
    return before


def _voice(event: Event, subject: Cell | None, wording: Wording) -> str | None:
    index = event.predicate.index
    word = wording.words[index]
    lemma = event.lemma
    if not may_be_participle(word, lemma):
        return "active"
    before = _skip_adverbs(index, wording)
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
