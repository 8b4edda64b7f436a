from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import toy
from gradients import check_gradient, random_weights
from pytest import approx
from scipy.special import logsumexp
from trees import is_projective_tree, projective_trees

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.families.templates.syntax.lemmatizer import train_lemmatizer
from whodid.families.templates.syntax.parser import projectivized, train_parser, tree_rows
from whodid.families.templates.syntax.stage import Training, values_of
from whodid.families.templates.syntax.tagger import train_tagger
from whodid.learn.features.featurizer import Dropout
from whodid.learn.features.lexicon import Lexicon
from whodid.runtime.threads import Workers

CORPUS = toy.corpus(30)
WORDS = Training(lexicon=Lexicon.of(CORPUS, {}), layers=frozenset(), seed=0, workers=Workers(1))
TAGS = WORDS.reading("pos")
SHORT = Sentence(["owls", "the", "moved", "old", "owl"], tags=["NOUN", "DET", "VERB", "ADJ", "X"])


def outcome(model, sentences, gold, dropout=0.0):
    corpus, batch = model.featurizer.encode(sentences), np.arange(len(sentences))
    return model.loss_and_gradients(corpus, batch, np.array(gold), Dropout(dropout, 1), least=0)


@pytest.fixture
def tagger(rng):
    return replace(train_tagger(CORPUS, WORDS), weights=random_weights(rng))


@pytest.fixture
def parser(rng):
    return replace(train_parser(CORPUS, TAGS), weights=random_weights(rng))


@pytest.mark.parametrize("dropout", [0, 0.3])
def test_the_taggers_gradient_matches_finite_differences(tagger, dropout, rng):
    gold = [tagger.tags.index(tag) for tag in values_of(CORPUS[:3], "pos")]
    asked = tagger, CORPUS[:3], gold, dropout
    check_gradient(tagger.weights, lambda: outcome(*asked)[0], outcome(*asked)[1], rng)


@pytest.mark.parametrize("dropout", [0, 0.3])
def test_the_parsers_gradient_matches_finite_differences(parser, dropout, rng):
    gold = np.concatenate([tree_rows(sentence.heads) for sentence in CORPUS[:3]])
    asked = parser, CORPUS[:3], gold, dropout
    check_gradient(parser.weights, lambda: outcome(*asked)[0], outcome(*asked)[1], rng)


def test_the_probabilities_of_all_taggings_sum_to_one(tagger):
    every = product(range(len(tagger.tags)), repeat=2)
    losses = [outcome(tagger, [Sentence(["the", "owl"])], gold)[0] for gold in every]
    assert logsumexp(-np.array(losses)) == approx(0, abs=1e-4)


def test_the_parser_gives_the_tree_of_least_risk_under_its_own_likelihood(parser):
    trees = projective_trees(5)
    shares = np.exp([-outcome(parser, [SHORT], tree_rows(tree))[0] for tree in trees])
    assert shares.sum() == approx(1, abs=1e-4)
    heads = np.array([tree_rows(tree)[:, 0] for tree in trees])
    expected_right = (heads[:, None] == heads).sum(2) @ shares
    assert parser.annotate([SHORT])[0].heads == trees[expected_right.argmax()]


def test_projectivizing_keeps_as_many_arcs_as_any_tree_could():
    def kept(tree, heads):
        return sum(a == b for a, b in zip(tree, heads, strict=True))

    for heads in product([None, *range(4)], repeat=4):
        try:
            Sentence(list("abcd"), heads=heads)
        except WhodidError:  # a cycle
            continue
        found = projectivized(heads)
        assert is_projective_tree(found)
        if heads.count(None) == 1:
            assert kept(found, heads) == max(kept(tree, heads) for tree in projective_trees(4))


@pytest.mark.parametrize(
    "heads, expected",
    [
        ((1, 2, None, 4, 1), (1, 2, None, 4, 2)),  # an extraposed phrase is lifted
        ((1, None, 3, None), (1, None, 3, 1)),  # a second root joins the first
    ],
)
def test_the_parser_learns_trees_that_it_cannot_build(heads, expected):
    sentence = Sentence(list("abcde")[: len(heads)], heads=heads)
    assert train_parser([sentence] * 5, WORDS).annotate([sentence])[0].heads == expected


def test_the_parser_refuses_a_sentence_past_the_limit(parser):
    with pytest.raises(WhodidError, match="1,001 words"):
        parser.annotate([Sentence(["owl"] * 1001, tags=["NOUN"] * 1001)])


@pytest.mark.parametrize("count", [300, 520])
def test_hundreds_of_tags(count):
    sentences = [
        Sentence([f"w{k}" for k in numbers], tags=[f"T{k}" for k in numbers])
        for numbers in np.arange(count).reshape(-1, 10)
    ]
    found = train_tagger(sentences, replace(WORDS, effort=0.1)).annotate(sentences)
    right = np.equal(values_of(found, "pos"), values_of(sentences, "pos"))
    assert right.mean() > 0.9


def test_lemmas_follow_the_tag_and_keep_capitals_where_its_lemmas_do():
    def sentence(*rows):
        words, tags, *lemmas = zip(*map(str.split, rows), strict=True)
        return Sentence(words, tags=tags, lemmas=lemmas[0] if lemmas else None)

    seen = sentence("saw V see", "saw N saw", "Cats N cat", "dogs N dog", "Jones P Jones")
    asked = sentence("saw V", "saw N", "Hens N", "Mills P", "Ugh X")
    (found,) = train_lemmatizer([seen], TAGS).annotate([asked])
    assert found.lemmas == ("see", "saw", "hen", "Mills", "Ugh")
