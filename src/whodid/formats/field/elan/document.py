"""The tiers of an ELAN file, with each annotation under its parent, as the EAF schema has it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from whodid.core.errors import Place, WhodidError

ASSOCIATION, SUBDIVISION = "Symbolic_Association", "Symbolic_Subdivision"
OUR_TYPES = "whodid-"  # begins the linguistic types of the tiers that whodid adds
_IGNORED = "%ignore%"  # SayMore writes this for a stretch that is not to be transcribed
_DEEPEST = 50  # tiers under one another
_MILLISECONDS = {"PAL-frames": 40.0, "NTSC-frames": 1001 / 30}


@dataclass(eq=False)
class Tier:
    name: str
    type: str  # the name of its linguistic type
    constraint: str | None
    participant: str
    language: str
    has_vocabulary: bool
    parent: "Tier | None" = field(default=None, repr=False)
    children: list["Tier"] = field(default_factory=list, repr=False)
    annotations: list["Annotation"] = field(default_factory=list, repr=False)

    @cached_property
    def lineage(self) -> list["Tier"]:
        """The tier itself, its parent, and so on up to a top tier."""
        return [self, *(self.parent.lineage if self.parent else ())]

    @property
    def family(self) -> list["Tier"]:
        """The tier itself and every tier under it, with parents before their children."""
        return [self, *(tier for child in self.children for tier in child.family)]

    @cached_property
    def values(self) -> list[str]:
        return [annotation.value for annotation in self.annotations if annotation.value]

    @property
    def speaker(self) -> str:
        """The participant, or else the name after the "@" in a name such as "tx@Ana"."""
        named = [tier.participant for tier in self.lineage]
        return next(filter(None, named + [t.name.partition("@")[2] for t in self.lineage]), "")

    @property
    def short_name(self) -> str:
        return self.name.partition("@")[0]


@dataclass(eq=False, slots=True)
class Annotation:
    """One annotation. `begin` and `end` are estimates where its time slots are not aligned."""

    id: str
    value: str
    tier: Tier
    element: Element
    begin: float = 0.0
    end: float = 0.0
    parent: "Annotation | None" = field(default=None, repr=False)
    children: dict[Tier, list["Annotation"]] = field(default_factory=dict, repr=False)

    @property
    def slots(self) -> tuple[str | None, str | None]:
        return self.element.get("TIME_SLOT_REF1"), self.element.get("TIME_SLOT_REF2")

    def add(self, child: "Annotation") -> None:
        child.parent = self
        self.children.setdefault(child.tier, []).append(child)

    def under(self, tier: Tier) -> list["Annotation"]:
        """List the annotations of a tier that depend on this one, at any depth and in order."""
        if tier is self.tier:
            return [self]
        step = next((step for step in tier.lineage if step in self.children), None)
        return [found for a in self.children[step] for found in a.under(tier)] if step else []

    def values(self, tier: Tier) -> list[str]:
        return [annotation.value for annotation in self.under(tier) if annotation.value]


class Document(NamedTuple):
    tiers: list[Tier]  # in the file's order
    times: dict[str | None, int]  # These are the times of the aligned slots, in milliseconds.

    def time_of(self, annotation: Annotation | None, edge: int) -> int | None:
        """Give the known time of an edge (0 or 1), or else that of the annotation around it."""
        while annotation and annotation.slots[edge] not in self.times:
            annotation = annotation.parent
        return self.times[annotation.slots[edge]] if annotation else None


def read_document(root: Element, place: Place) -> Document:
    """Read every tier but those that whodid added."""
    if root.tag != "ANNOTATION_DOCUMENT":
        raise WhodidError("this is not an ELAN file", "Save it from ELAN as .eaf", place)
    tiers = _tiers(root, place)
    header = root.find("HEADER")
    unit = _MILLISECONDS.get("" if header is None else header.get("TIME_UNITS", ""), 1)
    times: dict[str | None, int] = {}
    # This gives each slot the last known time, in the file's order.
    latest: dict[str | None, float] = {}
    time = 0
    for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
        if (value := slot.get("TIME_VALUE", "").strip()).isdecimal():
            time = times[slot.get("TIME_SLOT_ID", "")] = round(int(value[:15]) * unit)
        latest[slot.get("TIME_SLOT_ID")] = time
    estimates: dict[str | None, float] = dict(times)
    for tier in sorted(tiers, key=lambda tier: len(tier.lineage)):
        if tier.parent and any(a.element.tag == "REF_ANNOTATION" for a in tier.annotations):
            _link_by_reference(tier, tier.parent)
            continue
        _estimate_times(tier, estimates, latest)
        if tier.parent:
            _link_by_time(tier, tier.parent)
    return Document(tiers, times)


def _tiers(root: Element, place: Place) -> list[Tier]:
    types = {kind.get("LINGUISTIC_TYPE_ID"): kind for kind in root.iterfind("LINGUISTIC_TYPE")}
    parent_names: dict[Tier, str | None] = {}
    for element in root.iterfind("TIER"):
        type_name = element.get("LINGUISTIC_TYPE_REF", "")
        kind = types.get(type_name, Element("LINGUISTIC_TYPE"))
        tier = Tier(
            name=element.get("TIER_ID", ""),
            type=type_name,
            constraint=kind.get("CONSTRAINTS"),
            participant=element.get("PARTICIPANT", "").strip(),
            language=element.get("LANG_REF", ""),
            has_vocabulary=bool(kind.get("CONTROLLED_VOCABULARY_REF")),
        )
        for mark in element.iterfind("ANNOTATION/*"):
            value = (mark.findtext("ANNOTATION_VALUE") or "").strip()
            value = "" if value == _IGNORED else value
            tier.annotations.append(Annotation(mark.get("ANNOTATION_ID", ""), value, tier, mark))
        parent_names[tier] = element.get("PARENT_REF")
    by_name = {tier.name: tier for tier in parent_names}
    by_id = {annotation.id: tier for tier in parent_names for annotation in tier.annotations}
    for tier, name in parent_names.items():
        # A file that was edited by hand may refer to annotations outside the parent tier.
        referred = Counter(
            by_id.get(a.element.get("ANNOTATION_REF", "?")) for a in tier.annotations
        )
        del referred[None]
        tier.parent = referred.most_common(1)[0][0] if referred else by_name.get(name or "")
    for tier in parent_names:
        _check_depth(tier, place)
    tiers = [t for t in parent_names if not any(x.type.startswith(OUR_TYPES) for x in t.lineage)]
    for tier in tiers:
        if tier.parent:
            tier.parent.children.append(tier)
    return tiers


def _check_depth(tier: Tier, place: Place) -> None:
    above = tier
    for _ in range(_DEEPEST):
        if above.parent is None:
            return
        above = above.parent
    cause = f"the tier {tier.name!r} depends on itself, or on over {_DEEPEST} others"
    raise WhodidError(cause, "Correct its parent in ELAN", place)


def _link_by_reference(tier: Tier, above: Tier) -> None:
    parents = {annotation.id: annotation for annotation in above.annotations}
    for annotation in _in_sequence(tier.annotations):
        if parent := parents.get(annotation.element.get("ANNOTATION_REF", "")):
            annotation.begin, annotation.end = parent.begin, parent.end
            parent.add(annotation)


def _in_sequence(annotations: Sequence[Annotation]) -> Iterator[Annotation]:
    """Yield each annotation after its PREVIOUS_ANNOTATION, and otherwise in the file's order."""
    waiting = {annotation.id: annotation for annotation in annotations}
    for annotation in annotations:
        chain, key = [], annotation.id
        while earlier := waiting.pop(key, None):
            chain.append(earlier)
            key = earlier.element.get("PREVIOUS_ANNOTATION", "")
        yield from reversed(chain)


def _estimate_times(
    tier: Tier, estimates: dict[str | None, float], latest: dict[str | None, float]
) -> None:
    """Spread unaligned slots evenly between their aligned neighbours, and sort the tier by time."""
    following = dict(annotation.slots for annotation in tier.annotations)
    for first in [slot for slot in following if slot in estimates]:
        chain = [first]
        while chain[-1] in following and (len(chain) == 1 or chain[-1] not in estimates):
            chain.append(following.pop(chain[-1]))
        begin = estimates[first]
        end = estimates.setdefault(chain[-1], begin)
        for step, slot in enumerate(chain[1:-1], 1):
            estimates[slot] = begin + (end - begin) * step / (len(chain) - 1)
    for annotation in tier.annotations:
        annotation.begin, annotation.end = (
            estimates.get(slot, latest.get(slot, 0)) for slot in annotation.slots
        )
    tier.annotations.sort(key=lambda annotation: annotation.begin)


def _link_by_time(tier: Tier, above: Tier) -> None:
    """Follow shared time slots from each parent's start. Place any others by their times."""
    starting = {annotation.slots[0]: annotation for annotation in tier.annotations}
    starts = {parent.slots[0] for parent in above.annotations}
    for parent in above.annotations:
        slot, last = parent.slots
        while (annotation := starting.get(slot)) and not annotation.parent:
            if annotation.end > parent.end:
                break
            parent.add(annotation)
            if (slot := annotation.slots[1]) == last or slot in starts:
                break
    timeline = Timeline(above.annotations)
    for annotation in tier.annotations:
        if not annotation.parent and (around := timeline.most_overlapping(annotation)):
            around.add(annotation)
    for parent in above.annotations:
        parent.children.get(tier, []).sort(key=lambda annotation: annotation.begin)


def overlap(one: Annotation, other: Annotation) -> float:
    """Give the time that two annotations share. It is negative if there is a gap between them."""
    return min(one.end, other.end) - max(one.begin, other.begin)


class Timeline:
    """An index of one tier's annotations by time, for finding those that overlap another."""

    def __init__(self, annotations: Sequence[Annotation]) -> None:
        self._annotations = sorted(annotations, key=lambda annotation: annotation.begin)
        self._begins = [annotation.begin for annotation in self._annotations]

    def overlapping(self, annotation: Annotation) -> list[Annotation]:
        """List the annotations that overlap this one, or contain it if it has no duration."""
        first = max(bisect_right(self._begins, annotation.begin) - 1, 0)
        near = self._annotations[first : bisect_right(self._begins, annotation.end)]
        if annotation.begin == annotation.end:
            return [other for other in near if overlap(other, annotation) == 0]
        return [other for other in near if overlap(other, annotation) > 0]

    def most_overlapping(self, annotation: Annotation) -> Annotation | None:
        return max(self.overlapping(annotation), key=lambda a: overlap(a, annotation), default=None)
