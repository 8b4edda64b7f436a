"""Add to each factor the pairs of templates with the most information gain."""

from collections.abc import Sequence

import numpy as np

from whodid.core.arrays import runs
from whodid.core.sentence import Sentence
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.program import hash_text
from whodid.learn.features.selection import Observations, Selector
from whodid.learn.features.template_files import TemplateSet
from whodid.roles.feature_sets import FACTORS
from whodid.roles.layout import GoldRoles, Layout, role_inventory

SELECTIONS = ("none", "authors", "factors")
_SAMPLE = 1000
_AUTHORS_BUCKETS = 50


def select_bigrams(
    templates: TemplateSet,
    selection: str,
    sentences: Sequence[Sentence],
    lexicon: Lexicon,
    layers: frozenset[str],
) -> TemplateSet:
    """Add each factor's most informative bigrams, judged on the first sentences."""
    if selection == "none":
        return templates
    sample = sentences[:_SAMPLE]
    if not any(map(_has_arguments, sample)):
        sample = list(filter(_has_arguments, sentences))[:_SAMPLE]
    pairs, senses = _role_observations(sample), _sense_observations(sample)
    arguments = Observations(*(column[pairs.outcome > 0] for column in pairs))
    if selection == "authors":
        # The paper's authors count true arguments only, hash the outcomes into buckets, and share
        # one list among the factors.
        buckets = np.array([0, *map(hash_text, role_inventory(sample))]) % _AUTHORS_BUCKETS
        shared = arguments._replace(outcome=buckets[arguments.outcome])
        observed = dict.fromkeys(FACTORS, shared)
        observed["sense"] = senses._replace(outcome=senses.outcome % _AUTHORS_BUCKETS)
    else:
        # Links are never observed, so a role stands in for one.
        observed = {
            "role": pairs,
            "link": pairs._replace(outcome=np.minimum(pairs.outcome, 1)),
            "role-link": arguments,
            "sense": senses._replace(outcome=np.unique(senses.outcome, return_inverse=True)[1]),
        }
    selected: TemplateSet = {}
    for factor, unigrams in templates.items():
        if selection == "authors" and factor in FACTORS[1:] and unigrams == templates["role"]:
            selected[factor] = selected["role"]
        else:
            selector = Selector(unigrams, sample, lexicon, layers)
            selected[factor] = selector.with_best_bigrams(observed[factor])
    return selected


def _has_arguments(sentence: Sentence) -> bool:
    return any(frame.arguments for frame in sentence.frames or ())


def _role_observations(sentences: Sequence[Sentence]) -> Observations:
    """Return every pair whose label is known. A span with no head is placed at its first word."""
    label_of = {role: label for label, role in enumerate(role_inventory(sentences), 1)}
    labels, is_known = [], []
    for sentence in sentences:
        gold = GoldRoles.of(sentence, label_of)
        gold.labels[gold.headless[:, 0]] = gold.headless[:, 2]
        labels.append(gold.labels)
        words = range(len(sentence.words))
        is_known += [not f.partial or w in f.no_role for f in sentence.frames or () for w in words]
    layout = Layout.of(sentences)
    sizes = layout.lengths[layout.sentence]
    pairs = Observations(
        np.repeat(layout.sentence, sizes),
        np.repeat(layout.predicate, sizes),
        runs(np.zeros_like(sizes), sizes),
        np.concatenate(labels),
    )
    kept = np.array(is_known) | (pairs.outcome > 0)
    return Observations(*(column[kept] for column in pairs))


def _sense_observations(sentences: Sequence[Sentence]) -> Observations:
    layout = Layout.of(sentences)
    senses = [hash_text(f.predicate.sense or "") for s in sentences for f in s.frames or ()]
    return Observations(layout.sentence, layout.predicate, layout.predicate, np.array(senses))
