"""Reporting matched frames as JSON values and as a text summary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any

from whodid.core.sentence import Sentence
from whodid.formats.display import printable, stretch
from whodid.metrics.report import table
from whodid.tasks.crosslingual.fillers import Event, Filler
from whodid.tasks.crosslingual.matching import ArgumentMatch, FrameMatch, PairMatch

Json = dict[str, Any]

_OTHER = {"source": "target", "target": "source"}
_MOST_ROWS = 20


def summary(pairs: Sequence[PairMatch]) -> Json:
    frames = [match for pair in pairs for match in pair.frames]
    arguments = [match for frame in frames for match in frame.arguments]
    roles = Counter((m.source.role, m.target.role) for m in arguments if m.source and m.target)
    totals: Counter[str] = Counter()
    for (source, _), count in roles.items():
        totals[source] += count
    return {
        "sentences": len(pairs),
        "scored": sum(pair.similarity() is not None for pair in pairs),
        "similarity": mean_similarity(pairs, labelled=True),
        "unlabelled_similarity": mean_similarity(pairs, labelled=False),
        "frames": _counts(frames),
        "arguments": _counts(arguments),
        "roles": [
            {"source": source, "target": target, "count": count, "share": count / totals[source]}
            for (source, target), count in roles.most_common()
        ],
        "implicit": [
            {"sentence": index, **found}
            for index, pair in enumerate(pairs)
            for found in _implicit(pair)
        ],
    }


def mean_similarity(pairs: Sequence[PairMatch], *, labelled: bool) -> float | None:
    scores = [found.f1 for pair in pairs if (found := pair.similarity(labelled=labelled))]
    return fmean(scores) if scores else None


def _counts(matches: Sequence[FrameMatch | ArgumentMatch]) -> Json:
    return {
        "matched": sum(bool(match.source and match.target) for match in matches),
        "source_only": sum(match.target is None for match in matches),
        "target_only": sum(match.source is None for match in matches),
    }


def _implicit(pair: PairMatch) -> Iterator[Json]:
    for frame in pair.frames:
        for match in frame.arguments:
            if match.implicit:
                side = "source" if match.source else "target"
                yield {
                    "implicit_in": _OTHER[side],
                    "predicate": _predicate(getattr(frame, _OTHER[side])),
                    "argument": _filler(getattr(match, side), getattr(pair, side)),
                }


def pair_values(pair: PairMatch) -> Json:
    labelled, unlabelled = pair.similarity(), pair.similarity(labelled=False)
    return {
        "source": list(pair.source.words),
        "target": list(pair.target.words),
        "links": sorted(map(list, pair.links)),
        "similarity": labelled and labelled.f1,
        "precision": labelled and labelled.precision,
        "recall": labelled and labelled.recall,
        "unlabelled_similarity": unlabelled and unlabelled.f1,
        "frames": [_frame(match, pair) for match in pair.frames],
    }


def _frame(frame: FrameMatch, pair: PairMatch) -> Json:
    return {
        "source": frame.source and _predicate(frame.source),
        "target": frame.target and _predicate(frame.target),
        "overlap": frame.overlap,
        "arguments": [
            {
                "source": match.source and _filler(match.source, pair.source),
                "target": match.target and _filler(match.target, pair.target),
                "overlap": match.overlap,
                "implicit": match.implicit,
            }
            for match in frame.arguments
        ],
    }


def _predicate(event: Event) -> Json:
    predicate = event.frame.predicate
    return {"index": predicate.index, "text": predicate.text, "sense": predicate.sense}


def _filler(filler: Filler, sentence: Sentence) -> Json:
    return {
        "role": filler.role,
        "head": filler.pieces[0].head,
        "words": sorted(filler.words),
        "text": filler_text(filler, sentence),
        "linked": filler.linked,
    }


def filler_text(filler: Filler, sentence: Sentence) -> str:
    runs = groupby(enumerate(sorted(filler.words)), lambda each: each[1] - each[0])
    spans = ([word for _, word in run] for _, run in runs)
    return " … ".join(stretch(sentence, span[0], span[-1] + 1) for span in spans)


def as_text(figures: Json) -> str:
    """Format the result of `summary()` as text."""
    counted = {"Frames": figures["frames"], "Arguments of matched frames": figures["arguments"]}
    blocks = [
        headline(figures),
        table(
            ["", "Matched", "Source only", "Target only"],
            ([name, *counts.values()] for name, counts in counted.items()),
        ),
    ]
    if roles := figures["roles"]:
        rows = role_rows(roles[:_MOST_ROWS])
        blocks.append(table(ROLE_COLUMNS, rows) + _more(roles))
    implicit = figures["implicit"]
    lines = [
        printable(
            f"Sentence {each['sentence'] + 1}: the {each['implicit_in']}'s "
            f"'{each['predicate']['text']}' leaves out {each['argument']['role']} "
            f"'{each['argument']['text']}'"
        )
        for each in implicit[:_MOST_ROWS]
    ]
    blocks.append("\n".join([f"Implicit arguments: {len(implicit):,}", *lines]) + _more(implicit))
    return "\n\n".join(blocks)


ROLE_COLUMNS = ("Source role", "Target role", "Count", "% of source role")


def role_rows(roles: Sequence[Json]) -> list[list[str]]:
    cells = (
        (r["source"], r["target"], f"{r['count']:,}", f"{100 * r['share']:.0f}") for r in roles
    )
    return [list(map(printable, row)) for row in cells]


def headline(figures: Json) -> str:
    if figures["similarity"] is None:
        return "No sentence pair has frames to compare."
    return (
        f"Frame similarity {figures['similarity']:.3f}, or {figures['unlabelled_similarity']:.3f} "
        f"whatever the roles. Sentence pairs scored: {figures['scored']:,} of "
        f"{figures['sentences']:,}."
    )


def _more(rows: Sequence[Json]) -> str:
    left = len(rows) - _MOST_ROWS
    return f"\n… and {left:,} more, which JSON and HTML list" if left > 0 else ""
