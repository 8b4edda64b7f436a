"""An explanation must be of the decision that `label` makes, and its weights the model's own."""

import json
import logging
import sys
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import toy
from scipy.special import softmax

import whodid
from whodid import Frame, Predicate, Sentence, WhodidError
from whodid.cli import main
from whodid.core.phrases import Phrase
from whodid.families.constituents.evidence import _overrulings as phrase_overrulings
from whodid.families.templates.evidence import _overrulings as word_overrulings
from whodid.families.templates.model import RoleModel
from whodid.families.templates.scorer import Examples
from whodid.roles.decoder import RoleDecoder


def bracketed(sentence):
    (frame,), n = sentence.frames, len(sentence.words)
    subject, *others = (argument.span for argument in frame.arguments)
    phrases = [Phrase("TOP", 0, n, None), Phrase("S", 0, n, 0), Phrase("NP", *subject, 1)]
    phrases.append(Phrase("VP", subject[1], n - 1, 1))
    for start, end in others:
        is_marked = sentence.tags[start] == "ADP"
        phrases.append(Phrase("PP" if is_marked else "NP", start, end, 3))
        phrases += [Phrase("NP", start + 1, end, len(phrases) - 1)] * is_marked
    return replace(sentence, phrases=phrases)


TRAIN = list(map(bracketed, toy.corpus(40)))
TEST = list(map(bracketed, toy.corpus(30, seed=1)))
PASSIVE = next(s for s in TEST if s.words[2] == "was" and s.words[5:8:2] == ("the", "."))
PHRASES = {"syntax": "constituents"}
SYNTAXES = [{"syntax": name} for name in ("joint", "none", "gold", "supervised", "dmv")]
SYNTAXES += [{"syntax": "gold", "features": "tutorial", "prune": True}]
SYNTAXES += [PHRASES | {"classifier": "maxent"}]  # whose scores are log odds


@cache
def trained(**options):
    return whodid.train(TRAIN, epochs=2, threads=1, **options)


def margin(factor):
    total = sum(feature.weight for feature in factor.features)
    assert total == pytest.approx(factor.score, abs=1e-5)
    return total


def log_odds(explanation, rival):
    return np.log(explanation.probability / explanation.runners_up[rival])


@pytest.mark.parametrize("options", SYNTAXES, ids=str)
def test_the_weights_give_the_probabilities_that_label_gives(options):
    model = trained(**options)
    # A second predicate changes the first one's features.
    sentence = replace(PASSIVE, frames=(Frame(Predicate(1)), *PASSIVE.frames))
    (labelled,) = model.label(sentence, spans="none")
    explained = [e for e in model.explain(sentence) if e.role]
    given = [(f.predicate, a) for f in labelled.frames for a in f.arguments]
    assert [(e.predicate, e.head, e.role) for e in explained] == [
        (predicate, a.head, a.role) for predicate, a in given
    ]
    explanation, (_, argument) = explained[-1], given[-1]
    # Each label's score, less the chosen one's, from nothing but the listed weights.
    role, bonus = np.zeros((2, 1 + len(explanation.runners_up)))
    for k, rival in enumerate(explanation.runners_up, 1):
        (against,) = model.explain(sentence, predicate=3, argument=explanation.span, against=rival)
        margins = {factor.name: margin(factor) for factor in against.factors}
        role[k], bonus[k] = -margins["role"], -margins.get("role-link", 0)
    linked = explanation.link_probability or 0
    assert (linked > 0) == (options["syntax"] == "joint")
    chances = (1 - linked) * softmax(role) + linked * softmax(role + bonus)
    assert chances[0] == pytest.approx(argument.probability, abs=1e-4)
    assert chances[1:] == pytest.approx(list(explanation.runners_up.values()), rel=1e-3)


def test_the_link_weights_add_up_to_the_arcs_score():
    model = trained(syntax="joint")
    (roles,) = (stage for stage in model.stages if isinstance(stage, RoleModel))
    examples = Examples.of(roles.scorer.featurizer, [PASSIVE])
    tree = roles.scorer.potentials(roles.weights, examples, np.array([0]))[0].tree
    (explanation,) = model.explain(PASSIVE, argument=1)
    assert margin(explanation.factors[2]) == pytest.approx(tree.arc[tree.arc_of_pair[1]], abs=1e-5)
    (itself,) = model.explain(PASSIVE, argument=3)
    assert [factor.name for factor in itself.factors] == ["role"]


def test_each_of_two_stages_adds_up():
    (explanation,) = trained(**PHRASES, classifier="maxent,two-stage").explain(PASSIVE, argument=1)
    identification, labelling = explanation.factors
    assert margin(identification) == pytest.approx(
        -np.log(1 / (1 - explanation.runners_up["no role"]) - 1), abs=1e-3
    )
    assert margin(labelling) == pytest.approx(log_odds(explanation, labelling.rival), abs=1e-3)


def test_a_kernel_and_a_chain_say_what_the_weights_leave_out():
    (kernel,) = trained(**PHRASES, classifier="subset-tree").explain(PASSIVE, argument=1)
    assert [factor.name for factor in kernel.factors] == ["identification"]
    assert "no weights" in str(kernel)
    (chain,) = trained(**PHRASES, classifier="crf").explain(PASSIVE, argument=1)
    assert chain.factors[0].score > 0
    assert "neighbouring" in str(chain)


@pytest.mark.parametrize(
    "threshold, rows, constraints, words",
    [
        (0.35, [[0.1, 0.8, 0.1]], [], ""),
        (0.35, [[0.55, 0.4, 0.05]], ["threshold"], "ARG0 at 0.400 is over the threshold of 0.35"),
        (0.5, [[0.3, 0.45, 0.25]], ["threshold"], "at 0.450 it is under"),
        (0.35, [[0.0, 0.6, 0.4], [0.1, 0.9, 0.0]], ["repeats"], 'went to "b" [1] at 0.900'),
        (0.35, [[0.6, 0.4, 0.0], [0.1, 0.9, 0.0]], ["threshold", "repeats"], "only one ARG0"),
    ],
)
def test_what_overrules_a_word(threshold, rows, constraints, words):
    decoder, rows = RoleDecoder(("ARG0", "ARG1"), threshold), np.array(rows)
    found = word_overrulings(decoder, rows, decoder.labels(rows, np.array([0, len(rows)])), 0, "ab")
    assert [overruling.constraint for overruling in found] == constraints
    assert words in " ".join(overruling.reason for overruling in found)


@pytest.mark.parametrize(
    "labels, wish, constraint, words",
    [
        ([1, 0, 0], (1, 2), "overlap", 'overlap the ARG0 "a b" [0:2]'),
        ([1, 0, 0], (2, 1), "repeats", 'went to "a b" [0:2]'),
        ([2, 0, 0], (2, 3), "bases", "no ARG0 for it"),
        ([1, 0, 3], (0, 0), "bases", 'the R-ARG0 "c" [2] needs this'),
        ([1, 0, 0], (2, 2), "search", "likeliest and legal"),
    ],
)
def test_what_overrules_a_phrase(labels, wish, constraint, words):
    labeller = replace(trained(**PHRASES).stages[-1], roles=("ARG0", "ARG1", "R-ARG0"))
    decisions = SimpleNamespace(roles=labeller.roles, rules=labeller.rules, is_reranked=False)
    spans = np.array([[0, 2], [1, 2], [2, 3]])
    (found,) = phrase_overrulings(decisions, Sentence(list("abc")), spans, np.array(labels), wish)
    assert found.constraint == constraint
    assert words in found.reason


@pytest.mark.parametrize("options", [{"syntax": "gold", "unique_roles": True}, PHRASES], ids=str)
def test_a_second_subject_loses_to_the_first(options):
    sentence = Sentence(
        ["the", "owl", "the", "goat", "moved", "."],
        lemmas=["the", "owl", "the", "goat", "move", "."],
        tags=["DET", "NOUN", "DET", "NOUN", "VERB", "PUNCT"],
        morphology=["_", "Number=Sing", "_", "Number=Sing", "Tense=Past", "_"],
        heads=[1, 4, 3, 4, None, 4],
        relations=["det", "nsubj", "det", "nsubj", "root", "punct"],
        phrases=[
            Phrase("TOP", 0, 6, None),
            Phrase("S", 0, 6, 0),
            *(Phrase(*row, 1) for row in [("NP", 0, 2), ("NP", 2, 4), ("VP", 4, 5)]),
        ],
        frames=[Frame(Predicate(4))],
    )
    (loser,) = (e for e in trained(**options).explain(sentence) if e.role != "ARG0")
    assert next(iter(loser.runners_up)) == "ARG0"
    assert loser.factors[0].score < 0
    assert "Changed by repeats" in str(loser)


def test_pruning_is_named():
    (word,) = trained(**SYNTAXES[-2]).explain(PASSIVE, argument=0)
    (phrase,) = trained(**PHRASES).explain(PASSIVE, argument=(1, 3))
    for explanation in (word, phrase):
        assert (explanation.role, explanation.factors, explanation.overrulings[0].constraint) == (
            None,
            (),
            "pruning",
        )


def test_ways_to_name_an_argument():
    def spans(argument, **options):
        return [e.span for e in trained(**options).explain(PASSIVE, argument=argument)]

    assert spans("THE", syntax="gold") == [(0, 1), (5, 6)]
    assert spans(" ".join(PASSIVE.words[4:7]), syntax="gold") == [(6, 7)]
    assert spans((4, 7), syntax="gold") == [(6, 7)]
    assert spans(6, **PHRASES) == spans("by", **PHRASES) == [(4, 7)]
    assert spans((4, 5), **PHRASES) == [(4, 5)]
    assert spans(" ".join(PASSIVE.words[5:7]), **PHRASES) == [(5, 7)]


@pytest.mark.parametrize(
    "sentence, options, cause",
    [
        (PASSIVE, {"predicate": "by"}, r'"by" \[4\] is not a predicate here. Choose from .* \[3\]'),
        (PASSIVE, {"argument": "zebra"}, r"'zebra' is not in the sentence. Choose from the\[0\]"),
        (PASSIVE, {"argument": -1}, "-1 is not in the sentence"),
        (PASSIVE, {"argument": (5, 99)}, "5:99 is not in the sentence"),
        (PASSIVE, {"argument": ""}, "'' is not in the sentence"),
        (PASSIVE, {"against": "ARG7"}, "no role 'ARG7'. Choose from none, ARG"),
        (PASSIVE.words, {}, "has no lemmas"),
        ("Owls hunt. Goats graze.", {}, "several sentences"),
        (" ", {}, "no words"),
    ],
)
def test_bad_questions(sentence, options, cause):
    with pytest.raises(WhodidError, match=cause):
        trained(syntax="gold").explain(sentence, **options)


def test_an_encoder_is_refused():
    from whodid.models.english import english

    with pytest.raises(WhodidError, match="neural encoder"):
        english().explain("Owls hunt mice.")


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    trained(syntax="none", use="none").save(tmp_path / "model")
    whodid.write(TEST[:3], tmp_path / "in.jsonl")
    monkeypatch.chdir(tmp_path)
    logger = logging.getLogger("whodid")
    monkeypatch.setattr(logger, "propagate", logger.propagate)

    def run(line, *more, status=0):
        monkeypatch.setattr(sys, "argv", ["whodid", "explain", *line.split(), *more])
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == status
        return capsys.readouterr()[bool(status)]

    return run


def test_the_printed_rows_add_up(command):
    head = TEST[1].frames[0].arguments[0].head
    question = f"in.jsonl -m model --sentence 2 --argument {head} --against none"
    title, _, _, *rows = command(f"{question} --top 3").splitlines()
    *listed, total = (float(row.split()[0]) for row in rows)
    assert len(listed) == 4
    assert sum(listed) == pytest.approx(total, abs=3e-3)
    found = json.loads(command(f"{question} --json"))
    assert f'"{TEST[1].words[head]}" [{head}]: {found["role"]}' in title
    assert total == pytest.approx(
        np.log(found["probability"] / found["runners_up"]["no role"]), abs=2e-3
    )
    weights = sorted((f["weight"] for f in found["factors"][0]["features"]), key=abs, reverse=True)
    assert listed[:3] == pytest.approx(weights[:3], abs=1e-3)


def test_control_characters_never_reach_the_terminal(command):
    sentence = Sentence(["the", "o\x1b[2Jwl", "moved"], frames=[Frame(Predicate(2))])
    whodid.write([sentence], "odd.jsonl")
    shown = command("odd.jsonl -m model --argument 1:2 --top 999")
    assert "o\ufffd[2Jwl" in shown
    assert "\x1b" not in shown


def test_the_command_on_text_and_on_mistakes(command):
    assert '"owl" [1]: ARG0' in command("-m model --text", "the owl chased the goat .")
    assert "neural encoder" in command("--text Hello", status=1)
    assert "in.jsonl: has no sentence 4" in command("in.jsonl -m model --sentence 4", status=1)
    assert "Give one or the other" in command("in.jsonl -m model --text Hello", status=1)
