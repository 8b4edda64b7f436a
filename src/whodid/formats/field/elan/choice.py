"""The jobs that a user gives to tiers, as in `--tier words=mot`."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from whodid.core.errors import Place, WhodidError
from whodid.formats.field.elan.document import Tier

TEXT, WORDS, MORPHEMES, GLOSSES, TAGS, TRANSLATION = JOBS = (
    "text",
    "words",
    "morphemes",
    "glosses",
    "tags",
    "translation",
)
SKIP = "skip"  # This replaces the job of a tier that is to be left out.

TierOption = Mapping[str, str | Sequence[str]] | Iterable[str] | str | None
TierNames = tuple[tuple[str, str], ...]  # pairs of a job and a tier's name
Choice = dict[Tier, str]  # each named tier's job, in the order in which they were named


def tier_names(given: TierOption) -> TierNames:
    """Check the option `tier`, which is a dictionary or has the form "words=mot"."""
    pairs: list[tuple[str, str]] = []
    if isinstance(given, Mapping):
        for job, names in given.items():
            pairs += [(job, name) for name in ([names] if isinstance(names, str) else names)]
    else:
        items = [given] if isinstance(given, str) else given or ()
        pairs = [(job, name) for job, _, name in (item.partition("=") for item in items)]
    pairs = [(job.strip().lower(), name) for job, name in pairs]
    for job, name in pairs:
        if job not in (*JOBS, SKIP) or not name:
            cause = f"`tier` needs a job and a tier's name, such as words=mot, and has {job!r}"
            raise WhodidError(cause, f"The jobs are {', '.join(JOBS)} and {SKIP}")
    return tuple(pairs)


def chosen(names: TierNames, tiers: Sequence[Tier], place: Place) -> Choice:
    """Find the named tiers. A name such as "mot" stands for "mot@A" and "mot@B"."""
    choice: Choice = {}
    for job, name in names:
        folded = _folded(name)
        found = (
            [tier for tier in tiers if tier.name == name]
            or [tier for tier in tiers if folded in map(_folded, (tier.name, tier.short_name))]
            or [tier for tier in tiers if _folded(tier.type) == folded]
        )
        if not found:
            remedy = f"Choose from {', '.join(repr(tier.name) for tier in tiers)}"
            raise WhodidError(f"there is no tier {name!r}", remedy, place)
        for tier in found:
            if choice.setdefault(tier, job) != job:
                cause = f"the tier {tier.name!r} is named for both {choice[tier]} and {job}"
                raise WhodidError(cause, "Give it one job", place)
    return choice


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
