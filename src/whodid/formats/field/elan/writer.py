"""Adding tiers of frames to the ELAN file that the sentences were read from."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from whodid.core.errors import Place
from whodid.core.sentence import Frame, Sentence, extent_of
from whodid.formats.field.alignment import counterparts
from whodid.formats.field.elan.document import ASSOCIATION, OUR_TYPES, SUBDIVISION
from whodid.formats.field.elan.reader import Spoken, Transcript
from whodid.formats.field.elan.splicing import spliced
from whodid.formats.field.matching import Traits, paired

_FRAMES, _ARGUMENTS, _ROLES = "frames", "arguments", "roles"
_CONSTRAINTS = {_FRAMES: SUBDIVISION, _ARGUMENTS: SUBDIVISION, _ROLES: ASSOCIATION}
_PREDICATE = "V"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Written(NamedTuple):
    text: str
    used: set[int]  # the indices of the sentences whose frames it has


class _Piece(NamedTuple):
    """A predicate or an argument."""

    words: Sequence[int]
    role: str
    text: str


def with_frames(transcript: Transcript, sentences: Sequence[Sentence], name: str) -> Written:
    """Give the file's text, with the frames of each sentence under its utterance."""
    ours, theirs = ([Traits.of(s) for s in each] for each in (sentences, transcript.sentences))
    tiers, used = _NewTiers(transcript), set()
    for at, index in sorted(paired(ours, theirs).items()):
        if sentences[index].frames is not None and ours[index].resembles(theirs[at]):
            tiers.add(transcript.spoken[at], sentences[index])
            used.add(index)
    return Written(spliced(transcript.text, tiers.elements, tiers.types, Place(name)), used)


class _NewTiers:
    def __init__(self, transcript: Transcript) -> None:
        self._tiers: dict[tuple[str, str], Element] = {}  # These are keyed by stem and parent.
        self._names = {tier.name for tier in transcript.tiers}
        taken = {annotation.id for tier in transcript.tiers for annotation in tier.annotations}
        # ELAN numbers its own annotations a1, a2 and so on, so it will never reach these.
        self._ids = (key for number in count(1) if (key := f"whodid{number}") not in taken)

    @property
    def elements(self) -> list[Element]:
        return list(self._tiers.values())

    @property
    def types(self) -> list[Element]:
        used = {tier.get("LINGUISTIC_TYPE_REF") for tier in self.elements}
        unaligned = {"GRAPHIC_REFERENCES": "false", "TIME_ALIGNABLE": "false"}
        return [
            Element("LINGUISTIC_TYPE", unaligned, CONSTRAINTS=constraint, LINGUISTIC_TYPE_ID=name)
            for kind, constraint in _CONSTRAINTS.items()
            if (name := OUR_TYPES + kind) in used
        ]

    def add(self, spoken: Spoken, sentence: Sentence) -> None:
        utterance, previous = spoken.annotation, None
        speaker = utterance.tier.speaker
        frames = sorted(sentence.frames or (), key=lambda frame: frame.predicate.index)
        for number, frame in enumerate(frames, 1):
            tier = self._tier(_FRAMES, utterance.tier.name, speaker)
            label = frame.predicate.sense or frame.predicate.text
            previous, last = self._annotate(tier, utterance.id, label, previous), None
            below = self._tier(_ARGUMENTS, tier.attrib["TIER_ID"], speaker)
            pieces = _pieces(frame, sentence)
            for piece in pieces:
                last = self._annotate(below, previous, f"{piece.role}: {piece.text}", last)
            if spoken.words:
                self._add_roles(spoken, sentence, pieces, number)

    def _add_roles(
        self, spoken: Spoken, sentence: Sentence, pieces: list[_Piece], number: int
    ) -> None:
        """Put each word's role under it. A word that an annotator split may have several."""
        places = counterparts(sentence.words, spoken.sentence.words)
        roles: dict[int, dict[str, None]] = defaultdict(dict)
        for piece in pieces:
            for at in (at for word in piece.words for at in places[word]):
                roles[at][piece.role] = None
        for at in sorted(roles):
            word = spoken.words[at]
            tier = self._tier(f"{_ROLES}-{number}", word.tier.name, spoken.annotation.tier.speaker)
            self._annotate(tier, word.id, "+".join(roles[at]), None)

    def _tier(self, stem: str, parent: str, speaker: str) -> Element:
        if (stem, parent) not in self._tiers:
            suffix = f"@{speaker}" if speaker else ""
            names = (f"{stem}{f' ({n})' if n > 1 else ''}{suffix}" for n in count(1))
            self._names.add(name := next(name for name in names if name not in self._names))
            kind = OUR_TYPES + stem.partition("-")[0]
            attributes = {"LINGUISTIC_TYPE_REF": kind, "PARENT_REF": parent}
            attributes |= {"PARTICIPANT": speaker} if speaker else {}
            self._tiers[stem, parent] = Element("TIER", attributes, TIER_ID=name)
        return self._tiers[stem, parent]

    def _annotate(self, tier: Element, parent: str, value: str, previous: str | None) -> str:
        attributes = {"ANNOTATION_ID": next(self._ids), "ANNOTATION_REF": parent}
        attributes |= {"PREVIOUS_ANNOTATION": previous} if previous else {}
        annotation = SubElement(SubElement(tier, "ANNOTATION"), "REF_ANNOTATION", attributes)
        SubElement(annotation, "ANNOTATION_VALUE").text = " ".join(_NOT_XML.sub("", value).split())
        return attributes["ANNOTATION_ID"]


def _pieces(frame: Frame, sentence: Sentence) -> list[_Piece]:
    """List the predicate and the arguments in the order of the words."""
    verb = sorted([frame.predicate.index, *frame.predicate.particles])
    pieces = [_Piece(verb, _PREDICATE, " ".join(sentence.words[at] for at in verb))]
    for argument in frame.arguments:
        words = range(*extent_of(argument))
        pieces.append(_Piece(words, argument.role, argument.text))
    return sorted(pieces, key=lambda piece: piece.words[0])
