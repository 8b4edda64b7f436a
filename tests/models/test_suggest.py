"""Choosing what to label next, and the way from a suggestion to training."""

import json
import logging
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import toy
import toy_phrases
from typer.testing import CliRunner

import whodid
from whodid import Frame, Predicate, Sentence, WhodidError
from whodid.cli import app
from whodid.models.english import english
from whodid.roles.stages import RoleMarginals
from whodid.tasks.suggest import suggest
from whodid.tasks.uncertainty import Uncertainty, choose, uncertainty_of

TRAIN = toy.corpus(40)
POOL = list({s.words: s for s in toy.corpus(30, seed=1)}.values())
WORDS = [sentence.words for sentence in POOL]
TEXT = "The kids ran the marathon. She gave up smoking last year. Hello.\n"


@pytest.fixture(scope="module")
def model():
    return whodid.train(TRAIN, use="none", epochs=4, threads=1)


def command(*arguments):
    return CliRunner().invoke(app, ["suggest", *map(str, arguments)], catch_exceptions=False).stdout


def belief(predicate, *rows):
    return RoleMarginals(predicate, np.arange(len(rows)), np.array(rows))


SURE, TORN = [1.0, 0, 0], [0.5, 0.5, 0]


def test_doubt_comes_first_and_easy_predicates_dilute_it():
    torn = belief(0, SURE, TORN)
    uncertainties = [
        uncertainty_of(["a", "b"], []),
        uncertainty_of(["c", "d"], [belief(0, SURE, [0.1, 0, 0.9])]),
        uncertainty_of(["e", "f"], [torn, belief(1, SURE, SURE)]),
        uncertainty_of(["g", "h"], [torn]),
    ]
    assert choose(uncertainties, 9) == [3, 2, 1, 0]


def test_a_near_copy_gives_way_to_something_else():
    copy = uncertainty_of(["hunt", "mice"], [belief(0, SURE, TORN)])
    other = uncertainty_of(["we", "sing"], [belief(1, [0.52, 0, 0.48], SURE)])
    assert choose([copy, copy, other], 3) == [0, 2, 1]


def test_the_lazy_choice_is_the_greedy_one(rng):
    topics = [rng.choice(12, 3, replace=False).tolist() for _ in range(40)]
    uncertainties = [
        Uncertainty({topic: rng.random() for topic in sentence_topics}, sentence_topics)
        for sentence_topics in topics
    ]
    shared, expected = Counter(topic for sentence_topics in topics for topic in sentence_topics), []

    def gain(index):
        return sum(
            amount * math.sqrt(shared[topic]) / (1 + sum(topic in topics[k] for k in expected))
            for topic, amount in uncertainties[index].amounts.items()
        )

    for _ in range(15):
        expected.append(max(set(range(40)) - set(expected), key=gain))
    assert choose(uncertainties, 15) == expected


@pytest.mark.parametrize("kind", ["templates", "encoder", "constituents"])
@pytest.mark.parametrize("predicates", ["given", "find"])
def test_beliefs_are_those_behind_the_labels(model, kind, predicates):
    pool = toy_phrases.corpus(4, seed=2)
    if kind == "encoder":
        model = english()
        pool.append(Sentence(("Owls", "hunt", "mice", ".") * 60, frames=(Frame(Predicate(233)),)))
    elif kind == "constituents":
        model = whodid.train(toy_phrases.corpus(20), syntax="constituents", threads=1)
    found, roles = model.role_marginals(pool, predicates), model.roles
    checked = 0
    for sentence_beliefs, sentence in zip(
        found, model.label(pool, predicates=predicates), strict=True
    ):
        for (predicate, heads, probability), frame in zip(
            sentence_beliefs, sentence.frames, strict=True
        ):
            assert predicate == frame.predicate.index
            assert probability.sum(1) == pytest.approx(1, abs=1e-3)
            for argument in frame.arguments:
                chance = probability[heads == argument.head, 1 + roles.index(argument.role)]
                if kind == "encoder":  # its output is calibrated, and counts the span too
                    assert chance.max() > 0.15
                else:
                    assert np.isclose(chance, argument.probability, atol=1e-3).any()
                checked += 1
    assert checked >= 8


def test_an_unfamiliar_construction_is_suggested_first(model):
    odd = ("near", "the", "lamp", "the", "goat", "chased")
    familiar = [sentence.words for sentence in TRAIN]
    assert suggest([*familiar, odd], model=model, count=1)[0].words == odd


def test_only_frames_are_guessed_and_gold_roles_are_not_read(model):
    found = suggest(WORDS, model=model, count=5, threads=1)
    assert [s.layers for s in found] == [frozenset()] * 5
    assert all(s.extra == {"unchecked": True} and s.frames[0].arguments for s in found)
    again = suggest(POOL, model=model, count=5, ignore_roles=True, predicates="find", threads=2)
    assert [(s.words, s.frames) for s in again] == [(s.words, s.frames) for s in found]
    assert all(sentence.tags for sentence in again)


def test_given_predicates_are_kept(model):
    marked = Sentence(WORDS[0], frames=(Frame(Predicate(0)),))
    assert [f.predicate.index for f in suggest([marked], model=model)[0].frames] == [0]
    found = suggest([marked], model=model, predicates="find")[0].frames
    assert [f.predicate.index for f in found] == [POOL[0].frames[0].predicate.index]


def test_what_is_skipped(model, caplog):
    caplog.set_level(logging.INFO)
    respelt = Sentence((WORDS[0][0].upper() + WORDS[0][1], *WORDS[0][2:]))
    pool = [WORDS[0], WORDS[1], WORDS[1], POOL[2], ("owl",) * 51, (), WORDS[3]]
    found = suggest(pool, model=model, labelled=[respelt])
    assert {sentence.words for sentence in found} == {WORDS[1], WORDS[3]}
    assert "1 already labelled, 1 repeated, 1 with roles" in caplog.text
    assert "1 too long" in caplog.text
    assert "2 of the 25 asked for" in caplog.text


def test_the_sample_follows_the_seed(model):
    def drawn(seed):
        return {s.words for s in suggest(WORDS, model=model, count=5, sample=5, seed=seed)}

    assert drawn(0) == drawn(0) != drawn(1)


@pytest.mark.parametrize(
    ("pool", "options", "message"),
    [
        ("", {}, "no sentence to suggest"),
        (POOL, {}, "with roles of their own"),
        (WORDS, {"count": 0}, "`count` cannot be 0"),
        (WORDS, {"sample": 3}, "less than `count`"),
        (WORDS, {"max_words": 5000}, "`max_words` cannot be"),
        (WORDS, {"predicates": "all"}, "`predicates` cannot be"),
        (WORDS, {"labelled": [3]}, "holds an item of type int"),
    ],
)
def test_mistakes(model, pool, options, message):
    with pytest.raises(WhodidError, match=message):
        suggest(pool, model=model, **options)


def test_a_round_of_labelling(model, tmp_path):
    folder, text, first, second = (tmp_path / n for n in ("m", "t.txt", "1.sheet", "2.sheet"))
    model.save(folder)
    text.write_text("".join(" ".join(words) + "\n" for words in WORDS))
    options = text, "-m", folder, "--split", "spaces"
    command(*options, "-n", 6, "-o", first)
    with pytest.raises(WhodidError, match="nothing to train on"):
        whodid.train(first)
    command(*options, "-n", 6, "-o", first)  # nobody has touched it yet

    sheet = first.read_text().replace("status: unchecked", "status: done", 4)
    sheet = sheet.replace("ARG0", "doer").replace("roles:", "roles: unseen")
    before, _, after = sheet.rpartition("[ARG1 ")
    assert "status: unchecked" in before
    first.write_text(f"{before}[unseen {after}")
    retrained = whodid.train(first, syntax="none", epochs=4, threads=1)
    assert {"doer", "unseen"} & set(retrained.roles) == {"doer"}

    command(*options, "-n", 99, "--labelled", first, "-o", second)
    both = first.read_text() + second.read_text()
    offered = [
        tuple(line.split()[1:]) for line in both.splitlines() if line.startswith("sentence:")
    ]
    assert sorted(offered) == sorted(WORDS)


def test_the_bundled_model_on_raw_text(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    sheet = command(tmp_path / "a.txt", "-n", 2)
    assert "[ARG0 The *kids] [V=run." in sheet
    assert "Hello" not in sheet
    assert " ARGM-CAU " in sheet  # a role that the model knows, and has not used here
    (tmp_path / "a.sheet").write_text(sheet.replace("status: unchecked", "status: done"))
    expected = {s.words: s for s in whodid.label(TEXT)}
    for sentence in whodid.read(tmp_path / "a.sheet"):
        assert whodid.score([sentence], [expected[sentence.words]]).with_senses.f1 == 100
        assert replace(sentence, frames=None) == replace(expected[sentence.words], frames=None)


def test_only_formats_with_the_mark_are_written(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    assert json.loads(command(tmp_path / "a.txt", "-n", 1, "--to", "jsonl"))["unchecked"] is True
    with pytest.raises(WhodidError, match="would pass for labels"):
        command(tmp_path / "a.txt", "-o", tmp_path / "a.conllu")
