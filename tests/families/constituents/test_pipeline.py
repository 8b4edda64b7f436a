"""``syntax='constituents'`` from end to end."""

import logging
from dataclasses import replace

import numpy as np
import pytest
import toy
from toy_phrases import corpus, parsed

import whodid
from whodid import Argument, Frame, Predicate, WhodidError
from whodid.cli.train import train as train_command
from whodid.core.phrases import Phrase
from whodid.inference.constraints import Constraints
from whodid.runtime.storage import load_folder, save_folder

TRAIN, TEST = corpus(40), corpus(15, seed=1)


def train(sentences=TRAIN, **options):
    return whodid.train(sentences, **{"syntax": "constituents", "threads": 1} | options)


def f1(model, gold=TEST, **options):
    return whodid.score(gold, model.label(gold, **options)).arguments.f1


@pytest.fixture(scope="module")
def model():
    return train()


@pytest.mark.parametrize(
    "options",
    [
        {"classifier": "maxent,one-against-all,two-stage", "inference": "none"},
        {"classifier": "svm", "inference": "ilp"},
        {"classifier": ["rrm", "pairwise"], "without": "pruning,support"},
        {"classifier": "crf"},
        {"classifier": "partial-tree", "without": "flat-kernel"},
        {"inference": "rerank"},
    ],
    ids=lambda options: " ".join(map(str, options.values())),
)
def test_each_method_learns_and_is_stored(options, tmp_path):
    model = train(**options)
    model.save(tmp_path / "m")
    assert f1(model) > 90
    assert list(whodid.load(tmp_path / "m").label(TEST)) == list(model.label(TEST))


def test_it_finds_predicates_and_senses_and_reads_no_gold(model):
    assert model.requires == {"phrases", "pos"}
    found = list(model.label(replace(sentence, frames=None) for sentence in TEST))
    assert whodid.score(TEST, found).with_senses.f1 > 95
    assert [s.frames for s in found] == [s.frames for s in model.label(TEST)]
    assert all(a.head in range(*a.span) for s in found for f in s.frames for a in f.arguments)


def test_threads_do_not_change_the_model(model):
    assert list(train(threads=2).label(TEST)) == list(model.label(TEST))


def test_position_needs_voice_as_one_feature(tmp_path):
    (tmp_path / "own.txt").write_text("position + voice + governing_category\n")
    core = [
        replace(s, frames=[replace(f, arguments=f.arguments[:1]) for f in s.frames])
        for s in TRAIN + TEST
    ]
    options = {"features": tmp_path / "own.txt"}
    assert f1(train(core, **options), core) == 100
    (tmp_path / "own.txt").write_text("position + voice\n")
    assert f1(train(core, without="voice", **options), core) < 50


@pytest.mark.parametrize("inference", ["beam", "ilp", "rerank"])
def test_no_output_breaks_a_constraint(inference, rng):
    roles = ["ARG0", "ARG1", "R-ARG2", "C-ARG1"]

    def noisy(sentence):
        spans = [phrase.span for phrase in sentence.phrases if phrase.label in ("NP", "PP")]
        arguments = [Argument(str(rng.choice(roles)), span=span) for span in spans]
        return replace(sentence, frames=[replace(sentence.frames[0], arguments=arguments)])

    def breaches(model):
        return {
            breach.constraint
            for sentence in model.label(TRAIN)
            for breach in Constraints.of(roles).broken(
                np.array([roles.index(a.role) + 1 for a in sentence.frames[0].arguments]),
                np.array([a.span for a in sentence.frames[0].arguments]),
            )
        }

    sentences = list(map(noisy, TRAIN))
    assert breaches(train(sentences, inference=inference)) == set()
    if inference == "beam":
        assert breaches(train(sentences, inference="none")) == {"overlap", "repeats", "bases"}
        assert breaches(train(sentences, without="repeats")) == {"repeats"}


def test_it_learns_from_parses_that_miss_arguments(caplog):
    flat = [replace(s, phrases=[Phrase("TOP", 0, len(s.words), None)]) for s in TRAIN[:10]]
    with caplog.at_level(logging.INFO, "whodid"):
        model = train(flat + TRAIN[10:], dev=TEST)
    arguments = [len(sentence.frames[0].arguments) for sentence in TRAIN]
    assert f"{100 * sum(arguments[10:]) / sum(arguments):.1f}% of the arguments" in caplog.text
    assert "F1 on `dev` is 100.00" in caplog.text
    assert f1(model, flat) == 0


def test_particles_join_the_predicate():
    text = "(S (NP (PRP She)) (VP (VBD turned) (NP (PRP it)) (PRT (RP off))))"
    sentence = parsed(text, (1, {"A0": (0, 1), "A1": (2, 3)}))
    frame = replace(sentence.frames[0], predicate=Predicate(1, particles=(3,)))
    (found,) = train([replace(sentence, frames=[frame])] * 5).label(sentence)
    assert found.frames[0].predicate.particles == (3,)
    assert [argument.role for argument in found.frames[0].arguments] == ["A0", "A1"]


def test_senses_read_the_tree_and_leave_a_files_dependencies_alone():
    def saw(verb_phrase, sense):
        sentence = parsed(f"(S (NP (PRP I)) (VP (VBD saw) {verb_phrase}))", (1, {"A0": (0, 1)}))
        frame = replace(sentence.frames[0], predicate=Predicate(1, sense=sense))
        return replace(sentence, frames=[frame], heads=[None, 0, 1, 2])

    alike = [
        saw("(NP (PRP her) (NN duck))", "see.01"),
        saw("(S (NP (PRP her)) (VP (NN duck)))", "see.02"),
    ]
    model = train(alike * 5)
    assert model.requires == {"phrases", "pos"}
    found = [(s.frames[0].predicate.sense, s.heads) for s in model.label(alike)]
    assert found == [(s.frames[0].predicate.sense, s.heads) for s in alike]


def test_entities_are_read_where_training_has_them():
    named = [replace(s, entities=["O"] * len(s.words)) for s in TRAIN]
    with pytest.raises(WhodidError, match="no named entities"):
        list(train(named).label(TEST))
    assert train(named, without="entities").requires == {"phrases", "pos"}


def test_odd_trees(model):
    deep = parsed("(S (NP (NN owl)) " + "(VP " * 1500 + "(VBD chased)" + ")" * 1501, 1)
    alone, unmarked = parsed("(VBD chased)", 0), parsed("(NP (NN owl))")
    found = [len(sentence.frames) for sentence in model.label([deep, alone, unmarked])]
    assert found == [1, 1, 0]
    assert next(model.label(alone)).frames[0].arguments == ()
    assert next(model.label(unmarked)).frames == ()


def test_evidence_adds_up_to_the_decision():
    _, senses, labeller = train(classifier="multinomial").stages
    evidence = labeller.decisions(senses.annotate(TEST[:1])[0], 0)
    names, hashes = evidence.features(0), evidence.candidates.hashes[0]
    weights = labeller.classifier.feature_weights(hashes[hashes != 0])
    assert {"bias", "type=NP", "previous_role=- + type=NP + position=before"} <= set(names)
    scores, found = weights.sum(0), evidence.log_probability[0]
    assert scores - scores[0] == pytest.approx(found - found[0], abs=1e-3)
    assert labeller.roles[evidence.labels[0] - 1] == TEST[0].frames[0].arguments[0].role


def test_the_command(tmp_path):
    whodid.write(TRAIN, tmp_path / "train.gold_conll")
    options = {"syntax": "constituents", "classifier": "svm,two-stage", "without": "path, voice"}
    train_command([str(tmp_path / "train.gold_conll")], output=str(tmp_path / "m"), **options)
    stored = load_folder(tmp_path / "m")["stages"][-1]
    assert stored["classifier"]["labeller"]["loss"] == "svm"
    assert not any("voice" in text or "path" in text for text in stored["features"]["templates"])


@pytest.mark.parametrize(
    "change", [{"roles": ["A0"]}, {"inference": "guess"}, {"constraints": ["none"]}]
)
def test_a_model_whose_parts_disagree_is_refused(model, tmp_path, change):
    model.save(tmp_path / "m")
    stored = load_folder(tmp_path / "m")
    stored["stages"][-1] |= change
    save_folder(tmp_path / "m", stored)
    with pytest.raises(WhodidError, match="damaged"):
        whodid.load(tmp_path / "m")


def reframed(**changes):
    return [replace(s, frames=[replace(f, **changes) for f in s.frames]) for s in TRAIN[:3]]


@pytest.mark.parametrize(
    ("sentences", "options", "message"),
    [
        (TRAIN, {"classifier": "svm,rrm"}, "both svm and rrm"),
        (TRAIN, {"classifier": "crf,pairwise"}, "crf cannot be pairwise"),
        (TRAIN, {"classifier": "subset-tree,one-stage"}, "cannot be one-stage"),
        (TRAIN, {"classifier": "subset-tree", "without": "tree-kernel,flat-kernel"}, "no kernel"),
        (TRAIN, {"without": "tree-kernel"}, "rrm has none"),
        (TRAIN, {"without": "paths"}, "compressed-paths"),
        (TRAIN, {"inference": "greedy"}, "rerank"),
        (TRAIN, {"features": "coarse"}, "for `syntax='constituents'`"),
        (TRAIN, {"syntax": "none", "inference": "ilp"}, "does not go with `syntax='none'`"),
        (TRAIN, {"unique_roles": False}, "does not go with `syntax='constituents'`"),
        (TRAIN, {"use": "none"}, "List pos"),
        (toy.corpus(3), {}, "no constituent tree"),
        (reframed(arguments=[Argument("A0", head=1)]), {}, "no argument's span"),
        (reframed(partial=True), {}, "every frame is partial"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes(sentences, options, message):
    with pytest.raises(WhodidError, match=message):
        train(sentences, **options)


def test_partial_frames_do_not_teach_that_an_unlisted_phrase_has_no_role():
    gaps = [replace(s, frames=[Frame(s.frames[0].predicate, partial=True)]) for s in TRAIN]
    assert f1(train(gaps * 2 + TRAIN, inference="rerank")) == 100


def test_words_alone_are_refused(model):
    with pytest.raises(WhodidError, match="no constituent tree"):
        list(model.label("Owls hunt mice."))
