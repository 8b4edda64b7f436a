"""Measuring agreement between annotators, with symmetric F1 and Cohen's kappa."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Sentence, extent_of
from whodid.core.spelling import standard_role
from whodid.formats.corpus import read
from whodid.formats.project.labels import SETTLED, entries
from whodid.formats.registry import format_of_ending
from whodid.metrics.counts import Counts
from whodid.metrics.report import table
from whodid.roles.partial_labels import unknown_words
from whodid.tasks.suggest import identity_of

Json = dict[str, Any]
Table = Counter[tuple[Any, Any]]  # This counts how often two annotators made each pair of choices.


def agreement_in(files: Sequence[str], format: str | None) -> list[Json]:
    """Return the agreement of each pair of annotators in some files.

    Sentences are paired by their text, in any order. A project may hold several annotators.
    """
    by_sentence: dict[tuple[str, int], dict[str, Sentence]] = defaultdict(dict)
    for number, file in enumerate(files):
        seen: Counter[str] = Counter()
        name = f"{file} (again)" if file in files[:number] else file
        for sentence, labels in _labels_in(file, name, format, is_alone=len(files) == 1):
            seen[text := identity_of(sentence)] += 1
            by_sentence[text, seen[text]] |= labels
    if not (pairs := agreement_of(list(by_sentence.values()))):
        raise WhodidError(
            "no sentence was labelled by two annotators, and split into the same words",
            "Give two files of the same sentences, or a project in which two have worked",
        )
    return pairs


def _labels_in(
    file: str, name: str, format: str | None, *, is_alone: bool
) -> Iterator[tuple[Sentence, dict[str, Sentence]]]:
    if (format or format_of_ending(file)) != "project":
        yield from ((s, {} if s.frames is None else {name: s}) for s in read(file, format))
        return
    prefix = "" if is_alone else f"{name}: "
    for entry in entries(file):
        yield entry.sentence, {prefix + who: s for who, s in entry.done.items() if who != SETTLED}


def agreement_of(labels: Sequence[Mapping[str, Sentence]]) -> list[Json]:
    """Return the agreement of each pair of annotators who share a sentence.

    Each item of `labels` maps annotators' names to their labelling of one sentence.
    """
    shared: dict[tuple[str, str], list[tuple[Sentence, Sentence]]] = defaultdict(list)
    for by_annotator in labels:
        for one, other in combinations([name for name in by_annotator if name != SETTLED], 2):
            shared[one, other].append((by_annotator[one], by_annotator[other]))
    found = []
    for names, pairs in shared.items():
        if alike := [(one, other) for one, other in pairs if one.words == other.words]:
            counts = {"sentences": len(alike), "split_differently": len(pairs) - len(alike)}
            found.append({"annotators": list(names), **counts, **_between(alike)})
    return found


def _between(pairs: list[tuple[Sentence, Sentence]]) -> Json:
    """Compare two annotators' labels.

    Arguments are compared on the predicates that both marked, at words whose role both know.
    """
    every = [a for pair in pairs for s in pair for f in s.frames or () for a in f.arguments]
    by_span = all(argument.span for argument in every)
    predicates, senses, words = Table(), Table(), Table()
    roles: dict[str, Counts] = defaultdict(Counts)
    for pair in pairs:
        one, other = ({f.predicate.index: f for f in s.frames or ()} for s in pair)
        length = len(pair[0].words)
        for word in range(length):
            if all(
                word in side or not s.partial for side, s in zip((one, other), pair, strict=True)
            ):
                predicates[word in one, word in other] += 1
        for frames in ((one[at], other[at]) for at in one.keys() & other.keys()):
            if all(frame.predicate.sense for frame in frames):
                senses[frames[0].predicate.sense, frames[1].predicate.sense] += 1
            known = ~(unknown_words(frames[0], length) | unknown_words(frames[1], length))
            first, second = (
                {item for item in _items(frame, rival) if known[item[1] : item[2]].any()}
                for frame, rival in (frames, frames[::-1])
            )
            for item in first | second:
                roles[item[0]] += Counts(item in first & second, item in first, item in second)
            labels = [
                {w: r for r, *span in sorted(items) for w in range(*span)}
                for items in (first, second)
            ]
            words.update((labels[0].get(w), labels[1].get(w)) for w in range(length) if known[w])
    marked = Counts(
        predicates[True, True],
        *(sum(n for k, n in predicates.items() if k[side]) for side in (0, 1)),
    )
    same_sense = sum(count for (one, other), count in senses.items() if one == other)
    return {
        "match": "span" if by_span else "head, where a side has no span",
        "predicates": _figures(marked, predicates),
        "senses": _figures(Counts(same_sense, senses.total(), senses.total()), senses),
        "arguments": _figures(sum(roles.values(), Counts()), words),
        "roles": {k: _figures(roles[k], _of_role(words, k)) for k in sorted(roles)},
    }


def _items(frame: Frame, rival: Frame) -> Iterator[tuple[str, int, int]]:
    """Yield a frame's arguments as (role, start, end).

    If the rival frame marks only a head inside a span, the span counts as that word.
    """
    heads = [a.head for a in rival.arguments if a.span is None and a.head is not None]
    for argument in frame.arguments:
        start, end = extent_of(argument)
        inside = [head for head in heads if start <= head < end and argument.head in (None, head)]
        yield (
            standard_role(argument.role),
            *((inside[0], inside[0] + 1) if inside else (start, end)),
        )


def _of_role(choices: Table, role: str) -> Table:
    found = Table()
    for (one, other), count in choices.items():
        found[one == role, other == role] += count
    return found


def kappa(choices: Table) -> float | None:
    """Return Cohen's kappa, or None if both annotators always make the same single choice."""
    first, second, total = Counter[Any](), Counter[Any](), choices.total()
    for (one, other), count in choices.items():
        first[one] += count
        second[other] += count
    agreed = sum(count for (one, other), count in choices.items() if one == other)
    by_chance = sum(first[choice] * second[choice] for choice in first)
    return (agreed * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None


def _figures(counts: Counts, choices: Table) -> Json:
    each = {"both": int(counts.correct), "first": int(counts.system), "second": int(counts.gold)}
    return {
        "f1": counts.f1 if counts.system + counts.gold else None,
        "kappa": kappa(choices),
        **each,
    }


def as_text(pair: Json) -> str:
    rows = {name.title(): pair[name] for name in ("predicates", "senses", "arguments")}
    rows |= {f"  {role}": figures for role, figures in pair["roles"].items()}
    cells = [[name, *("-" if v is None else v for v in row.values())] for name, row in rows.items()]
    left_out = pair["split_differently"]
    return "\n".join(
        [
            f"{' and '.join(pair['annotators'])}: {pair['sentences']:,} sentences, "
            f"arguments matched by {pair['match']}"
            + (f"; {left_out:,} more are split into different words" if left_out else ""),
            table(["", "F1", "Kappa", "Both", "First", "Second"], cells),
        ]
    )
