"""Stems and endings, learned from a word list or read from glosses."""

import itertools
import random

import pytest

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.learn.features.subwords import Subwords, split_by_glosses
from whodid.roles.feature_sets import best_set

SYLLABLES = ["".join(letters) for letters in itertools.product("kmnprstv", "aeiou")]
CASES = {"ARG0": ("ngka", "ERG"), "ARG1": ("", "ABS"), "ARG2": ("wurru", "DAT")}


def clauses(count, seed, *, is_glossed=False):
    """Three nouns in any order. Only their case tells their roles: an ending, or else a gloss."""
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        roles = rng.sample(list(CASES), 3)
        stems = ["".join(rng.choices(SYLLABLES, k=3)) for _ in roles]
        nouns = [(stem, *CASES[role]) for stem, role in zip(stems, roles, strict=True)]
        words = [stem if is_glossed else stem + ending for stem, ending, _ in nouns]
        glosses = [f"Gloss={stem}|Gloss={case}" for stem, _, case in nouns]
        arguments = tuple(Argument(role, head=head) for head, role in enumerate(roles))
        sentences.append(
            Sentence(
                (*words, "yungu"),
                morphology=(*glosses, "_") if is_glossed else None,
                frames=(Frame(Predicate(3), arguments),),
            )
        )
    return sentences


def test_endings_are_learned_from_words_alone_and_found_on_new_stems():
    stems = ["talo", "kirja", "koira", "pöytä", "juna", "vene", "silmu", "marsu", "hylly", "rinki"]
    subwords = Subwords.learn(stem + end for stem in stems for end in ("", "ssa", "lle", "ksi"))
    assert subwords.split("Kirjalle") == ("kirja", "lle")
    assert subwords.split("kirja") == ("kirja", "")
    assert subwords.split("metrossa") == ("metro", "ssa")
    assert Subwords.restore(subwords.store()) == subwords


@pytest.mark.parametrize("words", [[], ["1", "."], ["a"], ["aaaa"], ["x" * 5000, "ab"]])
def test_too_few_words_to_learn_from_leave_every_word_whole(words):
    subwords = Subwords.learn(words)
    assert [subwords.split(word).ending for word in ("", "houses", "x" * 5000)] == [""] * 3


@pytest.mark.parametrize(
    ("morphology", "parts"),
    [
        ("Gloss=see|Gloss=3SG|Gloss=PST|Morph=kala|Morph=pi", ("see", "3SG-PST")),
        ("Gloss=1sg|Gloss=go|Morph=ni|Morph=enda", ("go", "1sg")),
        ("Gloss=NEG", ("NEG", "NEG")),
        ("Gloss=see|Gloss=pst|Morph=kala|Morph=pi", ("kala", "pi")),
        ("Morph=ni|Morph=soma|Morph=je", ("soma", "ni-je")),
        ("Gloss=dog", ("dog", "")),
        ("Case=Nom|Number=Sing", None),
        ("_", None),
    ],
)
def test_glosses_and_morphemes_give_a_stem_and_an_ending(morphology, parts):
    assert split_by_glosses(morphology) == parts


@pytest.mark.parametrize(
    ("layers", "morphology", "chosen"),
    [
        ((), "Case=Nom", "subword"),
        (("pos",), "Gloss=dog", "default"),
        (("morph",), "Case=Nom", "default"),
        (("pos", "morph"), "Gloss=dog", "subword"),
    ],
)
def test_bare_and_glossed_words_get_the_subword_set(layers, morphology, chosen):
    sentence = Sentence(("a", "b"), morphology=("_", morphology))
    assert best_set([sentence], frozenset(layers)) == chosen


@pytest.mark.parametrize("is_glossed", [False, True])
def test_a_saved_model_reads_the_case_of_new_words_from_their_ending_alone(tmp_path, is_glossed):
    (tmp_path / "ending.txt").write_text("ending(a)\n")
    train, test = (clauses(150, seed, is_glossed=is_glossed) for seed in (0, 1))
    whodid.train(train, features=tmp_path / "ending.txt", syntax="none").save(tmp_path / "model")
    labelled = whodid.load(tmp_path / "model").label(test)
    assert whodid.score(test, labelled).arguments.f1 > 90


def test_only_a_set_that_reads_endings_learns_them():
    def has_subwords(features):
        model = whodid.train(clauses(10, 0), features=features, epochs=1)
        return model.stages[-1].scorer.featurizer.lexicon.subwords is not None

    assert [has_subwords(name) for name in (None, "default", "coarse")] == [True, False, False]
