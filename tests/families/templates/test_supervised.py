from dataclasses import replace

import numpy as np
import pytest
import toy

from whodid.core.errors import WhodidError
from whodid.core.sentence import WORD_LAYERS, Sentence
from whodid.families.templates.syntax.stage import values_of
from whodid.families.templates.syntax.supervised import Series, train_syntax
from whodid.learn.features.lexicon import Lexicon
from whodid.roles import stages as stage_kinds
from whodid.runtime.storage import load_folder, save_folder
from whodid.runtime.threads import Workers

CORPUS, NEW = toy.corpus(30), toy.corpus(20, seed=1)
BARE = [Sentence(sentence.words) for sentence in NEW]
LEXICON = Lexicon.of(CORPUS, {word: f"{k:04b}" for k, word in enumerate(toy.NOUNS)})
KINDS = ["tagger", "morphology", "lemmatizer", "parser", "relations"]


def train(sentences, *given, threads=1):
    with Workers(threads) as workers:
        return train_syntax(sentences, LEXICON, frozenset(given), 0, workers)


def without(sentences, *layers):
    return [replace(s, **{WORD_LAYERS[layer]: None for layer in layers}) for s in sentences]


def accuracy(found, gold, layer):
    return np.equal(values_of(found, layer), values_of(gold, layer)).mean()


def saved(stages, folder):
    save_folder(folder, {"stages": [stage.store() for stage in stages]})
    return load_folder(folder)["stages"]


@pytest.fixture(scope="module")
def trained():
    return train(CORPUS, "clusters")


@pytest.mark.parametrize("layer", WORD_LAYERS)
def test_every_layer_is_predicted_from_bare_words(trained, layer):
    stages, jackknifed = trained
    assert accuracy(Series(stages).annotate(BARE), NEW, layer) > 0.95
    assert accuracy(jackknifed, CORPUS, layer) > 0.9


def test_jackknifing_leaves_words_and_frames_alone(trained):
    assert without(trained[1], *WORD_LAYERS) == without(CORPUS, *WORD_LAYERS)


def test_no_gold_layer_survives_jackknifing():
    odd = Sentence(
        ["the", "owl", "."],
        lemmas=["odd"] * 3,
        tags=["odd"] * 3,
        morphology=["odd"] * 3,
        heads=[None, 0, 0],
        relations=["odd"] * 3,
        document="odd",
    )
    found = train([*CORPUS, odd])[1][-1]
    assert "odd" not in (*found.lemmas, *found.tags, *found.morphology, *found.relations)
    assert found.heads[0] is not None


def test_no_stage_reads_a_layer_that_is_to_be_predicted(trained):
    misleading = [
        replace(
            s,
            lemmas=s.lemmas[::-1],
            tags=s.tags[::-1],
            morphology=s.morphology[::-1],
            heads=[None] * len(s.words),
            relations=s.relations[::-1],
        )
        for s in NEW
    ]
    series = Series(trained[0])
    found = [replace(s, frames=None, document=None) for s in series.annotate(misleading)]
    assert found == series.annotate(BARE)


@pytest.mark.parametrize(
    "given, absent, kinds",
    [
        (["pos"], [], ["morphology", "lemmatizer", "parser", "relations"]),
        (["lemma", "morph"], ["label"], ["tagger", "parser"]),
        ([], ["pos"], ["morphology", "lemmatizer", "parser", "relations"]),
        ([], ["pos", "morph", "lemma", "label"], ["parser"]),
    ],
)
def test_a_stage_for_each_layer_that_is_there_and_not_given(given, absent, kinds):
    stages, jackknifed = train(without(CORPUS, *absent), *given)
    assert [stage.kind for stage in stages] == kinds
    known = set(given)
    for stage in stages:
        assert stage.requires <= known
        known |= stage.provides
    assert {sentence.layers for sentence in jackknifed} == {frozenset(known)}
    assert all(accuracy(jackknifed, CORPUS, layer) == 1 for layer in given)
    found = Series(stages).annotate(without(NEW, *(WORD_LAYERS.keys() - given)))
    assert accuracy(found, NEW, "tree") > 0.9


@pytest.mark.parametrize("rest", [[], without(CORPUS[1:9], *WORD_LAYERS), [Sentence([])]])
def test_one_annotated_sentence_is_enough_to_run(rest):
    stages, jackknifed = train([CORPUS[0], *rest])
    assert {sentence.layers for sentence in jackknifed} == {frozenset(WORD_LAYERS)}
    assert Series(stages).annotate([Sentence(CORPUS[0].words)])[0].heads == CORPUS[0].heads


def test_a_sentence_gets_the_same_in_any_company(trained):
    series, sentences = Series(trained[0]), [Sentence([]), Sentence(["🙂"]), *BARE[:3]]
    assert series.annotate(sentences) == [series.annotate([s])[0] for s in sentences]
    assert series.annotate([]) == []


def test_the_thread_count_changes_no_bit(trained):
    stages, jackknifed = train(CORPUS, "clusters", threads=3)
    assert jackknifed == trained[1]
    np.testing.assert_equal([s.store() for s in stages], [s.store() for s in trained[0]])


def test_restored_stages_predict_the_same(trained, tmp_path):
    stages = trained[0]
    stored = zip(KINDS, saved(stages, tmp_path / "model"), strict=True)
    restored = [stage_kinds.KINDS[kind].restore(state, LEXICON) for kind, state in stored]
    assert Series(restored).annotate(BARE) == Series(stages).annotate(BARE)


@pytest.mark.parametrize(
    "kind, damage",
    [
        ("tagger", lambda s: s.update(tags=[])),
        ("tagger", lambda s: s.update(tags=["X"] * 512)),
        ("tagger", lambda s: s["weights"].update(bits=23)),
        ("morphology", lambda s: s["chooser"].update(options=[["NOUN", []]])),
        ("lemmatizer", lambda s: s.update(bases=[["NOUN", [["owls", 1]]]])),
        ("parser", lambda s: s.update(head_classes=[1] * 511)),
        ("parser", lambda s: s["features"]["templates"].pop("sibling")),
    ],
)
def test_a_damaged_stage_is_refused(trained, kind, damage):
    stored = trained[0][KINDS.index(kind)].store()
    damage(stored)
    with pytest.raises(ValueError):
        stage_kinds.KINDS[kind].restore(stored, LEXICON)


@pytest.mark.parametrize("layer, given", [("tree", []), ("pos", ["pos"])])
def test_a_missing_layer_is_named(layer, given):
    with pytest.raises(WhodidError, match=f"the layer '{layer}'"):
        train(without(CORPUS, layer), *given)
