"""Finding the text, words, morphemes, glosses, tags and translations of one tier of utterances."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from whodid.formats.field.elan import choice as jobs
from whodid.formats.field.elan import content
from whodid.formats.field.elan.choice import Choice
from whodid.formats.field.elan.document import Tier
from whodid.formats.field.elan.hints import Hint, hint_of, is_in_english

_TRANSLATED = (Hint.TRANSLATION, Hint.GLOSSES, Hint.LANGUAGE)


@dataclass(eq=False)
class Layers:
    """The tiers that make up some utterances. Each annotation of `unit` is one utterance.

    Of several glosses or translations, the first is the main one. `forms` are all the tiers that
    divide the utterances into words or morphemes, and so can carry glosses.
    """

    unit: Tier
    text: Tier | None = None
    words: Tier | None = None
    morphemes: Tier | None = None
    tags: Tier | None = None
    glosses: list[Tier] = field(default_factory=list)
    translations: list[Tier] = field(default_factory=list)
    forms: list[Tier] = field(default_factory=list)

    @property
    def speech(self) -> Tier:
        """The tier that has what was said."""
        return self.text or self.words or self.unit

    @property
    def jobs(self) -> dict[Tier, str]:
        single = zip(jobs.JOBS, (self.text, self.words, self.morphemes), strict=False)
        return (
            {tier: job for job, tier in [*single, (jobs.TAGS, self.tags)] if tier}
            | dict.fromkeys(self.glosses, jobs.GLOSSES)
            | dict.fromkeys(self.translations, jobs.TRANSLATION)
        )

    def carrier_of(self, tier: Tier) -> Tier | None:
        """Find the tier of words or morphemes that a tier annotates, if there is one."""
        return next((above for above in tier.lineage if above in self.forms), None)


class LayerFinder:
    """A finder of jobs for the tiers under `unit`, and for `adopted` tiers that annotate it."""

    def __init__(self, unit: Tier, choice: Choice, adopted: Sequence[Tier] = ()) -> None:
        self._choice, self._layers = choice, Layers(unit)
        self._tiers = [tier for top in (unit, *adopted) for tier in top.family]
        self._compared = content.Comparison(unit.annotations)

    def speech(self) -> Layers | None:
        """Find only the text and the words. Without either, the tier has no utterances."""
        layers = self._layers
        text = self._named(jobs.TEXT)
        words = [tier for tier in self._named(jobs.WORDS) if tier is not layers.unit]
        if text and not words and self._is_text_in_words(text[0]):
            text, words = [], text
        layers.text, layers.words = self._text_and_words(
            text[:1] or self._possible_texts(), words[:1] or self._possible_words()
        )
        return layers if layers.text or layers.words else None

    def all(self) -> Layers:
        layers = self.speech() or self._layers
        spelling = [tier for tier in self._dividing if self._spells_speech(tier)]
        named = [tier for tier in self._named(jobs.MORPHEMES) if content.divides_into_words(tier)]
        layers.forms = [*filter(None, [layers.words]), *named, *spelling]
        if layers.words and not self._named(jobs.WORDS) and self._are_morphemes(layers.words):
            layers.words = None
        layers.morphemes = next(iter(self._named(jobs.MORPHEMES) or self._morphemes()), None)
        layers.tags = next(iter(self._named(jobs.TAGS) or self._tags()), None)
        layers.glosses = self._named(jobs.GLOSSES) or self._glosses()
        layers.translations = self._named(jobs.TRANSLATION) or self._translations()
        return layers

    def _named(self, job: str) -> list[Tier]:
        return [
            tier for tier, given in self._choice.items() if given == job and tier in self._tiers
        ]

    def _free(self, *hints: Hint | None) -> list[Tier]:
        """List the tiers that have values and no job yet, and whose names give one of the hints."""
        taken = self._layers.jobs | self._choice
        return [t for t in self._tiers if t.values and t not in taken and hint_of(t) in hints]

    @cached_property
    def _dividing(self) -> list[Tier]:
        below = (tier for tier in self._tiers if tier is not self._layers.unit)
        return [tier for tier in below if content.divides_into_words(tier)]

    def _is_whole(self, tier: Tier) -> bool:
        """Return whether a tier has one annotation for each utterance."""
        unit = self._layers.unit
        steps = [step for step in tier.lineage if step not in unit.lineage]
        return unit in tier.lineage and all(map(content.is_one_to_one, steps))

    def _is_text_in_words(self, tier: Tier) -> bool:
        """Return whether a text tier has an annotation for each word, as Toolbox's "tx" does."""
        return tier in self._dividing and not self._is_whole(tier)

    def _possible_words(self) -> list[Tier]:
        free = (tier for tier in self._dividing if tier not in self._choice)
        return [tier for tier in free if not content.holds_numbers(tier)]

    def _possible_texts(self) -> list[Tier]:
        """List the tiers that could hold the text, with the likeliest first."""
        unit = self._layers.unit

        def is_possible(tier: Tier) -> bool:
            hint = hint_of(tier)
            is_in_parts = hint is Hint.TEXT and unit in tier.lineage and tier not in self._dividing
            is_placed = self._is_whole(tier) or is_in_parts
            return is_placed and not tier.has_vocabulary and not content.holds_numbers(tier)

        def doubts(tier: Tier) -> tuple[bool, ...]:
            hint = hint_of(tier)
            return (
                hint in (Hint.TRANSLATION, Hint.GLOSSES, Hint.TAGS),
                hint is Hint.REFERENCE,
                tier is not unit,
                hint is not Hint.TEXT,
                hint in (Hint.LANGUAGE, Hint.MORPHEMES),
                is_in_english(tier),
            )

        hints = (hint for hint in (None, *Hint) if hint is not Hint.ASIDE)
        return sorted(filter(is_possible, self._free(*hints)), key=doubts)

    def _text_and_words(
        self, texts: list[Tier], words: list[Tier]
    ) -> tuple[Tier | None, Tier | None]:
        """Prefer a pair of tiers in which the words spell the text."""
        for text in texts:
            is_translation = hint_of(text) in _TRANSLATED and text is not self._layers.unit
            others = [tier for tier in words if tier not in text.lineage]
            # A related language can be spelt much like the text that it translates.
            least = 0.85 if is_translation else content.SAME_SPELLING
            spelling = [t for t in others if self._compared.likeness(t, text) >= least]
            if spelling := spelling or [t for t in others if self._compared.quotes(t, text)]:
                return text, self._best_words(spelling)
        dividing = [tier for tier in words if tier in self._choice or not self._is_whole(tier)]
        if not texts:
            return None, self._best_words(dividing or words)
        text = texts[0]
        sure_hints = (None, Hint.LANGUAGE) if text is self._layers.unit else ()
        is_sure = text in self._choice or hint_of(text) in (Hint.TEXT, Hint.VARIANT, *sure_hints)
        # Gestures divide an utterance too, but have neither a word tier's name nor glosses.
        is_sure |= not hint_of(text) and not any(hint_of(t) or t.children for t in dividing)
        if dividing and not is_sure:
            return None, self._best_words(dividing)
        # Words may be in another script than their text.
        named = [
            tier
            for tier in dividing
            if hint_of(tier) is Hint.WORDS and self._compared.letter_ratio(tier, text) > 0.5
            if text in tier.lineage[1:] or hint_of(text) is Hint.TEXT
        ]
        return text, self._best_words([tier for tier in words if tier in self._choice] or named)

    def _best_words(self, tiers: list[Tier]) -> Tier | None:
        """Of the topmost tiers, prefer one without affixes, and then the one that is glossed."""

        def merit(tier: Tier) -> tuple[bool, bool, int]:
            is_morphemes = hint_of(tier) is Hint.MORPHEMES or _has_loose_affixes(tier)
            is_full = 2 * len(tier.values) >= max(len(other.values) for other in tiers)
            return not is_morphemes, is_full, sum(len(below.values) for below in tier.family)

        topmost = [tier for tier in tiers if not any(up in tiers for up in tier.lineage[1:])]
        return max(topmost, key=merit, default=None)

    def _spells_speech(self, tier: Tier) -> bool:
        # Underlying forms differ somewhat from the words, and their tier's name is some proof.
        least = 0.4 if hint_of(tier) is Hint.MORPHEMES else content.SAME_SPELLING
        speech = self._layers.words or self._layers.speech
        return self._compared.likeness(tier, speech) >= least

    def _are_morphemes(self, words: Tier) -> bool:
        """Return whether the text is divided straight into morphemes, with no tier of words."""
        text = self._layers.text
        if hint_of(words) is Hint.WORDS and not _has_loose_affixes(words):
            return False
        if not text or any(below in self._layers.forms for below in words.family[1:]):
            return False
        has_more_signs = content.affix_share(words) > content.affix_share(text) + 0.05
        is_finer = 1.25 < self._compared.token_ratio(words, text) < 4
        return has_more_signs or (hint_of(words) is Hint.MORPHEMES and is_finer)

    def _morphemes(self) -> list[Tier]:
        speech = self._layers.words or self._layers.speech

        def fits(tier: Tier) -> bool:
            is_named = hint_of(tier) is Hint.MORPHEMES
            if not self._spells_speech(tier):
                is_under_words = self._layers.words is tier.parent is not None
                return is_named and is_under_words and not content.holds_glosses(tier)
            has_more_signs = content.affix_share(tier) > content.affix_share(speech) + 0.05
            is_finer = speech in tier.lineage[1:] and tier in self._dividing
            return is_named or has_more_signs or (is_finer and speech is self._layers.words)

        found = filter(fits, self._free(None, Hint.MORPHEMES, Hint.WORDS, Hint.TEXT))
        by_count = sorted(found, key=lambda tier: -len(tier.values))
        return _fullest_first(by_count, lambda tier: hint_of(tier) is Hint.MORPHEMES)

    def _tags(self) -> list[Tier]:
        layers = self._layers
        unnamed = self._free(None, Hint.WORDS, Hint.MORPHEMES)
        unnamed = [t for t in unnamed if content.holds_tags(t) and not self._spells_speech(t)]
        return sorted(
            self._free(Hint.TAGS) or unnamed,
            key=lambda tier: (layers.carrier_of(tier) is not layers.words, -len(tier.values)),
        )

    def _glosses(self) -> list[Tier]:
        layers = self._layers

        def is_gloss_line(tier: Tier) -> bool:
            lines = filter(None, [layers.text, layers.words, layers.morphemes])
            is_aligned = any(self._compared.is_word_for_word(tier, line) for line in lines)
            if hint_of(tier) is Hint.GLOSSES:
                is_prose = content.share(tier.values, lambda line: line[-1] in ".?!") > 0.5
                return content.holds_glosses(tier) or (is_aligned and not is_prose)
            return is_aligned and content.holds_glosses(tier)

        def is_unnamed_gloss(tier: Tier) -> bool:
            if tier.has_vocabulary or content.holds_numbers(tier) or self._spells_speech(tier):
                return False
            if not (carrier := layers.carrier_of(tier)):
                return is_gloss_line(tier)
            is_varied = len(set(tier.values)) >= 0.4 * len(set(carrier.values))
            return is_varied and layers.tags not in tier.lineage and not content.is_phonetic(tier)

        named = [t for t in self._free(*_TRANSLATED) if layers.carrier_of(t) or is_gloss_line(t)]
        unnamed = filter(is_unnamed_gloss, self._free(None, Hint.MORPHEMES, Hint.WORDS))
        found = named or _fullest_first(unnamed, content.holds_glosses)[:1]
        # The glosses of morphemes say more than those of whole words.
        by_language = _fullest_first(found, is_in_english)
        return sorted(by_language, key=lambda tier: layers.carrier_of(tier) is layers.words)

    def _translations(self) -> list[Tier]:
        speech, compared = self._layers.speech, self._compared

        def is_unnamed_translation(tier: Tier) -> bool:
            values = tier.values
            if content.holds_numbers(tier) or content.holds_glosses(tier):
                return False
            if tier.has_vocabulary or content.is_phonetic(tier) or compared.spells(tier, speech):
                return False
            is_full = 2 * len(values) >= len(self._layers.unit.annotations)
            is_varied = 2 * len(set(values)) > len(values)
            is_in_words = tier in self._dividing and not self._is_whole(tier)
            is_as_long = 0.6 < compared.letter_ratio(tier, speech) < 5
            return is_full and is_varied and is_as_long and not is_in_words

        def of_utterances(*hints: Hint | None) -> list[Tier]:
            return [tier for tier in self._free(*hints) if not self._layers.carrier_of(tier)]

        named = [tier for tier in of_utterances(*_TRANSLATED) if not tier.has_vocabulary]
        unnamed = list(filter(is_unnamed_translation, of_utterances(None, Hint.TEXT)))
        return _fullest_first(named, _is_free_english) + _fullest_first(unnamed, is_in_english)


def _has_loose_affixes(tier: Tier) -> bool:
    return content.share(tier.values, lambda value: value[0] in "-=" and len(value) > 1) > 0.05


def _is_free_english(tier: Tier) -> bool:
    return is_in_english(tier) and "lit" not in tier.short_name.lower()


def _fullest_first(tiers: Iterable[Tier], is_preferred: Callable[[Tier], bool]) -> list[Tier]:
    """Put the tiers that are about as full as the fullest first, and the preferred among those."""
    listed = list(tiers)
    most = max((len(tier.values) for tier in listed), default=0)
    return sorted(listed, key=lambda t: (len(t.values) < 0.55 * most, not is_preferred(t)))
