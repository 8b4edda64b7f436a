"""ELAN's .eaf. What a tier holds is told by its place under the others, and by its name."""

import logging
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.field.interlinear import TRANSLATION, Utterance, Word, joined


def _names(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])")


_LANGUAGE = re.compile(r"(?<=-(?:txt|gls))-[\w-]+")  # as FLEx names its tiers
_TEXT = _names(r"tx|txt|text|orth\w*|transcri\w+|utterances?")
_WORDS = _names(r"wd|words?|tx|txt|tokens?")
_MORPHEMES = _names(r"mb|morph\w*")
_GLOSS = _names(r"ge|gl|gls|gloss\w*")
_TAG = _names(r"ps|pos")
_TRANSLATION = _names(r"ft\w?|free|transl\w*|gls")
_LABEL = _names(r"ref|segnum|id")  # numbers the utterances, whose text is on a tier below
_CONTAINER = _names(r"title|paragraphs?")
_ASIDE = _names(r"notes?|nt|comments?|gest\w+")


@dataclass
class _Note:
    """An annotation, with those that depend on it."""

    tier: str
    kind: str  # its tier's name and type, in lower case
    speaker: str | None
    divides: bool  # its parent, rather than standing for all of it
    value: str
    times: tuple[int | None, int | None] = None, None
    below: list["_Note"] = field(default_factory=list)

    def associated(self, names: re.Pattern[str]) -> str:
        fitting = (n.value for n in self.family() if n is not self and names.search(n.kind))
        return next(filter(None, fitting), "")

    def family(self) -> list["_Note"]:
        """Itself, and those that stand for all of it, two tiers down at most."""
        children = [own for own in self.below if not own.divides]
        return [self, *children, *(n for own in children for n in own.below if not n.divides)]

    def parts(self, names: re.Pattern[str]) -> list["_Note"]:
        """On the tier of that name, or else on the first that divides it."""
        every = [n for own in self.family() for n in own.below if n.divides and n.value]
        tier = next((n.tier for n in every if names.search(n.kind)), every[0].tier if every else "")
        return [note for note in every if note.tier == tier]


def elan_utterances(root: Element, file: Input) -> list[Utterance]:
    """In order of time, whoever speaks."""
    notes, tops = _notes(root)
    if wanted := file.columns[0]:
        if not (found := [note for note in notes if note.tier.casefold() == wanted.casefold()]):
            tiers = ", ".join(map(repr, dict.fromkeys(note.tier for note in notes)))
            raise WhodidError(
                f"there is no tier {wanted!r}", f"Choose from {tiers}", Place(file.name)
            )
    else:
        found = [note for top in tops for note in _spoken(top)]
        if asides := dict.fromkeys(top.tier for top in tops if _ASIDE.search(top.kind)):
            logging.getLogger(__name__).info("Left out the tiers %s.", ", ".join(map(repr, asides)))
    translations = {n.times: n.value for n in tops if _TRANSLATION.search(n.kind)}
    found.sort(key=lambda note: note.times[0] or 0)
    return [_utterance(note, translations.get(note.times)) for note in found]


def _spoken(top: _Note) -> Iterator[_Note]:
    if _CONTAINER.search(top.kind):
        for note in (n for own in top.below if own.divides for n in [own, *own.below]):
            if "phrase" in note.kind and note.divides:
                yield note
    elif not _ASIDE.search(top.kind) and not _TRANSLATION.search(top.kind):
        yield top


def _utterance(note: _Note, translation: str | None) -> Utterance:
    text = (_LABEL.search(note.kind) and note.associated(_TEXT)) or note.value
    details = {
        TRANSLATION: note.associated(_TRANSLATION) or translation,
        "speaker": note.speaker,
        **dict(zip(("begin_ms", "end_ms"), note.times, strict=True)),
    }
    return Utterance(text, list(map(_word, note.parts(_WORDS))), None, details)


def _word(note: _Note) -> Word:
    morphs = note.parts(_MORPHEMES)
    glosses = [morph.associated(_GLOSS) for morph in morphs]
    return Word(
        note.value,
        joined(morph.value for morph in morphs) or note.associated(_MORPHEMES),
        joined(gloss or "?" for gloss in glosses) if any(glosses) else note.associated(_GLOSS),
        note.associated(_TAG),
    )


def _notes(root: Element) -> tuple[list[_Note], list[_Note]]:
    """All of them, and those that depend on no other."""
    slots = {s.get("TIME_SLOT_ID"): s.get("TIME_VALUE", "") for s in root.iter("TIME_SLOT")}
    types = {
        t.get("LINGUISTIC_TYPE_ID"): t.get("CONSTRAINTS") for t in root.iter("LINGUISTIC_TYPE")
    }
    by_id: dict[str | None, _Note] = {}
    of_tier: dict[str | None, list[_Note]] = defaultdict(list)
    parents: list[tuple[_Note, Element, Element]] = []
    for tier in root.iter("TIER"):
        name, kind = tier.get("TIER_ID", ""), tier.get("LINGUISTIC_TYPE_REF", "")
        divides = types.get(kind) not in (None, "Symbolic_Association")
        described = _LANGUAGE.sub("", f"{name.partition('@')[0]} {kind}".lower())
        for element in tier.iterfind("ANNOTATION/*"):
            value = (element.findtext("ANNOTATION_VALUE") or "").strip()
            note = _Note(name, described, tier.get("PARTICIPANT"), divides, value)
            begin, end = (slots.get(element.get(f"TIME_SLOT_REF{k}"), "") for k in (1, 2))
            note.times = (
                int(begin) if begin.isdecimal() else None,
                int(end) if end.isdecimal() else None,
            )
            by_id[element.get("ANNOTATION_ID")] = note
            of_tier[name].append(note)
            parents.append((note, element, tier))
    tops, last = [], None
    for note, element, tier in parents:
        if (above := tier.get("PARENT_REF")) is None:
            tops.append(note)
        elif reference := element.get("ANNOTATION_REF"):
            if reference in by_id:
                by_id[reference].below.append(note)
        elif last := _around(note, of_tier[above]) or last:  # one with no time follows the last
            last.below.append(note)
    return [note for note, *_ in parents], tops


def _around(note: _Note, above: list[_Note]) -> _Note | None:
    """ELAN writes a tier's annotations in order of time."""
    if note.times[0] is None:
        return None
    at = bisect_right(above, note.times[0], key=lambda own: own.times[0] or 0)
    return above[at - 1] if at else None
