"""Reading an ELAN file as sentences, and saying which tier was taken for what."""

import logging
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input
from whodid.formats.field import interlinear
from whodid.formats.field.elan.choice import JOBS, TEXT, TierNames, chosen
from whodid.formats.field.elan.document import Annotation, Document, Tier, read_document
from whodid.formats.field.elan.layers import Layers
from whodid.formats.field.elan.layout import layout_of
from whodid.formats.field.elan.utterances import UtteranceReader

logger = logging.getLogger(__name__)


class Spoken(NamedTuple):
    """A sentence, with the annotations of its utterance and of its words, if it has those."""

    sentence: Sentence
    annotation: Annotation
    words: list[Annotation]


class Transcript(NamedTuple):
    """An ELAN file's tiers, their jobs, and its utterances in order of time."""

    text: str  # the whole file
    tiers: list[Tier]
    jobs: dict[Tier, str]
    spoken: list[Spoken]

    @property
    def sentences(self) -> list[Sentence]:
        return [spoken.sentence for spoken in self.spoken]

    def summary(self) -> str:
        """Say which tiers were taken for what, and which were left out."""
        lines = {job: [tier for tier in self.tiers if self.jobs.get(tier) == job] for job in JOBS}
        lines["left out"] = [tier for tier in self.tiers if tier.values and tier not in self.jobs]
        return "\n".join(
            f"  {job + ':':<13}{', '.join(tier.name for tier in tiers)}"
            for job, tiers in lines.items()
            if tiers
        )


def read_elan(file: Input) -> list[Sentence]:
    return transcript_in(file).sentences


def given_tiers(file: Input) -> TierNames:
    """Return the tiers that the user named, counting `text_column` as a tier of text."""
    return (*file.tiers, *((TEXT, name) for name in file.columns[:1] if name))


def transcript_in(file: Input) -> Transcript:
    """Read a file, and report the choice of tiers and whatever belongs to no utterance."""
    transcript = transcript_of(interlinear.xml_text(file), given_tiers(file), file.name)
    if not transcript.spoken:
        remedy = "Transcribe some, or name their tier, as in `tier='text=NAME'`"
        raise WhodidError("this holds no utterances", remedy, Place(file.name))
    logger.info("%s: its tiers are read as follows (`tier` changes this).", file.name)
    logger.info("%s", transcript.summary())
    for tier, job in transcript.jobs.items():
        used = sum(len(spoken.annotation.values(tier)) for spoken in transcript.spoken)
        things = (
            f"annotations of the {job} tier {tier.name} that belong to no transcribed utterance"
        )
        file.leave_out(things, len(tier.values) - used)
    return transcript


def transcript_of(text: str, names: TierNames, file: str) -> Transcript:
    document = read_document(interlinear.parsed_xml(text, file), Place(file))
    layout = layout_of(document.tiers, chosen(names, document.tiers, Place(file)))
    units = [(annotation, layers) for layers in layout for annotation in _in_order(layers.unit)]
    units.sort(key=lambda pair: pair[0].begin)
    utterances, sources = [], []
    for annotation, layers in units:
        reader = UtteranceReader(annotation, layers)
        if reader.text:
            details = _details(annotation, layers, document, is_alone=len(layout) == 1)
            utterances.append(reader.utterance(details))
            sources.append((annotation, reader.sources))
    sentences = interlinear.sentences_of(utterances, file)
    spoken = [Spoken(s, *source) for s, source in zip(sentences, sources, strict=True)]
    jobs = {tier: job for layers in layout for tier, job in layers.jobs.items()}
    return Transcript(text, document.tiers, jobs, spoken)


def _in_order(tier: Tier) -> list[Annotation]:
    return [found for top in tier.lineage[-1].annotations for found in top.under(tier)]


def _details(
    annotation: Annotation, layers: Layers, document: Document, *, is_alone: bool
) -> dict[str, str | int | None]:
    """Return an utterance's speaker and times.

    If several tiers of speech name no participant, each tier's name is taken as its speaker.
    """
    timed = (layers.text and annotation.under(layers.text)) or [annotation]
    return {
        interlinear.SPEAKER: layers.speech.speaker or (None if is_alone else layers.speech.name),
        interlinear.BEGIN: document.time_of(timed[0], 0),
        interlinear.END: document.time_of(timed[-1], 1),
    }
