from dataclasses import replace
from functools import cache

import pytest
import toy
from trees import is_projective_tree

import whodid
from whodid import Argument, Frame, Predicate, Sentence, WhodidError

TRAIN, TEST = toy.with_arguments(toy.corpus(120), span=None), toy.corpus(30, seed=1)
CLUSTERS = {"the": "00", "by": "010", "near": "011"} | dict.fromkeys(toy.NOUNS, "10")


@cache
def trained(**options):
    return whodid.train(TRAIN, **options)


def bare(sentence):
    return Sentence(
        sentence.words, frames=[Frame(Predicate(f.predicate.index)) for f in sentence.frames]
    )


def frames_of(model, sentences, **options):
    return [sentence.frames for sentence in model.label(sentences, **options)]


def saved(model, folder):
    model.save(folder)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("syntax", ["joint", "none", "gold", "supervised", "dmv", "dmv+c"])
def test_every_syntax_learns_and_survives_saving(syntax, tmp_path):
    model = trained(syntax=syntax)
    labelled = list(model.label(TEST))
    scores = whodid.score(TEST, labelled, match="head")
    assert scores.arguments.f1 > 95
    assert scores.with_senses.f1 > 95
    assert all(0 < a.probability <= 1 for s in labelled for a in s.frames[0].arguments)
    assert all(is_projective_tree(sentence.heads) for sentence in labelled)
    model.save(tmp_path / "model")
    assert list(whodid.load(tmp_path / "model").label(TEST)) == labelled


@pytest.mark.parametrize("features", ["coarse", "IG_B", "bjorkelund-en", "zhao-ca"])
def test_published_sets_learn(features):
    model = whodid.train(TRAIN, syntax="gold", features=features, clusters=CLUSTERS)
    assert whodid.score(TEST, model.label(TEST), match="head").arguments.f1 > 85


def test_a_users_templates_are_all_that_the_roles_see(tmp_path):
    (tmp_path / "mine.txt").write_text("pos(a) + side\n")
    model = whodid.train(TRAIN, syntax="none", features=tmp_path / "mine.txt")
    assert 30 < whodid.score(TEST, model.label(TEST)).arguments.f1 < 85  # it cannot tell passives


@pytest.mark.parametrize("syntax", ["joint", "supervised"])
def test_threads_do_not_change_a_bit(syntax, tmp_path):
    spanned = toy.corpus(400)
    one, four = (whodid.train(spanned, syntax=syntax, epochs=2, threads=n) for n in (1, 4))
    assert saved(one, tmp_path / "one") == saved(four, tmp_path / "four")


def test_the_seed_matters(tmp_path):
    assert saved(trained(seed=1), tmp_path / "a") != saved(trained(syntax="joint"), tmp_path / "b")


@pytest.mark.parametrize("syntax", ["joint", "dmv+c"])
def test_denied_layers_are_never_read(syntax):
    stripped = [Sentence(s.words, frames=s.frames, document=s.document) for s in TRAIN]
    model, blind = trained(syntax=syntax, use="none"), whodid.train(stripped, syntax=syntax)
    assert model.requires == blind.requires == set()
    assert frames_of(model, TEST) == frames_of(blind, map(bare, TEST))


def test_the_inputs_senses_and_roles_are_never_read():
    junk = (Argument("junk", head=0),)
    wrong = [
        replace(s, frames=[Frame(replace(f.predicate, sense="x.9"), junk) for f in s.frames])
        for s in TEST
    ]
    model = trained(syntax="joint")
    assert frames_of(model, wrong) == frames_of(model, TEST)


def test_company_and_threads_do_not_change_a_label():
    model = trained(syntax="joint")
    alone = [next(model.label([sentence], threads=1)) for sentence in TEST]
    assert list(model.label(TEST * 20, threads=3)) == alone * 20


def test_a_supervised_pipeline_labels_bare_words():
    labelled = list(trained(syntax="supervised", use="none").label(s.words for s in TEST))
    scores = whodid.score(TEST, labelled, match="span")
    assert min(scores.arguments.f1, scores.syntax.uas.f1) > 95
    assert (labelled[0].tags, labelled[0].lemmas) == (TEST[0].tags, TEST[0].lemmas)


def test_spans_without_heads_or_trees_are_enough():
    model = whodid.train(toy.with_arguments(toy.corpus(120), head=None), use="none")
    labelled = list(model.label(map(bare, TEST)))
    assert whodid.score(TEST, labelled, match="span").arguments.f1 > 90
    assert all(a.head in range(*a.span) for s in labelled for a in s.frames[0].arguments)


def test_spans_can_come_from_the_inputs_tree():
    model = trained(syntax="none")
    assert not any(a.span for s in model.label(TEST) for a in s.frames[0].arguments)
    by_oracle = model.label(TEST, spans="input-tree")
    assert whodid.score(TEST, by_oracle, match="span").arguments.f1 > 95
    with pytest.raises(WhodidError, match="no tree"):
        model.label(TEST, spans="tree")


def test_predicates_are_found_and_can_be_limited_to_verbs():
    def with_nominal(sentence):
        nouns = [Frame(Predicate(i)) for i, lemma in enumerate(sentence.lemmas) if lemma == "pilot"]
        return replace(sentence, frames=[*sentence.frames, *nouns])

    model = whodid.train(map(with_nominal, TRAIN), use="none")
    words = [["the", "pilot", "painted", "the", "lamp", "."]]
    for verbs_only, expected in [(False, ["pilot", "painted"]), (True, ["painted"])]:
        (frames,) = frames_of(model, words, verbs_only=verbs_only)
        assert [frame.predicate.text for frame in frames] == expected
    assert frames_of(model, words, predicates="given") == [()]


@pytest.mark.parametrize("use", ["lemma,pos", "none"])
def test_an_unseen_lemma_gets_a_sensible_sense(use):
    sentence = Sentence(
        ["the", "goat", "planted", "the", "crate"],
        lemmas=["the", "goat", "plant", "the", "crate"],
        tags=["DET", "NOUN", "VERB", "DET", "NOUN"],
        frames=[Frame(Predicate(2))],
    )
    assert frames_of(trained(use=use), sentence)[0][0].predicate.sense == "plant.01"


def test_core_roles_repeat_only_if_allowed():
    twice = toy.with_arguments(TRAIN, role="ARG1")
    for unique, most in [(True, 1), (False, 3), (None, 3)]:
        model = whodid.train(twice * 3, syntax="none", unique_roles=unique, epochs=3)
        assert max(len(frames[0].arguments) for frames in frames_of(model, TEST)) == most


def test_a_word_can_be_its_own_argument():
    reflexive = [
        replace(s, frames=[Frame(Predicate(1), (Argument("A0", head=1),))]) for s in TRAIN[:30]
    ]
    (frames,) = frames_of(whodid.train(reflexive), reflexive[0])
    assert [(a.role, a.head, a.span) for a in frames[0].arguments] == [("A0", 1, (1, 2))]


def test_raw_text_is_clustered_into_the_model(tmp_path):
    raw = tmp_path / "raw.txt"
    raw.write_text("the heron chased the eel .\n" * 3)
    model = whodid.train(TRAIN[:30], use="none", raw_text=raw)
    raw.unlink()
    assert b"heron" in saved(model, tmp_path / "model")["model.json"]


def test_blank_texts_keep_their_place():
    texts = ["Blue mugs, aisle nine.", "", "   ", "the owl chased the goat."]
    results = list(trained(use="none").label(texts))
    assert [sentence.document for sentence in results] == ["0", "1", "2", "3"]
    assert results[1].frames == results[2].frames == ()
    goat = results[3].frames[0].arguments[-1]
    assert "goat" in goat.text
    assert texts[3][goat.start : goat.end] == goat.text


def test_a_long_sentence_is_labelled_and_one_past_the_limit_refused():
    model, words = trained(use="none"), ["the", "owl", "chased", "the", "goat"]
    (sentence,) = model.label([["near"] * 395 + words])
    assert any(a.head == 399 and a.probability > 0 for a in sentence.frames[-1].arguments)
    with pytest.raises(WhodidError, match="limit for this model is 1,000"):
        list(model.label([words * 201]))


def test_a_missing_layer_is_named_with_its_remedy():
    with pytest.raises(WhodidError, match=r"layer 'lemma'.*`use='none'`"):
        list(trained(syntax="joint").label(map(bare, TEST)))
    for syntax in ("gold", "supervised"):
        with pytest.raises(WhodidError, match=r"layer 'tree'.*`syntax='joint'`"):
            whodid.train([replace(s, heads=None) for s in TRAIN], syntax=syntax)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"syntax": "latent"}, "Choose from joint"),
        ({"use": "lemma,tree"}, "cannot list 'tree'"),
        ({"select": "all"}, "Choose from none"),
        ({"em": "soft"}, "does not go with `syntax='joint'`"),
        ({"encoder": "any", "features": "coarse"}, "does not go with an encoder"),
        ({"epochs": 0}, "`epochs` cannot be 0"),
        ({"threads": 0}, "1 or more"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(WhodidError, match=message):
        whodid.train(TRAIN, **options)


def test_an_untuned_model_repeats_core_roles_if_its_data_does():
    model = whodid.train(toy.with_arguments(TRAIN[:40], role="ARG1"), syntax="none")
    assert min(len(frames[0].arguments) for frames in frames_of(model, TEST)) == 2


def test_a_partial_treebank_trains_a_parser():
    partial = [replace(s, heads=None, relations=None) if k % 2 else s for k, s in enumerate(TRAIN)]
    labelled = whodid.train(partial, syntax="supervised").label(TEST)
    assert whodid.score(TEST, labelled, match="head").syntax.uas.f1 > 95


def test_gold_columns_never_pass_for_predicted_ones(tmp_path):
    whodid.write(TRAIN, tmp_path / "train.conll09")
    with pytest.raises(WhodidError, match="read from the gold ones"):
        whodid.train(whodid.read(tmp_path / "train.conll09"), predicted_columns=True)


def test_a_predicted_tree_is_what_gets_scored(tmp_path):
    path = tmp_path / "test.conll09"
    whodid.write(TEST, path)
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    for row in filter(any, rows):
        row[3:12:2] = row[2], row[4], row[6], str(int(row[0]) - 1), "dep"
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
    model = whodid.train([path], syntax="supervised", predicted_columns=True, epochs=1)
    labelled = model.label(whodid.read(path, predicted_columns=True), spans="none")
    whodid.write(labelled, tmp_path / "out.conll09")
    assert whodid.score(whodid.read(path), whodid.read(tmp_path / "out.conll09")).syntax.uas.f1 < 20


def test_given_targets_survive_labelling(tmp_path):
    (tmp_path / "in.conll05").write_text(
        "owls NOUN (S1* - - (A0*)\nran VERB * 02 run (V*)\nlaps NOUN *) - - (A1*)\n"
    )
    labelled = trained(use="none").label(whodid.read(tmp_path / "in.conll05"))
    whodid.write(labelled, tmp_path / "out.conll05")
    assert next(whodid.read(tmp_path / "out.conll05")).frames[0].predicate.lemma == "run"


def test_placeholders_and_paths_are_not_labelled(tmp_path):
    with pytest.raises(WhodidError, match="no words"):
        list(trained(use="none").label([["_", "_", "_"]]))
    with pytest.raises(WhodidError, match="not a path"):
        list(trained(use="none").label(tmp_path))


def test_each_kind_of_em_gives_its_own_grammar(tmp_path):
    kinds = ("viterbi", "soft", "plain")
    models = [saved(whodid.train(TRAIN[:30], syntax="dmv", em=em), tmp_path / em) for em in kinds]
    grammars = [[data for name, data in m.items() if name.startswith("stages.0")] for m in models]
    assert grammars[0] != grammars[1] != grammars[2] != grammars[0]
