from collections import Counter
from math import log2

import numpy as np
import pytest
import toy

from whodid.families.templates.selection import select_bigrams
from whodid.learn.features import selection
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.selection import Firings, information_gain
from whodid.learn.features.templates import parse_template
from whodid.roles.feature_sets import FACTORS


def test_information_gain_is_the_papers_sum(rng):
    outcomes = rng.integers(3, size=40)
    one, other = (
        Firings(np.sort(rng.integers(40, size=60)), rng.integers(4, size=60)) for _ in "12"
    )
    events = [
        ((f, g), outcomes[i])
        for i, f in zip(*one, strict=True)
        for j, g in zip(*other, strict=True)
        if i == j
    ]
    features, values, n = Counter(f for f, _ in events), Counter(x for _, x in events), len(events)
    expected = sum(
        count / n * log2(count * n / (features[f] * values[x]))
        for (f, x), count in Counter(events).items()
    )
    assert information_gain(one.joined(other, 40), outcomes) == pytest.approx(expected)


def best_bigrams(how, monkeypatch):
    monkeypatch.setattr(selection, "BEST_BIGRAMS", 1)
    sentences, texts = toy.corpus(200), ["label(a)", "morph(p)", "lemma(p)", "pos(a)"]
    templates = dict.fromkeys([*FACTORS, "sense"], tuple(map(parse_template, texts)))
    layers = frozenset({"lemma", "pos", "morph", "label"})
    found = select_bigrams(templates, how, sentences, Lexicon.of(sentences, {}), layers)
    assert all(chosen[:4] == templates["role"] and len(chosen) == 5 for chosen in found.values())
    return {factor: set(chosen[-1].text.split(" + ")) for factor, chosen in found.items()}


def test_the_authors_share_one_list_and_select_senses_apart(monkeypatch):
    best = best_bigrams("authors", monkeypatch)
    assert best["role"] == best["link"] == best["role-link"] == {"label(a)", "morph(p)"}
    assert best["sense"] == {"lemma(p)", "morph(p)"}


def test_selecting_by_factor_also_rewards_finding_arguments(monkeypatch):
    best = best_bigrams("factors", monkeypatch)
    assert best["role"] == best["role-link"] == {"label(a)", "morph(p)"}
    assert best["link"] & {"pos(a)", "label(a)"}
