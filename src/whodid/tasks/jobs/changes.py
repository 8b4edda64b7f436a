"""Recording what labelling changed in a shard as JSON, and applying those changes again."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from whodid.core.sentence import WORD_LAYERS, Argument, Frame, Predicate, Sentence

_FIELDS = (*WORD_LAYERS.values(), "partial", "given_tree")


def as_changes(given: Sequence[Sentence], results: Sequence[Sentence | None]) -> str:
    changes = [new and _changed(old, new) for old, new in zip(given, results, strict=True)]
    return json.dumps(changes, separators=(",", ":"))


def with_changes(given: Sequence[Sentence], changes: str) -> list[Sentence | None]:
    return [
        change and _with_change(sentence, change)
        for sentence, change in zip(given, json.loads(changes), strict=True)
    ]


def _with_change(sentence: Sentence, change: dict[str, Any]) -> Sentence:
    fields: dict[str, Any] = change | {"frames": tuple(map(_frame, change["frames"]))}
    if sentence.with_lead_in and "with_lead_in" in change:
        fields["with_lead_in"] = _with_change(sentence.with_lead_in, change["with_lead_in"])
    return replace(sentence, **fields)


def _changed(old: Sentence, new: Sentence) -> dict[str, Any]:
    changed = {f: getattr(new, f) for f in _FIELDS if getattr(new, f) != getattr(old, f)}
    if old.with_lead_in and new.with_lead_in and new.with_lead_in.frames is not None:
        changed["with_lead_in"] = _changed(old.with_lead_in, new.with_lead_in)
    return changed | {"frames": [_flat(frame) for frame in new.frames or ()]}


def _flat(frame: Frame) -> list[Any]:
    p = frame.predicate
    arguments = [(a.role, a.head, a.span, a.probability, a.description) for a in frame.arguments]
    return [p.index, p.sense, p.lemma, p.particles, p.guessed, p.happened, arguments]


def _frame(flat: list[Any]) -> Frame:
    index, sense, lemma, particles, guessed, happened, arguments = flat
    return Frame(
        Predicate(
            index,
            sense=sense,
            lemma=lemma,
            particles=tuple(particles),
            guessed=guessed,
            happened=happened,
        ),
        tuple(
            Argument(role, head=head, span=span and tuple(span), probability=p, description=text)
            for role, head, span, p, text in arguments
        ),
    )
