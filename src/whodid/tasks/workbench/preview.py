"""Previewing an ELAN file before the workbench imports it."""

from whodid.formats.field.elan.choice import SKIP
from whodid.formats.field.elan.document import Tier
from whodid.formats.field.elan.reader import given_tiers, transcript_of
from whodid.formats.field.interlinear import xml_text
from whodid.runtime.paths import FilePath
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.importing import opened
from whodid.tasks.workbench.inventory import Json

_SENTENCES = 3  # A preview shows this many sentences.
_EXAMPLE = 80  # characters of a tier's values


def preview_of(project: FilePath, file: str, reading: Reading) -> Json | None:
    """List an ELAN file's tiers with their jobs, and a few sentences. Other files have none."""
    corpus = opened(project, file, reading)
    if corpus.format != "elan":
        return None
    transcript = transcript_of(xml_text(corpus.file), given_tiers(corpus.file), file)
    tops = [tier for tier in transcript.tiers if not tier.parent]
    shown = [tier for top in tops for tier in top.family if tier.values]
    # Each tier of utterances shows its first one, so that no speaker's layers go unseen.
    firsts = {spoken.annotation.tier: spoken for spoken in reversed(transcript.spoken)}
    others = [s for s in transcript.spoken[:_SENTENCES] if s is not firsts[s.annotation.tier]]
    chosen = [*firsts.values(), *others][: max(_SENTENCES, len(firsts))]
    return {
        "tiers": [_described(tier, transcript.jobs.get(tier, SKIP)) for tier in shown],
        "used": [{"name": tier.name, "job": job} for tier, job in transcript.jobs.items()],
        "count": len(transcript.spoken),
        "sentences": [
            spoken.sentence.to_dict() for spoken in sorted(chosen, key=lambda s: s.annotation.begin)
        ],
    }


def _described(tier: Tier, job: str) -> Json:
    return {
        "name": tier.name,
        "job": job,
        "depth": sum(bool(above.values) for above in tier.lineage[1:]),
        "count": len(tier.values),
        "example": " · ".join(tier.values[:12])[:_EXAMPLE],
    }
