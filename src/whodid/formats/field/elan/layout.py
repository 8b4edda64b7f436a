"""Finding which of an ELAN file's top tiers are speech, and which only annotate it."""

from collections.abc import Sequence

from whodid.formats.field.alignment import likeness
from whodid.formats.field.elan import choice as jobs
from whodid.formats.field.elan import content
from whodid.formats.field.elan.choice import Choice
from whodid.formats.field.elan.document import Annotation, Tier, Timeline, overlap
from whodid.formats.field.elan.hints import Hint, hint_of, is_in_english
from whodid.formats.field.elan.layers import LayerFinder, Layers

_ANNOTATING = (Hint.TRANSLATION, Hint.GLOSSES, Hint.TAGS)
_SPEECH_JOBS = (jobs.TEXT, jobs.WORDS)


def layout_of(tiers: Sequence[Tier], choice: Choice) -> list[Layers]:
    """Find the layers of each tier of utterances.

    A top tier that annotates the speech, such as a translation with times of its own, is adopted:
    its annotations are put under the utterances that they overlap.
    """
    tops = [tier for tier in tiers if not tier.parent]
    units = [unit for top in tops for unit in _units(top, choice)]
    found = [layers for unit in units if (layers := LayerFinder(unit, choice).speech())]
    speech: list[Layers] = []
    for layers in sorted(found, key=lambda layers: _doubts(layers, choice)):
        if _is_speech(layers, speech, choice):
            speech.append(layers)
    if not speech and not choice:  # A file's only tiers are read, whatever their names.
        spoken = [top for top in tops if top.values and not content.holds_numbers(top)]
        alike = [top for top in spoken if top.type == spoken[0].type]
        return layout_of(tiers, dict.fromkeys(alike, jobs.TEXT)) if alike else []
    speech.sort(key=lambda layers: units.index(layers.unit))
    adopted: dict[Tier, list[Tier]] = {layers.unit: [] for layers in speech}
    for top in tops:
        is_spoken = any(top in unit.lineage for unit in adopted)
        if not is_spoken and _annotates(top, speech, choice):
            for unit in _adopt(top, speech):
                adopted[unit].append(top)
    return [LayerFinder(unit, choice, tops).all() for unit, tops in adopted.items()]


def _units(tier: Tier, choice: Choice) -> list[Tier]:
    """List the tiers of utterances at or under a tier, which may be one of paragraphs."""
    whole = [t for t in tier.family if all(map(content.is_one_to_one, _between(t, tier)))]
    parts = [child for above in whole for child in above.children if child not in whole]
    if named := [t for t in tier.family if choice.get(t) == jobs.TEXT]:
        is_here = any(t in whole or (t in parts and content.divides_into_words(t)) for t in named)
        inner = [] if is_here else [part for part in parts if set(named) & set(part.family)]
    else:
        hints = (None, Hint.TEXT, Hint.REFERENCE)
        inner = [t for t in parts if hint_of(t) in hints and t.annotations and not _are_words(t)]
        headings = (Hint.ASIDE, Hint.REFERENCE)
        has_text = any(
            t.values and hint_of(t) not in headings and not content.holds_numbers(t) for t in whole
        )
        if has_text or any(map(_are_words, parts)):
            inner = []
    return [unit for part in inner for unit in _units(part, choice)] or [tier]


def _between(tier: Tier, above: Tier) -> list[Tier]:
    return tier.lineage[: tier.lineage.index(above)]


def _are_words(tier: Tier) -> bool:
    return content.divides_into_words(tier) and not content.holds_numbers(tier)


def _doubts(layers: Layers, choice: Choice) -> tuple[bool, ...]:
    """Rank tiers of utterances, so that each is judged beside those that are surer."""
    tier, hint = layers.speech, hint_of(layers.speech)
    return (
        choice.get(tier) != jobs.TEXT,
        hint in _ANNOTATING,
        _is_word_list(layers),
        not layers.words,
        hint in (Hint.WORDS, Hint.MORPHEMES),
        content.holds_labels(tier),
        hint is not Hint.TEXT,
        hint in (Hint.LANGUAGE, Hint.VARIANT),
        is_in_english(tier),
    )


def _is_word_list(layers: Layers) -> bool:
    """Return whether each utterance would be one word, as on a top tier of timed words."""
    return layers.text is layers.unit and content.has_single_words(layers.unit)


def _is_speech(layers: Layers, surer: list[Layers], choice: Choice) -> bool:
    tier, unit = layers.speech, layers.unit
    if any(choice.get(t) in _SPEECH_JOBS for t in (layers.text, layers.words) if t):
        return True
    if jobs.TEXT in choice.values() or hint_of(unit) is Hint.ASIDE:
        return False
    if unit in choice and unit.values and not content.holds_numbers(unit):
        return False  # it is skipped, or has another job
    if not surer:
        return True
    if hint_of(tier) in _ANNOTATING:  # A short name such as "Ge" may still be a speaker's.
        return tier is unit and len(tier.name) <= 3 and _share_inside(unit, surer) < 0.5
    is_like_speech = any(
        tier.type == other.speech.type or tier.short_name == other.speech.short_name
        for other in surer
    )
    if layers.words and not _is_word_list(layers):
        return bool(layers.text or is_like_speech or hint_of(layers.words))
    if _annotates(unit, surer, choice):
        return False
    if tier is not unit:  # such as the date in a header of Toolbox's
        return is_like_speech or (hint_of(tier) is Hint.TEXT and not content.holds_labels(tier))
    is_new_speaker = tier.speaker and all(tier.speaker != other.speech.speaker for other in surer)
    if is_new_speaker or not content.holds_labels(tier):
        return True
    is_named_alike = is_like_speech or hint_of(tier) is Hint.TEXT
    is_aside = _share_inside(unit, surer) >= 0.5 or len(set(tier.values)) < len(tier.values) / 2
    return not _marks_sections(unit, surer) and (is_named_alike or not is_aside)


def _pairs(tier: Tier, speech: list[Layers]) -> list[tuple[Annotation, Annotation | None]]:
    """Pair each annotation with the utterance that it fits best, of its own speaker if it can."""
    of_speaker = [layers for layers in speech if tier.speaker == layers.speech.speaker != ""]
    timelines = [Timeline(layers.unit.annotations) for layers in of_speaker or speech]
    pairs = []
    for annotation in tier.annotations:
        near = [found for timeline in timelines for found in timeline.overlapping(annotation)]
        pairs.append((annotation, max(near, key=lambda u: _fit(annotation, u), default=None)))
    return pairs


def _fit(one: Annotation, other: Annotation | None) -> float:
    """Give the share of their whole time in which two annotations overlap."""
    if other is None:
        return 0.0
    whole = max(one.end, other.end) - min(one.begin, other.begin)
    return overlap(one, other) / whole if whole else 1.0


def _share_inside(tier: Tier, speech: list[Layers]) -> float:
    """Give the share of a tier's annotations that lie in an utterance for the most part."""
    pairs = _pairs(tier, speech)
    inside = sum(2 * overlap(a, u) >= min(a.end - a.begin, u.end - u.begin) for a, u in pairs if u)
    return inside / max(len(pairs), 1)


def _marks_sections(tier: Tier, speech: list[Layers]) -> bool:
    """Return whether most of a tier's annotations span whole utterances, as headings do."""
    timelines = [Timeline(layers.unit.annotations) for layers in speech]

    def spans_one(marker: Annotation) -> bool:
        near = (found for timeline in timelines for found in timeline.overlapping(marker))
        return any(overlap(marker, found) >= 0.9 * (found.end - found.begin) for found in near)

    return 2 * sum(map(spans_one, tier.annotations)) > len(tier.annotations)


def _annotates(top: Tier, speech: list[Layers], choice: Choice) -> bool:
    """Return whether a top tier says more about the same utterances, and has none of its own."""
    if given := {choice[tier] for tier in top.family if tier in choice}:
        return given != {jobs.SKIP}
    hint = hint_of(top)
    if not top.values or hint in (Hint.ASIDE, Hint.REFERENCE) or top.has_vocabulary:
        return False
    if hint in _ANNOTATING:
        return True
    speakers = {layers.speech.speaker for layers in speech}
    is_other_speaker = bool(top.speaker) and top.speaker not in speakers and "" not in speakers
    if is_other_speaker or _share_inside(top, speech) < 0.75:
        return False
    if hint in (Hint.WORDS, Hint.MORPHEMES, Hint.VARIANT) or top.speaker in speakers - {""}:
        return True
    pairs = _pairs(top, speech)
    least_fit = 0.5 if hint is Hint.LANGUAGE else 0.85
    if sum(_fit(*pair) >= least_fit for pair in pairs) >= 0.7 * len(pairs):
        return True
    lines: dict[Annotation, list[str]] = {}
    for annotation, utterance in pairs:
        lines.setdefault(utterance or annotation, []).append(annotation.value)
    texts = {u: " ".join(u.values(x.speech)) for x in speech for u in x.unit.annotations}
    return likeness((" ".join(line), texts.get(u, "")) for u, line in lines.items()) >= 0.8


def _adopt(top: Tier, speech: list[Layers]) -> set[Tier]:
    """Put a top tier's annotations under their utterances, and give the tiers of those."""
    units = set()
    for annotation, utterance in _pairs(top, speech):
        if utterance:
            utterance.add(annotation)
            units.add(utterance.tier)
    return units
