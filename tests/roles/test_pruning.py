"""Pruning on dependency trees, and training with it and the tutorial's features."""

from dataclasses import replace

import numpy as np
import pytest
import toy
from gradients import check_gradient, random_weights

import whodid
from whodid import Argument, Frame, Predicate, Sentence, WhodidError
from whodid.families.templates.scorer import Examples, TemplateScorer
from whodid.families.templates.selection import _role_observations
from whodid.families.templates.training import LabelledExamples
from whodid.inference.roles import loss_and_gradient
from whodid.learn import weights as hashed
from whodid.learn.features.featurizer import Dropout, Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.pruning import kept_pairs
from whodid.learn.features.template_files import built_in
from whodid.roles.decoder import RoleDecoder
from whodid.roles.feature_sets import FACTORS
from whodid.roles.layout import role_inventory

TRAIN, TEST = toy.corpus(60), toy.corpus(20, seed=1)
LAYERS = TRAIN[0].layers | {"predicates"}
AND = "Ann/N/1/nsubj sang/V/-/root and/C/3/cc ate/V/1/conj the/D/5/det figs/N/3/obj ./P/1/punct"


@pytest.mark.parametrize(
    "tree, predicate, denied, expected",
    [
        (AND, 1, "", "Ann sang"),
        (AND, 3, "", "Ann and ate figs"),
        (AND, 1, "label", "Ann sang ate"),
        (AND, 5, "", "Ann and ate the figs"),
        ("sat/V/-/ROOT on/IN/0/LOC a/D/3/NMOD mat/N/1/PMOD", 0, "", "sat on mat"),
        ("sat/V/-/ROOT on/IN/0/LOC a/D/3/NMOD mat/N/1/PMOD", 0, "pos", "sat on"),
        ("walk/N/-/root Ann/N/2/nsubj took/V/0/acl", 0, "", "walk Ann took"),
        ("say/V/-/root Ann/N/2/nsubj left/V/0/ccomp", 0, "", "say left"),
    ],
)
def test_the_rules(tree, predicate, denied, expected):
    words, tags, heads, relations = zip(*(word.split("/") for word in tree.split()), strict=True)
    sentence = Sentence(
        words,
        tags=tags,
        heads=[None if head == "-" else int(head) for head in heads],
        relations=relations,
        frames=[Frame(Predicate(predicate))],
    )
    assert np.array(words)[kept_pairs([sentence], LAYERS - {denied})].tolist() == expected.split()


def scorer_for(prunes):
    templates = {"role": built_in("default", LAYERS, FACTORS)["role"]}
    featurizer = Featurizer(templates, Lexicon.of(TRAIN, {}), LAYERS, prunes)
    return TemplateScorer(featurizer, np.zeros(4, np.float32))


def test_pruning_changes_no_candidates_score(rng):
    two_frames = replace(TRAIN[1], frames=(Frame(Predicate(0)), *TRAIN[1].frames))
    sentences = [TRAIN[0], replace(TRAIN[2], frames=()), two_frames, TRAIN[3]]
    weights, batch = random_weights(rng), np.array([3, 1, 2])
    whole, pruned = (
        scorer.potentials(weights, Examples.of(scorer.featurizer, sentences), batch)[0].role
        for scorer in map(scorer_for, (False, True))
    )
    kept = kept_pairs([sentences[k] for k in batch], LAYERS)
    assert 0 < kept.mean() < 1
    assert (whole[kept] == pruned[kept]).all()
    assert (pruned[~kept, 1:] < pruned[~kept, :1] - 1000).all()


def test_the_gradient_ignores_an_argument_that_was_pruned(rng, monkeypatch):
    monkeypatch.setattr(hashed.gradient_of, "__defaults__", (0.0,))
    (frame,), scorer = TRAIN[0].frames, scorer_for(True)
    lost = replace(frame, arguments=(*frame.arguments, Argument("ARG0", head=0)))
    decoder, batch = RoleDecoder(role_inventory(TRAIN)), np.arange(3)
    labelled = LabelledExamples(
        scorer.featurizer, [replace(TRAIN[0], frames=(lost,)), *TRAIN[1:3]], decoder
    )
    gold = np.concatenate([roles.labels for roles in labelled.gold]) * labelled.examples.kept
    weights = random_weights(rng)

    def loss():
        return loss_and_gradient(scorer.potentials(weights, labelled.examples, batch)[0], gold)[0]

    gradients = labelled.problem(scorer).gradients(weights, batch, Dropout())
    check_gradient(weights, loss, gradients, rng)


@pytest.mark.parametrize(
    "options",
    [{"syntax": "gold", "prune": True}, {"syntax": "joint"}, {"syntax": "none", "use": "none"}],
)
def test_the_tutorial_set_learns_and_survives_saving(options, tmp_path):
    model = whodid.train(TRAIN, features="tutorial", epochs=5, **options)
    labelled = list(model.label(TEST))
    assert whodid.score(TEST, labelled, match="head").arguments.f1 > 90
    model.save(tmp_path / "model")
    assert list(whodid.load(tmp_path / "model").label(TEST)) == labelled
    assert list(model.label([replace(TEST[0], frames=())])) != []


def test_a_users_voice_patterns_stay_with_the_model(tmp_path):
    sentences = [
        replace(s, words=[w.replace("was", "wurde") for w in s.words], morphology=None)
        for s in TRAIN[:20]
    ]
    passive = next(s for s in sentences if "wurde" in s.words)

    def features(**options):
        options |= {"syntax": "none", "features": tmp_path / "templates.txt", "epochs": 1}
        whodid.train(sentences, **options).save(tmp_path / "model")
        (found,) = whodid.load(tmp_path / "model").explain(passive, argument=1)
        return [feature.text for feature in found.factors[0].features]

    (tmp_path / "templates.txt").write_text("voice(p)\n")
    (tmp_path / "voice.txt").write_text("passive: wurde [/VERB]\n")
    assert "voice(p)=active" in features()
    assert "voice(p)=passive" in features(voice=tmp_path / "voice.txt")


def test_entities_are_read_only_where_a_set_uses_them():
    named = [replace(s, entities=["O"] * len(s.words)) for s in TRAIN[:10]]

    def reads(**options):
        return "entities" in whodid.train(named, syntax="none", epochs=1, **options).requires

    assert reads(features="tutorial")
    assert not reads()
    assert not reads(features="tutorial", use="pos")


def test_options_that_would_do_nothing_are_refused(tmp_path):
    (tmp_path / "voice.txt").write_text("$be = wurde\n")
    (tmp_path / "templates.txt").write_text("argument_set(p)\n")
    for options, cause in [
        ({"prune": True}, "`prune` needs a tree"),
        ({"prune": True, "encoder": "any"}, "`prune` does not go with an encoder"),
        ({"voice": tmp_path / "voice.txt"}, "no template reads the voice"),
        ({"features": tmp_path / "templates.txt"}, "templates.txt:1: .*give `frames`"),
    ]:
        with pytest.raises(WhodidError, match=cause):
            whodid.train(TRAIN, **options)


def test_selection_observes_no_unknown_pair():
    frame = Frame(Predicate(2), (Argument("ARG0", head=1),), partial=True, no_role=(3,))
    *_, words, outcomes = _role_observations([replace(TRAIN[0], frames=(frame,))])
    assert (words.tolist(), outcomes.tolist()) == ([1, 3], [1, 0])
