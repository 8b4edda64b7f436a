"""Gathering one utterance's words, glosses and translations from its tiers."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import regex

from whodid.formats.field import interlinear
from whodid.formats.field.alignment import lettered, letters, word_of_each
from whodid.formats.field.elan.document import ASSOCIATION, Annotation, Tier
from whodid.formats.field.elan.layers import Layers
from whodid.formats.field.interlinear import Utterance, Word, gloss_of, joined, tag_of_stem

_PUNCTUATION = r"[.,;!?¿¡…\"“”«»„()\[\]。，、？！]"
_TOKEN = regex.compile(rf"(?:{_PUNCTUATION}+(?=\w)|(?:(?!{_PUNCTUATION}+(?:\s|$))\S)+|\S+)")
_SPACE_AT_AFFIX = re.compile(r"\s+(?=[-=]\S)|(?<=\S[-=])\s+")
_UNWRITTEN = "∅"  # This stands for a word that has a gloss and no form.


class Piece(NamedTuple):
    """A word or a morpheme, with the values that one tier has for it."""

    form: str
    values: list[str]


class UtteranceReader:
    """A reader of one annotation's utterance. `sources` has the annotation behind each word."""

    def __init__(self, annotation: Annotation, layers: Layers) -> None:
        self._annotation, self._layers = annotation, layers
        self.text = self._line(layers.text)
        self.sources = self._word_annotations()
        self.words = [self._form(source) for source in self.sources]
        self.text = self.text or " ".join(self.words)
        # A text that was only partly divided into words would lose the rest.
        is_partial = 3 * len(letters("".join(self.words))) < 2 * len(letters(self.text))
        if is_partial or not self.words:
            self.sources = []
            is_glossed = any(map(self._line, [layers.morphemes, layers.tags, *layers.glosses]))
            self.words = _TOKEN.findall(self.text) if is_glossed else []

    def _line(self, tier: Tier | None) -> str:
        return " ".join(self._annotation.values(tier)) if tier else ""

    def _word_annotations(self) -> list[Annotation]:
        tier = self._layers.words
        found = self._annotation.under(tier) if tier else []
        return [annotation for annotation in found if self._form(annotation)]

    def _form(self, word: Annotation) -> str:
        if word.value:
            return word.value
        layers = self._layers
        morphemes = joined(word.values(layers.morphemes)) if layers.morphemes else ""
        return morphemes or (_UNWRITTEN if any(map(word.values, layers.glosses)) else "")

    def utterance(self, details: dict[str, Any]) -> Utterance:
        layers = self._layers
        translations = {tier: self._line(tier) for tier in layers.translations}
        found: dict[str, Any] = {
            interlinear.TRANSLATION: next(filter(None, translations.values()), "")
        }
        for tier in layers.translations[1:]:
            found[f"{interlinear.TRANSLATION}:{tier.short_name}"] = translations[tier]
        for tier in filter(None, [layers.morphemes, *layers.glosses]):
            if self._line(tier) and not any(self._by_word(tier)):
                found[f"{interlinear.LINE}:{tier.short_name}"] = self._line(tier)
        for tier in layers.glosses[1:]:
            found[f"{interlinear.GLOSSES}:{tier.short_name}"] = self._glosses(tier)
        morphemes = [
            joined(value for piece in pieces for value in piece.values)
            for pieces in self._by_word(layers.morphemes)
        ]
        tags = [
            tag_of_stem((piece.form, value) for piece in pieces for value in piece.values)
            for pieces in self._by_word(layers.tags)
        ]
        words = list(map(Word, self.words, morphemes, self._main_glosses(), tags))
        return Utterance(self.text, words, None, found | details)

    def _main_glosses(self) -> list[str]:
        """Take the main tier's glosses, and fill its gaps from a tier that glosses whole words."""
        layers = self._layers
        main = next(iter(layers.glosses), None)
        of_words = [tier for tier in layers.glosses if layers.carrier_of(tier) is layers.words]
        if main and of_words and layers.carrier_of(main) is not layers.words:
            return self._glosses(main, self._glosses(of_words[0]))
        return self._glosses(main)

    def _glosses(self, tier: Tier | None, of_words: Sequence[str] = ()) -> list[str]:
        # Several glosses under a word are its morphemes', and under a morpheme its meanings.
        is_under_words = tier and self._layers.carrier_of(tier) is self._layers.words
        join = joined if is_under_words else ".".join
        return [
            gloss_of([join(piece.values) for piece in pieces], of_words[at] if of_words else "")
            for at, pieces in enumerate(self._by_word(tier))
        ]

    def _by_word(self, tier: Tier | None) -> list[list[Piece]]:
        """Give each word the pieces of a tier that belong to it."""
        found: list[list[Piece]] = [[] for _ in self.words]
        if not tier or not self.words:
            return found
        if carrier := self._layers.carrier_of(tier):
            if self.sources and self._layers.words in carrier.lineage:
                return [_pieces(word, carrier, tier) for word in self.sources]
            pieces = _pieces(self._annotation, carrier, tier)
            # A mark such as "#", for the start of a clause, is no part of any word.
            pieces = [
                x for x in pieces if x.form in self.words or letters(x.form + "".join(x.values))
            ]
        else:
            pieces = self._pieces_of_line(tier)
        owners = word_of_each([piece.form for piece in pieces], self.words)
        for piece, owner in zip(pieces, owners, strict=True):
            found[owner].append(piece)
        return found

    def _pieces_of_line(self, tier: Tier) -> list[Piece]:
        """Pair the tokens of a line of glosses with those of a line that has as many."""
        tokens = self._tokens(tier)
        morphemes = self._tokens(self._layers.morphemes)
        spoken = [self.words[at] for at in lettered(self.words)]
        for values in tokens, _bound(tokens):
            for forms in morphemes, _bound(morphemes), self.words, spoken, self.text.split():
                if len(forms) == len(values):
                    return [Piece(form, [x]) for form, x in zip(forms, values, strict=True)]
        return []

    def _tokens(self, tier: Tier | None) -> list[str]:
        values = self._annotation.values(tier) if tier else []
        if len(values) != 1 and tier and tier.constraint != ASSOCIATION:
            return values
        line = " ".join(values)
        return [token.strip() for token in line.split("\t" if "\t" in line else None) if token]


def _pieces(annotation: Annotation, carrier: Tier, tier: Tier) -> list[Piece]:
    pieces = (Piece(found.value, found.values(tier)) for found in annotation.under(carrier))
    return [piece for piece in pieces if piece.form or piece.values]


def _bound(tokens: list[str]) -> list[str]:
    """Join affixes that stand apart, as in "see -PST", to their stems."""
    return _SPACE_AT_AFFIX.sub("", "\t".join(tokens)).split("\t") if tokens else []
