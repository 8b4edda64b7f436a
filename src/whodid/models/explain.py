"""Finding the decisions that a user asks about, and explaining each."""

from collections.abc import Sequence

import numpy as np

from whodid.core.errors import WhodidError
from whodid.core.sentence import Predicate, Sentence, Span
from whodid.inference.roles import NO_ROLE
from whodid.models.explanation import Explanation
from whodid.roles.evidence import Evidence, Overruling, cited
from whodid.roles.stages import RoleStage

Choice = int | str | Span | None

_NO_CANDIDATE = (
    "pruning left it out, or it is no constituent of the tree, or it holds the predicate"
)


def decisions(
    stage: RoleStage,
    seen: Sentence,
    labelled: Sentence,
    predicate: Choice,
    argument: Choice,
    against: str | None,
) -> list[Explanation]:
    """`seen` is the stage's input, and `labelled` the model's output."""
    frames = _frames(labelled, predicate)
    places = None if argument is None else _places(labelled, argument)
    found = []
    for number, marked in frames:
        evidence = stage.evidence(seen, number)
        rival = _label_named(against, evidence.names)
        if places is None:
            wanted = (evidence.labels != NO_ROLE) | (evidence.probabilities.argmax(1) != NO_ROLE)
            rows = np.flatnonzero(wanted).tolist()
            found += [_explained(labelled, marked, evidence, row, rival) for row in rows]
        for span in places or ():
            rows = _rows_at(evidence, span, is_exact=isinstance(argument, tuple))
            found += [_explained(labelled, marked, evidence, row, rival) for row in rows]
            found += [] if rows else [_no_candidate(labelled, marked, span)]
    return found


def _frames(sentence: Sentence, choice: Choice) -> list[tuple[int, Predicate]]:
    every = list(enumerate(frame.predicate for frame in sentence.frames or ()))
    if choice is None:
        return every
    places = _places(sentence, choice)
    if chosen := [(k, p) for k, p in every if (p.index, p.index + 1) in places]:
        return chosen
    known = ", ".join(cited(p.text, (p.index, p.index + 1)) for _, p in every)
    raise WhodidError(
        f"{cited(_text(sentence, places[0]), places[0])} is not a predicate here",
        f"Choose from {known}, or mark it in the input" if known else "Mark it in the input",
        sentence.place,
    )


def _places(sentence: Sentence, choice: int | str | Span) -> list[Span]:
    """Words are matched whatever their case and spacing, wherever they stand."""
    words = ["".join(word.casefold().split()) for word in sentence.words]
    if isinstance(choice, str):
        wanted = "".join(choice.casefold().split())
        places = [
            (start, end)
            for start, word in enumerate(words)
            if wanted.startswith(word)
            for end in range(start + 1, min(start + len(wanted), len(words)) + 1)
            if "".join(words[start:end]) == wanted
        ]
    else:
        start, end = choice if isinstance(choice, tuple) else (int(choice), int(choice) + 1)
        places = [(start, end)] if 0 <= start < end <= len(words) else []
    if not places:
        name = "{}:{}".format(*choice) if isinstance(choice, tuple) else repr(choice)
        listed = " ".join(f"{word}[{k}]" for k, word in enumerate(sentence.words))
        raise WhodidError(f"{name} is not in the sentence", f"Choose from {listed}", sentence.place)
    return places


def _rows_at(evidence: Evidence, span: Span, is_exact: bool) -> list[int]:
    """Of the candidates that fit, those with a role; or else the one nearest to having one."""
    start, end = span
    if evidence.of_phrases and (is_exact or end > start + 1):
        return [row for row, other in enumerate(evidence.spans) if other == span]
    rows = [row for row, (low, high) in enumerate(evidence.spans) if low < end and start < high]
    with_roles = [row for row in rows if evidence.labels[row] != NO_ROLE]
    return with_roles or sorted(rows, key=lambda row: evidence.probabilities[row, NO_ROLE])[:1]


def _label_named(name: str | None, names: Sequence[str]) -> int | None:
    if name is None:
        return None
    if name in names[1:]:
        return names.index(name, 1)
    if name in ("none", names[NO_ROLE]):
        return NO_ROLE
    raise WhodidError(
        f"the model has no role {name!r}", f"Choose from none, {', '.join(names[1:])}"
    )


def _text(sentence: Sentence, span: Span) -> str:
    return " ".join(sentence.words[slice(*span)])


def _explained(
    sentence: Sentence, predicate: Predicate, evidence: Evidence, row: int, rival: int | None
) -> Explanation:
    label, probabilities = int(evidence.labels[row]), evidence.probabilities[row].tolist()
    others = sorted(set(range(len(probabilities))) - {label}, key=lambda k: (-probabilities[k], k))
    details = evidence.details(row, others[0] if rival is None or rival == label else rival)
    return Explanation(
        predicate=predicate,
        text=_text(sentence, evidence.spans[row]),
        span=evidence.spans[row],
        head=evidence.heads[row],
        role=None if label == NO_ROLE else evidence.names[label],
        probability=probabilities[label],
        runners_up={evidence.names[k]: probabilities[k] for k in others if probabilities[k] > 0},
        overrulings=tuple(details.overrulings),
        factors=tuple(details.factors),
        link_probability=details.link_probability,
        notes=tuple(details.notes),
    )


def _no_candidate(sentence: Sentence, predicate: Predicate, span: Span) -> Explanation:
    return Explanation(
        predicate=predicate,
        text=_text(sentence, span),
        span=span,
        head=None,
        role=None,
        probability=1.0,
        runners_up={},
        overrulings=(Overruling("pruning", f"it was never scored: {_NO_CANDIDATE}"),),
    )
