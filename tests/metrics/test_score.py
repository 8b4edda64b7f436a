import json
from dataclasses import replace

import pytest
from pytest import approx

import whodid
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.metrics import Counts, score

WORDS = ("Dogs", "chase", "old", "cats", ".")


def frame(index, *arguments, **predicate):
    """Each argument is a role, then a head, a span or both."""
    return Frame(
        Predicate(index, **predicate),
        tuple(
            Argument(role, **{"span" if isinstance(p, tuple) else "head": p for p in places})
            for role, *places in arguments
        ),
    )


def corpus(*frames, words=WORDS, **layers):
    return [Sentence(words, frames=frames, **layers)]


CHASE = frame(1, ("A0", 0), ("A1", 3), sense="chase.01")


def test_counts_add_up_and_give_percentages():
    counts = sum([Counts(1, 1, 3), Counts(2, 3, 3)])
    assert (counts.precision, counts.recall, counts.f1) == (75, 50, 60)
    assert counts.f_beta(2) == approx(5 * 75 * 50 / (4 * 75 + 50))
    assert (Counts().precision, Counts().recall, Counts().f1, Counts().f_beta(2)) == (0, 0, 0, 0)


@pytest.mark.parametrize("beta", [0, -1, float("nan"), 1e200])
def test_beta_must_be_a_positive_number(beta):
    with pytest.raises(WhodidError, match="beta"):
        Counts(1, 1, 1).f_beta(beta)


def test_swapped_roles_score_only_for_the_sense_and_both_figures_are_named():
    scores = score(corpus(CHASE), corpus(frame(1, ("A1", 0), ("A0", 3), sense="chase.01")))
    assert scores.unlabelled == Counts(2, 2, 2)
    assert scores.roles == {"A0": Counts(0, 1, 1), "A1": Counts(0, 1, 1)}
    lines = [" ".join(line.split()) for line in str(scores).splitlines()]
    assert "Arguments 0.00 0.00 0.00 0 2 2" in lines
    assert "With senses 33.33 33.33 33.33 1 3 3" in lines
    assert lines[-1] == "match:head|rules:conll09|predicates:all|invented:charged|sentences:1"
    figures = json.loads(json.dumps(scores.to_dict()))
    third = dict.fromkeys(["precision", "recall", "f1"], 100 / 3)
    assert figures["with_senses"] == approx({"correct": 1, "system": 3, "gold": 3} | third)


def test_john_mopped_the_floor():
    """Wu's tutorial, with predicates as items. Its slide counts 10 system items; there are 9."""
    words = "John mopped the floor with the dress Mary bought while studying and traveling in "
    words = tuple((words + "Thailand .").split(" "))
    john, floor = ("A0", 0, (0, 1)), ("A1", 3, (2, 4))
    mary, thailand = ("A0", 7, (7, 8)), ("AM-LOC", 13, (13, 15))
    bought = frame(8, mary, ("A1", 6, (5, 7)))
    gold = corpus(
        frame(1, john, floor, ("A2", 4, (4, 15))),
        bought,
        frame(10, mary, thailand),
        frame(12, mary, thailand),
        words=words,
    )
    system = corpus(frame(1, john, floor, ("A2", 4, (4, 7))), bought, frame(12, mary), words=words)
    assert score(gold, system, match="span").with_senses == Counts(8, 9, 13)
    assert score(gold, system, match="head").with_senses == Counts(9, 9, 13)


@pytest.mark.parametrize(
    "sense, rules, right",
    [
        ("hunt.1", "conll09", 1),
        ("hunt.01", "conll08", 1),
        ("chase.1", "conll08", 0),
        ("chase.02", "conll09", 0),
        (None, "conll09", 0),
    ],
)
def test_senses_compare_without_their_lemma(sense, rules, right):
    system = corpus(replace(CHASE, predicate=Predicate(1, sense=sense)))
    scores = score(corpus(CHASE), system, rules=rules)
    assert scores.senses == scores.propositions == scores.exact_sentences == Counts(right, 1, 1)
    assert scores.with_senses == Counts(2 + right, 3, 3)


def test_support_counts_only_on_request():
    gold = corpus(frame(1, ("A0", 0), sense="take.SU"), frame(3, ("SU", 1), ("A0", 0)))
    assert score(gold, gold, rules="conll08").with_senses == Counts(2, 2, 2)
    assert score(gold, gold, rules="conll08+su").with_senses == Counts(5, 5, 5)


def test_pieces_of_a_span_count_once_and_must_all_match():
    gold = corpus(frame(1, ("A1", (0, 1)), ("V", (1, 2)), ("C-A1", (2, 4))))
    assert score(gold, corpus(frame(1, ("C-A1", (2, 4)), ("A1", (0, 1))))).arguments == Counts(
        1, 1, 1
    )
    assert score(gold, corpus(frame(1, ("A1", (0, 1))))).arguments == Counts(0, 1, 1)


@pytest.mark.parametrize(
    "options, system, fate",
    [
        ({}, 2, "charged"),
        ({"charge_invented": False}, 1, "ignored"),
        ({"rules": "conll12"}, 2, "charged"),
        ({"rules": "conll05"}, 1, "ignored"),
        ({"rules": "conll05", "charge_invented": True}, 2, "charged"),
    ],
)
def test_invented_predicates_are_always_reported(options, system, fate):
    real, invented = frame(1, ("A0", (0, 1))), frame(2, ("A1", (3, 4)))
    scores = score(corpus(real), corpus(real, invented), **options)
    assert scores.arguments == Counts(1, system, 1)
    assert scores.predicates == Counts(1, 2, 1)
    assert f"Invented predicates, {fate} with their arguments: 1" in str(scores)


def test_only_conll05_pairs_predicates_by_lemma():
    gold, system = (corpus(frame(1, ("A0", (0, 1)), lemma=lemma)) for lemma in ("chase", "chas"))
    assert score(gold, system, rules="conll05").arguments == Counts(0, 0, 1)
    assert score(gold, system, rules="conll12").arguments == Counts(1, 1, 1)


def test_a_repeated_frame_earns_nothing_more():
    assert score(corpus(CHASE), corpus(CHASE, CHASE)).arguments == Counts(2, 4, 2)


def test_the_match_is_what_both_whole_files_allow():
    both, spans = corpus(frame(1, ("A0", 0, (0, 1)))), corpus(frame(1, ("A0", (0, 1))))
    assert score(both, both).method.match == "head"
    assert score(both, both, rules="conll05").method.match == "span"
    late = score(iter(both + both), iter(both + spans))
    assert (late.method.match, late.arguments) == ("span", Counts(2, 2, 2))
    with pytest.raises(WhodidError, match="system's argument A0 has no head"):
        score(both, spans, match="head")
    with pytest.raises(WhodidError, match=r"gold's argument A0 has no span.*A0 has no head"):
        score(corpus(CHASE), spans)


def test_unannotated_gold_is_left_out_but_unannotated_output_is_missed():
    blank = [Sentence(WORDS)]
    scores = score(blank + corpus(CHASE), corpus(CHASE) + blank)
    assert (scores.arguments, scores.sentences, scores.unannotated) == (Counts(0, 0, 2), 1, 1)
    assert "no gold role annotation: 1" in str(scores)
    with pytest.raises(WhodidError, match="no role annotation"):
        score(blank, corpus(CHASE))
    with pytest.raises(WhodidError, match="no sentences"):
        score([], [])


def test_verbs_only_goes_by_the_gold_tags():
    gold = corpus(CHASE, frame(2, ("A1", 3)), tags=("NOUN", "VERB", "ADJ", "NOUN", "PUNCT"))
    system = corpus(CHASE, frame(3, ("A1", 2)), tags=("VERB",) * 5)
    assert score(gold, system).arguments == Counts(2, 3, 3)
    assert score(gold, system, verbs_only=True).arguments == Counts(2, 2, 2)
    with pytest.raises(WhodidError, match="tags"):
        score(corpus(CHASE), system, verbs_only=True)


def test_attachment_with_and_without_punctuation():
    gold = corpus(CHASE, heads=(1, None, 3, 1, 1), relations=("s", "r", "m", "o", "p"))
    system = corpus(CHASE, heads=(1, None, 3, 1, 3), relations=("o", "r", "m", "o", "p"))
    scores = score(gold, system)
    assert (scores.syntax.uas.f1, scores.syntax.las.f1) == (80, 60)
    words = scores.syntax_without_punctuation
    assert (words.uas.f1, words.las.f1, words.label_accuracy.f1) == (100, 75, 75)
    figures = scores.to_dict()["syntax"]
    assert (figures["macro"]["f1"], figures["micro"]["f1"]) == (80, 75)

    assert score(gold, [replace(system[0], relations=None)]).syntax.las is None
    assert score(gold, corpus(CHASE)).syntax is None
    assert score(gold + gold, system + corpus(CHASE)).syntax.uas == Counts(4, 10, 10)


@pytest.mark.parametrize("name", ["labelled.jsonl", "labelled.conllu"])
def test_a_tree_that_was_copied_gets_no_score(name, tmp_path):
    gold = corpus(CHASE, heads=(1, None, 3, 1, 1), relations=("s", "r", "m", "o", "p"))
    whodid.write(whodid.label(gold), tmp_path / name)
    scores = score(gold, whodid.read(tmp_path / name))
    assert (scores.syntax, scores.syntax_without_punctuation) == (None, None)
    assert "Trees are not scored" in str(scores)
    assert "Macro" not in str(scores)
    assert score(gold, gold).syntax.las.f1 == 100  # a parser may be right throughout
    parsed = whodid.label([replace(gold[0], heads=(1, None, 3, 1, 3))])
    assert score(gold, parsed).syntax.uas.f1 == 80


def test_trees_are_scored_without_any_frames():
    trees = [Sentence(WORDS, heads=(1, None, 3, 1, 1))]
    report = str(score(trees, [Sentence(WORDS, heads=(1, None, 3, 1, 3))]))
    assert "UAS" in report
    assert "Arguments" not in report


@pytest.mark.parametrize(
    "words, message",
    [
        (("Dogs", "chase", "odd", "rats", "."), "word 3: the system has 'odd' and the gold has 'o"),
        (WORDS[:4], "word 5: the system has no more words and the gold has '.'"),
        (("_",) * 6, "word 6: the system has '_' and the gold has no more words"),
    ],
)
def test_the_first_differing_word_is_named(words, message):
    gold = corpus() + corpus(place=Place("gold", 7))
    system = corpus() + corpus(words=words, place=Place("system", 9))
    with pytest.raises(WhodidError, match=f"system:9: sentence 2 differs at {message}.*gold:7"):
        score(gold, system)


def test_files_of_different_lengths_are_refused():
    with pytest.raises(WhodidError, match="the system ends before sentence 2 of the gold"):
        score(corpus() * 2, corpus())
    with pytest.raises(WhodidError, match="the gold ends before sentence 2 of the system"):
        score(corpus(), corpus() * 2)


@pytest.mark.parametrize("placeholder", ["_", "[WORD]"])
def test_wordless_files_line_up_by_length(placeholder):
    assert score(corpus(CHASE, words=(placeholder,) * 5), corpus(CHASE)).arguments.f1 == 100


@pytest.mark.parametrize("option", [{"match": "word"}, {"rules": "conll04"}])
def test_unknown_choices_are_refused(option):
    with pytest.raises(WhodidError, match="Choose"):
        score(corpus(CHASE), corpus(CHASE), **option)
