"""Explain a frame that the constituent labeller produced."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Floats, Ints
from whodid.core.sentence import Sentence
from whodid.families.constituents.candidates import Candidates
from whodid.families.constituents.classifier import Classifier, feature_weights
from whodid.families.constituents.crf import Crf
from whodid.families.constituents.features import Column
from whodid.families.constituents.templates import BIAS
from whodid.families.constituents.two_stages import TwoStages
from whodid.inference.constraints import Constraints
from whodid.inference.roles import NO_ROLE
from whodid.learn.features.murmur import NOTHING
from whodid.roles.evidence import NO_ROLE_NAME, Details, Evidence, Factor, Overruling, cited

_KERNEL = "A kernel compares the phrase with training examples, so its features have no weights."
_CHAIN = "The CRF's probabilities also count the labels of the neighbouring candidates."
_FILTERED = "Identification ruled the phrase out, so its roles were never compared."

# A linear score to show has a name, a classifier, its labels' names, and the two labels to compare.
_Comparison = tuple[str, Classifier, Sequence[str], int, int]


class Decisions(NamedTuple):
    """One frame's decisions. Label 0 is "no role", and label k is `roles[k - 1]`."""

    roles: Sequence[str]
    templates: Sequence[Sequence[str]]
    classifier: Classifier
    rules: Constraints
    is_reranked: bool
    candidates: Candidates
    log_probability: Floats  # [candidate, label], before any constraint
    labels: Ints
    columns: dict[str, Column]

    def features(self, row: int) -> list[str]:
        """Describe a candidate's features in words."""
        hashes, templates = self.candidates.hashes[row], self.templates
        values = {name: column.values[column.rows[row]] for name, column in self.columns.items()}
        return [
            " + ".join(name if name == BIAS else f"{name}={values[name]}" for name in templates[k])
            for k in np.flatnonzero(hashes != NOTHING).tolist()
        ]


def phrase_evidence(found: Decisions, sentence: Sentence) -> Evidence:
    """Return the evidence for one frame.

    `sentence` is the labeller's input, with all its predicates.
    """
    names = (NO_ROLE_NAME, *found.roles)
    candidates, labels = found.candidates, found.labels

    def details(row: int, rival: int) -> Details:
        log_p = found.log_probability[row]
        comparisons, notes = _comparisons(found.classifier, names, log_p, int(labels[row]), rival)
        texts, hashes, factors = found.features(row), candidates.hashes[row], []
        for name, classifier, sides, label, other in comparisons:
            if (weights := feature_weights(classifier, hashes[hashes != NOTHING])) is None:
                notes.append(_KERNEL)
                continue
            margins = weights[:, label] - weights[:, other]
            factors.append(Factor.of(name, (sides[label], sides[other]), texts, margins))
            notes += [_CHAIN] if isinstance(classifier, Crf) else []
        if log_p[labels[row]] == log_p.max():
            return Details(factors, (), notes)
        preferred = row, int(log_p.argmax())
        overrulings = _overrulings(found, sentence, candidates.spans, labels, preferred)
        return Details(factors, overrulings, notes)

    spans = [(start, end) for start, end in candidates.spans.tolist()]
    heads = [candidates.trees[0].heads[node] for node in candidates.nodes.tolist()]
    probabilities = np.exp(found.log_probability.astype(np.float64))
    return Evidence(names, spans, heads, probabilities, labels, details, of_phrases=True)


def _comparisons(
    classifier: Classifier, names: Sequence[str], log_probability: Floats, label: int, rival: int
) -> tuple[list[_Comparison], list[str]]:
    if not isinstance(classifier, TwoStages):
        return [("role", classifier, names, label, rival)], []
    is_argument, answers = int(label != NO_ROLE), (NO_ROLE_NAME, "an argument")
    first: _Comparison = (
        "identification",
        classifier.identifier,
        answers,
        is_argument,
        1 - is_argument,
    )
    roles = log_probability[1:]
    if roles.min() == roles.max():
        return [first], [_FILTERED] if len(roles) > 1 else []
    # The second stage knows only roles, so the likeliest other one stands in for "no role".
    ranked = dict.fromkeys([label, rival, *(1 + np.argsort(-roles, kind="stable")).tolist()])
    one, other, *_ = (k for k in ranked if k != NO_ROLE)
    return [first, ("labelling", classifier.labeller, names, one, other)], []


def _overrulings(
    decisions: Decisions, sentence: Sentence, spans: Ints, labels: Ints, preferred: tuple[int, int]
) -> list[Overruling]:
    """List what would break if one candidate got its likeliest label and the rest were kept.

    `preferred` is that candidate's row and label.
    """
    (row, likeliest), names, tried = preferred, (NO_ROLE_NAME, *decisions.roles), labels.copy()
    tried[row] = likeliest
    found = []
    for constraint, involved in decisions.rules.broken(tried, spans):
        other = next((k for k in involved if k != row), row)
        (start, end), role = spans[other].tolist(), names[tried[other]]
        phrase = cited(" ".join(sentence.words[start:end]), (start, end))
        if constraint == "overlap":
            reason = f"it would overlap the {role} {phrase}"
        elif constraint == "repeats":
            reason = f"a frame may have only one, and it went to {phrase}"
        elif other == row:
            reason = f"the frame would have no {role[2:]} for it to belong to"
        else:
            reason = f"the {role} {phrase} needs this as its {role[2:]}"
        found.append(Overruling(constraint, f"{names[likeliest]} is likeliest, but {reason}"))
    if found:
        return found
    name, reason = (
        ("reranker", "the reranker preferred another set of labels for the whole frame")
        if decisions.is_reranked
        else ("search", "the search did not keep a set of labels that has it")
    )
    return [Overruling(name, f"{names[likeliest]} is likeliest and legal, but {reason}")]
