"""Our figures against those that eval09.pl, eval08.pl and srl-eval.pl printed."""

import json

import pytest
from pytest import approx

from whodid.formats import open_corpus, read
from whodid.metrics import Counts, score


def load(shared, number):
    folder = shared / "conformance/scoring"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    (case,) = (case for name, case in cases.items() if int(name[:2]) == number)
    gold = open_corpus(folder / case["gold"])
    return case, gold.format, list(gold), list(read(folder / case["system"]))


def assert_agrees(ours, official):
    keys = official.keys() - {"arguments", "predicates", "excess", "missed"}
    assert {k: ours[k] for k in keys} == approx({k: official[k] for k in keys}, abs=0.00501)


def assert_sentences_agree(case, gold, system, rules, measure):
    if "labeled_per_sentence" in case:
        ours = [score([g], [s], rules=rules) for g, s in zip(gold, system, strict=True)]
        assert [getattr(each, measure) for each in ours] == [
            Counts(**counts) for counts in case["labeled_per_sentence"]
        ]


@pytest.mark.parametrize("number", [*range(1, 10), 11, 12])
def test_head_scorers(shared, number):
    case, rules, gold, system = load(shared, number)
    assert_sentences_agree(case, gold, system, rules, "with_senses")
    for run in case["runs"]:
        ours = score(gold, system, rules=rules + "+su" * ("-u" in run["options"])).to_dict()
        assert_agrees(ours["with_senses"], run["labeled"])
        assert_agrees(ours["arguments"], run["labeled"]["arguments"])
        assert ours["senses"]["correct"] == run["labeled"]["predicates"]["correct"]
        assert_agrees(ours["unlabelled_with_predicates"], run["unlabeled"])
        assert_agrees(ours["unlabelled"], run["unlabeled"]["arguments"])
        assert_agrees(ours["predicates"], run["unlabeled"]["predicates"])
        assert_agrees(ours["propositions"], run["proposition"])

        trees = ours["syntax_without_punctuation" if "-p" in run["options"] else "syntax"]
        for name, official in run["syntax"].items():
            assert_agrees(trees[name], official)
        for name in ("macro", "micro"):
            assert_agrees(trees[name], run[name]["labeled"])
            assert_agrees(trees[f"unlabelled_{name}"], run[name]["unlabeled"])
        exact = run["exact_match"]
        assert_agrees(trees["exact_trees"], exact["syntactic"])
        assert_agrees(trees["exact_trees_and_frames"], exact["overall"])
        phantom = int(rules == "conll08")  # eval08.pl counts a sentence after the last blank line
        semantic = {key: exact["semantic"][key] - phantom for key in ("correct", "total")}
        assert_agrees(ours["exact_sentences"], semantic)


def test_the_last_word_counts_without_a_final_blank_line(shared):
    case, rules, gold, system = load(shared, 10)
    (run,) = case["runs"]
    scores = score(gold, system, rules=rules)
    official = Counts(*(run["labeled"][key] for key in ("correct", "system", "gold")))
    assert scores.with_senses == official + Counts(0, 1, 1)  # the wrong role that eval09.pl skips
    for name, figures in run["syntax"].items():
        assert_agrees(scores.to_dict()["syntax"][name], figures)


@pytest.mark.parametrize("number", range(13, 17))
def test_span_scorer(shared, number):
    case, rules, gold, system = load(shared, number)
    assert_sentences_agree(case, gold, system, rules, "arguments")
    (run,) = case["runs"]
    ours = score(gold, system, rules=rules).to_dict()
    assert ours["sentences"] == run["sentences"]
    assert_agrees(ours["arguments"], run["labeled"])
    assert_agrees(ours["unlabelled"], run["unlabeled"])
    assert_agrees(ours["predicates_with_particles"], run["excluded_V"])
    perfect = {"gold": run["propositions"], "recall": run["perfect_propositions_percent"]}
    assert_agrees(ours["propositions"], perfect)
    assert ours["roles"].keys() == run["by_label"].keys()
    for role, official in run["by_label"].items():
        assert_agrees(ours["roles"][role], official)
